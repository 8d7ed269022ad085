//! The cores, shared among the decoders that are at work.

use framefan::{Rate, Size};
use parking_lot::Mutex;
use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

/// What one thread decodes at least.
const PIXELS_PER_SECOND_EACH: f64 = 64e6;
/// A decoder that has given no frame for this long is waiting for its cue, and takes no share.
const IDLE_AFTER: Duration = Duration::from_secs(1);
const MOST_THREADS: usize = 16;

static ALL: Mutex<Vec<Weak<Load>>> = Mutex::new(Vec::new());

/// One decoder's pixels a second, and when it last gave a frame.
pub(crate) struct Load(Mutex<(f64, Option<Instant>)>);

impl Load {
    pub(crate) fn new() -> Arc<Self> {
        let load = Arc::new(Self(Mutex::default()));
        let mut all = ALL.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&load));
        load
    }

    pub(crate) fn set(&self, size: Size, rate: Rate) {
        self.0.lock().0 = f64::from(size.width) * f64::from(size.height) * rate.hz();
    }

    pub(crate) fn gave_frame(&self) {
        self.0.lock().1 = Some(Instant::now());
    }

    /// For one that has to get from a key frame to its place first, while the picture waits.
    pub(crate) fn threads_to_seek(&self) -> usize {
        let usual = self.threads();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if 2 * usual >= cores && ALL.lock().iter().filter(|load| load.strong_count() > 0).count() <= cores {
            cores.min(MOST_THREADS)
        } else {
            usual
        }
    }

    /// For an FFmpeg that starts now.
    pub(crate) fn threads(&self) -> usize {
        let others = ALL
            .lock()
            .iter()
            .filter_map(Weak::upgrade)
            .filter(|other| !std::ptr::eq(&**other, self))
            .collect::<Vec<_>>();
        let at_work = others
            .iter()
            .map(|other| *other.0.lock())
            .filter(|(_, last)| last.is_some_and(|last| last.elapsed() < IDLE_AFTER));
        let others = at_work.map(|(load, _)| load).sum();
        share(self.0.lock().0, others, std::thread::available_parallelism().map_or(1, usize::from))
    }
}

/// Alone it gets half of the cores, unless it needs more: each further thread pushes the display
/// server off its core more often. Beside others it gets no more than its part.
fn share(own: f64, others: f64, cores: usize) -> usize {
    let wanted = ((own / PIXELS_PER_SECOND_EACH).ceil() as usize).max(cores.div_ceil(2));
    let part = (cores as f64 * own / (own + others).max(1.0)).ceil() as usize;
    wanted.min(part).clamp(1, MOST_THREADS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoders_together_get_about_the_cores() {
        let [hd, uhd] = [1280.0 * 720.0 * 30.0, 3840.0 * 2160.0 * 60.0];
        assert_eq!([share(hd, 0.0, 8), share(uhd, 0.0, 8), share(uhd, 0.0, 2)], [4, 8, 2]);
        assert_eq!([share(hd, 15.0 * hd, 8), share(uhd, uhd, 8), share(uhd, 3.0 * uhd, 16)], [1, 4, 4]);
    }
}
