use super::health_tracker::{HealthChange, HealthTracker};
use crate::{
    core::{
        Error, Rate, Result, Size, Waker,
        clock::{self, SystemClock},
    },
    engine::{
        CanvasId, Output, OutputId, Stats,
        distributor::{Distributor, OutputRegistry},
    },
    gpu::Gpu,
    source::Canvas,
};
use std::{sync::Arc, time::Duration};

/// The application's pace is unknown. Ticks said to be this far apart give every output every turn.
const EVERY_TURN: Duration = Duration::from_secs(3600);

/// Shows an application's own textures in many outputs, from the application's own loop.
///
/// It has no thread and sets no pace: each [`present`](Self::present) is one frame. Its other
/// methods work as those of [`Engine`](crate::Engine) do.
pub struct Fanout {
    tracker: HealthTracker,
    distributor: Distributor,
    registry: OutputRegistry,
}

impl Fanout {
    /// A fan-out on `gpu`, which [`Gpu::from_wgpu`] makes from the application's device.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let registry = OutputRegistry::new(gpu, Arc::new(SystemClock));
        let mut distributor = Distributor::new(gpu, &registry, Waker(Arc::new(|| ())))?;
        distributor.apply(registry.add_canvas(CanvasId::MAIN, Canvas::new(gpu, Size::new(1, 1))?)?);
        Ok(Self { tracker: HealthTracker::default(), distributor, registry })
    }

    /// Hands `texture` to every output that is ready, after the work already submitted for it.
    ///
    /// The texture needs `TEXTURE_BINDING` usage and premultiplied alpha. sRGB and float formats
    /// are read as linear light, and other formats as sRGB-encoded values. It may be drawn into
    /// again as soon as this returns. The call waits for the GPU only on the bitmap route.
    pub fn present(&mut self, texture: &wgpu::Texture) -> Result<()> {
        if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            return Err(Error::invalid("the texture to present needs TEXTURE_BINDING usage"));
        }
        let started = clock::now();
        self.distributor.import(texture)?;

        let nominal = self.distributor.refresh().unwrap_or(Rate::DEFAULT).period();
        self.distributor.open_turns(started, EVERY_TURN, nominal);
        self.distributor.present()?;
        self.distributor.finish_bitmaps()?;
        let health = self.registry.health().into_iter().flatten().map(|(_, entry)| entry).collect();
        for change in self.tracker.update(health, 0.0) {
            if let HealthChange::Opened(entry) = change {
                tracing::error!("{}", entry.cause.unwrap_or_default());
            }
        }
        self.registry.counters.lock().record_frame(clock::now() - started);
        Ok(())
    }

    /// Adds an output, which shows the picture from the next frame on.
    pub fn add(&mut self, output: Output) -> Result<OutputId> {
        let (id, change) = self.registry.add(output)?;
        self.distributor.apply(change);
        Ok(id)
    }

    /// Removes an output.
    pub fn remove(&mut self, id: OutputId) -> Result<()> {
        let (removal, change) = self.registry.remove([id].into())?;
        self.distributor.apply(change);
        removal.finish();
        Ok(())
    }

    /// Gives a window's new size in physical pixels. An empty size suspends the output.
    pub fn resize(&mut self, id: OutputId, size: impl Into<Size>) -> Result<()> {
        self.registry.resize(id, size.into()).map(|change| self.distributor.apply(change))
    }

    /// What has been displayed in the sampling window.
    pub fn stats(&self) -> Stats {
        self.registry.stats()
    }

    /// Forgets the statistics and opens a new sampling window.
    pub fn restart_stats(&self) {
        self.registry.restart_stats();
    }
}
