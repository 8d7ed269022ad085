use super::{
    Clip, Facts,
    decoder::{Decoded, Decoder, on_grid},
    trim::{End, Trim},
};
use crate::{
    base::{expected_size, is_cancelled, unplayable},
    media::{ffmpeg::POLL, sound::Track},
};
use framefan::{
    AnySource, Gpu, HealthEntry, Interpolator, Parameter, Picture, Pixels, Result, Size, Sound, Source, SourceInfo,
    Step, Subject,
};
use framefan_time::Cadence;
use std::{
    sync::{Arc, mpsc::RecvTimeoutError},
    time::Duration,
};

/// A step forward of more than this is a seek, even in the same generation.
const JUMP: Duration = Duration::from_secs(3);
/// A seek forward by no more than this is quicker with the decoder that runs.
const NEAR: Duration = Duration::from_millis(250);
/// Once the decoder is this far behind, the video's clock waits for it: slow motion is easier to
/// watch than a freeze followed by a rush.
const MOST_LAG: Duration = Duration::from_millis(400);
/// A decoder that gives nothing for this long is reported.
const STARVED_AFTER: Duration = Duration::from_millis(1500);
/// Times typed in decimal fall a hair short of the frame that they mean.
const OFFLINE_SLACK: Duration = Duration::from_micros(600);
/// A frame that lasts longer than so many periods is meant to stand.
const LONGEST_GAP: u32 = 3;

struct Player {
    whole: Arc<dyn Clip>,
    track: Option<Arc<Track>>,
    trim: Trim,
    /// Whether the decoder has other points than the `trim`.
    is_retrimmed: bool,
    is_cleared: bool,
    /// The part of it that plays.
    clip: Arc<dyn Clip>,
    facts: Facts,
    /// Of the latest frame.
    size: Size,
    decoder: Decoder,
    cadence: Cadence,
    next: Option<Decoded>,
    /// The frame after that, while it is smoothed.
    after: Option<Decoded>,
    interpolator: Option<Interpolator>,
    shown: Option<Decoded>,
    last_step: Duration,
    /// The playhead's, at the last live step.
    generation: Option<u64>,
    /// How far the video's clock has fallen behind the show's.
    slip: Duration,
    /// How far the decoder is behind the video's clock.
    lag: Duration,
    /// Whether the last step left a frame that was due.
    is_behind: bool,
    /// Whether its decoder was told a size at its start.
    is_reduced: bool,
    catch_up_until: Option<Duration>,
    /// The show's time since which a frame has been awaited from the decoder.
    starved_since: Option<Duration>,
}

/// A source that loops `clip`. It waits for the first frame.
pub(in crate::media) fn play(clip: impl Clip) -> Result<AnySource> {
    let clip: Arc<dyn Clip> = Arc::new(clip);
    let facts = clip.facts();
    let mut player = Player {
        decoder: Decoder::start(&clip, Duration::ZERO, expected_size())?,
        is_reduced: expected_size().is_some(),
        is_behind: false,
        whole: clip.clone(),
        track: clip.sound(),
        trim: Trim::default(),
        is_retrimmed: false,
        is_cleared: false,
        clip,
        size: facts.size,
        cadence: Cadence::new(facts.rate),
        facts,
        next: None,
        after: None,
        interpolator: None,
        shown: None,
        last_step: Duration::ZERO,
        generation: None,
        slip: Duration::ZERO,
        lag: Duration::ZERO,
        catch_up_until: None,
        starved_since: None,
    };
    player.fetch(true)?;
    player.size = player.next.as_ref().map_or(player.size, |first| first.frame.size());
    Ok(player.into())
}

impl Player {
    fn fetch(&mut self, wait: bool) -> Result<()> {
        if self.next.is_none() {
            self.next = self.after.take().map_or_else(|| self.decode(wait), |after| Ok(Some(after)))?;
        }
        Ok(())
    }

    fn decode(&mut self, wait: bool) -> Result<Option<Decoded>> {
        loop {
            match self.decoder.next(if wait { POLL } else { Duration::ZERO }) {
                Ok(frame) => return frame.map(Some),
                Err(_) if !wait => return Ok(None),
                Err(RecvTimeoutError::Timeout) if !is_cancelled() => {}
                Err(_) => return Err(unplayable(&self.facts.name, "it was closed")),
            }
        }
    }

    /// The picture at `time`, which lies after the frame that is shown.
    fn interpolate(&mut self, time: Duration, step: &mut Step) -> Result<Option<Pixels>> {
        if self.after.is_none() && self.next.is_some() {
            self.after = self.decode(step.is_offline())?;
        }
        let spacing = self.facts.rate.period();
        let frames = [&self.shown, &self.next, &self.after].into_iter().map_while(Option::as_ref);
        let mut pictures = Vec::<(Duration, Pixels)>::new();
        for frame in frames {
            let Picture::Pixels(pixels) = frame.frame.picture() else { break };
            // Whoever plays it once stops its time in the last frame, which must not turn into the first.
            let is_past_end = frame.looped && !self.shown.as_ref().is_some_and(|shown| shown.looped);
            let held = pictures.last().filter(|(last, _)| is_past_end || frame.time() > *last + spacing * LONGEST_GAP);
            let pixels = held.map_or(pixels, |(_, held)| held.clone());
            pictures.push((frame.time(), pixels));
        }
        self.interpolator.get_or_insert_default().between(&pictures, (time, spacing), step)
    }

    /// Unless it loops, its time stops in its last frame.
    fn held(&self, time: Duration) -> Duration {
        let length = self.facts.length.filter(|_| self.trim.end != End::Loop);
        length.map_or(time, |length| time.min(length.saturating_sub(self.facts.rate.period() * 3 / 4)))
    }

    /// What is heard, or tied to the wall clock, cannot wait for the decoder, which starts anew instead.
    fn keeps_time(&self, step: &Step) -> bool {
        step.epoch().is_some() || self.track.as_ref().is_some_and(|track| track.is_heard())
    }

    fn follow_jump(&mut self, step: &Step, shown: Option<Size>) -> Result<()> {
        let last = std::mem::replace(&mut self.last_step, step.time());
        let is_left_behind = self.keeps_time(step) && self.lag > JUMP && self.catch_up_until.is_none();
        let generation = Some(step.playhead().generation()).filter(|_| !step.is_offline());
        let is_seek = std::mem::replace(&mut self.generation, generation).is_some_and(|last| Some(last) != generation);
        let reach = (step.period() * 2).max(if is_seek { NEAR } else { JUMP });
        let is_inexact = self.is_reduced && step.is_offline() && !step.is_rehearsal();
        let is_retrimmed = std::mem::take(&mut self.is_retrimmed);
        let goes_on = (last..=last + reach).contains(&step.time()) && (!is_seek || self.slip.is_zero());
        if goes_on && !is_left_behind && !is_inexact && !is_retrimmed {
            return Ok(());
        }
        self.decoder = Decoder::start(&self.clip, self.held(step.time()), shown)?;
        self.is_reduced = shown.is_some();
        self.next = None;
        self.after = None;
        self.shown = None;
        self.cadence = Cadence::new(self.facts.rate);
        self.slip = Duration::ZERO;
        self.lag = Duration::ZERO;
        self.catch_up_until = Some(self.held(step.time()) + JUMP);
        self.is_cleared = false;
        Ok(())
    }
}

impl Source for Player {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        let Facts { rate, length, .. } = self.facts;
        SourceInfo::new(self.size).rate(rate).duration(length.map(|length| on_grid(length, rate))).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.trim.parameters()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        let before = self.trim;
        self.trim.set(name, value);
        if self.trim != before {
            self.clip = self.trim.apply(&self.whole);
            self.facts = self.clip.facts();
            self.is_retrimmed = true;
        }
    }

    fn sounds(&self) -> Vec<Sound> {
        let length = self.facts.length.map(|length| on_grid(length, self.facts.rate));
        let part = |track: &Arc<Track>| Sound::new(track.clone()).part(self.clip.start(), length).looping();
        self.track.iter().map(|track| part(track).once(!self.trim.loops()).shifted(Duration::ZERO, self.slip)).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        let is_hung = self.starved_since.is_some_and(|since| self.last_step > since + STARVED_AFTER);
        let name = &self.facts.name;
        Vec::from_iter(is_hung.then(|| {
            HealthEntry::new(Subject::Source, name)
                .failing(Some(format!("{name} stands still: its decoder gives no frames")))
        }))
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        // What is drawn into a file is exact.
        let shown = step.shown_size().filter(|_| !step.is_offline() || step.is_rehearsal());
        *self.decoder.shown.lock() = shown;
        let elapsed = step.time().saturating_sub(self.last_step);
        self.follow_jump(step, shown)?;
        let rate = self.facts.rate;
        let time = step.time().saturating_sub(self.slip);
        let is_over =
            self.trim.end != End::Loop && self.facts.length.is_some_and(|length| time + OFFLINE_SLACK >= length);
        if is_over {
            step.report_end();
        }
        if is_over && self.trim.end == End::Clear {
            let nothing = || Pixels::from_rgba((1, 1), vec![0; 4])?.standing_for(self.size).map(Picture::Pixels);
            return if std::mem::replace(&mut self.is_cleared, true) { Ok(Picture::Unchanged) } else { nothing() };
        }
        let stands_still = step.playhead().rate() == 0.0 || self.held(time) != time;
        let time = self.held(time);
        let smooths = step.smooths(rate.period()) && !stands_still;
        self.interpolator.take_if(|_| !smooths && !stands_still);
        let exact = time;
        let flows = smooths && !self.interpolator.as_ref().is_some_and(Interpolator::is_off);
        let (time, on_cadence) = match step.is_offline() || stands_still || flows {
            true => (time + OFFLINE_SLACK, time + OFFLINE_SLACK),
            false => (time, rate.time_of(self.cadence.frame_at(time, step.period()))),
        };
        // Frames on the rate's grid keep the cadence. Those of a variable rate keep their times.
        let is_due = |at: Duration| at <= if rate.time_of(rate.frame_at(at)) == at { on_cadence } else { time };

        let seeking = self.catch_up_until.is_some();
        // A decoder that cannot keep up gives its frames in bursts. To rush through those would waste them.
        let spreads = self.is_behind && !seeking && !stands_still && !step.is_offline() && !self.keeps_time(step);
        let furthest = self.shown.as_ref().filter(|_| spreads).map(|shown| shown.time() + elapsed);
        let mut taken = 0u64;
        loop {
            self.fetch(step.is_offline())?;
            let is_rushed = |next: &Decoded| furthest.is_some_and(|furthest| next.time() > furthest);
            if taken > 0 && self.next.as_ref().is_some_and(is_rushed) && !self.decoder.has_spare_frames() {
                break;
            }
            let Some(frame) = self.next.take_if(|next| is_due(next.time()) || self.shown.is_none()) else { break };
            self.shown = Some(frame);
            taken += 1;
        }
        let is_starved = taken == 0 && self.next.is_none();
        self.starved_since = is_starved.then(|| self.starved_since.unwrap_or(step.time()).min(step.time()));
        // Only the frame after it tells that the right one has come.
        if self.next.is_none() {
            step.report_pending();
        }
        let Some(shown) = &self.shown else { return Ok(Picture::Unchanged) };
        self.size = shown.frame.size();
        if shown.looped {
            step.report_end();
        }
        let lag = time.saturating_sub(shown.time() + rate.period());
        self.is_behind = self.next.as_ref().map_or(!lag.is_zero(), |next| is_due(next.time()));
        // After a seek the decoder starts out behind, and gets a while to catch up.
        self.catch_up_until.take_if(|until| time > *until || self.next.is_some());
        self.lag = if self.next.is_none() && self.catch_up_until.is_none() { lag } else { Duration::ZERO };
        if self.lag > MOST_LAG && !self.keeps_time(step) && !stands_still {
            self.slip += std::mem::take(&mut self.lag);
        }
        if !seeking {
            step.report_skipped(taken.saturating_sub(1));
        }
        let own = if taken == 0 { Picture::Unchanged } else { shown.frame.picture() };
        let between = if smooths { self.interpolate(exact, step)? } else { None };
        Ok(between.map_or(own, Picture::Pixels))
    }
}
