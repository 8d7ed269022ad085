//! The stage's device, and its replacement when it is lost.

use super::{
    Slot, Stage,
    desk::Graphics,
    group::{Group, Shape},
};
use crate::{
    Error, Gpu, Result,
    gpu::release_lost,
    lock,
    passes::{Importer, Workshop},
    present::Presenters,
    source::Wake,
};
use std::collections::HashMap;

/// All that belongs to one device.
pub(super) struct Device {
    pub shop: Workshop,
    pub groups: HashMap<Shape, Group>,
    pub importer: Importer,
    pub presenters: Presenters,
}

impl Device {
    pub(super) fn new(gpu: &Gpu, wake: &Wake) -> Result<Self> {
        crate::passes::precompile(gpu)?;
        let (groups, importer) = Default::default();
        Ok(Self { shop: Workshop::new(gpu.clone()), groups, importer, presenters: Presenters::new(gpu, wake.clone()) })
    }
}

pub(super) fn no_device() -> Error {
    Error::gpu("the device was lost, and no other has taken over yet")
}

impl Stage {
    pub(crate) fn needs_device(&self) -> bool {
        self.device.as_ref().is_none_or(|device| device.shop.gpu.poll_lost())
    }

    /// Lets go of the lost device, and then opens another. This waits, since nothing can be shown meanwhile.
    pub(crate) fn replace_device(&mut self) -> Result<()> {
        lock(&self.graphics).gpu = None;
        self.device = None;
        self.canvas.leave_device();
        self.overlay.leave_device();
        self.slots.values_mut().for_each(Slot::leave_device);
        self.finisher.leave_device();
        release_lost();

        let gpu = self.successor.open()?;
        self.device = Some(Device::new(&gpu, &self.wake)?);
        *lock(&self.graphics) = Graphics::new(&gpu);
        Ok(())
    }
}
