use super::{
    ScalePass, Workshop,
    kit::{self, CANVAS_FORMAT, Target},
};
use crate::{Fit, Gpu, Pixels, Size, YuvFormat, layout::Layout};

/// Brings pictures of one size and format from memory into the canvas.
pub(crate) struct Uploader {
    made_for: (Size, Option<YuvFormat>),
    planes: Option<Planes>,
    /// Where the picture waits if it has to be scaled into the canvas.
    fitting: Option<(Target, ScalePass)>,
}

struct Planes {
    textures: [Target; 3],
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl Uploader {
    pub(crate) fn new(shop: &Workshop, pixels: &Pixels, canvas: Size) -> Self {
        let fitting = (pixels.size != canvas).then(|| {
            let unscaled = Target::new(&shop.gpu, "uploaded", pixels.size, CANVAS_FORMAT);
            let pass = ScalePass::new(shop, &unscaled, Layout::new(pixels.size, canvas, Fit::Fit));
            (unscaled, pass)
        });
        let planes = pixels.yuv.map(|format| Planes::new(&shop.gpu, pixels, format));
        Self { made_for: (pixels.size, pixels.yuv), planes, fitting }
    }

    pub(crate) fn suits(&self, pixels: &Pixels) -> bool {
        self.made_for == (pixels.size, pixels.yuv)
    }

    pub(crate) fn record(&self, shop: &mut Workshop, pixels: &Pixels, canvas: &Target) {
        let unscaled = self.fitting.as_ref().map_or(canvas, |(unscaled, _)| unscaled);
        if let Some((planes, format)) = self.planes.as_ref().zip(pixels.yuv) {
            for (texture, (_, bytes)) in planes.textures.iter().zip(format.planes(pixels.size, &pixels.bytes)) {
                texture.write(&shop.gpu, bytes);
            }
            kit::draw(&mut unscaled.clear_pass(shop.encoder()), &planes.pipeline, &planes.group, 3);
        } else {
            unscaled.write(&shop.gpu, &pixels.bytes);
        }
        if let Some((_, pass)) = &self.fitting {
            pass.record(shop.encoder(), canvas);
        }
    }
}

impl Planes {
    fn new(gpu: &Gpu, pixels: &Pixels, format: YuvFormat) -> Self {
        let sample =
            if format.sample_bytes() == 2 { wgpu::TextureFormat::R16Uint } else { wgpu::TextureFormat::R8Uint };
        let textures =
            format.planes(pixels.size, &pixels.bytes).map(|(size, _)| Target::new(gpu, "plane", size, sample));
        let module = kit::shader(gpu, "yuv", include_str!("yuv.wgsl"));
        let pipeline = kit::pipeline(gpu, &module, ["cover", "convert"], &[], CANVAS_FORMAT);
        let [across, down] = <[bool; 2]>::from(format.halved()).map(|halved| if halved { 0.5 } else { 1.0 });
        let rows = format.conversion();
        let uniform = kit::uniform(gpu, &[rows.red, rows.green, rows.blue, [across, down, 0.0, 0.0]]);
        let [y, u, v] = textures.each_ref().map(Target::binding);
        let group = kit::bind(gpu, &pipeline, &[uniform.as_entire_binding(), y, u, v]);
        Self { textures, pipeline, group }
    }
}
