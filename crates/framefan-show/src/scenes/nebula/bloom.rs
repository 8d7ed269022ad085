use super::{DEVELOP, SHRINK, SPREAD};
use crate::scenes::plan::{Binding, Draw, Format, Plan};
use framefan::Size;

/// The heights of the blurred copies. They are fixed, so that the glow is alike on any canvas.
pub(super) const LEVEL_HEIGHTS: [u32; 4] = [180, 90, 45, 22];

/// A texture of the canvas's shape, half as high at most.
pub(super) fn level(plan: &mut Plan, canvas: Size, height: u32) -> usize {
    let height = height.min(canvas.height.div_ceil(2));
    plan.texture(Size::new((canvas.width * height).div_ceil(canvas.height), height), Format::Light, Vec::new())
}

/// Spreads the scene's light, adds the haze behind it, and tone-maps the sum onto the picture.
pub(super) fn finish(plan: &mut Plan, canvas: Size, light: usize, haze: usize) {
    // Halving all the way takes in every star, where one long step would skip some.
    let halves = (1..).map(|step| canvas.height >> step).take_while(|&height| height > LEVEL_HEIGHTS[0] * 5 / 4);
    let levels: Vec<_> = halves.chain(LEVEL_HEIGHTS).map(|height| level(plan, canvas, height)).collect();
    let blurred = &levels[levels.len() - LEVEL_HEIGHTS.len()..];
    let reading = |program, inputs: &[usize]| {
        let textures = inputs.iter().copied().map(Binding::Texture);
        [Draw::new(program, 3, Vec::from_iter([Binding::Bilinear].into_iter().chain(textures)))]
    };
    for (&level, &input) in levels.iter().zip([&light].into_iter().chain(&levels)) {
        plan.pass(Some(level), reading(SHRINK, &[input]));
    }
    for pair in blurred.windows(2).rev() {
        plan.pass(Some(pair[0]), reading(SPREAD, &pair[1..])).clear = None;
    }
    plan.pass(None, reading(DEVELOP, &[blurred[0], light, haze]));
}
