use super::{ScalePass, pipelines::WARP, scale::corner};
use crate::{
    core::{Axis, Layout, Mapping, Rect, Size},
    gpu::{
        CommandBatch,
        render::{self, Target},
    },
};

/// Lays the canvas into an output as a [`Mapping`] says. Steps that change nothing are left out.
pub(crate) struct MapPass {
    canvas: Target,
    crop: Option<(Rect, Target)>,
    scale: ScalePass,
    /// With the scaled, upright picture that it reads.
    warp: Option<(Target, wgpu::RenderPipeline, wgpu::BindGroup)>,
}

impl MapPass {
    /// `layout` is for the cropped and turned picture.
    pub(crate) fn new(batch: &CommandBatch, canvas: &Target, mapping: Mapping, layout: Layout) -> Self {
        let gpu = &batch.gpu;
        let region = mapping.region(canvas.size());
        let crop = (region.size != canvas.size())
            .then(|| (region, Target::new(gpu, "crop", region.size, gpu.canvas_format())));
        let source = crop.as_ref().map_or(canvas, |(_, cropped)| cropped);
        if !mapping.needs_warp() {
            return Self { scale: ScalePass::new(batch, source, layout), canvas: canvas.clone(), crop, warp: None };
        }

        let size = mapping.turned(Size::new(layout.x.scaled.min(gpu.max_side()), layout.y.scaled.min(gpu.max_side())));
        let axis = |source, scaled| Axis { source, scaled, output: scaled };
        let upright = Layout { x: axis(region.size.width, size.width), y: axis(region.size.height, size.height) };
        let pipeline = WARP.onto(gpu, gpu.canvas_format());
        let rows = mapping.unwarp().into_iter().chain(mapping.unfit(layout)).map(|[x, y, w]| [x, y, w, 0.0]);
        let values: Vec<_> = rows.chain([mapping.blends()]).flatten().map(|value| value as f32).collect();
        let uniform = render::uniform_of(gpu, bytemuck::cast_slice(&values));
        let scaled = Target::new(gpu, "upright", size, gpu.canvas_format());
        let group = render::bind(gpu, &pipeline, &[uniform.as_entire_binding(), scaled.binding()]);
        let warp = Some((scaled, pipeline, group));
        Self { scale: ScalePass::new(batch, source, upright), canvas: canvas.clone(), crop, warp }
    }

    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, output: &Target) {
        if let Some((region, cropped)) = &self.crop {
            let from = corner(&self.canvas.texture, region.x, region.y);
            encoder.copy_texture_to_texture(from, cropped.texture.as_image_copy(), region.size.extent());
        }
        let Some((scaled, pipeline, group)) = &self.warp else { return self.scale.record(encoder, output) };
        self.scale.record(encoder, scaled);
        render::draw(&mut output.clear_pass(encoder), pipeline, group, 3);
    }
}
