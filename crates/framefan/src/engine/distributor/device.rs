//! The distributor's device, and its replacement when it is lost.

use super::{
    Distributor,
    output_state::OutputState,
    scaled::{PictureSpec, ScaledPicture},
};
use crate::{
    core::{Error, Result, Waker},
    display::Presenters,
    gpu::{Adapter, CommandBatch, Gpu, Importer, Tables, release_lost},
};
use std::collections::HashMap;

/// All that belongs to one device.
pub(super) struct Device {
    pub batch: CommandBatch,
    pub pictures: HashMap<PictureSpec, ScaledPicture>,
    pub importer: Importer,
    pub tables: Tables,
    presenters: Presenters,
}

/// The device in use, as the registry sees it.
pub(super) struct Graphics {
    /// Absent from the loss of one until the next is open.
    pub gpu: Option<Gpu>,
    pub adapter: Adapter,
    pub max_side: u32,
}

impl Graphics {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { gpu: Some(gpu.clone()), adapter: gpu.adapter().clone(), max_side: gpu.max_side() }
    }
}

impl Device {
    pub(super) fn new(gpu: &Gpu, presenters: &Presenters, wake: &Waker) -> Result<Self> {
        crate::gpu::precompile(gpu)?;
        presenters.open(gpu, wake.clone());
        Ok(Self {
            batch: CommandBatch::new(gpu.clone()),
            pictures: Default::default(),
            importer: Default::default(),
            tables: Default::default(),
            presenters: presenters.clone(),
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.presenters.close();
    }
}

pub(super) fn no_device() -> Error {
    Error::gpu("the device was lost, and no other has taken over yet")
}

impl Distributor {
    pub(crate) fn needs_device(&self) -> bool {
        self.device.as_ref().is_none_or(|device| device.batch.gpu.poll_lost())
    }

    /// Lets go of the lost device, and then opens another. This waits, since nothing can be shown meanwhile.
    pub(crate) fn replace_device(&mut self) -> Result<()> {
        self.graphics.lock().gpu = None;
        self.device = None;
        for own in self.canvases.values_mut() {
            own.canvas.leave_device();
            own.overlay.leave_device();
        }
        self.outputs.values_mut().for_each(OutputState::leave_device);
        self.waiter.leave_device();
        release_lost();

        let gpu = self.successor.open()?;
        self.device = Some(Device::new(&gpu, &self.presenters, &self.wake)?);
        *self.graphics.lock() = Graphics::new(&gpu);
        Ok(())
    }
}
