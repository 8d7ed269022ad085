//! A scene's passes as plain data, which the engine and browser pages both carry out.

use super::{dial::Dial, mountains::Mountains};
use framefan::Size;
use serde::Serialize;

/// A vertex and a fragment entry of one WGSL text, which follows the engine's common WGSL.
pub(crate) struct Program {
    pub wgsl: &'static str,
    pub entries: [&'static str; 2],
    /// Covers what is below by its alpha, so that with an alpha of zero it adds light.
    pub blends: bool,
    /// Whether it draws into [`Format::Light`], or else into the picture.
    pub onto_light: bool,
    pub takes_mesh: bool,
}

/// What a plan is made for. It holds until this changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Setting {
    pub size: Size,
    /// The digits of the frame number, with zeros in front.
    pub number_length: u32,
}

#[derive(Default, Serialize)]
pub(crate) struct Plan {
    pub textures: Vec<Texture>,
    pub uniforms: Vec<Uniform>,
    pub passes: Vec<Pass>,
}

#[derive(Serialize)]
pub(crate) struct Texture {
    pub size: Size,
    pub format: Format,
    /// Empty if passes draw it.
    #[serde(skip)]
    pub texels: Vec<u8>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Half floats, since light adds up far past white before it is tone-mapped.
    Light,
    /// One byte.
    Coverage,
}

#[derive(Default, Serialize)]
pub(crate) struct Uniform {
    pub values: Vec<f32>,
    /// The values that change, by index.
    pub dials: Vec<(usize, Dial)>,
}

#[derive(Serialize)]
pub(crate) struct Pass {
    /// A texture, or else the picture.
    pub target: Option<usize>,
    /// Without one, the target keeps what it has.
    pub clear: Option<[f64; 4]>,
    pub draws: Vec<Draw>,
}

#[derive(Serialize)]
pub(crate) struct Draw {
    pub program: usize,
    pub vertices: u32,
    /// Numbered from zero.
    pub bindings: Vec<Binding>,
    pub mesh: Option<Mountains>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", content = "index", rename_all = "lowercase")]
pub(crate) enum Binding {
    Uniform(usize),
    Texture(usize),
    Bilinear,
}

impl Program {
    pub(crate) const fn new(wgsl: &'static str, entries: [&'static str; 2]) -> Self {
        Self { wgsl, entries, blends: false, onto_light: false, takes_mesh: false }
    }

    pub(super) const fn blending(self) -> Self {
        Self { blends: true, ..self }
    }

    pub(super) const fn onto_light(self) -> Self {
        Self { onto_light: true, ..self }
    }
}

impl Setting {
    pub(crate) fn new(size: Size, number: u64) -> Self {
        Self { size, number_length: number.max(100_000).ilog10() + 1 }
    }
}

impl Plan {
    pub(crate) fn texture(&mut self, size: Size, format: Format, texels: Vec<u8>) -> usize {
        self.textures.push(Texture { size, format, texels });
        self.textures.len() - 1
    }

    pub(crate) fn uniform(&mut self, values: impl Into<Vec<f32>>, dials: impl Into<Vec<(usize, Dial)>>) -> Binding {
        self.uniforms.push(Uniform { values: values.into(), dials: dials.into() });
        Binding::Uniform(self.uniforms.len() - 1)
    }

    /// Adds a pass that starts from transparent black.
    pub(crate) fn pass(&mut self, target: Option<usize>, draws: impl Into<Vec<Draw>>) -> &mut Pass {
        self.passes.push_mut(Pass { target, clear: Some([0.0; 4]), draws: draws.into() })
    }
}

impl Draw {
    pub(crate) fn new(program: usize, vertices: u32, bindings: impl Into<Vec<Binding>>) -> Self {
        Self { program, vertices, bindings: bindings.into(), mesh: None }
    }
}
