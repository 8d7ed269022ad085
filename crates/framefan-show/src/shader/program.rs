//! A compiled shader of any dialect: what to draw into what, reading what.

use super::{
    arithmetic::Arithmetic,
    files::{Checked, Place, Problem},
};
use crate::shader::lex;
use framefan::{Parameter, Size};
use std::path::PathBuf;

/// The uniform buffer is rows of sixteen bytes. These come first, then one for each parameter:
/// size, time and time step; frame, pass, whether it is the last, and rate; mouse; date.
///
/// Preludes mix each row with a zero from a computed index. Mesa 22's lavapipe would otherwise compile
/// a shader that branches on a uniform anew for every draw, and lose 0.4 MB each time.
pub(super) const STANDARD_ROWS: usize = 4;
const MOST_PARAMETERS: usize = 256;
const MOST_IMAGES: usize = 32;
const MOST_PASSES: usize = 64;

#[derive(Default)]
pub(crate) struct Program {
    pub stages: Vec<Stage>,
    /// The picture is what the last one draws.
    pub passes: Vec<Pass>,
    pub buffers: Vec<Buffer>,
    pub inputs: Vec<Input>,
    pub parameters: Vec<Parameter>,
    /// Its `progress` runs to and fro by itself, unless that is set.
    pub is_transition: bool,
    /// Whether its origin is at the bottom left.
    pub is_opengl: bool,
    /// After which its time starts again from zero.
    pub period: Option<std::time::Duration>,
}

pub(crate) struct Stage {
    /// Draws six vertices. Without one, a triangle covers the target.
    pub vertex: Option<naga::Module>,
    pub fragment: naga::Module,
}

pub(crate) struct Pass {
    pub stage: usize,
    /// A buffer, or else the picture.
    pub target: Option<usize>,
    /// Each takes two bindings, a texture and a sampler, after the uniform buffer's.
    pub images: Vec<(Image, Sampling)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Image {
    Input(usize),
    Buffer(usize),
    /// Every channel is this many 255ths.
    Flat(u8),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub repeat: bool,
    pub nearest: bool,
    pub mipmap: bool,
}

/// Its rows run from the bottom, as in OpenGL.
#[derive(Default)]
pub(crate) struct Buffer {
    pub float: bool,
    pub persistent: bool,
    /// Expressions for its width and height, where they are not the canvas's.
    pub sides: [Option<String>; 2],
}

pub(crate) struct Input {
    pub name: String,
    /// What it shows unless it is set, and where the shader says so.
    pub file: Option<(PathBuf, Option<Place>)>,
    /// Whether it is fitted into the canvas, or keeps its own size.
    pub fitted: bool,
    /// Whether the shader sees it as OpenGL would: encoded, with straight alpha, bottom up.
    pub as_opengl: bool,
    /// For ISF's audio inputs: `wave` or `spectrum`.
    pub sound_row: Option<&'static str>,
}

impl Program {
    pub(super) fn check_limits(&self) -> Checked<()> {
        let images = self.passes.iter().map(|pass| pass.images.len()).max().unwrap_or(0);
        let counts = [
            ("parameters", self.parameters.len(), MOST_PARAMETERS),
            ("images", images, MOST_IMAGES),
            ("passes", self.passes.len(), MOST_PASSES),
        ];
        let past = counts.into_iter().find(|(_, count, limit)| count > limit);
        past.map_or(Ok(()), |(what, count, limit)| {
            Err(Problem::at(None, format!("it has {count} {what}, and the limit is {limit}")))
        })
    }

    pub(super) fn keeps_state(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.persistent)
    }
}

impl Buffer {
    /// `None` if an expression is malformed.
    pub(super) fn size(&self, canvas: Size, parameters: &[Parameter]) -> Option<Size> {
        let variable = |name: &str| match name {
            "WIDTH" => Some(canvas.width.into()),
            "HEIGHT" => Some(canvas.height.into()),
            _ => parameters.iter().find(|parameter| parameter.name == name).map(|parameter| parameter.value[0]),
        };
        let side = |expression: &Option<String>, otherwise: u32| {
            let Some(expression) = expression else { return Some(otherwise) };
            let value =
                Arithmetic { rest: &lex::generated(expression), whole: false, variable: &variable }.evaluate()?;
            Some((value as u32).clamp(1, Size::MAX_SIDE))
        };
        Some(Size::new(side(&self.sides[0], canvas.width)?, side(&self.sides[1], canvas.height)?))
    }
}

/// Checks a module. `place_of` finds an offset of the compiled text in the user's files.
pub(super) fn validate(module: &naga::Module, place_of: impl Fn(usize) -> Option<Place>) -> Checked<()> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map(drop).map_err(|error| {
        let narrowest = error.spans().filter_map(|(span, _)| span.to_range()).min_by_key(ExactSizeIterator::len);
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
        Problem::at(
            narrowest.and_then(|span| place_of(span.start)),
            causes.last().map(ToString::to_string).unwrap_or_default(),
        )
    })
}
