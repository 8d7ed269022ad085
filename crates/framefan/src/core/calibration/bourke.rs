//! Paul Bourke's warp files: a kind, the columns and rows, and then a node on each line.

use super::{
    Mesh, Vertex,
    lines::{Line, lines},
    mesh::{MOST_NODES, check_size},
};
use crate::core::{Error, Result, Size};
use std::str::FromStr;

/// A node that rounding has put this far outside the picture is still used.
const ROUNDING: f32 = 1e-3;

impl FromStr for Mesh {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut lines = lines(text);
        let kind = lines.next().unwrap_or(Line { number: 1, text: "" });
        if !["1", "2"].contains(&kind.text) {
            return Err(kind.error("a warp file begins with 2, or with 1 for a polar mesh"));
        }
        let mut last = lines.next().unwrap_or(Line { text: "", ..kind });
        let [columns, rows] = last.numbers("the numbers of columns and rows")?;
        let size = Size::new(columns as u32, rows as u32);
        check_size(size, MOST_NODES, None).map_err(|cause| last.error(cause))?;
        let count = (size.width * size.height) as usize;
        let mut vertices = Vec::with_capacity(count);
        for line in lines {
            if vertices.len() == count {
                return Err(line.error(format!("a mesh of {size} has {count} nodes, and this is one more")));
            }
            let [x, y, u, v, level] = line.numbers("five numbers: x, y, u, v and the intensity")?;
            let is_used = level >= 0.0 && [u, v].iter().all(|share| (-ROUNDING..=1.0 + ROUNDING).contains(share));
            // The file counts upwards, and x and y from the middle.
            vertices.push([0.5 + x / 2.0, 0.5 - y / 2.0, u, 1.0 - v, if is_used { level.min(1.0) } else { f32::NAN }]);
            last = line;
        }
        if vertices.len() < count {
            return Err(last.error(format!("the file ends after {} of {count} nodes", vertices.len())));
        }
        let closed = (kind.text == "1").then(|| angular_axis(size, &vertices));
        Self::measured(size, vertices, closed, true)
    }
}

/// The ends of the axis that goes round lie side by side, and those of the other a radius apart.
fn angular_axis(size: Size, vertices: &[Vertex]) -> usize {
    let (columns, rows) = (size.width as usize, size.height as usize);
    let gap = |a: usize, b: usize| (vertices[a][0] - vertices[b][0]).hypot(vertices[a][1] - vertices[b][1]);
    let across = gap(rows / 2 * columns, rows / 2 * columns + columns - 1);
    usize::from(gap(columns / 2, (rows - 1) * columns + columns / 2) < across)
}
