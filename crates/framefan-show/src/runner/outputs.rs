//! Gives each of a show file's outputs its canvas, opens its senders and recordings, and follows its edits.

use super::{
    own_source::OwnSource,
    spec::{OwnCanvas, Place, Tile, Wanted, WindowSpec, canvas_id},
};
use crate::{
    media::RunningRecording,
    timeline::{Destination, Placement, ShowFile},
};
use framefan::{Engine, Error, ErrorKind, HealthEntry, Output, OutputId, Reporter, Result, Size, Subject};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

const REOPEN_AFTER: Duration = Duration::from_secs(2);

pub(super) struct OutputSet {
    engine: Arc<Engine>,
    wanted: Wanted,
    show_file: Option<ShowFile>,
    /// What the file said when it was last looked at.
    known: Vec<Placement>,
    /// Those that `known` needs.
    sources: Vec<OwnSource>,
    /// Whether the open outputs have yet to follow `known` and the sources' canvases.
    is_outdated: bool,
    open: Vec<OpenOutput>,
    /// Tells of those that cannot be opened, and has when they are tried again.
    failures: (Reporter, Option<Instant>),
}

struct OpenOutput {
    placement: Placement,
    /// Before the canvas, which it has to leave first.
    sender: Option<Sender>,
    recording: Option<RunningRecording>,
    canvas: Option<Arc<OwnCanvas>>,
}

/// It is removed when it is dropped.
struct Sender(Arc<Engine>, OutputId);

pub(super) enum Update {
    Nothing,
    /// The file has changed, and a source is being given a moment to open.
    Opening,
    /// With the outputs that cannot be opened.
    Applied(Vec<Error>),
}

impl OutputSet {
    /// A count of windows, or a parent, takes the place of the file's outputs.
    pub(super) fn new(engine: Arc<Engine>, wanted: Wanted, show_file: Option<ShowFile>) -> Self {
        let show_file = show_file.filter(|_| wanted.windows.is_none() && wanted.parent.is_none());
        Self {
            failures: (engine.reporter(), None),
            engine,
            wanted,
            show_file,
            known: Vec::new(),
            sources: Vec::new(),
            is_outdated: false,
            open: Vec::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// It does not wait for a source.
    pub(super) fn update(&mut self, now: Instant) -> Update {
        self.look_at_file(now);
        for source in &mut self.sources {
            self.is_outdated |= source.update(now);
        }
        self.is_outdated |= self.failures.1.take_if(|due| now >= *due).is_some();
        match self.is_outdated {
            false => Update::Nothing,
            true if self.sources.iter().any(|source| source.canvas().is_none()) => Update::Opening,
            true => {
                self.is_outdated = false;
                let failures = self.apply();
                let entry =
                    |(name, error): &(String, Error)| HealthEntry::new(Subject::Output, name).failing(Some(error));
                self.failures.0.set(failures.iter().map(entry).collect());
                self.failures.1 = (!failures.is_empty()).then_some(now + REOPEN_AFTER);
                Update::Applied(failures.into_iter().map(|(_, error)| error).collect())
            }
        }
    }

    /// Sets about opening the sources that an edit needs, if there has been one.
    fn look_at_file(&mut self, now: Instant) {
        let Some(placements) =
            self.show_file.as_ref().map(ShowFile::placements).filter(|placements| *placements != self.known)
        else {
            return;
        };
        self.sources.retain(|source| placements.iter().any(|placement| source.serves(placement)));
        for placement in placements.iter().filter(|placement| !placement.shows_timeline()) {
            if !self.sources.iter().any(|source| source.serves(placement)) {
                self.sources.push(OwnSource::open(self.engine.clone(), placement.clone(), now));
            }
        }
        self.known = placements;
        self.is_outdated = true;
    }

    /// Gives those that cannot be opened, by name.
    fn apply(&mut self) -> Vec<(String, Error)> {
        let is_same = |a: &Placement, b: &Placement| a.name == b.name && a.destination == b.destination;
        let mut old = std::mem::take(&mut self.open);
        // What a command has started or stopped stays so, whatever an edit changes about it.
        let as_it_was = |placement: &Placement| {
            let Destination::Recording(recording) = &placement.destination else { return None };
            old.iter().find_map(|output| output.recording.as_ref()?.is_on_at(recording))
        };
        let were_on: Vec<_> = self.known.iter().map(as_it_was).collect();
        // First, so that their senders' names are free.
        old.retain(|output| self.known.iter().any(|new| is_same(new, &output.placement)));
        let mut failures = Vec::new();
        for (placement, was_on) in self.known.iter().zip(were_on) {
            let canvas =
                self.sources.iter().find(|source| source.serves(placement)).and_then(OwnSource::canvas).transpose();
            let kept = old.iter_mut().find(|output| is_same(placement, &output.placement));
            match canvas.and_then(|canvas| self.connect(placement, canvas, kept, was_on)) {
                Ok(output) => self.open.push(output),
                Err(error) => {
                    // It is the file that is wrong, and not the call.
                    let kind = if error.kind() == ErrorKind::Invalid { ErrorKind::Source } else { error.kind() };
                    failures.push((
                        placement.name.clone(),
                        Error::new(kind, format!("output '{}': {error}", placement.name)),
                    ));
                }
            }
        }
        failures
    }

    fn connect(
        &self,
        placement: &Placement,
        canvas: Option<Arc<OwnCanvas>>,
        mut kept: Option<&mut OpenOutput>,
        was_on: Option<bool>,
    ) -> Result<OpenOutput> {
        let Placement { name, destination, .. } = placement;
        let look = placement.look();
        let old_look = kept.as_ref().map(|kept| kept.placement.look()).unwrap_or_default();
        let view = (canvas_id(&canvas), look.clone());
        let recording = match (kept.as_mut().and_then(|output| output.recording.take()), destination) {
            (Some(running), _) => running.set_view(view).map(|()| Some(running))?,
            (None, Destination::Recording(recording)) => Some(
                was_on
                    .map_or(recording.clone(), |is_on| recording.clone().armed(!is_on))
                    .start_with(&self.engine, view)?,
            ),
            _ => None,
        };
        let sender = match (kept.and_then(|output| output.sender.take()), destination) {
            (Some(sender), _) => {
                self.engine.set_canvas(sender.1, canvas_id(&canvas))?;
                look.replace(&old_look, &self.engine, sender.1)?;
                Some(sender)
            }
            (None, Destination::Share(share, transport)) => {
                let output = look.onto(Output::share(share, *transport).name(name), canvas_id(&canvas));
                Some(Sender(self.engine.clone(), self.engine.add(output)?))
            }
            _ => None,
        };
        Ok(OpenOutput { placement: placement.clone(), sender, recording, canvas })
    }

    /// Whether the program gives a size that no window takes.
    pub(super) fn ignores_size(&self) -> bool {
        let takes_it = |placement: &Placement| matches!(placement.destination, Destination::Window { size: None, .. });
        self.wanted.size.is_some() && !self.known.is_empty() && !self.known.iter().any(takes_it)
    }

    /// The windows that the program and the file ask for.
    pub(super) fn windows(&self) -> Vec<WindowSpec> {
        let Wanted { windows, fullscreen, parent, size, look, .. } = &self.wanted;
        let spec = |name, place| WindowSpec { name, canvas: None, place, look: look.clone(), is_from_file: false };
        let tile = Tile { size: *size, position: None, cell: [0; 2], grid: Size::new(1, 1), gap: [0.0; 2] };
        let count = windows.unwrap_or((fullscreen.is_empty() && parent.is_none() && self.known.is_empty()).into());
        let filled = fullscreen.iter().map(|choice| spec(choice.clone(), Place::Monitor(choice.clone())));
        let plain = (1..=count).map(|number| spec(format!("window {number}"), Place::Window(tile)));
        let from_file = self.open.iter().filter_map(|OpenOutput { placement, canvas, .. }| {
            let place = match placement.destination {
                Destination::Monitor(ref name) => Place::Monitor(name.clone()),
                Destination::Window { size: own, position, cell, grid, gap } => {
                    Place::Window(Tile { size: own.or(*size), position, cell, grid, gap })
                }
                Destination::Share(..) | Destination::Recording(_) => return None,
            };
            let (name, look) = (placement.name.clone(), placement.look());
            Some(WindowSpec { name, canvas: canvas.clone(), place, look, is_from_file: true })
        });
        filled.chain(plain).chain(from_file).collect()
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.remove(self.1).ok();
    }
}
