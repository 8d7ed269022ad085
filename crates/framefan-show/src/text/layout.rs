//! Shapes a text and breaks it into lines.

use super::{fonts::Fonts, style::TextStyle};
use cosmic_text::{
    Align, Attrs, Buffer, CacheKeyFlags, Family, LayoutGlyph, Metrics, Shaping, Weight, Wrap, fontdb::Query,
};
use framefan::Result;

const LINE_HEIGHT: f32 = 1.25;
/// Each halves the range in which the size that fits is looked for.
const SHRINK_ROUNDS: usize = 8;

/// In the picture's pixels, from the corner of the box around its lines.
pub(super) struct Block {
    /// Each with its baseline.
    pub glyphs: Vec<(LayoutGlyph, f32)>,
    pub sides: [f32; 2],
    pub font_size: f32,
}

/// `room` is in the picture's pixels, of which there are `scale` for each of the canvas's. A ticker has one line.
pub(super) fn lay_out(fonts: &mut Fonts, text: &str, style: &TextStyle, room: [f32; 2], scale: f64) -> Result<Block> {
    let family = fonts.family(&style.font)?;
    let family = family.as_ref().map_or(Family::SansSerif, |family| family.as_family());
    // With a weight that the family lacks, another family would be taken.
    let weight = if style.is_bold { Weight::BOLD } else { Weight::NORMAL };
    let nearest = fonts.system.db().query(&Query { families: &[family], weight, ..Query::default() });
    let attributes = Attrs::new()
        .family(family)
        .weight(nearest.and_then(|id| fonts.system.db().face(id)).map_or(weight, |face| face.weight))
        .cache_key_flags(CacheKeyFlags::DISABLE_HINTING);
    let is_ticker = style.scroll != 0.0;
    let lines: Vec<_> =
        text.lines().map(|line| line.replace(|letter: char| letter.is_control() && letter != '\t', "")).collect();
    let text = lines.join(if is_ticker { "     " } else { "\n" });
    let align = match style.align[0] {
        ..0.25 => Align::Left,
        0.75.. => Align::Right,
        _ => Align::Center,
    };
    let wanted = (style.size * scale).clamp(1.0, TextStyle::LARGEST) as f32;
    let mut buffer = Buffer::new_empty(Metrics::relative(wanted, LINE_HEIGHT));
    // Words stay whole where the text may shrink in their place.
    buffer.set_wrap(match (style.wraps && !is_ticker, style.shrinks) {
        (false, _) => Wrap::None,
        (true, true) => Wrap::Word,
        (true, false) => Wrap::WordOrGlyph,
    });
    buffer.set_size((!is_ticker).then_some(room[0]), None);
    buffer.set_text(&text, &attributes, Shaping::Advanced, Some(align));

    let mut at_size = |font_size: f32| {
        buffer.set_metrics(Metrics::relative(font_size, LINE_HEIGHT));
        buffer.shape_until_scroll(&mut fonts.system, false);
        block(&buffer, font_size)
    };
    let fits = |block: &Block| (is_ticker || block.sides[0] <= room[0] + 0.01) && block.sides[1] <= room[1] + 0.01;
    let whole = at_size(wanted);
    if !style.shrinks || fits(&whole) {
        return Ok(whole);
    }
    let [mut small, mut large] = [1.0, wanted];
    for _ in 0..SHRINK_ROUNDS {
        let middle = (small * large).sqrt();
        *(if fits(&at_size(middle)) { &mut small } else { &mut large }) = middle;
    }
    Ok(at_size(small))
}

fn block(buffer: &Buffer, font_size: f32) -> Block {
    let runs = || buffer.layout_runs();
    let mut glyphs: Vec<_> =
        runs().flat_map(|run| run.glyphs.iter().map(move |glyph| (glyph.clone(), run.line_y))).collect();
    let left = glyphs.iter().map(|(glyph, _)| glyph.x).reduce(f32::min).unwrap_or(0.0);
    glyphs.iter_mut().for_each(|(glyph, _)| glyph.x -= left);
    let width = glyphs.iter().map(|(glyph, _)| glyph.x + glyph.w).fold(0.0, f32::max);
    Block { glyphs, sides: [width, runs().map(|run| run.line_top + run.line_height).fold(0.0, f32::max)], font_size }
}
