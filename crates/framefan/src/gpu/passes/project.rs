//! Draws a scaled picture through a projector's calibration.

use super::pipelines::PROJECT;
use crate::{
    core::{Alignment, Calibration, MOST_POLYGON_POINTS, Mask, Mesh, Size, Stage, Table},
    gpu::{
        Gpu,
        render::{self, Target},
    },
};
use std::{collections::HashMap, sync::LazyLock};
use wgpu::util::DeviceExt;

/// It stands in for the tables that a calibration lacks.
static WHITE: LazyLock<Table> = LazyLock::new(|| Table::new(Size::new(1, 1), [[1.0; 3]]));

/// The tables that a device has, by their digests. They outlive passes, which each adjustment replaces.
#[derive(Default)]
pub(crate) struct Tables(HashMap<u64, Target>);

impl Tables {
    pub(crate) fn keep_those_of<'a>(&mut self, calibrations: impl Iterator<Item = &'a Calibration> + Clone) {
        let used = calibrations.flat_map(Calibration::tables).flatten();
        self.0.retain(|&digest, _| used.clone().any(|table| table.digest == digest));
    }

    fn get(&mut self, gpu: &Gpu, table: &Table) -> Target {
        let upload = || {
            let target = Target::new(gpu, "calibration", table.size, wgpu::TextureFormat::Rgba16Float);
            target.write(gpu, bytemuck::cast_slice(&table.texels));
            target
        };
        self.0.entry(table.digest).or_insert_with(upload).clone()
    }
}

pub(super) struct ProjectPass {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl ProjectPass {
    /// `warp` and `picture` are what the plain warp reads.
    pub(super) fn new(
        gpu: &Gpu,
        tables: &mut Tables,
        (warp, picture): (&wgpu::Buffer, &Target),
        alignment: &Alignment,
        [canvas, output]: [Size; 2],
    ) -> Self {
        let mesh = alignment.calibration.mesh.clone().unwrap_or_else(Mesh::flat);
        let triangles = mesh.triangles();
        let cells =
            mesh.control_points().map_or(Size::new(16, 16), |(size, _)| Size::new(size.width - 1, size.height - 1));
        let values = values(alignment, triangles.has_square_units, [output, canvas, cells]);
        let uniform = render::uniform_of(gpu, bytemuck::cast_slice(&values));
        let sampler = render::bilinear(gpu);
        let tables = alignment.calibration.tables().map(|table| tables.get(gpu, table.unwrap_or(&WHITE)));
        let own = [
            warp.as_entire_binding(),
            picture.binding(),
            uniform.as_entire_binding(),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let resources: Vec<_> = own.into_iter().chain(tables.iter().map(Target::binding)).collect();
        let buffer = |contents, usage| {
            gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some("mesh"), contents, usage })
        };
        let pipeline = PROJECT.onto(gpu, gpu.canvas_format());
        Self {
            group: render::bind(gpu, &pipeline, &resources),
            pipeline,
            vertices: buffer(bytemuck::cast_slice(&triangles.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&triangles.indices), wgpu::BufferUsages::INDEX),
        }
    }

    pub(super) fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, 0..1);
    }
}

/// The shader's `Calibration`.
fn values(Alignment { mapping, calibration }: &Alignment, has_square_units: bool, sizes: [Size; 3]) -> Vec<f32> {
    let [output, canvas, _] = sizes;
    let across = if has_square_units { f64::from(output.height) / f64::from(output.width) } else { 1.0 };
    let mut values = mapping.warp().map(|[x, y, w]| [x * across, y, w + x * (1.0 - across) / 2.0, 0.0]).concat();
    values.extend(calibration.gains.map(|gain| gain * calibration.brightness));
    values.push(calibration.blend_gamma.unwrap_or(0.0));
    let crop = mapping.region(canvas);
    values.extend([crop.x, crop.y, crop.size.width, crop.size.height].map(f64::from));
    for Stage { side, domain } in calibration.lut.as_ref().map_or([Stage::NONE; 2], |lut| lut.stages) {
        values.extend(domain.into_iter().flat_map(|end| end.map(f64::from).into_iter().chain([side as f64])));
    }
    values.extend(sizes.into_iter().flat_map(|size| [size.width, size.height]).map(f64::from));
    values.extend(
        [&calibration.alpha_map, &calibration.beta_map].map(|map| map.as_ref().map_or(0.0, |(_, gamma)| *gamma)),
    );
    let polygon = calibration.mask.as_ref().map_or(&[][..], Mask::points);
    values.extend([calibration.black_lift, f64::from(calibration.pattern as u8), polygon.len() as f64]);
    values.push(if calibration.places_picture() { 2.0 } else { 1.0 });
    let length = values.len() + 4 * MOST_POLYGON_POINTS;
    let pixels = polygon.iter().map(|[x, y]| [x * f64::from(output.width), y * f64::from(output.height)]);
    values.extend(pixels.clone().zip(pixels.cycle().skip(1)).flat_map(|(from, to)| [from, to]).flatten());
    values.resize(length, 0.0);
    values.into_iter().map(|value| value as f32).collect()
}
