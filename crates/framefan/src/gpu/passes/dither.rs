use super::pipelines::DITHER;
use crate::gpu::{
    Gpu,
    render::{self, CANVAS_FORMAT, Target},
};

/// Brings a deep picture down to 8 bits with a fine, still pattern in place of bands.
pub(crate) struct DitherPass {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    output: Target,
}

impl DitherPass {
    pub(crate) fn new(gpu: &Gpu, deep: &Target) -> Self {
        let pipeline = DITHER.onto(gpu, CANVAS_FORMAT);
        let group = render::bind(gpu, &pipeline, &[deep.binding()]);
        Self { pipeline, group, output: Target::new(gpu, "dithered", deep.size(), CANVAS_FORMAT) }
    }

    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder) -> Target {
        render::draw(&mut self.output.clear_pass(encoder), &self.pipeline, &self.group, 3);
        self.output.clone()
    }
}
