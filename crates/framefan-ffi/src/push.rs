use crate::{
    Engine, Format, Status, choices,
    engine::Player,
    handles, lock,
    pointers::{self, Extensible},
    status::{Failure, Outcome, guard},
};
use framefan::{AnySource, Gpu, Picture, Pixels, Size, Source, SourceInfo, Step};
use std::sync::{Arc, Mutex};

/// The black picture that stands in until the first frame.
const BLANK: Size = Size::new(16, 9);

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

/// Holds the newest frame that the render thread has not taken yet.
#[derive(Clone)]
pub(crate) struct Mailbox(Arc<Mutex<Mail>>);

struct Mail {
    frame: Option<Pixels>,
    replaced: u64,
}

struct Pushed {
    mailbox: Mailbox,
    size: Size,
}

impl Mailbox {
    pub(crate) fn open() -> Outcome<(Self, AnySource)> {
        let blank = Pixels::from_bgra(BLANK, [0, 0, 0, 255].repeat((BLANK.width * BLANK.height) as usize))?;
        let mailbox = Self(Arc::new(Mutex::new(Mail { frame: Some(blank), replaced: 0 })));
        Ok((mailbox.clone(), Pushed { mailbox, size: BLANK }.into()))
    }

    fn post(&self, frame: Pixels) {
        let mut mail = lock(&self.0);
        mail.replaced += u64::from(mail.frame.replace(frame).is_some());
    }
}

impl Source for Pushed {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> framefan::Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> framefan::Result<Picture> {
        let mut mail = lock(&self.mailbox.0);
        let Some(frame) = mail.frame.take() else { return Ok(Picture::Unchanged) };
        // Nobody was looking before the first step.
        let replaced = std::mem::take(&mut mail.replaced);
        step.report_skipped(if step.number() == 0 { 0 } else { replaced });
        self.size = frame.size();
        Ok(Picture::Pixels(frame))
    }
}

impl Frame {
    fn copy(&self, bytes: &[u8]) -> Outcome<Pixels> {
        let bgra = match choices::format(self.format)? {
            Format::Rgba => self.convert(bytes, |[red, green, blue, alpha]| [blue, green, red, alpha]),
            Format::Bgra => self.convert(bytes, |pixel| pixel),
            Format::Rgb => self.convert(bytes, |[red, green, blue]| [blue, green, red, 255]),
            Format::Bgr => self.convert(bytes, |[blue, green, red]| [blue, green, red, 255]),
            Format::Bgrx => self.convert(bytes, |[blue, green, red, _]| [blue, green, red, 255]),
            Format::Gray => self.convert(bytes, |[level]| [level, level, level, 255]),
        };
        Ok(Pixels::from_bgra((self.width, self.height), bgra?)?)
    }

    fn convert<const N: usize>(&self, bytes: &[u8], to_bgra: impl Fn([u8; N]) -> [u8; 4]) -> Outcome<Vec<u8>> {
        let Size { width, height } = choices::checked_size(self.width, self.height)?;
        let (width, height) = (width as usize, height as usize);
        let (row, stride) = (width * N, if self.stride == 0 { width * N } else { self.stride as usize });
        if stride < row {
            return Err(Failure::invalid(format!("the stride is {stride} bytes, but a row has {row}")));
        }
        let needed = stride.saturating_mul(height - 1).saturating_add(row);
        if bytes.len() < needed {
            return Err(Failure::invalid(format!(
                "a {width}x{height} frame needs {needed} bytes, not {}",
                bytes.len()
            )));
        }
        let mut converted = Vec::with_capacity(width * height);
        for line in bytes.chunks(stride).take(height) {
            converted.extend(line[..row].as_chunks().0.iter().map(|&pixel| to_bgra(pixel)));
        }
        Ok(converted.into_flattened())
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
        let mailbox = player.mailbox.as_ref().ok_or_else(busy)?;
        // SAFETY: the header's contract.
        mailbox.post(unsafe {
            let frame = pointers::versioned(frame, "frame")?;
            frame.copy(pointers::items(frame.pixels, frame.length, "frame.pixels")?)?
        });
        Ok(())
    })
}
