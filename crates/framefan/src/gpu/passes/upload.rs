use super::{
    Importer, ScalePass,
    pipelines::{ENCODED_FORMAT, YUV},
};
use crate::{
    core::{Error, Layout, Pixels, Plane, Result, Transfer, WHITE_NITS, YuvFormat},
    gpu::{
        CommandBatch, Gpu,
        render::{self, Target},
    },
};
use wgpu::{BufferSize, COPY_BYTES_PER_ROW_ALIGNMENT as ROW_ALIGNMENT, util::StagingBelt};

/// Brings pictures of one size and format from memory into the canvas.
pub(crate) struct Uploader {
    made_for: (Layout, Option<YuvFormat>),
    planes: Option<Planes>,
    /// From the second picture on. wgpu's own staging allocates for each large one, but keeps nothing.
    staging: Option<StagingBelt>,
    /// Where it waits on its way into a deep canvas. An adapter's own decoding of sRGB is not exact enough for that.
    encoded: Option<(Target, Importer)>,
    /// Where the picture waits if it has to be scaled into the canvas.
    fitting: Option<(Target, ScalePass)>,
}

struct Planes {
    textures: [Target; 3],
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl Uploader {
    pub(crate) fn new(batch: &CommandBatch, pixels: &Pixels, layout: Layout) -> Self {
        let fits = layout.is_unscaled() && pixels.size == layout.output();
        let encoded = (batch.gpu.is_deep() && pixels.yuv.is_none())
            .then(|| (Target::new(&batch.gpu, "encoded", pixels.size, ENCODED_FORMAT), Importer::default()));
        let fitting = (!fits).then(|| {
            let unscaled = Target::new(&batch.gpu, "uploaded", pixels.size, batch.gpu.canvas_format());
            let pass = ScalePass::new(batch, &unscaled, layout);
            (unscaled, pass)
        });
        let planes = pixels.yuv.zip(pixels.planes()).map(|(format, planes)| Planes::new(&batch.gpu, format, planes));
        Self { made_for: (layout, pixels.yuv), planes, staging: None, encoded, fitting }
    }

    pub(crate) fn suits(&self, pixels: &Pixels, layout: Layout) -> bool {
        self.made_for == (layout, pixels.yuv)
    }

    pub(crate) fn record(&mut self, batch: &mut CommandBatch, pixels: &Pixels, canvas: &Target) -> Result<()> {
        let unscaled = self.fitting.as_ref().map_or(canvas, |(unscaled, _)| unscaled);
        if let Some((planes, samples)) = self.planes.as_ref().zip(pixels.planes()) {
            for (texture, plane) in planes.textures.iter().zip(samples) {
                write(self.staging.as_mut(), batch, plane, texture)?;
            }
            render::draw(&mut unscaled.clear_pass(batch.encoder()), &planes.pipeline, &planes.group, 3);
        } else {
            let stride = pixels.size.width as usize * 4;
            let plane = Plane { size: pixels.size, bytes: &pixels.bytes, row_bytes: stride, stride };
            write(self.staging.as_mut(), batch, plane, self.encoded.as_ref().map_or(unscaled, |(encoded, _)| encoded))?;
            if let Some((encoded, importer)) = &mut self.encoded {
                importer.record(batch, &encoded.texture, &unscaled.texture);
            }
        }
        if let Some((_, pass)) = &self.fitting {
            pass.record(batch.encoder(), canvas);
        }
        self.staging.get_or_insert_with(|| StagingBelt::new(batch.gpu.device().clone(), 0));
        Ok(())
    }
}

/// Records a copy of `plane` into all of `target`.
fn write(staging: Option<&mut StagingBelt>, batch: &mut CommandBatch, plane: Plane<'_>, target: &Target) -> Result<()> {
    let height = target.texture.height() as usize;
    let row = plane.row_bytes;
    let stride = row.next_multiple_of(ROW_ALIGNMENT as usize);
    let Some(staging) = staging.filter(|_| (stride * height) as u64 <= batch.gpu.device().limits().max_buffer_size)
    else {
        target.write_rows(&batch.gpu, plane.bytes, plane.stride);
        return Ok(());
    };
    let [size, alignment] =
        [(stride * height) as u64, ROW_ALIGNMENT.into()].map(|bytes| BufferSize::new(bytes).unwrap_or(BufferSize::MIN));
    let place = staging.allocate(size, alignment);
    let mut view = place.get_mapped_range_mut().map_err(Error::gpu)?;
    for (index, line) in plane.bytes.chunks(plane.stride).enumerate() {
        view.slice(index * stride..index * stride + row).copy_from_slice(&line[..row]);
    }
    drop(view);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: place.offset(),
        bytes_per_row: Some(stride as u32),
        rows_per_image: None,
    };
    let from = wgpu::TexelCopyBufferInfo { buffer: place.buffer(), layout };
    batch.encoder().copy_buffer_to_texture(from, target.texture.as_image_copy(), target.texture.size());
    staging.finish_and_recall_on_submit(batch.encoder());
    Ok(())
}

impl Planes {
    fn new(gpu: &Gpu, format: YuvFormat, planes: [Plane<'_>; 3]) -> Self {
        let sample =
            if format.sample_bytes() == 2 { wgpu::TextureFormat::R16Uint } else { wgpu::TextureFormat::R8Uint };
        let textures = planes.map(|plane| Target::new(gpu, "plane", plane.size, sample));
        let pipeline = YUV.onto(gpu, gpu.canvas_format());
        let [across, down] = <[bool; 2]>::from(format.halved()).map(|halved| if halved { 0.5 } else { 1.0 });
        let rows = format.conversion();
        let [left, top] = <[bool; 2]>::from(format.is_centred()).map(|is_centred| if is_centred { 1.0 } else { 0.5 });
        let colour = format.colour;
        let [red, green, blue] = colour.matrix().map(|[r, g, b]| [r, g, b, 0.0]);
        let transfer = match colour.transfer {
            Transfer::Srgb => 0.0,
            Transfer::Pq => 1.0,
            Transfer::Hlg => 2.0,
        };
        let light = [transfer, colour.peak(), WHITE_NITS, colour.system_gamma()];
        let uniform = render::uniform(
            gpu,
            &[rows.red, rows.green, rows.blue, [across, down, left, top], red, green, blue, light],
        );
        let [y, u, v] = textures.each_ref().map(Target::binding);
        let group = render::bind(gpu, &pipeline, &[uniform.as_entire_binding(), y, u, v]);
        Self { textures, pipeline, group }
    }
}
