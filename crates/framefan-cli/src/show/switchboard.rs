//! Gives each output its engine, and keeps that up to date with a show file.

use crate::{args::ShowArgs, attendant::Attendant};
use anyhow::{Context, Result};
use framefan::{Engine, Fit, Mapping, Output, OutputId, Settings, Size};
use framefan_show::timeline::{Destination, Installation, Placement};
use std::{sync::Arc, time::Duration};

const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// An output that needs a window.
#[derive(Clone)]
pub(super) struct Spot {
    pub name: String,
    pub engine: Arc<Engine>,
    pub place: Place,
    pub fit: Fit,
    pub mapping: Mapping,
    /// A show file's outputs wait for their monitors, and come back if they are destroyed.
    pub is_from_file: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Place {
    Monitor(String),
    Window(Frame),
}

/// A window, as one cell of a grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frame {
    pub size: Option<Size>,
    pub position: Option<[i32; 2]>,
    pub cell: [u32; 2],
    pub grid: Size,
    pub gap: [f64; 2],
}

pub(super) struct Switchboard<'a> {
    main: &'a Arc<Engine>,
    attendant: &'a Attendant<'a>,
    args: &'a ShowArgs,
    settings: Settings,
    installation: Option<Installation>,
    known: Vec<Placement>,
    lines: Vec<Line>,
}

struct Line {
    placement: Placement,
    engine: Arc<Engine>,
    sender: Option<OutputId>,
}

impl<'a> Switchboard<'a> {
    pub(super) fn new(
        main: &'a Arc<Engine>,
        attendant: &'a Attendant<'a>,
        args: &'a ShowArgs,
        settings: Settings,
        installation: Option<Installation>,
    ) -> Result<Self> {
        let installation = installation.filter(|_| args.windows.is_none());
        let mut board = Self { main, attendant, args, settings, installation, known: Vec::new(), lines: Vec::new() };
        let failures = board.update().unwrap_or_default();
        // One output that fails does not stop the others from starting.
        if board.lines.is_empty()
            && let Some(error) = failures.first()
        {
            anyhow::bail!("{error:#}");
        }
        failures.iter().for_each(|error| tracing::error!("{error:#}"));
        Ok(board)
    }

    /// Calls `changed` after each edit of the outputs, until the show is over.
    pub(super) fn follow(&mut self, changed: impl Fn(Vec<Spot>)) {
        while self.installation.is_some() && !self.attendant.is_over() {
            std::thread::sleep(CHECK_INTERVAL);
            if let Some(failures) = self.update() {
                failures.iter().for_each(|error| tracing::error!("{error:#}"));
                changed(self.spots());
            }
        }
    }

    /// `None` if nothing has changed, and else the outputs that cannot be opened.
    fn update(&mut self) -> Option<Vec<anyhow::Error>> {
        self.known = Some(self.installation.as_ref()?.placements()).filter(|placements| *placements != self.known)?;
        let mut old = std::mem::take(&mut self.lines);
        for line in &mut old {
            let stays = |new: &Placement| is_same_output(new, &line.placement);
            line.sender.take_if(|_| !self.known.iter().any(stays)).map(|sender| line.engine.remove(sender));
        }
        let mut failures = Vec::new();
        for placement in self.known.clone() {
            match self.connect(&placement, &old).with_context(|| format!("output '{}'", placement.name)) {
                Ok(line) => self.lines.push(line),
                Err(error) => failures.push(error),
            }
        }
        self.attendant.attend(self.lines.iter().map(|line| &line.engine));
        Some(failures)
    }

    fn connect(&self, placement: &Placement, old: &[Line]) -> Result<Line> {
        let shared = self.lines.iter().chain(old).find(|line| line.placement.shows_same_as(placement));
        let engine = match shared {
            Some(line) => line.engine.clone(),
            None => match placement.open_source().transpose()? {
                Some((source, canvas)) => {
                    Arc::new(Engine::start(&self.main.gpu()?, source, self.settings.clone().canvas(canvas))?)
                }
                None => self.main.clone(),
            },
        };
        let kept = old.iter().find(|line| is_same_output(&line.placement, placement)).and_then(|line| line.sender);
        let sender = match (kept, &placement.destination) {
            (Some(sender), _) => engine.set_mapping(sender, placement.fit, placement.mapping).map(|()| Some(sender))?,
            (None, Destination::Share(name, transport)) => {
                let output = Output::share(name, *transport).name(&placement.name);
                Some(engine.add(output.fit(placement.fit).mapping(placement.mapping))?)
            }
            _ => None,
        };
        Ok(Line { placement: placement.clone(), engine, sender })
    }

    /// The windows that the flags and the file ask for.
    pub(super) fn spots(&self) -> Vec<Spot> {
        let ShowArgs { windows, fullscreen, size, fit, .. } = self.args;
        let spot = |name, place| Spot {
            name,
            engine: self.main.clone(),
            place,
            fit: *fit,
            mapping: Mapping::new(),
            is_from_file: false,
        };
        let frame = Frame { size: *size, position: None, cell: [0; 2], grid: Size::new(1, 1), gap: [0.0; 2] };
        let count = windows.unwrap_or((fullscreen.is_empty() && self.known.is_empty()).into());
        let filled = fullscreen.iter().map(|choice| spot(choice.clone(), Place::Monitor(choice.clone())));
        let plain = (1..=count).map(|number| spot(format!("window {number}"), Place::Window(frame)));
        let from_file = self.lines.iter().filter_map(|Line { placement, engine, .. }| {
            let place = match placement.destination {
                Destination::Monitor(ref name) => Place::Monitor(name.clone()),
                Destination::Window { size: own, position, cell, grid, gap, .. } => {
                    Place::Window(Frame { size: own.or(*size), position, cell, grid, gap })
                }
                _ => return None,
            };
            let Placement { name, fit, mapping, .. } = placement.clone();
            Some(Spot { name, engine: engine.clone(), place, fit, mapping, is_from_file: true })
        });
        filled.chain(plain).chain(from_file).collect()
    }
}

impl Spot {
    /// Whether one window can serve both.
    pub(super) fn is_same_window(&self, other: &Self) -> bool {
        self.name == other.name && self.place == other.place
    }
}

fn is_same_output(a: &Placement, b: &Placement) -> bool {
    a.name == b.name && a.destination == b.destination && a.shows_same_as(b)
}
