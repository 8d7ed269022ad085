use crate::{
    choices,
    engine::Engine,
    handles::{self, Object},
    output_guard::OutputGuard,
    pointers,
    reports::report,
    status::Status,
    status::guard,
};
use framefan::{Output, share};
use std::ffi::c_char;

/// Offers an engine's picture to other processes.
pub type Sender = u64;

struct OpenSender {
    _output: OutputGuard,
}

impl Object for OpenSender {
    const NOUN: &str = "sender";
}

/// Offers the picture as the source "share:NAME". `transport` is a `FramefanTransport`.
///
/// Threads: waits for the file system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_sender_start(
    engine: Engine,
    name: *const c_char,
    transport: u32,
    sender: *mut Sender,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (name, sender) = unsafe { (pointers::text(name, "name")?, pointers::room(sender, "sender")?) };
        let output = Output::share(name, choices::transport(transport)?).name(format!("share:{name}"));
        sender.write(handles::insert(OpenSender { _output: OutputGuard::new(engine, output)? }, Some(engine))?);
        Ok(())
    })
}

/// Stops sending, and frees the name.
///
/// Threads: waits for the render thread, a frame as a rule and 2 s at most.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_sender_stop(sender: Sender) -> Status {
    guard(|| handles::close::<OpenSender>(sender))
}

/// Lists this user's live senders as a JSON array of objects with "name", "size", "fps",
/// "transport", "process" and "receivers". Free it with `framefan_text_free`.
///
/// Threads: waits for the senders, about 0.5 s if one is hung.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_senders(json: *mut *mut c_char) -> Status {
    let describe = |share::SenderInfo { name, size, rate, transport, process, receivers, .. }| {
        serde_json::json!({
            "name": name, "size": size, "fps": rate.hz(), "transport": transport, "process": process, "receivers": receivers,
        })
    };
    let list = || Ok(serde_json::to_string_pretty(&share::senders()?.into_iter().map(describe).collect::<Vec<_>>()));
    // SAFETY: the header's contract.
    unsafe { report(json, list) }
}
