use crate::{Error, ErrorKind, Result, Size};
use serde::{Deserialize, Serialize};
use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

/// Work that takes longer counts as a hung GPU.
const WAIT_LIMIT: Duration = Duration::from_secs(60);

const POLL_INTERVAL: Duration = Duration::from_micros(100);

/// A GPU, or a software stand-in for one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that the driver gives.
    pub name: String,
    /// `vulkan`, `dx12` or `metal`.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether the CPU does the drawing.
    pub software: bool,
}

impl Adapter {
    /// This machine's adapters, the preferred one first.
    pub fn all() -> Vec<Self> {
        ranked_adapters(&new_instance()).iter().map(Self::describe).collect()
    }

    fn describe(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            name: info.name,
            backend: info.backend.to_str().to_owned(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }
}

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) id: u64,
    pub(crate) instance: wgpu::Instance,
    pub(crate) raw_adapter: wgpu::Adapter,
    pub(crate) adapter: Arc<Adapter>,
    device: Arc<wgpu::Device>,
    queue: wgpu::Queue,
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// Opens the preferred adapter: discrete, then integrated, then software. One that fails is passed over.
    pub fn open() -> Result<Self> {
        let instance = new_instance();
        let mut adapters = ranked_adapters(&instance);
        let others = adapters.split_off(adapters.len().min(1));
        let first = Self::open_on(instance.clone(), choose(adapters, "0")?);
        others.into_iter().fold(first, |opened, next| {
            opened.or_else(|error| {
                tracing::warn!("{error}; trying {}", next.get_info().name);
                Self::open_on(instance.clone(), next)
            })
        })
    }

    /// Opens an adapter by its index in [`Adapter::all`] or by part of its name, in any case.
    pub fn open_named(choice: &str) -> Result<Self> {
        let instance = new_instance();
        let adapter = choose(ranked_adapters(&instance), choice)?;
        Self::open_on(instance, adapter)
    }

    /// The same adapter under an instance of its own, whose work does not queue behind this one's.
    pub(crate) fn twin(&self) -> Result<Self> {
        let first = self.clone();
        let open = move || {
            if first.adapter.software {
                yield_to_other_threads();
            }
            first.reopen()
        };
        crate::spawn("framefan-twin", open)?.join().unwrap_or_else(|_| Err(Error::gpu("the driver panicked")))
    }

    /// A new device on the same adapter or, if that is gone, on the preferred one.
    pub(crate) fn reopen(&self) -> Result<Self> {
        let instance = new_instance();
        let mut adapters = ranked_adapters(&instance);
        adapters.sort_by_key(|adapter| Adapter::describe(adapter) != *self.adapter);
        Self::open_on(instance, choose(adapters, "0")?)
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.lost.load(Ordering::SeqCst)
    }

    /// wgpu tells of a loss only while it is being used.
    pub(crate) fn poll_lost(&self) -> bool {
        if !self.is_lost() {
            self.device.poll(wgpu::PollType::Poll).ok();
        }
        self.is_lost()
    }

    fn open_on(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("framefan"),
            required_features: adapter.features() & wgpu::Features::FLOAT32_FILTERABLE,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let plainly = || pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::gpu);
        let (device, queue) = crate::share::open_device(&adapter, &descriptor).map_or_else(plainly, Ok)?;
        device.on_uncaptured_error(Arc::new(|error| tracing::error!("the GPU failed: {error}")));
        let gpu = Self::from_wgpu(instance, adapter, device, queue);
        let lost = gpu.lost.clone();
        gpu.device.set_device_lost_callback(move |_, _| lost.store(true, Ordering::SeqCst));
        Ok(gpu)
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
        let device = crate::census::enrol(device);
        Self { id, instance, adapter, raw_adapter, device, queue, lost: Arc::default() }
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

    /// Blocks until all submitted work is done.
    pub(crate) fn wait(&self) -> Result<()> {
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(WAIT_LIMIT) };
        self.device.poll(wait).map(drop).map_err(Error::gpu)
    }

    /// Blocks until one submission is done. A wait inside the driver would stall every present,
    /// so it is used only where nothing is presented from the GPU.
    pub(crate) fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let (started, timeout) =
            (Instant::now(), Some(if self.adapter.software { WAIT_LIMIT } else { Duration::ZERO }));
        loop {
            match self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout }) {
                Err(wgpu::PollError::Timeout) if started.elapsed() < WAIT_LIMIT => std::thread::sleep(POLL_INTERVAL),
                outcome => return outcome.map(drop).map_err(Error::gpu),
            }
        }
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

/// On Linux this holds for the calling thread and for those that a software driver starts from it.
fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(15).ok();
}

/// Drivers stay loaded for good. Otherwise a thread that drops the last device while the process
/// exits would unload code that the exit handlers are about to run.
fn new_instance() -> wgpu::Instance {
    static KEEPS_DRIVERS: OnceLock<wgpu::Instance> = OnceLock::new();
    KEEPS_DRIVERS.get_or_init(bare_instance);
    bare_instance()
}

fn bare_instance() -> wgpu::Instance {
    // Validation layers are asked for with WGPU_VALIDATION=1, not by a debug build.
    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    wgpu::Instance::new(descriptor.with_env())
}

fn ranked_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other, VirtualGpu};
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let kind =
            [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu].iter().position(|&kind| kind == info.device_type);
        (kind, info.backend != wgpu::Backend::Dx12)
    });
    adapters
}

fn choose(mut adapters: Vec<wgpu::Adapter>, choice: &str) -> Result<wgpu::Adapter> {
    if adapters.is_empty() {
        let message = "no graphics adapter was found. Install a Vulkan, Direct3D 12 or Metal driver; on Debian and \
                       Ubuntu, `apt install mesa-vulkan-drivers libvulkan1` includes one that needs no GPU";
        return Err(Error::new(ErrorKind::Gpu, message));
    }
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let by_index = choice.parse().ok().filter(|&index: &usize| index < names.len());
    // One digit is an index: as part of a name it would match by accident.
    let is_index = choice.len() == 1 && choice.parse::<usize>().is_ok();
    let by_name = || names.iter().position(|name| !is_index && name.to_lowercase().contains(&choice.to_lowercase()));
    by_index.or_else(by_name).map(|index| adapters.swap_remove(index)).ok_or_else(|| {
        let known: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index}: {name}")).collect();
        Error::new(ErrorKind::Gpu, format!("no adapter matches '{choice}'; choose one of {}", known.join(", ")))
    })
}
