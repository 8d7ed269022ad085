//! Gives each of a show file's outputs its canvas, opens its senders, and follows its edits.

use super::spec::{OwnCanvas, Place, Tile, Wanted, WindowSpec, canvas_id};
use crate::{
    base::Opening,
    timeline::{Destination, Placement, ShowFile},
};
use framefan::{Engine, Error, ErrorKind, Mapping, Output, OutputId, Result, Size};
use std::sync::Arc;

pub(super) struct OutputSet {
    engine: Arc<Engine>,
    wanted: Wanted,
    show_file: Option<ShowFile>,
    /// What the file said when it was last looked at.
    known: Vec<Placement>,
    /// The own sources that `known` needs, while any is still being opened.
    sources: Option<Vec<OwnSource>>,
    open: Vec<OpenOutput>,
}

struct OwnSource {
    /// One of those that show it.
    placement: Placement,
    state: SourceState,
}

enum SourceState {
    Opening(Opening<Option<Arc<OwnCanvas>>>),
    Done(Result<Option<Arc<OwnCanvas>>>),
}

struct OpenOutput {
    placement: Placement,
    /// Before the canvas, which it has to leave first.
    sender: Option<Sender>,
    canvas: Option<Arc<OwnCanvas>>,
}

/// It is removed when it is dropped.
struct Sender(Arc<Engine>, OutputId);

pub(super) enum Update {
    Nothing,
    /// The file has changed, and a source is still being opened.
    Opening,
    /// With the outputs that cannot be opened.
    Applied(Vec<Error>),
}

impl OutputSet {
    /// A count of windows, or a parent, takes the place of the file's outputs.
    pub(super) fn new(engine: Arc<Engine>, wanted: Wanted, show_file: Option<ShowFile>) -> Self {
        let show_file = show_file.filter(|_| wanted.windows.is_none() && wanted.parent.is_none());
        Self { engine, wanted, show_file, known: Vec::new(), sources: None, open: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// It does not wait for a source.
    pub(super) fn update(&mut self) -> Update {
        let Some(mut sources) = self.sources.take().or_else(|| self.look_at_file()) else { return Update::Nothing };
        let is_opening = |source: &OwnSource| matches!(source.state, SourceState::Opening(_));
        for source in &mut sources {
            if let SourceState::Opening(opening) = &source.state
                && let Some(outcome) = opening.poll()
            {
                source.state = SourceState::Done(outcome);
            }
        }
        if sources.iter().any(is_opening) {
            self.sources = Some(sources);
            return Update::Opening;
        }
        Update::Applied(self.apply(&sources))
    }

    /// Sets about opening the sources that an edit needs, if there has been one.
    fn look_at_file(&mut self) -> Option<Vec<OwnSource>> {
        self.known = Some(self.show_file.as_ref()?.placements()).filter(|placements| *placements != self.known)?;
        let mut sources: Vec<OwnSource> = Vec::new();
        for placement in self.known.iter().filter(|placement| !placement.shows_timeline()) {
            if sources.iter().any(|source| source.placement.shows_same_as(placement)) {
                continue;
            }
            let state = match self.open.iter().find(|output| output.placement.shows_same_as(placement)) {
                Some(output) => SourceState::Done(Ok(output.canvas.clone())),
                None => SourceState::Opening(open_canvas(self.engine.clone(), placement.clone())),
            };
            sources.push(OwnSource { placement: placement.clone(), state });
        }
        Some(sources)
    }

    fn apply(&mut self, sources: &[OwnSource]) -> Vec<Error> {
        let is_same = |a: &Placement, b: &Placement| a.name == b.name && a.destination == b.destination;
        let mut old = std::mem::take(&mut self.open);
        // First, so that their senders' names are free.
        old.retain(|output| self.known.iter().any(|new| is_same(new, &output.placement)));
        let mut failures = Vec::new();
        for placement in &self.known {
            let canvas = match sources.iter().find(|source| source.placement.shows_same_as(placement)) {
                Some(OwnSource { state: SourceState::Done(canvas), .. }) => canvas.clone(),
                _ => Ok(None),
            };
            let kept = old.iter_mut().find(|output| is_same(placement, &output.placement));
            match canvas.and_then(|canvas| self.connect(placement, canvas, kept)) {
                Ok(output) => self.open.push(output),
                Err(error) => {
                    // It is the file that is wrong, and not the call.
                    let kind = if error.kind() == ErrorKind::Invalid { ErrorKind::Source } else { error.kind() };
                    failures.push(Error::new(kind, format!("output '{}': {error}", placement.name)));
                }
            }
        }
        failures
    }

    fn connect(
        &self,
        placement: &Placement,
        canvas: Option<Arc<OwnCanvas>>,
        kept: Option<&mut OpenOutput>,
    ) -> Result<OpenOutput> {
        let Placement { name, destination, fit, mapping, .. } = placement;
        let sender = match (kept.and_then(|output| output.sender.take()), destination) {
            (Some(sender), _) => {
                self.engine.set_canvas(sender.1, canvas_id(&canvas))?;
                self.engine.set_mapping(sender.1, *fit, *mapping)?;
                Some(sender)
            }
            (None, Destination::Share(share, transport)) => {
                let output = Output::share(share, *transport).name(name).canvas(canvas_id(&canvas));
                Some(Sender(self.engine.clone(), self.engine.add(output.fit(*fit).mapping(*mapping))?))
            }
            _ => None,
        };
        Ok(OpenOutput { placement: placement.clone(), sender, canvas })
    }

    /// The windows that the program and the file ask for.
    pub(super) fn windows(&self) -> Vec<WindowSpec> {
        let Wanted { windows, fullscreen, parent, size, fit, .. } = &self.wanted;
        let spec = |name, place| WindowSpec {
            name,
            canvas: None,
            place,
            fit: *fit,
            mapping: Mapping::new(),
            is_from_file: false,
        };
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
                Destination::Share(..) => return None,
            };
            let Placement { name, fit, mapping, .. } = placement.clone();
            Some(WindowSpec { name, canvas: canvas.clone(), place, fit, mapping, is_from_file: true })
        });
        filled.chain(plain).chain(from_file).collect()
    }
}

fn open_canvas(engine: Arc<Engine>, placement: Placement) -> Opening<Option<Arc<OwnCanvas>>> {
    Opening::start(move || {
        let Some((source, size)) = placement.open_source().transpose()? else { return Ok(None) };
        Ok(Some(Arc::new(OwnCanvas { id: engine.add_canvas(source, size)?, engine })))
    })
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.remove(self.1).ok();
    }
}
