//! One output and one encoder for each size, however many pages watch it.

use super::remover::{OutputGuard, OutputRemover};
use crate::{base::invalid, traffic::Traffic};
use axum::body::Bytes;
use framefan::{Engine, Output, Pixels, Rate, Result, Size};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};
use tokio::sync::watch;

const MOST_ENCODERS: usize = 32;
/// Of all encoders together: four 8K screens.
const MOST_PIXELS: u64 = 4 * 7680 * 4320;
/// It divides the usual rates, so that the pictures are evenly spaced.
const PREVIEW_FPS: u32 = 12;
const JPEG_QUALITY: u8 = 85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// BGRA, rows from the top.
    Raw,
    Jpeg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct StreamSpec {
    pub size: Size,
    pub format: Format,
    /// The output whose picture it is, in place of the canvas's.
    #[serde(skip)]
    pub mirrors: Option<framefan::OutputId>,
    /// Whether it is the console's, which takes few pictures.
    #[serde(skip)]
    pub is_preview: bool,
}

pub(crate) struct Encoders {
    engine: Arc<Engine>,
    remover: OutputRemover,
    traffic: Arc<Traffic>,
    by_spec: Mutex<HashMap<StreamSpec, Weak<Encoder>>>,
}

/// It stops with its last subscription.
struct Encoder {
    newest: watch::Receiver<Frame>,
    _output: OutputGuard,
}

/// Only the newest is kept, so a slow page costs no memory and holds nobody up.
#[derive(Clone, Default)]
struct Frame {
    /// From 1.
    number: u64,
    bytes: Bytes,
}

pub(super) struct Subscription {
    pub spec: StreamSpec,
    newest: watch::Receiver<Frame>,
    taken: u64,
    _encoder: Arc<Encoder>,
}

struct Bgra(Pixels);

impl Encoders {
    pub(super) fn new(engine: Arc<Engine>, remover: OutputRemover, traffic: Arc<Traffic>) -> Self {
        Self { engine, remover, traffic, by_spec: Mutex::default() }
    }

    pub(crate) fn count(&self) -> usize {
        self.by_spec.lock().values().filter(|encoder| encoder.strong_count() > 0).count()
    }

    pub(super) fn subscribe(&self, spec: StreamSpec) -> Result<Subscription> {
        let mut by_spec = self.by_spec.lock();
        by_spec.retain(|_, encoder| encoder.strong_count() > 0);
        let encoder = match by_spec.get(&spec).and_then(Weak::upgrade) {
            Some(encoder) => encoder,
            None => {
                let area = |spec: &StreamSpec| u64::from(spec.size.width) * u64::from(spec.size.height);
                if by_spec.len() >= MOST_ENCODERS || by_spec.keys().chain([&spec]).map(area).sum::<u64>() > MOST_PIXELS
                {
                    return Err(invalid(format!(
                        "pages can have {MOST_ENCODERS} different sizes at once, of {MOST_PIXELS} pixels together"
                    )));
                }
                Arc::new(self.open(spec)?)
            }
        };
        by_spec.insert(spec, Arc::downgrade(&encoder));
        Ok(Subscription { spec, newest: encoder.newest.clone(), taken: 0, _encoder: encoder })
    }

    fn open(&self, spec: StreamSpec) -> Result<Encoder> {
        let (sender, newest) = watch::channel(Frame::default());
        let traffic = self.traffic.clone();
        let mut number = 0;
        let mut publish = move |pixels: Pixels| match encode(Bgra(pixels), spec.format) {
            Ok(bytes) => {
                number += 1;
                traffic.frames_encoded.count();
                sender.send_replace(Frame { number, bytes });
            }
            Err(cause) => tracing::debug!("cannot compress a frame: {cause}"),
        };
        let output = match Rate::new(PREVIEW_FPS, 1).filter(|_| spec.is_preview && spec.format == Format::Jpeg) {
            Some(rate) => Output::timed(spec.size, rate, move |_, pixels| publish(pixels.clone())),
            None => Output::callback(spec.size, publish),
        };
        let id = self.engine.add(output.mirror(spec.mirrors).unlisted())?;
        Ok(Encoder { newest, _output: self.remover.guard(id) })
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
    to_jpeg(&pixels.0).map(Bytes::from)
}

pub(crate) fn to_jpeg(pixels: &Pixels) -> Result<Vec<u8>, jpeg_encoder::EncodingError> {
    let (Size { width, height }, bgra) = (pixels.size(), pixels.as_bgra().unwrap_or_default());
    let mut jpeg = Vec::with_capacity(bgra.len() / 16);
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, JPEG_QUALITY);
    encoder.encode(bgra, width as u16, height as u16, jpeg_encoder::ColorType::Bgra)?;
    Ok(jpeg)
}
