use super::{
    ScalePass, Workshop,
    kit::{self, CANVAS_FORMAT, Target},
    pipelines::YUV,
};
use crate::{Error, Fit, Gpu, Pixels, Result, Size, YuvFormat, layout::Layout};
use wgpu::{BufferSize, COPY_BYTES_PER_ROW_ALIGNMENT as ROW_ALIGNMENT, util::StagingBelt};

/// Brings pictures of one size and format from memory into the canvas.
pub(crate) struct Uploader {
    made_for: (Size, Option<YuvFormat>),
    planes: Option<Planes>,
    /// From the second picture on. wgpu's own staging allocates for each large one, but keeps nothing.
    staging: Option<StagingBelt>,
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
        Self { made_for: (pixels.size, pixels.yuv), planes, staging: None, fitting }
    }

    pub(crate) fn suits(&self, pixels: &Pixels) -> bool {
        self.made_for == (pixels.size, pixels.yuv)
    }

    pub(crate) fn record(&mut self, shop: &mut Workshop, pixels: &Pixels, canvas: &Target) -> Result<()> {
        let unscaled = self.fitting.as_ref().map_or(canvas, |(unscaled, _)| unscaled);
        if let Some((planes, format)) = self.planes.as_ref().zip(pixels.yuv) {
            for (texture, (_, bytes)) in planes.textures.iter().zip(format.planes(pixels.size, &pixels.bytes)) {
                write(self.staging.as_mut(), shop, bytes, texture)?;
            }
            kit::draw(&mut unscaled.clear_pass(shop.encoder()), &planes.pipeline, &planes.group, 3);
        } else {
            write(self.staging.as_mut(), shop, &pixels.bytes, unscaled)?;
        }
        if let Some((_, pass)) = &self.fitting {
            pass.record(shop.encoder(), canvas);
        }
        self.staging.get_or_insert_with(|| StagingBelt::new(shop.gpu.device().clone(), 0));
        Ok(())
    }
}

/// Records a copy of tightly packed `bytes` into all of `target`.
fn write(staging: Option<&mut StagingBelt>, shop: &mut Workshop, bytes: &[u8], target: &Target) -> Result<()> {
    let height = target.texture.height() as usize;
    let row = bytes.len() / height;
    let stride = row.next_multiple_of(ROW_ALIGNMENT as usize);
    let Some(staging) = staging.filter(|_| (stride * height) as u64 <= shop.gpu.device().limits().max_buffer_size)
    else {
        target.write(&shop.gpu, bytes);
        return Ok(());
    };
    let [size, alignment] =
        [(stride * height) as u64, ROW_ALIGNMENT.into()].map(|bytes| BufferSize::new(bytes).unwrap_or(BufferSize::MIN));
    let place = staging.allocate(size, alignment);
    let mut view = place.get_mapped_range_mut().map_err(Error::gpu)?;
    for (index, line) in bytes.chunks_exact(row).enumerate() {
        view.slice(index * stride..index * stride + row).copy_from_slice(line);
    }
    drop(view);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: place.offset(),
        bytes_per_row: Some(stride as u32),
        rows_per_image: None,
    };
    let from = wgpu::TexelCopyBufferInfo { buffer: place.buffer(), layout };
    shop.encoder().copy_buffer_to_texture(from, target.texture.as_image_copy(), target.texture.size());
    staging.finish_and_recall_on_submit(shop.encoder());
    Ok(())
}

impl Planes {
    fn new(gpu: &Gpu, pixels: &Pixels, format: YuvFormat) -> Self {
        let sample =
            if format.sample_bytes() == 2 { wgpu::TextureFormat::R16Uint } else { wgpu::TextureFormat::R8Uint };
        let textures =
            format.planes(pixels.size, &pixels.bytes).map(|(size, _)| Target::new(gpu, "plane", size, sample));
        let pipeline = YUV.onto(gpu, CANVAS_FORMAT);
        let [across, down] = <[bool; 2]>::from(format.halved()).map(|halved| if halved { 0.5 } else { 1.0 });
        let rows = format.conversion();
        let uniform = kit::uniform(gpu, &[rows.red, rows.green, rows.blue, [across, down, 0.0, 0.0]]);
        let [y, u, v] = textures.each_ref().map(Target::binding);
        let group = kit::bind(gpu, &pipeline, &[uniform.as_entire_binding(), y, u, v]);
        Self { textures, pipeline, group }
    }
}
