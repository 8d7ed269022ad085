use super::Pixels;
use crate::{Size, cpu::Rows};
use std::sync::Arc;

/// A pool of pictures' memory. A buffer is written again only once nobody holds its picture, so
/// the pool stays as large as the most that were ever held at once.
#[derive(Default)]
pub(crate) struct Recycler(Vec<Arc<Vec<u8>>>);

impl Recycler {
    /// `fill` leaves the canvas's own bytes for a picture of `size`.
    pub(crate) fn filled(&mut self, size: Size, fill: impl FnOnce(&mut Vec<u8>)) -> Pixels {
        let free = self.0.iter().rposition(|buffer| Arc::strong_count(buffer) == 1);
        let mut bytes = free.and_then(|index| Arc::into_inner(self.0.remove(index))).unwrap_or_default();
        fill(&mut bytes);
        Pixels { size, yuv: None, bytes: self.0.push_mut(Arc::new(bytes)).clone() }
    }

    pub(crate) fn copy(&mut self, rows: Rows<'_>) -> Pixels {
        self.filled(rows.size(), |bytes| {
            bytes.clear();
            rows.for_each(|row| bytes.extend_from_slice(row));
        })
    }
}
