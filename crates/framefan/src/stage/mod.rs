//! Takes the canvas to the outputs: scaled once for each distinct size, handed to each output once.

mod bitmaps;
mod desk;
mod finisher;
mod group;
mod lead;
mod overlay;
mod slot;

pub(crate) use desk::{Change, Desk, Ledger};

use crate::{
    Error, Gpu, OutputId, Pointer, Rate, Result, Route, Size,
    canvas::Canvas,
    clock,
    gpu::{Successor, release_lost},
    lock,
    native::Displays,
    output::Port,
    passes::{Importer, Workshop},
    present::{Pace, Presenters},
    source::Wake,
};
use bitmaps::Label;
use desk::Graphics;
use finisher::Finisher;
use framefan_time::{LeadMonitor, Pacer};
use group::{Group, Making, Panel, Shape};
use lead::Lead;
use overlay::Overlay;
use slot::Slot;
use std::{
    collections::{BTreeMap, HashMap},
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

/// All that belongs to one device.
struct Device {
    shop: Workshop,
    groups: HashMap<Shape, Group>,
    importer: Importer,
    presenters: Presenters,
}

impl Device {
    fn new(gpu: &Gpu, wake: &Wake) -> Result<Self> {
        crate::passes::precompile(gpu)?;
        let (groups, importer) = Default::default();
        Ok(Self { shop: Workshop::new(gpu.clone()), groups, importer, presenters: Presenters::new(gpu, wake.clone()) })
    }
}

fn no_device() -> Error {
    Error::gpu("the device was lost, and no other has taken over yet")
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

    pub(crate) fn needs_device(&self) -> bool {
        self.device.as_ref().is_none_or(|device| device.shop.gpu.poll_lost())
    }

    /// Lets go of the lost device, and then opens another. This waits, since nothing can be shown meanwhile.
    pub(crate) fn replace_device(&mut self) -> Result<()> {
        lock(&self.graphics).gpu = None;
        self.device = None;
        self.canvas.leave_device();
        self.overlay.leave_device();
        self.slots.values_mut().for_each(Slot::leave_device);
        self.finisher.leave_device();
        release_lost();

        let gpu = self.successor.open()?;
        self.device = Some(Device::new(&gpu, &self.wake)?);
        *lock(&self.graphics) = Graphics::new(&gpu);
        Ok(())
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

    /// Sets about scaling the picture for every output that will want it, unless that is done.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.deliver()?;
        let (version, now, size) = (self.version(), clock::now(), self.canvas.size());
        let Device { shop, groups, presenters, .. } = self.device.as_mut().ok_or_else(no_device)?;
        self.slots.values_mut().try_for_each(|slot| slot.maintain(presenters, size, now))?;
        groups.retain(|shape, group| {
            group.canvas_size() == size && self.slots.values().any(|slot| slot.shape() == *shape)
        });
        self.orders.0 += 1;
        let (gpu, label) = (shop.gpu.clone(), Label { order: self.orders.0, version, time: self.turn.0 });
        let (canvas, finisher, wake) = (&mut self.canvas, &mut self.finisher, &self.wake);
        let mut making = Making { shop, canvas, finisher, wake, label, is_urgent: true };
        // Windows come first, in the GPU's queue and in the finisher's.
        let (windows, others): (Vec<_>, _) =
            self.slots.values_mut().filter(|slot| slot.wants(version)).partition(|slot| slot.port.is_window());
        gpu.checked(|| {
            for slot in windows.into_iter().chain(others) {
                let shape = slot.shape();
                let group = groups.entry(shape).or_insert_with(|| Group::new(shape, size));
                let overlay = match shape.panel {
                    Panel::None => &mut Overlay::default(),
                    Panel::Overlay => &mut self.overlay,
                    Panel::Label(_) => &mut slot.label,
                };
                making.is_urgent = slot.port.is_window();
                group.update(&mut making, overlay)?;
                if let (Port::Swapchain(swapchain, _), Route::Gpu) = (&mut slot.port, shape.route)
                    && let Err(error) = group.hand_off(making.shop, swapchain.crosses())
                {
                    tracing::debug!("a window is presented from the device that draws: {error}");
                    swapchain.stop_crossing();
                }
            }
            making.shop.submit();
            Ok(())
        })
    }

    /// Hands the picture to every output that wants it and is ready. What is not finished follows
    /// when it is.
    pub(crate) fn present(&mut self) -> Result<()> {
        self.prepare()?;
        let (version, (time, period)) = (self.version(), self.turn);
        let Device { shop, groups, importer, presenters } = self.device.as_mut().ok_or_else(no_device)?;
        let mut wanting: Vec<_> = self.slots.values_mut().filter(|slot| slot.wants(version)).collect();
        let mut round = presenters.round(Pace { period, lead: self.lead_monitor });
        wanting.retain_mut(|slot| {
            match (slot.port.route(), groups.get(&slot.shape())) {
                (Route::Bitmap, _) => slot.claim_bitmap(version),
                (_, Some(group)) if slot.port.is_swapchain() => slot.offer_to_presenter(version, group, &mut round),
                _ => return true,
            }
            false
        });
        if let Some(send) = round.send() {
            self.finisher.after(shop, move |finished| finished.map(|()| send()).unwrap_or(()));
        }
        let copied = shop.gpu.clone().checked(|| {
            for slot in wanting {
                groups.get(&slot.shape()).inspect(|group| slot.offer_texture((version, time), group, shop, importer));
            }
            shop.submit();
            Ok(())
        });
        self.orders.1 = self.orders.0;
        self.deliver().and(copied)
    }

    /// Hands out the bitmaps that are made and whose time has come.
    pub(crate) fn deliver(&mut self) -> Result<()> {
        let Some(Device { shop, groups, .. }) = &mut self.device else { return Ok(()) };
        let collected = groups.values_mut().map(|group| group.collect(self.orders.1)).fold(Ok(()), Result::and);
        for slot in self.slots.values_mut().filter(|slot| slot.is_owed_a_bitmap()) {
            groups.get(&slot.shape()).inspect(|group| slot.offer_bitmap(group, shop));
        }
        self.displays.flush();
        collected
    }

    /// Waits for the bitmaps that outputs are owed, and hands them out.
    pub(crate) fn finish_bitmaps(&mut self) -> Result<()> {
        if self.slots.values().any(Slot::is_owed_a_bitmap) {
            self.finisher.drain(Duration::MAX);
        }
        self.deliver()
    }
}
