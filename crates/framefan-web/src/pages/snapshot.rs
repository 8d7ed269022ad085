//! One picture of the canvas or of an output, as a file.

use super::{Audience, encoders::to_jpeg, fitted};
use crate::{base::invalid, refusal::Refusal};
use axum::{
    extract::{Query, State, rejection::QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use framefan::{Output, Pixels, Size};
use image::{
    ImageEncoder,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use serde::Deserialize;
use std::{sync::Arc, time::Duration};

pub(super) const MOST_AT_ONCE: usize = 4;
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_ASKED: u32 = 8192;

#[derive(Deserialize)]
pub(crate) struct Wishes {
    output: Option<String>,
    format: Option<String>,
    /// What it has to fit into.
    size: Option<String>,
}

pub(crate) async fn snapshot(
    State(audience): State<Arc<Audience>>,
    wishes: Result<Query<Wishes>, QueryRejection>,
) -> Result<Response, Refusal> {
    let Query(wishes) = wishes.map_err(|cause| Refusal::new(cause.status(), cause.body_text()))?;
    let is_jpeg = match wishes.format.as_deref().map(str::to_ascii_lowercase).as_deref() {
        None | Some("png") => false,
        Some("jpeg" | "jpg") => true,
        Some(_) => return Err(invalid("the format is png or jpeg").into()),
    };
    let (mirrored, own) = audience.find(wishes.output.as_deref())?;
    let size = wishes.size.as_deref().map(str::parse::<Size>).transpose()?.map(|room| fitted(own, room));
    if size.is_some_and(|size| size.width.max(size.height) > LONGEST_ASKED) {
        return Err(invalid(format!("the size is past the limit of {LONGEST_ASKED} pixels a side")).into());
    }
    let _turn = audience.snapshots.acquire().await;
    let (sender, encoded) = tokio::sync::oneshot::channel();
    let mut sender = Some(sender);
    let take = move |pixels: Pixels| drop(sender.take().map(|sender| sender.send(encode(&pixels, is_jpeg))));
    let output = Output::callback(size.unwrap_or(own), take).mirror(mirrored).unlisted();
    let _output = audience.remover.guard(audience.engine.add(output)?);
    let bytes = tokio::time::timeout(PATIENCE, encoded).await.ok().and_then(Result::ok).flatten();
    let bytes = bytes.ok_or_else(|| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "there is no picture now"))?;
    Ok(([(header::CONTENT_TYPE, if is_jpeg { "image/jpeg" } else { "image/png" })], bytes).into_response())
}

/// Over black, as a window shows it.
fn encode(pixels: &Pixels, is_jpeg: bool) -> Option<Vec<u8>> {
    if is_jpeg {
        return to_jpeg(pixels).ok();
    }
    let (Size { width, height }, mut png) = (pixels.size(), Vec::new());
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Adaptive);
    encoder.write_image(&pixels.to_rgb(), width, height, image::ColorType::Rgb8.into()).ok().map(|()| png)
}
