//! SMPTE timecode: its labels, and its form as sound.

use framefan::{Rate, Sound};
use std::time::Duration;

/// The last sixteen bits of each frame's eighty, with the first as the lowest.
const SYNC_WORD: u128 = 0xbffc;
/// A signal has to pass this to count as having changed sides.
const THRESHOLD: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timecode {
    /// Hours, minutes, seconds and frames.
    pub label: [u8; 4],
    /// 24, 25 or 30.
    pub frames: u32,
    /// Whether it runs at 29.97, and leaves out labels to keep up with the clock.
    pub drops: bool,
}

impl Timecode {
    /// The time since 00:00:00:00, `later` frames after its start. `None` if there is no such label.
    pub(crate) fn time(self, later: f64) -> Option<Duration> {
        let [hours, minutes, seconds, frames] = self.label.map(u64::from);
        let is_label = hours < 24 && minutes < 60 && seconds < 60 && frames < self.frames.into();
        let minutes = 60 * hours + minutes;
        let dropped = if self.drops { 2 * (minutes - minutes / 10) } else { 0 };
        let number = (60 * minutes + seconds) * u64::from(self.frames) + frames - dropped;
        let rate = if self.drops { Rate::new(30_000, 1001)? } else { Rate::new(self.frames, 1)? };
        is_label.then(|| rate.time_of(number) + rate.period().mul_f64(later))
    }
}

/// Reads `midi`, `ltc` or `ltc:NAME`, and gives the sound input for linear timecode.
pub(crate) fn parse_source(text: &str) -> Result<Option<&str>, String> {
    let (kind, name) = text.split_once(':').map_or((text, None), |(kind, name)| (kind, Some(name.trim())));
    match (&*kind.trim().to_lowercase(), name) {
        ("midi" | "mtc", None) => Ok(None),
        ("ltc", name) => Ok(Some(name.unwrap_or("default"))),
        _ => Err(format!("'{text:.80}' is no timecode; write midi, ltc, or ltc:NAME with a sound input's name")),
    }
}

/// Reads `01:00:00`, or seconds.
pub(crate) fn parse_start(text: &str) -> Result<Duration, String> {
    let parts: Option<Vec<f64>> =
        text.split(':').map(|part| part.trim().parse().ok().filter(|part| *part >= 0.0)).collect();
    let seconds = match parts.as_deref() {
        Some(&[seconds]) => seconds,
        Some(&[hours, minutes, seconds] | &[hours, minutes, seconds, 0.0]) => 3600.0 * hours + 60.0 * minutes + seconds,
        _ => f64::NAN,
    };
    let start = (seconds < 86_400.0).then(|| Duration::from_secs_f64(seconds));
    start
        .ok_or_else(|| format!("'{text:.80}' is no start for timecode; write hours, minutes and seconds like 01:00:00"))
}

/// Reads linear timecode. Each bit begins with a change of side, and a one has another in its middle.
#[derive(Default)]
pub(crate) struct LinearReader {
    is_high: bool,
    /// Samples since the last change, and since the last frame's end.
    since: [u32; 2],
    is_in_one: bool,
    /// The latest eighty.
    bits: u128,
    last: Option<Duration>,
}

impl LinearReader {
    /// Takes a sample at [`Sound::RATE`]. At a frame's end it gives the time, if that follows on from the frame before.
    pub(crate) fn read(&mut self, sample: f32) -> Option<Duration> {
        self.since = self.since.map(|count| count.saturating_add(1));
        if sample.abs() < THRESHOLD || std::mem::replace(&mut self.is_high, sample > 0.0) == self.is_high {
            return None;
        }
        // A bit lasts 20 to 25 samples.
        let is_half = std::mem::take(&mut self.since[0]) < 16;
        self.is_in_one = is_half && !self.is_in_one;
        if self.is_in_one {
            return None;
        }
        self.bits = self.bits >> 1 | u128::from(is_half) << 79;
        if self.bits >> 64 != SYNC_WORD {
            return None;
        }
        let rate = Sound::RATE as f32 / std::mem::take(&mut self.since[1]) as f32;
        let frames = [24, 25, 30].into_iter().find(|&frames| (rate - frames as f32).abs() < 0.5);
        let field = |at: u32, width: u32| (self.bits >> at) as u8 & ((1 << width) - 1);
        let label = [(48, 2), (32, 3), (16, 3), (0, 2)].map(|(at, tens)| field(at, 4) + 10 * field(at + 8, tens));
        let time =
            frames.and_then(|frames| Timecode { label, frames, drops: frames == 30 && field(10, 1) == 1 }.time(1.0));
        let before = std::mem::replace(&mut self.last, time)?;
        time.filter(|&time| time > before && time < before + Duration::from_millis(50))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_sound(labels: &[[u8; 4]], rate: f64, drops: bool) -> Vec<f32> {
        let word = |label: &[u8; 4]| {
            let digits = |(value, at): (&u8, u32)| u128::from(value % 10) << at | u128::from(value / 10) << (at + 8);
            label.iter().zip([48, 32, 16, 0]).map(digits).sum::<u128>() | u128::from(drops) << 10 | SYNC_WORD << 64
        };
        let mut level = 0.2;
        let changes =
            labels.iter().map(word).flat_map(|word| (0..80).flat_map(move |bit| [true, word >> bit & 1 == 1]));
        let halves: Vec<_> = changes
            .chain([true])
            .map(|changes| {
                level *= if changes { -1.0 } else { 1.0 };
                level
            })
            .collect();
        (0..).map_while(|sample| halves.get((f64::from(sample) * 160.0 * rate / 48_000.0) as usize).copied()).collect()
    }

    fn read(sound: Vec<f32>) -> Vec<u128> {
        let mut reader = LinearReader::default();
        sound.into_iter().filter_map(|sample| reader.read(sample)).map(|time| time.as_millis()).collect()
    }

    #[test]
    fn linear_timecode_is_read_at_every_rate_and_a_wrong_frame_is_passed_over() {
        let labels = [0, 1, 2, 3, 19, 5, 6].map(|frame| [1, 23, 45, frame]);
        for (rate, expected) in [(24.0, [166, 291]), (25.0, [160, 280]), (30.0, [133, 233])] {
            let times = read(as_sound(&labels, rate, false));
            assert_eq!(times[times.len() - 2..], expected.map(|milliseconds| 5_025_000 + milliseconds));
        }
        let over_a_minute = [[0, 0, 59, 27], [0, 0, 59, 28], [0, 0, 59, 29], [0, 1, 0, 2]];
        assert!(read(as_sound(&over_a_minute, 29.97, true)).ends_with(&[60_060, 60_093]));
    }

    #[test]
    fn a_start_is_a_time_of_day() {
        assert_eq!(["01:00:30", "01:00:30:00", "3630"].map(|text| parse_start(text).unwrap().as_secs()), [3630; 3]);
        assert!(["", "1:00", "-1", "25:00:00", "01:00:00:12", "nan"].iter().all(|text| parse_start(text).is_err()));
    }
}
