//! Numbered images, played as a video.

use super::decode;
use crate::{
    base::{numbered, unplayable},
    media::{
        clip::{self, Clip, Facts, Frames},
        ffmpeg::Next,
    },
};
use framefan::{AnySource, Error, ErrorKind, Pixels, Rate, Result, Settings, Size};
use rayon::prelude::*;
use std::{
    collections::VecDeque,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

const DEFAULT_FPS: &str = "25";
const MOST_AT_ONCE: usize = 4;

#[derive(Clone)]
struct Sequence {
    files: Arc<[PathBuf]>,
    facts: Facts,
}

struct Reading {
    sequence: Sequence,
    next: usize,
    ready: VecDeque<(Duration, std::result::Result<Pixels, String>)>,
}

pub(crate) fn open_sequence(pattern: &Path, settings: &[(String, OsString)]) -> Result<AnySource> {
    let invalid = |cause: String| Error::new(ErrorKind::Invalid, format!("{}: {cause}", pattern.display()));
    if let Some((name, _)) = settings.iter().find(|(name, _)| !name.eq_ignore_ascii_case("fps")) {
        return Err(invalid(format!("there is no '{name}' to set; an image sequence has fps")));
    }
    let fps = settings.last().map_or(DEFAULT_FPS.into(), |(_, fps)| fps.to_string_lossy());
    let rate = fps.parse::<Rate>().map_err(|cause| invalid(cause.to_string()))?;
    Settings::new().fps(rate).check()?;
    let files: Arc<[_]> = numbered::files(pattern).into();
    let first = files.first().ok_or_else(|| unplayable(pattern.display(), "no file matches it"))?;
    let size = decode::picture(first).map_err(|cause| unplayable(first.display(), cause))?.size();
    let frame_bytes = size.width as usize * size.height as usize * 4;
    let length = Some(rate.time_of(files.len() as u64));
    clip::play(Sequence {
        files,
        facts: Facts { name: pattern.display().to_string(), size, rate, length, is_measured: true, frame_bytes },
    })
}

impl Clip for Sequence {
    fn facts(&self) -> Facts {
        self.facts.clone()
    }

    fn read(&self, from: Duration, _shown: Option<Size>) -> Box<dyn Frames> {
        let next = (self.facts.rate.frame_at(from) as usize).min(self.files.len() - 1);
        Box::new(Reading { sequence: self.clone(), next, ready: VecDeque::new() })
    }
}

impl Frames for Reading {
    fn next(&mut self, _shown: Option<Size>) -> Next<(Duration, Pixels)> {
        let Sequence { files, facts } = &self.sequence;
        if self.ready.is_empty() {
            let numbers = self.next..files.len().min(self.next + MOST_AT_ONCE);
            self.next = numbers.end;
            let read = |number: usize| {
                let picture =
                    decode::picture(&files[number]).map_err(|cause| format!("{}: {cause}", files[number].display()));
                (facts.rate.time_of(number as u64), picture)
            };
            self.ready = numbers.into_par_iter().map(read).collect();
        }
        match self.ready.pop_front() {
            Some((time, Ok(pixels))) => Next::Frame((time, pixels)),
            Some((_, Err(cause))) => Next::End(Err(cause)),
            None => Next::End(Ok(())),
        }
    }
}
