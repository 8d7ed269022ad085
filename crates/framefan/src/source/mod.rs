//! Where pictures come from.

mod any;
mod canvas;
mod frame;
mod glide;
mod info;
mod live;
mod live_input;
mod live_queue;
mod nested;
mod pointer;
mod sound;
mod step;
mod video_frame;

pub use {
    any::AnySource,
    frame::Frame,
    info::{SourceInfo, Timing},
    live_input::LiveInput,
    nested::{NestedSource, NestedTexture},
    pointer::Pointer,
    sound::{Sound, SoundSample, SoundTrack},
    step::Step,
    video_frame::VideoFrame,
};
pub(crate) use {
    canvas::Canvas,
    glide::Glide,
    live::{FrameKind, Live, SmoothingReport},
    live_queue::{Arrival, LiveQueue},
    sound::{RecentSound, nanos, sample_at},
    step::{InCluster, SAME_TIME},
    video_frame::Content,
};

use crate::{
    core::{CommandHandle, HealthEntry, Navigation, Parameter, Pixels, Result, Timeline},
    gpu::Gpu,
};
use std::time::Duration;

/// Something that has a picture for any given time.
///
/// Moving on in time ([`advance`](Self::advance)) is apart from drawing ([`draw`](Self::draw)),
/// and GPU objects live in [`Resources`](Self::Resources), apart from the source. That lets an
/// engine draw one source on several devices, or for a time that has not come yet.
///
/// All calls come from one thread at a time. After an error or a panic, outputs keep the last
/// picture and the engine tries again.
pub trait Source: Send + 'static {
    /// Pipelines, buffers and textures that belong to one device.
    type Resources: Send + 'static;

    /// The source's size and nature.
    fn info(&self) -> SourceInfo;

    /// Creates the GPU objects. It is called for each device, before the first draw on it.
    fn prepare(&self, gpu: &Gpu) -> Result<Self::Resources>;

    /// Moves on to the step's time, and says where the picture comes from. It must not block,
    /// unless the step [is offline](Step::is_offline).
    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        Ok(Picture::Draw)
    }

    /// Records the commands that draw the picture. Sources that only ever answer with
    /// [`Picture::Pixels`] leave it out.
    fn draw(&self, _resources: &mut Self::Resources, frame: &mut Frame<'_>) -> Result<()> {
        frame.pass();
        Ok(())
    }

    /// While it can draw candidates for times near its latest step, a number that changes at each cut.
    #[doc(hidden)]
    fn candidate_key(&self) -> Option<u64> {
        let info = self.info();
        (info.draws_ahead && !info.keeps_state).then_some(0)
    }

    /// The values that can be set while it plays. It is asked after every step.
    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    /// Takes a new value for one of its [`parameters`](Self::parameters).
    fn set(&mut self, _name: &str, _value: &[f64]) {}

    /// Takes a new value for one of those that are [text](crate::ParameterKind::Text).
    fn set_text(&mut self, _name: &str, _text: &str) {}

    /// Where it stands, if it is a timeline. It is asked after every step.
    fn timeline(&self) -> Option<Timeline> {
        None
    }

    /// Takes one of its [`timeline`](Self::timeline)'s cues, fired at the show's `time`.
    fn cue(&mut self, _name: &str, _time: Duration) {}

    /// As [`cue`](Self::cue), for a source whose cues may wait or come to nothing. It tells `handle` when it knows.
    fn submit_cue(&mut self, name: &str, time: Duration, handle: CommandHandle) {
        self.cue(name, time);
        handle.report_applied();
    }

    /// Moves within its [`timeline`](Self::timeline) at the show's `time`, and tells `handle` what came of that.
    /// For a source that has none, an engine does a seek or a step by itself.
    fn navigate(&mut self, _navigation: &Navigation, _time: Duration, handle: CommandHandle) {
        handle.report_refused("the source is no show and no playlist");
    }

    /// Drops the cues that wait.
    fn cancel_cues(&mut self) {}

    /// Moves its timeline to the step's time, and makes no picture. Returns false if it has to load something first.
    #[doc(hidden)]
    fn catch_up(&mut self, _step: &mut Step) -> bool {
        true
    }

    /// Where it stands, for the same source on another machine. `None` in the middle of a change.
    #[doc(hidden)]
    fn save(&self) -> Option<serde_json::Value> {
        Some(serde_json::Value::Null)
    }

    /// Goes to what has been [saved](Self::save), or with null to its beginning.
    #[doc(hidden)]
    fn restore(&mut self, _saved: &serde_json::Value) {}

    /// What is to be heard, as of the latest step. It is asked on every tick, unless sound is muted.
    fn sounds(&self) -> Vec<Sound> {
        Vec::new()
    }

    /// How its parts are doing, such as a clip or the latest save of its file. It is asked on every
    /// tick, also in a pause. A problem is open for as long as it is listed.
    fn health(&self) -> Vec<HealthEntry> {
        Vec::new()
    }
}

/// Where the picture for a step comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Picture {
    /// It is the same as before, so nothing is drawn or presented.
    Unchanged,
    /// [`Source::draw`] draws it.
    Draw,
    /// It is in memory, and is fitted into the canvas. Without a hardware adapter it reaches
    /// the windows with no pass through the graphics driver.
    Pixels(Pixels),
}
