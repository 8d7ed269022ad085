//! The heavy scene: 126,000 triangles of additive light, and bloom.

mod bloom;

use super::{
    Scene,
    dial::Dial,
    mountains::Mountains,
    plan::{Draw, Format, Plan, Program, Setting},
};
use framefan::Size;

/// Every motion makes a whole number of turns in this time, so the scene loops with no seam.
const LOOP: Dial = Dial::Phase { period_ms: 1_200_000 };
/// Each layer's program and its particles, one triangle each.
const LAYERS: [(usize, u32); 3] = [(0, 30_000), (1, 24_000), (2, 64_000)];
const GLOWS: (usize, u32) = (3, 320);
const MOUNTAINS: usize = 4;
const SHRINK: usize = 5;
const SPREAD: usize = 6;
const DEVELOP: usize = 7;
/// A canvas with fewer pixels than this has too few to tell the particles apart, and gets fewer.
const FULL_DETAIL_PIXELS: f32 = 640.0 * 360.0;
const PARTICLES: &str = include_str!("particles.wgsl");
const BLOOM: &str = include_str!("bloom.wgsl");

pub(crate) static SCENE: Scene = Scene {
    size: Size::new(1920, 1080),
    programs: &[
        light(PARTICLES, ["band", "shine"]),
        light(PARTICLES, ["filaments", "shine"]),
        light(PARTICLES, ["galaxy", "shine"]),
        light(PARTICLES, ["glows", "shine"]),
        Program { takes_mesh: true, ..light(include_str!("mountains.wgsl"), ["place", "shade"]) },
        Program::new(BLOOM, ["cover", "shrink"]).onto_light(),
        light(BLOOM, ["cover", "spread"]),
        Program::new(BLOOM, ["cover", "develop"]),
    ],
    plan,
};

const fn light(wgsl: &'static str, entries: [&'static str; 2]) -> Program {
    Program::new(wgsl, entries).blending().onto_light()
}

fn plan(Setting { size, .. }: Setting) -> Plan {
    let width = size.width as f32;
    let height = size.height as f32;
    let mut plan = Plan::default();
    let detail = (width * height / FULL_DETAIL_PIXELS).clamp(0.05, 1.0);
    let sky = plan.uniform([width, height, 0.0, detail], [(2, LOOP)]);

    // The soft glows need few pixels.
    let haze = bloom::level(&mut plan, size, bloom::LEVEL_HEIGHTS[0]);
    plan.pass(Some(haze), [Draw::new(GLOWS.0, 3 * GLOWS.1, [sky])]);
    // Its alpha hides the haze.
    let light = plan.texture(size, Format::Light, Vec::new());
    let layers = LAYERS.map(|(program, particles)| Draw::new(program, 3 * (particles as f32 * detail) as u32, [sky]));
    let mountains = Mountains::new(size, LOOP);
    let draw = Draw::new(MOUNTAINS, mountains.vertex_count(), []);
    plan.pass(Some(light), layers).draws.push(Draw { mesh: Some(mountains), ..draw });
    bloom::finish(&mut plan, size, light, haze);
    plan
}
