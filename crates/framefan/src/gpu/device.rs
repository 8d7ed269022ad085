use super::{adapter::Adapter, census};
use crate::core::{Error, ErrorKind, Result, Size};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
};

/// Blue first, as display servers want it, so that a readback needs no swizzle.
pub(crate) const CANVAS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8UnormSrgb;

const DEEP_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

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
    pub(super) device: Arc<wgpu::Device>,
    pub(super) queue: wgpu::Queue,
    pub(super) canvas_format: wgpu::TextureFormat,
    /// Counts its `Presenting`s.
    pub(super) presenting: Arc<AtomicUsize>,
}

impl Gpu {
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

    /// Adopts the application's own device, whose loss the application handles.
    pub fn from_wgpu(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let raw_adapter = adapter.clone();
        let adapter = Arc::new(Adapter::describe(&adapter));
        let device = census::enrol(device);
        Self {
            id,
            instance,
            adapter,
            raw_adapter,
            loss: Default::default(),
            pipelines: Default::default(),
            is_adopted: true,
            canvas_format: CANVAS_FORMAT,
            device,
            queue,
            presenting: Default::default(),
        }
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
    /// With [deep colour](crate::Settings::deep_color), the `Gpu` that a source is prepared with has another.
    pub fn canvas_format(&self) -> wgpu::TextureFormat {
        self.canvas_format
    }

    /// The same device, for canvases of 16-bit floats if `is_deep`. Pipelines depend on that, so it counts as another.
    pub(crate) fn with_depth(&self, is_deep: bool) -> Self {
        if is_deep == self.is_deep() {
            return self.clone();
        }
        let canvas_format = if is_deep { DEEP_FORMAT } else { CANVAS_FORMAT };
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), canvas_format, ..self.clone() }
    }

    pub(crate) fn is_deep(&self) -> bool {
        self.canvas_format == DEEP_FORMAT
    }

    pub(crate) fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d.min(Size::MAX_SIDE)
    }

    /// Runs `work`, and returns the first error that it causes on the device as a value.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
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
    Error::catch_panic(ErrorKind::Gpu, "the GPU failed", work)?
}
