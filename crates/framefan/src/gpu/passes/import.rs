use super::pipelines::Shader;
use crate::gpu::{
    CommandBatch, Gpu,
    render::{self, Target},
};
use std::collections::VecDeque;
use wgpu::TextureFormat;

/// Source textures whose bind groups are kept: enough for an application's own ring of them.
const REMEMBERED: usize = 8;

/// Copies between textures of one size and any colour formats, keeping what the picture looks like.
#[derive(Default)]
pub(crate) struct Importer {
    groups: VecDeque<(wgpu::Texture, TextureFormat, wgpu::BindGroup)>,
}

/// Whether shaders see linear light in this format. Plain integer formats hold encoded values.
fn is_linear(format: TextureFormat) -> bool {
    use TextureFormat::{Rg11b10Ufloat, Rgb9e5Ufloat, Rgba16Float, Rgba32Float};
    format.has_srgb_suffix() || matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat | Rgb9e5Ufloat)
}

impl Importer {
    /// It is compiled on the calling thread, unless that is done.
    pub(crate) fn pipeline(gpu: &Gpu, from: TextureFormat, to: TextureFormat) -> wgpu::RenderPipeline {
        let entry = match (is_linear(from), is_linear(to)) {
            (false, true) => "decode",
            (true, false) => "encode",
            _ => "keep",
        };
        Shader { entry, wgsl: include_str!("import.wgsl") }.onto(gpu, to)
    }

    pub(crate) fn record(&mut self, batch: &mut CommandBatch, from: &wgpu::Texture, to: &wgpu::Texture) {
        let same_bytes = from.format().remove_srgb_suffix() == to.format().remove_srgb_suffix();
        if same_bytes
            && from.usage().contains(wgpu::TextureUsages::COPY_SRC)
            && to.usage().contains(wgpu::TextureUsages::COPY_DST)
        {
            return batch.encoder().copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        }

        let gpu = &batch.gpu;
        let pipeline = &Self::pipeline(gpu, from.format(), to.format());
        let known = self.groups.iter().position(|(texture, format, _)| texture == from && *format == to.format());
        let binding = known.and_then(|index| self.groups.remove(index)).unwrap_or_else(|| {
            (from.clone(), to.format(), render::bind(gpu, pipeline, &[Target::of(from.clone()).binding()]))
        });
        render::draw(&mut Target::of(to.clone()).clear_pass(batch.encoder()), pipeline, &binding.2, 3);
        self.groups.push_front(binding);
        self.groups.truncate(REMEMBERED);
    }
}
