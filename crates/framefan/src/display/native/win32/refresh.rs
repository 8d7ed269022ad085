//! A monitor's refresh as the exact ratio. The usual calls round it down, so that 59.94 Hz is 59.

use crate::core::Rate;
use std::ptr::null_mut;
use windows_sys::Win32::{Devices::Display as Config, Graphics::Gdi};

/// The refresh rate of an `HMONITOR`, if it has a real one.
pub fn monitor_refresh(monitor: isize) -> Option<Rate> {
    let mut info = Gdi::MONITORINFOEXW::default();
    info.monitorInfo.cbSize = size_of_val(&info) as u32;
    // SAFETY: the structure states its size, and a stale monitor is refused.
    (unsafe { Gdi::GetMonitorInfoW(monitor as Gdi::HMONITOR, (&raw mut info).cast()) } != 0).then_some(())?;
    exact(&info.szDevice).or_else(|| rounded(&info.szDevice)).filter(|rate| rate.hz() > 1.0)
}

fn exact(device: &[u16; 32]) -> Option<Rate> {
    let flags = Config::QDC_ONLY_ACTIVE_PATHS;
    let mut path_count = 0;
    let mut mode_count = 0;
    // SAFETY: the arrays are as long as their counts say, and each request states its size.
    unsafe {
        (Config::GetDisplayConfigBufferSizes(flags, &mut path_count, &mut mode_count) == 0).then_some(())?;
        let mut paths = vec![Config::DISPLAYCONFIG_PATH_INFO::default(); path_count as usize];
        let mut modes = vec![Config::DISPLAYCONFIG_MODE_INFO::default(); mode_count as usize];
        let to_paths = paths.as_mut_ptr();
        let to_modes = modes.as_mut_ptr();
        let failure =
            Config::QueryDisplayConfig(flags, &mut path_count, to_paths, &mut mode_count, to_modes, null_mut());
        let is_its_path = |path: &&Config::DISPLAYCONFIG_PATH_INFO| {
            let mut name = Config::DISPLAYCONFIG_SOURCE_DEVICE_NAME::default();
            name.header = Config::DISPLAYCONFIG_DEVICE_INFO_HEADER {
                r#type: Config::DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME,
                size: size_of_val(&name) as u32,
                adapterId: path.sourceInfo.adapterId,
                id: path.sourceInfo.id,
            };
            Config::DisplayConfigGetDeviceInfo((&raw mut name).cast()) == 0
                && text(&name.viewGdiDeviceName).eq(text(device))
        };
        let ratio =
            paths.iter().take(path_count as usize).filter(|_| failure == 0).find(is_its_path)?.targetInfo.refreshRate;
        Rate::new(ratio.Numerator, ratio.Denominator)
    }
}

fn text(wide: &[u16]) -> impl Iterator<Item = &u16> {
    wide.iter().take_while(|&&unit| unit != 0)
}

/// For sessions that have no display configuration, such as remote ones.
fn rounded(device: &[u16; 32]) -> Option<Rate> {
    let mut mode = Gdi::DEVMODEW { dmSize: size_of::<Gdi::DEVMODEW>() as u16, ..Default::default() };
    // SAFETY: the structure states its size, and the device's name ends in zero.
    (unsafe { Gdi::EnumDisplaySettingsW(device.as_ptr(), Gdi::ENUM_CURRENT_SETTINGS, &mut mode) } != 0).then_some(())?;
    match mode.dmDisplayFrequency {
        hz @ (23 | 29 | 47 | 59 | 119 | 239) => Rate::new((hz + 1) * 1000, 1001),
        hz => Rate::new(hz, 1),
    }
}
