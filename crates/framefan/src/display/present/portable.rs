//! Presenting through wgpu, on the device that draws. It works wherever wgpu does.

use super::{
    Handoff,
    backend::{Backend, Refusal, Status, Surface},
};
use crate::{
    core::{Error, Result, Size, WorkerThread},
    gpu::{CommandBatch, Gpu, Importer, Presenting, render::CANVAS_FORMAT},
};
use std::sync::mpsc::{Receiver, channel};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureUsages};

pub(super) struct Portable {
    batch: CommandBatch,
    importer: Importer,
    _presenting: Presenting,
}

/// Its textures are acquired on a thread of its own, because wgpu's call blocks for a hidden window.
pub(super) struct Chain {
    state: State,
    surface: Surface,
    acquirer: WorkerThread<(Gpu, Surface)>,
    acquired: Receiver<Acquired>,
}

enum State {
    Idle,
    Acquiring,
    Ready(wgpu::SurfaceTexture, Status),
    /// Until it has been told.
    Failed(Status),
}

impl Chain {
    fn new(surface: &Surface) -> Result<Self> {
        let (results, acquired) = channel();
        let acquirer = WorkerThread::new("framefan-acquire", move |(gpu, surface): (Gpu, Surface)| {
            let texture = gpu.checked(|| Ok(surface.get_current_texture())).unwrap_or(Acquired::Lost);
            // A window has one swapchain at a time, so this one must not outlast its answer.
            drop((surface, gpu));
            results.send(texture).ok();
        })?;
        Ok(Self { state: State::Idle, surface: surface.clone(), acquirer, acquired })
    }

    fn collect(&mut self) {
        let Ok(acquired) = self.acquired.try_recv() else { return };
        self.state = match acquired {
            Acquired::Success(texture) => State::Ready(texture, Status::Good),
            Acquired::Suboptimal(texture) => State::Ready(texture, Status::Suboptimal),
            Acquired::Timeout | Acquired::Occluded => State::Idle,
            Acquired::Lost => State::Failed(Status::Lost),
            Acquired::Outdated | Acquired::Validation => State::Failed(Status::Outdated),
        };
    }
}

impl Backend for Portable {
    type Chain = Chain;

    const HAS_OWN_DEVICE: bool = false;

    fn open(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            batch: CommandBatch::new(gpu.clone()),
            importer: Importer::default(),
            _presenting: gpu.begin_presenting(),
        })
    }

    fn may_configure(&mut self, chain: &mut Chain) -> bool {
        chain.collect();
        matches!(chain.state, State::Idle | State::Failed(_))
    }

    fn configure(&mut self, surface: &Surface, size: Size, old: Option<Chain>) -> Result<(Chain, Size), Refusal> {
        let gpu = &self.batch.gpu;
        let offered = surface.get_capabilities(&gpu.raw_adapter);
        let mut config = surface
            .get_default_config(&gpu.raw_adapter, size.width, size.height)
            .ok_or_else(|| Refusal::Failed(Error::gpu("it cannot present there")))?;
        let preferred = [CANVAS_FORMAT, CANVAS_FORMAT.remove_srgb_suffix()];
        config.format = preferred.into_iter().find(|format| offered.formats.contains(format)).unwrap_or(config.format);
        config.usage |= offered.usages & TextureUsages::COPY_DST;
        // The pacer keeps the rate, and a mailbox neither tears nor waits.
        let has_mailbox = offered.present_modes.contains(&PresentMode::Mailbox);
        config.present_mode = if has_mailbox { PresentMode::Mailbox } else { PresentMode::Fifo };
        let configured = gpu.checked(|| {
            surface.configure(gpu.device(), &config);
            old.map_or_else(|| Chain::new(surface), |old| Ok(Chain { state: State::Idle, ..old }))
        });
        // wgpu puts the cause on the last of several lines.
        let cause = |error: Error| Error::gpu(error.to_string().trim().lines().last().unwrap_or_default().trim());
        configured.map(|chain| (chain, size)).map_err(|error| Refusal::Failed(cause(error)))
    }

    /// An acquire that is under way keeps the surface, and that keeps the window.
    fn retire(&mut self, _chain: Chain) {}

    fn acquire(&mut self, chain: &mut Chain) -> Status {
        chain.collect();
        match chain.state {
            State::Ready(_, status) | State::Failed(status) => return status,
            State::Idle => chain.acquirer.send((self.batch.gpu.clone(), chain.surface.clone())),
            State::Acquiring => {}
        }
        chain.state = State::Acquiring;
        Status::SharedInFlight
    }

    fn copy(&mut self, batch: &mut [(&mut Chain, Handoff)]) -> Result<()> {
        self.batch.gpu.clone().checked(|| {
            for (chain, picture) in batch {
                if let (State::Ready(image, _), Handoff::Local(picture)) = (&chain.state, picture) {
                    self.importer.record(&mut self.batch, &picture.texture, &image.texture);
                }
            }
            self.batch.submit();
            Ok(())
        })
    }

    fn present(&mut self, batch: &mut [(&mut Chain, Handoff)]) -> Vec<Status> {
        let gpu = &self.batch.gpu;
        let present = |(chain, _): &mut (&mut Chain, Handoff)| {
            let State::Ready(image, _) = std::mem::replace(&mut chain.state, State::Idle) else { return Status::Busy };
            let presented = gpu.checked(|| {
                gpu.queue().present(image);
                Ok(Status::Good)
            });
            presented.unwrap_or(Status::Outdated)
        };
        batch.iter_mut().map(present).collect()
    }
}
