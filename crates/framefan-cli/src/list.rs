use crate::monitors::{self, Monitor};
use anyhow::Result;
use framefan::{Adapter, share::SenderInfo};
use winit::{application::ApplicationHandler, event::WindowEvent, event_loop::ActiveEventLoop, window::WindowId};

pub(crate) fn run() -> Result<()> {
    let adapters = Adapter::all().into_iter().map(|adapter| {
        let kind = if adapter.software { ", software" } else { "" };
        format!("{} ({}{kind}), {}", adapter.name, adapter.backend, adapter.driver)
    });
    section("Adapters", adapters, "install a Vulkan, Direct3D 12 or Metal driver");

    let mut survey = Survey(Vec::new());
    if let Ok(event_loop) = monitors::connect::<()>() {
        event_loop.run_app(&mut survey)?;
    }
    section("Monitors", survey.0.iter().map(Monitor::to_string), "there is no display");

    let senders = framefan::share::senders()?.into_iter().map(|sender| {
        let SenderInfo { name, size, rate, transport, process, receivers, .. } = sender;
        format!("share:{name}, {size} at {:.2} fps, {transport}, process {process}, receivers: {receivers}", rate.hz())
    });
    section("Senders", senders, "start one with `framefan send`");
    Ok(())
}

fn section(title: &str, lines: impl Iterator<Item = String>, if_none: &str) {
    let lines: String = lines.enumerate().map(|(index, line)| format!("  {index}: {line}\n")).collect();
    crate::print(&format!("{title}\n{}", if lines.is_empty() { format!("  none: {if_none}") } else { lines }));
}

/// winit tells of monitors only from inside its loop.
struct Survey(Vec<Monitor>);

impl ApplicationHandler for Survey {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = monitors::all(event_loop);
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
