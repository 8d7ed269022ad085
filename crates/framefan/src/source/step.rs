use super::{Live, Pointer, RecentSound};
use crate::{
    core::{Error, Playhead, Size},
    source::SmoothingReport,
};
use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

/// A frame this near to a tick's time is that tick's, even where others are interpolated.
pub(crate) const SAME_TIME: Duration = Duration::from_micros(600);
/// Pictures that are more than this many ticks apart have ticks between them.
const SLOWER: f64 = 1.15;

/// One move forward in time, handed to [`Source::advance`](crate::Source::advance).
#[derive(Clone, Debug)]
pub struct Step {
    /// Anchored at the step, so that its position is the step's time.
    pub(crate) playhead: Playhead,
    pub(crate) period: Duration,
    pub(crate) number: u64,
    pub(crate) offline: bool,
    pub(crate) is_rehearsal: bool,
    pub(crate) skipped: u64,
    pub(crate) ended: bool,
    pub(crate) live: Live,
    pub(crate) is_candidate: bool,
    pub(crate) smoothing: Option<SmoothingReport>,
    /// Whether a video that is slower than the steps should fill them.
    pub(crate) smooths: bool,
    pub(crate) pointer: Option<Pointer>,
    pub(crate) shown: Option<Size>,
    pub(crate) epoch: Option<SystemTime>,
    pub(crate) sound: Option<RecentSound>,
    pub(crate) show_state: Option<Arc<str>>,
    pub(crate) errors: Vec<Error>,
    /// While edits are kept back, the time of the latest reload.
    pub(crate) reloaded_at: Option<SystemTime>,
    pub(crate) cluster: Option<InCluster>,
}

/// What a step of a cluster's node has to tell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InCluster {
    pub is_replay: bool,
    pub is_repeat: bool,
    pub sends_messages: bool,
}

impl Step {
    /// Step `number` of a live show, at `time`, with steps `period` apart. Engines make their
    /// own; this is for driving a source directly, as in its tests.
    pub fn new(number: u64, time: Duration, period: Duration) -> Self {
        Self {
            playhead: Playhead::new(time, time),
            period,
            number,
            offline: false,
            is_rehearsal: false,
            skipped: 0,
            ended: false,
            live: Live::default(),
            pointer: None,
            shown: None,
            is_candidate: false,
            smoothing: None,
            smooths: false,
            epoch: None,
            sound: None,
            show_state: None,
            errors: Vec::new(),
            reloaded_at: None,
            cluster: None,
        }
    }

    /// Another step of the same show, with nothing reported yet.
    pub(crate) fn at(&self, number: u64, time: Duration, period: Duration) -> Self {
        let mut playhead = self.playhead;
        playhead.correct(time);
        Self {
            playhead,
            offline: self.offline,
            pointer: self.pointer,
            shown: self.shown,
            smooths: self.smooths,
            live: Live { rung: self.live.rung, ..Live::default() },
            epoch: self.epoch,
            sound: self.sound.clone(),
            reloaded_at: self.reloaded_at,
            cluster: self.cluster,
            ..Self::new(number, time, period)
        }
    }

    /// Makes it a step of an offline render.
    pub fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    /// Makes it an offline step that only gets a source ready for a show that is still to come.
    pub fn rehearsal(self) -> Self {
        Self { is_rehearsal: true, ..self.offline() }
    }

    /// Whether it is a [rehearsal](Self::rehearsal), for which a live source takes no picture.
    pub fn is_rehearsal(&self) -> bool {
        self.is_rehearsal
    }

    /// Advances an inner source that has a `time` of its own. Its errors and skips are passed on,
    /// and its end is not.
    pub fn nested<T>(&mut self, time: Duration, advance: impl FnOnce(&mut Self) -> T) -> T {
        let playhead = self.playhead;
        let present_at = self.live.present_at;
        let ended = std::mem::take(&mut self.ended);
        self.playhead.correct(time);
        let result = advance(self);
        self.playhead = playhead;
        self.live.present_at = present_at;
        self.ended = ended;
        result
    }

    /// The wall clock's time at the show's time zero, if the show is [tied](crate::Settings::epoch)
    /// to it. A source that falls behind should then catch up, not slow down.
    pub fn epoch(&self) -> Option<SystemTime> {
        self.epoch
    }

    /// Whether other machines play the same, so that nothing may depend on when steps happen to come.
    #[doc(hidden)]
    pub fn is_in_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// Whether it goes over the past, which nobody is to see or hear.
    #[doc(hidden)]
    pub fn is_replay(&self) -> bool {
        self.cluster.is_some_and(|cluster| cluster.is_replay)
    }

    /// Whether the command that it carries out has been carried out before.
    #[doc(hidden)]
    pub fn is_repeat(&self) -> bool {
        self.cluster.is_some_and(|cluster| cluster.is_repeat)
    }

    /// Whether other equipment is to be told of cues.
    #[doc(hidden)]
    pub fn sends_messages(&self) -> bool {
        !self.offline && self.cluster.is_none_or(|cluster| cluster.sends_messages)
    }

    /// The show's time at which the picture will be displayed.
    pub fn time(&self) -> Duration {
        self.playhead.position()
    }

    /// The [`time`](Self::time), with how fast it runs and whether it has jumped.
    pub fn playhead(&self) -> Playhead {
        self.playhead
    }

    /// The usual distance between steps.
    pub fn period(&self) -> Duration {
        self.period
    }

    /// Counts steps from zero.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether nobody is watching, so that the source should wait for exactly the right picture.
    pub fn is_offline(&self) -> bool {
        self.offline
    }

    /// The pixels that the whole picture takes up in the output that shows it largest, if that is known.
    /// A source may make its picture at the size that fits this, and mark it as
    /// [standing for](crate::Pixels::standing_for) its own.
    pub fn shown_size(&self) -> Option<Size> {
        self.shown
    }

    /// Replaces the [`shown_size`](Self::shown_size), for an inner source that is shown in another way.
    pub fn set_shown_size(&mut self, size: Option<Size>) {
        self.shown = size;
    }

    /// Whether a source should now take a save of its file that was made at `saved` or just after.
    /// It should not in an offline render, or while edits [are kept back](crate::Settings::manual_reload).
    pub fn takes_edit(&self, saved: SystemTime) -> bool {
        !self.offline && self.reloaded_at.is_none_or(|reloaded| saved <= reloaded)
    }

    /// Asks for another step even if the show is paused, since the picture for this one is still to come.
    pub fn report_pending(&mut self) {
        self.live.is_pending = true;
    }

    /// The period that steps would have if frames cost nothing.
    pub(crate) fn nominal_period(&self) -> Duration {
        let nominal = self.live.tick.filter(|_| self.playhead.rate() > 0.0);
        nominal.map_or(self.period, |(_, nominal)| nominal.mul_f64(self.playhead.rate()))
    }

    /// Whether there are steps between pictures that are `spacing` apart.
    pub(crate) fn is_between(&self, spacing: Duration) -> bool {
        spacing > self.nominal_period().mul_f64(SLOWER)
    }

    /// Whether a source whose pictures are `spacing` apart is to generate those between.
    #[doc(hidden)]
    pub fn smooths(&self, spacing: Duration) -> bool {
        self.smooths && !self.is_rehearsal && self.is_between(spacing)
    }

    /// Advances inner sources that are smoothed as `smooths` says, or else as this one is.
    #[doc(hidden)]
    pub fn with_smoothing<T>(&mut self, smooths: Option<bool>, advance: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.smooths;
        self.smooths = smooths.unwrap_or(outer);
        let result = advance(self);
        self.smooths = outer;
        result
    }

    /// The clip and the state of the innermost show around the source, as JSON, if any source has a use for that.
    #[doc(hidden)]
    pub fn show_state(&mut self) -> &mut Option<Arc<str>> {
        &mut self.show_state
    }

    /// Whether the show's sound is being mixed.
    #[doc(hidden)]
    pub fn has_sound(&self) -> bool {
        self.sound.is_some()
    }

    /// The latest of the show's mix, in mono at [`Sound::RATE`](crate::Sound::RATE) and before its volume. 4,096 samples are kept.
    pub fn recent_sound(&self, samples: &mut [f32]) {
        samples.fill(0.0);
        self.sound.iter().for_each(|recent| recent.read(samples));
    }

    /// Where the mouse was last seen, if it has been.
    pub fn pointer(&self) -> Option<Pointer> {
        self.pointer
    }

    /// Replaces the [`pointer`](Self::pointer), for an inner source that lies elsewhere in the picture.
    pub fn set_pointer(&mut self, pointer: Option<Pointer>) {
        self.pointer = pointer;
    }

    /// Tells the statistics that `count` of the source's frames were passed over.
    pub fn report_skipped(&mut self, count: u64) {
        self.skipped += count;
    }

    /// Tells of a failure that happened once and was worked around. It is logged, and kept in the
    /// engine's [`State`](crate::State) for a minute. One that lasts belongs in [`health`](crate::Source::health).
    pub fn report_error(&mut self, error: Error) {
        self.errors.push(error);
    }

    /// Says that the step's time is at or past the source's end. A looping source still gives
    /// a picture.
    pub fn report_end(&mut self) {
        self.ended = true;
    }
}
