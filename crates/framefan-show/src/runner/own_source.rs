//! The source of an output that does not show the timeline.

use super::spec::OwnCanvas;
use crate::{base::Opening, timeline::Placement};
use framefan::{Engine, Error, ErrorKind, LiveInput, Result, Size};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Windows wait this long for their source, which gives them their size.
const MOMENT: Duration = Duration::from_millis(900);
const REOPEN_AFTER: Duration = Duration::from_secs(1);
const UNKNOWN_SIZE: Size = Size::new(1280, 720);

/// Until it can be opened, an empty canvas stands in, whose error says why.
pub(super) struct OwnSource {
    engine: Arc<Engine>,
    /// One of those that show it.
    placement: Placement,
    progress: Progress,
    canvas: Option<Result<Arc<OwnCanvas>>>,
    stand_in: LiveInput,
}

enum Progress {
    /// With when it has had its moment.
    Opening(Opening<Arc<OwnCanvas>>, Instant),
    /// With when it is tried again.
    Failed(Instant),
    Open,
}

impl OwnSource {
    pub(super) fn open(engine: Arc<Engine>, placement: Placement, now: Instant) -> Self {
        let progress = begin(&engine, &placement, now);
        Self { engine, placement, progress, canvas: None, stand_in: LiveInput::new() }
    }

    pub(super) fn serves(&self, placement: &Placement) -> bool {
        self.placement.shows_same_as(placement)
    }

    /// `None` during its first moment.
    pub(super) fn canvas(&self) -> Option<Result<Arc<OwnCanvas>>> {
        self.canvas.clone()
    }

    /// Returns whether it has another canvas now.
    pub(super) fn update(&mut self, now: Instant) -> bool {
        let trouble = match &self.progress {
            Progress::Opening(opening, moment_ends) => match opening.poll() {
                Some(Ok(canvas)) => {
                    self.progress = Progress::Open;
                    self.canvas = Some(Ok(canvas));
                    return true;
                }
                Some(Err(error)) => {
                    self.progress = Progress::Failed(now + REOPEN_AFTER);
                    error.to_string()
                }
                None if now >= *moment_ends && self.canvas.is_none() => "its source is being opened".to_owned(),
                None => return false,
            },
            Progress::Failed(reopen_at) if now >= *reopen_at => {
                self.progress = begin(&self.engine, &self.placement, now);
                return false;
            }
            Progress::Failed(_) | Progress::Open => return false,
        };
        self.stand_in
            .report_error(Error::new(ErrorKind::NoSignal, format!("output '{}': {trouble}", self.placement.name)));
        let is_first = self.canvas.is_none();
        self.canvas.get_or_insert_with(|| {
            let id = self.engine.add_canvas(self.stand_in.source(), self.placement.canvas().unwrap_or(UNKNOWN_SIZE))?;
            Ok(Arc::new(OwnCanvas { engine: self.engine.clone(), id }))
        });
        is_first
    }
}

fn begin(engine: &Arc<Engine>, placement: &Placement, now: Instant) -> Progress {
    let engine = engine.clone();
    let placement = placement.clone();
    let open = move || {
        let (source, size) =
            placement.open_source().unwrap_or_else(|| Err(Error::new(ErrorKind::Invalid, "it has no source")))?;
        Ok(Arc::new(OwnCanvas { id: engine.add_canvas(source, size)?, engine }))
    };
    Progress::Opening(Opening::start(open), now + MOMENT)
}
