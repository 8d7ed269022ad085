//! One spec's pictures in memory. They may be made on any thread, and are taken in order.

use super::{Version, overlay::PanelPixels};
use crate::core::{Alignment, Bitmap, BufferPool, Fit, Layout, Mapping, Rect, Result, Rows, Scaler};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// Which picture a bitmap is.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    /// Later pictures have higher ones.
    pub order: u64,
    pub version: Version,
    /// When it is meant to be displayed.
    pub time: Duration,
}

pub(super) struct Bitmaps {
    layout: Layout,
    mapping: Mapping,
    is_warped: bool,
    tools: Mutex<(Option<Scaler>, BufferPool<Bitmap>)>,
    made: Mutex<VecDeque<(Label, Result<Arc<Bitmap>>)>>,
}

impl Bitmaps {
    pub(super) fn new(layout: Layout, alignment: &Alignment) -> Self {
        Self {
            layout,
            mapping: alignment.mapping,
            is_warped: alignment.needs_warp(),
            tools: Mutex::default(),
            made: Mutex::default(),
        }
    }

    /// `rows` are the canvas's, or with `is_scaled` the finished picture's.
    pub(super) fn fill(
        &self,
        rows: Rows<'_>,
        is_scaled: bool,
        panel: Option<&PanelPixels>,
        is_black: bool,
    ) -> Result<Arc<Bitmap>> {
        let size = self.layout.output();
        let (scaler, bitmaps) = &mut *self.tools.lock();
        let mut bitmap = bitmaps.take_free().map_or_else(|| Bitmap::new(size), Ok)?;
        let covered = if self.is_warped { Rect::all(size) } else { self.layout.covered() };
        // An overlay may have reached into the bars.
        if is_black || bitmap.content.union(covered) != covered {
            bitmap.pixels_mut().fill([0; 4]);
        }
        if !is_black {
            let (rows, layout) = match is_scaled {
                true => (rows, Layout::new(size, size, Fit::OneToOne)),
                false => (rows.cropped(self.mapping.region(rows.size())), self.layout),
            };
            scaler.get_or_insert_with(|| Scaler::new(layout)).run(rows, bitmap.pixels_mut());
        }
        bitmap.content = panel.map_or(covered, |panel| covered.union(panel.copy_to_bitmap(&mut bitmap)));
        Ok(bitmaps.lend(bitmap))
    }

    pub(super) fn post(&self, label: Label, bitmap: Result<Arc<Bitmap>>) {
        self.made.lock().push_back((label, bitmap));
    }

    /// The latest that is made of those up to `order`. Those before it are dropped.
    pub(super) fn take(&self, order: u64) -> Option<(Label, Result<Arc<Bitmap>>)> {
        let mut made = self.made.lock();
        let latest = made.iter().map(|(label, _)| label.order).filter(|&own| own <= order).max()?;
        made.retain(|(label, _)| label.order >= latest);
        let place = made.iter().position(|(label, _)| label.order == latest)?;
        made.remove(place)
    }
}
