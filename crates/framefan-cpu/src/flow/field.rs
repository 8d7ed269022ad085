//! Values on a grid of nodes that is laid over a picture.

use std::ops::{Add, Mul, Sub};

/// A place or a motion, in samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vector {
    pub x: f32,
    pub y: f32,
}

/// The first node lies on the picture's corner, and the last on or past the opposite one.
#[derive(Clone, Default)]
pub(super) struct Field<T> {
    pub columns: usize,
    pub rows: usize,
    /// From one node to the next, in samples.
    pub spacing: f32,
    pub nodes: Vec<T>,
}

impl Vector {
    pub(super) const ZERO: Self = Self::new(0.0, 0.0);

    pub(super) const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub(super) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The sum of both sides, which takes no root.
    #[inline(always)]
    pub(super) fn span(self) -> f32 {
        self.x.abs() + self.y.abs()
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl<T: Copy + Default> Field<T> {
    /// Covers a picture anew, with default values.
    pub(super) fn cover(&mut self, width: usize, height: usize, spacing: usize) {
        (self.columns, self.rows) = (width.div_ceil(spacing) + 1, height.div_ceil(spacing) + 1);
        self.spacing = spacing as f32;
        self.nodes.clear();
        self.nodes.resize(self.columns * self.rows, T::default());
    }

    /// Takes the nodes of `other`, with default values.
    pub(super) fn cover_like<U>(&mut self, other: &Field<U>) {
        (self.columns, self.rows, self.spacing) = (other.columns, other.rows, other.spacing);
        self.nodes.clear();
        self.nodes.resize(other.nodes.len(), T::default());
    }

    #[inline(always)]
    pub(super) fn place(&self, column: usize, row: usize) -> Vector {
        Vector::new(column as i32 as f32, row as i32 as f32) * self.spacing
    }

    /// Each node's index and place.
    pub(super) fn places(&self) -> impl Iterator<Item = (usize, Vector)> + use<T> {
        let (columns, spacing) = (self.columns, self.spacing);
        let of_row = move |row: usize| {
            (0..columns).map(move |column| (row * columns + column, Vector::new(column as f32, row as f32) * spacing))
        };
        (0..self.rows).flat_map(of_row)
    }

    /// The index of the node above and left of `place`, and how far that is towards the next each way.
    #[inline(always)]
    pub(super) fn cell(&self, place: Vector) -> (usize, Vector) {
        let within = |at: f32, count: usize| (at / self.spacing).max(0.0).min(count as i32 as f32 - 1.001);
        let at = Vector::new(within(place.x, self.columns), within(place.y, self.rows));
        let (column, row) = (at.x as i32, at.y as i32);
        (row as usize * self.columns + column as usize, at - Vector::new(column as f32, row as f32))
    }

    #[inline(always)]
    pub(super) fn nearest_index(&self, place: Vector) -> usize {
        let (index, part) = self.cell(place);
        index + usize::from(part.x > 0.5) + self.columns * usize::from(part.y > 0.5)
    }

    #[inline(always)]
    pub(super) fn nearest(&self, place: Vector) -> T {
        self.nodes[self.nearest_index(place)]
    }
}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>> Field<T> {
    /// Bilinear.
    #[inline(always)]
    pub(super) fn at(&self, place: Vector) -> T {
        let (index, part) = self.cell(place);
        let across = |index: usize| self.nodes[index] * (1.0 - part.x) + self.nodes[index + 1] * part.x;
        across(index) * (1.0 - part.y) + across(index + self.columns) * part.y
    }
}
