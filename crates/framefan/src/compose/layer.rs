use crate::{
    core::{Error, Fit, Result, Size},
    source::NestedSource,
};
use std::{str::FromStr, sync::Arc};

/// How a layer is mixed with what lies below it, in linear light. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendMode {
    /// It covers.
    #[default]
    Normal,
    /// Its light is added.
    Add,
    /// It darkens, and white changes nothing.
    Multiply,
    /// It lightens, and black changes nothing.
    Screen,
}

/// Where and how a [`Layer`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerSettings {
    /// Left, top, width and height, in canvas pixels.
    pub rect: [f64; 4],
    /// The part of the picture that is used, in its own pixels. A width or height of 0 reaches to its edge.
    pub crop: [f64; 4],
    /// How that part is laid into the rectangle.
    pub fit: Fit,
    /// Degrees clockwise, about the rectangle's centre.
    pub rotate: f64,
    /// From 0 to 1.
    pub opacity: f64,
    /// How it is mixed.
    pub mode: BlendMode,
    /// Keeps its edges from being put on whole pixels, which would make motion uneven.
    pub is_moving: bool,
}

/// One picture among those that a [`Compositor`](crate::Compositor) mixes.
#[derive(Clone)]
pub struct Layer {
    pub(super) source: Arc<NestedSource>,
    pub(super) mask: Option<Arc<NestedSource>>,
    pub(super) settings: LayerSettings,
}

impl Layer {
    /// The source's latest picture. The caller advances it.
    pub fn new(source: Arc<NestedSource>, settings: LayerSettings) -> Self {
        Self { source, mask: None, settings }
    }

    /// A picture that is stretched over it. White shows it, and black or transparent hides it.
    pub fn mask(self, mask: impl Into<Option<Arc<NestedSource>>>) -> Self {
        Self { mask: mask.into(), ..self }
    }
}

impl LayerSettings {
    /// All of a picture, opaque and fitted into `rect`.
    pub fn new(rect: [f64; 4]) -> Self {
        Self {
            rect,
            crop: [0.0; 4],
            fit: Fit::Fit,
            rotate: 0.0,
            opacity: 1.0,
            mode: BlendMode::Normal,
            is_moving: false,
        }
    }

    /// The part of a picture of `size` that is seen, and where in the canvas it lies before it is turned.
    pub fn fitted(&self, size: Size) -> Option<([f64; 4], [f64; 4])> {
        let sides = [size.width, size.height].map(f64::from);
        let start = [0, 1].map(|axis| self.crop[axis].max(0.0));
        let length = [0, 1].map(|axis| {
            let asked = self.crop[axis + 2];
            (sides[axis] - start[axis]).min(if asked > 0.0 { asked } else { f64::MAX })
        });
        let is_sound = self.rect.iter().chain(&self.crop).chain([&self.rotate]).all(|value| value.abs() < 1e9);
        if !is_sound || !length.iter().chain(&self.rect[2..]).all(|&side| side > 1e-3) {
            return None;
        }
        let [across, down] = [0, 1].map(|axis| self.rect[axis + 2] / length[axis]);
        let scale = match self.fit {
            Fit::Fit => [across.min(down); 2],
            Fit::Fill => [across.max(down); 2],
            Fit::Stretch => [across, down],
            Fit::OneToOne => [1.0; 2],
        };
        let (mut from, mut to) = ([0.0; 4], [0.0; 4]);
        for axis in 0..2 {
            to[axis + 2] = (length[axis] * scale[axis]).min(self.rect[axis + 2]);
            to[axis] = self.rect[axis] + (self.rect[axis + 2] - to[axis + 2]) / 2.0;
            from[axis + 2] = to[axis + 2] / scale[axis];
            from[axis] = start[axis] + (length[axis] - from[axis + 2]) / 2.0;
        }
        Some((from, to))
    }

    /// The [`shown_size`](crate::Step::shown_size) of a picture of `size`, with `scale` pixels for each of the canvas's.
    pub fn shown_size(&self, size: Size, scale: f64) -> Size {
        /// So that a deep zoom asks for no picture that would fill the memory.
        const LONGEST: f64 = 4096.0;
        let longest = f64::from(size.width.max(size.height));
        let zoom = self.fitted(size).map_or(0.0, |(from, to)| (to[2] / from[2]).max(to[3] / from[3]));
        let most = LONGEST.max(longest).max(self.rect[2].max(self.rect[3]).min(2.0 * LONGEST));
        let side = |side: u32| (f64::from(side) * (zoom * scale).min(most / longest) - 1e-6).ceil().max(1.0) as u32;
        Size::new(side(size.width), side(size.height))
    }
}

impl FromStr for BlendMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "normal" => Ok(Self::Normal),
            "add" => Ok(Self::Add),
            "multiply" => Ok(Self::Multiply),
            "screen" => Ok(Self::Screen),
            _ => Err(Error::invalid(format!("'{text:.80}' is not a mode; choose normal, add, multiply or screen"))),
        }
    }
}
