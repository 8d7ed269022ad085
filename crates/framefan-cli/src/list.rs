use anyhow::Result;
use framefan::{Adapter, share::SenderInfo};
use framefan_show::Monitor;

pub(crate) fn run() -> Result<()> {
    let adapters = Adapter::all().into_iter().map(|adapter| {
        let kind = if adapter.software { ", software" } else { "" };
        format!("{} ({}{kind}), {}", adapter.name, adapter.backend, adapter.driver)
    });
    section("Adapters", adapters, "install a Vulkan, Direct3D 12 or Metal driver");

    let monitors = framefan_show::monitors().unwrap_or_default();
    section("Monitors", monitors.iter().map(Monitor::to_string), "there is no display");

    section("Cameras", framefan_show::cameras().into_iter().map(|name| format!("camera:{name}")), "connect one");
    let screens = monitors.iter().map(|monitor| format!("screen:{}", monitor.name()));
    let screens =
        screens.zip(0..).map(|(name, index)| if cfg!(target_os = "macos") { format!("screen:{index}") } else { name });
    section("Screens", screens, "there is no display");

    let (devices, lack) = framefan::sound_devices()
        .map_or_else(|error| (Vec::new(), error.to_string()), |all| (all, "connect one".to_owned()));
    for (title, is_input) in [("Sound outputs", false), ("Sound inputs", true)] {
        let devices = devices.iter().filter(|device| device.is_input == is_input);
        section(
            title,
            devices.map(|own| format!("{} ({}), {} channels", own.name, own.description, own.channels)),
            &lack,
        );
    }

    section("MIDI inputs", framefan_show::midi_inputs().into_iter(), "connect one");

    let senders = framefan::share::senders()?.into_iter().map(|sender| {
        let SenderInfo { name, size, rate, transport, process, receivers, .. } = sender;
        format!("share:{name}, {size} at {:.2} fps, {transport}, process {process}, receivers: {receivers}", rate.hz())
    });
    section("Senders", senders, "start one with `framefan send`");
    Ok(())
}

fn section(title: &str, lines: impl Iterator<Item = String>, if_none: &str) {
    let lines: String = lines.enumerate().map(|(index, line)| format!("  {index}: {line}\n")).collect();
    crate::console::print(&format!("{title}\n{}", if lines.is_empty() { format!("  none: {if_none}") } else { lines }));
}
