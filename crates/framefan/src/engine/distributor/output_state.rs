use super::{
    Version,
    overlay::Overlay,
    scaled::{Panel, PictureSpec, ScaledPicture},
};
use crate::{
    core::{Adjustment, Alignment, Calibration, Fit, Layout, Pixels, Rate, Rect, Result, Size},
    engine::{CanvasId, OutputId},
    gpu::CommandBatch,
    sink::{Conditions, Delivery, OutputTracker, Payload, Role, Sink},
};
use framefan_time::Cadence;
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// A monitor this little slower than the tick is taken to run with it.
const SAME_RATE: f64 = 1.0005;
/// A bitmap that is this many pictures late counts as skipped.
const MOST_LATE: u64 = 16;
const STUCK_AFTER: Duration = Duration::from_secs(2);

pub(crate) enum OutputChange {
    Canvas(CanvasId),
    Alignment(Option<Fit>, Box<Alignment>),
    Label(Panel, Option<Pixels>),
    Size(Size),
    Refresh(Option<Rate>),
    KeepAwake(bool),
}

/// One output, as the render thread holds it: what it shows, and whether it is its turn.
pub(crate) struct OutputState {
    pub(super) sink: Box<dyn Sink>,
    pub(super) canvas: CanvasId,
    pub(super) name: String,
    /// The copy of its canvas that it shows while it is frozen.
    pub(super) frozen: Option<CanvasId>,
    /// Whether it is black by itself.
    pub(super) is_black: bool,
    /// The output whose picture it shows.
    pub(super) mirrors: Option<OutputId>,
    /// Whether its cadence is a monitor's.
    sets_pace: bool,
    pub(super) has_screen: bool,
    pub(super) tracker: Arc<OutputTracker>,
    told_size: Size,
    fit: Fit,
    /// As its owner has set it up.
    set_up: Alignment,
    /// The commands' adjustments that `alignment` has, or `None` if that is outdated.
    adjustments: Option<Vec<Adjustment>>,
    alignment: Alignment,
    /// Of its calibration.
    digest: Option<u64>,
    panel: Panel,
    pub(super) label: Overlay,
    /// The monitor's refreshes.
    cadence: Option<Cadence>,
    last_refresh: Option<u64>,
    has_turn: bool,
    /// The time between turns if frames cost nothing.
    turn_period: Duration,
    shown: Version,
    shown_content: Rect,
    /// The bitmap that it has had its turn for, while that is still being made.
    owed: Option<Version>,
    /// The new pictures that it has had turns for and not been offered, the oldest first.
    claimed: Vec<u64>,
    /// The order of the last bitmap that it was offered.
    last_order: u64,
    /// A picture that it was too busy for.
    missed: Option<u64>,
    /// Since when it has been too busy for every one.
    busy_since: Option<Duration>,
    /// Counts its pictures, those that it skipped included.
    sent: u64,
}

impl OutputState {
    pub(super) fn new(
        mut sink: Box<dyn Sink>,
        tracker: Arc<OutputTracker>,
        (name, canvas, size): (String, CanvasId, Size),
        (fit, alignment): (Fit, Alignment),
        panel: Panel,
        refresh: Option<Rate>,
    ) -> Self {
        Self {
            has_screen: sink.screen().is_some(),
            sink,
            canvas,
            name,
            frozen: None,
            is_black: false,
            mirrors: None,
            sets_pace: true,
            tracker,
            told_size: size,
            fit,
            set_up: alignment.clone(),
            adjustments: None,
            digest: alignment.calibration.digest(),
            alignment,
            panel,
            label: Overlay::default(),
            cadence: refresh.map(Cadence::new),
            last_refresh: None,
            has_turn: false,
            turn_period: Rate::DEFAULT.period(),
            shown: Version::default(),
            shown_content: Rect::default(),
            owed: None,
            claimed: Vec::new(),
            last_order: 0,
            missed: None,
            busy_since: None,
            sent: 0,
        }
    }

    pub(super) fn following(self, mirrors: Option<OutputId>, sets_pace: bool) -> Self {
        Self { mirrors, sets_pace, ..self }
    }

    /// Takes on what another output shows, given its [`spec`](Self::spec) and its calibration.
    pub(super) fn mirror(&mut self, other: PictureSpec, calibration: Option<Calibration>) {
        self.is_black = other.is_black;
        if self.canvas != other.canvas {
            self.adjust(OutputChange::Canvas(other.canvas));
        }
        if let Some(calibration) = calibration {
            self.adjust(OutputChange::Alignment(
                Some(other.fit),
                Alignment { mapping: other.mapping, calibration }.into(),
            ));
            self.follow(&[], false);
        }
    }

    /// Whether mirroring `other` needs that one's calibration.
    pub(super) fn lies_otherwise(&self, other: &PictureSpec) -> bool {
        (self.fit, self.alignment.mapping, self.digest) != (other.fit, other.mapping, other.calibration)
    }

    /// Lays those of the commands' adjustments that are its own over how it is set up.
    pub(super) fn follow(&mut self, all: &[Adjustment], have_changed: bool) {
        let own = || all.iter().filter(|adjustment| adjustment.output == self.name);
        if self.adjustments.as_ref().is_some_and(|known| !have_changed || known.iter().eq(own())) {
            return;
        }
        self.adjustments = Some(own().cloned().collect());
        let alignment = self.set_up.adjusted(&self.name, all);
        if alignment != self.alignment {
            self.digest = alignment.calibration.digest();
            self.alignment = alignment;
            self.sent += 1;
            self.tracker.exposed.store(true, SeqCst);
        }
    }

    pub(super) fn calibration(&self) -> &Calibration {
        &self.alignment.calibration
    }

    pub(super) fn adjust(&mut self, adjustment: OutputChange) {
        let changes_picture = !matches!(adjustment, OutputChange::Refresh(_) | OutputChange::KeepAwake(_));
        self.tracker.exposed.fetch_or(changes_picture, SeqCst);
        match adjustment {
            OutputChange::Canvas(canvas) if canvas != self.canvas => {
                // Each canvas counts its own pictures.
                self.canvas = canvas;
                self.frozen = None;
                self.shown = Version::default();
                self.owed = None;
                self.missed = None;
                self.claimed.clear();
            }
            OutputChange::Canvas(_) => {}
            OutputChange::Size(size) => self.told_size = size,
            OutputChange::Alignment(fit, alignment) => {
                self.fit = fit.unwrap_or(self.fit);
                self.set_up = *alignment;
                self.adjustments = None;
                self.sent += 1;
            }
            OutputChange::Label(panel, pixels) => {
                self.panel = panel;
                self.label.replace(pixels);
            }
            OutputChange::Refresh(rate) if rate != self.refresh() => self.cadence = rate.map(Cadence::new),
            OutputChange::Refresh(_) => {}
            OutputChange::KeepAwake(awake) => {
                self.sink.screen().into_iter().for_each(|screen| screen.keep_awake(awake))
            }
        }
    }

    pub(super) fn leave_device(&mut self) {
        self.sink.leave_device();
        self.label.leave_device();
        self.tracker.exposed.store(true, SeqCst);
    }

    pub(super) fn refresh(&self) -> Option<Rate> {
        self.cadence.as_ref().map(Cadence::rate).filter(|_| self.sets_pace)
    }

    pub(super) fn recorded_rate(&self) -> Option<Rate> {
        self.cadence.as_ref().map(Cadence::rate).filter(|_| !self.sets_pace)
    }

    /// Empty while the window is minimised or gone.
    pub(super) fn size(&self) -> Size {
        let absent = (self.told_size.is_empty() && self.is_viewed()) || self.tracker.gone.load(SeqCst);
        if absent { Size::default() } else { self.sink.size(self.told_size) }
    }

    /// False if the picture goes on to other processes.
    pub(super) fn is_viewed(&self) -> bool {
        self.sink.role() != Role::Sender
    }

    /// The size of the whole `canvas` at its scale. A sender's is ready for receivers that are still to come.
    pub(super) fn shown_size(&self, canvas: Size) -> Option<Size> {
        if !self.is_viewed() || self.calibration().places_picture() {
            return Some(canvas);
        }
        let Layout { x, y } = Layout::new(
            self.alignment.mapping.size(canvas),
            Some(self.size()).filter(|size| !size.is_empty())?,
            self.fit,
        );
        let scale = x.step().min(y.step()).recip();
        let side = |side: u32| ((f64::from(side) * scale).round() as u32).clamp(1, Size::MAX_SIDE);
        let is_whole = self.alignment.mapping.size(canvas) == canvas && self.fit != Fit::Stretch;
        Some(if is_whole {
            Size::new(x.scaled.min(Size::MAX_SIDE), y.scaled.min(Size::MAX_SIDE))
        } else {
            Size::new(side(canvas.width), side(canvas.height))
        })
    }

    pub(super) fn shown_canvas(&self) -> CanvasId {
        self.frozen.unwrap_or(self.canvas)
    }

    pub(super) fn spec(&self) -> PictureSpec {
        PictureSpec {
            canvas: self.shown_canvas(),
            is_black: self.is_black,
            size: self.size(),
            calibration: self.digest,
            fit: if self.is_viewed() && !self.calibration().places_picture() { self.fit } else { Fit::Stretch },
            route: self.sink.intake().route(),
            mapping: self.alignment.mapping,
            panel: self.panel,
        }
    }

    pub(super) fn open_turn(&mut self, time: Duration, period: Duration, nominal: Duration) {
        self.turn_period =
            nominal.max(self.cadence.as_ref().map(|cadence| cadence.rate().period()).unwrap_or_default());
        let slower = self.cadence.as_mut().filter(|cadence| cadence.rate().period() > period.mul_f64(SAME_RATE));
        let refresh = slower.map(|cadence| cadence.frame_at(time, period));
        self.has_turn |= refresh.is_none() || refresh != self.last_refresh;
        self.last_refresh = refresh;
        let is_busy = self.missed.is_some() && self.sink.role() == Role::Window && !self.size().is_empty();
        self.busy_since = is_busy.then(|| self.busy_since.unwrap_or(time));
        self.tracker.stuck.store(self.busy_since.is_some_and(|since| time > since + STUCK_AFTER), SeqCst);
    }

    pub(super) fn maintain(&mut self, canvas: Size, now: Duration) -> Result<()> {
        let conditions = Conditions {
            told_size: self.told_size,
            canvas: self.alignment.mapping.size(canvas),
            period: self.turn_period,
            now,
        };
        self.tracker.exposed.fetch_or(self.sink.maintain(conditions)?, SeqCst);
        Ok(())
    }

    pub(super) fn wants(&self, version: Version) -> bool {
        let outdated = self.shown != version || self.tracker.exposed.load(SeqCst);
        self.has_turn && outdated && version.picture > 0 && !self.size().is_empty()
    }

    /// Counts the picture as its own, or as missed if it is not ready. Gives the output's usual time
    /// between pictures if this one is new, and whether all of it is needed.
    fn accept(&mut self, version: Version) -> Option<(Option<Duration>, bool)> {
        if self.missed.take().is_some_and(|missed| missed != version.picture) {
            self.tracker.meter.lock().skipped(1);
        }
        let is_new = self.shown.picture != version.picture;
        if !self.sink.is_ready() {
            self.missed = is_new.then_some(version.picture);
            return None;
        }
        let passed = if self.shown.picture == 0 { 1 } else { version.picture.saturating_sub(self.shown.picture) };
        self.sent += passed.max((version.is_black != self.shown.is_black).into());
        self.shown = version;
        Some((is_new.then_some(self.turn_period), self.tracker.exposed.swap(false, SeqCst)))
    }

    /// Gives it a picture on the GPU that is meant for display at `time`, if it is ready.
    pub(super) fn offer(&mut self, payload: Payload<'_>, version: Version, time: Duration, batch: &mut CommandBatch) {
        if let Some((new_picture, _)) = self.accept(version) {
            self.has_turn = false;
            self.owed = None;
            self.sink.show(Delivery { payload, number: self.sent, time, new_picture, batch });
        }
    }

    /// Uses its turn for a bitmap, which it gets as soon as that is made.
    pub(super) fn claim_bitmap(&mut self, version: Version) {
        self.owed = Some(version);
        self.has_turn = false;
        if version.picture != self.shown.picture && self.claimed.last() != Some(&version.picture) {
            self.claimed.push(version.picture);
            self.count_passed_over(version.picture.saturating_sub(MOST_LATE));
        }
    }

    /// Pictures before `picture` that it has had turns for will never come.
    fn count_passed_over(&mut self, picture: u64) {
        let passed = self.claimed.extract_if(.., |claimed| *claimed < picture).count();
        if passed > 0 {
            self.tracker.meter.lock().skipped(passed as u64);
        }
    }

    pub(super) fn is_owed_a_bitmap(&self) -> bool {
        self.owed.is_some()
    }

    /// Gives it the bitmap that it is owed or, while that is late, one that it has not had.
    pub(super) fn offer_bitmap(&mut self, scaled: &ScaledPicture, batch: &mut CommandBatch) {
        let Some((label, bitmap)) = scaled.bitmap() else { return };
        let is_owed = self.owed.take_if(|owed| *owed == label.version).is_some();
        if std::mem::replace(&mut self.last_order, label.order) >= label.order && !is_owed {
            return;
        }
        self.count_passed_over(label.version.picture);
        self.claimed.retain(|&claimed| claimed != label.version.picture);

        let Some((new_picture, exposed)) = self.accept(label.version) else {
            self.has_turn |= is_owed;
            return;
        };
        let damage = if exposed { Rect::all(bitmap.size) } else { bitmap.content.union(self.shown_content) };
        self.shown_content = bitmap.content;
        self.sink.show(Delivery {
            payload: Payload::Bitmap(bitmap, damage),
            number: self.sent,
            time: label.time,
            new_picture,
            batch,
        });
    }
}
