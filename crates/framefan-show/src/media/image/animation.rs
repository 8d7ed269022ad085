//! GIF, APNG and animated WebP.

use super::{
    decode::{self, explain},
    icc::Profile,
};
use crate::{
    base::{is_cancelled, spawn},
    media::{
        clip::{Clip, Facts, Frames},
        ffmpeg::{Next, POLL},
    },
};
use framefan::{Pixels, Rate, Size};
use image::{
    AnimationDecoder, ImageDecoder, ImageFormat, ImageResult,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
};
use std::{
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError, sync_channel},
    time::Duration,
};

/// Browsers show a frame that asks for no more than the first for the second.
const TOO_SHORT: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(100));
const MOST_FRAMES: usize = 100_000;

pub(super) struct Animation {
    path: PathBuf,
    facts: Facts,
}

/// The decoders cannot leave the thread that made them.
struct Reading(Receiver<Result<(Duration, Pixels), String>>);

impl Animation {
    /// `None` for a single picture. It reads every frame, since only those tell the length.
    pub(super) fn open(path: &Path) -> Result<Option<Self>, String> {
        let Some((frames, _)) = frames(path).map_err(explain)? else { return Ok(None) };
        let mut size = Size::default();
        let mut delays = Vec::new();
        for frame in frames {
            let frame = frame.map_err(explain)?;
            size = frame.buffer().dimensions().into();
            delays.push(delay(&frame));
            if delays.len() > MOST_FRAMES || is_cancelled() {
                return Err(format!("it has more than {MOST_FRAMES} frames. Convert it to a video"));
            }
        }
        let frame_bytes = (size.width as usize * size.height as usize * 4).max(1);
        let facts = Facts {
            name: path.display().to_string(),
            size,
            rate: grid(&delays),
            length: Some(delays.iter().sum()),
            is_measured: true,
            frame_bytes,
        };
        Ok((delays.len() > 1).then(|| Self { path: path.to_owned(), facts }))
    }
}

impl Clip for Animation {
    fn facts(&self) -> Facts {
        self.facts.clone()
    }

    /// Each frame is drawn over the one before, so it always begins with the first.
    fn read(&self, _from: Duration, _shown: Option<Size>) -> Box<dyn Frames> {
        let (sender, receiver) = sync_channel(0);
        let path = self.path.clone();
        let read = move || {
            let Some((frames, profile)) =
                frames(&path).map_err(|error| sender.send(Err(explain(error)))).ok().flatten()
            else {
                return;
            };
            let mut time = Duration::ZERO;
            let mut timed = frames.map(|frame| {
                let frame = frame.map_err(explain)?;
                let end = time + delay(&frame);
                Ok((std::mem::replace(&mut time, end), decode::pixels(frame.into_buffer(), profile.as_ref())?))
            });
            timed.try_for_each(|frame| sender.send(frame)).ok();
        };
        spawn("framefan-frames", read).ok();
        Box::new(Reading(receiver))
    }
}

impl Frames for Reading {
    fn next(&mut self, _shown: Option<Size>) -> Next<(Duration, Pixels)> {
        match self.0.recv_timeout(POLL) {
            Ok(frame) => frame.map_or_else(|cause| Next::End(Err(cause)), Next::Frame),
            Err(RecvTimeoutError::Timeout) => Next::Pending,
            Err(RecvTimeoutError::Disconnected) => Next::End(Ok(())),
        }
    }
}

/// `None` if its format or its header rules out an animation.
fn frames(path: &Path) -> ImageResult<Option<(image::Frames<'static>, Option<Profile>)>> {
    fn ready(decoder: &mut impl ImageDecoder) -> ImageResult<Option<Profile>> {
        decoder.set_limits(decode::limits(framefan::Size::MAX_SIDE))?;
        Ok(Profile::read(decoder.icc_profile().ok().flatten()))
    }
    let reader = decode::reader(path)?;
    Ok(match reader.format() {
        Some(ImageFormat::Gif) => {
            let mut decoder = GifDecoder::new(reader.into_inner())?;
            let profile = ready(&mut decoder)?;
            Some((decoder.into_frames(), profile))
        }
        Some(ImageFormat::Png) => {
            let mut decoder = PngDecoder::with_limits(reader.into_inner(), decode::limits(framefan::Size::MAX_SIDE))?;
            let profile = ready(&mut decoder)?;
            if decoder.is_apng()? { Some((decoder.apng()?.into_frames(), profile)) } else { None }
        }
        Some(ImageFormat::WebP) => {
            let mut decoder = WebPDecoder::new(reader.into_inner())?;
            let profile = ready(&mut decoder)?;
            decoder.has_animation().then(|| (decoder.into_frames(), profile))
        }
        _ => None,
    })
}

fn delay(frame: &image::Frame) -> Duration {
    Some(Duration::from(frame.delay())).filter(|&delay| delay > TOO_SHORT.0).unwrap_or(TOO_SHORT.1)
}

/// The slowest rate, from 1 to 100, on whose grid all frames begin.
fn grid(delays: &[Duration]) -> Rate {
    let is_on_grid = |step: Duration| delays.iter().all(|delay| (delay.div_duration_f64(step) + 0.001).fract() < 0.002);
    let shortest = delays.iter().copied().min().unwrap_or(TOO_SHORT.1);
    let steps = (1..).map(|parts| shortest / parts).take_while(|&step| step >= TOO_SHORT.0);
    let step = steps.filter(|&step| step <= Duration::from_secs(1)).find(|&step| is_on_grid(step));
    step.and_then(|step| {
        Rate::new(1_000_000, step.as_micros() as u32).and_then(|rate| format!("{:.3}", rate.hz()).parse().ok())
    })
    .unwrap_or(Rate::DEFAULT)
}
