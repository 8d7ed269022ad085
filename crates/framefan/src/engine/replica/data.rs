//! What goes into a replica and comes out of it.

use crate::{
    core::{
        Adjustable, Adjustment, Alignment, Calibration, CommandHandle, CommandRequest, Mapping, RecorderState, Size,
        Targets,
    },
    source::{AnySource, Glide},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

/// A command in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// It rises along the log.
    pub number: u64,
    /// It applies on the first show frame from then, unless it has a later time of its own.
    pub at: Duration,
    /// What it does.
    pub command: CommandRequest,
}

/// A show as it stood at some time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// When that was.
    pub at: Duration,
    /// The number of the latest entry that it has taken in.
    pub after: u64,
    /// Those of them whose time had not come.
    pub(super) waiting: Vec<Entry>,
    pub(super) moment: Moment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Moment {
    /// The show's time at the latest change of its rate, and when that was.
    pub time: Duration,
    pub since: Duration,
    /// The commands that give the engine's own state.
    pub switches: Vec<CommandRequest>,
    pub glides: Vec<Glide>,
    pub source: Value,
}

/// A show's outputs on all machines.
#[derive(Default)]
pub struct Outputs {
    names: Vec<String>,
    pub(super) recorders: Vec<RecorderState>,
    adjustable: Vec<Adjustable>,
}

/// A show to play, from its beginning or from where the others are.
pub struct Start {
    /// The time of its first frame, which also tells it from other shows.
    pub at: Duration,
    /// It takes the place of the main canvas's.
    pub source: Option<AnySource>,
    /// What commands can name.
    pub outputs: Outputs,
    /// The latest, if there is one.
    pub snapshot: Option<Snapshot>,
    /// Those after that.
    pub entries: Vec<Entry>,
}

/// What a replica tells. It must not be kept waiting.
pub enum Report {
    /// A command has been checked, and is to go into the log.
    Command(CommandRequest, CommandHandle),
    /// Of the show that started at this time. Every replica takes them at the same times.
    Snapshot(Duration, Snapshot),
    /// The show that starts at this time is on air. With the sources that are over, to be dropped.
    Started(Duration, Option<AnySource>),
    /// An entry has come after its time.
    Late,
}

impl Snapshot {
    /// Whether nothing but time has passed between the two.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.after, &self.moment) == (other.after, &other.moment)
    }
}

impl Outputs {
    /// Adds one that shows a part of a canvas of this size.
    pub fn add(&mut self, name: &str, canvas: Size, mapping: Mapping, calibration: Calibration) {
        self.names.push(name.to_owned());
        self.adjustable.push(Adjustable {
            name: name.to_owned(),
            canvas,
            alignment: Alignment { mapping, calibration },
        });
    }

    /// Says that one of them records or streams.
    pub fn add_recorder(&mut self, name: &str, is_stream: bool, is_on: bool) {
        self.recorders.push(RecorderState { name: name.to_owned(), is_stream, is_on, file: None });
    }

    pub(super) fn targets<'a>(&'a self, adjustments: &'a [Adjustment]) -> Targets<'a> {
        Targets {
            outputs: &self.names,
            recorders: &self.recorders,
            adjustable: &self.adjustable,
            adjustments,
            ..Targets::default()
        }
    }
}
