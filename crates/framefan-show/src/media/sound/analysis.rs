//! Sound as a picture for shaders: its wave and its spectrum, scaled as Web Audio's analyser does.

use super::capture::Capture;
use crate::base::Request;
use framefan::{AnySource, Gpu, HealthEntry, Picture, Pixels, Result, Sound, Source, SourceInfo, Step, Subject};
use parking_lot::Mutex;
use realfft::{RealFftPlanner, RealToComplex};
use std::{collections::VecDeque, f32::consts::TAU, ops::Range, sync::Arc};

/// The scheme. A capture device's name may follow it.
pub(crate) const SOUND: &str = "sound:";
const WINDOW: usize = 2048;
const WIDTH: usize = 512;
const DECIBELS: Range<f32> = -100.0..-30.0;
/// The share of a level that is left after a sixtieth of a second.
const SMOOTHING: f32 = 0.8;

pub(crate) struct Analysis {
    /// Whether it has the wave, and the spectrum below that.
    rows: [bool; 2],
    /// An audio file that it plays.
    file: Option<AnySource>,
    device: Option<String>,
    /// From the first live step on.
    capture: Option<Capture>,
    captured: Arc<Mutex<VecDeque<f32>>>,
    transform: Arc<dyn RealToComplex<f32>>,
    levels: Vec<f32>,
}

impl Analysis {
    /// Its settings are `row`, as `wave` or `spectrum`, and `file`.
    pub(crate) fn open(request: &Request<'_>) -> Result<Self> {
        let get = |name: &str| request.settings.iter().find(|(own, _)| own == name).map(|(_, value)| value);
        let file = get("file").map(|file| request.openers.open(file, &[], request.timing, request.waiting));
        Ok(Self {
            rows: ["wave", "spectrum"].map(|row| get("row").is_none_or(|chosen| chosen == row)),
            file: file.transpose()?,
            device: Some(request.name.to_string_lossy().into_owned()).filter(|name| !name.is_empty()),
            capture: None,
            captured: Arc::new(Mutex::new(vec![0.0; WINDOW].into())),
            transform: RealFftPlanner::new().plan_fft_forward(WINDOW),
            levels: vec![0.0; WIDTH],
        })
    }

    fn listen(&mut self, step: &Step) -> Result<Vec<f32>> {
        let Some(name) = &self.device else {
            let mut samples = vec![0.0; WINDOW];
            step.recent_sound(&mut samples);
            return Ok(samples);
        };
        if self.capture.is_none() && !step.is_offline() {
            let captured = self.captured.clone();
            self.capture = Some(Capture::start(name, move |samples| {
                let mut captured = captured.lock();
                captured.extend(samples);
                captured.drain(..samples.len());
            })?);
        }
        Ok(self.captured.lock().iter().copied().collect())
    }

    fn size(&self) -> (u32, u32) {
        (WIDTH as u32, self.rows.into_iter().map(u32::from).sum::<u32>().max(1))
    }
}

impl Source for Analysis {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size()).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let mut samples = self.listen(step)?;
        let wave: Vec<_> = samples[WINDOW - WIDTH..].iter().map(|sample| 128.0 * (1.0 + sample)).collect();
        for (index, sample) in samples.iter_mut().enumerate() {
            let angle = TAU * index as f32 / WINDOW as f32;
            *sample *= 0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos();
        }
        let mut bins = self.transform.make_output_vec();
        self.transform.process(&mut samples, &mut bins).ok();
        let kept = SMOOTHING.powf(60.0 * step.period().as_secs_f32());
        for (level, bin) in self.levels.iter_mut().zip(bins) {
            *level = (kept * *level + (1.0 - kept) * bin.norm() / WINDOW as f32).min(1e6);
        }
        let scaled = |level: &f32| 255.0 * (20.0 * level.log10() - DECIBELS.start) / (DECIBELS.end - DECIBELS.start);
        let spectrum = self.levels.iter().map(scaled).filter(|_| self.rows[1] || !self.rows[0]);
        let values = wave.into_iter().filter(|_| self.rows[0]).chain(spectrum).map(|value| value as u8);
        let rgba: Vec<_> = values.flat_map(|value| [value, value, value, 255]).collect();
        Pixels::from_rgba(self.size(), rgba).map(Picture::Pixels)
    }

    fn sounds(&self) -> Vec<Sound> {
        self.file.iter().flat_map(AnySource::sounds).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        let entry =
            |(capture, name): (&Capture, &String)| HealthEntry::new(Subject::Source, name).warning(capture.failure());
        self.capture.iter().zip(&self.device).map(entry).collect()
    }
}
