use super::{
    picture::{Bytes, Pixels},
    rows::Rows,
    srgb,
    yuv_format::YuvFormat,
};
use crate::core::{Error, ErrorKind, Result, Size};
use parking_lot::Mutex;
use std::{fmt, io::Read, sync::Arc};

/// A pool of pictures' memory. A buffer is written again only once nobody holds its picture, so
/// the pool stays as large as the most that were ever held at once.
pub(crate) struct BufferPool<T = Vec<u8>>(Vec<Arc<T>>);

impl<T> Default for BufferPool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> BufferPool<T> {
    /// The most recent one that nobody holds, which is the likeliest to be in the cache.
    pub(crate) fn take_free(&mut self) -> Option<T> {
        let free = self.0.iter().rposition(|buffer| Arc::strong_count(buffer) == 1)?;
        Arc::into_inner(self.0.remove(free))
    }

    pub(crate) fn lend(&mut self, buffer: T) -> Arc<T> {
        self.0.push_mut(Arc::new(buffer)).clone()
    }
}

impl BufferPool {
    /// `fill` leaves the canvas's own bytes for a picture of `size`.
    pub(crate) fn filled(&mut self, size: Size, fill: impl FnOnce(&mut Vec<u8>)) -> Pixels {
        let mut bytes = self.take_free().unwrap_or_default();
        fill(&mut bytes);
        Pixels::of(size, Bytes::Heap(self.lend(bytes)))
    }

    /// `fill` writes the three planes, one after the other.
    pub(crate) fn filled_yuv(&mut self, size: Size, format: YuvFormat, fill: impl FnOnce(&mut [u8])) -> Pixels {
        let mut bytes = self.take_free().unwrap_or_default();
        bytes.resize(format.frame_bytes(size), 0);
        fill(&mut bytes);
        Pixels::of_yuv(size, format, self.lend(bytes))
    }

    pub(crate) fn copy(&mut self, rows: Rows<'_>) -> Pixels {
        self.filled(rows.size(), |bytes| {
            bytes.clear();
            rows.for_each(|row| bytes.extend_from_slice(row));
        })
    }
}

/// Memory for a run of pictures, such as a decoder's. Each piece is used again once its picture is dropped.
/// Clones share it, on any thread.
#[derive(Clone, Default)]
pub struct PixelPool(Arc<Mutex<BufferPool>>);

impl PixelPool {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads one picture, laid out as [`Pixels::from_yuv`] takes it or, with no `format`, as [`Pixels::from_bgra`] does.
    pub fn read(&self, size: Size, format: Option<YuvFormat>, from: &mut impl Read) -> Result<Pixels> {
        let size = size.within(Size::MAX_SIDE)?;
        let length = format.map_or(size.area() * 4, |format| format.frame_bytes(size));
        self.0.lock().0.retain(|buffer| buffer.len() == length);
        let free = self.0.lock().take_free().filter(|free| free.len() == length);
        let mut bytes = free.unwrap_or_else(|| vec![0; length]);
        from.read_exact(&mut bytes)
            .map_err(|cause| Error::new(ErrorKind::Source, format!("a picture is cut short: {cause}")))?;
        Ok(match format {
            Some(format) => Pixels::of_yuv(size, format, self.0.lock().lend(bytes)),
            None => {
                srgb::premultiply(bytes.as_chunks_mut().0);
                Pixels::of(size, Bytes::Heap(self.0.lock().lend(bytes)))
            }
        })
    }
}

impl fmt::Debug for PixelPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PixelPool").field("pieces", &self.0.lock().0.len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_stops_growing_and_never_writes_a_picture_that_is_held() {
        let mut pool = BufferPool::default();
        let mut held = std::collections::VecDeque::new();
        for frame in 0..200 {
            held.push_back((frame, pool.filled(Size::new(1, 1), |bytes| *bytes = vec![frame; 4])));
            assert!(held.iter().all(|(frame, pixels)| *pixels.bytes == [*frame; 4]));
            held.drain(..held.len().saturating_sub(3));
        }
        assert_eq!(pool.0.len(), 4);
    }
}
