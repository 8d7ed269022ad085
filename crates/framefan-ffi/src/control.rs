use crate::{
    engine::Engine,
    engine::running,
    pointers,
    reports::report,
    status::{Failure, Outcome, Status, guard},
};
use framefan::{Command, CommandForm, Parameter, ParameterKind};
use std::{ffi::c_char, time::Duration};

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

/// As `framefan_engine_set`, but glides to the value in so many seconds of the show's time. `ease` is
/// "linear", "in", "out", or null for "in-out".
///
/// Threads: never waits. It begins with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_glide(
    engine: Engine,
    name: *const c_char,
    value: *const c_char,
    seconds: f64,
    ease: *const c_char,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (name, value, ease) = unsafe {
            (pointers::text(name, "name")?, pointers::text(value, "value")?, pointers::optional_text(ease, "ease")?)
        };
        Ok(running(engine)?.send(Command::set(name, value).over_seconds(seconds, ease)?)?)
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

/// Sends any command by the name that the HTTP API knows it by, such as "cue". Give null for a `name`
/// or a `value` that it does not take. A switch's value is "true" or "false". For "blackout", "freeze",
/// "record" and "stream", `name` may be an output's. For "go", `value` may be the seconds of a fade.
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_command(
    engine: Engine,
    command: *const c_char,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    // SAFETY: the header's contract.
    guard(|| Ok(running(engine)?.send(unsafe { read(command, name, value) }?)?))
}

/// As `framefan_engine_command`, and gives the command's `id` for `framefan_engine_outcome`.
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_submit(
    engine: Engine,
    command: *const c_char,
    name: *const c_char,
    value: *const c_char,
    id: *mut u64,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (command, id) = unsafe { (read(command, name, value)?, pointers::room(id, "id")?) };
        id.write(running(engine)?.submit(command)?.outcome().id);
        Ok(())
    })
}

/// Gives JSON that says whether one of the latest 4096 commands is applied, waits or is refused, and
/// why. Free it with `framefan_text_free`.
///
/// Threads: waits up to `timeout_ms` for the command to be looked at.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_outcome(
    engine: Engine,
    id: u64,
    timeout_ms: u32,
    json: *mut *mut c_char,
) -> Status {
    let outcome = || {
        let handle = running(engine)?
            .submitted(id)
            .ok_or_else(|| Failure::invalid(format!("there is no command {id} among the latest 4096")))?;
        Ok(serde_json::to_string_pretty(&handle.wait(Duration::from_millis(timeout_ms.into()))))
    };
    // SAFETY: the header's contract.
    unsafe { report(json, outcome) }
}

/// The pointers are as the header describes.
unsafe fn read(command: *const c_char, name: *const c_char, value: *const c_char) -> Outcome<Command> {
    // SAFETY: the same contract.
    let (command, name, value) = unsafe {
        (
            pointers::text(command, "command")?,
            pointers::optional_text(name, "name")?,
            pointers::optional_text(value, "value")?,
        )
    };
    let wrong = |takes| Err(Failure::invalid(format!("{command} takes {takes}")));
    let number = |text| Parameter::new(command, ParameterKind::Number, [0.0]).parse(text).map(|value| value[0]);
    Ok(match (Command::form(command)?, name, value) {
        (CommandForm::NameAndValue(make), Some(name), value) => make(name, value.unwrap_or_default()),
        (CommandForm::NameAndValue(_), ..) => return wrong("a name and a value"),
        (CommandForm::Name(make), Some(name), None) => make(name),
        (CommandForm::Name(make), Some(name), Some(fade)) if command == "go" => {
            make(name).over_seconds(number(fade)?, None)?
        }
        (CommandForm::Number(make), None, Some(value)) => make(number(value)?),
        (CommandForm::Number(_), ..) => return wrong("a number as its value, and no name"),
        (CommandForm::Name(_), ..) => return wrong("a name and no value"),
        (CommandForm::OptionalName(make), name, None) => make(name),
        (CommandForm::OptionalName(_), ..) => return wrong("a name or none, and no value"),
        (CommandForm::Plain(make), None, None) => make(),
        (CommandForm::Switch(make), output, Some(value)) => {
            let is_on = Parameter::new(command, ParameterKind::Toggle, [0.0]).parse(value)? != [0.0];
            output.into_iter().fold(make(is_on), Command::output)
        }
        (CommandForm::Switch(_), ..) => return wrong("a value of true or false"),
        _ => return wrong("no name and no value"),
    })
}
