use crate::{
    choices::{self, Format},
    engine::{Engine, Player},
    handles,
    pointers::{self, Extensible},
    status::{Failure, Outcome, Status, guard},
};
use framefan::{PixelFormat, Pixels};

/// A picture in the host's memory, with rows from the top.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Frame {
    /// The size of this struct.
    pub struct_size: usize,
    /// The first pixel.
    pub pixels: *const u8,
    /// The bytes that `pixels` points to. It is checked against the other fields.
    pub length: usize,
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Bytes from one row to the next. The default is no padding.
    pub stride: u32,
    /// A `FramefanFormat`.
    pub format: u32,
}

// SAFETY: the tests' C program pins the layout.
unsafe impl Extensible for Frame {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, format) + size_of::<u32>();
}

impl Frame {
    fn copy(&self, bytes: &[u8]) -> Outcome<Pixels> {
        let format = match choices::format(self.format)? {
            Format::Rgba => PixelFormat::Rgba,
            Format::Bgra => PixelFormat::Bgra,
            Format::Rgb => PixelFormat::Rgb,
            Format::Bgr => PixelFormat::Bgr,
            Format::Bgrx => PixelFormat::Bgrx,
            Format::Gray => PixelFormat::Gray,
        };
        let stride = (self.stride != 0).then_some(self.stride as usize);
        Ok(Pixels::from_packed(choices::checked_size(self.width, self.height)?, format, bytes, stride)?)
    }
}

/// Makes a copy of `frame` the picture, for an engine created with no source. Frames may change
/// size and format. Of those pushed within one tick, the last is shown.
///
/// Threads: copies the pixels on the calling thread, and waits for nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_push(engine: Engine, frame: *const Frame) -> Status {
    guard(|| {
        let player = handles::get::<Player>(engine)?;
        let busy = || Failure::invalid("this engine plays a source; create one with no source to push frames");
        let input = player.input.as_ref().ok_or_else(busy)?;
        // SAFETY: the header's contract.
        input.push(unsafe {
            let frame = pointers::versioned(frame, "frame")?;
            frame.copy(pointers::items(frame.pixels, frame.length, "frame.pixels")?)?
        });
        Ok(())
    })
}
