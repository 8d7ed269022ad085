//! One output and one encoder for each size, however many pages watch it.

use super::janitor::{Janitor, Lease};
use crate::{invalid, lock, traffic::Traffic};
use axum::body::Bytes;
use framefan::{Engine, Output, Pixels, Result, Size};
use serde::{Deserialize, Serialize};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};
use tokio::sync::watch;

const MOST_FEEDS: usize = 32;
/// Of all feeds together: four 8K screens.
const MOST_PIXELS: u64 = 4 * 7680 * 4320;
const JPEG_QUALITY: u8 = 85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// BGRA, rows from the top.
    Raw,
    Jpeg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Shape {
    pub size: Size,
    pub format: Format,
}

pub(crate) struct Feeds {
    engine: Arc<Engine>,
    janitor: Janitor,
    traffic: Arc<Traffic>,
    by_shape: Mutex<HashMap<Shape, Weak<Feed>>>,
}

/// It stops with its last subscription.
struct Feed {
    newest: watch::Receiver<Frame>,
    _output: Lease,
}

/// Only the newest is kept, so a slow page costs no memory and holds nobody up.
#[derive(Clone, Default)]
struct Frame {
    /// From 1.
    number: u64,
    bytes: Bytes,
}

pub(super) struct Subscription {
    pub shape: Shape,
    newest: watch::Receiver<Frame>,
    taken: u64,
    _feed: Arc<Feed>,
}

struct Bgra(Pixels);

impl Feeds {
    pub(super) fn new(engine: Arc<Engine>, janitor: Janitor, traffic: Arc<Traffic>) -> Self {
        Self { engine, janitor, traffic, by_shape: Mutex::default() }
    }

    pub(crate) fn count(&self) -> usize {
        lock(&self.by_shape).values().filter(|feed| feed.strong_count() > 0).count()
    }

    pub(super) fn subscribe(&self, shape: Shape) -> Result<Subscription> {
        let mut by_shape = lock(&self.by_shape);
        by_shape.retain(|_, feed| feed.strong_count() > 0);
        let feed = match by_shape.get(&shape).and_then(Weak::upgrade) {
            Some(feed) => feed,
            None => {
                let area = |shape: &Shape| u64::from(shape.size.width) * u64::from(shape.size.height);
                if by_shape.len() >= MOST_FEEDS || by_shape.keys().chain([&shape]).map(area).sum::<u64>() > MOST_PIXELS
                {
                    return Err(invalid(format!(
                        "pages can have {MOST_FEEDS} different sizes at once, of {MOST_PIXELS} pixels together"
                    )));
                }
                Arc::new(self.open(shape)?)
            }
        };
        by_shape.insert(shape, Arc::downgrade(&feed));
        Ok(Subscription { shape, newest: feed.newest.clone(), taken: 0, _feed: feed })
    }

    fn open(&self, shape: Shape) -> Result<Feed> {
        let ((sender, newest), traffic, mut number) = (watch::channel(Frame::default()), self.traffic.clone(), 0);
        let publish = move |pixels: Pixels| match encode(Bgra(pixels), shape.format) {
            Ok(bytes) => {
                number += 1;
                traffic.frames_encoded.count();
                sender.send_replace(Frame { number, bytes });
            }
            Err(cause) => tracing::debug!("cannot compress a frame: {cause}"),
        };
        let id = self.engine.add(Output::callback(shape.size, publish).unlisted())?;
        Ok(Feed { newest, _output: self.janitor.lease(id) })
    }
}

impl Subscription {
    /// Waits for a frame that it has not had, and tells how many it missed. It may be cancelled.
    pub(super) async fn next(&mut self) -> Option<(Bytes, u64)> {
        let Frame { number, bytes } = self.newest.wait_for(|frame| frame.number > self.taken).await.ok()?.clone();
        let before = std::mem::replace(&mut self.taken, number);
        Some((bytes, if before == 0 { 0 } else { number - before - 1 }))
    }
}

impl AsRef<[u8]> for Bgra {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bgra().unwrap_or_default()
    }
}

fn encode(pixels: Bgra, format: Format) -> Result<Bytes, jpeg_encoder::EncodingError> {
    if format == Format::Raw {
        return Ok(Bytes::from_owner(pixels));
    }
    let (Size { width, height }, mut jpeg) = (pixels.0.size(), Vec::with_capacity(pixels.as_ref().len() / 16));
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, JPEG_QUALITY);
    encoder.encode(pixels.as_ref(), width as u16, height as u16, jpeg_encoder::ColorType::Bgra)?;
    Ok(jpeg.into())
}
