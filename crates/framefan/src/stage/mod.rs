//! Takes the canvas to the outputs: scaled once for each distinct size, handed to each output once.

mod bitmaps;
mod desk;
mod device;
mod finisher;
mod group;
mod hand_over;
mod lead;
mod overlay;
mod slot;

pub(crate) use desk::{Change, Desk, Ledger};

use crate::{
    Error, Gpu, OutputId, Pointer, Rate, Result, Route, Size, canvas::Canvas, clock, gpu::Successor, lock,
    native::Displays, passes::Workshop, source::Wake,
};
use desk::Graphics;
use device::{Device, no_device};
use finisher::Finisher;
use framefan_time::{LeadMonitor, Pacer};
use group::Panel;
use lead::Lead;
use overlay::Overlay;
use slot::Slot;
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

/// Which picture and which overlay something holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Version {
    picture: u64,
    overlay: u64,
    is_black: bool,
}

/// No method waits for the GPU or a window, unless it says so.
pub(crate) struct Stage {
    pub canvas: Canvas,
    pub pointer: Option<Pointer>,
    pub is_black: bool,
    /// The device that the desk opens new outputs on.
    graphics: Arc<Mutex<Graphics>>,
    overlay: Overlay,
    slots: BTreeMap<OutputId, Slot>,
    /// Absent from the loss of one device until the next is open.
    device: Option<Device>,
    successor: Successor,
    finisher: Finisher,
    /// Called when [`deliver`](Self::deliver) has work, or the next frame may be begun.
    wake: Wake,
    displays: Arc<Displays>,
    lead: Lead,
    lead_monitor: Option<LeadMonitor>,
    /// The time of the coming turn, and the period of turns.
    turn: (Duration, Duration),
    /// The order of the latest bitmaps that were begun, and of the latest whose time has come.
    orders: (u64, u64),
}

impl Stage {
    /// It compiles the engine's pipelines, unless the device has them.
    pub(crate) fn new(gpu: &Gpu, desk: &Desk, wake: Wake) -> Result<Self> {
        let device = Device::new(gpu, &wake)?;
        Ok(Self {
            canvas: Canvas::new(&device.shop, lock(&desk.ledger).canvas)?,
            pointer: None,
            is_black: false,
            graphics: desk.graphics.clone(),
            overlay: Overlay::default(),
            slots: BTreeMap::new(),
            device: Some(device),
            successor: gpu.successor(),
            finisher: Finisher::new()?,
            wake,
            displays: desk.displays.clone(),
            lead: Lead::default(),
            lead_monitor: None,
            turn: (Duration::ZERO, Rate::DEFAULT.period()),
            orders: (0, 0),
        })
    }

    pub(crate) fn apply(&mut self, change: Change) {
        match change {
            Change::Add(id, slot) => drop(self.slots.insert(id, *slot)),
            Change::Remove(id, done) => {
                self.slots.remove(&id).into_iter().for_each(|slot| slot.port.close(done.clone()))
            }
            Change::Adjust(id, adjustment) => drop(self.slots.get_mut(&id).map(|slot| slot.adjust(adjustment))),
            Change::Pointer(id, position, pressed) => {
                let Some(shape) = self.slots.get(&id).map(Slot::shape).filter(|shape| !shape.size.is_empty()) else {
                    return;
                };
                let [x, y] = shape.mapping.canvas_point(self.canvas.size(), shape.size, shape.fit, position);
                self.pointer = Some(Pointer { x, y, pressed });
            }
            Change::Overlay(pixels) => self.overlay.replace(pixels),
        }
    }

    /// The canvas, and what to draw into it with.
    pub(crate) fn canvas_and_shop(&mut self) -> Result<(&mut Canvas, &mut Workshop)> {
        Ok((&mut self.canvas, &mut self.device.as_mut().ok_or_else(no_device)?.shop))
    }

    pub(crate) fn is_software(&self) -> bool {
        self.device.as_ref().is_none_or(|device| device.shop.gpu.adapter().software)
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.slots.is_empty()
    }

    /// Makes the application's texture the picture.
    pub(crate) fn import(&mut self, texture: &wgpu::Texture) -> Result<()> {
        let Device { shop, importer, .. } = self.device.as_mut().ok_or_else(no_device)?;
        if Size::of(texture) != self.canvas.size() {
            self.canvas = Canvas::new(shop, Size::of(texture))?.succeed(&self.canvas);
        }
        self.canvas.draw(shop, |shop, canvas| {
            importer.record(shop, texture, &canvas.texture);
            Ok(())
        })
    }

    /// The largest output that is looked at, and whether any takes its picture from the GPU.
    pub(crate) fn demand(&self) -> (Option<Size>, bool) {
        let viewed = self.slots.values().filter(|slot| slot.is_viewed()).map(Slot::size);
        let largest = viewed.filter(|size| !size.is_empty()).max_by_key(|size| size.area());
        (largest, !self.is_software() || self.slots.values().any(|slot| slot.port.route() == Route::Gpu))
    }

    /// The fastest refresh among the outputs.
    pub(crate) fn refresh(&self) -> Option<Rate> {
        self.slots.values().filter_map(Slot::refresh).max()
    }

    /// Tells the pacer of the monitors: their fastest refresh, and its vertical blanks.
    pub(crate) fn guide(&mut self, pacer: &mut Pacer) {
        pacer.set_refresh(self.refresh());
        if let Some(fastest) = self.refresh() {
            self.lead.follow(&mut self.slots, fastest, pacer, clock::now());
        }
        self.lead_monitor = pacer.lead_monitor();
    }

    /// How long the display server took to copy the latest bitmaps.
    pub(crate) fn copy_time(&self) -> Duration {
        self.displays.copy_time()
    }

    /// How long the latest round of swapchains took, once.
    pub(crate) fn take_present_time(&self) -> Option<Duration> {
        self.device.as_ref()?.presenters.take_cost()
    }

    /// Whether a frame that was submitted now would get in the way of the last one's presents.
    pub(crate) fn is_presenting(&self) -> bool {
        self.device.as_ref().is_some_and(|device| device.presenters.need_the_queue())
    }

    /// What has gone wrong with single outputs since the last call.
    pub(crate) fn take_troubles(&self) -> Vec<Error> {
        self.slots.values().filter_map(|slot| slot.link.take_trouble()).collect()
    }

    /// Calls `then` once all work so far has reached the windows' bitmaps. That may be at once.
    pub(crate) fn after_work(&mut self, then: impl FnOnce(Result<()>) + Send + 'static) {
        match &mut self.device {
            Some(device) => self.finisher.after(&mut device.shop, then),
            None => then(Err(no_device())),
        }
    }

    /// Gives a turn to each output whose cadence has one at `time`. Ticks are `period` apart,
    /// and would be `nominal` apart if frames cost nothing.
    pub(crate) fn open_turns(&mut self, time: Duration, period: Duration, nominal: Duration, source_skips: u64) {
        self.turn = (time, nominal);
        self.slots.values_mut().for_each(|slot| slot.open_turn(time, period, nominal, source_skips));
    }

    fn version(&self) -> Version {
        Version { picture: self.canvas.serial(), overlay: self.overlay.serial(), is_black: self.is_black }
    }
}
