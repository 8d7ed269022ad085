//! Pictures of what is not on air: the cue that stands by, a clip that is being edited, and thumbnails.

use super::{Editing, Site};
use crate::{base::invalid, pages::to_jpeg, refusal::Refusal, remote::Remote};
use axum::{
    body::Bytes,
    extract::{Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use framefan::{Result, Size};
use framefan_show::{
    studio::{Stills, Subject},
    timeline::ShowFile,
};
use serde::Deserialize;
use std::sync::Arc;
use tokio::sync::{Semaphore, oneshot};

const STANDBY: Size = Size::new(480, 270);
const STAGE: Size = Size::new(960, 960);
const THUMBNAIL: Size = Size::new(256, 144);

/// Thumbnails have their own, so that a page of them does not hold the others up.
pub(super) struct Lanes {
    clips: Lane,
    thumbnails: Lane,
    show_file: Option<ShowFile>,
}

/// Requests wait for their turn here, where they are dropped if their page has gone.
struct Lane(Stills, Arc<Semaphore>);

#[derive(Deserialize)]
pub(super) struct OfClip {
    clip: String,
}

#[derive(Deserialize)]
pub(super) struct OfFile {
    path: String,
}

impl Lanes {
    pub(super) fn start(remote: &Remote) -> Result<Self> {
        let lane = || Stills::start().map(|stills| Lane(stills, Arc::new(Semaphore::new(1))));
        Ok(Self { clips: lane()?, thumbnails: lane()?, show_file: remote.show_file.clone() })
    }
}

impl Lane {
    /// `caching` is for browsers.
    async fn draw(&self, subject: Subject, room: Size, caching: &'static str) -> Result<Response, Refusal> {
        let (turn, (sender, drawn)) = (self.1.clone().acquire_owned().await, oneshot::channel());
        self.0.draw(subject, room, move |pixels| {
            sender.send(pixels.and_then(|pixels| to_jpeg(&pixels).map_err(invalid))).ok();
            drop(turn);
        });
        let jpeg =
            drawn.await.map_err(|_| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "there is no picture now"))??;
        Ok(([(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, caching)], Bytes::from(jpeg))
            .into_response())
    }
}

/// The engine names it, so that one who may only view can have nothing else opened.
pub(super) async fn standby(State(site): State<Arc<Site>>) -> Result<Response, Refusal> {
    let found = site.engine.state().timeline.and_then(|timeline| Some((timeline.standby?, timeline.clip)));
    let (name, clip) = found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "nothing stands by"))?;
    let subject = match site.stills.show_file.clone() {
        Some(show_file) => Subject::Cue(show_file, name, clip),
        None => Subject::Item(site.audience.source.clone(), name),
    };
    site.stills.clips.draw(subject, STANDBY, "no-store").await
}

pub(super) async fn clip(
    State(site): State<Arc<Site>>,
    Editing(editor): Editing,
    Query(OfClip { clip }): Query<OfClip>,
) -> Result<Response, Refusal> {
    site.stills.clips.draw(Subject::Clip(editor, clip), STAGE, "no-store").await
}

/// Its address has the time of the file's last change.
pub(super) async fn thumbnail(
    State(site): State<Arc<Site>>,
    Editing(editor): Editing,
    Query(OfFile { path }): Query<OfFile>,
) -> Result<Response, Refusal> {
    site.stills.thumbnails.draw(Subject::File(editor, path), THUMBNAIL, "private, max-age=31536000, immutable").await
}
