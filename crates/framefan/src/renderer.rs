use crate::{
    AnySource, Command, Gpu, Pixels, Rate, Result, Settings, Size, State, Step, canvas::Canvas, passes::Workshop,
};
use std::time::{Duration, SystemTime};

/// Draws a source's frames into memory, with no display and no clock: the same on every run.
pub struct Renderer {
    shop: Workshop,
    canvas: Canvas,
    source: AnySource,
    rate: Rate,
    start: Duration,
    frames_done: u64,
    past_end: bool,
    epoch: Option<SystemTime>,
    state: State,
}

impl Renderer {
    /// A renderer at the settings' rate, else the source's own, else 60 frames a second.
    pub fn new(gpu: &Gpu, source: impl Into<AnySource>, settings: Settings) -> Result<Self> {
        settings.check()?;
        let (mut source, shop) =
            (crate::smooth::wrap(gpu, source.into(), &settings, false)?, Workshop::new(gpu.clone()));
        source.prepare(gpu)?;
        let info = source.info();
        let canvas = Canvas::new(&shop, settings.canvas.unwrap_or(info.size))?;
        let rate = settings.fps.or(info.rate).unwrap_or(Rate::DEFAULT);
        let (epoch, state) = (settings.epoch, State::default());
        Ok(Self { shop, canvas, source, rate, start: Duration::ZERO, frames_done: 0, past_end: false, epoch, state })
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
        (self.start, self.frames_done) = (time, 0);
    }

    /// Sets a parameter or fires a cue, at the time of the next frame.
    pub fn send(&mut self, command: Command) -> Result<()> {
        self.source.obey(&command.resolve(&self.state())?, self.next_time())
    }

    /// The show as of the latest frame.
    pub fn state(&self) -> State {
        State { parameters: self.source.parameters(), timeline: self.source.timeline(), ..self.state.clone() }
    }

    fn next_time(&self) -> Duration {
        self.start.saturating_add(self.rate.time_of(self.frames_done))
    }

    /// Draws the next frame, and blocks until it is in memory.
    pub fn next_frame(&mut self) -> Result<Pixels> {
        let number = self.rate.frame_at(self.start).saturating_add(self.frames_done);
        let mut step = Step { epoch: self.epoch, ..Step::new(number, self.next_time(), self.rate.period()).offline() };
        self.canvas.update(&mut self.shop, &mut self.source, &mut step)?;
        self.state.time = step.time.as_secs_f64();
        for error in &step.errors {
            tracing::error!("{error}");
            self.state.record(error);
        }
        (self.frames_done, self.past_end) = (self.frames_done + 1, step.ended);
        let bytes = self.shop.gpu.clone().checked(|| self.canvas.in_memory(&mut self.shop, |rows| rows.to_bgra()))?;
        Pixels::new(self.size(), None, bytes)
    }

    /// Whether the latest frame lay at or past the source's end, as when a video has looped.
    pub fn is_past_end(&self) -> bool {
        self.past_end
    }
}
