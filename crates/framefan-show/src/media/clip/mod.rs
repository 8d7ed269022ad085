//! Plays anything that is a finite run of frames, over and over: a video, an animation, an image sequence.

mod decoder;
mod player;
mod trim;

pub(crate) use trim::{ENDS, PLAY};
pub(super) use {player::play, trim::Trim};

use super::{ffmpeg::Next, sound::Track};
use framefan::{Pixels, Rate, Size};
use std::{sync::Arc, time::Duration};

/// What is known of a clip before it plays.
#[derive(Clone)]
pub(super) struct Facts {
    pub name: String,
    pub size: Size,
    /// The grid that its frames lie on.
    pub rate: Rate,
    pub length: Option<Duration>,
    /// Whether each loop takes exactly that length. If not, it ends with its last frame.
    pub is_measured: bool,
    /// About what one frame takes in memory.
    pub frame_bytes: usize,
}

pub(super) trait Clip: Send + Sync + 'static {
    fn facts(&self) -> Facts;

    /// A new track of its sound, if it may have any.
    fn sound(&self) -> Option<Arc<Track>> {
        None
    }

    /// Where it begins in that.
    fn start(&self) -> Duration {
        Duration::ZERO
    }

    /// Its frames in order, from the one that covers `from` or an earlier one. They may be made
    /// smaller to suit the size at which they are `shown`.
    fn read(&self, from: Duration, shown: Option<Size>) -> Box<dyn Frames>;
}

pub(super) trait Frames: Send {
    /// With its time in the clip. It returns soon, so that its thread can be told to stop.
    fn next(&mut self, shown: Option<Size>) -> Next<(Duration, Pixels)>;
}
