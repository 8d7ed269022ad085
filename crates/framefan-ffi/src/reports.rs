use crate::{
    engine::Engine,
    engine::running,
    pointers,
    status::Status,
    status::{Failure, Outcome, guard},
};
use std::ffi::{CString, c_char};

/// Hands what `write` makes to the host, which frees it. `json` is as the header describes.
pub(crate) unsafe fn report(
    json: *mut *mut c_char,
    write: impl FnOnce() -> Outcome<serde_json::Result<String>>,
) -> Status {
    guard(|| {
        // SAFETY: the same contract.
        let json = unsafe { pointers::room(json, "json") }?;
        let text = write()?.map_err(|cause| Failure::new(Status::Internal, cause))?;
        json.write(CString::new(text).map_err(|cause| Failure::new(Status::Internal, cause))?.into_raw());
        Ok(())
    })
}

/// The library's version, such as "0.1.0". It is valid for ever.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Fails with the reason why no new pictures are being made, if there is one. The engine keeps
/// its last picture and tries again by itself.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_engine_check(engine: Engine) -> Status {
    guard(|| running(engine)?.error().map_or(Ok(()), |error| Err(error.into())))
}

/// Gives the JSON that `framefan show --stats` writes. Free it with `framefan_text_free`.
///
/// Threads: waits only for a view that another thread is attaching.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_stats(engine: Engine, json: *mut *mut c_char) -> Status {
    // SAFETY: the header's contract.
    unsafe { report(json, || Ok(serde_json::to_string_pretty(&running(engine)?.stats()))) }
}

/// Forgets the statistics so far, as after a warm-up.
///
/// Threads: waits only for a view that another thread is attaching.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_engine_restart_stats(engine: Engine) -> Status {
    guard(|| running(engine).map(|engine| engine.restart_stats()))
}

/// Gives the engine's state as JSON, with its parameters, cues and health. Free it with `framefan_text_free`.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_state(engine: Engine, json: *mut *mut c_char) -> Status {
    let state = || {
        let mut state = serde_json::json!(running(engine)?.state());
        state["streams"] = serde_json::json!(framefan_show::streams());
        Ok(serde_json::to_string_pretty(&state))
    };
    // SAFETY: the header's contract.
    unsafe { report(json, state) }
}

/// Frees JSON that this library gave, once. Null is ignored.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_text_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `report`, and the host has finished with it.
        drop(unsafe { CString::from_raw(text) });
    }
}
