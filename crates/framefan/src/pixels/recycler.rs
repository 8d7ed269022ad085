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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_stops_growing_and_never_writes_a_picture_that_is_held() {
        let (mut recycler, mut held) = (Recycler::default(), std::collections::VecDeque::new());
        for frame in 0..200 {
            held.push_back((frame, recycler.filled(Size::new(1, 1), |bytes| *bytes = vec![frame; 4])));
            assert!(held.iter().all(|(frame, pixels)| *pixels.bytes == [*frame; 4]));
            held.drain(..held.len().saturating_sub(3));
        }
        assert_eq!(recycler.0.len(), 4);
    }
}
