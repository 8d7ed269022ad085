//! Tells a console what has changed. The page asks for each message, so that a slow link gets fewer and no stale ones.

use super::{
    Audience,
    page::{self, End, Event, Page, Session},
};
use crate::{access::Role, base::unix_time, connection::Connection, report};
use axum::{
    Extension,
    extract::{State, ws::WebSocketUpgrade},
    response::Response,
};
use framefan::Graph;
use serde_json::{Map, Value, json};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::time::MissedTickBehavior;

const INTERVAL: Duration = Duration::from_millis(100);
/// Of the statistics, and of looking at the show file.
const SLOW_INTERVAL: Duration = Duration::from_millis(500);
const MOST_IN_FLIGHT: u32 = 2;
/// The outputs after these get no plot.
const MOST_PLOTTED: usize = 12;

struct Console {
    role: Role,
    wanted: u32,
    /// What the page has.
    state: Map<String, Value>,
    graph: Option<Arc<Graph>>,
    editions: u64,
    slow_at: Option<Instant>,
}

pub(crate) async fn console(
    State(audience): State<Arc<Audience>>,
    Extension(connection): Extension<Arc<Connection>>,
    Extension(role): Extension<Role>,
    upgrade: WebSocketUpgrade,
) -> Response {
    page::open(
        upgrade,
        audience,
        connection,
        Console { role, wanted: 0, state: Map::new(), graph: None, editions: 0, slow_at: None },
    )
}

impl Session for Console {
    async fn run(mut self, page: &mut Page) -> Result<(), End> {
        let mut ticks = tokio::time::interval(INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                event = page.next() => match event? {
                    Event::Report(report) => self.wanted = self.wanted.saturating_add(report.want).min(MOST_IN_FLIGHT),
                    Event::Heartbeat => page.beat().await?,
                },
                _ = ticks.tick(), if self.wanted > 0 => {
                    self.wanted -= 1;
                    page.say(self.news(&page.audience)).await?;
                }
            }
        }
    }
}

impl Console {
    fn news(&mut self, audience: &Audience) -> Value {
        let mut news = json!({ "now": unix_time() });
        if self.state.is_empty() {
            let (can_operate, can_edit) =
                (self.role >= Role::Operate, self.role == Role::Edit && audience.editor.is_some());
            news["about"] = json!({ "started": audience.started, "can_operate": can_operate, "can_edit": can_edit, "upload_limit": audience.upload_limit });
        }
        let mut state = audience.engine.state();
        let graph = state.timeline.as_mut().map(|timeline| std::mem::take(&mut timeline.graph)).unwrap_or_default();
        // Each edit of a show makes a new one. A playlist makes an empty one on every tick.
        let is_known = self
            .graph
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &graph) || (graph.clips.is_empty() && *known == graph));
        if !is_known {
            self.editions += 1;
            (news["graph"], news["edition"]) = (json!(self.graph.insert(graph)), self.editions.into());
        }
        let Value::Object(mut told) = report::state(&state, &audience.traffic, &audience.title) else { return news };
        told.retain(|key, value| self.state.get(key) != Some(value));
        self.state.extend(told.clone());
        news["state"] = told.into();
        if self.slow_at.is_none_or(|at| at.elapsed() >= SLOW_INTERVAL) {
            self.slow_at = Some(Instant::now());
            let stats = audience.engine.stats();
            // Only what the page shows.
            let output = |(index, own): (usize, &framefan::OutputStats)| {
                let [now, mean, worst] =
                    [own.figures.fps_now, own.figures.fps_mean, own.figures.fps_p10].map(f64::round);
                let intervals = if index < MOST_PLOTTED { &own.recent_intervals_ms[..] } else { &[] };
                json!({ "name": own.name, "size": own.size, "measured": own.measured, "fps_now": now, "fps_mean": mean, "fps_p10": worst, "recent_intervals_ms": intervals })
            };
            let outputs: Value = stats.outputs.iter().enumerate().map(output).collect();
            news["stats"] = json!({ "adapter": stats.adapter, "canvas": stats.canvas, "render_ms": stats.render_ms, "smoothing": stats.smoothing, "outputs": outputs });
            news["saved"] = audience.editor.as_ref().map(|editor| editor.stamp()).unwrap_or_default().into();
        }
        news
    }
}
