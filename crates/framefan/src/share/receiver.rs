use super::{
    directory, introductions,
    subscription::{Arrival, Content, Inbox, Mail, Subscription, no_signal},
};
use crate::{
    Error, ErrorKind, Fit, Frame, Gpu, Picture, Pixels, Rate, Result, Size, Source, SourceInfo, Step, clock,
    gpu::PerDevice,
    layout::Layout,
    lock,
    passes::{ScalePass, kit::Target},
};
use framefan_time::Follower;
use std::{
    sync::{Arc, PoisonError},
    time::Duration,
};

/// The size until a sender has told its own.
const UNKNOWN_SIZE: Size = Size::new(1280, 720);
/// A sender that has been silent for this long is stopped or hung.
const SILENCE: Duration = Duration::from_secs(1);
const OFFLINE_PATIENCE: Duration = Duration::from_secs(10);

/// When a [`Receiver`] shows the frames that it gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timing {
    /// Evenly, in the sender's cadence, for up to one refresh of latency.
    #[default]
    Cadence,
    /// As soon as each arrives, with all the jitter of its way.
    Latest,
}

/// The frames of another process's sender, as a source.
///
/// The sender may start later, die and return at any size. While there is none, outputs keep
/// the last picture and [`Engine::error`](crate::Engine::error) is of the kind
/// [`NoSignal`](ErrorKind::NoSignal). A [`Renderer`](crate::Renderer) gets each next frame.
pub struct Receiver {
    name: String,
    timing: Timing,
    size: Size,
    inbox: Arc<Inbox>,
    /// The texture to draw, on each device that it was prepared for. It subscribes on the first.
    received: PerDevice<Option<Arc<Target>>>,
    /// With the device that the subscription copies on.
    subscribed: Option<Option<u64>>,
    follower: Follower,
    /// The arrival time of the newest frame that the follower knows of.
    observed_until: Duration,
    /// The number of the frame on screen.
    shown: Option<u64>,
    has_picture: bool,
}

/// A [`Receiver`]'s GPU objects.
#[derive(Default)]
#[doc(hidden)]
pub struct Fittings(Vec<(wgpu::Texture, Size, ScalePass)>);

impl Receiver {
    /// A receiver for the sender called `name`, in any letter case.
    pub fn new(name: impl Into<String>) -> Result<Self> {
        let name = name.into();
        let sender = introductions(vec![directory::address(&name)?]).pop();
        let mail = Mail { rate: sender.as_ref().map(|sender| sender.rate), ..Mail::default() };
        Ok(Self {
            name,
            timing: Timing::default(),
            size: sender.map_or(UNKNOWN_SIZE, |sender| sender.size),
            inbox: Arc::new(Inbox { mail: mail.into(), ..Inbox::default() }),
            received: PerDevice::default(),
            subscribed: None,
            follower: Follower::default(),
            observed_until: Duration::ZERO,
            shown: None,
            has_picture: false,
        })
    }

    /// Sets when frames are shown.
    pub fn timing(mut self, timing: Timing) -> Self {
        self.timing = timing;
        self
    }

    fn subscribe(&mut self, step: &Step) -> Result<()> {
        let gpu = self.received.devices().into_iter().next();
        let device = gpu.as_ref().map(|gpu| gpu.id);
        if self.subscribed.take_if(|known| *known != device).is_some() {
            lock(&std::mem::take(&mut self.inbox).mail).closed = true;
            self.shown = None;
        }
        let mut mail = lock(&self.inbox.mail);
        (mail.view, mail.wake) = (step.live.view, step.live.wake.clone());
        mail.to_gpu = step.live.to_gpu.unwrap_or(gpu.as_ref().is_some_and(|gpu| !gpu.adapter().software));
        if self.subscribed.is_none() {
            let subscription = Subscription::new(self.name.clone(), self.inbox.clone(), gpu);
            crate::spawn("framefan-receive", move || subscription.run())?;
            (self.subscribed, mail.last_heard) = (Some(device), clock::now());
        }
        Ok(())
    }

    fn next_offline(&self) -> Result<Arrival> {
        let is_awaited = |mail: &mut Mail| {
            mail.frames.is_empty() && mail.trouble.as_ref().is_none_or(|trouble| trouble.kind() == ErrorKind::NoSignal)
        };
        let waited = self.inbox.arrived.wait_timeout_while(lock(&self.inbox.mail), OFFLINE_PATIENCE, is_awaited);
        let mut mail = waited.unwrap_or_else(PoisonError::into_inner).0;
        let silent = || {
            Error::new(
                ErrorKind::NoSignal,
                format!("no frame came from '{}' in {OFFLINE_PATIENCE:?}. Check `framefan list`", self.name),
            )
        };
        mail.frames.pop_front().ok_or_else(|| {
            mail.trouble.clone().filter(|trouble| trouble.kind() != ErrorKind::NoSignal).unwrap_or_else(silent)
        })
    }

    fn next_live(&mut self, step: &mut Step) -> Result<Option<Arrival>> {
        let (mut mail, now) = (lock(&self.inbox.mail), clock::now());
        if mail.frames.is_empty() {
            let silent = (now > mail.last_heard + SILENCE).then(|| no_signal(&self.name));
            return mail.trouble.clone().or(silent).map_or(Ok(None), Err);
        }
        let refresh = if step.live.at_once { step.period.min(Rate::DEFAULT.period()) } else { step.period };
        for frame in mail.frames.iter().filter(|frame| frame.arrived_at > self.observed_until) {
            match frame.is_first {
                true => self.follower = Follower::default(),
                false => self.follower.observe(frame.display_at, frame.arrived_at, refresh),
            }
        }
        self.observed_until = mail.frames.back().map_or(now, |frame| frame.arrived_at);
        let times = mail.frames.iter().map(|frame| frame.display_at);
        let due = match self.timing {
            Timing::Latest => mail.frames.len(),
            Timing::Cadence if step.live.at_once => mail.frames.len().saturating_sub(1).max(1),
            Timing::Cadence => self.follower.due(times, step.live.latched_at.unwrap_or(now), step.period),
        };
        let frame = mail.frames.drain(..due).next_back();
        if let Some(frame) = frame.as_ref().filter(|frame| !frame.is_first) {
            step.live.written_at = Some(frame.written_at);
            if step.live.at_once && self.timing == Timing::Cadence {
                step.live.present_at = Some(self.follower.release_time(frame.display_at).min(now + refresh));
            }
            step.report_skipped(
                self.shown.map_or(0, |shown| frame.number.saturating_sub(shown).saturating_sub(1).min(1 << 20)),
            );
        }
        if step.live.at_once && !mail.frames.is_empty() {
            mail.wake.iter().for_each(|wake| wake.wake());
        }
        Ok(frame)
    }
}

impl Source for Receiver {
    type Resources = Fittings;

    fn info(&self) -> SourceInfo {
        let rate = lock(&self.inbox.mail).rate;
        SourceInfo { live: Some(self.timing), ..SourceInfo::new(self.size).rate(rate).draws_ahead(false) }
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Fittings> {
        self.received.insert(gpu, None);
        Ok(Fittings::default())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.subscribe(step)?;
        let next = if step.is_offline() { self.next_offline().map(Some) } else { self.next_live(step) };
        let frame = match next {
            Ok(Some(frame)) => frame,
            Ok(None) => return Ok(Picture::Unchanged),
            // Windows need some picture, to be on the screen and to carry a notice.
            Err(_) if !step.is_offline() && !std::mem::replace(&mut self.has_picture, true) => {
                return Pixels::new(self.size, None, vec![0; self.size.area() * 4]).map(Picture::Pixels);
            }
            Err(error) => return Err(error),
        };
        let (picture, texture);
        (self.size, picture, texture) = match frame.content {
            Content::Pixels(pixels) => (pixels.size, Picture::Pixels(pixels), None),
            Content::Texture(target) => (target.size(), Picture::Draw, Some(target)),
        };
        self.received.devices().first().map(|gpu| self.received.get(gpu, |received| *received = texture));
        (self.shown, self.has_picture) = (Some(frame.number), true);
        Ok(picture)
    }

    fn draw(&self, fittings: &mut Fittings, frame: &mut Frame<'_>) -> Result<()> {
        let Some(received) = &self.received.get(frame.gpu, |received| received.clone()).flatten() else {
            return Ok(());
        };
        fittings.pass_for(received, frame).record(frame.shop.encoder(), frame.target);
        Ok(())
    }
}

impl Fittings {
    /// More than the textures that a receiver has in turn.
    const KEPT: usize = 12;

    fn pass_for(&mut self, received: &Target, frame: &Frame<'_>) -> &ScalePass {
        let size = frame.size();
        self.0.retain(|(texture, made_for, _)| *made_for == size && Size::of(texture) == received.size());
        self.0.drain(..self.0.len().saturating_sub(Self::KEPT));
        let known = self.0.iter().position(|(texture, ..)| *texture == received.texture).unwrap_or_else(|| {
            let pass = ScalePass::new(frame.shop, received, Layout::new(received.size(), size, Fit::Fit));
            self.0.push((received.texture.clone(), size, pass));
            self.0.len() - 1
        });
        &self.0[known].2
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        lock(&self.inbox.mail).closed = true;
    }
}
