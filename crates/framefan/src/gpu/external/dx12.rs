//! Direct3D 12: DXGI shared handles, opened by name. Frames are published once they are finished.

use super::{Handle, Role, fresh_name};
use crate::{
    core::{Error, Result, Size},
    gpu::Gpu,
};
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use wgpu::hal::{api::Dx12, dx12};
use windows::{
    Win32::{
        Foundation::GENERIC_ALL,
        Graphics::{Direct3D12 as d3d, Dxgi::Common as dxgi},
    },
    core::HSTRING,
};

fn raw_device(gpu: &Gpu) -> Result<d3d::ID3D12Device> {
    // SAFETY: the device is counted, not destroyed.
    let device = unsafe { gpu.device().as_hal::<Dx12>() };
    device.map(|device| device.raw_device().clone()).ok_or_else(|| Error::gpu("it is not a Direct3D 12 device"))
}

pub(super) fn identity(gpu: &Gpu) -> Option<String> {
    // SAFETY: a query with no arguments.
    let luid = unsafe { raw_device(gpu).ok()?.GetAdapterLuid() };
    Some(format!("dx12:{:08x}{:08x}", luid.HighPart, luid.LowPart))
}

pub(super) fn export(gpu: &Gpu, size: Size) -> Result<(wgpu::Texture, Handle)> {
    let device = raw_device(gpu)?;
    let name = format!(r"Local\{}", fresh_name());
    let mut resource = None::<d3d::ID3D12Resource>;
    let heap = d3d::D3D12_HEAP_PROPERTIES { Type: d3d::D3D12_HEAP_TYPE_DEFAULT, ..Default::default() };
    let description = d3d::D3D12_RESOURCE_DESC {
        Dimension: d3d::D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        Width: size.width.into(),
        Height: size.height,
        DepthOrArraySize: 1,
        MipLevels: 1,
        Format: dxgi::DXGI_FORMAT_B8G8R8A8_UNORM_SRGB,
        SampleDesc: dxgi::DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
        // Such a texture takes the state that a copy needs by itself, and gives it up afterwards.
        Flags: d3d::D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS,
        ..Default::default()
    };
    // SAFETY: the descriptions outlive the calls, and the new handle is owned from then on.
    let (resource, handle) = unsafe {
        let shared = d3d::D3D12_HEAP_FLAG_SHARED;
        let state = d3d::D3D12_RESOURCE_STATE_COMMON;
        device.CreateCommittedResource(&heap, shared, &description, state, None, &mut resource).map_err(Error::gpu)?;
        let resource = resource.ok_or_else(|| Error::gpu("no texture was created"))?;
        let handle =
            device.CreateSharedHandle(&resource, None, GENERIC_ALL.0, &HSTRING::from(&name)).map_err(Error::gpu)?;
        (resource, OwnedHandle::from_raw_handle(handle.0))
    };
    Ok((wrap(gpu, resource, size, Role::Writer)?, Handle::new(name, handle)))
}

pub(super) fn import(gpu: &Gpu, size: Size, handle: Handle) -> Result<wgpu::Texture> {
    let device = raw_device(gpu)?;
    let mut resource = None::<d3d::ID3D12Resource>;
    // SAFETY: the opened handle is closed once, after its use.
    unsafe {
        let opened = device.OpenSharedHandleByName(&HSTRING::from(&handle.name), GENERIC_ALL.0).map_err(Error::gpu)?;
        let _owner = OwnedHandle::from_raw_handle(opened.0);
        device.OpenSharedHandle(opened, &mut resource).map_err(Error::gpu)?;
    }
    wrap(gpu, resource.ok_or_else(|| Error::gpu("no texture was opened"))?, size, Role::Reader)
}

fn wrap(gpu: &Gpu, resource: d3d::ID3D12Resource, size: Size, role: Role) -> Result<wgpu::Texture> {
    let (descriptor, state) = role.descriptor(size);
    // SAFETY: the resource is this device's, and is checked to be what the descriptor says. It
    // counts as cleared because it is read only after it has been written whole.
    unsafe {
        let found = resource.GetDesc();
        if (found.Width, found.Height, found.Format)
            != (size.width.into(), size.height, dxgi::DXGI_FORMAT_B8G8R8A8_UNORM_SRGB)
        {
            return Err(Error::gpu("the shared texture is not what its header says"));
        }
        let texture = dx12::Device::texture_from_raw(
            resource,
            descriptor.format,
            descriptor.dimension,
            descriptor.size,
            1,
            1,
            None,
        );
        Ok(gpu.device().create_texture_from_hal::<Dx12>(texture, &descriptor, state, true))
    }
}
