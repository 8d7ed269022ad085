//! A stack of layers, checked and ready to open.

use super::{grid::Tiling, input::InputPlan, values::Track};
use crate::{
    base::{has_extension, is_url, without_secrets},
    shader::{Filter, is_shader},
    text::{Template, TextStyle},
};
use framefan::{Parameter, Size};
use std::{
    ffi::OsStr,
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StackPlan {
    pub canvas: Size,
    /// The lowest first.
    pub layers: Vec<Arc<LayerPlan>>,
    pub tiling: Option<Tiling>,
    /// The clip's state that templates read.
    pub state: Vec<Parameter>,
    /// In seconds, if the clip gives one.
    pub duration: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayerPlan {
    /// With one, its values are state.
    pub name: Option<String>,
    /// What the health calls it.
    pub title: String,
    pub content: Content,
    pub tracks: Vec<Track>,
    /// Its place among the grid's tiles.
    pub tile: Option<usize>,
    pub label: Option<Template>,
    pub mask: Option<InputPlan>,
    pub effects: Vec<Filter>,
    /// What it shows while it is in focus.
    pub enlarged: Option<InputPlan>,
    pub fallback: Option<InputPlan>,
    /// Even while it is not seen.
    pub keeps_running: bool,
    pub smooths: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Source(InputPlan),
    Text(Box<TextPlan>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextPlan {
    pub template: Template,
    pub file: Option<PathBuf>,
    pub style: TextStyle,
}

impl StackPlan {
    pub(crate) const MOST_LAYERS: usize = 256;

    /// The state that is its own: each named layer's values, and a grid's focus.
    pub(crate) fn own_state(&self) -> impl Iterator<Item = Parameter> {
        let of_layers = self.layers.iter().flat_map(|layer| {
            layer.prefix().into_iter().flat_map(|prefix| {
                layer
                    .tracks
                    .iter()
                    .filter(|track| layer.offers(&track.written))
                    .map(move |track| prefixed(&prefix, track.written.clone()))
            })
        });
        self.tiling.iter().map(|tiling| tiling.focus.clone()).chain(of_layers)
    }

    /// Whether a state is its own, or the parameter of a shader in a layer.
    pub(crate) fn owns(&self, name: &str) -> bool {
        let is_of = |layer: &str| name.strip_prefix(layer).is_some_and(|rest| rest.starts_with('.'));
        self.tiling.as_ref().is_some_and(|tiling| tiling.focus.name == name)
            || self.layers.iter().any(|layer| layer.name.as_deref().is_some_and(is_of))
    }

    /// Whether a state may be the parameter of a shader or a show in a layer, which is known only once that is open.
    pub(crate) fn may_have(&self, name: &str) -> bool {
        let is_show = |source: &InputPlan| has_extension(source.source.as_ref(), &["toml"]);
        let has_more = |layer: &LayerPlan| {
            !layer.effects.is_empty()
                || layer.source().is_some_and(|own| is_shader(own.source.as_ref()) || is_show(own))
        };
        self.layers
            .iter()
            .any(|layer| layer.prefix().is_some_and(|prefix| name.starts_with(&prefix)) && has_more(layer))
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &InputPlan> {
        self.layers.iter().flat_map(|layer| {
            layer.source().into_iter().chain([&layer.mask, &layer.enlarged, &layer.fallback].into_iter().flatten())
        })
    }
}

/// Its numbers are finite.
impl Eq for StackPlan {}

impl Hash for StackPlan {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.layers.iter().for_each(|layer| layer.title.hash(state));
    }
}

impl LayerPlan {
    pub(crate) fn new(title: String, content: Content, tracks: Vec<Track>) -> Self {
        Self {
            name: None,
            title,
            content,
            tracks,
            tile: None,
            label: None,
            mask: None,
            effects: Vec::new(),
            enlarged: None,
            fallback: None,
            keeps_running: false,
            smooths: None,
        }
    }

    pub(crate) fn source(&self) -> Option<&InputPlan> {
        if let Content::Source(source) = &self.content { Some(source) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&TextPlan> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    /// Text has no sound.
    pub(super) fn offers(&self, value: &Parameter) -> bool {
        self.text().is_none() || !["volume", "mute"].contains(&&*value.name)
    }

    pub(crate) fn state_names(&self) -> impl Iterator<Item = &str> {
        self.text().map(|text| &text.template).into_iter().chain(&self.label).flat_map(Template::state_names)
    }

    /// What the names of its state begin with.
    pub(super) fn prefix(&self) -> Option<String> {
        self.name.as_ref().map(|name| format!("{name}."))
    }
}

/// A short name for a source, with no secret in it.
pub(crate) fn title_of(source: &OsStr) -> String {
    let text = source.to_string_lossy();
    let safe = without_secrets(&text);
    Path::new(source)
        .file_name()
        .filter(|_| safe == text && !is_url(&text))
        .map_or(safe, |name| name.display().to_string())
}

pub(super) fn prefixed(prefix: &str, mut parameter: Parameter) -> Parameter {
    parameter.name.insert_str(0, prefix);
    parameter
}
