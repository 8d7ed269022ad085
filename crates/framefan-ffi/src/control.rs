use crate::{Engine, Status, engine::running, pointers, status::guard};
use framefan::Command;
use std::ffi::c_char;

/// Sets a parameter of a shader or a show from text, such as "0.5" or "1,0,0".
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_set(engine: Engine, name: *const c_char, value: *const c_char) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (name, value) = unsafe { (pointers::text(name, "name")?, pointers::text(value, "value")?) };
        Ok(running(engine)?.send(Command::set(name, value))?)
    })
}

/// Fires a cue of a show.
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_cue(engine: Engine, name: *const c_char) -> Status {
    // SAFETY: the header's contract.
    guard(|| Ok(running(engine)?.send(Command::cue(unsafe { pointers::text(name, "name") }?))?))
}

/// Stops the show's time, or with 0 resumes it. Views keep their picture.
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_engine_pause(engine: Engine, paused: i32) -> Status {
    guard(|| Ok(running(engine)?.send(Command::pause(paused != 0))?))
}

/// Turns every output black, or with 0 brings the picture back.
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_engine_blackout(engine: Engine, black: i32) -> Status {
    guard(|| Ok(running(engine)?.send(Command::blackout(black != 0))?))
}
