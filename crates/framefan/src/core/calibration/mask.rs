use super::{Table, mesh::check_shares};
use crate::core::{Error, Result, Size};

pub(crate) const MOST_POLYGON_POINTS: usize = 64;

/// Which part of an output gets light. It lies on the output's own pixels, whatever bends the picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Polygon(Vec<[f64; 2]>),
    Image(Table),
}

impl Mask {
    /// The longest side of an [image](Self::image). Every adapter has textures this large.
    pub const MAX_SIDE: u32 = 8192;

    /// What is inside 3 to 64 points, in shares of the output, stays lit.
    pub fn polygon(points: impl Into<Vec<[f64; 2]>>) -> Result<Self> {
        let points = points.into();
        if !(3..=MOST_POLYGON_POINTS).contains(&points.len()) {
            return Err(Error::invalid(format!("a mask's polygon has 3 to {MOST_POLYGON_POINTS} points")));
        }
        check_shares(&points).map(|()| Self(Shape::Polygon(points)))
    }

    /// An image of up to 8192x8192 that is stretched over the output. `level` gives the red, green and
    /// blue at a column and a row: 1 where the picture shows, and 0 where it is black.
    pub fn image(size: impl Into<Size>, level: impl Fn(u32, u32) -> [f32; 3]) -> Result<Self> {
        let size = size.into().within(Self::MAX_SIDE)?;
        let pixels = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        let bounded = |part: f32| if part > 0.0 { part.min(1.0) } else { 0.0 };
        Ok(Self(Shape::Image(Table::new(size, pixels.map(|(x, y)| level(x, y).map(bounded))))))
    }

    pub(crate) fn points(&self) -> &[[f64; 2]] {
        if let Shape::Polygon(points) = &self.0 { points } else { &[] }
    }

    pub(super) fn table(&self) -> Option<&Table> {
        if let Shape::Image(table) = &self.0 { Some(table) } else { None }
    }
}
