//! The HTTP server: who gets in, and the routes.

mod api;
mod assets;
mod guard;
mod listen;
mod metrics;
mod refusal;

pub(crate) use {
    listen::{Connection, serve},
    refusal::Refusal,
};

use crate::{
    Remote, lock,
    pages::{self, Audience},
    traffic::Traffic,
};
use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::StatusCode,
    middleware,
    routing::{get, post},
};
use framefan::{Engine, Error, Result, Stats};
use guard::Guard;
use std::{
    net::SocketAddr,
    path::Path,
    sync::{Arc, Mutex},
    thread::JoinHandle,
};

/// What every request can reach.
pub(crate) struct Site {
    pub engine: Arc<Engine>,
    pub traffic: Arc<Traffic>,
    pub audience: Audience,
    others: Arc<Mutex<Vec<Arc<Engine>>>>,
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
        let (audience, janitor) = Audience::new(remote, engine, &traffic)?;
        let title = match remote.source.to_string_lossy().split_once("://") {
            Some((scheme, _)) => format!("{scheme} stream"),
            None => Path::new(&remote.source).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        let (others, guard) = (remote.others.clone(), Guard::new(remote, address));
        Ok((Self { engine: engine.clone(), traffic, audience, others, title, guard }, janitor))
    }

    fn stats(&self) -> Stats {
        self.engine.joint_stats(lock(&self.others).iter().map(|other| &**other))
    }

    fn failure(&self) -> Option<Error> {
        self.engine.error().or_else(|| lock(&self.others).iter().find_map(|other| other.error()))
    }
}

fn router(site: Arc<Site>) -> Router {
    assets::routes()
        .route("/health", get(api::health))
        .route("/metrics", get(metrics::serve))
        .route("/api/v1/state", get(api::state))
        .route("/api/v1/stats", get(api::stats))
        .route("/api/v1/commands", post(api::command))
        .route("/page/stream", get(pages::stream))
        .route("/page/draw", get(pages::draw))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route; see /api/v1/openapi.json"))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the route takes another method")
        })
        .layer(DefaultBodyLimit::max(api::LARGEST_BODY))
        .layer(middleware::from_fn_with_state(site.clone(), guard::admit))
        .with_state(site)
}
