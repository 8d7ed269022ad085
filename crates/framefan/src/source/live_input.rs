use super::{AnySource, Arrival, LiveQueue, Picture, Source, SourceInfo, Step, Timing, VideoFrame};
use crate::{
    core::{Error, Pixels, Result, Size, clock},
    gpu::Gpu,
};
use parking_lot::Mutex;
use std::{fmt, sync::Arc, time::Duration};

/// The black picture that stands in until the first frame.
const BLANK: Size = Size::new(16, 9);
const DEFAULT_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// A queue of frames from any thread to a source. Clones share it.
///
/// Of frames with no time, each tick shows the newest. Frames with times are shown in their own
/// cadence, held back just enough to cover the jitter of their arrival. That delay is bounded,
/// and shrinks again once frames come evenly.
///
/// ```no_run
/// # use framefan::{Engine, Gpu, LiveInput, Pixels, Settings};
/// let input = LiveInput::new();
/// let engine = Engine::start(&Gpu::open()?, input.source(), Settings::new())?;
/// input.push(Pixels::from_rgba((1, 1), vec![255, 0, 0, 255])?);
/// # Ok::<(), framefan::Error>(())
/// ```
#[derive(Clone)]
pub struct LiveInput {
    queue: Arc<LiveQueue>,
    /// Held through a push, so that frames are queued in the order of their numbers.
    pushed: Arc<Mutex<u64>>,
    shown: Arc<Mutex<Option<Duration>>>,
}

struct LiveSource {
    queue: Arc<LiveQueue>,
    shown: Arc<Mutex<Option<Duration>>>,
    /// Of the frame on screen.
    size: Option<Size>,
}

impl LiveInput {
    /// An empty queue that holds frames back by 100 ms at most.
    pub fn new() -> Self {
        Self { queue: Arc::default(), pushed: Arc::default(), shown: Arc::default() }.max_delay(DEFAULT_DELAY)
    }

    /// The longest that a frame is held back before the tick that shows it, up to 2 s.
    pub fn max_delay(self, delay: Duration) -> Self {
        self.queue.set_max_delay(delay.min(LONGEST_DELAY));
        self
    }

    /// The source that shows the frames, and black until the first. Each frame goes to one source
    /// only. In a [`Renderer`](crate::Renderer) each step takes the oldest, and does not wait.
    pub fn source(&self) -> AnySource {
        LiveSource { queue: self.queue.clone(), shown: self.shown.clone(), size: None }.into()
    }

    /// Adds a frame, of any size and format. It does not wait: a full queue drops its oldest.
    pub fn push(&self, frame: impl Into<VideoFrame>) {
        let frame = frame.into();
        let mut pushed = self.pushed.lock();
        *pushed += 1;
        self.queue.push(Arrival {
            frame,
            number: *pushed,
            arrived_at: clock::now(),
            written_at: None,
            is_first: false,
        });
    }

    /// The time of the frame that its source took last, for keeping sound in step.
    pub fn shown_time(&self) -> Option<Duration> {
        *self.shown.lock()
    }

    /// Says why no frames come, such as [`NoSignal`](crate::ErrorKind::NoSignal). Outputs keep their
    /// picture, and it is the engine's [`error`](crate::Engine::error) until the next frame.
    pub fn report_error(&self, error: Error) {
        self.queue.report(error);
    }
}

impl Default for LiveInput {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for LiveInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveInput").finish_non_exhaustive()
    }
}

impl Source for LiveSource {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size.unwrap_or(BLANK)).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let next = match step.is_offline() {
            true => self.queue.take_oldest(Duration::ZERO),
            false => self.queue.take_due(step, Timing::Cadence),
        };
        let frame = match (next, self.size) {
            (Some(frame), _) => frame,
            (None, None) => Pixels::from_bgra(BLANK, [0, 0, 0, 255].repeat(BLANK.area()))?.into(),
            (None, Some(_)) => {
                return self.queue.trouble().filter(|_| self.queue.is_empty()).map_or(Ok(Picture::Unchanged), Err);
            }
        };
        self.size = Some(frame.size());
        *self.shown.lock() = frame.time();
        Ok(frame.picture())
    }
}
