//! A cue of a show's cue list, as it is written.

use super::{OscMessage, Value};
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;

/// A step of the cue list, which `next` fires.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cue {
    /// What the operator calls it. The default is its number, from 1.
    pub name: Option<String>,
    /// The clip that it goes to. `black` is there even if the file has none. With none, the cue only sets state.
    pub clip: Option<String>,
    /// The second at which that clip is entered.
    #[serde(default)]
    pub at: f64,
    /// The transition's length in seconds. The default is the show's, or 1 with a `transition`.
    pub fade: Option<f64>,
    /// The path of a gl-transitions or ISF transition.
    pub transition: Option<String>,
    /// The seconds from `next` until it begins.
    #[serde(default)]
    pub wait: f64,
    /// Fires the cue after it by itself: so many seconds after it has begun, or with `end` as its clip ends.
    pub follow: Option<Value>,
    /// The state that it sets.
    #[serde(default)]
    pub state: BTreeMap<String, Value>,
    /// The messages that it sends as it begins.
    #[serde(default)]
    pub osc: Vec<OscMessage>,
}

impl Cue {
    /// `index` is its place in the list.
    pub(super) fn title(&self, index: usize) -> String {
        self.name.clone().unwrap_or_else(|| (index + 1).to_string())
    }

    /// One that goes to a clip.
    pub fn new(clip: impl Into<String>) -> Self {
        Self { clip: Some(clip.into()), ..Self::default() }
    }
}
