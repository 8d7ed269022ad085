use super::health_tracker::{HealthChange, HealthTracker};
use crate::{
    core::{Action, Command, Pixels, Playhead, Rate, Result, Size, State, Targets, unix_time},
    engine::Settings,
    gpu::{CommandBatch, Gpu},
    sound::{Mixer, Routing},
    source::{AnySource, Canvas, Step, nanos, sample_at},
};
use std::time::{Duration, SystemTime};

/// Draws a source's frames into memory, with no display and no clock: the same on every run.
pub struct Renderer {
    batch: CommandBatch,
    canvas: Canvas,
    source: AnySource,
    rate: Rate,
    /// Anchored at the frame that was last sought, on a clock that counts the frames since.
    playhead: Playhead,
    frames_done: u64,
    past_end: bool,
    epoch: Option<SystemTime>,
    state: State,
    tracker: HealthTracker,
    /// Unless it is muted.
    mixer: Option<Mixer>,
    routing: Routing,
    sound: Vec<f32>,
}

impl Renderer {
    /// A renderer at the settings' rate, else the source's own, else 60 frames a second.
    pub fn new(gpu: &Gpu, source: impl Into<AnySource>, settings: Settings) -> Result<Self> {
        let source = source.into();
        let gpu = &settings.device_for(gpu, &source)?;
        let mut source = crate::smooth::wrap(gpu, source, settings.canvas, &settings.smoothing, false)?;
        let batch = CommandBatch::new(gpu.clone());
        source.prepare(gpu)?;
        let info = source.info();
        let canvas = Canvas::new(&batch.gpu, settings.canvas.unwrap_or(info.size))?;
        let rate = settings.fps.or(info.rate).unwrap_or(Rate::DEFAULT);
        let epoch = settings.epoch;
        let state = State { volume: settings.sound.volume, ..State::default() };
        Ok(Self {
            batch,
            canvas,
            source,
            rate,
            playhead: Playhead::new(Duration::ZERO, Duration::ZERO),
            frames_done: 0,
            past_end: false,
            epoch,
            state,
            tracker: HealthTracker::default(),
            mixer: (!settings.sound.is_muted).then(Mixer::default),
            routing: Routing::of_file(&settings.sound.channels),
            sound: Vec::new(),
        })
    }

    /// The size of the frames.
    pub fn size(&self) -> Size {
        self.canvas.size()
    }

    /// The rate of the frames.
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// Makes `time` the time of the next frame.
    pub fn seek(&mut self, time: Duration) {
        self.playhead.seek(time);
        self.frames_done = 0;
    }

    /// Sets a parameter, fires a cue or navigates, at the time of the next frame.
    pub fn send(&mut self, command: Command) -> Result<()> {
        let (action, _) = command.resolve(Targets {
            parameters: &self.source.parameters(),
            timeline: self.source.timeline().as_ref(),
            ..Targets::default()
        })?;
        let target = match action {
            Action::Navigate(navigation) if self.source.timeline().is_none() => {
                navigation.target(self.next_time(), Some(self.rate), self.rate.period())
            }
            _ => None,
        };
        match target {
            Some(time) => self.seek(time),
            None => self.source.send(&command, self.next_time())?,
        }
        Ok(())
    }

    /// The show as of the latest frame. Its `errors` are all that there have been, and its `health` tells whether
    /// that frame is what it should be.
    pub fn state(&self) -> State {
        State {
            parameters: self.source.parameters(),
            timeline: self.source.timeline(),
            health: self.tracker.0.clone(),
            ..self.state.clone()
        }
    }

    fn next_time(&self) -> Duration {
        self.playhead.position_at(self.rate.time_of(self.frames_done))
    }

    /// Draws the next frame, and blocks until it is in memory.
    pub fn next_frame(&mut self) -> Result<Pixels> {
        let number = self.rate.frame_at(self.playhead.position()).saturating_add(self.frames_done);
        let mut playhead = self.playhead;
        playhead.advance(self.rate.time_of(self.frames_done));
        let mut step = Step {
            playhead,
            shown: Some(self.size()),
            epoch: self.epoch,
            sound: self.mixer.as_ref().map(|mixer| mixer.recent.clone()),
            ..Step::new(number, self.next_time(), self.rate.period()).offline()
        };
        self.canvas.update(&mut self.batch, &mut self.source, &mut step)?;
        self.state.time = step.time().as_secs_f64();
        let now = unix_time(SystemTime::now());
        let opened = self.tracker.update(self.source.health(), now).into_iter().filter_map(|change| match change {
            HealthChange::Opened(entry) => entry.cause,
            HealthChange::Closed(_) => None,
        });
        for message in step.errors.iter().map(ToString::to_string).chain(opened) {
            tracing::error!("{message}");
            self.state.record(message, now);
        }
        self.frames_done += 1;
        self.past_end = step.ended;
        self.mix(step.time())?;
        let bytes = self.batch.gpu.clone().checked(|| self.canvas.in_memory(&mut self.batch, |rows| rows.to_bgra()))?;
        Pixels::premultiplied(self.size(), bytes)
    }

    fn mix(&mut self, from: Duration) -> Result<()> {
        let [from, to] = [from, self.next_time()].map(|time| sample_at(nanos(time)));
        let Some(mixer) = &mut self.mixer else { return Ok(()) };
        let count = (to - from) as usize;
        let mut mix = vec![[0.0; 8]; count];
        mixer.mix(&self.source.sounds(), from, &mut mix, count, true);
        self.sound = self.routing.apply(&mix).map(|value| value * self.state.volume as f32).collect();
        mixer.error.take().map_or(Ok(()), Err)
    }

    /// What is heard from the latest frame to the next, at [`Sound::RATE`](crate::Sound::RATE) with its
    /// [channels](Self::sound_channels) interleaved. It is empty unless the [settings](Settings::sound) ask for sound.
    pub fn sound(&self) -> &[f32] {
        &self.sound
    }

    /// Two, or as many as the [settings](crate::SoundSettings::channels) name.
    pub fn sound_channels(&self) -> usize {
        self.routing.len()
    }

    /// Whether the latest frame lay at or past the source's end, as when a video has looped.
    pub fn is_past_end(&self) -> bool {
        self.past_end
    }
}
