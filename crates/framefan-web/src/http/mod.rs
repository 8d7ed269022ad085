//! The HTTP server: who gets in, and the routes.

mod api;
mod assets;
mod edit;
mod guard;
mod listen;
mod metrics;
mod stills;
mod tls;

pub(crate) use listen::serve;

use crate::{
    access::Role,
    pages::{self, Audience},
    refusal::Refusal,
    remote::Remote,
    traffic::Traffic,
};
use axum::{
    Router,
    extract::{DefaultBodyLimit, FromRequestParts},
    http::{StatusCode, request::Parts},
    middleware,
    routing::{get, post},
};
use framefan::{Engine, Result};
use framefan_show::studio::Editor;
use guard::Guard;
use std::{net::SocketAddr, sync::Arc, thread::JoinHandle};
use tokio_rustls::TlsAcceptor;

/// What every request can reach.
pub(crate) struct Site {
    pub engine: Arc<Engine>,
    pub traffic: Arc<Traffic>,
    pub audience: Arc<Audience>,
    stills: stills::Lanes,
    tls: Option<TlsAcceptor>,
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
        let (guard, tls) = (Guard::new(remote, address), remote.tls.as_ref().map(tls::acceptor).transpose()?);
        let stills = stills::Lanes::start(remote)?;
        Ok((Self { engine: engine.clone(), traffic, audience: Arc::new(audience), stills, tls, guard }, remover))
    }
}

/// The editor, for a request that may use it.
struct Editing(Arc<Editor>);

impl FromRequestParts<Arc<Site>> for Editing {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Refusal> {
        let off = || Refusal::new(StatusCode::FORBIDDEN, "editing is off; `framefan studio` and --edit turn it on");
        let editor = site.audience.editor.clone().ok_or_else(off)?;
        request.extensions.get().unwrap_or(&Role::View).require(Role::Edit).map(|()| Self(editor))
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
        .route("/page/console", get(pages::console).with_state(site.audience.clone()))
        .route("/page/access", get(async || StatusCode::NO_CONTENT))
        .route("/page/standby", get(stills::standby))
        .nest("/page/edit", edit::routes())
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route; see /api/v1/openapi.json"))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the route takes another method")
        })
        .layer(DefaultBodyLimit::max(api::LARGEST_BODY))
        .layer(middleware::from_fn_with_state(site.clone(), guard::admit))
        .with_state(site)
}
