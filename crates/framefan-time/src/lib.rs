//! Framefan's timing decisions, made with no GPU, window or clock.
//!
//! Every time is an argument: a [`Duration`](std::time::Duration) since an origin of the
//! caller's choosing. Programs use the items that `framefan` re-exports. The hidden items serve
//! Framefan's own crates and may change in any release.

mod backlog;
mod backoff;
mod budget;
mod cadence;
mod drift;
mod figures;
mod flights;
mod flow_load;
mod follower;
mod histogram;
mod hold;
mod ladder;
mod meter;
mod offset;
mod pacer;
mod phase_check;
mod playhead;
mod rate;
mod reserve;
mod seconds;
mod sequencer;
mod slew;
mod stalls;
mod vblank;

pub use figures::{Figures, Spread};
pub use playhead::Playhead;
pub use rate::{ParseRateError, Rate};

#[doc(hidden)]
pub use {
    backlog::Backlog,
    backoff::Backoff,
    cadence::Cadence,
    drift::Drift,
    figures::Tally,
    flights::{Delays, Flights, FrameCost},
    flow_load::FlowLoad,
    follower::Follower,
    histogram::Histogram,
    hold::{LeadMonitor, hold_until},
    ladder::Ladder,
    meter::Meter,
    offset::ClockOffset,
    pacer::{Pacer, Tick, Vblank},
    reserve::Reserve,
    seconds::parse_seconds,
    sequencer::{Conditions, Passage, REPLAYED, Sequencer, Visit},
    slew::slew,
    stalls::StallSearch,
    vblank::Blanks,
};
