//! The engine's own pipelines. A device has each once, whoever asks for it.

use crate::{
    core::{Result, Vertex},
    gpu::{
        Gpu,
        render::{self, CANVAS_FORMAT},
    },
};
use wgpu::TextureFormat;

/// Holds linear light between the two directions of scaling without rounding it to 8 bits.
pub(super) const HALFWAY_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// A shader that covers its target, or else draws a mesh. No two have the same entry point.
#[derive(Clone, Copy)]
pub(super) struct Shader {
    pub entry: &'static str,
    pub wgsl: &'static str,
}

pub(super) const SCALE: Shader = Shader { entry: "scale", wgsl: include_str!("scale.wgsl") };
/// The canvas's bytes, which a shader decodes.
pub(super) const ENCODED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;

const DECODE: Shader = Shader { entry: "decode", wgsl: include_str!("import.wgsl") };
pub(super) const DITHER: Shader = Shader { entry: "dither", wgsl: include_str!("dither.wgsl") };
pub(super) const WARP: Shader = Shader { entry: "place", wgsl: include_str!("warp.wgsl") };
pub(super) const PROJECT: Shader =
    Shader { entry: "project", wgsl: concat!(include_str!("warp.wgsl"), include_str!("project.wgsl")) };
pub(super) const YUV: Shader = Shader { entry: "convert", wgsl: include_str!("yuv.wgsl") };

const MESH: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32],
};

impl Shader {
    /// It is compiled on the calling thread, unless that is done.
    pub(super) fn onto(self, gpu: &Gpu, format: TextureFormat) -> wgpu::RenderPipeline {
        let known = gpu.pipelines.lock().get(&(self.entry, format)).cloned();
        known.unwrap_or_else(|| {
            let (vertex, buffers) =
                if self.entry == PROJECT.entry { ("node", &[Some(MESH)][..]) } else { ("cover", &[][..]) };
            let new = render::pipeline(
                gpu,
                &render::shader(gpu, self.entry, self.wgsl),
                [vertex, self.entry],
                buffers,
                format,
            );
            gpu.pipelines.lock().entry((self.entry, format)).or_insert(new).clone()
        })
    }
}

/// Compiles all that a running show may come to need, so that the render thread compiles nothing.
pub(crate) fn precompile(gpu: &Gpu) -> Result<()> {
    let canvas = gpu.canvas_format();
    let all = [(SCALE, HALFWAY_FORMAT), (SCALE, canvas), (WARP, canvas), (PROJECT, canvas), (YUV, canvas)];
    let if_deep = [(DITHER, CANVAS_FORMAT), (DECODE, canvas)].into_iter().filter(|_| gpu.is_deep());
    gpu.checked(|| {
        all.into_iter().chain(if_deep).for_each(|(shader, format)| drop(shader.onto(gpu, format)));
        Ok(())
    })
}
