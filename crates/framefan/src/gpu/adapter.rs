//! Finding and choosing adapters.

use crate::core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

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

    pub(super) fn describe(adapter: &wgpu::Adapter) -> Self {
        let info = adapter.get_info();
        Self {
            name: info.name,
            backend: info.backend.to_str().to_owned(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }
}

/// Drivers stay loaded for good. Otherwise a thread that drops the last device while the process
/// exits would unload code that the exit handlers are about to run.
pub(super) fn new_instance() -> wgpu::Instance {
    static KEEPS_DRIVERS: OnceLock<wgpu::Instance> = OnceLock::new();
    KEEPS_DRIVERS.get_or_init(bare_instance);
    bare_instance()
}

fn bare_instance() -> wgpu::Instance {
    // Direct3D 12 takes DXC if it finds dxcompiler.dll, and FXC otherwise: that is wgpu's default.
    // Validation layers are asked for with WGPU_VALIDATION=1, not by a debug build.
    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    wgpu::Instance::new(descriptor.with_env())
}

pub(super) fn ranked_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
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

pub(super) fn choose(mut adapters: Vec<wgpu::Adapter>, choice: &str) -> Result<wgpu::Adapter> {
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
