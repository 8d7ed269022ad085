//! The viewer that draws in the page. It gets the source's shaders and passes, then the engine's
//! clock and parameters.

use super::{
    Audience, fitted,
    page::{self, End, Event, Page, Session},
};
use crate::connection::Connection;
use axum::{
    Extension,
    extract::{
        State,
        ws::{Message, WebSocketUpgrade},
    },
    response::Response,
};
use framefan::{Engine, Parameter, Size};
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tokio::sync::watch;

/// Under half a frame, so that pages take a change with the windows or one frame later.
const LOOK_INTERVAL: Duration = Duration::from_millis(8);

/// A page sees only whole messages, and takes a long wait for one for a dead link.
const PIECE: usize = 64 << 10;

/// What a page has to be told at once when it changes.
#[derive(Default, PartialEq)]
pub(super) struct Cueing {
    paused_at: Option<f64>,
    blackout: bool,
    parameters: Vec<Parameter>,
}

#[derive(Default)]
struct Drawn {
    /// The size and the source's revision that the page has a drawing for.
    sent: Option<(Size, u64)>,
}

pub(crate) async fn draw(
    State(audience): State<Arc<Audience>>,
    Extension(connection): Extension<Arc<Connection>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    page::open(upgrade, audience, connection, Drawn::default())
}

impl Session for Drawn {
    async fn run(mut self, page: &mut Page) -> Result<(), End> {
        let watcher = page.audience.watch_cueing();
        let mut cueing = watcher.subscribe();
        tell(page, None).await?;
        loop {
            let event = tokio::select! {
                event = page.next() => event?,
                _ = cueing.changed() => {
                    tell(page, None).await?;
                    continue;
                }
            };
            match event {
                Event::Report(report) => {
                    if report.ping.is_some() {
                        tell(page, report.ping).await?;
                    }
                    if report.size.is_some() {
                        self.update(page).await?;
                    }
                }
                Event::Heartbeat => {
                    page.beat().await?;
                    self.update(page).await?;
                }
            }
        }
    }
}

impl Drawn {
    /// Sends a drawing, unless the page has the right one.
    async fn update(&mut self, page: &mut Page) -> Result<(), End> {
        let Some(window) = page.size else { return Ok(()) };
        let size = fitted(page.audience.canvas(), window);
        let sent = self.sent;
        let mut drawable = page.audience.drawable.clone().lock_owned().await;
        let made = tokio::task::spawn_blocking(move || {
            let wanted = (size, drawable.refresh());
            (wanted, (sent != Some(wanted)).then(|| drawable.drawing(size)))
        });
        let (wanted, drawing) = made.await.map_err(|_| End::Gone)?;
        self.sent = Some(wanted);
        match drawing {
            None => Ok(()),
            Some(Err(error)) => page.say(json!({ "undrawable": error.to_string() })).await,
            Some(Ok(drawing)) => {
                page.list()?;
                let lengths: Vec<_> = drawing.texels.iter().map(Vec::len).collect();
                for piece in drawing.texels.iter().flat_map(|texels| texels.chunks(PIECE)) {
                    page.send(Message::binary(piece.to_vec())).await?;
                }
                page.note_reading();
                page.say(json!({ "drawing": drawing.description, "lengths": lengths })).await
            }
        }
    }
}

async fn tell(page: &mut Page, echo: Option<f64>) -> Result<(), End> {
    let framefan::State { time, paused, blackout, parameters, .. } = page.audience.engine.state();
    let counters = framefan_show::page::counters(&page.audience.source);
    let state =
        json!({ "time": time, "paused": paused, "blackout": blackout, "parameters": parameters, "counters": counters });
    page.say(json!({ "state": state, "echo": echo })).await
}

impl Audience {
    /// One task looks at the engine for all pages, for as long as any holds this.
    fn watch_cueing(&self) -> Arc<watch::Sender<Cueing>> {
        let mut known = self.cueing.lock();
        known.upgrade().unwrap_or_else(|| {
            let sender = Arc::new(watch::Sender::new(Cueing::of(&self.engine)));
            *known = Arc::downgrade(&sender);
            let watched = known.clone();
            let engine = self.engine.clone();
            tokio::spawn(async move {
                while let Some(sender) = watched.upgrade() {
                    let now = Cueing::of(&engine);
                    sender.send_if_modified(|before| std::mem::replace(before, now) != *before);
                    drop(sender);
                    tokio::time::sleep(LOOK_INTERVAL).await;
                }
            });
            sender
        })
    }
}

impl Cueing {
    fn of(engine: &Engine) -> Self {
        let state = engine.state();
        Self { paused_at: state.paused.then_some(state.time), blackout: state.blackout, parameters: state.parameters }
    }
}
