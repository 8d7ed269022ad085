use super::{ScalePass, Tables, pipelines::WARP, project::ProjectPass, scale::corner};
use crate::{
    core::{Alignment, Axis, Calibration, Layout, Rect, Size},
    gpu::{
        CommandBatch,
        render::{self, Target},
    },
};

/// Lays the canvas into an output as an [`Alignment`] says. Steps that change nothing are left out.
pub(crate) struct MapPass {
    canvas: Target,
    crop: Option<(Rect, Target)>,
    scale: ScalePass,
    /// With the scaled, upright picture that it reads.
    warp: Option<(Target, Warp)>,
}

enum Warp {
    Plain(wgpu::RenderPipeline, wgpu::BindGroup),
    Calibrated(ProjectPass),
}

impl MapPass {
    /// `layout` is for the cropped and turned picture. `canvas` may have other pixels than its `nominal` size.
    pub(crate) fn new(
        batch: &CommandBatch,
        tables: &mut Tables,
        (canvas, nominal): (&Target, Size),
        alignment: &Alignment,
        layout: Layout,
    ) -> Self {
        let Alignment { mapping, calibration } = alignment;
        let gpu = &batch.gpu;
        let region = mapping.region(canvas.size());
        let crop = (region.size != canvas.size())
            .then(|| (region, Target::new(gpu, "crop", region.size, gpu.canvas_format())));
        let source = crop.as_ref().map_or(canvas, |(_, cropped)| cropped);
        if !alignment.needs_warp() {
            return Self { scale: ScalePass::new(batch, source, layout), canvas: canvas.clone(), crop, warp: None };
        }

        let size = mapping.turned(Size::new(layout.x.scaled.min(gpu.max_side()), layout.y.scaled.min(gpu.max_side())));
        let size = measured_size(calibration, region.size, layout.output()).unwrap_or(size);
        let axis = |source, scaled| Axis { source, scaled, output: scaled };
        let upright = Layout { x: axis(region.size.width, size.width), y: axis(region.size.height, size.height) };
        let rows = mapping.unwarp().into_iter().chain(mapping.unfit(layout)).map(|[x, y, w]| [x, y, w, 0.0]);
        let values: Vec<_> = rows.chain([mapping.blends()]).flatten().map(|value| value as f32).collect();
        let uniform = render::uniform_of(gpu, bytemuck::cast_slice(&values));
        let scaled = Target::new(gpu, "upright", size, gpu.canvas_format());
        let warp = if *calibration == Calibration::new() {
            let pipeline = WARP.onto(gpu, gpu.canvas_format());
            let group = render::bind(gpu, &pipeline, &[uniform.as_entire_binding(), scaled.binding()]);
            Warp::Plain(pipeline, group)
        } else {
            Warp::Calibrated(ProjectPass::new(gpu, tables, (&uniform, &scaled), alignment, [nominal, layout.output()]))
        };
        let warp = Some((scaled, warp));
        Self { scale: ScalePass::new(batch, source, upright), canvas: canvas.clone(), crop, warp }
    }

    pub(crate) fn record(&self, encoder: &mut wgpu::CommandEncoder, output: &Target) {
        if let Some((region, cropped)) = &self.crop {
            let from = corner(&self.canvas.texture, region.x, region.y);
            encoder.copy_texture_to_texture(from, cropped.texture.as_image_copy(), region.size.extent());
        }
        let Some((scaled, warp)) = &self.warp else { return self.scale.record(encoder, output) };
        self.scale.record(encoder, scaled);
        match warp {
            Warp::Plain(pipeline, group) => render::draw(&mut output.clear_pass(encoder), pipeline, group, 3),
            Warp::Calibrated(pass) => pass.record(&mut output.clear_pass(encoder)),
        }
    }
}

/// The size at which a measured mesh shows `picture` pixel for pixel on average, and at most its own.
fn measured_size(calibration: &Calibration, picture: Size, output: Size) -> Option<Size> {
    let triangles = calibration.mesh.as_ref().filter(|_| calibration.places_picture())?.triangles();
    let across = if triangles.has_square_units { output.height } else { output.width };
    let scale = (triangles.spread * f64::from(across) * f64::from(output.height) / picture.area() as f64).sqrt();
    // Scaling by a little would only blur.
    let scale = if scale < 0.8 { scale } else { 1.0 };
    let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Some(Size::new(side(picture.width), side(picture.height)))
}
