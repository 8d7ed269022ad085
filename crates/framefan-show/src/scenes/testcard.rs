//! A grid, colour bars, a grey ramp, one-pixel checks and the frame number, exact at any size.

use super::dial::Dial;
use super::{
    Scene,
    digits::{self, Character},
    plan::{Draw, Plan, Program, Setting},
};
use framefan::Size;

pub(super) static SCENE: Scene = Scene {
    size: Size::new(1920, 1080),
    programs: &[Program::new(include_str!("testcard.wgsl"), ["cover", "paint"]), digits::PROGRAM],
    plan,
};

fn plan(Setting { size, number_length }: Setting) -> Plan {
    let (width, height) = (size.width as f32, size.height as f32);
    let digit = |place| Character::Digit(Dial::FrameDigit { unit: 10u64.pow(place) });
    let text: Vec<_> = (0..number_length).rev().map(digit).collect();

    let mut plan = Plan::default();
    let card = Draw::new(0, 3, [plan.uniform([width, height, 0.0, 0.0], [(2, Dial::Phase { period_ms: 4000 })])]);
    let digits = digits::line(&mut plan, 1, size, &text, (height / 18.0).min(width / 32.0));
    plan.pass(None, [card, digits]);
    plan
}
