use super::digest;
use crate::core::{Error, Result, Size, mapping::FURTHEST_CORNER};
use std::{array, fmt, sync::Arc};

const MOST_CONTROL_POINTS: u32 = 33;
pub(super) const MOST_NODES: u32 = 512;
/// Straight pieces across a grid, at least. A bow of a tenth of 1920 pixels is then right to a twentieth of one.
const FEWEST_PIECES: u32 = 64;
/// A grid is drawn this share past its edges, so that those can be smoothed.
const MARGIN: f64 = 0.004;

/// Its place in shares of the output, its place in the picture, and the level that it dims that to.
pub(crate) type Vertex = [f32; 5];

/// Bends an output's picture onto a curved surface. It parses from the text of Paul Bourke's warp files.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Grid(Size, Vec<[f64; 2]>),
    Measured(Arc<Triangles>),
}

pub(crate) struct Triangles {
    digest: u64,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<[u32; 3]>,
    /// Whether distances across, from the middle, are in shares of the output's height.
    pub has_square_units: bool,
    /// The area that they cover for each unit of the picture's.
    pub spread: f64,
}

impl Mesh {
    /// Pulls evenly spaced control points of the output to `points`, and what lies between them along
    /// a smooth spline. They are in shares of the output, row by row from the top left, 2 to 33 each way.
    pub fn grid(size: impl Into<Size>, points: impl Into<Vec<[f64; 2]>>) -> Result<Self> {
        let (size, points) = (size.into(), points.into());
        check_size(size, MOST_CONTROL_POINTS, Some(points.len()))?;
        check_shares(&points).map(|()| Self(Shape::Grid(size, points)))
    }

    /// A measured mesh, row by row, with 2 to 512 nodes each way. A node is `[x, y, u, v]`: the output shows at the
    /// shares x and y what the picture has at u and v, all from the top left. One that is not a number leaves a hole.
    pub fn nodes(size: impl Into<Size>, nodes: &[[f32; 4]]) -> Result<Self> {
        Self::measured(size.into(), nodes.iter().map(|&[x, y, u, v]| [x, y, u, v, 1.0]).collect(), None, false)
    }

    /// Along the axis that is `closed`, the last nodes are joined to the first.
    pub(super) fn measured(
        size: Size,
        vertices: Vec<Vertex>,
        closed: Option<usize>,
        has_square_units: bool,
    ) -> Result<Self> {
        check_size(size, MOST_NODES, Some(vertices.len()))?;
        let triangles = Triangles { has_square_units, ..Triangles::new(size, vertices, closed) };
        if triangles.indices.is_empty() {
            return Err(Error::invalid("the mesh has no three neighbouring nodes that are in use"));
        }
        Ok(Self(Shape::Measured(triangles.into())))
    }

    /// One that changes nothing.
    pub(crate) fn flat() -> Self {
        Self(Shape::Grid(Size::new(2, 2), vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]))
    }

    pub(crate) fn control_points(&self) -> Option<(Size, &[[f64; 2]])> {
        if let Shape::Grid(size, points) = &self.0 { Some((*size, points)) } else { None }
    }

    /// A grid of the same shape with other control points.
    pub(crate) fn resampled(&self, to: Size) -> Result<Self> {
        let measured = || Error::invalid("the output's mesh is from a file; adjust it to off first");
        let (size, points) = self.control_points().ok_or_else(measured)?;
        check_size(to, MOST_CONTROL_POINTS, None)?;
        let points = surface(size, points, &[to.width - 1, to.height - 1].map(|pieces| stops(pieces).collect()));
        // People read them in the state.
        Self::grid(
            to,
            points.into_iter().map(|point| point.map(|part| (part * 1e6).round() / 1e6 + 0.0)).collect::<Vec<_>>(),
        )
    }

    pub(crate) fn triangles(&self) -> Arc<Triangles> {
        let (size, points) = match &self.0 {
            Shape::Measured(triangles) => return triangles.clone(),
            Shape::Grid(size, points) => (*size, points),
        };
        let stops = [size.width - 1, size.height - 1].map(|cells| {
            let pieces = if *self == Self::flat() { 1 } else { FEWEST_PIECES.max(4 * cells).next_multiple_of(cells) };
            [-MARGIN].into_iter().chain(stops(pieces)).chain([1.0 + MARGIN]).collect::<Vec<_>>()
        });
        let from = stops[1].iter().flat_map(|&v| stops[0].iter().map(move |&u| (u, v)));
        let vertex = |([x, y], (u, v)): ([f64; 2], _)| [x, y, u, v, 1.0].map(|part| part as f32);
        let vertices = surface(size, points, &stops).into_iter().zip(from).map(vertex).collect();
        Triangles::new(Size::new(stops[0].len() as u32, stops[1].len() as u32), vertices, None).into()
    }
}

pub(super) fn check_size(size: Size, most: u32, count: Option<usize>) -> Result<()> {
    if ![size.width, size.height].iter().all(|side| (2..=most).contains(side)) {
        return Err(Error::invalid(format!("this kind of mesh has 2 to {most} points each way, not {size}")));
    }
    match count.filter(|&count| count != (size.width * size.height) as usize) {
        Some(count) => Err(Error::invalid(format!("a mesh of {size} has {} points, not {count}", size.area()))),
        None => Ok(()),
    }
}

pub(super) fn check_shares(points: &[[f64; 2]]) -> Result<()> {
    let is_near = points.as_flattened().iter().all(|part| part.abs() <= FURTHEST_CORNER);
    is_near
        .then_some(())
        .ok_or_else(|| Error::invalid("points are shares of the output, such as [0.5, 0.02], not pixels"))
}

fn stops(pieces: u32) -> impl Iterator<Item = f64> {
    (0..=pieces).map(move |stop| f64::from(stop) / f64::from(pieces))
}

/// The grid's points at these shares across and down, row by row.
fn surface(size: Size, points: &[[f64; 2]], [across, down]: &[Vec<f64>; 2]) -> Vec<[f64; 2]> {
    let column = |&share: &f64| points.chunks(size.width as usize).map(|row| spline(row, share)).collect();
    let columns: Vec<Vec<_>> = across.iter().map(column).collect();
    down.iter().flat_map(|&share| columns.iter().map(move |column| spline(column, share))).collect()
}

/// Catmull-Rom. Its ends go on as parabolas, so that three points make an even bow.
fn spline(line: &[[f64; 2]], share: f64) -> [f64; 2] {
    let last = line.len() - 1;
    let cell = ((share * last as f64) as usize).min(last - 1);
    let t = share * last as f64 - cell as f64;
    array::from_fn(|axis| {
        let at = |index: usize| line[index][axis];
        let (from, to) = (at(cell), at(cell + 1));
        let (before, after) = match (cell.checked_sub(1).map(at), (cell + 2 <= last).then(|| at(cell + 2))) {
            (Some(before), Some(after)) => (before, after),
            (Some(before), None) => (before, 3.0 * (to - from) + before),
            (None, Some(after)) => (3.0 * (from - to) + after, after),
            (None, None) => (2.0 * from - to, 2.0 * to - from),
        };
        let square = 2.0 * before - 5.0 * from + 4.0 * to - after;
        from + 0.5 * t * (to - before + t * (square + t * (3.0 * (from - to) + after - before)))
    })
}

impl Triangles {
    fn new(size: Size, vertices: Vec<Vertex>, closed: Option<usize>) -> Self {
        let Size { width, height } = size;
        let cells = |axis, side| 0..side - u32::from(closed != Some(axis));
        let of_cell = |(x, y): (u32, u32)| {
            let at = |right, down| (y + down) % height * width + (x + right) % width;
            [[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]
        };
        let is_used = |index: &u32| vertices[*index as usize].iter().all(|part| part.is_finite());
        let all = cells(1, height).flat_map(|y| cells(0, width).map(move |x| (x, y))).flat_map(of_cell);
        let indices: Vec<_> = all.filter(|corners| corners.iter().all(is_used)).collect();
        let [covered, shown] = [0, 2].map(|x| {
            let area = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|index| &vertices[index as usize][x..]);
                f64::from((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs()
            };
            indices.iter().map(area).sum::<f64>()
        });
        let digest = digest((size, closed, bytemuck::cast_slice::<_, u8>(&vertices)));
        Self { digest, vertices, indices, has_square_units: false, spread: covered / shown }
    }
}

impl PartialEq for Triangles {
    fn eq(&self, other: &Self) -> bool {
        (self.digest, self.has_square_units) == (other.digest, other.has_square_units)
    }
}

impl fmt::Debug for Triangles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Triangles({:x}, {})", self.digest, self.has_square_units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_spline_passes_through_its_points_without_a_kink(line in vec([0.0..1.0, 0.0..1.0], 2..12)) {
            for (point, share) in line.iter().zip(stops(line.len() as u32 - 1)) {
                let [before, at, after] = [-1e-6, 0.0, 1e-6].map(|step| spline(&line, share + step));
                for axis in 0..2 {
                    prop_assert!((at[axis] - point[axis]).abs() < 1e-9);
                    prop_assert!((before[axis] - 2.0 * at[axis] + after[axis]).abs() < 1e-8);
                }
            }
        }
    }
}
