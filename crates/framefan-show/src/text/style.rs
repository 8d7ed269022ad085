use super::fonts::Font;

/// How a text looks. Lengths are in canvas pixels, and colours are sRGB from 0 to 1 with straight alpha.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextStyle {
    pub font: Font,
    pub size: f64,
    pub is_bold: bool,
    pub colour: [f64; 4],
    /// Across and down: 0 for the start, 0.5 for the middle and 1 for the end.
    pub align: [f64; 2],
    pub wraps: bool,
    pub shrinks: bool,
    pub outline: f64,
    pub outline_colour: [f64; 4],
    pub background: [f64; 4],
    /// Whether the background lies behind the text alone, and not all of its rectangle.
    pub is_boxed: bool,
    pub padding: f64,
    /// Pixels a second to the left. With any but 0 it is a ticker.
    pub scroll: f64,
}

impl TextStyle {
    pub(crate) const LARGEST: f64 = 4000.0;

    pub(crate) fn new(size: f64) -> Self {
        Self {
            font: Font::Default,
            size,
            is_bold: false,
            colour: [1.0; 4],
            align: [0.5; 2],
            wraps: true,
            shrinks: false,
            outline: 0.0,
            outline_colour: [0.0, 0.0, 0.0, 1.0],
            background: [0.0; 4],
            is_boxed: false,
            padding: 0.0,
            scroll: 0.0,
        }
    }
}
