//! Brings drawn layers into memory on a software adapter. They arrive when they are done, so a slow one holds up no video or text.

use super::tile::Still;
use crate::{
    core::{BufferPool, Error, Result, Size},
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
    /// All are drawn once more, even in a pause.
    is_stale: bool,
}

struct Entry {
    source: Weak<NestedSource>,
    /// Of one size.
    buffers: Option<(Canvas, Readback)>,
    /// The source's, of the latest picture that was begun.
    serial: Option<u64>,
    is_pending: bool,
    pool: BufferPool,
    latest: Option<Still>,
}

impl Readbacks {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            batch: CommandBatch::new(gpu.clone()),
            entries: Vec::new(),
            serial: FIRST_SERIAL + (gpu.id << 44),
            is_stale: false,
        }
    }

    pub(super) fn make_stale(&mut self) {
        self.is_stale = true;
    }

    /// Has each source drawn at its size, once the last round is done, and gives the latest picture of
    /// each that has arrived. Only an offline step waits for its own.
    pub(super) fn update(
        &mut self,
        drawn: &[(Arc<NestedSource>, Size)],
        step: &mut Step,
        mut blame: impl FnMut(&Arc<NestedSource>, Error),
    ) -> Result<Vec<Option<Still>>> {
        let mut known = std::mem::take(&mut self.entries);
        for (source, _) in drawn {
            let own = known.iter().position(|entry| entry.source.as_ptr() == Arc::as_ptr(source));
            self.entries.push(own.map_or_else(|| Entry::new(source), |index| known.swap_remove(index)));
        }
        if self.collect(step)? {
            let moves_on = std::mem::take(&mut self.is_stale) || step.playhead().rate() != 0.0 || step.is_offline();
            let gpu = self.batch.gpu.clone();
            let record = |batch: &mut CommandBatch| {
                for (entry, (source, size)) in self.entries.iter_mut().zip(drawn) {
                    let fits = entry.buffers.as_ref().is_some_and(|(canvas, _)| canvas.size() == *size);
                    if !fits || (moves_on && entry.serial != source.serial()) {
                        batch
                            .attempt(|batch| entry.begin(batch, source, *size, step))
                            .unwrap_or_else(|error| blame(source, error));
                    }
                }
                Ok(())
            };
            gpu.checked(|| self.batch.gather(record))?;
            let begun = self.entries.iter_mut().filter(|entry| entry.is_pending).flat_map(|entry| &mut entry.buffers);
            begun.for_each(|(_, readback)| readback.submit(&mut self.batch));
        }
        if !self.collect(step)? {
            step.report_pending();
        }
        Ok(self.entries.iter().map(|entry| entry.latest.clone()).collect())
    }

    /// Returns whether all have arrived.
    fn collect(&mut self, step: &Step) -> Result<bool> {
        let gpu = &self.batch.gpu;
        for entry in self.entries.iter_mut().filter(|entry| entry.is_pending) {
            let Some((_, readback)) = &entry.buffers else { continue };
            if !step.is_offline() && !readback.is_finished(gpu)? {
                return Ok(false);
            }
            entry.is_pending = false;
            readback.finish(gpu)?;
            self.serial += 1;
            entry.latest = Some(Still { pixels: readback.read(|rows| entry.pool.copy(rows))?, serial: self.serial });
        }
        Ok(true)
    }
}

impl Entry {
    fn new(source: &Arc<NestedSource>) -> Self {
        Self {
            source: Arc::downgrade(source),
            buffers: None,
            serial: None,
            is_pending: false,
            pool: BufferPool::default(),
            latest: None,
        }
    }

    /// Records its drawing, and the copy into memory.
    fn begin(&mut self, batch: &mut CommandBatch, source: &NestedSource, size: Size, step: &Step) -> Result<()> {
        let (mut canvas, mut readback) = match self.buffers.take().filter(|(canvas, _)| canvas.size() == size) {
            Some(buffers) => buffers,
            None => (Canvas::new(&batch.gpu, size)?, Readback::new(&batch.gpu, size)),
        };
        source.show_on(&mut canvas, batch, step)?;
        let drawn = canvas.on_gpu(batch)?;
        readback.record(batch, &drawn.texture);
        batch.submit();
        self.buffers = Some((canvas, readback));
        self.serial = source.serial();
        self.is_pending = true;
        Ok(())
    }
}
