//! An application with its own device and loop hands each finished texture to four windows.
//!
//! `cargo run --release --example own_loop`

use framefan::{Fanout, Gpu, Output, OutputId, wgpu};
use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};
use winit::{
    application::ApplicationHandler,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

struct App {
    device: wgpu::Device,
    queue: wgpu::Queue,
    texture: wgpu::Texture,
    fanout: Fanout,
    outputs: HashMap<WindowId, OutputId>,
    started: Instant,
}

impl App {
    fn draw(&self) {
        let pulse = 0.5 + 0.5 * (3.0 * self.started.elapsed().as_secs_f64()).sin();
        let load = wgpu::LoadOp::Clear(wgpu::Color { r: pulse, g: 0.2, b: 1.0 - pulse, a: 1.0 });
        let view = &self.texture.create_view(&Default::default());
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        self.queue.submit([encoder.finish()]);
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        for _ in 0..4 {
            let window = Arc::new(event_loop.create_window(Window::default_attributes()).expect("a window"));
            let output = Output::window(window.clone(), <(u32, u32)>::from(window.inner_size()));
            self.outputs.insert(window.id(), self.fanout.add(output).expect("an output"));
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::Init | StartCause::ResumeTimeReached { .. }) {
            event_loop.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(16)));
            self.draw();
            self.fanout.present(&self.texture).expect("a texture that can be sampled");
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let Some(&output) = self.outputs.get(&window) else { return };
        match event {
            WindowEvent::Resized(size) => self.fanout.resize(output, (size.width, size.height)).expect("a valid size"),
            WindowEvent::CloseRequested => event_loop.exit(),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        println!("{:.1} fps", self.fanout.stats().overall.fps_mean);
        self.outputs.drain().for_each(|(_, output)| self.fanout.remove(output).expect("a known output"));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 800, height: 600, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let fanout = Fanout::new(&Gpu::from_wgpu(instance, adapter, device.clone(), queue.clone()))?;
    let mut app = App { device, queue, texture, fanout, outputs: HashMap::new(), started: Instant::now() };
    Ok(EventLoop::new()?.run_app(&mut app)?)
}
