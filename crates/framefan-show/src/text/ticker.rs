//! Where a ticker's text lies on the endless strip that moves past. Lengths are in canvas pixels.

/// A picture of the strip is made for so many seconds, and lasts for as many again while the next is made.
const SECONDS_EACH: f64 = 1.0;
const STRIDES: (f64, f64) = (64.0, 2048.0);

/// Copies of the text begin at `first`, and every `period` after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Copies {
    pub first: f64,
    pub period: f64,
}

/// The part of the strip that a picture holds, in its own pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    pub start: f64,
    pub width: f64,
}

impl Window {
    /// For a ticker that is `width` pixels wide, and has gone `travelled` at `speed`.
    pub(super) fn new(travelled: f64, width: f64, speed: f64) -> Self {
        let stride = (speed.abs() * SECONDS_EACH).clamp(STRIDES.0, STRIDES.1).round();
        Self { start: (travelled / stride).floor() * stride, width: width.ceil() + 2.0 * stride }
    }

    /// The left edge in the picture of something on the strip. A strip that moves right runs from the right.
    pub(super) fn place(self, start: f64, length: f64, speed: f64) -> f64 {
        if speed > 0.0 { start - self.start } else { self.width - (start - self.start) - length }
    }
}

impl Copies {
    /// With another period. The copy that is leaving stays where it is, so that a text that changes does not jump.
    pub(super) fn with_period(self, period: f64, travelled: f64) -> Self {
        if (period - self.period).abs() < 1e-3 {
            return self;
        }
        Self { first: self.first + ((travelled - self.first) / self.period).floor().max(0.0) * self.period, period }
    }

    /// The starts of those that reach between two places.
    pub(super) fn between(self, from: f64, to: f64) -> impl Iterator<Item = f64> {
        let passed = ((from - self.first) / self.period).floor().max(0.0);
        (0..)
            .map(move |index| self.first + (passed + f64::from(index)) * self.period)
            .take_while(move |&start| start < to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_changes_its_length_after_a_day_stays_in_place() {
        let before = Copies { first: 1920.0, period: 700.0 };
        let travelled = 120.0 * 86_400.0;
        let after = before.with_period(713.0, travelled);
        let leaving = |copies: Copies| copies.between(travelled, travelled + 1920.0).next();
        assert_eq!(leaving(after), leaving(before));
        assert_eq!(before.between(0.0, 1920.0).count(), 0);
    }
}
