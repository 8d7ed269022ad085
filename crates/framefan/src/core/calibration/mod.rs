//! What lines a projector up with its surface and with its neighbours.

mod bourke;
mod lines;
mod lut;
mod mask;
mod mesh;
mod table;

pub use {lut::Lut, mask::Mask, mesh::Mesh};
pub(crate) use {lut::Stage, mask::MOST_POLYGON_POINTS, mesh::Vertex, table::Table};

use super::{Error, Result};
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    ops::RangeInclusive,
    str::FromStr,
};

const KELVINS: RangeInclusive<f64> = 2500.0..=12_000.0;
const NEUTRAL_KELVIN: f64 = 6500.0;
const GAMMAS: RangeInclusive<f64> = 1.0..=4.0;
const SHARES: RangeInclusive<f64> = 0.0..=1.0;

/// A projector's mesh, colour, blend and mask, on top of its [`Mapping`](crate::Mapping).
///
/// The picture is bent by the mesh before the mapping's corners are pulled. Its colour goes through
/// brightness and white point, then the LUT, then the blends and the mask. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub(crate) mesh: Option<Mesh>,
    pub(crate) mask: Option<Mask>,
    pub(crate) lut: Option<Lut>,
    /// Each with the gamma that it is encoded with.
    pub(crate) alpha_map: Option<(Mask, f64)>,
    pub(crate) beta_map: Option<(Mask, f64)>,
    pub(crate) blend_gamma: Option<f64>,
    pub(crate) black_lift: f64,
    pub(crate) brightness: f64,
    pub(crate) gains: [f64; 3],
    pub(crate) pattern: Pattern,
}

/// A picture for lining up, which an output shows in place of its canvas. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// The canvas.
    #[default]
    Off,
    /// Squares that belong to the canvas, so those of neighbours must coincide.
    Grid,
    /// Lines through the mesh's control points.
    Mesh,
    /// Steps from black to white, down the canvas.
    Ramp,
    /// For the white point.
    White,
    /// For the blend's gamma.
    Gray,
    /// For the black lift.
    Black,
    /// One primary.
    Red,
    /// One primary.
    Green,
    /// One primary.
    Blue,
}

impl Default for Calibration {
    fn default() -> Self {
        Self {
            mesh: None,
            mask: None,
            lut: None,
            alpha_map: None,
            beta_map: None,
            blend_gamma: None,
            black_lift: 0.0,
            brightness: 1.0,
            gains: [1.0; 3],
            pattern: Pattern::Off,
        }
    }
}

impl Calibration {
    /// One that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Bends the picture.
    pub fn mesh(self, mesh: impl Into<Option<Mesh>>) -> Self {
        Self { mesh: mesh.into(), ..self }
    }

    /// Keeps light off a part of the output.
    pub fn mask(self, mask: impl Into<Option<Mask>>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    /// Takes sRGB values to those that the projector is sent.
    pub fn lut(self, lut: impl Into<Option<Lut>>) -> Self {
        Self { lut: lut.into(), ..self }
    }

    /// A measured edge blend: the light is multiplied by the image's values to the power of `gamma`.
    pub fn alpha_map(self, image: Mask, gamma: f64) -> Self {
        Self { alpha_map: Some((image, gamma)), ..self }
    }

    /// A measured black lift: black gets the light of the image's values to the power of `gamma`.
    pub fn beta_map(self, image: Mask, gamma: f64) -> Self {
        Self { beta_map: Some((image, gamma)), ..self }
    }

    /// The projector's gamma, from 1 to 4, for blends to add up to even light. Without one it is taken to follow sRGB.
    pub fn blend_gamma(self, gamma: impl Into<Option<f64>>) -> Self {
        Self { blend_gamma: gamma.into(), ..self }
    }

    /// Raises black outside the blended edges to this level, from 0 to 0.5, to match the overlap's doubled black.
    pub fn black_lift(self, level: f64) -> Self {
        Self { black_lift: level, ..self }
    }

    /// Multiplies the light by a share from 0 to 1.
    pub fn brightness(self, brightness: f64) -> Self {
        Self { brightness, ..self }
    }

    /// Gives white a temperature from 2,500 to 12,000 K, by setting the [gains](Self::gains). 6,500 changes nothing.
    pub fn white_point(self, kelvin: f64) -> Self {
        let (wanted, neutral) = (black_body(kelvin), black_body(NEUTRAL_KELVIN));
        let gains = [0, 1, 2].map(|channel| wanted[channel] / neutral[channel]);
        let largest = if KELVINS.contains(&kelvin) { gains.into_iter().fold(0.0, f64::max) } else { f64::NAN };
        self.gains(gains.map(|gain| gain / largest))
    }

    /// Multiplies red, green and blue light by shares from 0 to 1.
    pub fn gains(self, gains: [f64; 3]) -> Self {
        Self { gains, ..self }
    }

    /// Shows a pattern in place of the canvas.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// Refuses values that are out of range. Adding an output does this too.
    pub fn check(&self) -> Result<()> {
        let maps = || self.alpha_map.iter().chain(&self.beta_map);
        let mut gammas = maps().map(|(_, gamma)| gamma).chain(&self.blend_gamma);
        let rules = [
            (maps().all(|(map, _)| map.table().is_some()), "an alpha or beta map is an image, not a polygon"),
            (gammas.all(|gamma| GAMMAS.contains(gamma)), "a blend's gamma is from 1 to 4, such as 2.2"),
            ((0.0..=0.5).contains(&self.black_lift), "the black lift is from 0 to 0.5, such as 0.04"),
            (SHARES.contains(&self.brightness), "the brightness is from 0 to 1"),
            (
                self.gains.iter().all(|gain| SHARES.contains(gain)),
                "the white point is from 2500 to 12000 kelvin, or three gains from 0 to 1",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::invalid(rule)))
    }

    /// Equal for equal calibrations, and `None` if it changes nothing.
    pub(crate) fn digest(&self) -> Option<u64> {
        // Tables print as their own digests.
        (*self != Self::default()).then(|| digest(format!("{self:?}")))
    }

    /// Whether its mesh says where each part of the picture goes, which leaves nothing to fit.
    pub(crate) fn places_picture(&self) -> bool {
        self.mesh.as_ref().is_some_and(|mesh| mesh.control_points().is_none())
    }

    pub(crate) fn tables(&self) -> [Option<&Table>; 4] {
        let [alpha, beta] = [&self.alpha_map, &self.beta_map].map(|map| map.as_ref().and_then(|(map, _)| map.table()));
        [self.lut.as_ref().map(|lut| &lut.table), self.mask.as_ref().and_then(Mask::table), alpha, beta]
    }
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// In linear sRGB, by Krystek's fit to the Planckian locus.
fn black_body(kelvin: f64) -> [f64; 3] {
    let quadratic = |[a, b, c]: [f64; 3]| a + kelvin * (b + kelvin * c);
    let u = quadratic([0.860_117_757, 1.541_182_54e-4, 1.286_412_12e-7])
        / quadratic([1.0, 8.424_202_35e-4, 7.081_451_63e-7]);
    let v = quadratic([0.317_398_726, 4.228_062_45e-5, 4.204_816_91e-8])
        / quadratic([1.0, -2.897_418_16e-5, 1.614_560_53e-7]);
    let (x, z) = (1.5 * u / v, (4.0 - u - 10.0 * v) / (2.0 * v));
    [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
        .map(|row| row[0] * x + row[1] + row[2] * z)
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match &*text.trim().to_ascii_lowercase() {
            "off" | "none" | "false" | "0" => Self::Off,
            "grid" | "true" | "1" => Self::Grid,
            "mesh" => Self::Mesh,
            "ramp" => Self::Ramp,
            "white" => Self::White,
            "gray" | "grey" => Self::Gray,
            "black" => Self::Black,
            "red" => Self::Red,
            "green" => Self::Green,
            "blue" => Self::Blue,
            _ => {
                let names = "grid, mesh, ramp, white, gray, black, red, green, blue or off";
                return Err(Error::invalid(format!("'{text:.80}' is not a pattern; choose {names}")));
            }
        })
    }
}
