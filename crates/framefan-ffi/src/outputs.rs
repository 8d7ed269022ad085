use crate::{
    choices,
    engine::{Engine, Player},
    handles::{self, Object},
    pointers::{self, Extensible},
    status::{Failure, Status, guard},
};
use framefan_show::{Runner, RunningShow};
use std::{ffi::c_char, sync::Arc, time::Duration};

/// An engine's own windows, monitors and senders, kept up as `framefan show` keeps them.
pub type Outputs = u64;

/// Which outputs to open. With all zero: a show file's outputs, and else one window.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OutputsOptions {
    /// The size of this struct.
    pub struct_size: usize,
    /// `fullscreen_count` monitors to fill as well, each by its name or its index.
    pub fullscreen: *const *const c_char,
    /// The length of `fullscreen`.
    pub fullscreen_count: usize,
    /// Opens so many windows, in place of a show file's outputs.
    pub windows: u32,
    /// The width of windows that have none. The default is the canvas's, shrunk until all fit.
    pub width: u32,
    /// Their height.
    pub height: u32,
    /// A `FramefanFit`, for outputs that are not a show file's.
    pub fit: u32,
    /// A `FramefanRoute`.
    pub route: u32,
    /// Not 0 to show the statistics in every window.
    pub hud: u32,
}

// SAFETY: the tests' C program pins the layout.
unsafe impl Extensible for OutputsOptions {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, hud) + size_of::<u32>();
}

/// A call that waits holds only the show, so that closing the handle ends the wait.
struct OpenOutputs(Arc<RunningShow>);

impl Object for OpenOutputs {
    const NOUN: &str = "set of outputs";
}

impl Drop for OpenOutputs {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Opens the outputs and starts the show's time. They follow a show file's edits, wait for monitors
/// that are missing, and take the keys of `framefan show`.
///
/// Threads: waits until they are open. On macOS, open, wait for and close them on the main thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_outputs_open(
    engine: Engine,
    options: *const OutputsOptions,
    outputs: *mut Outputs,
) -> Status {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let options = pointers::versioned(options, "options")?;
        let outputs = pointers::room(outputs, "outputs")?;
        let player = handles::get::<Player>(engine)?;
        let mut runner = Runner::new()
            .show_file(player.show_file.clone())
            .windows((options.windows > 0).then_some(options.windows as usize))
            .window_size(choices::size(options.width, options.height))
            .fit(choices::fit(options.fit)?)
            .route(choices::route(options.route)?)
            .hud(options.hud != 0);
        for &monitor in pointers::items(options.fullscreen, options.fullscreen_count, "fullscreen")? {
            runner = runner.fullscreen(pointers::text(monitor, "a monitor")?);
        }
        outputs.write(handles::insert(OpenOutputs(Arc::new(runner.start(&player.engine)?)), Some(engine))?);
        Ok(())
    })
}

/// Succeeds once the user has ended the show, by its last window or a key, or it has been closed.
/// Until then it gives FRAMEFAN_STATUS_TIMEOUT.
///
/// Threads: waits up to `timeout_ms`.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_outputs_wait(outputs: Outputs, timeout_ms: u32) -> Status {
    guard(|| {
        let show = handles::get::<OpenOutputs>(outputs)?.0.clone();
        let ended = show.wait_timeout(Duration::from_millis(timeout_ms.into()));
        Ok(ended.ok_or_else(|| Failure::new(Status::Timeout, "the show is still running"))??)
    })
}

/// Closes the outputs. The engine goes on.
///
/// Threads: waits for the windows and the render thread.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_outputs_close(outputs: Outputs) -> Status {
    guard(|| handles::close::<OpenOutputs>(outputs))
}
