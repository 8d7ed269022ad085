//! Opening devices: the first, one beside it, and one in the place of a lost one.

use super::{
    adapter::{Adapter, choose, new_instance, ranked_adapters},
    device::{Gpu, Loss},
    external,
};
use crate::core::{Error, Result, spawn};
use std::sync::Arc;

/// What it takes to open a device in the place of a lost one. It does not keep that alive.
pub(crate) struct Successor {
    adapter: Arc<Adapter>,
    instance: wgpu::Instance,
    is_deep: bool,
}

impl Successor {
    /// A new device on the same adapter or, if that is gone, on the preferred one.
    pub(crate) fn open(&self) -> Result<Gpu> {
        self.open_sharing(Loss::default())
    }

    fn open_sharing(&self, loss: Loss) -> Result<Gpu> {
        // macOS makes surfaces only on the main thread, so there they stay, with their instance.
        let instance = if cfg!(target_os = "macos") { self.instance.clone() } else { new_instance() };
        let mut adapters = ranked_adapters(&instance);
        adapters.sort_by_key(|adapter| Adapter::describe(adapter) != *self.adapter);
        Ok(Gpu::open_on(instance, choose(adapters, "0")?, loss)?.with_depth(self.is_deep))
    }
}

impl Gpu {
    /// Opens the preferred adapter: discrete, then integrated, then software. One that fails is passed over.
    pub fn open() -> Result<Self> {
        let instance = new_instance();
        let mut adapters = ranked_adapters(&instance);
        let others = adapters.split_off(adapters.len().min(1));
        let first = Self::open_on(instance.clone(), choose(adapters, "0")?, Loss::default());
        others.into_iter().fold(first, |opened, next| {
            opened.or_else(|error| {
                tracing::warn!("{error}; trying {}", next.get_info().name);
                Self::open_on(instance.clone(), next, Loss::default())
            })
        })
    }

    /// Opens an adapter by its index in [`Adapter::all`] or by part of its name, in any case.
    pub fn open_named(choice: &str) -> Result<Self> {
        let instance = new_instance();
        let adapter = choose(ranked_adapters(&instance), choice)?;
        Self::open_on(instance, adapter, Loss::default())
    }

    /// The same adapter under an instance of its own, whose work does not queue behind this one's.
    pub(crate) fn twin(&self) -> Result<Self> {
        let first = self.clone();
        let open = move || {
            if first.adapter.software {
                yield_to_other_threads();
            }
            first.successor().open_sharing(if first.is_adopted { Loss::default() } else { first.loss })
        };
        spawn("framefan-twin", open)?.join().unwrap_or_else(|_| Err(Error::gpu("the driver panicked")))
    }

    pub(crate) fn successor(&self) -> Successor {
        Successor { adapter: self.adapter.clone(), instance: self.instance.clone(), is_deep: self.is_deep() }
    }

    fn open_on(instance: wgpu::Instance, adapter: wgpu::Adapter, loss: Loss) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("framefan"),
            required_features: adapter.features() & wgpu::Features::FLOAT32_FILTERABLE,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let plainly = || pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::gpu);
        let (device, queue) = external::open_device(&adapter, &descriptor).map_or_else(plainly, Ok)?;
        device.on_uncaptured_error(Arc::new(|error| tracing::error!("the GPU failed: {error}")));
        let told = loss.clone();
        device.set_device_lost_callback(move |_, _| told.report());
        Ok(Self { loss, is_adopted: false, ..Self::from_wgpu(instance, adapter, device, queue) })
    }
}

/// On Linux this holds for the calling thread and for those that a software driver starts from it.
fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(15).ok();
}
