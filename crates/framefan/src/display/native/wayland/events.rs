use crate::{
    core::{Bitmap, clock},
    sink::{OutputTracker, SharedInFlight},
};
use parking_lot::Mutex;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    time::ClockId,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop,
    globals::GlobalListContents,
    protocol::{
        wl_buffer::WlBuffer, wl_callback::WlCallback, wl_registry::WlRegistry, wl_shm::WlShm, wl_shm_pool::WlShmPool,
    },
};
use wayland_protocols::wp::{
    idle_inhibit::zv1::client::{
        zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1, zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1,
    },
    presentation_time::client::{
        wp_presentation::{self, WpPresentation},
        wp_presentation_feedback::{self, WpPresentationFeedback},
    },
};

/// How long a silent compositor delays the thread's end.
const STOP_CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// The bitmap behind a buffer, held until the compositor releases it.
pub(super) type Held = Arc<Mutex<Option<Arc<Bitmap>>>>;

/// A picture that the compositor has yet to report on. It never does while a window is hidden,
/// and that is what makes the window skip its turns.
pub(super) struct Awaited {
    pub in_flight: SharedInFlight,
    pub tracker: Arc<OutputTracker>,
}

pub(super) struct Listener {
    presentation_clock: ClockId,
}

pub(super) fn read(mut events: EventQueue<Listener>, stop: &AtomicBool) {
    let mut listener = Listener { presentation_clock: ClockId::Monotonic };
    while !stop.load(SeqCst) {
        if let Err(error) = events.dispatch_pending(&mut listener) {
            return tracing::error!("the connection to the Wayland compositor broke: {error}");
        }
        events.flush().ok();
        let Some(guard) = events.prepare_read() else { continue };
        let socket = guard.connection_fd();
        if poll(&mut [PollFd::new(&socket, PollFlags::IN)], Some(&STOP_CHECK)).is_ok_and(|ready| ready > 0) {
            match guard.read() {
                Err(wayland_client::backend::WaylandError::Io(error))
                    if error.kind() == std::io::ErrorKind::WouldBlock => {}
                Err(error) => return tracing::error!("the connection to the Wayland compositor broke: {error}"),
                Ok(_) => {}
            }
        }
    }
}

macro_rules! on_event {
    ($proxy:ty, $data:ty, |$listener:pat_param, $event:pat_param, $value:pat_param| $body:expr) => {
        impl Dispatch<$proxy, $data> for Listener {
            fn event(
                $listener: &mut Self,
                _: &$proxy,
                $event: <$proxy as Proxy>::Event,
                $value: &$data,
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                $body
            }
        }
    };
}

on_event!(WlRegistry, GlobalListContents, |_, _, _| {});
on_event!(WlBuffer, Held, |_, _released, held| *held.lock() = None);
on_event!(WlCallback, Awaited, |_, _done, awaited| {
    if let Some(in_flight) = awaited.in_flight.take() {
        in_flight.estimate(clock::now());
    }
});
on_event!(WpPresentation, (), |listener, event, _| {
    if let wp_presentation::Event::ClockId { clk_id } = event {
        let clocks = [ClockId::Realtime, ClockId::MonotonicRaw, ClockId::MonotonicCoarse];
        listener.presentation_clock = clocks.into_iter().find(|&id| id as u32 == clk_id).unwrap_or(ClockId::Monotonic);
    }
});
on_event!(WpPresentationFeedback, Awaited, |listener, event, awaited| match event {
    wp_presentation_feedback::Event::Presented { tv_sec_hi, tv_sec_lo, tv_nsec, .. } => {
        let stamp = Duration::new(u64::from(tv_sec_hi) << 32 | u64::from(tv_sec_lo), tv_nsec.min(999_999_999));
        let at = clock::now().saturating_sub(clock::read(listener.presentation_clock).saturating_sub(stamp));
        awaited.tracker.report_vblank(at);
        if let Some(in_flight) = awaited.in_flight.take() {
            in_flight.confirm(at);
        }
    }
    wp_presentation_feedback::Event::Discarded => drop(awaited.in_flight.take()),
    _ => {}
});

delegate_noop!(Listener: ignore WlShm);
delegate_noop!(Listener: WlShmPool);
delegate_noop!(Listener: ZwpIdleInhibitManagerV1);
delegate_noop!(Listener: ZwpIdleInhibitorV1);
