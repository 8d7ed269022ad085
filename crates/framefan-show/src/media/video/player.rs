use super::{
    decoder::{Decoded, Decoder},
    probe::Probe,
};
use crate::media::Input;
use framefan::{Gpu, Picture, Result, Source, SourceInfo, Step};
use framefan_time::Cadence;
use std::{sync::Arc, time::Duration};

/// A step forward of more than this is a seek, even in the same generation.
const JUMP: Duration = Duration::from_secs(3);
/// Once the decoder is this far behind, the video's clock waits for it: slow motion is easier to
/// watch than a freeze followed by a rush.
const MOST_LAG: Duration = Duration::from_millis(400);
/// Times typed in decimal fall a hair short of the frame that they mean.
const OFFLINE_SLACK: Duration = Duration::from_micros(600);

/// A looping video, or a live stream.
pub(crate) struct Video {
    probe: Arc<Probe>,
    decoder: Decoder,
    cadence: Cadence,
    next: Option<Decoded>,
    shown: Option<Decoded>,
    last_step: Duration,
    /// The playhead's, at the last live step.
    generation: Option<u64>,
    /// How far the video's clock has fallen behind the show's.
    slip: Duration,
    /// How far the decoder is behind the video's clock.
    lag: Duration,
    catch_up_until: Option<Duration>,
}

impl Video {
    pub(crate) fn open(input: Input) -> Result<Self> {
        let probe = Arc::new(Probe::new(input)?);
        let decoder = Decoder::start(&probe, Duration::ZERO)?;
        let cadence = Cadence::new(probe.rate);
        let mut video = Self {
            probe,
            decoder,
            cadence,
            next: None,
            shown: None,
            last_step: Duration::ZERO,
            generation: None,
            slip: Duration::ZERO,
            lag: Duration::ZERO,
            catch_up_until: None,
        };
        video.fetch(true)?;
        Ok(video)
    }

    fn fetch(&mut self, wait: bool) -> Result<()> {
        if self.next.is_none() {
            self.next =
                if wait { self.decoder.frames.recv().ok() } else { self.decoder.frames.try_recv().ok() }.transpose()?;
        }
        Ok(())
    }

    fn follow_jump(&mut self, step: &Step) -> Result<()> {
        let last = std::mem::replace(&mut self.last_step, step.time());
        // A show that is tied to the wall clock cannot wait for the decoder, which starts anew.
        let is_left_behind = step.epoch().is_some() && self.lag > JUMP && self.catch_up_until.is_none();
        let generation = Some(step.playhead().generation()).filter(|_| !step.is_offline());
        let is_seek = std::mem::replace(&mut self.generation, generation).is_some_and(|last| Some(last) != generation);
        let reach = (step.period() * 2).max(if is_seek { Duration::ZERO } else { JUMP });
        if (last..=last + reach).contains(&step.time()) && !is_left_behind {
            return Ok(());
        }
        if self.probe.is_live() {
            self.slip = (step.time() + self.slip).saturating_sub(last);
        } else {
            self.decoder.restart(&self.probe, step.time())?;
            self.next = None;
            self.shown = None;
            self.cadence = Cadence::new(self.probe.rate);
            self.slip = Duration::ZERO;
            self.lag = Duration::ZERO;
            self.catch_up_until = Some(step.time() + JUMP);
        }
        Ok(())
    }
}

impl Source for Video {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.probe.size).rate(self.probe.rate).duration(self.probe.duration).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.follow_jump(step)?;
        let rate = self.probe.rate;
        let time = step.time().saturating_sub(self.slip);
        let (time, on_cadence) = match step.is_offline() {
            true => (time + OFFLINE_SLACK, time + OFFLINE_SLACK),
            false => (time, rate.time_of(self.cadence.frame_at(time, step.period()))),
        };
        // Frames on the rate's grid keep the cadence. Those of a variable rate keep their times.
        let is_due = |at: Duration| at <= if rate.time_of(rate.frame_at(at)) == at { on_cadence } else { time };

        let seeking = self.catch_up_until.is_some();
        let mut taken = 0u64;
        loop {
            self.fetch(step.is_offline())?;
            let Some(frame) = self.next.take_if(|next| is_due(next.time()) || self.shown.is_none()) else { break };
            self.shown = Some(frame);
            taken += 1;
        }
        let Some(shown) = &self.shown else { return Ok(Picture::Unchanged) };
        if shown.looped {
            step.report_end();
        }
        let lag = time.saturating_sub(shown.time() + rate.period());
        // After a seek the decoder starts out behind, and gets a while to catch up.
        self.catch_up_until.take_if(|until| time > *until || self.next.is_some());
        self.lag = if self.next.is_none() && self.catch_up_until.is_none() { lag } else { Duration::ZERO };
        if self.lag > MOST_LAG && (step.epoch().is_none() || self.probe.is_live()) {
            self.slip += std::mem::take(&mut self.lag);
        }
        if !seeking {
            step.report_skipped(taken.saturating_sub(1));
        }
        Ok(if taken == 0 { Picture::Unchanged } else { shown.frame.picture() })
    }
}
