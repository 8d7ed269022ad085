//! Changes that commands make to how outputs are lined up.

use crate::core::{Calibration, Error, Mapping, Mask, Mesh, Pattern, Result, Size};
use serde::Serialize;

/// Each setting, with what it takes.
const SETTINGS: &[(&str, &str)] = &[
    ("corners", "the x and y of four corners"),
    ("corner", "a corner's number from 1 to 4, and its x and y"),
    ("mesh", "columns and rows such as 5x3, rows of points in brackets, or off"),
    ("point", "a control point's column and row from 1, and its x and y"),
    ("blend", "the canvas pixels of the left, top, right and bottom edges"),
    ("blend_gamma", "a number, or off"),
    ("black_lift", "a number"),
    ("brightness", "a number"),
    ("white_point", "a temperature in kelvin, or three gains"),
    ("mask", "the x and y of a polygon's points, or on or off"),
    ("lut", "on or off"),
    ("pattern", "a pattern's name"),
    ("reset", "no value"),
];

/// What [`Command::adjust`](crate::Command::adjust) has changed about an output. Sent again in
/// their order, a state's adjustments give the same picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Adjustment {
    /// The output's name.
    pub output: String,
    /// The setting's. A `corner` is told as all `corners`, and a `point` as the whole `mesh`.
    pub name: String,
    /// As the command takes it.
    pub value: String,
    #[serde(skip)]
    change: Change,
}

#[derive(Clone, Debug, PartialEq)]
enum Change {
    Corners([[f64; 2]; 4]),
    Mesh(Option<Mesh>),
    /// In shares of the crop.
    Blend([f64; 4]),
    BlendGamma(Option<f64>),
    BlackLift(f64),
    Brightness(f64),
    Gains([f64; 3]),
    Mask(Option<Mask>),
    NoLut,
    Pattern(Pattern),
    /// Takes back the adjustments of its name, or with `reset` all.
    Undo,
}

/// How an output is lined up.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Alignment {
    pub mapping: Mapping,
    pub calibration: Calibration,
}

/// An output that can be adjusted, as its owner has set it up.
#[derive(Clone)]
pub(crate) struct Adjustable {
    pub name: String,
    pub canvas: Size,
    pub alignment: Alignment,
}

impl Adjustment {
    /// It fails if `output` could not show it, on top of the adjustments that are `known`.
    pub(crate) fn new(output: &Adjustable, known: &[Self], name: &str, text: &str) -> Result<Self> {
        let Some(&(name, takes)) = SETTINGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
            let names: Vec<_> = SETTINGS.iter().map(|(name, _)| *name).collect();
            return Err(Error::invalid(format!("'{name:.80}' cannot be adjusted; there is {}", names.join(", "))));
        };
        let mut now = output.alignment.adjusted(&output.name, known);
        let change = Change::parse(name, &text.trim().to_ascii_lowercase(), &now, output.canvas)?;
        let change = change.ok_or_else(|| Error::invalid(format!("{name} takes {takes}")))?;
        now.apply(&change);
        now.check()?;
        let grid = now.calibration.mesh.as_ref().and_then(Mesh::control_points);
        // As a show file has them.
        let (name, value) = match (&change, grid) {
            (Change::Corners(corners), _) => ("corners", format!("{corners:?}")),
            (Change::Mesh(_), Some((size, points))) => {
                ("mesh", format!("{:?}", Vec::from_iter(points.chunks(size.width as usize))))
            }
            _ => (name, format!("{:.4000}", text.trim())),
        };
        Ok(Self { output: output.name.clone(), name: name.to_owned(), value, change })
    }

    /// Adds it in place of those that it overrides.
    pub(crate) fn add_to(&self, known: &mut Vec<Self>) {
        known.retain(|other| other.output != self.output || (other.name != self.name && self.name != "reset"));
        known.extend((self.change != Change::Undo).then(|| self.clone()));
    }

    /// Whether its owner's change from `old` to `new` sets what it has set.
    pub(crate) fn is_overridden(&self, old: &Alignment, new: &Alignment) -> bool {
        let (was, is) = (&old.calibration, &new.calibration);
        match self.change {
            Change::Corners(_) => old.mapping.quad() != new.mapping.quad(),
            Change::Mesh(_) => was.mesh != is.mesh,
            Change::Blend(_) => old.mapping.blends() != new.mapping.blends() || !old.mapping.has_crop_of(&new.mapping),
            Change::BlendGamma(_) => was.blend_gamma != is.blend_gamma,
            Change::BlackLift(_) => was.black_lift != is.black_lift,
            Change::Brightness(_) => was.brightness != is.brightness,
            Change::Gains(_) => was.gains != is.gains,
            Change::Mask(_) => was.mask != is.mask,
            Change::NoLut => was.lut != is.lut,
            Change::Pattern(_) => was.pattern != is.pattern,
            Change::Undo => false,
        }
    }
}

impl Change {
    /// `None` if the text has the wrong form.
    fn parse(name: &str, text: &str, now: &Alignment, canvas: Size) -> Result<Option<Self>> {
        let parts = text
            .split(|letter: char| letter.is_whitespace() || ",x[]".contains(letter))
            .filter(|part| !part.is_empty());
        let numbers: Vec<f64> = parts.map(|part| part.parse().unwrap_or(f64::NAN)).collect();
        let (is_on, is_off) = (["on", "true", "1"].contains(&text), ["off", "false", "0", "none"].contains(&text));
        let is_count = |number: f64| number >= 1.0 && number.fract() == 0.0;
        let pairs = |numbers: &[f64]| numbers.len().is_multiple_of(2).then(|| numbers.as_chunks::<2>().0.to_vec());
        Ok(Some(match (name, &numbers[..]) {
            ("reset", _) => Self::Undo,
            ("pattern", _) => Self::Pattern(text.parse()?),
            ("lut" | "mask", _) if is_on => Self::Undo,
            ("lut", _) if is_off => Self::NoLut,
            ("mask", _) if is_off => Self::Mask(None),
            ("mesh", _) if is_off => Self::Mesh(None),
            ("blend_gamma", _) if is_off => Self::BlendGamma(None),
            _ if numbers.iter().any(|number| !number.is_finite()) => return Ok(None),
            ("corners", &[a, b, c, d, e, f, g, h]) => Self::Corners([[a, b], [c, d], [e, f], [g, h]]),
            ("corner", &[number, x, y]) if is_count(number) && number <= 4.0 => {
                let mut corners = now.mapping.quad().map(|corner| corner.map(|part| (part * 1e6).round() / 1e6));
                corners[number as usize - 1] = [x, y];
                Self::Corners(corners)
            }
            ("mesh", &[columns, rows]) if is_count(columns) && is_count(rows) => {
                let mesh = now.calibration.mesh.clone().unwrap_or_else(Mesh::flat);
                Self::Mesh(Some(mesh.resampled(Size::new(columns as u32, rows as u32))?))
            }
            ("mesh", all) => {
                let rows = text.replace(char::is_whitespace, "").matches("]]").count();
                let Some(points) = pairs(all).filter(|_| rows > 0) else { return Ok(None) };
                Self::Mesh(Some(Mesh::grid(((points.len() / rows) as u32, rows as u32), points)?))
            }
            ("point", &[column, row, x, y]) if is_count(column) && is_count(row) => Self::Mesh(Some(with_point(
                now.calibration.mesh.as_ref(),
                [column, row].map(|count| count as u32 - 1),
                [x, y],
            )?)),
            ("blend", &[left, top, right, bottom]) => {
                let crop = now.mapping.region(canvas).size;
                let (width, height) = (f64::from(crop.width), f64::from(crop.height));
                Self::Blend([left / width, top / height, right / width, bottom / height])
            }
            ("blend_gamma", &[gamma]) => Self::BlendGamma(Some(gamma)),
            ("black_lift", &[level]) => Self::BlackLift(level),
            ("brightness", &[share]) => Self::Brightness(share),
            ("white_point", &[kelvin]) => Self::Gains(Calibration::new().white_point(kelvin).gains),
            ("white_point", &[red, green, blue]) => Self::Gains([red, green, blue]),
            ("mask", all) => return pairs(all).map(|points| Ok(Self::Mask(Some(Mask::polygon(points)?)))).transpose(),
            _ => return Ok(None),
        }))
    }
}

fn with_point(mesh: Option<&Mesh>, [column, row]: [u32; 2], point: [f64; 2]) -> Result<Mesh> {
    let lacking = || Error::invalid("the output has no control points; adjust its mesh to a size such as 3x3");
    let (size, points) = mesh.and_then(Mesh::control_points).ok_or_else(lacking)?;
    if column >= size.width || row >= size.height {
        return Err(Error::invalid(format!("there is no such point in a mesh of {size}")));
    }
    let mut points = points.to_vec();
    points[(row * size.width + column) as usize] = point;
    Mesh::grid(size, points)
}

impl Alignment {
    /// With those of the adjustments that are the output's.
    pub(crate) fn adjusted(&self, output: &str, adjustments: &[Adjustment]) -> Self {
        let mut adjusted = self.clone();
        adjustments.iter().filter(|own| own.output == output).for_each(|own| adjusted.apply(&own.change));
        adjusted
    }

    /// Whether it does more than crop.
    pub(crate) fn needs_warp(&self) -> bool {
        self.mapping.needs_warp() || self.calibration != Calibration::new()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.mapping.check().and(self.calibration.check())
    }

    fn apply(&mut self, change: &Change) {
        let Self { mapping, calibration } = self;
        match change.clone() {
            Change::Corners(corners) => *mapping = mapping.corners(corners),
            Change::Mesh(mesh) => calibration.mesh = mesh,
            Change::Blend([left, top, right, bottom]) => *mapping = mapping.blend(left, top, right, bottom),
            Change::BlendGamma(gamma) => calibration.blend_gamma = gamma,
            Change::BlackLift(level) => calibration.black_lift = level,
            Change::Brightness(share) => calibration.brightness = share,
            Change::Gains(gains) => calibration.gains = gains,
            Change::Mask(mask) => calibration.mask = mask,
            Change::NoLut => calibration.lut = None,
            Change::Pattern(pattern) => calibration.pattern = pattern,
            Change::Undo => {}
        }
    }
}
