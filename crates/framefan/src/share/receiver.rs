use super::{
    directory, introductions,
    subscription::{Connection, Shared, Subscription, no_signal},
};
use crate::{
    core::{Error, ErrorKind, Fit, Layout, Result, Size, clock, spawn},
    gpu::{Gpu, PerDevice, ScalePass, render::Target},
    source::{Content, Frame, Picture, Source, SourceInfo, Step, Timing, VideoFrame},
};
use std::{sync::Arc, time::Duration};

/// The size until a sender has told its own.
const UNKNOWN_SIZE: Size = Size::new(1280, 720);
/// A sender that has been silent for this long is stopped or hung.
const SILENCE: Duration = Duration::from_secs(1);
const OFFLINE_PATIENCE: Duration = Duration::from_secs(10);

/// The frames of another process's sender, as a source.
///
/// The sender may start later, die and return at any size. While there is none, outputs keep
/// the last picture and [`Engine::error`](crate::Engine::error) is of the kind
/// [`NoSignal`](ErrorKind::NoSignal). A [`Renderer`](crate::Renderer) gets each next frame.
pub struct Receiver {
    name: String,
    timing: Timing,
    size: Size,
    shared: Arc<Shared>,
    /// The texture to draw, on each device that it was prepared for. It subscribes on the first.
    received: PerDevice<Option<Arc<Target>>>,
    /// With the device that the subscription copies on.
    subscribed: Option<Option<u64>>,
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
        let connection = Connection { rate: sender.as_ref().map(|sender| sender.rate), ..Connection::default() };
        Ok(Self {
            name,
            timing: Timing::default(),
            size: sender.map_or(UNKNOWN_SIZE, |sender| sender.size),
            shared: Arc::new(Shared { connection: connection.into(), ..Shared::default() }),
            received: PerDevice::default(),
            subscribed: None,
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
            std::mem::take(&mut self.shared).connection.lock().closed = true;
        }
        let mut connection = self.shared.connection.lock();
        connection.view = step.live.view;
        connection.to_gpu = step.live.to_gpu.unwrap_or(gpu.as_ref().is_some_and(|gpu| !gpu.adapter().software));
        if self.subscribed.is_none() {
            let subscription = Subscription::new(self.name.clone(), self.shared.clone(), gpu);
            spawn("framefan-receive", move || subscription.run())?;
            self.subscribed = Some(device);
            connection.last_heard = clock::now();
        }
        Ok(())
    }

    fn next_offline(&self) -> Result<VideoFrame> {
        let frames = &self.shared.frames;
        let silent = || {
            let message = format!("no frame came from '{}' in {OFFLINE_PATIENCE:?}. Check `framefan list`", self.name);
            Error::new(ErrorKind::NoSignal, message)
        };
        let trouble =
            || frames.trouble().filter(|trouble| trouble.kind() != ErrorKind::NoSignal).unwrap_or_else(silent);
        frames.take_oldest(OFFLINE_PATIENCE).ok_or_else(trouble)
    }

    fn next_live(&self, step: &mut Step) -> Result<Option<VideoFrame>> {
        let frames = &self.shared.frames;
        let frame = frames.take_due(step, self.timing);
        if frame.is_some() || !frames.is_empty() {
            return Ok(frame);
        }
        let is_silent = clock::now() > self.shared.connection.lock().last_heard + SILENCE;
        frames.trouble().or_else(|| is_silent.then(|| no_signal(&self.name))).map_or(Ok(None), Err)
    }
}

impl Source for Receiver {
    type Resources = Fittings;

    fn info(&self) -> SourceInfo {
        let rate = self.shared.connection.lock().rate;
        SourceInfo { live: Some(self.timing), ..SourceInfo::new(self.size).rate(rate).draws_ahead(false) }
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Fittings> {
        self.received.insert(gpu, None);
        Ok(Fittings::default())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.subscribe(step)?;
        let next = if step.is_offline() { self.next_offline().map(Some) } else { self.next_live(step) };
        let Some(frame) = next? else { return Ok(Picture::Unchanged) };
        let picture = frame.picture();
        self.size = frame.size();
        let texture = if let Content::Texture(target) = frame.content { Some(target) } else { None };
        self.received.devices().first().map(|gpu| self.received.get(gpu, |received| *received = texture));

        Ok(picture)
    }

    fn draw(&self, fittings: &mut Fittings, frame: &mut Frame<'_>) -> Result<()> {
        let Some(received) = &self.received.get(frame.gpu, |received| received.clone()).flatten() else {
            return Ok(());
        };
        fittings.pass_for(received, frame).record(frame.batch.encoder(), frame.target);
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
            let pass = ScalePass::new(frame.batch, received, Layout::new(received.size(), size, Fit::Fit));
            self.0.push((received.texture.clone(), size, pass));
            self.0.len() - 1
        });
        &self.0[known].2
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.shared.connection.lock().closed = true;
    }
}
