mod bloom;
mod mountains;

use super::{blended, phase};
use bloom::Bloom;
use framefan::{Frame, Gpu, Result, Source, SourceInfo, internal as kit, wgpu};
use mountains::Mountains;
use std::time::Duration;

/// Every motion makes a whole number of turns in this time, so the scene loops with no seam.
const LOOP: Duration = Duration::from_secs(1200);
/// Light adds up far past white before it is tone-mapped.
const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Each layer's vertex entry and its particles, one triangle each.
const LAYERS: [(&str, u32); 3] = [("band", 30_000), ("filaments", 24_000), ("galaxy", 64_000)];
const GLOWS: u32 = 320;
/// A canvas with fewer pixels than this has too few to tell the particles apart, and gets fewer.
const FULL_DETAIL_PIXELS: f32 = 640.0 * 360.0;

/// The heavy scene: 126,000 triangles of additive light, and bloom.
pub(crate) struct Nebula;

pub(crate) struct Resources {
    uniform: wgpu::Buffer,
    layers: [(wgpu::RenderPipeline, wgpu::BindGroup); 3],
    glows: (wgpu::RenderPipeline, wgpu::BindGroup),
    mountains: Mountains,
    bloom: Bloom,
}

impl Source for Nebula {
    type Resources = Resources;

    fn info(&self) -> SourceInfo {
        SourceInfo::new((1920, 1080))
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Resources> {
        let module = kit::shader(gpu, "nebula", include_str!("particles.wgsl"));
        let uniform = kit::uniform(gpu, &[0.0f32; 4]);
        let layer = |entry| {
            let pipeline = kit::pipeline(gpu, &module, [entry, "shine"], &[], blended(LIGHT_FORMAT));
            let group = kit::bind(gpu, &pipeline, &[uniform.as_entire_binding()]);
            (pipeline, group)
        };
        let (layers, glows) = (LAYERS.map(|(entry, _)| layer(entry)), layer("glows"));
        Ok(Resources { uniform, layers, glows, mountains: Mountains::new(gpu), bloom: Bloom::new(gpu) })
    }

    fn draw(&self, resources: &mut Resources, frame: &mut Frame<'_>) -> Result<()> {
        let (gpu, size, phase) = (frame.gpu(), frame.size(), phase(frame.time(), LOOP));
        let (width, height) = (size.width as f32, size.height as f32);
        let detail = (width * height / FULL_DETAIL_PIXELS).clamp(0.05, 1.0);
        gpu.queue().write_buffer(&resources.uniform, 0, bytemuck::bytes_of(&[width, height, phase, detail]));

        let targets = resources.bloom.targets(gpu, size);
        let (pipeline, group) = &resources.glows;
        kit::draw(&mut targets.haze.clear_pass(frame.encoder()), pipeline, group, 3 * GLOWS);
        let mut pass = targets.light.clear_pass(frame.encoder());
        for ((pipeline, group), (_, particles)) in resources.layers.iter().zip(LAYERS) {
            kit::draw(&mut pass, pipeline, group, 3 * (particles as f32 * detail) as u32);
        }
        resources.mountains.draw(gpu, &mut pass, size, phase);
        drop(pass);
        resources.bloom.finish(frame);
        Ok(())
    }
}
