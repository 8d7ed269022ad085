//! The engine's own pipelines. A device has each once, whoever asks for it.

use crate::{
    core::Result,
    gpu::{
        Gpu,
        render::{self, CANVAS_FORMAT},
    },
};
use wgpu::TextureFormat;

/// Holds linear light between the two directions of scaling without rounding it to 8 bits.
pub(super) const HALFWAY_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// A shader that covers its target. No two have the same entry point.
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
pub(super) const YUV: Shader = Shader { entry: "convert", wgsl: include_str!("yuv.wgsl") };

impl Shader {
    /// It is compiled on the calling thread, unless that is done.
    pub(super) fn onto(self, gpu: &Gpu, format: TextureFormat) -> wgpu::RenderPipeline {
        let known = gpu.pipelines.lock().get(&(self.entry, format)).cloned();
        known.unwrap_or_else(|| {
            let new =
                render::pipeline(gpu, &render::shader(gpu, self.entry, self.wgsl), ["cover", self.entry], &[], format);
            gpu.pipelines.lock().entry((self.entry, format)).or_insert(new).clone()
        })
    }
}

/// Compiles all that a running show may come to need, so that the render thread compiles nothing.
pub(crate) fn precompile(gpu: &Gpu) -> Result<()> {
    let canvas = gpu.canvas_format();
    let all = [(SCALE, HALFWAY_FORMAT), (SCALE, canvas), (WARP, canvas), (YUV, canvas)];
    let if_deep = [(DITHER, CANVAS_FORMAT), (DECODE, canvas)].into_iter().filter(|_| gpu.is_deep());
    gpu.checked(|| {
        all.into_iter().chain(if_deep).for_each(|(shader, format)| drop(shader.onto(gpu, format)));
        Ok(())
    })
}
