use super::{
    Overlay, Version,
    desk::Adjustment,
    group::{Group, Panel, Shape},
};
use crate::{
    Fit, Gpu, Mapping, Rate, Size, clock,
    geometry::Rect,
    lock,
    output::{Link, Port, Receipt},
    passes::{Importer, Workshop},
    share::Sender,
};
use framefan_time::Cadence;
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// A monitor this little slower than the tick is taken to run with it.
const SAME_RATE: f64 = 1.0005;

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
    turn_time: Duration,
    /// The time between turns if frames cost nothing.
    turn_period: Duration,
    shown: Version,
    shown_content: Rect,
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
            turn_time: Duration::ZERO,
            turn_period: Rate::DEFAULT.period(),
            shown: Version::default(),
            shown_content: Rect::default(),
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

    pub(super) fn lose_device(&mut self) {
        self.link.gone.fetch_or(matches!(self.port, Port::Texture(_)), SeqCst);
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
        (self.last_refresh, self.turn_time) = (refresh, time);
        if source_skips > 0 {
            lock(&self.link.meter).skipped(source_skips);
        }
    }

    pub(super) fn maintain(&mut self, gpu: &Gpu, canvas: Size, now: Duration) {
        let needs_picture = match &mut self.port {
            Port::Swapchain(swapchain, _) => {
                !self.link.gone.load(SeqCst) && swapchain.maintain(gpu, self.told_size, now)
            }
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
    }

    pub(super) fn wants(&self, version: Version) -> bool {
        let outdated = self.shown != version || self.link.exposed.load(SeqCst);
        self.has_turn && outdated && version.picture > 0 && !self.size().is_empty()
    }

    /// Gives the output its picture if it is ready. A swapchain's texture comes back, to be
    /// presented after the submit.
    pub(super) fn offer(
        &mut self,
        version: Version,
        group: &Group,
        shop: &mut Workshop,
        importer: &mut Importer,
    ) -> Option<(wgpu::SurfaceTexture, Receipt)> {
        if self.missed.take().is_some_and(|missed| missed != version.picture) {
            lock(&self.link.meter).skipped(1);
        }
        let is_new = self.shown.picture != version.picture;
        let in_flight = self.link.in_flight();
        let (ready, surface) = match &mut self.port {
            Port::Swapchain(swapchain, native) => {
                let surface =
                    native.as_ref().is_none_or(|native| in_flight < native.depth()).then(|| swapchain.take()).flatten();
                (surface.is_some(), surface)
            }
            Port::Share(_) => (in_flight < Sender::DEPTH, None),
            port => (port.sink().is_none_or(|sink| in_flight < sink.depth()), None),
        };
        if !ready {
            self.missed = is_new.then_some(version.picture);
            return None;
        }

        self.sent += (version.picture - self.shown.picture).max((version.is_black != self.shown.is_black).into());
        (self.shown, self.has_turn) = (version, false);
        let exposed = self.link.exposed.swap(false, SeqCst);
        let receipt = self.link.receipt(is_new.then_some(self.turn_period));
        if let Some(surface) = surface {
            importer.record(shop, group.texture()?, &surface.texture);
            return Some((surface, receipt));
        }
        if let Port::Texture(texture) = &self.port {
            importer.record(shop, group.texture()?, texture);
            receipt.estimate(clock::now());
        } else if let Port::Share(sender) = &mut self.port {
            sender.show(shop, (group.texture(), group.bitmap()), (self.sent, self.turn_time), receipt);
        } else if let Some((sink, bitmap)) = self.port.sink().zip(group.bitmap()) {
            let damage = if exposed { Rect::all(bitmap.size) } else { bitmap.content.union(self.shown_content) };
            self.shown_content = bitmap.content;
            sink.show(bitmap, damage, receipt);
        }
        None
    }

    pub(super) fn present(&mut self, gpu: &Gpu, texture: wgpu::SurfaceTexture, receipt: Receipt) {
        match self.port.native() {
            Some(native) => native.follow(receipt),
            None => receipt.estimate(clock::now()),
        }
        gpu.queue().present(texture);
    }
}
