//! Live streams. Each is opened once, however many sources show it, and is kept up for as long as one does.

mod connection;
mod hub;
mod smoothing;
mod sound;
mod source;
mod status;
mod supervision;

pub(crate) use hub::stream_state;
pub use {
    hub::streams,
    status::{StreamState, StreamStatus},
};

use super::{
    capture::Device,
    ffmpeg::{Input, POLL},
    video::open_video,
};
use crate::base::{Waiting, is_cancelled, spawn};
use framefan::{AnySource, Result};
use hub::{Hub, Kind};
use source::StreamSource;
use std::time::{Duration, Instant};

/// A key frame may be 10 s away.
const PATIENCE: Duration = Duration::from_secs(15);
const MOMENT: Duration = Duration::from_millis(700);

/// Opens a stream, a camera or a screen, or a video on a server if that is what it turns out to be.
pub(crate) fn open_url(url: &str, waiting: Waiting) -> Result<AnySource> {
    let input = connection::input_of(url);
    Device::parse(url).transpose().map_err(|cause| input.unplayable(cause))?;
    let (subscription, is_new) = Hub::subscribe(url);
    let hub = subscription.hub.clone();
    if is_new {
        let served = hub.clone();
        spawn("framefan-stream", move || connection::keep_up(&served)).inspect_err(|_| hub.abandon())?;
    }
    // Whether it is a file decides what the source is, so that has to be known.
    let must_be_known = connection::may_be_file(&input);
    let started = Instant::now();
    loop {
        let (kind, status) = hub.wait(POLL);
        let is_patient = waiting == Waiting::ForPicture || (must_be_known && kind == Kind::Unknown);
        let can_start_down =
            waiting == Waiting::Briefly && (!must_be_known || connection::is_playlist(&input) || kind == Kind::Live);
        let is_over = is_cancelled() || started.elapsed() > if is_patient { PATIENCE } else { MOMENT };
        match (kind, status.state) {
            (Kind::File, _) => return open_video(input),
            (Kind::Hopeless, _) => return Err(input.unplayable(status.cause.unwrap_or_default())),
            (_, StreamState::Live) => break,
            (_, StreamState::Connecting) if !is_over => {}
            _ if can_start_down => break,
            _ => {
                let cause = status.cause.unwrap_or_else(|| format!("no picture came within {} s", PATIENCE.as_secs()));
                let advice = if matches!(input, Input::Url(_)) {
                    "Check the address and the sender"
                } else {
                    "See `framefan list`"
                };
                return Err(input.unplayable(format!("{cause}. {advice}")));
            }
        }
    }
    Ok(StreamSource::new(subscription).into())
}
