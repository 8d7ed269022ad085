//! Takes the canvas to the outputs: scaled once for each distinct size, handed to each output once.

mod desk;
mod group;
mod overlay;
mod slot;

pub(crate) use desk::{Change, Desk, Ledger};

use crate::{
    Gpu, OutputId, Pointer, Rate, Result, Route, Size,
    canvas::Canvas,
    clock, lock,
    native::Displays,
    passes::{Importer, Workshop},
};
use framefan_time::Vblank;
use group::{Group, Panel, Shape};
use overlay::Overlay;
use slot::Slot;
use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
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

pub(crate) struct Stage {
    pub shop: Workshop,
    pub canvas: Canvas,
    pub pointer: Option<Pointer>,
    pub is_black: bool,
    /// The device that the desk opens new outputs on.
    desk_gpu: Arc<Mutex<Gpu>>,
    overlay: Overlay,
    slots: BTreeMap<OutputId, Slot>,
    groups: HashMap<Shape, Group>,
    importer: Importer,
    displays: Arc<Displays>,
}

impl Stage {
    pub(crate) fn new(desk: &Desk) -> Result<Self> {
        let shop = Workshop::new(lock(&desk.gpu).clone());
        Ok(Self {
            canvas: Canvas::new(&shop, lock(&desk.ledger).canvas)?,
            shop,
            pointer: None,
            is_black: false,
            desk_gpu: desk.gpu.clone(),
            overlay: Overlay::default(),
            slots: BTreeMap::new(),
            groups: HashMap::new(),
            importer: Importer::default(),
            displays: desk.displays.clone(),
        })
    }

    pub(crate) fn apply(&mut self, change: Change) {
        match change {
            Change::Add(id, slot) => drop(self.slots.insert(id, *slot)),
            Change::Remove(id) => drop(self.slots.remove(&id)),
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

    /// Leaves a lost device for `gpu`. Outputs that are its textures are lost with it.
    pub(crate) fn move_to(&mut self, gpu: &Gpu) -> Result<()> {
        let shop = Workshop::new(gpu.clone());
        (self.canvas, self.shop) = (self.canvas.moved(&shop)?, shop);
        (self.groups, self.importer) = Default::default();
        self.slots.values_mut().for_each(Slot::lose_device);
        *lock(&self.desk_gpu) = gpu.clone();
        Ok(())
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.slots.is_empty()
    }

    /// Makes the application's texture the picture.
    pub(crate) fn import(&mut self, texture: &wgpu::Texture) -> Result<()> {
        if Size::of(texture) != self.canvas.size() {
            self.canvas = Canvas::new(&self.shop, Size::of(texture))?.succeed(&self.canvas);
        }
        self.canvas.draw(&mut self.shop, |shop, canvas| {
            self.importer.record(shop, texture, &canvas.texture);
            Ok(())
        })
    }

    /// The largest output that is looked at, and whether any takes its picture from the GPU.
    pub(crate) fn demand(&self) -> (Option<Size>, bool) {
        let viewed = self.slots.values().filter(|slot| slot.is_viewed()).map(Slot::size);
        let largest = viewed.filter(|size| !size.is_empty()).max_by_key(|size| size.area());
        (largest, self.slots.values().any(|slot| slot.port.route() == Route::Gpu) || !self.shop.gpu.adapter().software)
    }

    /// The fastest refresh among the outputs.
    pub(crate) fn refresh(&self) -> Option<Rate> {
        self.slots.values().filter_map(Slot::refresh).max()
    }

    /// The latest vertical blank of a monitor that has the fastest refresh. Asks for the next.
    pub(crate) fn vblank(&mut self) -> Option<Vblank> {
        let fastest = self.refresh()?;
        let lead = self.slots.values_mut().find(|slot| slot.refresh() == Some(fastest) && !slot.size().is_empty())?;
        lead.port.native()?.request_vblank();
        lock(&lead.link.vblank).take()
    }

    pub(crate) fn copy_time(&self) -> Duration {
        self.displays.copy_time()
    }

    /// Gives a turn to each output whose cadence has one at `time`. Ticks are `period` apart,
    /// and would be `nominal` apart if frames cost nothing.
    pub(crate) fn open_turns(&mut self, time: Duration, period: Duration, nominal: Duration, source_skips: u64) {
        self.slots.values_mut().for_each(|slot| slot.open_turn(time, period, nominal, source_skips));
    }

    fn version(&self) -> Version {
        Version { picture: self.canvas.serial(), overlay: self.overlay.serial(), is_black: self.is_black }
    }

    /// Scales the picture for every output that will want it, unless that is done.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        let (version, now) = (self.version(), clock::now());
        self.slots.values_mut().for_each(|slot| slot.maintain(&self.shop.gpu, self.canvas.size(), now));
        self.groups.retain(|shape, group| {
            group.canvas_size() == self.canvas.size() && self.slots.values().any(|slot| slot.shape() == *shape)
        });
        self.shop.gpu.clone().checked(|| {
            for slot in self.slots.values_mut().filter(|slot| slot.wants(version)) {
                let shape = slot.shape();
                let group = match self.groups.entry(shape) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(Group::new(shape, self.canvas.size())),
                };
                let overlay = match shape.panel {
                    Panel::None => &mut Overlay::default(),
                    Panel::Overlay => &mut self.overlay,
                    Panel::Label(_) => &mut slot.label,
                };
                group.update(version, &mut self.shop, &mut self.canvas, overlay)?;
            }
            self.shop.submit();
            Ok(())
        })
    }

    /// Hands the picture to every output that wants it and is ready, with one submit for all.
    pub(crate) fn present(&mut self) -> Result<()> {
        self.prepare()?;
        let version = self.version();
        let presented = self.shop.gpu.clone().checked(|| {
            let mut acquired = Vec::new();
            for slot in self.slots.values_mut().filter(|slot| slot.wants(version)) {
                let Some(group) = self.groups.get(&slot.shape()).filter(|group| group.holds(version)) else { continue };
                let taken = slot.offer(version, group, &mut self.shop, &mut self.importer);
                acquired.extend(taken.map(|taken| (slot, taken)));
            }
            self.displays.flush();
            self.shop.submit();
            for (slot, (texture, receipt)) in acquired {
                slot.present(&self.shop.gpu, texture, receipt);
            }
            Ok(())
        });
        // Acquiring starts at once, so that it has the whole next frame to finish.
        let now = clock::now();
        self.slots.values_mut().for_each(|slot| slot.maintain(&self.shop.gpu, self.canvas.size(), now));
        presented
    }
}
