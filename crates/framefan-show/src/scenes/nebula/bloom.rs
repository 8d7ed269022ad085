use super::{LIGHT_FORMAT, blended};
use framefan::{
    Frame, Gpu, Size,
    internal::{self as kit, Target},
    wgpu,
};

/// The heights of the blurred copies. They are fixed, so that the glow is alike on any canvas.
const LEVEL_HEIGHTS: [u32; 4] = [180, 90, 45, 22];

/// Spreads the scene's light, adds the haze behind it, and tone-maps the sum onto the picture.
pub(super) struct Bloom {
    shrink: wgpu::RenderPipeline,
    spread: wgpu::RenderPipeline,
    develop: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    targets: Option<Targets>,
}

pub(super) struct Targets {
    /// The scene. Its alpha hides the haze.
    pub light: Target,
    /// The soft glows, which need few pixels.
    pub haze: Target,
    levels: Vec<Target>,
    shrinks: Vec<wgpu::BindGroup>,
    spreads: Vec<wgpu::BindGroup>,
    develop: wgpu::BindGroup,
}

impl Bloom {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = kit::shader(gpu, "bloom", include_str!("bloom.wgsl"));
        let pipeline = |entry, target| kit::pipeline(gpu, &module, ["cover", entry], &[], target);
        Self {
            shrink: pipeline("shrink", LIGHT_FORMAT.into()),
            spread: pipeline("spread", blended(LIGHT_FORMAT)),
            develop: pipeline("develop", gpu.canvas_format().into()),
            sampler: kit::bilinear(gpu),
            targets: None,
        }
    }

    pub(super) fn targets(&mut self, gpu: &Gpu, size: Size) -> &Targets {
        self.targets.take_if(|targets| targets.light.size() != size);
        self.targets.get_or_insert_with(|| {
            let of_height = |height: u32| {
                let height = height.min(size.height.div_ceil(2));
                Target::new(gpu, "bloom", Size::new((size.width * height).div_ceil(size.height), height), LIGHT_FORMAT)
            };
            let (light, haze) = (Target::new(gpu, "light", size, LIGHT_FORMAT), of_height(LEVEL_HEIGHTS[0]));
            // Halving all the way takes in every star, where one long step would skip some.
            let halves = (1..).map(|step| size.height >> step).take_while(|&height| height > LEVEL_HEIGHTS[0] * 5 / 4);
            let levels: Vec<_> = halves.chain(LEVEL_HEIGHTS).map(of_height).collect();
            let blurred = &levels[levels.len() - LEVEL_HEIGHTS.len()..];
            let sampler = wgpu::BindingResource::Sampler(&self.sampler);
            let reading = |pipeline, input: &Target| kit::bind(gpu, pipeline, &[sampler.clone(), input.binding()]);
            let shrinks = [&light].into_iter().chain(&levels).map(|input| reading(&self.shrink, input)).collect();
            let spreads = blurred[1..].iter().map(|input| reading(&self.spread, input)).collect();
            let inputs = [sampler.clone(), blurred[0].binding(), light.binding(), haze.binding()];
            Targets { develop: kit::bind(gpu, &self.develop, &inputs), light, haze, levels, shrinks, spreads }
        })
    }

    pub(super) fn finish(&self, frame: &mut Frame<'_>) {
        let Some(targets) = &self.targets else { return };
        for (level, input) in targets.levels.iter().zip(&targets.shrinks) {
            kit::draw(&mut level.clear_pass(frame.encoder()), &self.shrink, input, 3);
        }
        for (level, input) in targets.levels.iter().rev().skip(1).zip(targets.spreads.iter().rev()) {
            kit::draw(&mut level.pass(frame.encoder(), wgpu::LoadOp::Load), &self.spread, input, 3);
        }
        kit::draw(&mut frame.pass(), &self.develop, &targets.develop, 3);
    }
}
