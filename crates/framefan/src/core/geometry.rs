use crate::core::{Error, Result};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// A size in physical pixels. It parses from, and displays as, `1920x1080`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// The longest side of a canvas, picture or output. An adapter may allow less.
    pub const MAX_SIDE: u32 = 16_384;

    /// `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub(crate) fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Rounded up.
    pub(crate) fn divided(self, by: u32) -> Self {
        Self::new(self.width.div_ceil(by), self.height.div_ceil(by))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    pub(crate) fn within(self, max_side: u32) -> Result<Self> {
        if self.is_empty() || self.width.max(self.height) > max_side {
            return Err(Error::invalid(format!("{self} is out of range; each side must be 1 to {max_side} pixels")));
        }
        Ok(self)
    }
}

impl From<(u32, u32)> for Size {
    fn from((width, height): (u32, u32)) -> Self {
        Self { width, height }
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (width, height) = text.split_once(['x', 'X', '×'])?;
            Some(Self::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
        };
        parse()
            .ok_or_else(|| Error::invalid(format!("'{text}' is not a size; write it like 1920x1080")))?
            .within(Self::MAX_SIDE)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect {
    pub x: u32,
    pub y: u32,
    pub size: Size,
}

impl Rect {
    pub(crate) fn all(size: Size) -> Self {
        Self { x: 0, y: 0, size }
    }

    /// Empty if they have nothing in common.
    pub(crate) fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.size.width).min(other.x + other.size.width);
        let bottom = (self.y + self.size.height).min(other.y + other.size.height);
        Self { x, y, size: Size::new(right.saturating_sub(x), bottom.saturating_sub(y)) }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if self.size.is_empty() || other.size.is_empty() {
            return if self.size.is_empty() { other } else { self };
        }
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.size.width).max(other.x + other.size.width);
        let bottom = (self.y + self.size.height).max(other.y + other.size.height);
        Self { x, y, size: Size::new(right - x, bottom - y) }
    }
}
