//! One FFmpeg that encodes, from its start to its end, and the thread that feeds it.

use super::{
    encoder::{Encoder, Format},
    matroska::{self, PICTURE, SOUND},
    settings::Recording,
    slots::Slots,
};
use crate::{
    base::spawn,
    media::ffmpeg::{ChildProcess, Stopper},
};
use framefan::{Rate, Sound, SoundTap};
use parking_lot::Mutex;
use std::{
    io::{self, Write},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, Sender, channel},
    },
    time::Duration,
};

/// A slot is encoded this long after its time, by when its picture has been read back.
const DELAY: Duration = Duration::from_millis(120);
/// An FFmpeg that takes nothing for this long is stuck.
pub(super) const STUCK: Duration = Duration::from_secs(8);

pub(super) type Pictures = Arc<Mutex<Slots<Arc<Vec<u8>>>>>;

pub(super) struct Take {
    pub file: Option<PathBuf>,
    rate: Rate,
    /// The engine's time of its first slot.
    origin: Duration,
    tap: SoundTap,
    /// From the first slot that has not been ordered, with the count of all before.
    sound: (Vec<[f32; 2]>, u64),
    /// Each slot's sound orders that slot. Closing it ends the take.
    orders: Option<Sender<Vec<[f32; 2]>>>,
    ordered: u64,
    written: Arc<AtomicU64>,
    outcome: Receiver<Result<(), String>>,
    ffmpeg: Stopper,
}

fn samples_in(span: Duration) -> u64 {
    (span.as_nanos() * u128::from(Sound::RATE) / 1_000_000_000) as u64
}

fn time_of(samples: u64) -> Duration {
    Duration::from_nanos_u128(u128::from(samples) * 1_000_000_000 / u128::from(Sound::RATE))
}

impl Take {
    pub(super) fn start(
        recording: &Recording,
        (format, encoder): (Format, Encoder),
        pictures: Pictures,
        tap: SoundTap,
        origin: Duration,
    ) -> Result<Self, String> {
        let claim = recording.place.claim(recording.segment)?;
        let file = claim.file.clone();
        let mut process = ChildProcess::start_apart(encoder.command(recording, format, &claim), drop)
            .inspect_err(|_| remove_if_empty(&file))?;
        process.lower_priority();
        let ffmpeg = process.stopper();
        let ((orders, ordered), (finished, outcome)) = (channel(), channel());
        let written = Arc::<AtomicU64>::default();
        let count = written.clone();
        let write = move || {
            let fed = feed(process.take_stdin(), format, (&pictures, origin), &ordered, &count);
            let outcome = process.finish_without_error().and(fed.map_err(|_| "FFmpeg has ended".to_owned()));
            remove_if_empty(&claim.file);
            drop(claim);
            finished.send(outcome).ok();
        };
        spawn("framefan-encode", write).map_err(|error| error.to_string())?;
        Ok(Self {
            file,
            rate: format.rate,
            origin,
            tap,
            sound: (Vec::new(), 0),
            orders: Some(orders),
            ordered: 0,
            written,
            outcome,
            ffmpeg,
        })
    }

    /// Takes the sound up to `now`, and orders the slots that are due. It never waits for FFmpeg.
    pub(super) fn advance(&mut self, now: Duration) {
        self.order_until(now, now.saturating_sub(DELAY));
    }

    fn order_until(&mut self, now: Duration, last: Duration) {
        let (samples, before) = &mut self.sound;
        let known = samples.len();
        let wanted =
            samples_in(now.saturating_sub(self.origin).min(time_of(*before) + 2 * STUCK)).saturating_sub(*before);
        samples.resize(known.max(wanted as usize), [0.0; 2]);
        self.tap.fill(&mut samples[known..], self.origin + time_of(*before + known as u64));
        while self.origin + self.rate.time_of(self.ordered) <= last {
            let count = (samples_in(self.rate.time_of(self.ordered + 1)) - *before) as usize;
            let Some(orders) = self.orders.as_ref().filter(|_| count <= samples.len()) else { break };
            orders.send(samples.drain(..count).collect()).ok();
            *before += count as u64;
            self.ordered += 1;
        }
    }

    /// How much FFmpeg has taken.
    pub(super) fn length(&self) -> Duration {
        self.rate.time_of(self.written.load(Relaxed))
    }

    /// How far FFmpeg is behind.
    pub(super) fn lag(&self, now: Duration) -> Duration {
        now.saturating_sub(self.origin + DELAY + self.rate.period() + self.length())
    }

    /// Why FFmpeg has ended by itself, if it has.
    pub(super) fn failure(&self) -> Option<String> {
        self.outcome.try_recv().ok().map(|outcome| outcome.err().unwrap_or_else(|| "FFmpeg has ended".to_owned()))
    }

    /// Encodes all up to `now`, and waits until the file is complete.
    pub(super) fn finish(mut self, now: Duration) -> Result<(), String> {
        self.order_until(now, now);
        self.orders = None;
        loop {
            let before = self.length();
            match self.outcome.recv_timeout(STUCK) {
                Err(_) if self.length() > before => {}
                outcome => return outcome.unwrap_or_else(|_| Err("its end could not be written".to_owned())),
            }
        }
    }
}

impl Drop for Take {
    fn drop(&mut self) {
        self.ffmpeg.stop();
    }
}

fn feed(
    mut pipe: impl Write,
    format: Format,
    (pictures, origin): (&Pictures, Duration),
    orders: &Receiver<Vec<[f32; 2]>>,
    written: &AtomicU64,
) -> io::Result<()> {
    pipe.write_all(&matroska::header(format.size, format.rate, format.layout()))?;
    let mut samples = 0;
    for (slot, sound) in (0..).zip(orders) {
        let time = format.rate.time_of(slot);
        let picture = pictures.lock().take(origin + time).unwrap_or_default();
        matroska::write_block(&mut pipe, PICTURE, time, &picture)?;
        matroska::write_block(&mut pipe, SOUND, time_of(samples), bytemuck::cast_slice(&sound))?;
        samples += sound.len() as u64;
        written.store(slot + 1, Relaxed);
    }
    Ok(())
}

/// So that a disk that stays full does not fill with names.
fn remove_if_empty(file: &Option<PathBuf>) {
    if let Some(file) = file.as_ref().filter(|file| file.metadata().is_ok_and(|found| found.len() == 0)) {
        std::fs::remove_file(file).ok();
    }
}
