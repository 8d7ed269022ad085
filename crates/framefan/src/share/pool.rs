//! Shared memory: a header with the slots' sequence numbers and, unless the pixels are in
//! textures, the slots themselves.

#![allow(unsafe_code, reason = "reads and writes memory that other processes map")]

use super::{
    os::damaged,
    os::{Handle, Memory},
    protocol::{VERSION, check_version},
    slots::SLOTS,
};
use crate::core::{Rows, Size};
use std::{io, ptr, sync::atomic::AtomicU64};

const MAGIC: [u8; 8] = *b"FRAMEFAN";
const HEADER_BYTES: usize = 4096;
/// Each sequence number has a cache line of its own, after the header's.
const LINE_BYTES: usize = 64;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Header {
    magic: [u8; 8],
    version: u32,
    width: u32,
    height: u32,
}

/// The mapping always covers the header and `SLOTS` times `slot_bytes`.
pub(super) struct Pool {
    memory: Memory,
    size: Size,
    slot_bytes: usize,
    writable: bool,
}

impl Pool {
    pub(super) fn create(size: Size, with_pixels: bool) -> io::Result<(Self, Handle)> {
        let slot_bytes = if with_pixels { size.area() * 4 } else { 0 };
        let (memory, handle) = Memory::create(HEADER_BYTES + SLOTS * slot_bytes)?;
        let header = Header { magic: MAGIC, version: VERSION, width: size.width, height: size.height };
        // SAFETY: the mapping is writable, page-aligned and longer than the header.
        unsafe { memory.start().cast::<Header>().write(header) };
        Ok((Self { memory, size, slot_bytes, writable: true }, handle))
    }

    /// Trusts nothing in the header, and reads it only once.
    pub(super) fn open(handle: &Handle, with_pixels: bool) -> io::Result<Self> {
        let first_page = Memory::open(handle, HEADER_BYTES)?;
        // SAFETY: the mapping is page-aligned and longer than the header, and any bytes are one.
        let header = unsafe { first_page.start().cast::<Header>().read_volatile() };
        let size = Size::new(header.width, header.height);
        if header.magic == MAGIC {
            check_version(header.version)?;
        }
        if header.magic != MAGIC || size.within(Size::MAX_SIDE).is_err() {
            return Err(damaged("the header of its shared memory is damaged"));
        }
        let slot_bytes = if with_pixels { size.area() * 4 } else { 0 };
        Ok(Self { memory: Memory::open(handle, HEADER_BYTES + SLOTS * slot_bytes)?, size, slot_bytes, writable: false })
    }

    pub(super) fn size(&self) -> Size {
        self.size
    }

    pub(super) fn sequence(&self, slot: usize) -> &AtomicU64 {
        assert!(slot < SLOTS);
        // SAFETY: the place is aligned, inside the header, and only ever used atomically.
        unsafe { AtomicU64::from_ptr(self.memory.start().add(LINE_BYTES * (slot + 1)).cast()) }
    }

    fn pixels(&self, slot: usize) -> *mut u8 {
        assert!(slot < SLOTS);
        self.memory.start().wrapping_add(HEADER_BYTES + slot * self.slot_bytes)
    }

    pub(super) fn write(&self, slot: usize, rows: Rows<'_>) {
        assert!(self.writable && rows.size().area() * 4 == self.slot_bytes);
        let mut place = self.pixels(slot);
        // SAFETY: the rows add up to one slot, and no reference into the mapping's pixels exists.
        rows.for_each(|row| unsafe {
            ptr::copy_nonoverlapping(row.as_ptr(), place, row.len());
            place = place.add(row.len());
        });
    }

    /// The writer may change the slot meanwhile. The sequence number tells afterwards.
    pub(super) fn read(&self, slot: usize, into: &mut [u8]) {
        assert_eq!(into.len(), self.slot_bytes);
        // SAFETY: both sides are `slot_bytes` long, and any bytes are valid pixels.
        unsafe { ptr::copy_nonoverlapping(self.pixels(slot), into.as_mut_ptr(), self.slot_bytes) };
    }
}

#[cfg(test)]
mod tests {
    use super::{super::slots::Sequence, *};
    use proptest::{prelude::*, test_runner::RngSeed};
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn fuzz_the_sharing_header(edits in prop::collection::vec((0..24usize, prop_oneof![0..9u8, any::<u8>()]), 0..4)) {
            let (written, handle) = Pool::create(Size::new(40, 30), true).unwrap();
            for (place, byte) in edits {
                // SAFETY: the place is inside the header, and nothing else has the memory yet.
                unsafe { written.memory.start().add(place).write(byte) };
            }
            if let Ok(pool) = Pool::open(&handle, true) {
                prop_assert!(pool.size().area() <= 40 * 30);
                pool.read(SLOTS - 1, &mut vec![0; pool.size().area() * 4]);
            }
        }
    }

    #[test]
    fn none_of_100_000_frames_is_torn_though_the_writer_ignores_the_reader() {
        let size = Size::new(64, 16);
        let (written, handle) = Pool::create(size, true).unwrap();
        let mapped = Pool::open(&handle, true).unwrap();
        let done = AtomicBool::new(false);
        let mut whole = 0;
        let mut torn = 0;
        let mut copy = [0; 64 * 16 * 4];
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for frame in (0..).take_while(|_| !done.load(SeqCst)) {
                    let slot = frame % SLOTS;
                    let shade = (frame / SLOTS + 1) as u8;
                    written.sequence(slot).begin_write();
                    written.write(slot, Rows::bgra(size, &[shade; 64 * 16 * 4], 64 * 4));
                    written.sequence(slot).end_write();
                }
            });
            for slot in (0..SLOTS).cycle() {
                let published = mapped.sequence(slot).get();
                if mapped.sequence(slot).read(published, || mapped.read(slot, &mut copy)).is_some() {
                    whole += 1;
                    torn += u32::from(copy != [(published / 2) as u8; 64 * 16 * 4]);
                }
                if whole == 100_000 {
                    return done.store(true, SeqCst);
                }
            }
        });
        assert_eq!(torn, 0);
    }
}
