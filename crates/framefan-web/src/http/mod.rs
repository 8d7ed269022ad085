//! The HTTP server: who gets in, and the routes.

mod api;
mod assets;
mod guard;
mod listen;
mod metrics;

pub(crate) use listen::serve;

use crate::{
    pages::{self, Audience},
    refusal::Refusal,
    remote::Remote,
    traffic::Traffic,
};
use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::StatusCode,
    middleware,
    routing::{get, post},
};
use framefan::{Engine, Result};
use guard::Guard;

use std::{net::SocketAddr, path::Path, sync::Arc, thread::JoinHandle};

/// What every request can reach.
pub(crate) struct Site {
    pub engine: Arc<Engine>,
    pub traffic: Arc<Traffic>,
    pub audience: Arc<Audience>,

    /// The source's name, with no folder and no password.
    title: String,
    guard: Guard,
}

impl Site {
    /// The thread ends once the site is gone and its outputs are removed.
    pub(crate) fn new(
        remote: &Remote,
        address: SocketAddr,
        engine: &Arc<Engine>,
        traffic: Arc<Traffic>,
    ) -> Result<(Self, JoinHandle<()>)> {
        let (audience, remover) = Audience::new(remote, engine, &traffic)?;
        let title = match remote.source.to_string_lossy().split_once("://") {
            Some((scheme, _)) => format!("{scheme} stream"),
            None => Path::new(&remote.source).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };

        let guard = Guard::new(remote, address);
        Ok((Self { engine: engine.clone(), traffic, audience: Arc::new(audience), title, guard }, remover))
    }
}

fn router(site: Arc<Site>) -> Router {
    assets::routes()
        .route("/health", get(api::health))
        .route("/metrics", get(metrics::serve))
        .route("/api/v1/state", get(api::state))
        .route("/api/v1/stats", get(api::stats))
        .route("/api/v1/commands", post(api::command))
        .route("/api/v1/commands/{id}", get(api::outcome))
        .route("/api/v1/snapshot", get(pages::snapshot).with_state(site.audience.clone()))
        .route("/page/stream", get(pages::stream).with_state(site.audience.clone()))
        .route("/page/draw", get(pages::draw).with_state(site.audience.clone()))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route; see /api/v1/openapi.json"))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the route takes another method")
        })
        .layer(DefaultBodyLimit::max(api::LARGEST_BODY))
        .layer(middleware::from_fn_with_state(site.clone(), guard::admit))
        .with_state(site)
}
