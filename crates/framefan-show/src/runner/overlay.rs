//! What a running show lays over its pictures: the statistics, or why there is no signal.

use super::session::Session;
use crate::hud::Hud;
use framefan::{CanvasId, Error, ErrorKind};
use std::{
    collections::HashMap,
    sync::atomic::Ordering::SeqCst,
    time::{Duration, Instant},
};

const HUD_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Overlays {
    hud: Option<Hud>,
    hud_due: Option<Instant>,
    shown: HashMap<CanvasId, Content>,
}

#[derive(PartialEq)]
enum Content {
    Statistics,
    Notice(Error),
}

impl Overlays {
    pub(super) fn update(&mut self, session: &Session, now: Instant) {
        let shows_hud = session.shows_hud.load(SeqCst);
        let is_hud_due = shows_hud && self.hud_due.is_none_or(|due| now >= due);
        if is_hud_due {
            self.hud_due = Some((self.hud_due.unwrap_or(now) + HUD_INTERVAL).max(now + HUD_INTERVAL / 2));
        }
        let new_hud = || Hud::new(session.scale_factor.get().copied().unwrap_or(1.0));
        let mut statistics = None;
        let mut before = std::mem::take(&mut self.shown);
        for canvas in session.engine.canvases() {
            let lost = canvas.error().filter(|error| matches!(error.kind(), ErrorKind::NoSignal | ErrorKind::Sharing));
            let content = lost.map(Content::Notice).or(shows_hud.then_some(Content::Statistics));
            if content != before.remove(&canvas.id()) || (is_hud_due && content == Some(Content::Statistics)) {
                let panel = content.as_ref().and_then(|content| {
                    let hud = self.hud.get_or_insert_with(new_hud);
                    match content {
                        Content::Notice(error) => hud.notice(&error.to_string()).ok(),
                        Content::Statistics => {
                            statistics.get_or_insert_with(|| hud.panel(&session.engine.stats()).ok()).clone()
                        }
                    }
                });
                canvas.set_overlay(panel).ok();
            }
            self.shown.extend(content.map(|content| (canvas.id(), content)));
        }
    }

    pub(super) fn clear(self, session: &Session) {
        for canvas in self.shown.into_keys().filter_map(|id| session.engine.canvas(id).ok()) {
            canvas.set_overlay(None).ok();
        }
    }
}
