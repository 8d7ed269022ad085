//! Counts GPU objects, so that a long show can be seen not to leak any.

use parking_lot::Mutex;
use std::sync::{Arc, Weak};

static DEVICES: Mutex<Vec<Weak<wgpu::Device>>> = Mutex::new(Vec::new());

/// The device is counted for as long as the result is held.
pub(crate) fn enrol(device: wgpu::Device) -> Arc<wgpu::Device> {
    let device = Arc::new(device);
    let mut devices = DEVICES.lock();
    devices.retain(|known| known.strong_count() > 0);
    devices.push(Arc::downgrade(&device));
    device
}

/// Over all of the process's devices.
pub(crate) fn gpu_objects() -> u64 {
    let devices: Vec<_> = DEVICES.lock().iter().filter_map(Weak::upgrade).collect();
    let count = |device: &Arc<wgpu::Device>| {
        let hal = device.get_internal_counters().hal;
        let kinds = [hal.buffers, hal.textures, hal.texture_views, hal.bind_groups, hal.samplers, hal.render_pipelines];
        kinds.iter().map(|kind| kind.read().max(0) as u64).sum::<u64>()
    };
    devices.iter().map(count).sum()
}
