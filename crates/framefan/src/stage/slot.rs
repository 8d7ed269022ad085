use super::{
    Overlay, Version,
    desk::Adjustment,
    group::{Group, Panel, Shape},
};
use crate::{
    Fit, Mapping, Rate, Result, Size, clock,
    geometry::Rect,
    lock,
    output::{Link, Port},
    passes::{Importer, Workshop},
    present::{Presenters, Round},
    share::Sender,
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

/// One output on the stage: what it shows, and whether it is its turn.
pub(crate) struct Slot {
    pub(super) port: Port,
    pub(super) link: Arc<Link>,
    told_size: Size,
    fit: Fit,
    mapping: Mapping,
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
    /// Counts the pictures that a sender has for its receivers, those that it skipped included.
    sent: u64,
}

impl Slot {
    pub(super) fn new(
        port: Port,
        link: Arc<Link>,
        size: Size,
        (fit, mapping): (Fit, Mapping),
        panel: Panel,
        refresh: Option<Rate>,
    ) -> Self {
        Self {
            port,
            link,
            told_size: size,
            fit,
            mapping,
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
            sent: 0,
        }
    }

    pub(super) fn adjust(&mut self, adjustment: Adjustment) {
        let changes_picture = !matches!(adjustment, Adjustment::Refresh(_) | Adjustment::KeepAwake(_));
        self.link.exposed.fetch_or(changes_picture, SeqCst);
        match adjustment {
            Adjustment::Size(size) => self.told_size = size,
            Adjustment::Mapping(fit, mapping) => (self.fit, self.mapping, self.sent) = (fit, mapping, self.sent + 1),
            Adjustment::Label(panel, pixels) => {
                self.panel = panel;
                self.label.replace(pixels);
            }
            Adjustment::Refresh(rate) if rate != self.refresh() => self.cadence = rate.map(Cadence::new),
            Adjustment::Refresh(_) => {}
            Adjustment::KeepAwake(awake) => self.port.native().into_iter().for_each(|native| native.keep_awake(awake)),
        }
    }

    /// An output that is a texture of the device is lost with it.
    pub(super) fn leave_device(&mut self) {
        if let Port::Texture(texture) = &mut self.port {
            *texture = None;
            self.link.gone.store(true, SeqCst);
        }
        self.label.leave_device();
        self.link.exposed.store(true, SeqCst);
    }

    pub(super) fn refresh(&self) -> Option<Rate> {
        self.cadence.as_ref().map(Cadence::rate)
    }

    /// Empty while the window is minimised or gone.
    pub(super) fn size(&self) -> Size {
        let absent = (self.told_size.is_empty() && self.is_viewed()) || self.link.gone.load(SeqCst);
        if absent { Size::default() } else { self.port.picture_size(self.told_size) }
    }

    /// False if the picture goes on to other processes.
    pub(super) fn is_viewed(&self) -> bool {
        !matches!(self.port, Port::Share(_))
    }

    pub(super) fn shape(&self) -> Shape {
        Shape {
            size: self.size(),
            fit: if self.is_viewed() { self.fit } else { Fit::Stretch },
            route: self.port.route(),
            mapping: self.mapping,
            panel: self.panel,
        }
    }

    pub(super) fn open_turn(&mut self, time: Duration, period: Duration, nominal: Duration, source_skips: u64) {
        self.turn_period = nominal.max(self.refresh().map(Rate::period).unwrap_or_default());
        let slower = self.cadence.as_mut().filter(|cadence| cadence.rate().period() > period.mul_f64(SAME_RATE));
        let refresh = slower.map(|cadence| cadence.frame_at(time, period));
        self.has_turn |= refresh.is_none() || refresh != self.last_refresh;
        self.last_refresh = refresh;
        if source_skips > 0 {
            lock(&self.link.meter).skipped(source_skips);
        }
    }

    pub(super) fn maintain(&mut self, presenters: &mut Presenters, canvas: Size, now: Duration) -> Result<()> {
        let needs_picture = match &mut self.port {
            Port::Swapchain(swapchain, _) => swapchain.maintain(presenters, self.told_size, now)?,
            Port::Share(sender) => {
                let changed = sender.maintain(self.mapping.size(canvas), self.turn_period);
                if changed && !sender.size().is_empty() {
                    *lock(&self.link.chosen) = Some((sender.size(), sender.route()));
                }
                changed
            }
            _ => false,
        };
        self.link.exposed.fetch_or(needs_picture, SeqCst);
        Ok(())
    }

    pub(super) fn wants(&self, version: Version) -> bool {
        let outdated = self.shown != version || self.link.exposed.load(SeqCst);
        self.has_turn && outdated && version.picture > 0 && !self.size().is_empty()
    }

    /// Counts the picture as its own, or as missed if it is not ready. Gives the output's usual time
    /// between pictures if this one is new, and whether all of it is needed.
    fn accept(&mut self, version: Version, is_ready: bool) -> Option<(Option<Duration>, bool)> {
        if self.missed.take().is_some_and(|missed| missed != version.picture) {
            lock(&self.link.meter).skipped(1);
        }
        let is_new = self.shown.picture != version.picture;
        if !is_ready {
            self.missed = is_new.then_some(version.picture);
            return None;
        }
        let passed = version.picture.saturating_sub(self.shown.picture);
        self.sent += passed.max((version.is_black != self.shown.is_black).into());
        self.shown = version;
        Some((is_new.then_some(self.turn_period), self.link.exposed.swap(false, SeqCst)))
    }

    /// Adds its picture to a presenter's round, if it is a window on the GPU route.
    pub(super) fn offer_to_presenter(&mut self, version: Version, group: &Group, round: &mut Round) {
        let Port::Swapchain(swapchain, _) = &self.port else { return };
        let (Some(picture), is_ready) = (group.handoff(version, swapchain.crosses()), swapchain.is_ready()) else {
            return;
        };
        if let (Some((new_picture, _)), Port::Swapchain(swapchain, _)) = (self.accept(version, is_ready), &self.port) {
            swapchain.offer(round, picture, new_picture);
            (self.has_turn, self.owed) = (false, None);
        }
    }

    /// Records the copy for an output that is a texture or a sender, meant for display at `time`.
    pub(super) fn offer_texture(
        &mut self,
        (version, time): (Version, Duration),
        group: &Group,
        shop: &mut Workshop,
        importer: &mut Importer,
    ) {
        let Some(picture) = group.texture(version).filter(|_| !self.port.is_swapchain()) else { return };
        let Some((new_picture, _)) = self.accept(version, self.link.in_flight() < Sender::DEPTH) else { return };
        let receipt = self.link.receipt(new_picture);
        (self.has_turn, self.owed) = (false, None);
        match &mut self.port {
            Port::Texture(Some(texture)) => {
                importer.record(shop, picture, texture);
                receipt.estimate(clock::now());
            }
            Port::Share(sender) => sender.show(shop, (Some(picture), None), (self.sent, time), receipt),
            _ => {}
        }
    }

    /// Uses its turn for a bitmap, which it gets as soon as that is made.
    pub(super) fn claim_bitmap(&mut self, version: Version) {
        (self.owed, self.has_turn) = (Some(version), false);
        if version.picture != self.shown.picture && self.claimed.last() != Some(&version.picture) {
            self.claimed.push(version.picture);
            self.count_passed_over(version.picture.saturating_sub(MOST_LATE));
        }
    }

    /// Pictures before `picture` that it has had turns for will never come.
    fn count_passed_over(&mut self, picture: u64) {
        let passed = self.claimed.extract_if(.., |claimed| *claimed < picture).count();
        if passed > 0 {
            lock(&self.link.meter).skipped(passed as u64);
        }
    }

    pub(super) fn is_owed_a_bitmap(&self) -> bool {
        self.owed.is_some()
    }

    /// Gives it the bitmap that it is owed or, while that is late, one that it has not had.
    pub(super) fn offer_bitmap(&mut self, group: &Group, shop: &mut Workshop) {
        let Some((label, bitmap)) = group.bitmap() else { return };
        let is_owed = self.owed.take_if(|owed| *owed == label.version).is_some();
        if std::mem::replace(&mut self.last_order, label.order) >= label.order && !is_owed {
            return;
        }
        self.count_passed_over(label.version.picture);
        self.claimed.retain(|&claimed| claimed != label.version.picture);
        let depth = self.port.sink().map_or(Sender::DEPTH, |sink| sink.depth());
        let Some((new_picture, exposed)) = self.accept(label.version, self.link.in_flight() < depth) else {
            self.has_turn |= is_owed;
            return;
        };
        let receipt = self.link.receipt(new_picture);
        if let Port::Share(sender) = &mut self.port {
            sender.show(shop, (None, Some(bitmap)), (self.sent, label.time), receipt);
        } else if let Some(sink) = self.port.sink() {
            let damage = if exposed { Rect::all(bitmap.size) } else { bitmap.content.union(self.shown_content) };
            self.shown_content = bitmap.content;
            sink.show(bitmap, damage, receipt);
        }
    }
}
