/// Seconds over which a device's reports are averaged.
const SMOOTHING: f64 = 0.5;
/// Seconds in which an offset is taken in.
const SETTLING: f64 = 2.0;
/// Five cents of pitch, which nobody hears.
const MOST_CORRECTION: f64 = 0.003;
/// A larger offset is a jump, in seconds.
const LARGEST_SLEWED: f64 = 0.012;
/// And one of this size is not averaged first.
const CERTAIN: f64 = 0.25;

/// Keeps sound on the picture's clock, though its device has another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drift {
    behind: f64,
}

impl Drift {
    /// How fast to play the next `span` seconds, given that the sound seems so many seconds `behind`. `None` means a jump.
    pub fn speed(&mut self, behind: f64, span: f64) -> Option<f64> {
        self.behind += (behind - self.behind) * (span / SMOOTHING).min(1.0);
        let correction = (self.behind / SETTLING).clamp(-MOST_CORRECTION, MOST_CORRECTION);
        (self.behind.abs() <= LARGEST_SLEWED && behind.abs() <= CERTAIN).then_some(1.0 + correction)
    }
}
