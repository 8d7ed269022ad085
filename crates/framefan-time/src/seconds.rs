use std::time::Duration;

/// A century, which is far more than any show and far less than would overflow.
const MOST_SECONDS: f64 = 3.2e9;

/// Reads a span as people type it, such as `10` or `2.5`. The error says how to write one.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..MOST_SECONDS).contains(seconds));
    seconds
        .map(|seconds: f64| Duration::from_secs_f64(seconds.abs()))
        .ok_or("write seconds like 10 or 2.5, from 0 up to 100 years")
}
