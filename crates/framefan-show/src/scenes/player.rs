//! Carries out a scene's plan on the engine's GPU.

use super::{
    Scene,
    mountains::Vertex,
    plan::{Binding, Draw, Format, Plan, Program, Setting, Texture},
};
use framefan::{
    Frame, Gpu,
    render::{self, Target},
    wgpu,
};
use std::collections::HashMap;

const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(crate) struct Player {
    scene: &'static Scene,
    pipelines: Vec<wgpu::RenderPipeline>,
    staged: Option<Staged>,
    values: Vec<f32>,
    vertices: Vec<Vertex>,
}

/// A plan with its GPU objects.
struct Staged {
    setting: Setting,
    plan: Plan,
    textures: Vec<Target>,
    uniforms: Vec<wgpu::Buffer>,
    /// For each draw of each pass: its bindings and its mesh.
    inputs: Vec<Vec<(Option<wgpu::BindGroup>, Option<wgpu::Buffer>)>>,
}

impl Player {
    pub(super) fn new(gpu: &Gpu, scene: &'static Scene) -> Self {
        let mesh = [Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32],
        })];
        let mut modules = HashMap::new();
        let pipeline = |program: &Program| {
            let module = modules.entry(program.wgsl).or_insert_with(|| render::shader(gpu, "scene", program.wgsl));
            let format = if program.onto_light { LIGHT_FORMAT } else { gpu.canvas_format() };
            let blend = program.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let target = wgpu::ColorTargetState { blend, ..format.into() };
            render::pipeline(gpu, module, program.entries, if program.takes_mesh { &mesh } else { &[] }, target)
        };
        let pipelines = scene.programs.iter().map(pipeline).collect();
        Self { scene, pipelines, staged: None, values: Vec::new(), vertices: Vec::new() }
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>) {
        let gpu = frame.gpu();
        let time = frame.time();
        let number = frame.number();
        let picture = frame.view();
        let setting = Setting::new(frame.size(), number);
        self.staged.take_if(|staged| staged.setting != setting);
        let staged =
            self.staged.get_or_insert_with(|| Staged::new(gpu, setting, (self.scene.plan)(setting), &self.pipelines));

        for (uniform, buffer) in staged.plan.uniforms.iter().zip(&staged.uniforms) {
            self.values.clone_from(&uniform.values);
            uniform.dials.iter().for_each(|&(index, dial)| self.values[index] = dial.read(time, number));
            gpu.queue().write_buffer(buffer, 0, bytemuck::cast_slice(&self.values));
        }
        for (pass, inputs) in staged.plan.passes.iter().zip(&staged.inputs) {
            let view = pass.target.map_or(picture, |index| &staged.textures[index].view);
            let load =
                pass.clear.map_or(wgpu::LoadOp::Load, |[r, g, b, a]| wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
            let mut onto = Target::pass_onto(view, frame.encoder(), load);
            for (draw, (group, buffer)) in pass.draws.iter().zip(inputs) {
                onto.set_pipeline(&self.pipelines[draw.program]);
                onto.set_bind_group(0, group.as_ref(), &[]);
                if let Some((mesh, buffer)) = draw.mesh.as_ref().zip(buffer.as_ref()) {
                    mesh.build(time, &mut self.vertices);
                    gpu.queue().write_buffer(buffer, 0, bytemuck::cast_slice(&self.vertices));
                    onto.set_vertex_buffer(0, buffer.slice(..));
                }
                onto.draw(0..draw.vertices, 0..1);
            }
        }
    }
}

impl Staged {
    fn new(gpu: &Gpu, setting: Setting, plan: Plan, pipelines: &[wgpu::RenderPipeline]) -> Self {
        let textures: Vec<_> = plan.textures.iter().map(|texture| create(gpu, texture)).collect();
        let uniforms: Vec<_> = plan
            .uniforms
            .iter()
            .map(|uniform| render::uniform_of(gpu, bytemuck::cast_slice(&uniform.values)))
            .collect();
        let sampler = render::bilinear(gpu);
        let resource = |binding: &Binding| match *binding {
            Binding::Uniform(index) => uniforms[index].as_entire_binding(),
            Binding::Texture(index) => textures[index].binding(),
            Binding::Bilinear => wgpu::BindingResource::Sampler(&sampler),
        };
        let inputs_of = |draw: &Draw| {
            let resources: Vec<_> = draw.bindings.iter().map(resource).collect();
            let mesh = wgpu::BufferDescriptor {
                label: Some("mesh"),
                size: u64::from(draw.vertices) * size_of::<Vertex>() as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            };
            (
                (!resources.is_empty()).then(|| render::bind(gpu, &pipelines[draw.program], &resources)),
                draw.mesh.is_some().then(|| gpu.device().create_buffer(&mesh)),
            )
        };
        let inputs = plan.passes.iter().map(|pass| pass.draws.iter().map(inputs_of).collect()).collect();
        Self { setting, plan, textures, uniforms, inputs }
    }
}

fn create(gpu: &Gpu, texture: &Texture) -> Target {
    let format = match texture.format {
        Format::Light => LIGHT_FORMAT,
        Format::Coverage => wgpu::TextureFormat::R8Unorm,
    };
    let target = Target::new(gpu, "scene", texture.size, format);
    if !texture.texels.is_empty() {
        target.write(gpu, &texture.texels);
    }
    target
}
