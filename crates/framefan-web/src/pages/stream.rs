//! The streamed viewer. A page asks for as many frames as it has room for, and gets the newest.

use super::{
    Audience,
    encoders::{Format, StreamSpec, Subscription},
    fitted,
    page::{self, End, Event, Page, Session},
};
use crate::{connection::Connection, refusal::Refusal};
use axum::{
    Extension,
    body::Bytes,
    extract::{
        Query, State,
        rejection::QueryRejection,
        ws::{Message, WebSocketUpgrade},
    },
    response::Response,
};
use framefan::{ErrorKind, Size};
use serde::Deserialize;
use serde_json::json;
use std::{
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

const MOST_IN_FLIGHT: u32 = 8;
/// A page that takes no frame for this long stops costing the engine anything, until it asks again.
const IDLE: Duration = Duration::from_secs(2);
/// The engine may enlarge a picture by two pixels to reach a whole ratio.
const SNAP_ROOM: u32 = 4;

#[derive(Deserialize)]
pub(crate) struct Wishes {
    format: Option<Format>,
    output: Option<String>,
    /// The console's preview is no output of the show.
    #[serde(default)]
    preview: bool,
}

struct Stream {
    format: Format,
    output: Option<String>,
    is_listed: bool,
    subscription: Option<Subscription>,
    wanted: u32,
    last_sent: Instant,
    /// What the page has been told is wrong with the source.
    notice: String,
}

pub(crate) async fn stream(
    State(audience): State<Arc<Audience>>,
    Extension(connection): Extension<Arc<Connection>>,
    wishes: Result<Query<Wishes>, QueryRejection>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let wishes = wishes.map_err(|cause| Refusal::new(cause.status(), cause.body_text()))?;
    let format = wishes.format.unwrap_or(usual_format(&connection));
    let stream = Stream {
        format,
        output: wishes.output.clone(),
        is_listed: !wishes.preview,
        subscription: None,
        wanted: 0,
        last_sent: Instant::now(),
        notice: String::new(),
    };
    Ok(page::open(upgrade, audience, connection, stream))
}

fn usual_format(&Connection { peer, local }: &Connection) -> Format {
    if peer.is_loopback() || peer == local { Format::Raw } else { Format::Jpeg }
}

impl Session for Stream {
    async fn run(mut self, page: &mut Page) -> Result<(), End> {
        loop {
            let frame = async {
                match self.subscription.as_mut().filter(|_| self.wanted > 0) {
                    Some(subscription) => subscription.next().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                event = page.next() => self.handle(event?, page).await?,
                frame = frame => self.send(frame.ok_or(End::Gone)?, page).await?,
            }
        }
    }
}

impl Stream {
    async fn handle(&mut self, event: Event, page: &mut Page) -> Result<(), End> {
        match event {
            Event::Report(report) => {
                self.wanted = self.wanted.saturating_add(report.want).min(MOST_IN_FLIGHT);
                if report.size.is_none() && self.subscription.is_some() {
                    return Ok(());
                }
            }
            Event::Heartbeat => {
                self.subscription.take_if(|_| self.wanted == 0 && self.last_sent.elapsed() > IDLE);
                page.beat().await?;
                let lost = page
                    .audience
                    .engine
                    .error()
                    .filter(|error| matches!(error.kind(), ErrorKind::NoSignal | ErrorKind::Sharing));
                let notice = lost.filter(|_| self.output.is_none()).map(|error| error.to_string()).unwrap_or_default();
                if std::mem::replace(&mut self.notice, notice) != self.notice {
                    page.say(json!({ "notice": self.notice })).await?;
                }
            }
        }
        self.subscribe(page).await
    }

    async fn subscribe(&mut self, page: &mut Page) -> Result<(), End> {
        let Some(window) = page.size.filter(|_| self.wanted > 0 || self.subscription.is_some()) else { return Ok(()) };
        let (mirrors, own) = page.audience.find(self.output.as_deref())?;
        // An output's picture is laid into its own shape, so it can have no bars of the page's.
        let size = if mirrors.is_some() || !self.is_listed { fitted(own, window) } else { without_bars(own, window) };
        let spec = StreamSpec { size, format: self.format, mirrors, is_preview: !self.is_listed };
        self.subscription.take_if(|subscription| subscription.spec != spec);
        if self.subscription.is_none() {
            self.subscription = Some(page.audience.encoders.subscribe(spec)?);
            if self.is_listed {
                page.list()?;
            }
            page.say(json!({ "shape": spec })).await?;
        }
        Ok(())
    }

    async fn send(&mut self, (frame, missed): (Bytes, u64), page: &mut Page) -> Result<(), End> {
        page.skipped(missed);
        page.audience.traffic.frames_sent.count();
        self.wanted -= 1;
        self.last_sent = Instant::now();
        let mut sending = pin!(page.send(Message::Binary(frame)));
        match tokio::time::timeout(IDLE, &mut sending).await {
            Ok(sent) => sent,
            Err(_) => {
                self.subscription = None;
                sending.await
            }
        }
    }
}

/// The middle of `window`, with little more than the picture in it. The page centres it, so the
/// bars need not travel, and the pixels are those that a window of the whole size would get.
fn without_bars(canvas: Size, window: Size) -> Size {
    let picture = fitted(canvas, window);
    let side = |window: u32, picture: u32| window - window.saturating_sub(picture + SNAP_ROOM) / 2 * 2;
    Size::new(side(window.width, picture.width), side(window.height, picture.height))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn only_other_machines_get_compressed_frames() {
        let from = |peer: [u8; 4]| usual_format(&Connection { peer: peer.into(), local: [192, 0, 2, 5].into() });
        assert_eq!(
            [[127, 0, 0, 1], [192, 0, 2, 5], [192, 0, 2, 9]].map(from),
            [Format::Raw, Format::Raw, Format::Jpeg]
        );
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn trimming_takes_equal_bars_and_none_of_the_picture(sides in [1..8192u32, 1..8192, 1..8192, 1..8192]) {
            let canvas = Size::new(sides[0], sides[1]);
            let window = Size::new(sides[2], sides[3]);
            let trimmed = without_bars(canvas, window);
            let picture = fitted(canvas, window);
            prop_assert_eq!(fitted(canvas, trimmed), picture);
            prop_assert_eq!([(window.width - trimmed.width) % 2, (window.height - trimmed.height) % 2], [0, 0]);
            prop_assert!(trimmed.width <= picture.width + 5 && trimmed.height <= picture.height + 5);
        }
    }
}
