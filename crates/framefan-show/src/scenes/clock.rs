//! The light scene: the show's time to 1/100 s, and a light that sweeps across.

use super::dial::Dial;
use super::{
    Scene,
    digits::{self, Character},
    plan::{Draw, Plan, Program, Setting},
};
use framefan::Size;

pub(crate) static SCENE: Scene = Scene {
    size: Size::new(1920, 120),
    programs: &[Program::new(include_str!("clock.wgsl"), ["place", "shine"]), digits::PROGRAM],
    plan,
};
const SWEEP: Dial = Dial::Phase { period_ms: 2000 };
/// `NIGHT` in the shader.
const NIGHT: [f64; 4] = [0.003, 0.005, 0.014, 1.0];

fn plan(Setting { size, .. }: Setting) -> Plan {
    let pair = |unit_ms: u64, tens: u64| {
        [Dial::TimeDigit { unit_ms: 10 * unit_ms, base: tens }, Dial::TimeDigit { unit_ms, base: 10 }]
            .map(Character::Digit)
    };
    let [colon, point] = [[Character::Colon], [Character::Point]];
    let text = [&pair(3_600_000, 10)[..], &colon, &pair(60_000, 6), &colon, &pair(1000, 6), &point, &pair(10, 10)];
    let cell_width = (size.height as f32 * 0.6).min(size.width as f32 / 12.0);

    let mut plan = Plan::default();
    let sweep = Draw::new(0, 12, [plan.uniform([0.0; 4], [(0, SWEEP)])]);
    let digits = digits::line(&mut plan, 1, size, &text.concat(), cell_width);
    plan.pass(None, [sweep, digits]).clear = Some(NIGHT);
    plan
}
