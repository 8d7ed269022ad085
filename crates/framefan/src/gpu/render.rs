//! Short forms for the wgpu calls that every pass needs. A [`Source`](crate::Source) may use them, or wgpu itself.

pub(crate) use super::device::CANVAS_FORMAT;

use crate::{core::Size, gpu::Gpu};
use wgpu::TextureUsages as Usages;

/// WGSL with the vertex entry `cover`, which covers the target with three vertices, and the
/// sRGB curve.
pub const COMMON_WGSL: &str = include_str!("common.wgsl");

/// A texture with its view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The texture.
    pub texture: wgpu::Texture,
    /// All of it.
    pub view: wgpu::TextureView,
}

impl Target {
    /// A texture to draw into, sample and copy.
    pub fn new(gpu: &Gpu, label: &str, size: Size, format: wgpu::TextureFormat) -> Self {
        let usage = Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
        Self::of(gpu.device().create_texture(&plain_texture(label, size, format, usage)))
    }

    /// Wraps an existing texture.
    pub fn of(texture: wgpu::Texture) -> Self {
        Self { view: texture.create_view(&Default::default()), texture }
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        Size::of(&self.texture)
    }

    /// The view, for [`bind`].
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    /// Queues tightly packed `bytes` as the new content.
    pub fn write(&self, gpu: &Gpu, bytes: &[u8]) {
        self.write_rows(gpu, bytes, bytes.len() / self.texture.height() as usize);
    }

    pub(crate) fn write_rows(&self, gpu: &Gpu, bytes: &[u8], stride: usize) {
        let bytes_per_row = Some(stride as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        gpu.queue().write_texture(self.texture.as_image_copy(), bytes, layout, self.texture.size());
    }

    /// Begins a pass that starts from transparent black.
    pub fn clear_pass<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        self.pass(encoder, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT))
    }

    /// Begins a pass.
    pub fn pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'e> {
        Self::pass_onto(&self.view, encoder, load)
    }

    /// Begins a pass onto any view.
    pub fn pass_onto<'e>(
        view: &wgpu::TextureView,
        encoder: &'e mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'e> {
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() })
    }
}

/// Describes a texture with one layer, level and sample.
pub fn plain_texture(
    label: &str,
    size: Size,
    format: wgpu::TextureFormat,
    usage: Usages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: size.extent(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// Compiles `wgsl` after [`COMMON_WGSL`].
pub fn shader(gpu: &Gpu, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(format!("{COMMON_WGSL}{wgsl}").into());
    gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// A pipeline for triangles, with its layout taken from the vertex and fragment entries.
pub fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    [vertex, fragment]: [&str; 2],
    buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
    target: impl Into<wgpu::ColorTargetState>,
) -> wgpu::RenderPipeline {
    pipeline_of(gpu, None, [(module, Some(vertex)), (module, Some(fragment))], buffers, target.into())
}

/// A pipeline for triangles, from a vertex and a fragment entry.
pub fn pipeline_of(
    gpu: &Gpu,
    layout: Option<&wgpu::PipelineLayout>,
    [vertex, fragment]: [(&wgpu::ShaderModule, Option<&str>); 2],
    buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: fragment.1,
        layout,
        vertex: wgpu::VertexState {
            module: vertex.0,
            entry_point: vertex.1,
            compilation_options: Default::default(),
            buffers,
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module: fragment.0,
            entry_point: fragment.1,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Group 0 of `pipeline`, with `resources` numbered from zero.
pub fn bind(gpu: &Gpu, pipeline: &wgpu::RenderPipeline, resources: &[wgpu::BindingResource<'_>]) -> wgpu::BindGroup {
    let numbered = (0..).zip(resources.iter().cloned());
    let entries: Vec<_> = numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = &pipeline.get_bind_group_layout(0);
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A buffer that holds `value` and can be rewritten.
pub fn uniform<T: bytemuck::Pod>(gpu: &Gpu, value: &T) -> wgpu::Buffer {
    uniform_of(gpu, bytemuck::bytes_of(value))
}

/// A buffer that holds `contents` and can be rewritten.
pub fn uniform_of(gpu: &Gpu, contents: &[u8]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
    wgpu::util::DeviceExt::create_buffer_init(gpu.device(), &descriptor)
}

/// A bilinear sampler that clamps to the edge.
pub fn bilinear(gpu: &Gpu) -> wgpu::Sampler {
    let filter = wgpu::FilterMode::Linear;
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: filter,
        min_filter: filter,
        ..Default::default()
    })
}

/// Draws `vertices` vertices that need no buffer; three with `cover` fill the target.
pub fn draw(pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup, vertices: u32) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.draw(0..vertices, 0..1);
}

/// A uniform buffer, for [`layout`].
pub const UNIFORM_TYPE: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
/// A sampler, for [`layout`].
pub const SAMPLER_TYPE: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

/// A flat colour texture, for [`layout`].
pub fn texture_type(filterable: bool) -> wgpu::BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable };
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

/// One group with `types` numbered from zero. A derived layout would leave out what a shader does not use.
pub fn layout(gpu: &Gpu, types: &[wgpu::BindingType]) -> wgpu::PipelineLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    let group =
        gpu.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    gpu.device().create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    })
}

impl Size {
    pub(crate) fn extent(self) -> wgpu::Extent3d {
        wgpu::Extent3d { width: self.width, height: self.height, depth_or_array_layers: 1 }
    }

    pub(crate) fn of(texture: &wgpu::Texture) -> Self {
        Self::new(texture.width(), texture.height())
    }
}
