use super::{Courier, Window};
use crate::{Error, Gpu, Result, Size, passes::kit::CANVAS_FORMAT};
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, channel},
    },
    time::Duration,
};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureUsages};

/// Configuring idles the device for every window, so a window being dragged gets it this rarely.
const CONFIGURE_INTERVAL: Duration = Duration::from_millis(100);

/// A window's surface. Its next texture is acquired on a thread of its own, because that call
/// blocks for a hidden or busy window; only a surface that already has one is presented to.
pub(crate) struct Swapchain {
    window: Arc<dyn Window>,
    /// The device that the surface is for, or `None` once the surface is lost.
    device: Option<u64>,
    surface: Arc<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    state: State,
    outdated: bool,
    configure_from: Duration,
    acquirer: Courier<(Gpu, Arc<wgpu::Surface<'static>>)>,
    acquired: Receiver<Acquired>,
}

enum State {
    Idle,
    Acquiring,
    Ready(wgpu::SurfaceTexture),
}

impl Swapchain {
    pub(crate) fn new(gpu: &Gpu, window: Arc<dyn Window>) -> Result<Self> {
        let surface = Arc::new(gpu.instance.create_surface(window.clone()).map_err(Error::display)?);
        let offered = surface.get_capabilities(&gpu.raw_adapter);
        let mut config = surface
            .get_default_config(&gpu.raw_adapter, 0, 0)
            .ok_or_else(|| Error::display(format!("{} cannot present to it", gpu.adapter().name)))?;
        let preferred = [CANVAS_FORMAT, CANVAS_FORMAT.remove_srgb_suffix()];
        config.format = preferred.into_iter().find(|format| offered.formats.contains(format)).unwrap_or(config.format);
        config.usage |= offered.usages & TextureUsages::COPY_DST;
        // The pacer keeps the rate, and a mailbox neither tears nor waits.
        let has_mailbox = offered.present_modes.contains(&PresentMode::Mailbox);
        config.present_mode = if has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo };

        let (results, acquired) = channel();
        let acquirer = Courier::new("framefan-acquire", move |(gpu, surface): (Gpu, Arc<wgpu::Surface<'_>>)| {
            let texture = gpu.checked(|| Ok(surface.get_current_texture())).unwrap_or(Acquired::Lost);
            // A window has one swapchain at a time, so a lost one must be gone before its successor.
            drop(surface);
            results.send(texture).ok();
        })?;
        Ok(Self {
            window,
            device: Some(gpu.id),
            surface,
            config,
            state: State::Idle,
            outdated: true,
            configure_from: Duration::ZERO,
            acquirer,
            acquired,
        })
    }

    /// The configured size, which trails the window's during a resize. Empty at first.
    pub(crate) fn size(&self) -> Size {
        Size::new(self.config.width, self.config.height)
    }

    /// Moves towards having a texture of size `wanted`, without blocking. Returns true if the
    /// window needs a picture even though nothing has changed.
    pub(crate) fn maintain(&mut self, gpu: &Gpu, wanted: Size, now: Duration) -> bool {
        self.collect();
        if self.device != Some(gpu.id) && !self.renew(gpu, now) {
            return false;
        }
        let mismatched = self.outdated || self.size() != wanted;
        if !matches!(self.state, State::Idle) || wanted.is_empty() {
            // A held texture has to be presented before the surface can be configured.
            return mismatched;
        }
        let configure = mismatched && now >= self.configure_from;
        if configure {
            (self.config.width, self.config.height) = (wanted.width, wanted.height);
            let configured = gpu.checked(|| {
                self.surface.configure(gpu.device(), &self.config);
                Ok(())
            });
            self.outdated = configured.inspect_err(|error| tracing::debug!("{error}")).is_err();
            self.configure_from = now + CONFIGURE_INTERVAL;
        }
        if !self.outdated {
            self.state = State::Acquiring;
            self.acquirer.send((gpu.clone(), self.surface.clone()));
        }
        configure
    }

    /// Replaces a lost surface, or one of a lost device. Returns whether that is done.
    fn renew(&mut self, gpu: &Gpu, now: Duration) -> bool {
        self.device = None;
        if matches!(self.state, State::Acquiring) || now < self.configure_from {
            return false;
        }
        (self.state, self.configure_from) = (State::Idle, now + CONFIGURE_INTERVAL);
        Self::new(gpu, self.window.clone()).map(|new| *self = new).is_ok()
    }

    /// The texture to draw the next picture into, if one is at hand. It must be presented.
    pub(crate) fn take(&mut self) -> Option<wgpu::SurfaceTexture> {
        self.collect();
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Ready(texture) if self.device.is_some() => Some(texture),
            other => {
                self.state = other;
                None
            }
        }
    }

    fn collect(&mut self) {
        let Ok(acquired) = self.acquired.try_recv() else { return };
        self.state = match acquired {
            // Suboptimal is the lasting state of some displays, and resizes are told to us.
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => State::Ready(texture),
            Acquired::Timeout | Acquired::Occluded => State::Idle,
            Acquired::Lost => {
                self.device = None;
                State::Idle
            }
            Acquired::Outdated | Acquired::Validation => {
                self.outdated = true;
                State::Idle
            }
        };
    }
}
