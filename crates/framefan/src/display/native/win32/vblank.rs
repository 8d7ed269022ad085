//! Each monitor's own vertical blanks. The desktop compositor tells only of the main monitor's.

use crate::core::{clock::now, spawn};
use parking_lot::Mutex;
use std::{
    sync::{Arc, Weak},
    time::Duration,
};
use windows::Win32::Graphics::Dxgi::{CreateDXGIFactory1, IDXGIFactory1, IDXGIOutput};

/// A wait that fails, or ends sooner than any monitor refreshes, is one for a monitor that is off.
const SHORTEST_WAIT: Duration = Duration::from_micros(500);
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// A thread waits for the monitor's blanks for as long as this is held.
pub(super) struct MonitorClock {
    pub monitor: isize,
    latest: Mutex<Option<Duration>>,
}

impl MonitorClock {
    pub(super) fn of(monitor: isize) -> Option<Arc<Self>> {
        static ALL: Mutex<Vec<Weak<MonitorClock>>> = Mutex::new(Vec::new());
        let mut all = ALL.lock();
        all.retain(|known| known.strong_count() > 0);
        all.iter().filter_map(Weak::upgrade).find(|known| known.monitor == monitor).or_else(|| {
            let clock = Arc::new(Self { monitor, latest: Mutex::default() });
            let watched = all.push_mut(Arc::downgrade(&clock)).clone();
            spawn("framefan-vblank", move || watch(monitor, &watched)).ok().map(|_| clock)
        })
    }

    pub(super) fn latest(&self) -> Option<Duration> {
        *self.latest.lock()
    }
}

fn watch(monitor: isize, clock: &Weak<MonitorClock>) {
    while clock.strong_count() > 0 {
        let output = output_of(monitor);
        let mut last = Duration::ZERO;
        // SAFETY: it takes no arguments.
        while output.as_ref().is_some_and(|output| unsafe { output.WaitForVBlank() }.is_ok()) {
            let at = now();
            let is_real = at > std::mem::replace(&mut last, at) + SHORTEST_WAIT;
            let Some(clock) = clock.upgrade().filter(|_| is_real) else { break };
            *clock.latest.lock() = Some(at);
        }
        std::thread::sleep(RETRY_AFTER);
    }
}

fn output_of(monitor: isize) -> Option<IDXGIOutput> {
    // SAFETY: queries that take indices, and end in an error past the last.
    unsafe {
        let factory: IDXGIFactory1 = CreateDXGIFactory1().ok()?;
        let adapters = (0..).map_while(|index| factory.EnumAdapters1(index).ok());
        let mut outputs = adapters.flat_map(|adapter| (0..).map_while(move |index| adapter.EnumOutputs(index).ok()));
        outputs.find(|output| output.GetDesc().is_ok_and(|found| found.Monitor.0 as isize == monitor))
    }
}
