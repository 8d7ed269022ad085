//! Draws with a shader of its own, and shows the picture in four windows.
//!
//! `cargo run --release --example source`

use framefan::{Engine, Frame, Gpu, Output, OutputId, Result, Settings, Source, SourceInfo, wgpu};
use std::{collections::HashMap, sync::Arc};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

struct Triangle;

impl Source for Triangle {
    type Resources = wgpu::RenderPipeline;

    fn info(&self) -> SourceInfo {
        SourceInfo::new((800, 600))
    }

    fn prepare(&self, gpu: &Gpu) -> Result<wgpu::RenderPipeline> {
        let module = &gpu.device().create_shader_module(wgpu::include_wgsl!("triangle.wgsl"));
        let entry_point = None;
        let compilation_options = Default::default;
        let targets = &[Some(gpu.canvas_format().into())];
        Ok(gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            vertex: wgpu::VertexState { module, entry_point, compilation_options: compilation_options(), buffers: &[] },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: compilation_options(),
                targets,
            }),
            label: None,
            layout: None,
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }

    fn draw(&self, pipeline: &mut wgpu::RenderPipeline, frame: &mut Frame<'_>) -> Result<()> {
        // The instance number carries the time, which spares this example a uniform buffer.
        let milliseconds = (frame.time().as_millis() % 6000) as u32;
        let mut pass = frame.pass();
        pass.set_pipeline(pipeline);
        pass.draw(0..3, milliseconds..milliseconds + 1);
        Ok(())
    }
}

struct App {
    engine: Engine,
    outputs: HashMap<WindowId, OutputId>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        for _ in 0..4 {
            let window = Arc::new(event_loop.create_window(Window::default_attributes()).expect("a window"));
            let output = Output::window(window.clone(), <(u32, u32)>::from(window.inner_size()));
            self.outputs.insert(window.id(), self.engine.add(output).expect("an output"));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let Some(&output) = self.outputs.get(&window) else { return };
        match event {
            WindowEvent::Resized(size) => self.engine.resize(output, (size.width, size.height)).expect("a valid size"),
            WindowEvent::CloseRequested => {
                println!("{:.1} fps", self.engine.stats().overall.fps_mean);
                event_loop.exit();
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.engine.remove_many(self.outputs.drain().map(|(_, output)| output)).expect("known outputs");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::start(&Gpu::open()?, Triangle, Settings::new())?;
    Ok(EventLoop::new()?.run_app(&mut App { engine, outputs: HashMap::new() })?)
}
