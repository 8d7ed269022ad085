//! One page's WebSocket, and its line in the statistics.

use super::{Audience, MOST_PAGES, remover::OutputGuard};
use crate::{allowance::Allowance, base::invalid, connection::Connection};
use axum::{
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    response::Response,
};
use framefan::{Error, Size, Viewer};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};
use tokio::time::{Interval, MissedTickBehavior, interval, timeout};

const LONGEST_SIDE: u32 = 8192;
const LARGEST_MESSAGE: usize = 1024;
const MESSAGES_PER_SECOND: u32 = 2000;
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A page that has neither read nor written for this long is closed.
const PATIENCE: Duration = Duration::from_secs(30);
/// More than two machines' clocks drift apart between two reports, in seconds.
const DRIFT: f64 = 20e-6;

/// What a page says. It leaves out what has not changed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Report {
    /// Its size in physical pixels.
    pub size: Option<Size>,
    /// Further frames that it has room for.
    pub want: u32,
    /// Asks for the show's time, with its own time to be echoed.
    pub ping: Option<f64>,
    /// When it displayed a new picture, in its own milliseconds.
    shown: Option<f64>,
    skipped: u16,
}

pub(super) enum Event {
    Report(Report),
    Heartbeat,
}

/// Why a page's session is over.
pub(super) enum End {
    Gone,
    /// The page is told.
    Refused(Error),
}

pub(super) struct Page {
    pub audience: Arc<Audience>,
    pub size: Option<Size>,
    socket: WebSocket,
    listing: Option<(Viewer, OutputGuard)>,
    heartbeat: Interval,
    allowance: Allowance,
    opened: Instant,
    heard: Instant,
    /// The least that our clock has been ahead of a report's time, in seconds. Whatever a report
    /// has beyond that, it lost on its way.
    least_lag: f64,
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

/// What a viewer does with its page.
pub(super) trait Session: Send + 'static {
    fn run(self, page: &mut Page) -> impl Future<Output = Result<(), End>> + Send;
}

pub(super) fn open(
    upgrade: WebSocketUpgrade,
    audience: Arc<Audience>,
    connection: Arc<Connection>,
    session: impl Session,
) -> Response {
    // The default read buffer of 128 KiB would be zeroed for every report.
    let upgrade =
        upgrade.read_buffer_size(LARGEST_MESSAGE).max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE);
    upgrade.on_upgrade(async move |socket| {
        let seat = audience.seats.clone().try_acquire_owned();
        let mut page = Page::new(audience, socket);
        let ended = match seat {
            Ok(_) => session.run(&mut page).await,
            Err(_) => Err(invalid(format!("there are {MOST_PAGES} pages already, which is the limit")).into()),
        };
        if let Err(End::Refused(error)) = ended {
            page.audience.traffic.http_refused.count();
            page.say(json!({ "refused": error.to_string() })).await.ok();
            page.close().await;
        }
        drop((seat, connection));
    })
}

impl Page {
    fn new(audience: Arc<Audience>, socket: WebSocket) -> Self {
        let mut heartbeat = interval(HEARTBEAT);
        let now = Instant::now();
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let allowance = Allowance::new(MESSAGES_PER_SECOND, now);
        Self {
            audience,
            size: None,
            socket,
            listing: None,
            heartbeat,
            allowance,
            opened: now,
            heard: now,
            least_lag: f64::MAX,
        }
    }

    /// Waits for a report or the next heartbeat. It may be cancelled.
    pub(super) async fn next(&mut self) -> Result<Event, End> {
        loop {
            let message = tokio::select! {
                message = self.socket.recv() => message.and_then(Result::ok).ok_or(End::Gone)?,
                _ = self.heartbeat.tick() => return Ok(Event::Heartbeat),
            };
            self.heard = Instant::now();
            if !self.allowance.take(1, self.heard) {
                return Err(invalid(format!("the limit is {MESSAGES_PER_SECOND} messages a second")).into());
            }
            if let Message::Text(text) = message {
                let report =
                    serde_json::from_str(&text).map_err(|cause| invalid(format!("it is no report: {cause}")))?;
                return self.note(&report).map(|()| Event::Report(report));
            }
        }
    }

    fn note(&mut self, report: &Report) -> Result<(), End> {
        if let Some(size) = report.size {
            if ![size.width, size.height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
                return Err(invalid(format!("the page is {size}; each side must be 1 to {LONGEST_SIDE} pixels")).into());
            }
            self.size = Some(size);
            self.listing.iter().for_each(|(viewer, _)| viewer.resize(size));
        }
        if let Some(((viewer, _), shown)) = self.listing.as_ref().zip(report.shown) {
            let lag = (self.heard - self.opened).as_secs_f64() - shown / 1000.0;
            // After a long delay, it is likelier that the page's machine slept.
            let is_plausible = lag - self.least_lag < PATIENCE.as_secs_f64();
            self.least_lag = if is_plausible { lag.min(self.least_lag + DRIFT) } else { lag };
            viewer.shown(Duration::try_from_secs_f64(lag - self.least_lag).unwrap_or_default());
        }
        self.skipped(report.skipped.into());
        Ok(())
    }

    /// Enters it in the statistics, once its size is known.
    pub(super) fn list(&mut self) -> Result<(), End> {
        if let (None, Some(size)) = (&self.listing, self.size) {
            let Audience { engine, remover, ever_listed, .. } = &*self.audience;
            let viewer = engine.add_viewer(format!("page {}", ever_listed.fetch_add(1, Relaxed) + 1), size)?;
            let guard = remover.guard(viewer.id());
            self.listing = Some((viewer, guard));
        }
        Ok(())
    }

    /// Its reports have waited behind a long transfer, which it was there to take.
    pub(super) fn note_reading(&mut self) {
        self.heard = Instant::now();
    }

    pub(super) fn skipped(&self, count: u64) {
        self.listing.iter().filter(|_| count > 0).for_each(|(viewer, _)| viewer.skipped(count));
    }

    /// A hidden page's timers all but stop, but its browser still answers pings. The text is for
    /// the page, which cannot see those.
    pub(super) async fn beat(&mut self) -> Result<(), End> {
        if self.heard.elapsed() > PATIENCE {
            return Err(End::Gone);
        }
        if self.heard.elapsed() > 5 * HEARTBEAT {
            self.send(Message::Ping(Default::default())).await?;
        }
        self.say(json!({})).await
    }

    pub(super) async fn say(&mut self, value: Value) -> Result<(), End> {
        self.send(Message::text(value.to_string())).await
    }

    pub(super) async fn send(&mut self, message: Message) -> Result<(), End> {
        timeout(PATIENCE, self.socket.send(message)).await.ok().and_then(Result::ok).ok_or(End::Gone)
    }

    /// Closing with unread reports would reset the connection, and the page would lose the reason.
    async fn close(mut self) {
        self.listing = None;
        let drain = async {
            self.socket.send(Message::Close(None)).await.ok();
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        timeout(HEARTBEAT, drain).await.ok();
    }
}
