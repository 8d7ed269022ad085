use std::time::Duration;

/// Show time runs this much fast or slow until it has taken in a correction.
const MOST_RATE: f64 = 0.05;
/// A larger correction would take minutes to slew, and is a jump.
const LARGEST_SLEWED: Duration = Duration::from_secs(10);

/// The show's time after `elapsed` more of a steady clock, pulled towards the wall clock's `wanted`.
pub fn slew(time: Duration, elapsed: Duration, wanted: Duration) -> Duration {
    let free = time + elapsed;
    let most = elapsed.mul_f64(MOST_RATE);
    if time.is_zero() || free.abs_diff(wanted) > LARGEST_SLEWED {
        return wanted;
    }
    wanted.clamp(free - most, free + most)
}
