use crate::{
    engine::Engine,
    engine::running,
    pointers,
    status::Status,
    status::{Failure, guard},
};
use framefan::{Command, CommandForm, Parameter, ParameterKind};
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

/// Sends any command by the name that the HTTP API knows it by, such as "cue". Give null for a `name`
/// or a `value` that it does not take. A switch's value is "true" or "false".
///
/// Threads: never waits. It takes effect with the next frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_command(
    engine: Engine,
    command: *const c_char,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    guard(|| {
        // SAFETY: the header's contract.
        let (command, name, value) = unsafe {
            (
                pointers::text(command, "command")?,
                pointers::optional_text(name, "name")?,
                pointers::optional_text(value, "value")?,
            )
        };
        let wrong = |takes| Err(Failure::invalid(format!("{command} takes {takes}")));
        let command = match (Command::form(command)?, name, value) {
            (CommandForm::NameAndValue(make), Some(name), Some(value)) => make(name, value),
            (CommandForm::NameAndValue(_), ..) => return wrong("a name and a value"),
            (CommandForm::Name(make), Some(name), None) => make(name),
            (CommandForm::Name(_), ..) => return wrong("a name and no value"),
            (CommandForm::Switch(make), None, Some(value)) => {
                make(Parameter::new(command, ParameterKind::Toggle, [0.0]).parse(value)? != [0.0])
            }
            _ => return wrong("a value of true or false, and no name"),
        };
        Ok(running(engine)?.send(command)?)
    })
}
