use crate::{
    Error, Gpu, Output, OutputId, Rate, Result, Size, Stats, clock, lock,
    source::Wake,
    stage::{Desk, Stage},
};
use std::{sync::Arc, time::Duration};

/// The application's pace is unknown. Ticks said to be this far apart give every output every turn.
const EVERY_TURN: Duration = Duration::from_secs(3600);

/// Shows an application's own textures in many outputs, from the application's own loop.
///
/// It has no thread and sets no pace: each [`present`](Self::present) is one frame. Its other
/// methods work as those of [`Engine`](crate::Engine) do.
pub struct Fanout {
    stage: Stage,
    desk: Desk,
}

impl Fanout {
    /// A fan-out on `gpu`, which [`Gpu::from_wgpu`] makes from the application's device.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let desk = Desk::new(gpu, Size::new(1, 1));
        Ok(Self { stage: Stage::new(gpu, &desk, Wake(Arc::new(|| ())))?, desk })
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
        self.stage.import(texture)?;

        let nominal = self.stage.refresh().unwrap_or(Rate::DEFAULT).period();
        self.stage.open_turns(started, EVERY_TURN, nominal, 0);
        self.stage.present()?;
        self.stage.finish_bitmaps()?;
        self.stage.take_troubles().iter().for_each(|error| tracing::error!("{error}"));
        let mut ledger = lock(&self.desk.ledger);
        ledger.canvas = Size::of(texture);
        ledger.record_frame(clock::now() - started);
        Ok(())
    }

    /// Adds an output, which shows the picture from the next frame on.
    pub fn add(&mut self, output: Output) -> Result<OutputId> {
        let (id, change) = self.desk.add(output)?;
        self.stage.apply(change);
        Ok(id)
    }

    /// Removes an output.
    pub fn remove(&mut self, id: OutputId) -> Result<()> {
        let (removal, change) = self.desk.remove(id)?;
        self.stage.apply(change);
        removal.finish();
        Ok(())
    }

    /// Gives a window's new size in physical pixels. An empty size suspends the output.
    pub fn resize(&mut self, id: OutputId, size: impl Into<Size>) -> Result<()> {
        self.desk.resize(id, size.into()).map(|change| self.stage.apply(change))
    }

    /// What has been displayed in the sampling window.
    pub fn stats(&self) -> Stats {
        self.desk.stats()
    }

    /// Forgets the statistics and opens a new sampling window.
    pub fn restart_stats(&self) {
        self.desk.restart_stats();
    }
}
