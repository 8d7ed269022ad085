//! Time as the engine reads it.

use std::time::{Duration, SystemTime};

/// Sleeps overshoot by less than this, and the rest is spun away.
const SPIN_NANOS: u32 = if cfg!(windows) { 700_000 } else { 120_000 };
/// Blocking on a channel is too coarse for the last stretch before a deadline.
const PRECISE_STRETCH: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 2 });
/// Within that stretch, the channel is looked at this often.
const PRECISE_STEP: Duration = Duration::from_millis(1);

/// Blocks for the given time at most, and returns whether what is awaited has come.
pub(crate) type Poll<'a> = &'a mut dyn FnMut(Duration) -> bool;

/// What an engine's loop and statistics go by. Tests give it one that jumps.
pub(crate) trait Clock: Send + Sync {
    /// It never goes back.
    fn now(&self) -> Duration;

    /// The calendar's time, which may be set.
    fn wall(&self) -> SystemTime;

    /// Returns when `poll` succeeds, or precisely at `deadline`.
    fn wait_until(&self, deadline: Duration, poll: Poll<'_>);

    /// Returns when `poll` succeeds, or after about `span`.
    fn wait_for(&self, span: Duration, poll: Poll<'_>);
}

/// The system's own clock, so that display servers' and other processes' timestamps compare with it.
pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        now()
    }

    fn wall(&self) -> SystemTime {
        SystemTime::now()
    }

    fn wait_until(&self, deadline: Duration, poll: Poll<'_>) {
        let left = || deadline.saturating_sub(now());
        while !poll(left().saturating_sub(PRECISE_STRETCH)) && !left().is_zero() {
            if left() > 2 * PRECISE_STEP { std::thread::sleep(PRECISE_STEP) } else { sleep_until(deadline) }
        }
    }

    fn wait_for(&self, span: Duration, poll: Poll<'_>) {
        poll(span);
    }
}

/// The [`SystemClock`]'s time, for threads that deal with the system.
#[cfg(unix)]
pub(crate) fn now() -> Duration {
    read(rustix::time::ClockId::Monotonic)
}

#[cfg(unix)]
pub(crate) fn read(clock: rustix::time::ClockId) -> Duration {
    let time = rustix::time::clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The [`SystemClock`]'s time, for threads that deal with the system.
#[cfg(windows)]
#[allow(unsafe_code, reason = "std does not give the counter's own value")]
pub(crate) fn now() -> Duration {
    use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
    let mut counter = 0;
    let mut frequency = 1;
    // SAFETY: each writes one integer.
    unsafe {
        QueryPerformanceCounter(&mut counter);
        QueryPerformanceFrequency(&mut frequency);
    }
    Duration::from_nanos_u128(counter as u128 * 1_000_000_000 / frequency as u128)
}

pub(crate) fn sleep_until(deadline: Duration) {
    let sleeper = spin_sleep::SpinSleeper::new(SPIN_NANOS).with_spin_strategy(spin_sleep::SpinStrategy::SpinLoopHint);
    sleeper.sleep(deadline.saturating_sub(now()));
}
