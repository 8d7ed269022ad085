use crate::core::{Error, Rect, Result, Size};
use std::str::FromStr;

/// A size this close to a whole ratio takes that ratio, and gets a sliver of border or crop.
const SNAP_PIXELS: u32 = 2;

/// How the picture is laid into an output of another size.
///
/// It parses from `fit`, `fill`, `stretch` and `1:1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// All of the picture, undistorted, with bars where the shapes differ.
    #[default]
    Fit,
    /// All of the output, undistorted, cropped where the shapes differ.
    Fill,
    /// All of both, distorted where the shapes differ.
    Stretch,
    /// Unscaled and centred.
    OneToOne,
}

impl FromStr for Fit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "fit" => Ok(Self::Fit),
            "fill" => Ok(Self::Fill),
            "stretch" => Ok(Self::Stretch),
            "1:1" => Ok(Self::OneToOne),
            _ => Err(Error::invalid(format!("'{text}' is not a mode; choose fit, fill, stretch or 1:1"))),
        }
    }
}

/// Where a picture lands in an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub x: Axis,
    pub y: Axis,
}

/// One direction of a [`Layout`]: `source` pixels become `scaled`, centred in `output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub source: u32,
    pub scaled: u32,
    pub output: u32,
}

/// A filter centred on each output pixel. `scale.wgsl` and `scale::taps` both evaluate it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kernel {
    /// In source pixels.
    pub radius: f64,
    /// Equal weights, in place of a tent.
    pub flat: bool,
}

impl Layout {
    pub(crate) fn new(source: Size, output: Size, fit: Fit) -> Self {
        let across = f64::from(output.width) / f64::from(source.width);
        let down = f64::from(output.height) / f64::from(source.height);
        let uniform = |scale: f64| {
            let near = [source.width, source.height].map(|side| snap(side, scale));
            let scale = near[0].zip(near[1]).map_or(scale, |(whole, _)| whole);
            (scale, scale)
        };
        let (across, down) = match fit {
            Fit::Fit => uniform(across.min(down)),
            Fit::Fill => uniform(across.max(down)),
            Fit::Stretch => (snap(source.width, across).unwrap_or(across), snap(source.height, down).unwrap_or(down)),
            Fit::OneToOne => (1.0, 1.0),
        };
        let axis = |source: u32, output: u32, scale: f64| Axis {
            source,
            scaled: ((f64::from(source) * scale).round() as u32).max(1),
            output,
        };
        let (mut x, mut y) = (axis(source.width, output.width, across), axis(source.height, output.height, down));
        // A picture that only needs a pixel or two of border or crop to be exact gets them.
        if fit != Fit::OneToOne
            && let Some(whole) = snap(source.width, f64::from(output.width) / f64::from(source.width))
            && Some(whole) == snap(source.height, f64::from(output.height) / f64::from(source.height))
        {
            (x, y) = (axis(source.width, output.width, whole), axis(source.height, output.height, whole));
        }
        Self { x, y }
    }

    /// The same place, for a picture that has another number of pixels.
    pub(crate) fn with_source(self, size: Size) -> Self {
        Self { x: Axis { source: size.width, ..self.x }, y: Axis { source: size.height, ..self.y } }
    }

    pub(crate) fn output(self) -> Size {
        Size::new(self.x.output, self.y.output)
    }

    /// The part of the output that the picture covers.
    pub(crate) fn covered(self) -> Rect {
        Rect { x: self.x.border(), y: self.y.border(), size: Size::new(self.x.visible(), self.y.visible()) }
    }

    pub(crate) fn is_unscaled(self) -> bool {
        self.x.source == self.x.scaled && self.y.source == self.y.scaled
    }
}

/// The whole ratio (3, 2, 1, 1/2, 1/3 ...) within `SNAP_PIXELS` of `side` scaled by `scale`.
fn snap(side: u32, scale: f64) -> Option<f64> {
    let whole = if scale >= 1.0 { scale.round() } else { scale.recip().round().recip() };
    (f64::from(side) * (whole - scale).abs() <= f64::from(SNAP_PIXELS) + 1e-6).then_some(whole)
}

impl Axis {
    /// Output pixels before the picture.
    pub(crate) fn border(self) -> u32 {
        self.output.saturating_sub(self.scaled) / 2
    }

    /// Scaled pixels cut off before the output.
    pub(crate) fn crop(self) -> u32 {
        self.scaled.saturating_sub(self.output) / 2
    }

    pub(crate) fn visible(self) -> u32 {
        self.scaled.min(self.output)
    }

    /// Source pixels per output pixel.
    pub(crate) fn step(self) -> f64 {
        f64::from(self.source) / f64::from(self.scaled)
    }

    /// Whole enlargements repeat pixels and halving averages pairs, both as sharp as can be.
    /// Anything else gets a tent as wide as the shrink, which keeps fine patterns from aliasing.
    pub(crate) fn kernel(self) -> Kernel {
        if self.scaled.is_multiple_of(self.source) {
            Kernel { radius: 0.5, flat: true }
        } else if self.source == 2 * self.scaled {
            Kernel { radius: 1.0, flat: true }
        } else {
            Kernel { radius: self.step().max(1.0), flat: false }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(source: &str, output: &str, fit: Fit) -> String {
        let layout = Layout::new(source.parse().unwrap(), output.parse().unwrap(), fit);
        format!("{}x{}", layout.x.scaled, layout.y.scaled)
    }

    #[test]
    fn modes_keep_or_give_up_shape_and_edges() {
        let modes = [Fit::Fit, Fit::Fill, Fit::Stretch, Fit::OneToOne];
        assert_eq!(modes.map(|fit| scaled("400x200", "300x300", fit)), ["300x150", "600x300", "300x300", "400x200"]);
    }

    #[test]
    fn nearly_whole_ratios_snap() {
        for fit in [Fit::Fit, Fit::Fill, Fit::Stretch] {
            for output in ["962x540", "962x542", "958x539", "959x541", "960x538"] {
                assert_eq!(scaled("960x540", output, fit), "960x540", "{fit:?} {output}");
                assert_eq!(scaled("1920x1080", output, fit), "960x540", "{fit:?} {output}");
                assert_eq!(scaled("320x180", output, fit), "960x540", "{fit:?} {output}");
            }
        }
        assert_eq!(scaled("960x540", "962x900", Fit::Fit), "960x540");
        assert_eq!(scaled("960x540", "976x549", Fit::Fit), "976x549");
    }
}
