use cosmic_text::{Attrs, Buffer, Color, Family, FontSystem, Metrics, Shaping, SwashCache, fontdb};
use framefan::Size;
use std::sync::Arc;

pub(crate) const FONT: &[u8] = include_bytes!("../../assets/JetBrainsMono-Medium.ttf");
/// Every glyph's width, and a line's height, in font sizes.
const ADVANCE: f32 = 0.6;
const LINE_HEIGHT: f32 = 1.3;

/// Past Cyrillic, the system's fonts are needed.
const LAST_BUNDLED: char = '\u{4ff}';

/// Chinese, Japanese and Korean characters take two.
pub(crate) fn columns(line: &str) -> usize {
    line.chars().map(|letter| if letter >= '\u{2e80}' { 2 } else { 1 }).sum()
}

/// Sets text in the bundled monospaced font, so that it looks the same on every machine.
pub(crate) struct Typesetter {
    fonts: FontSystem,
    glyphs: SwashCache,
}

/// How much of each pixel is inked.
pub(crate) struct Ink {
    pub size: Size,
    pub coverage: Vec<u8>,
}

impl Typesetter {
    pub(crate) fn new() -> Self {
        let mut database = fontdb::Database::new();
        database.load_font_source(fontdb::Source::Binary(Arc::new(FONT)));
        database.set_monospace_family("JetBrains Mono");
        Self { fonts: FontSystem::new_with_locale_and_db("en".to_owned(), database), glyphs: SwashCache::new() }
    }

    /// One character's box when characters are `width` pixels apart.
    pub(crate) fn cell(width: u32) -> Size {
        Size::new(width, (width as f32 / ADVANCE * LINE_HEIGHT).round() as u32)
    }

    /// Whole-pixel cells put every glyph on the pixel grid the same way, which keeps it crisp.
    pub(crate) fn set(&mut self, text: &str, cell_width: u32) -> Ink {
        let cell = Self::cell(cell_width);
        let is_foreign = text.chars().any(|letter| letter > LAST_BUNDLED);
        if is_foreign && self.fonts.db().len() == 1 {
            let mut database = self.fonts.db().clone();
            database.load_system_fonts();
            self.fonts = FontSystem::new_with_locale_and_db("en".to_owned(), database);
        }
        let columns = text.lines().map(columns).max().unwrap_or(0).max(1);
        let size = Size::new(columns as u32 * cell.width, text.lines().count().max(1) as u32 * cell.height);
        let mut buffer = Buffer::new(&mut self.fonts, Metrics::new(cell_width as f32 / ADVANCE, cell.height as f32));
        buffer.set_text(
            text,
            &Attrs::new().family(Family::Monospace),
            if is_foreign { Shaping::Advanced } else { Shaping::Basic },
            None,
        );
        let mut coverage = vec![0; size.width as usize * size.height as usize];
        buffer.draw(&mut self.fonts, &mut self.glyphs, Color::rgb(255, 255, 255), |x, y, _, _, colour| {
            if (x as u32) < size.width && (y as u32) < size.height {
                let pixel = &mut coverage[y as usize * size.width as usize + x as usize];
                *pixel = colour.a().max(*pixel);
            }
        });
        Ink { size, coverage }
    }
}

impl Ink {
    /// An opaque panel with the text in `ink` on `paper`, and `margin` pixels around it.
    pub(crate) fn panel(&self, ink: [u8; 3], paper: [u8; 3], margin: u32) -> framefan::Result<framefan::Pixels> {
        let size = Size::new(self.size.width + 2 * margin, self.size.height + 2 * margin);
        let shade = |coverage: u8| {
            let mix = |channel: usize| {
                let ink = i32::from(ink[channel]);
                let paper = i32::from(paper[channel]);
                (paper + (ink - paper) * i32::from(coverage) / 255) as u8
            };
            [mix(2), mix(1), mix(0), 255]
        };
        let mut pixels = vec![shade(0); size.width as usize * size.height as usize];
        let rows = pixels.chunks_exact_mut(size.width as usize).skip(margin as usize);
        for (row, inked) in rows.zip(self.coverage.chunks_exact(self.size.width as usize)) {
            row[margin as usize..].iter_mut().zip(inked).for_each(|(pixel, &coverage)| *pixel = shade(coverage));
        }
        framefan::Pixels::from_bgra(size, pixels.into_flattened())
    }
}
