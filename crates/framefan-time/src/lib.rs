//! Framefan's timing decisions, made with no GPU, window or clock.
//!
//! Every time is an argument: a [`Duration`](std::time::Duration) since an origin of the
//! caller's choosing. Programs use the items that `framefan` re-exports. The hidden items serve
//! Framefan's own crates and may change in any release.

mod budget;
mod cadence;
mod figures;
mod follower;
mod histogram;
mod ladder;
mod meter;
mod pacer;
mod rate;
mod reserve;
mod sequencer;
mod slew;

pub use figures::{Figures, Spread};
pub use rate::{ParseRateError, Rate};

#[doc(hidden)]
pub use {
    cadence::Cadence,
    figures::Tally,
    follower::Follower,
    histogram::Histogram,
    ladder::Ladder,
    meter::Meter,
    pacer::{Pacer, Tick, Vblank},
    reserve::Reserve,
    sequencer::{Conditions, Passage, REPLAYED, Sequencer, Visit},
    slew::slew,
};
