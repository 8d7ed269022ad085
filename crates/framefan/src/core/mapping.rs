use crate::core::{Error, Fit, Layout, Rect, Result, Size};

/// Shares are held in fixed point, so that outputs with equal mappings share one picture.
const WHOLE: f64 = (1 << 24) as f64;
const UNIT_SQUARE: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
/// How far outside its output a corner may lie, in the output's own sizes.
pub(super) const FURTHEST_CORNER: f64 = 10.0;

/// Takes points, as columns of x, y and 1, to others.
pub(crate) type Projection = [[f64; 3]; 3];

/// Which part of the canvas an output shows, and how: cropped, blended at the edges, turned,
/// mirrored, [fitted](Fit) and warped, in that order.
///
/// Lengths are shares from 0 to 1, so a mapping holds for any canvas and output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mapping {
    /// Left, top, right and bottom.
    crop: Option<[i64; 4]>,
    blend: [i64; 4],
    degrees: i32,
    mirror: bool,
    corners: Option<[[i64; 2]; 4]>,
}

/// Not a number becomes a value that [`Mapping::check`] refuses.
fn fixed(share: f64) -> i64 {
    if share.is_nan() { i64::MIN } else { (share * WHOLE).round() as i64 }
}

fn share(fixed: i64) -> f64 {
    fixed as f64 / WHOLE
}

impl Mapping {
    /// The whole canvas, as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows only this part of the canvas, rounded to whole pixels.
    pub fn crop(self, left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { crop: Some([left, top, left + width, top + height].map(fixed)), ..self }
    }

    /// Fades these shares of the crop out towards its edges. Two projectors that overlap by that
    /// much add up to even light.
    pub fn blend(self, left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self { blend: [left, top, right, bottom].map(fixed), ..self }
    }

    /// Turns the picture clockwise by a multiple of 90 degrees.
    pub fn rotate(self, degrees: i32) -> Self {
        Self { degrees: degrees.rem_euclid(360), ..self }
    }

    /// Swaps left and right, as for rear projection.
    pub fn mirror(self, mirror: bool) -> Self {
        Self { mirror, ..self }
    }

    /// Pulls the output's corners to these points in it, clockwise from the top left, in perspective.
    pub fn corners(self, corners: [[f64; 2]; 4]) -> Self {
        Self { corners: (corners != UNIT_SQUARE).then(|| corners.map(|corner| corner.map(fixed))), ..self }
    }

    /// Refuses a mapping that cannot be shown. Adding an output does this too.
    pub fn check(&self) -> Result<()> {
        let inside = |shares: [i64; 4]| shares.iter().all(|&part| (0.0..=1.0).contains(&share(part)));
        let quad = self.quad();
        let turns_right = |index: usize| {
            let [a, b, c] = [0, 1, 2].map(|step| quad[(index + step) % 4]);
            (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) > 1e-6
        };
        Err(Error::invalid(match self.crop {
            Some(crop) if !inside(crop) || crop[0] >= crop[2] || crop[1] >= crop[3] => {
                "the crop must lie inside the canvas, and not be empty"
            }
            _ if !inside(self.blend) => "an edge blend must be from nothing to the whole of the crop",
            _ if self.degrees % 90 != 0 => {
                "the rotation must be 0, 90, 180 or 270 degrees; use corners for other angles"
            }
            _ if quad.as_flattened().iter().any(|part| part.abs() > FURTHEST_CORNER) => {
                "corners are shares of the output, such as [0.02, 0.0], not pixels"
            }
            _ if !(0..4).all(turns_right) => "the corners must make a convex shape, clockwise from the top left",
            _ => return Ok(()),
        }))
    }

    /// The size of what it shows of `canvas`, before that is fitted into an output.
    pub fn size(&self, canvas: Size) -> Size {
        self.turned(self.region(canvas).size)
    }

    pub(crate) fn turned(&self, size: Size) -> Size {
        if self.degrees % 180 == 0 { size } else { Size::new(size.height, size.width) }
    }

    pub(crate) fn region(&self, canvas: Size) -> Rect {
        let Some([left, top, right, bottom]) = self.crop else { return Rect::all(canvas) };
        let span = |from: i64, to: i64, side: u32| {
            let [from, to] = [from, to].map(|edge| (share(edge) * f64::from(side)).round() as u32);
            let from = from.min(side - 1);
            (from, to.clamp(from + 1, side) - from)
        };
        let (x, width) = span(left, right, canvas.width);
        let (y, height) = span(top, bottom, canvas.height);
        Rect { x, y, size: Size::new(width, height) }
    }

    /// Whether it does more than crop.
    pub(crate) fn needs_warp(&self) -> bool {
        Self { crop: None, ..*self } != Self::default()
    }

    pub(crate) fn has_crop_of(&self, other: &Self) -> bool {
        self.crop == other.crop
    }

    pub(crate) fn blends(&self) -> [f64; 4] {
        self.blend.map(share)
    }

    pub(crate) fn quad(&self) -> [[f64; 2]; 4] {
        self.corners.map_or(UNIT_SQUARE, |corners| corners.map(|corner| corner.map(share)))
    }

    /// From shares of the output to where the corners pull them.
    pub(crate) fn warp(&self) -> Projection {
        let [a, b, c, d] = self.quad();
        let [skew, across, down] =
            [[0, 1].map(|i| a[i] - b[i] + c[i] - d[i]), [0, 1].map(|i| b[i] - c[i]), [0, 1].map(|i| d[i] - c[i])];
        let cross = |p: [f64; 2], q: [f64; 2]| p[0] * q[1] - p[1] * q[0];
        let (g, h) = (cross(skew, down) / cross(across, down), cross(across, skew) / cross(across, down));
        let row = |i: usize| [b[i] - a[i] + g * b[i], d[i] - a[i] + h * d[i], a[i]];
        [row(0), row(1), [g, h, 1.0]]
    }

    /// The other way.
    pub(crate) fn unwarp(&self) -> Projection {
        let warp = self.warp();
        // The adjugate is the inverse up to a factor, which a projection does not mind.
        let at = |row: usize, column: usize| warp[row % 3][column % 3];
        std::array::from_fn(|i| {
            std::array::from_fn(|j| at(j + 1, i + 1) * at(j + 2, i + 2) - at(j + 1, i + 2) * at(j + 2, i + 1))
        })
    }

    /// From unwarped shares of the output to shares of the crop.
    pub(crate) fn unfit(&self, layout: Layout) -> Projection {
        let [(x_scale, x_shift), (y_scale, y_shift)] = [layout.x, layout.y].map(|axis| {
            let scaled = f64::from(axis.scaled);
            (f64::from(axis.output) / scaled, (f64::from(axis.crop()) - f64::from(axis.border())) / scaled)
        });
        let flipped = |[x, y, shift]: [f64; 3]| [-x, -y, 1.0 - shift];
        let (across, mut down) = ([x_scale, 0.0, x_shift], [0.0, y_scale, y_shift]);
        let mut across = if self.mirror { flipped(across) } else { across };
        for _ in 0..self.degrees / 90 {
            (across, down) = (down, flipped(across));
        }
        [across, down, [0.0, 0.0, 1.0]]
    }

    /// The shares of the canvas that an output shows at `position`, or the nearest that it shows.
    pub(crate) fn canvas_point(&self, canvas: Size, output: Size, fit: Fit, position: [f64; 2]) -> [f32; 2] {
        let project = |[x, y]: [f64; 2], by: Projection| {
            let [x, y, w] = by.map(|row| row[0] * x + row[1] * y + row[2]);
            [x / w, y / w]
        };
        let shares = [position[0] / f64::from(output.width), position[1] / f64::from(output.height)];
        let point =
            [self.unwarp(), self.unfit(Layout::new(self.size(canvas), output, fit))].into_iter().fold(shares, project);
        let crop = self.crop.map_or([0.0, 0.0, 1.0, 1.0], |crop| crop.map(share));
        [0, 1].map(|axis| (crop[axis] + point[axis].clamp(0.0, 1.0) * (crop[axis + 2] - crop[axis])) as f32)
    }
}
