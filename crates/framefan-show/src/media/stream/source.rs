use super::{
    hub::{Kind, Subscription},
    smoothing::Smoothing,
    sound::Lead,
    status::StreamState,
};
use crate::{
    base::{Opening, is_cancelled},
    media::{
        ffmpeg::{Input, POLL},
        video::open_video,
    },
};
use framefan::{
    AnySource, Error, ErrorKind, Gpu, HealthEntry, Picture, Rate, Result, Size, Sound, Source, SourceInfo, Step,
    VideoFrame,
};
use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

/// The size until a picture has come.
const UNKNOWN_SIZE: Size = Size::new(1280, 720);
/// Connecting is no news for this long.
const GRACE: Duration = Duration::from_secs(1);
const OFFLINE_PATIENCE: Duration = Duration::from_secs(15);

pub(super) struct StreamSource {
    subscription: Arc<Subscription>,
    live: AnySource,
    opened_at: Instant,
    lead: Lead,
    smoothing: Option<Smoothing>,
    /// Of the frame on screen.
    size: Option<Size>,
    /// In a render: the first frame's time, and that of the first step.
    origins: Option<(Duration, Duration)>,
    /// A playlist that was down at the start may turn out to have an end.
    opening: Option<Opening<AnySource>>,
    video: Option<AnySource>,
}

impl StreamSource {
    pub(super) fn new(subscription: Arc<Subscription>) -> Self {
        Self {
            live: subscription.input.source(),
            subscription,
            opened_at: Instant::now(),
            lead: Lead::default(),
            smoothing: None,
            size: None,
            origins: None,
            opening: None,
            video: None,
        }
    }

    fn become_video(&mut self) -> Result<()> {
        let hub = &self.subscription.hub;
        if self.video.is_none() && hub.kind() == Kind::File {
            let input = Input::Url(hub.url.clone());
            let opened = self.opening.get_or_insert_with(|| Opening::start(move || open_video(input))).poll();
            self.opening.take_if(|_| opened.is_some());
            self.video = opened.transpose()?;
        }
        Ok(())
    }

    fn next_live(&mut self, step: &mut Step) -> Result<Picture> {
        let Subscription { hub, input, needs, .. } = &*self.subscription;
        let mut needs = needs.lock();
        if let Some(newest) = std::mem::take(&mut needs.backlog).pop_back() {
            needs.has_input = true;
            input.push(newest);
        }
        let has_input = needs.has_input;
        drop(needs);
        match hub.trouble() {
            Some((StreamState::Connecting, _)) if self.opened_at.elapsed() < GRACE => Ok(Picture::Unchanged),
            Some((_, error)) => Err(error),
            None if !has_input => Ok(Picture::Unchanged),
            None => self.live.advance(step),
        }
    }

    /// The frame that covers the step's time, counted from the first.
    fn next_offline(&mut self, step: &Step) -> Result<Picture> {
        let Subscription { hub, needs, arrived, .. } = &*self.subscription;
        let mut taken: Option<VideoFrame> = None;
        let mut waited = Duration::ZERO;
        loop {
            let mut needs = needs.lock();
            let Some(time) = needs.backlog.front().map(|next| next.time().unwrap_or_default()) else {
                arrived.wait_for(&mut needs, POLL);
                drop(needs);
                waited += POLL;
                if waited > OFFLINE_PATIENCE || is_cancelled() {
                    return Err(hub.trouble().map_or_else(
                        || Error::new(ErrorKind::NoSignal, "the stream has stopped"),
                        |(_, error)| error,
                    ));
                }
                continue;
            };
            let (first_frame, first_step) = *self.origins.get_or_insert((time, step.time()));
            let due = step.time().saturating_sub(first_step) + step.period() / 2;
            if time - first_frame > due {
                break;
            }
            taken = needs.backlog.pop_front();
            // The next would not be due, so there is no need to wait for it.
            if time - first_frame + hub.format().1.map_or(Duration::ZERO, Rate::period) > due {
                break;
            }
        }
        Ok(taken.map_or(Picture::Unchanged, |frame| frame.picture()))
    }
}

impl Source for StreamSource {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        if let Some(video) = &self.video {
            return video.info();
        }
        let (size, rate) = self.subscription.hub.format();
        SourceInfo::new(self.size.or(size).unwrap_or(UNKNOWN_SIZE))
            .rate(rate.unwrap_or(Rate::DEFAULT))
            .draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn sounds(&self) -> Vec<Sound> {
        let hub = &self.subscription.hub;
        let live = self.lead.place(&hub.track).filter(|_| hub.has_sound.load(Relaxed));
        self.video.iter().flat_map(AnySource::sounds).chain(live).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.video.iter().flat_map(AnySource::health).collect()
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if step.is_rehearsal() {
            return Ok(Picture::Unchanged);
        }
        self.become_video()?;
        if let Some(video) = &mut self.video {
            return video.advance(step);
        }
        let mut needs = self.subscription.needs.lock();
        needs.is_offline = Some(step.is_offline());
        needs.shown = step.shown_size().filter(|_| !step.is_offline());
        drop(needs);
        let picture = if step.is_offline() { self.next_offline(step) } else { self.next_live(step) }?;
        let rate = self.subscription.hub.format().1;
        let spacing = rate
            .map(Rate::period)
            .filter(|&spacing| step.smooths(spacing) && !step.is_offline() && step.playhead().rate() == 1.0);
        let mut arrived = None;
        if let Picture::Pixels(pixels) = &picture {
            self.size = Some(pixels.natural_size());
            let time = self.subscription.input.shown_time();
            let delay = spacing.map_or(Duration::ZERO, |spacing| Smoothing::delay(spacing, step));
            time.inspect(|&shown| self.lead.observe(shown, step.time() + delay));
            arrived = Some((time.unwrap_or(step.time()), pixels.clone()));
        }
        // It cannot be played faster or slower.
        if step.playhead().rate() != 1.0 {
            self.lead = Lead::default();
        }
        self.smoothing.take_if(|_| spacing.is_none());
        spacing.map_or(Ok(picture), |spacing| self.smoothing.get_or_insert_default().advance(arrived, spacing, step))
    }
}
