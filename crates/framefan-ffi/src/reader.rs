use crate::{
    Engine, Status,
    added::Added,
    choices,
    handles::{self, Object},
    lock, pointers,
    status::{Failure, Outcome, guard},
};
use framefan::{Output, Pixels, Size};
use std::{
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

/// Brings an engine's pictures into the host's memory.
pub type Reader = u64;

struct Tap {
    size: Size,
    tray: Arc<Tray>,
    output: Option<Added>,
}

/// Holds the newest picture that has not been read.
#[derive(Default)]
struct Tray {
    content: Mutex<Content>,
    changed: Condvar,
}

#[derive(Default)]
struct Content {
    picture: Option<Pixels>,
    is_closed: bool,
}

impl Object for Tap {
    const NOUN: &str = "reader";
}

impl Tray {
    fn change(&self, change: impl FnOnce(&mut Content)) {
        change(&mut lock(&self.content));
        self.changed.notify_all();
    }

    fn take(&self, timeout: Duration) -> Outcome<Pixels> {
        let is_awaited = |content: &mut Content| content.picture.is_none() && !content.is_closed;
        let waited = self.changed.wait_timeout_while(lock(&self.content), timeout, is_awaited);
        let mut content = waited.unwrap_or_else(PoisonError::into_inner).0;
        content.picture.take().ok_or_else(|| match content.is_closed {
            true => Failure::new(Status::InvalidHandle, "the reader was closed during the call"),
            false => Failure::new(Status::Timeout, format!("no new picture came in {timeout:?}")),
        })
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        drop(self.output.take());
        self.tray.change(|content| content.is_closed = true);
    }
}

/// Starts keeping the newest picture, fitted into `width` by `height`. With a "share:NAME" source,
/// this receives another process's frames.
///
/// Threads: waits only for a view that another thread is attaching.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_reader_open(engine: Engine, width: u32, height: u32, reader: *mut Reader) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let reader = unsafe { pointers::room(reader, "reader") }?;
        let (size, tray) = (choices::checked_size(width, height)?, Arc::<Tray>::default());
        let filled = tray.clone();
        let output = Output::callback(size, move |picture| filled.change(|content| content.picture = Some(picture)));
        let output = Some(Added::new(engine, output.name("reader"))?);
        reader.write(handles::insert(Tap { size, tray, output }, Some(engine))?);
        Ok(())
    })
}

/// Writes the newest picture that has not been read, as FRAMEFAN_FORMAT_RGBA with no padding.
/// `length` must be at least 4 times the reader's width times its height.
///
/// Threads: waits up to `timeout_ms` for a picture, or until the reader is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_reader_read(reader: Reader, rgba: *mut u8, length: usize, timeout_ms: u32) -> Status {
    guard(|| {
        // The reader itself is not held, so that closing it ends the wait.
        let (size, tray) = handles::get::<Tap>(reader).map(|tap| (tap.size, tap.tray.clone()))?;
        let needed = size.width as usize * size.height as usize * 4;
        if length < needed {
            return Err(Failure::invalid(format!("a {size} picture needs {needed} bytes, not {length}")));
        }
        // SAFETY: the header's contract.
        let rgba = unsafe { pointers::buffer(rgba, needed, "rgba") }?;
        rgba.write_copy_of_slice(&tray.take(Duration::from_millis(timeout_ms.into()))?.to_rgba());
        Ok(())
    })
}

/// Stops keeping pictures.
///
/// Threads: waits for the render thread, a frame as a rule and 2 s at most.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_reader_close(reader: Reader) -> Status {
    guard(|| handles::close::<Tap>(reader))
}
