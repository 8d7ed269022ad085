//! Takes each canvas to its outputs: scaled once for each distinct size, handed to each output once.

mod bitmaps;
mod change;
mod counters;
mod device;
mod hand_over;
mod holds;
mod lead;
mod output_state;
mod overlay;
mod registry;
mod scaled;
mod waiter;

pub(super) use {
    change::Change,
    counters::RenderCounters,
    output_state::OutputChange,
    registry::{MAX_CANVASES, OutputRegistry, PATIENCE},
};

use crate::{
    core::{Adjustment, Rate, Result, Size, Waker, clock::Clock},
    display::{Displays, Presenters},
    engine::{CanvasId, OutputId},
    gpu::{CommandBatch, Gpu, Successor},
    sink::Route,
    source::{Canvas, Pointer},
};
use device::{Device, Graphics, no_device};
use framefan_time::{LeadMonitor, Pacer};
use lead::Lead;
use output_state::OutputState;
use overlay::Overlay;
use parking_lot::Mutex;
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use waiter::GpuWaiter;

/// Which picture and which overlay something holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Version {
    picture: u64,
    overlay: u64,
    is_black: bool,
}

/// A canvas, with the panel that its outputs show over it.
struct Overlaid {
    canvas: Canvas,
    overlay: Overlay,
}

impl Overlaid {
    fn version(&self, is_black: bool) -> Version {
        Version { picture: self.canvas.serial(), overlay: self.overlay.serial(), is_black }
    }
}

/// No method waits for the GPU or a window, unless it says so.
pub(crate) struct Distributor {
    is_black: bool,
    /// What commands have changed about the outputs.
    adjustments: Arc<Vec<Adjustment>>,
    /// The canvases that are copies for frozen outputs.
    snapshots: Vec<CanvasId>,
    /// The device that the registry opens new outputs on.
    graphics: Arc<Mutex<Graphics>>,
    clock: Arc<dyn Clock>,
    canvases: BTreeMap<CanvasId, Overlaid>,
    /// For the registry to read.
    canvas_sizes: Arc<Mutex<BTreeMap<CanvasId, Size>>>,
    outputs: BTreeMap<OutputId, OutputState>,
    /// Absent from the loss of one device until the next is open.
    device: Option<Device>,
    successor: Successor,
    waiter: GpuWaiter,
    /// Called when [`deliver`](Self::deliver) has work, or the next frame may be begun.
    wake: Waker,
    displays: Arc<Displays>,
    presenters: Presenters,
    lead: Lead,
    lead_monitor: Option<LeadMonitor>,
    /// The time of the coming turn, and the period of turns.
    turn: (Duration, Duration),
    /// The order of the latest bitmaps that were begun, and of the latest whose time has come.
    orders: (u64, u64),
}

impl Distributor {
    /// It compiles the engine's pipelines, unless the device has them.
    pub(crate) fn new(gpu: &Gpu, registry: &OutputRegistry, wake: Waker) -> Result<Self> {
        let device = Device::new(gpu, &registry.presenters, &wake)?;
        Ok(Self {
            is_black: false,
            adjustments: Arc::default(),
            snapshots: Vec::new(),
            graphics: registry.graphics.clone(),
            clock: registry.clock.clone(),
            canvases: BTreeMap::new(),
            canvas_sizes: registry.canvas_sizes.clone(),
            outputs: BTreeMap::new(),
            device: Some(device),
            successor: gpu.successor(),
            waiter: GpuWaiter::new()?,
            wake,
            displays: registry.displays.clone(),
            presenters: registry.presenters.clone(),
            lead: Lead::default(),
            lead_monitor: None,
            turn: (Duration::ZERO, Rate::DEFAULT.period()),
            orders: (0, 0),
        })
    }

    pub(crate) fn apply(&mut self, change: Change) {
        match change {
            Change::AddCanvas(id, canvas) => {
                drop(self.canvases.insert(id, Overlaid { canvas: *canvas, overlay: Overlay::default() }))
            }
            Change::RemoveCanvas(id) => drop(self.canvases.remove(&id)),
            Change::Add(id, output) => drop(self.outputs.insert(id, *output)),
            Change::Remove(ids, done) => {
                ids.iter().filter_map(|id| self.outputs.remove(id)).for_each(|mut output| output.sink.close(&done));
                self.presenters.send_closed();
            }
            Change::Adjust(id, adjustment) => drop(self.outputs.get_mut(&id).map(|output| output.adjust(adjustment))),
            Change::Pointer(id, position, pressed) => {
                let Some(spec) = self.outputs.get(&id).map(OutputState::spec).filter(|spec| !spec.size.is_empty())
                else {
                    return;
                };
                if let Some(Overlaid { canvas, .. }) = self.canvases.get_mut(&spec.canvas) {
                    let [x, y] = spec.mapping.canvas_point(canvas.size(), spec.size, spec.fit, position);
                    let (before, was_pressed) =
                        canvas.pointer.map_or((0, false), |known| (known.presses, known.pressed));
                    let presses = before.wrapping_add((pressed && !was_pressed).into());
                    canvas.pointer = Some(Pointer { x, y, pressed, presses });
                }
            }
            Change::Overlay(id, pixels) => drop(self.canvases.get_mut(&id).map(|own| own.overlay.replace(pixels))),
        }
    }

    /// A canvas, and what to draw into it with. There is none while there is no device.
    pub(crate) fn canvas_and_batch(&mut self, id: CanvasId) -> Option<(&mut Canvas, &mut CommandBatch)> {
        Some((&mut self.canvases.get_mut(&id)?.canvas, &mut self.device.as_mut()?.batch))
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Makes the application's texture the main canvas's picture.
    pub(crate) fn import(&mut self, texture: &wgpu::Texture) -> Result<()> {
        let Device { batch, importer, .. } = self.device.as_mut().ok_or_else(no_device)?;
        let Some(Overlaid { canvas, .. }) = self.canvases.get_mut(&CanvasId::MAIN) else { return Ok(()) };
        if Size::of(texture) != canvas.size() {
            *canvas = Canvas::new(&batch.gpu, Size::of(texture))?.succeed(canvas);
        }
        canvas.draw(batch, |batch, canvas| {
            importer.record(batch, texture, &canvas.texture);
            Ok(())
        })
    }

    /// A canvas's largest output that is looked at, and whether any takes its picture from the GPU.
    pub(crate) fn demand(&self, id: CanvasId) -> (Option<Size>, bool) {
        let own = || self.outputs.values().filter(|output| output.canvas == id);
        let viewed = own().filter(|output| output.is_viewed()).map(OutputState::size);
        let largest = viewed.filter(|size| !size.is_empty()).max_by_key(|size| size.area());
        let is_hardware = self.device.as_ref().is_some_and(|device| !device.batch.gpu.adapter().software);
        (largest, is_hardware || own().any(|output| output.sink.intake().route() == Route::Gpu))
    }

    /// Whether there are outputs, and none is this canvas's.
    pub(crate) fn is_unseen(&self, id: CanvasId) -> bool {
        self.has_outputs() && self.outputs.values().all(|output| output.canvas != id)
    }

    /// The pixels that all of a canvas would take up at the largest scale at which any of it is shown.
    pub(crate) fn shown_size(&self, id: CanvasId) -> Option<Size> {
        let canvas = self.canvases.get(&id)?.canvas.size();
        let own = self.outputs.values().filter(|output| output.canvas == id);
        own.filter_map(|output| output.shown_size(canvas)).max_by_key(|size| size.area())
    }

    /// The fastest refresh among the outputs.
    pub(crate) fn refresh(&self) -> Option<Rate> {
        self.outputs.values().filter_map(OutputState::refresh).max()
    }

    /// The fastest rate among the outputs, if all are recorders. More ticks than that would be wasted.
    pub(crate) fn recorded_rate(&self) -> Option<Rate> {
        self.outputs.values().try_fold(None, |fastest, output| Some(fastest.max(Some(output.recorded_rate()?))))?
    }

    /// Tells the pacer of the monitors: their fastest refresh, and its vertical blanks.
    pub(crate) fn guide(&mut self, pacer: &mut Pacer) {
        pacer.set_refresh(self.refresh());
        if let Some(fastest) = self.refresh() {
            self.lead.follow(&mut self.outputs, fastest, pacer, self.clock.now());
        }
        self.lead_monitor = pacer.lead_monitor();
    }

    /// How long the display server took to copy the latest bitmaps.
    pub(crate) fn copy_time(&self) -> Duration {
        self.displays.copy_time()
    }

    /// How long the latest round of swapchains took, once.
    pub(crate) fn take_present_time(&self) -> Option<Duration> {
        self.presenters.take_cost()
    }

    /// Whether a frame that was submitted now would get in the way of the last one's presents.
    pub(crate) fn is_presenting(&self) -> bool {
        self.presenters.need_the_queue()
    }

    /// Calls `then` once all work so far has reached the windows' bitmaps. That may be at once.
    pub(crate) fn after_work(&mut self, then: impl FnOnce(Result<()>) + Send + 'static) {
        match &mut self.device {
            Some(device) => self.waiter.after(&mut device.batch, then),
            None => then(Err(no_device())),
        }
    }

    /// Gives a turn to each output whose cadence has one at `time`. Ticks are `period` apart,
    /// and would be `nominal` apart if frames cost nothing.
    pub(crate) fn open_turns(&mut self, time: Duration, period: Duration, nominal: Duration) {
        self.turn = (time, nominal);
        self.outputs.values_mut().for_each(|output| output.open_turn(time, period, nominal));
    }

    /// A canvas's source has passed over `count` of its own frames.
    pub(crate) fn count_source_skips(&self, id: CanvasId, count: u64) {
        let own = self.outputs.values().filter(|output| count > 0 && output.canvas == id);
        own.for_each(|output| output.tracker.meter.lock().skipped(count));
    }
}
