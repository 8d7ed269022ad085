//! The one clock that the engine reads. It is the system's own, so that display servers' and
//! other processes' timestamps compare with it.

use std::time::Duration;

/// Sleeps overshoot by less than this, and the rest is spun away.
const SPIN_NANOS: u32 = if cfg!(windows) { 700_000 } else { 120_000 };

#[cfg(unix)]
pub(crate) fn now() -> Duration {
    read(rustix::time::ClockId::Monotonic)
}

#[cfg(unix)]
pub(crate) fn read(clock: rustix::time::ClockId) -> Duration {
    let time = rustix::time::clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(windows)]
pub(crate) use crate::native::win32::now;

pub(crate) fn sleep_until(deadline: Duration) {
    let sleeper = spin_sleep::SpinSleeper::new(SPIN_NANOS).with_spin_strategy(spin_sleep::SpinStrategy::SpinLoopHint);
    sleeper.sleep(deadline.saturating_sub(now()));
}
