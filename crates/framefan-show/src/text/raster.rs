//! Draws a text that has been laid out.

use super::{fonts::Fonts, layout::Block, style::TextStyle};
use crate::base::unplayable;
use cosmic_text::{CacheKey, Command, SwashCache, SwashContent};
use framefan::{Pixels, Result, Size};
use resvg::tiny_skia::{Color, ColorU8, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke, Transform};

/// A picture that text is drawn into.
pub(super) struct Raster<'a> {
    pixmap: Pixmap,
    style: &'a TextStyle,
    glyphs: SwashCache,
}

fn colour(parts: [f64; 4]) -> Color {
    let [red, green, blue, alpha] = parts.map(|part| (part.clamp(0.0, 1.0) * 255.0).round() as u8);
    Color::from_rgba8(red, green, blue, alpha)
}

fn paint(parts: [f64; 4]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour(parts));
    paint
}

impl<'a> Raster<'a> {
    pub(super) fn new(size: Size, style: &'a TextStyle) -> Result<Self> {
        let mut pixmap =
            Pixmap::new(size.width, size.height).ok_or_else(|| unplayable("the text", "it has no size"))?;
        if !style.is_boxed {
            pixmap.fill(colour(style.background));
        }
        Ok(Self { pixmap, style, glyphs: SwashCache::new() })
    }

    /// `corner` is the block's, and `scale` the pixels for each of the canvas's.
    pub(super) fn draw(&mut self, fonts: &mut Fonts, block: &Block, corner: [f32; 2], scale: f64) {
        let style = self.style;
        let [outline, padding] = [style.outline, style.padding].map(|length| (length * scale) as f32);
        let reach = outline + padding;
        let [left, top] = corner.map(|edge| (edge - reach).round());
        let [right, bottom] = [0, 1].map(|axis| (corner[axis] + block.sides[axis] + reach).round());
        if let Some(rect) =
            Rect::from_ltrb(left, top, right, bottom).filter(|_| style.is_boxed && !block.glyphs.is_empty())
        {
            self.pixmap.fill_rect(rect, &paint(style.background), Transform::identity(), None);
        }

        let margin = 3.0 * block.font_size + outline;
        let is_near = |at: f32, side: u32| (-margin..side as f32 + margin).contains(&at);
        let [width, height] = [self.pixmap.width(), self.pixmap.height()];
        let seen = block
            .glyphs
            .iter()
            .filter(|(glyph, line)| is_near(corner[0] + glyph.x, width) && is_near(corner[1] + line, height));
        let seen: Vec<_> =
            seen.map(|(glyph, line)| glyph.physical((corner[0], (corner[1] + line).round()), 1.0)).collect();
        // All outlines come first, so that none covers the letter before it.
        if outline > 0.0 {
            seen.iter().for_each(|glyph| self.outline(fonts, glyph.cache_key, [glyph.x, glyph.y], outline));
        }
        seen.iter().for_each(|glyph| self.fill(fonts, glyph.cache_key, [glyph.x, glyph.y]));
    }

    fn outline(&mut self, fonts: &mut Fonts, key: CacheKey, [x, y]: [i32; 2], width: f32) {
        let mut path = PathBuilder::new();
        for command in self.glyphs.get_outline_commands(&mut fonts.system, key).unwrap_or_default() {
            match *command {
                Command::MoveTo(to) => path.move_to(to.x, to.y),
                Command::LineTo(to) => path.line_to(to.x, to.y),
                Command::QuadTo(by, to) => path.quad_to(by.x, by.y, to.x, to.y),
                Command::CurveTo(first, second, to) => path.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y),
                Command::Close => path.close(),
            }
        }
        let stroke = Stroke { width: 2.0 * width, line_join: LineJoin::Round, ..Stroke::default() };
        let upright = Transform::from_row(1.0, 0.0, 0.0, -1.0, x as f32 + key.x_bin.as_float(), y as f32);
        path.finish()
            .inspect(|path| self.pixmap.stroke_path(path, &paint(self.style.outline_colour), &stroke, upright, None));
    }

    fn fill(&mut self, fonts: &mut Fonts, key: CacheKey, [x, y]: [i32; 2]) {
        let Some(image) = self.glyphs.get_image(&mut fonts.system, key) else { return };
        let Some(mut stamp) = Pixmap::new(image.placement.width, image.placement.height) else { return };
        let ink = colour(self.style.colour).to_color_u8();
        for (index, pixel) in stamp.pixels_mut().iter_mut().enumerate() {
            let [red, green, blue, alpha] = match image.content {
                SwashContent::Mask => [ink.red(), ink.green(), ink.blue(), image.data.get(index).copied().unwrap_or(0)],
                _ => image.data.as_chunks().0.get(index).copied().unwrap_or_default(),
            };
            let alpha = (u16::from(alpha) * u16::from(ink.alpha()) / 255) as u8;
            *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
        }
        let [left, top] = [x + image.placement.left, y - image.placement.top];
        self.pixmap.draw_pixmap(left, top, stamp.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    }

    pub(super) fn finish(self) -> Result<Pixels> {
        Pixels::from_rgba((self.pixmap.width(), self.pixmap.height()), self.pixmap.take_demultiplied())
    }
}
