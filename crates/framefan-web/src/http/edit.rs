//! The routes by which the console builds a show. They are private to it.

use super::{Editing, Site, stills};
use crate::{base::invalid, refusal::Refusal};
use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, Query, State, rejection::JsonRejection},
    http::{HeaderMap, StatusCode, header},
    routing::{get, post},
};
use framefan_show::studio::{Change, Document, Listing};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};

/// A playlist of 50,000 items has about this much.
const LARGEST_CHANGE: usize = 4 << 20;
const UPLOAD_STALL: Duration = Duration::from_secs(30);

type Answer<T> = Result<Json<T>, Refusal>;

#[derive(Deserialize)]
struct Request {
    /// Of the show file, as the page has it.
    revision: String,
    #[serde(default)]
    changes: Vec<Change>,
    #[serde(default)]
    path: String,
    #[serde(default)]
    listing: Listing,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "path")]
    name: String,
}

pub(super) fn routes() -> Router<Arc<Site>> {
    let saving = |save: fn(&framefan_show::studio::Editor, &Request) -> framefan::Result<Document>| {
        post(async move |Editing(editor), request: Result<Json<Request>, JsonRejection>| {
            let Json(request) = request.map_err(|cause| Refusal::new(cause.status(), cause.body_text()))?;
            blocking(move || save(&editor, &request)).await
        })
    };
    let document = async |Editing(editor)| blocking(move || editor.document()).await;
    let playlist = async |Editing(editor), Query(Named { name })| blocking(move || editor.playlist(&name)).await;
    Router::new()
        .route("/show", saving(|editor, own| editor.change(&own.revision, &own.changes)).get(document))
        .route("/undo", saving(|editor, own| editor.undo(&own.revision, false)))
        .route("/redo", saving(|editor, own| editor.undo(&own.revision, true)))
        .route("/playlist", saving(|editor, own| editor.save_playlist(&own.path, &own.listing)).get(playlist))
        .route(
            "/schema",
            get(async |_: Editing| ([(header::CONTENT_TYPE, "application/json")], framefan_show::Review::schema())),
        )
        .route("/media", get(async |Editing(editor)| blocking(move || editor.media()).await).put(upload))
        .route("/still", get(stills::clip))
        .route("/thumbnail", get(stills::thumbnail))
        .layer(DefaultBodyLimit::max(LARGEST_CHANGE))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> framefan::Result<T> + Send + 'static) -> Answer<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    Ok(Json(outcome.map_err(|cause| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, cause))??))
}

async fn upload(
    State(site): State<Arc<Site>>,
    Editing(editor): Editing,
    Query(Named { name }): Query<Named>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Value> {
    let limit = site.audience.upload_limit;
    let check = |size: u64| {
        let refusal = || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("it is past the limit of {limit} bytes"));
        (size <= limit).then_some(()).ok_or_else(refusal)
    };
    check(headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0))?;
    let Json(mut file) = blocking(move || editor.upload(&name)).await?;
    let (mut pieces, mut size) = (body.into_data_stream(), 0);
    let stalled = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "nothing has come for 30 s");
    while let Some(piece) = tokio::time::timeout(UPLOAD_STALL, pieces.next()).await.map_err(stalled)? {
        let piece = piece.map_err(|_| invalid("the upload has broken off"))?;
        size += piece.len() as u64;
        check(size)?;
        Json(file) = blocking(move || file.write(&piece).map(|()| file)).await?;
    }
    blocking(move || file.finish().map(|path| json!({ "path": path }))).await
}
