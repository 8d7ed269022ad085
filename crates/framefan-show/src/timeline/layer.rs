//! A clip's layers as their author writes them. The comments on fields are also what editors show.

use super::{Value, recipe::Factory, value::parsed};
use framefan::{AnySource, BlendMode, Easing, Fit, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use std::{collections::BTreeMap, sync::Arc};

/// A source or a text, and its place in a clip's picture.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Layer {
    /// With a name, its values are state, such as `NAME.opacity`.
    pub name: Option<String>,
    /// Anything that a clip's `source` may be.
    pub source: Option<String>,
    /// A shader's parameters and input images.
    #[serde(default)]
    pub set: BTreeMap<String, Value>,
    /// A video's in point, in seconds.
    #[serde(rename = "in")]
    pub in_point: Option<f64>,
    /// A video's out point, in seconds.
    #[serde(rename = "out")]
    pub out_point: Option<f64>,
    /// What a video does at its end: `loop`, which is the default, `hold` or `clear`.
    pub end: Option<String>,
    /// The seconds for which a playlist shows each still. The default is 10.
    pub each: Option<f64>,
    /// The seconds that a playlist takes from one item to the next.
    pub fade: Option<f64>,
    /// A playlist's gl-transitions or ISF transition.
    pub transition: Option<String>,
    /// Plays a playlist in a new random order each round.
    pub shuffle: Option<bool>,
    /// Generates the frames between those of its videos and streams. The default is as the command line says.
    pub smooth: Option<bool>,
    /// Its sound's amplitude, from 0 to 1.
    pub volume: Option<f64>,
    /// Silences it.
    #[serde(default)]
    pub mute: bool,
    /// Left, top, width and height in canvas pixels. The default is the canvas, or a grid's next cell.
    pub rect: Option<[f64; 4]>,
    /// The part of the source that is used: left, top, width and height in its own pixels.
    pub crop: Option<[f64; 4]>,
    /// `fit`, `fill`, `stretch` or `1:1`. The default is `fit`, and `stretch` for a colour.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub fit: Option<Fit>,
    /// Degrees clockwise, about its centre.
    pub rotate: Option<f64>,
    /// From 0 to 1.
    pub opacity: Option<f64>,
    /// `normal`, `add`, `multiply` or `screen`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub mode: Option<BlendMode>,
    /// A source that is stretched over it. White shows it, and black or transparent hides it.
    pub mask: Option<String>,
    /// ISF or Shadertoy filters, applied in turn.
    #[serde(default)]
    pub effects: Vec<Effect>,
    /// Its values at some of the clip's seconds.
    #[serde(default)]
    pub keyframes: Vec<Keyframe>,
    /// Written in its corner. It may have `{names}`, as `text` may.
    pub label: Option<String>,
    /// What a tile shows while it is enlarged, such as a camera's larger stream.
    pub focus_source: Option<String>,
    /// A source that stands in while its own fails.
    pub fallback: Option<String>,
    /// Starts its source with the clip, even if other layers or clips have the same one.
    #[serde(default)]
    pub restart: bool,
    /// Keeps its source playing while it is not seen, so that it is there at once.
    #[serde(default)]
    pub keep_running: bool,
    /// Text in place of a source. `{clock}`, `{date}` and `{NAME}` stand for the calendar and for state.
    pub text: Option<String>,
    /// A UTF-8 file that is shown, and followed as it is saved. In `text` it is `{file}`.
    pub text_file: Option<String>,
    /// A family's name, or the path of a font file.
    pub font: Option<String>,
    /// The font's size in canvas pixels. The default is a twentieth of the canvas's height.
    pub size: Option<f64>,
    /// Takes the family's bold face.
    pub bold: Option<bool>,
    /// The text's colour, such as `#ffffff`.
    #[serde(alias = "colour")]
    pub color: Option<String>,
    /// `left`, `center` or `right`.
    pub align: Option<String>,
    /// `top`, `middle` or `bottom`.
    pub valign: Option<String>,
    /// Breaks lines that are too long. The default is true.
    pub wrap: Option<bool>,
    /// Makes the font smaller until the text fits.
    pub shrink: Option<bool>,
    /// The outline's width in canvas pixels.
    pub outline: Option<f64>,
    /// The outline's colour. The default is black.
    #[serde(alias = "outline_colour")]
    pub outline_color: Option<String>,
    /// The colour of a backing box, which fills `rect` or else lies behind the text alone.
    pub background: Option<String>,
    /// Canvas pixels between the text and its box's edge.
    pub padding: Option<f64>,
    /// Makes it a ticker that moves so many pixels a second to the left, or with less than 0 to the right.
    pub scroll: Option<f64>,
    #[serde(skip)]
    pub(super) factory: Option<Factory>,
}

/// A shader that filters a layer.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a path in quotes, or a table such as { source = \"grade.fs\", set = { amount = 1 } }")]
#[non_exhaustive]
pub enum Effect {
    /// Its path.
    Path(String),
    /// Its path, with settings.
    #[non_exhaustive]
    WithSettings {
        /// Its path.
        source: String,
        /// Its parameters and further input images.
        #[serde(default)]
        set: BTreeMap<String, Value>,
    },
}

/// Some of a layer's values at one time. Between two that have the same value, it glides.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Keyframe {
    /// The clip's second.
    pub at: Option<f64>,
    /// Of the way to it: `linear`, `in`, `out` or `in-out`, which is the default.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub ease: Option<Easing>,
    /// As the layer's.
    pub opacity: Option<f64>,
    /// As the layer's.
    pub rect: Option<[f64; 4]>,
    /// As the layer's.
    pub crop: Option<[f64; 4]>,
    /// As the layer's.
    pub rotate: Option<f64>,
    /// As the layer's.
    pub volume: Option<f64>,
    /// As a text layer's.
    pub size: Option<f64>,
    /// As a text layer's.
    #[serde(alias = "colour")]
    pub color: Option<String>,
    /// As a text layer's.
    pub background: Option<String>,
}

impl Layer {
    /// A layer of anything that [`open`](crate::open) takes.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..Self::default() }
    }

    /// A layer of [`text`](Self::text).
    pub fn from_text(template: impl Into<String>) -> Self {
        Self { text: Some(template.into()), ..Self::default() }
    }

    /// A layer of the program's own source, as for [`Clip::from_fn`](super::Clip::from_fn). Its clones have the same source.
    pub fn from_fn<S: Into<AnySource>>(make: impl Fn() -> Result<S> + Send + Sync + 'static) -> Self {
        Self { factory: Some(Factory(Arc::new(move || make().map(Into::into)))), ..Self::default() }
    }

    /// Sets [`name`](Self::name).
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets [`rect`](Self::rect).
    pub fn rect(self, rect: [f64; 4]) -> Self {
        Self { rect: Some(rect), ..self }
    }

    /// Sets [`opacity`](Self::opacity).
    pub fn opacity(self, opacity: f64) -> Self {
        Self { opacity: Some(opacity), ..self }
    }

    /// Sets [`label`](Self::label).
    pub fn label(self, template: impl Into<String>) -> Self {
        Self { label: Some(template.into()), ..self }
    }

    /// Adds to [`effects`](Self::effects).
    pub fn effect(mut self, path: impl Into<String>) -> Self {
        self.effects.push(Effect::Path(path.into()));
        self
    }

    /// The path of its font, if that is a file.
    pub(super) fn font_file(&self) -> Option<&str> {
        self.font.as_deref().filter(|font| crate::base::has_extension(font.as_ref(), &["ttf", "otf", "ttc", "otc"]))
    }
}

impl Effect {
    pub(super) fn parts(&self) -> (&str, &BTreeMap<String, Value>) {
        static NONE: BTreeMap<String, Value> = BTreeMap::new();
        match self {
            Self::Path(path) => (path, &NONE),
            Self::WithSettings { source, set } => (source, set),
        }
    }
}

impl Keyframe {
    /// One with no values yet.
    pub fn new(seconds: f64) -> Self {
        Self { at: Some(seconds), ..Self::default() }
    }
}
