//! One picture's way from the canvas to the outputs.

use super::{
    Distributor, Overlaid,
    bitmaps::Label,
    device::{Device, no_device},
    output_state::OutputState,
    overlay::Overlay,
    scaled::{Panel, ScaleContext, ScaledPicture},
};
use crate::{
    core::Result,
    display::Pace,
    sink::{Intake, Payload, Role},
};
use std::time::Duration;

impl Distributor {
    /// Sets about scaling the pictures for every output that will want one, unless that is done.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        self.deliver()?;
        let now = self.clock.now();
        let size_of = |id| self.canvases.get(&id).map(|own| own.canvas.size());
        self.canvas_sizes.lock().iter_mut().for_each(|(&id, size)| *size = size_of(id).unwrap_or(*size));
        let Device { batch, pictures, tables, .. } = self.device.as_mut().ok_or_else(no_device)?;
        for output in self.outputs.values_mut() {
            size_of(output.shown_canvas()).map(|size| output.maintain(size, now)).transpose()?;
        }
        pictures.retain(|spec, scaled| {
            self.canvases.get(&spec.canvas).is_some_and(|own| scaled.suits(&own.canvas))
                && self.outputs.values().any(|output| output.spec() == *spec)
        });
        tables.keep_those_of(self.outputs.values().map(OutputState::calibration));
        self.orders.0 += 1;
        // Windows come first, in the GPU's queue and in the waiter's.
        let (windows, others): (Vec<_>, _) =
            self.outputs.values_mut().partition(|output| output.sink.role() == Role::Window);
        batch.gpu.clone().checked(|| {
            let mut outcome = Ok(());
            for output in windows.into_iter().chain(others) {
                let Some(own) = self.canvases.get_mut(&output.shown_canvas()) else { continue };
                let version = own.version(self.is_black || output.is_black);
                if !output.wants(version) {
                    continue;
                }
                let Overlaid { canvas, overlay } = own;
                let spec = output.spec();
                let scaled =
                    pictures.entry(spec).or_insert_with(|| ScaledPicture::new(spec, output.calibration(), canvas));
                let overlay = match spec.panel {
                    Panel::None => &mut Overlay::default(),
                    Panel::Overlay => overlay,
                    Panel::Label(_) => &mut output.label,
                };
                let label = Label { order: self.orders.0, version, time: self.turn.0 };
                let is_urgent = output.sink.role() == Role::Window;
                let updated = scaled.update(
                    &mut ScaleContext {
                        batch,
                        tables,
                        canvas,
                        waiter: &mut self.waiter,
                        wake: &self.wake,
                        label,
                        is_urgent,
                    },
                    overlay,
                );
                // One picture that cannot be made holds up no other.
                if updated.is_err() {
                    outcome = outcome.and(updated);
                    continue;
                }
                if let Intake::Handoff { crosses } = output.sink.intake()
                    && let Err(error) = scaled.hand_off(batch, crosses)
                {
                    tracing::debug!("a window is presented from the device that draws: {error}");
                    output.sink.stop_crossing();
                }
            }
            batch.submit();
            outcome
        })
    }

    /// Hands its picture to every output that wants it and is ready. What is not finished follows
    /// when it is.
    pub(crate) fn present(&mut self) -> Result<()> {
        let prepared = self.prepare();
        let (time, period) = self.turn;
        let Device { batch, pictures, .. } = self.device.as_mut().ok_or_else(no_device)?;
        let mut copies = Vec::new();
        for output in self.outputs.values_mut() {
            let version =
                self.canvases.get(&output.shown_canvas()).map(|own| own.version(self.is_black || output.is_black));
            let Some(version) = version.filter(|&version| output.wants(version)) else { continue };
            let scaled = pictures.get(&output.spec());
            match output.sink.intake() {
                Intake::Bitmap => output.claim_bitmap(version),
                Intake::Texture => {
                    copies.extend(scaled.and_then(|scaled| Some((output, scaled.texture(version)?, version))))
                }
                Intake::Handoff { crosses } => {
                    if let Some(handoff) = scaled.and_then(|scaled| scaled.handoff(version, crosses)) {
                        output.offer(Payload::Handoff(handoff), version, time, batch);
                    }
                }
            }
        }
        // Before the copies, so that windows do not wait for them.
        if let Some(send) = self.presenters.send_round(Pace { period, lead: self.lead_monitor }) {
            self.waiter.after(batch, move |finished| finished.map(|()| send()).unwrap_or(()));
        }
        let copied = batch.gpu.clone().checked(|| {
            for (output, texture, version) in copies {
                output.offer(Payload::Texture(texture), version, time, batch);
            }
            batch.submit();
            Ok(())
        });
        self.orders.1 = self.orders.0;
        prepared.and(self.deliver()).and(copied)
    }

    /// Hands out the bitmaps that are made and whose time has come.
    pub(crate) fn deliver(&mut self) -> Result<()> {
        let Some(Device { batch, pictures, .. }) = &mut self.device else { return Ok(()) };
        let collected = pictures.values_mut().map(|scaled| scaled.collect(self.orders.1)).fold(Ok(()), Result::and);
        for output in self.outputs.values_mut().filter(|output| output.is_owed_a_bitmap()) {
            pictures.get(&output.spec()).inspect(|scaled| output.offer_bitmap(scaled, batch));
        }
        self.displays.flush();
        collected
    }

    /// Waits for the bitmaps that outputs are owed, and hands them out.
    pub(crate) fn finish_bitmaps(&mut self) -> Result<()> {
        if self.outputs.values().any(OutputState::is_owed_a_bitmap) {
            self.waiter.drain(Duration::MAX);
        }
        self.deliver()
    }
}
