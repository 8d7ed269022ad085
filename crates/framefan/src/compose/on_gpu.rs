//! Mixes layers in one pass. A picture is uploaded or drawn only when it has changed.

use super::{
    geometry::{Geometry, Viewport, stretched},
    layer::{BlendMode, Layer},
};
use crate::{
    core::{Error, Pixels, Result, Size},
    gpu::{
        Gpu,
        render::{self, Target},
    },
    source::{Canvas, Frame, NestedSource},
};
use std::sync::{Arc, Weak};
use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha};

/// Each with its factors for the layer and for what lies below.
const MODES: [(BlendMode, [wgpu::BlendFactor; 2]); 4] = [
    (BlendMode::Normal, [One, OneMinusSrcAlpha]),
    (BlendMode::Add, [One, One]),
    (BlendMode::Multiply, [Dst, OneMinusSrcAlpha]),
    (BlendMode::Screen, [One, OneMinusSrc]),
];

/// `Layer` in `layer.wgsl`.
type Uniform = [[f32; 2]; 16];

/// With the textures that it is made of.
type Group = ([wgpu::TextureView; 2], wgpu::BindGroup);

pub(super) struct GpuMixer {
    pipelines: [wgpu::RenderPipeline; 4],
    textures: Vec<Texture>,
    /// For each layer.
    bindings: Vec<(wgpu::Buffer, Option<Group>)>,
}

struct Texture {
    source: Weak<NestedSource>,
    canvas: Canvas,
    serial: Option<u64>,
}

impl GpuMixer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = render::shader(gpu, "layer", include_str!("layer.wgsl"));
        let layout =
            render::layout(gpu, &[render::UNIFORM_TYPE, render::texture_type(false), render::texture_type(false)]);
        let pipelines = MODES.map(|(_, [src_factor, dst_factor])| {
            let color = wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
            let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER });
            let stages = [(&module, Some("cover")), (&module, Some("paint"))];
            render::pipeline_of(
                gpu,
                Some(&layout),
                stages,
                &[],
                wgpu::ColorTargetState { blend, ..gpu.canvas_format().into() },
            )
        });
        Self { pipelines, textures: Vec::new(), bindings: Vec::new() }
    }

    /// `drawn` are the sources whose pictures are not in memory, with the sizes to draw them at. One that fails is left out.
    pub(super) fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        layers: &[Layer],
        drawn: &[(Arc<NestedSource>, Size)],
        viewport: Viewport,
        mut blame: impl FnMut(&Arc<NestedSource>, Error),
    ) {
        let sources = || layers.iter().flat_map(|layer| [&layer.source].into_iter().chain(&layer.mask));
        self.textures.retain(|texture| sources().any(|source| Arc::as_ptr(source) == texture.source.as_ptr()));
        // These submit, so they come before anything is recorded that a failure would take with it.
        for (source, size) in drawn {
            self.update(frame, source, *size).unwrap_or_else(|error| blame(source, error));
        }

        let mut draws = Vec::new();
        for layer in layers {
            let mut texture_of =
                |source| self.texture_of(frame, source).map_err(|error| blame(source, error)).ok().flatten();
            let Some((picture, natural)) = texture_of(&layer.source) else { continue };
            let mask = match layer.mask.as_ref().map(texture_of) {
                Some(None) => continue,
                mask => mask.flatten().map(|(mask, _)| mask),
            };
            let Some(geometry) = Geometry::new(&layer.settings, natural, picture.size(), viewport) else { continue };
            let uniform = uniform(layer, &geometry, picture.size(), mask.as_ref().map(Target::size));
            let views = [picture.view.clone(), mask.unwrap_or(picture).view];
            draws.push((self.group(frame.gpu, draws.len(), &uniform, views), layer.settings.mode, geometry.bounds));
        }
        self.bindings.truncate(draws.len());
        let mut pass = frame.pass();
        for (group, mode, bounds) in &draws {
            pass.set_scissor_rect(bounds.x, bounds.y, bounds.size.width, bounds.size.height);
            let pipeline = MODES.iter().position(|(known, _)| known == mode).unwrap_or(0);
            render::draw(&mut pass, &self.pipelines[pipeline], group, 3);
        }
    }

    fn find(&self, source: &Arc<NestedSource>) -> Option<usize> {
        self.textures.iter().position(|texture| texture.source.as_ptr() == Arc::as_ptr(source))
    }

    /// Brings its canvas up to date. After a failure it has none.
    fn update(&mut self, frame: &mut Frame<'_>, source: &Arc<NestedSource>, size: Size) -> Result<()> {
        let known = self.find(source).map(|index| self.textures.swap_remove(index));
        let mut texture = match known.filter(|texture| texture.canvas.size() == size) {
            Some(texture) => texture,
            None => Texture { source: Arc::downgrade(source), canvas: Canvas::new(frame.gpu, size)?, serial: None },
        };
        if source.is_outdated(&mut texture.serial, frame.step) {
            match source.pixels() {
                Some(mut pixels) => {
                    pixels.stands_for = None;
                    texture.canvas.show(pixels);
                }
                None => source.show_on(&mut texture.canvas, frame.batch, frame.step)?,
            }
        }
        self.textures.push(texture);
        Ok(())
    }

    /// With the size that it stands for.
    fn texture_of(&mut self, frame: &mut Frame<'_>, source: &Arc<NestedSource>) -> Result<Option<(Target, Size)>> {
        let pixels = source.pixels();
        pixels.iter().try_for_each(|pixels| self.update(frame, source, pixels.size))?;
        let Some(index) = self.find(source) else { return Ok(None) };
        let natural = pixels.as_ref().map_or_else(|| source.info().size, Pixels::natural_size);
        Ok(Some((self.textures[index].canvas.on_gpu(frame.batch)?, natural)))
    }

    fn group(&mut self, gpu: &Gpu, index: usize, uniform: &Uniform, views: [wgpu::TextureView; 2]) -> wgpu::BindGroup {
        if index == self.bindings.len() {
            self.bindings.push((render::uniform(gpu, uniform), None));
        }
        let (buffer, group) = &mut self.bindings[index];
        gpu.queue().write_buffer(buffer, 0, bytemuck::bytes_of(uniform));
        group.take_if(|(known, _)| *known != views);
        let bind = || {
            let [picture, mask] = views.each_ref().map(wgpu::BindingResource::TextureView);
            (views.clone(), render::bind(gpu, &self.pipelines[0], &[buffer.as_entire_binding(), picture, mask]))
        };
        group.get_or_insert_with(bind).1.clone()
    }
}

fn uniform(layer: &Layer, geometry: &Geometry, picture: Size, mask: Option<Size>) -> Uniform {
    let Geometry { turn, centre, to, .. } = *geometry;
    let own = [turn, centre, [to[2], to[3]], [layer.settings.opacity.clamp(0.0, 1.0), mask.is_some().into()]];
    let mask = mask.unwrap_or(picture);
    let mut rows = own.into_iter().chain(reading(geometry, picture)).chain(reading(&geometry.for_mask(mask), mask));
    std::array::from_fn(|_| rows.next().unwrap_or_default().map(|value| value as f32))
}

fn reading(geometry: &Geometry, pixels: Size) -> [[f64; 2]; 6] {
    let region = geometry.region(pixels);
    let first = [region.x, region.y].map(f64::from);
    let last = [region.x + region.size.width - 1, region.y + region.size.height - 1].map(f64::from);
    let (radius, is_flat) = if geometry.is_aligned {
        let layout = stretched(region.size, Size::new(geometry.to[2] as u32, geometry.to[3] as u32));
        let kernels = [layout.x.kernel(), layout.y.kernel()];
        (kernels.map(|kernel| kernel.radius), kernels.map(|kernel| kernel.flat.into()))
    } else {
        (geometry.steps().map(|step| step.max(1.0)), [0.0; 2])
    };
    [[geometry.from[0], geometry.from[1]], geometry.steps(), first, last, radius, is_flat]
}
