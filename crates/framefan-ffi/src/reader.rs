use crate::{
    choices,
    engine::Engine,
    handles::{self, Object},
    output_guard::OutputGuard,
    pointers,
    status::Status,
    status::{Failure, Outcome, guard},
};
use framefan::{Output, Pixels, Size};
use parking_lot::{Condvar, Mutex};
use std::{sync::Arc, time::Duration};

/// Brings an engine's pictures into the host's memory.
pub type Reader = u64;

struct OpenReader {
    size: Size,
    latest: Arc<LatestPicture>,
    output: Option<OutputGuard>,
}

/// Holds the newest picture that has not been read.
#[derive(Default)]
struct LatestPicture {
    content: Mutex<Content>,
    changed: Condvar,
}

#[derive(Default)]
struct Content {
    picture: Option<Pixels>,
    is_closed: bool,
}

impl Object for OpenReader {
    const NOUN: &str = "reader";
}

impl LatestPicture {
    fn change(&self, change: impl FnOnce(&mut Content)) {
        change(&mut self.content.lock());
        self.changed.notify_all();
    }

    fn take(&self, timeout: Duration) -> Outcome<Pixels> {
        let is_awaited = |content: &mut Content| content.picture.is_none() && !content.is_closed;
        let mut content = self.content.lock();
        self.changed.wait_while_for(&mut content, is_awaited, timeout);
        content.picture.take().ok_or_else(|| match content.is_closed {
            true => Failure::new(Status::InvalidHandle, "the reader was closed during the call"),
            false => Failure::new(Status::Timeout, format!("no new picture came in {timeout:?}")),
        })
    }
}

impl Drop for OpenReader {
    fn drop(&mut self) {
        drop(self.output.take());
        self.latest.change(|content| content.is_closed = true);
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
        let size = choices::checked_size(width, height)?;
        let latest = Arc::<LatestPicture>::default();
        let filled = latest.clone();
        let output = Output::callback(size, move |picture| filled.change(|content| content.picture = Some(picture)));
        let output = Some(OutputGuard::new(engine, output.name("reader"))?);
        reader.write(handles::insert(OpenReader { size, latest, output }, Some(engine))?);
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
        let (size, latest) = handles::get::<OpenReader>(reader).map(|open| (open.size, open.latest.clone()))?;
        let needed = size.width as usize * size.height as usize * 4;
        if length < needed {
            return Err(Failure::invalid(format!("a {size} picture needs {needed} bytes, not {length}")));
        }
        // SAFETY: the header's contract.
        let rgba = unsafe { pointers::buffer(rgba, needed, "rgba") }?;
        rgba.write_copy_of_slice(&latest.take(Duration::from_millis(timeout_ms.into()))?.to_rgba());
        Ok(())
    })
}

/// Stops keeping pictures.
///
/// Threads: waits for the render thread, a frame as a rule and 2 s at most.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_reader_close(reader: Reader) -> Status {
    guard(|| handles::close::<OpenReader>(reader))
}
