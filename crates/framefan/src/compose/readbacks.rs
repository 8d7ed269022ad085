//! Brings drawn layers into memory on a software adapter. Each arrives when it is done, so a slow one holds up no other.

use super::tile::Still;
use crate::{
    core::{BufferPool, Result, Size},
    gpu::{CommandBatch, Gpu, Readback},
    source::{Canvas, NestedSource, Step},
};
use std::sync::{Arc, Weak};

/// Serials from here on are no source's.
const FIRST_SERIAL: u64 = 1 << 63;

pub(super) struct Readbacks {
    batch: CommandBatch,
    entries: Vec<Entry>,
    serial: u64,
}

struct Entry {
    source: Weak<NestedSource>,
    canvas: Option<Canvas>,
    /// The source's serial and the size, of the latest that was begun.
    begun: Option<(u64, Size)>,
    pending: Option<Arc<Readback>>,
    /// It is drawn once more, even in a pause.
    is_stale: bool,
    pool: BufferPool,
    latest: Option<Still>,
}

impl Readbacks {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { batch: CommandBatch::new(gpu.clone()), entries: Vec::new(), serial: FIRST_SERIAL + (gpu.id << 44) }
    }

    pub(super) fn make_stale(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_stale = true);
    }

    pub(super) fn keep_only(&mut self, is_wanted: impl Fn(*const NestedSource) -> bool) {
        self.entries.retain(|entry| is_wanted(entry.source.as_ptr()));
    }

    /// The latest picture that has arrived. Only an offline step waits for its own.
    pub(super) fn take(&mut self, source: &Arc<NestedSource>, size: Size, step: &mut Step) -> Result<Option<Still>> {
        let gpu = self.batch.gpu.clone();
        let entry = match self.entries.iter().position(|entry| entry.source.as_ptr() == Arc::as_ptr(source)) {
            Some(index) => &mut self.entries[index],
            None => self.entries.push_mut(Entry {
                source: Arc::downgrade(source),
                canvas: None,
                begun: None,
                pending: None,
                is_stale: true,
                pool: BufferPool::default(),
                latest: None,
            }),
        };
        entry.collect(&gpu, step, &mut self.serial)?;
        let wanted = source.serial().map(|serial| (serial, size));
        let is_due =
            step.playhead().rate() != 0.0 || entry.is_stale || entry.begun.is_none_or(|(_, begun)| begun != size);
        if entry.pending.is_none() && entry.begun != wanted && (is_due || step.is_offline()) {
            let canvas = entry.canvas.take().filter(|canvas| canvas.size() == size);
            let canvas = entry.canvas.insert(canvas.map_or_else(|| Canvas::new(&gpu, size), Ok)?);
            source.show_on(canvas, &mut self.batch, step)?;
            entry.pending = Some(gpu.checked(|| Ok(canvas.start_readback(&mut self.batch)))?);
            entry.begun = wanted;
            entry.is_stale = false;
            entry.collect(&gpu, step, &mut self.serial)?;
        }
        if entry.pending.is_some() {
            step.report_pending();
        }
        Ok(entry.latest.clone())
    }
}

impl Entry {
    fn collect(&mut self, gpu: &Gpu, step: &Step, serial: &mut u64) -> Result<()> {
        let Some(readback) = self.pending.take() else { return Ok(()) };
        if !step.is_offline() && !readback.is_finished(gpu)? {
            self.pending = Some(readback);
            return Ok(());
        }
        readback.finish(gpu)?;
        *serial += 1;
        self.latest = Some(Still { pixels: readback.read(|rows| self.pool.copy(rows))?, serial: *serial });
        Ok(())
    }
}
