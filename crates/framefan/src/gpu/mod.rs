mod adapter;
pub(crate) mod census;
mod per_device;
mod wait;

pub use {adapter::Adapter, per_device::PerDevice};
pub(crate) use {per_device::release_lost, wait::Presenting};

use crate::{Error, Result, Size};
use adapter::{choose, new_instance, ranked_adapters};
use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
};

/// Whether a device is lost. Devices that work together share one, and are replaced together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Loss(Arc<AtomicBool>);

impl Loss {
    pub(crate) fn has_happened(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub(crate) fn report(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// What it takes to open a device in the place of a lost one. It does not keep that alive.
pub(crate) struct Successor {
    adapter: Arc<Adapter>,
    instance: wgpu::Instance,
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
        Gpu::open_on(instance, choose(adapters, "0")?, loss)
    }
}

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) id: u64,
    pub(crate) instance: wgpu::Instance,
    pub(crate) raw_adapter: wgpu::Adapter,
    pub(crate) adapter: Arc<Adapter>,
    pub(crate) loss: Loss,
    /// The engine's own, by entry point and target.
    pub(crate) pipelines: Arc<Mutex<HashMap<(&'static str, wgpu::TextureFormat), wgpu::RenderPipeline>>>,
    /// Whether it is the application's.
    pub(crate) is_adopted: bool,
    device: Arc<wgpu::Device>,
    queue: wgpu::Queue,
    /// Counts its [`Presenting`]s.
    presenting: Arc<AtomicUsize>,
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
        crate::spawn("framefan-twin", open)?.join().unwrap_or_else(|_| Err(Error::gpu("the driver panicked")))
    }

    pub(crate) fn successor(&self) -> Successor {
        Successor { adapter: self.adapter.clone(), instance: self.instance.clone() }
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.loss.has_happened()
    }

    /// wgpu tells of a loss only while it is being used.
    pub(crate) fn poll_lost(&self) -> bool {
        if !self.is_lost() {
            self.device.poll(wgpu::PollType::Poll).ok();
        }
        self.is_lost()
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
        let (device, queue) = crate::external::open_device(&adapter, &descriptor).map_or_else(plainly, Ok)?;
        device.on_uncaptured_error(Arc::new(|error| tracing::error!("the GPU failed: {error}")));
        let told = loss.clone();
        device.set_device_lost_callback(move |_, _| told.report());
        Ok(Self { loss, is_adopted: false, ..Self::from_wgpu(instance, adapter, device, queue) })
    }

    /// Adopts the application's own device, whose loss the application handles.
    pub fn from_wgpu(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (raw_adapter, adapter) = (adapter.clone(), Arc::new(Adapter::describe(&adapter)));
        let device = census::enrol(device);
        let (loss, pipelines, presenting) = Default::default();
        Self { id, instance, adapter, raw_adapter, loss, pipelines, is_adopted: true, device, queue, presenting }
    }

    /// The adapter that the device runs on.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The wgpu queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The format of the picture that sources draw into. Shaders write linear light to it.
    pub fn canvas_format(&self) -> wgpu::TextureFormat {
        crate::passes::kit::CANVAS_FORMAT
    }

    pub(crate) fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d.min(Size::MAX_SIDE)
    }

    /// Runs `work`, and returns the first error that it causes on the device as a value.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let validation = self.device.push_error_scope(Validation);
        let internal = self.device.push_error_scope(Internal);
        let memory = self.device.push_error_scope(OutOfMemory);
        let result = work();
        let errors = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));
        errors.into_iter().flatten().next().map_or(result, |error| Err(Error::gpu(error)))
    }
}

/// wgpu panics on some uses of a lost device, and that must not end a thread of ours.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::gpu(crate::source::panic_text(&*panic))))
}

/// On Linux this holds for the calling thread and for those that a software driver starts from it.
fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(15).ok();
}
