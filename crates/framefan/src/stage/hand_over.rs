//! One picture's way from the canvas to the outputs.

use super::{
    Device, Overlay, Slot, Stage,
    bitmaps::Label,
    group::{Group, Making, Panel},
    no_device,
};
use crate::{Result, Route, clock, output::Port, present::Pace};
use std::time::Duration;

impl Stage {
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
