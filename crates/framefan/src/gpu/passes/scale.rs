use super::pipelines::{HALFWAY_FORMAT, SCALE};
use crate::{
    core::{Axis, Layout, Size},
    gpu::{
        CommandBatch,
        render::{self, Target},
    },
};

/// Lays one texture into another of the canvas format.
pub(crate) struct ScalePass {
    layout: Layout,
    source: Target,
    filter: Option<Filter>,
}

struct Filter {
    halfway: Target,
    down: (wgpu::RenderPipeline, wgpu::BindGroup),
    across: (wgpu::RenderPipeline, wgpu::BindGroup),
}

impl ScalePass {
    pub(crate) fn new(batch: &CommandBatch, source: &Target, layout: Layout) -> Self {
        let filter = (!layout.is_unscaled() || source.texture.format() != batch.gpu.canvas_format()).then(|| {
            let gpu = &batch.gpu;
            let halfway = Target::new(gpu, "halfway", Size::new(layout.x.source, layout.y.visible()), HALFWAY_FORMAT);
            let stage = |pipeline: &wgpu::RenderPipeline, input: &Target, axis: Axis, direction_and_shift: [f32; 4]| {
                let kernel = axis.kernel();
                let shape = [axis.step() as f32, kernel.radius as f32, kernel.flat.into(), (axis.source - 1) as f32];
                let uniform = render::uniform(gpu, &[direction_and_shift, shape]);
                (pipeline.clone(), render::bind(gpu, pipeline, &[uniform.as_entire_binding(), input.binding()]))
            };
            let Layout { x, y } = layout;
            let down = stage(&SCALE.onto(gpu, HALFWAY_FORMAT), source, y, [0.0, 1.0, 0.0, y.crop() as f32]);
            let shift = [x.crop() as f32 - x.border() as f32, -(y.border() as f32)];
            let across = stage(&SCALE.onto(gpu, gpu.canvas_format()), &halfway, x, [1.0, 0.0, shift[0], shift[1]]);
            Filter { halfway, down, across }
        });
        Self { layout, source: source.clone(), filter }
    }

    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, output: &Target) {
        let covered = self.layout.covered();
        let Some(filter) = &self.filter else {
            if covered.size != output.size() {
                output.clear_pass(encoder);
            }
            let from = corner(&self.source.texture, self.layout.x.crop(), self.layout.y.crop());
            return encoder.copy_texture_to_texture(
                from,
                corner(&output.texture, covered.x, covered.y),
                covered.size.extent(),
            );
        };
        render::draw(&mut filter.halfway.clear_pass(encoder), &filter.down.0, &filter.down.1, 3);
        let mut pass = output.clear_pass(encoder);
        pass.set_scissor_rect(covered.x, covered.y, covered.size.width, covered.size.height);
        render::draw(&mut pass, &filter.across.0, &filter.across.1, 3);
    }
}

pub(super) fn corner(texture: &wgpu::Texture, x: u32, y: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}
