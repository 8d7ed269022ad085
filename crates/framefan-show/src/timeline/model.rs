//! A show as its author writes it. The comments on fields are also what editors show.

use super::{
    Cue, Layer, Output, VERSION, Value,
    recipe::Factory,
    value::{Names, names, parsed},
};
use crate::layers::Grid;
use framefan::{AnySource, Rate, Result, Size};
use schemars::JsonSchema;
use serde::Deserialize;
use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

/// A Framefan show: a timeline of linked clips, and the outputs that show it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Show {
    /// The version of the format.
    #[schemars(required, with = "u32", range(min = 1, max = 2))]
    pub(crate) version: Option<u32>,
    /// The size that the show is drawn at. The default is 1920x1080.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub canvas: Option<Size>,
    /// The frame rate. The default is the display's.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<Value>", skip_serializing)]
    pub fps: Option<Rate>,
    /// Draws in 16-bit floats and dithers each output, so that dark fades and edge blends show no bands.
    #[serde(default)]
    pub deep_color: bool,
    /// Keeps Escape, Q and closing a window from ending the show.
    #[serde(default)]
    pub lock: bool,
    /// The clip that plays first. The default is the first one listed.
    pub start: Option<String>,
    /// A clip or a source that stands in for a clip that fails. The default is `testcard`.
    pub fallback: Option<String>,
    /// State that every clip has, with its first values.
    #[serde(default)]
    pub state: BTreeMap<String, Value>,
    /// The clips, by name.
    #[serde(default)]
    pub clips: BTreeMap<String, Clip>,
    /// The ways from clip to clip. The first one that matches wins.
    #[serde(default)]
    pub links: Vec<Link>,
    /// The cue list, which `next` and `previous` go through.
    #[serde(default)]
    pub cues: Vec<Cue>,
    /// The seconds of the fade for `go`, for schedules, and for cues that give none. The default is a cut.
    pub fade: Option<f64>,
    /// The cue that each key fires, or else `next`, `previous`, `go CLIP`, `pause`, `cancel`, `reload`, `blackout` or `freeze`. An
    /// output's name may follow the last two.
    #[serde(default)]
    pub keys: BTreeMap<String, String>,
    /// The windows, monitors and senders that show it.
    #[serde(default)]
    pub outputs: Vec<Output>,
    /// What MIDI notes and controllers do.
    #[serde(default)]
    pub midi: Vec<super::MidiMapping>,
    /// The MIDI device: a part of its name in `framefan list`. The default is the first.
    pub midi_input: Option<String>,
    /// What the show's time chases: `midi`, `ltc` from the default sound input, or `ltc:NAME`.
    pub timecode: Option<String>,
    /// The timecode at which the show starts, such as `01:00:00`.
    pub timecode_start: Option<String>,
    /// Where and how loud it sounds. A file of version 1 is silent without it.
    pub sound: Option<super::SoundOutput>,
    /// What relative paths start from.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// A source with a time and a state of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Clip {
    /// `nebula`, `clock`, `testcard`, `color:#RRGGBB`, `share:NAME`, a stream URL, or the path of a video, an image,
    /// a shader, a folder, a playlist or another show.
    #[serde(default)]
    pub source: String,
    /// In place of a source: sources and texts that lie over each other, the lowest first.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// Makes the layers that have no `rect` tiles: columns by rows such as `3x3`, `auto`, or a layout such as `1+5`.
    #[serde(default, deserialize_with = "parsed")]
    #[schemars(with = "Option<String>", skip_serializing)]
    pub grid: Option<Grid>,
    /// The part of the canvas that the grid fills: left, top, width and height, in pixels.
    pub grid_rect: Option<[f64; 4]>,
    /// The canvas pixels between two tiles.
    pub gap: Option<f64>,
    /// The seconds for which a page is up, if there are more tiles than cells. The default is 10.
    pub page_time: Option<f64>,
    /// Labels each tile that has no `label` with its name or its source.
    #[serde(default)]
    pub labels: bool,
    /// The time, in seconds, at which it counts as ended. The default is the source's length.
    pub duration: Option<f64>,
    /// Its state, with the values that it has unless it inherits others.
    #[serde(default)]
    pub state: BTreeMap<String, Value>,
    /// A shader's parameters and input images. They are never inherited.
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
    /// When it is due, in local time, such as `mon-fri 08:00-18:00`.
    pub schedule: Option<String>,
    /// Gives it back what had been set in it, whenever it is entered again.
    #[serde(default)]
    pub keep: bool,
    /// Its place in the file.
    #[serde(skip)]
    pub(crate) order: usize,
    /// Its own stand-in, in place of the show's.
    pub fallback: Option<String>,
    #[serde(skip)]
    pub(super) factory: Option<Factory>,
}

/// A way from one clip to another. With no `when` and no `cue`, it fires as the clip ends.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Link {
    /// A clip, a list of clips, or `*` for all but the one that it leads to.
    #[serde(default, deserialize_with = "names")]
    #[schemars(with = "Names", skip_serializing)]
    pub from: Vec<String>,
    /// The incoming clip.
    #[serde(default)]
    pub to: String,
    /// A condition, such as `time >= 3 && clock < '18:00'`.
    pub when: Option<String>,
    /// The cue that fires it. With `when`, both must hold.
    pub cue: Option<String>,
    /// The second at which the incoming clip is entered.
    #[serde(default)]
    pub at: f64,
    /// The transition's length in seconds. The default is a cut, or 1 with a `transition`.
    pub fade: Option<f64>,
    /// The seconds after the transition in which no link fires. The default is half the fade.
    pub hold: Option<f64>,
    /// The path of a gl-transitions or ISF transition. The default is a mix in linear light.
    pub transition: Option<String>,
    /// The transition's parameters.
    #[serde(default)]
    pub set: BTreeMap<String, Value>,
    /// What the incoming clip takes of the outgoing one's state. The default is all, by name.
    pub inherit: Option<Inherit>,
}

/// What an incoming clip takes of the outgoing one's state.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a list of names, or a table such as { new_name = \"old_name\" }")]
#[non_exhaustive]
pub enum Inherit {
    /// Everything by name, or nothing.
    All(bool),
    /// Only these names.
    Only(Vec<String>),
    /// Everything by name, except that each key takes the outgoing state that its value names.
    Renamed(BTreeMap<String, String>),
}

impl Show {
    /// A show with nothing in it yet.
    pub fn new() -> Self {
        Self { version: Some(VERSION), ..Self::default() }
    }

    /// Sets [`canvas`](Self::canvas).
    pub fn canvas(self, size: impl Into<Size>) -> Self {
        Self { canvas: Some(size.into()), ..self }
    }

    /// Adds a clip. The first one is the start, unless that is set.
    pub fn clip(mut self, name: impl Into<String>, clip: Clip) -> Self {
        let name = name.into();
        self.start.get_or_insert_with(|| name.clone());
        let order = self.clips.len();
        self.clips.insert(name, Clip { order, ..clip });
        self
    }

    /// Adds to the cue list.
    pub fn cue(mut self, cue: Cue) -> Self {
        self.cues.push(cue);
        self
    }

    /// Adds a link, which yields to those added before it.
    pub fn link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }
}

impl Clip {
    /// A clip of anything that [`open`](crate::open) takes.
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), ..Self::default() }
    }

    /// A clip of the program's own source. `make` is called on a loading thread, once for each
    /// instance: a clip that links to itself needs two at once.
    pub fn from_fn<S: Into<AnySource>>(make: impl Fn() -> Result<S> + Send + Sync + 'static) -> Self {
        Self { factory: Some(Factory(Arc::new(move || make().map(Into::into)))), ..Self::default() }
    }

    /// A clip of [`layers`](Self::layers), the lowest first.
    pub fn from_layers(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { layers: layers.into_iter().collect(), ..Self::default() }
    }

    /// Sets [`grid`](Self::grid).
    pub fn grid(self, grid: Grid) -> Self {
        Self { grid: Some(grid), ..self }
    }

    /// The keys that it has of those that are about a grid.
    pub(super) fn grid_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("grid", self.grid.is_some()),
            ("grid_rect", self.grid_rect.is_some()),
            ("gap", self.gap.is_some()),
            ("page_time", self.page_time.is_some()),
            ("labels", self.labels),
        ];
        keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key))
    }

    /// Sets [`duration`](Self::duration).
    pub fn duration(self, seconds: f64) -> Self {
        Self { duration: Some(seconds), ..self }
    }

    /// Adds to [`state`](Self::state).
    pub fn state(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.state.insert(name.into(), value.into());
        self
    }
}

impl Link {
    /// A cut at the end of `from`.
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { from: vec![from.into()], to: to.into(), ..Self::default() }
    }

    /// Sets [`when`](Self::when).
    pub fn when(self, condition: impl Into<String>) -> Self {
        Self { when: Some(condition.into()), ..self }
    }

    /// Sets [`cue`](Self::cue).
    pub fn cue(self, name: impl Into<String>) -> Self {
        Self { cue: Some(name.into()), ..self }
    }

    /// Sets [`fade`](Self::fade).
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade: Some(seconds), ..self }
    }
}
