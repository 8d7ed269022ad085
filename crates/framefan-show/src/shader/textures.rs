//! The images that a shader reads.

use super::program::{Input, Sampling};
use framefan::{
    Frame, Gpu, NestedSource, NestedTexture, Result, Size,
    render::{self, Target},
    wgpu,
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(super) struct Converter {
    format: wgpu::TextureFormat,
    to_opengl: wgpu::RenderPipeline,
    halve: wgpu::RenderPipeline,
}

impl Converter {
    pub(super) fn new(gpu: &Gpu, is_transition: bool) -> Self {
        let format = if gpu.canvas_format().has_srgb_suffix() { FORMAT } else { gpu.canvas_format() };
        let module = render::shader(gpu, "convert", include_str!("textures.wgsl"));
        let [to_opengl, halve] = [if is_transition { "to_transition" } else { "to_opengl" }, "halve"]
            .map(|entry| render::pipeline(gpu, &module, ["cover", entry], &[], format));
        Self { format, to_opengl, halve }
    }
}

/// An input's picture, made again only when its source has a new one.
#[derive(Default)]
pub(super) struct InputTexture {
    picture: NestedTexture,
    converted: Option<Converted>,
}

struct Converted {
    from: wgpu::Texture,
    whole: wgpu::TextureView,
    /// Each level, with what it is drawn from.
    levels: Vec<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl InputTexture {
    pub(super) fn update(
        &mut self,
        frame: &mut Frame<'_>,
        input: &Input,
        nested: &NestedSource,
        converter: &Converter,
    ) -> Result<wgpu::TextureView> {
        let info = nested.info();
        let gpu = frame.gpu();
        let (picture, is_new) =
            self.picture.update(nested, frame, if input.fitted { frame.size() } else { info.size })?;
        if !input.as_opengl {
            return Ok(picture.view);
        }
        self.converted.take_if(|converted| converted.from != picture.texture);
        let with_mipmaps = !input.fitted && info.rate.is_none();
        let converted = self.converted.get_or_insert_with(|| Converted::new(gpu, &picture, with_mipmaps, converter));
        for (index, (level, group)) in converted.levels.iter().enumerate().filter(|_| is_new) {
            let mut pass = Target::pass_onto(level, frame.encoder(), wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
            render::draw(&mut pass, if index == 0 { &converter.to_opengl } else { &converter.halve }, group, 3);
        }
        Ok(converted.whole.clone())
    }
}

impl Converted {
    fn new(gpu: &Gpu, picture: &Target, with_mipmaps: bool, converter: &Converter) -> Self {
        let plain = render::plain_texture(
            "input",
            picture.size(),
            converter.format,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        );
        let mip_level_count = if with_mipmaps { plain.size.max_mips(plain.dimension) } else { 1 };
        let texture = gpu.device().create_texture(&wgpu::TextureDescriptor { mip_level_count, ..plain });
        let sampler = render::bilinear(gpu);
        let view = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let group = |level: u32| match level.checked_sub(1) {
            None => render::bind(gpu, &converter.to_opengl, &[picture.binding()]),
            Some(above) => render::bind(
                gpu,
                &converter.halve,
                &[wgpu::BindingResource::TextureView(&view(above)), wgpu::BindingResource::Sampler(&sampler)],
            ),
        };
        let levels = (0..mip_level_count).map(|level| (view(level), group(level))).collect();
        Self { from: picture.texture.clone(), whole: texture.create_view(&Default::default()), levels }
    }
}

pub(super) fn flat(gpu: &Gpu, level: u8) -> Target {
    let target = Target::new(gpu, "flat", Size::new(1, 1), FORMAT);
    target.write(gpu, &[level, level, level, 255]);
    target
}

pub(super) fn sampler(gpu: &Gpu, Sampling { repeat, nearest, mipmap }: Sampling) -> wgpu::Sampler {
    let edge = if repeat { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
    let filter = if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: edge,
        address_mode_v: edge,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if mipmap { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        lod_max_clamp: if mipmap { 32.0 } else { 0.0 },
        ..Default::default()
    })
}
