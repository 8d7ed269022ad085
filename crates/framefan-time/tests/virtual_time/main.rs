//! Timing logic, run against scripted workloads in virtual time.

mod cadence;
mod drift;
mod follower;
mod meter;
mod offset;
mod pacer;
mod playhead;
mod presenting;
mod rate;
mod sequencer;
mod slew;
mod smoothing;

use framefan_time::Rate;
use proptest::test_runner::{Config, RngSeed};
use std::time::Duration;

fn rate(text: &str) -> Rate {
    text.parse().unwrap()
}

fn ms(millis: f64) -> Duration {
    Duration::from_secs_f64(millis / 1000.0)
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() }
}

/// Repeatable noise in 0..1.
fn noise(index: u64) -> f64 {
    let mixed = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1u64 << 53) as f64
}
