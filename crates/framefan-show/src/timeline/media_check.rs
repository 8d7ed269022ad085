//! Opens a show's sources, to learn which play and how long they are.

use super::{
    Destination, Show, is_show,
    plan::Plan,
    problems::{At, Problems, Weight},
    recipe::resolve,
    references,
};
use crate::{
    base::{Openers, Waiting, check_file},
    media::web::is_page,
    shader::is_shader,
};
use framefan::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::{
    collections::{BTreeSet, HashMap},
    ffi::{OsStr, OsString},
    time::Duration,
};

/// Files take the cores, while streams mostly wait.
const AT_ONCE: (usize, usize) = (4, 32);

/// Of the sources that could be opened. `None` is endless.
pub(super) type Lengths = HashMap<OsString, Option<Duration>>;

/// Fails if there is no monitor of that name.
pub(crate) type FindMonitor = fn(&str) -> Result<()>;

/// Shaders and shows have checks of their own. Streams and senders are tried only if `is_live`.
pub(super) fn open_all(show: &Show, openers: Openers, is_live: bool, problems: &mut Problems) -> Lengths {
    let is_tried = |source: &OsString| match openers.is_file(source) {
        true if is_page(source) => is_live,
        true => !is_shader(source.as_ref()) && !is_show(source, openers) && check_file(source.as_ref()).is_ok(),
        false => is_live,
    };
    let named = references::sources(show).into_iter().map(|(at, name)| (at, resolve(&show.folder, name, openers)));
    let named: Vec<_> = named.filter(|(_, source)| is_tried(source)).collect();
    let left = Mutex::new(BTreeSet::from_iter(named.iter().map(|(_, source)| source)));
    let opened = Mutex::new(HashMap::new());
    let next = || left.lock().pop_first();
    std::thread::scope(|scope| {
        for _ in 0..if is_live { AT_ONCE.1 } else { AT_ONCE.0 } {
            scope.spawn(|| {
                std::iter::from_fn(next)
                    .map(|source| (source, length(source, openers)))
                    .for_each(|found| opened.lock().extend([found]))
            });
        }
    });
    let opened = opened.into_inner();
    for (at, source) in &named {
        opened[source].as_ref().err().into_iter().for_each(|error| problems.add(Weight::Warning, at.clone(), error));
    }
    opened.into_iter().filter_map(|(source, length)| Some((source.clone(), length.ok()?))).collect()
}

fn length(source: &OsStr, openers: Openers) -> Result<Option<Duration>> {
    let text = source.to_string_lossy();
    if let Some((_, name)) = text.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("share"))
        && !framefan::share::senders()?.iter().any(|sender| sender.name.to_lowercase() == name.to_lowercase())
    {
        return Err(Error::new(ErrorKind::NoSignal, format!("no sender is called '{name}'")));
    }
    let open = || openers.open(source, &[], Default::default(), Waiting::ForPicture);
    Ok(Error::catch_panic(ErrorKind::Source, "opening it panicked", open)??.info().duration)
}

pub(super) fn find_monitors(show: &Show, plan: &Plan, find: FindMonitor, problems: &mut Problems) {
    for placement in &plan.placements {
        if let Destination::Monitor(name) = &placement.destination
            && let Err(error) = find(name)
        {
            let index = show
                .outputs
                .iter()
                .position(|output| output.monitor.iter().chain(&output.monitors).any(|own| own == name));
            problems.add(
                Weight::Warning,
                At::of("outputs").and(index.unwrap_or_default()),
                format!("output '{}': {error}", placement.name),
            );
        }
    }
}
