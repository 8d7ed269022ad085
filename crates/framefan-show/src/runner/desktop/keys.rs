//! What keys do in a show's windows.

use super::window_set::WindowSet;
use crate::{
    layers::FOCUS,
    media::Keyboard,
    runner::{action::act, session::Session},
    timeline::keys::KeyAction,
};
use framefan::{Command, Engine, Parameter, State};
use std::{sync::atomic::Ordering::SeqCst, time::Duration};
use winit::keyboard::Key;

/// A show file's keys come before ours.
pub(super) fn press(show: &mut WindowSet, window: usize, key: &Key) {
    let name = match key {
        Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
        key => key.to_text().unwrap_or_default().to_owned(),
    };
    let name = name.to_lowercase();
    let Session { engine, show_file, shows_hud, .. } = &*show.session;
    if let Some(action) = show_file.as_ref().and_then(|show_file| show_file.action_for(&name)) {
        return act(engine, action);
    }
    match name.as_str() {
        name if Keyboard::is_read() && !["f11", "escape"].contains(&name) => {}
        "f" | "f11" => show.open[window].toggle_fullscreen(&show.monitors),
        "q" | "escape" if show.session.is_locked() => {}
        "q" | "escape" => show.session.end(Ok(())),
        "h" => drop(shows_hud.fetch_not(SeqCst)),
        "n" => show.toggle_names(),
        "space" => act(engine, KeyAction::Pause),
        name => match name.parse() {
            Ok(tile) => focus(engine, tile),
            Err(_) => {
                transport(name, &engine.state()).into_iter().for_each(|command| act(engine, KeyAction::Send(command)))
            }
        },
    }
}

/// As in mpv, with the page keys as a presenter's clicker sends them.
fn transport(key: &str, state: &State) -> Option<Command> {
    let time = state.timeline.as_ref().map_or(state.time, |timeline| timeline.clip_time);
    let seek = |seconds: f64| Command::seek(Duration::from_secs_f64((time + seconds).max(0.0)));
    let rate =
        |factor: f64| Command::rate(((state.rate.unwrap_or(1.0) * factor * 1000.0).round() / 1000.0).clamp(0.1, 4.0));
    Some(match key {
        "left" => seek(-5.0),
        "right" => seek(5.0),
        "down" => seek(-60.0),
        "up" => seek(60.0),
        "home" => seek(-time),
        "[" => rate(1.0 / 1.1),
        "]" => rate(1.1),
        "{" => rate(0.5),
        "}" => rate(2.0),
        "backspace" => Command::rate(1.0),
        "/" | "*" => Command::volume((state.volume + if key == "*" { 0.05 } else { -0.05 }).clamp(0.0, 1.0)),
        "m" => Command::volume((state.volume == 0.0).into()),
        "," => Command::step(-1),
        "." => Command::step(1),
        ">" | "enter" | "pagedown" => Command::next(),
        "<" | "pageup" => Command::previous(),
        _ => return None,
    })
}

/// Enlarges a grid's tile, or shows the grid again.
fn focus(engine: &Engine, tile: u8) {
    let is_grids = |parameter: &Parameter| {
        parameter.name == FOCUS && parameter.labels.first().is_some_and(|(name, _)| name == "none")
    };
    if let Some(now) =
        engine.state().parameters.into_iter().find(is_grids).filter(|now| usize::from(tile) < now.labels.len())
    {
        let tile = if now.value == [f64::from(tile)] { 0 } else { tile };
        engine.send(Command::set(FOCUS, tile)).unwrap_or_else(|error| tracing::warn!("{error}"));
    }
}
