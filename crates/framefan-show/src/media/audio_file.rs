//! A file that holds sound alone. Its picture is transparent.

use super::{
    clip::Trim,
    ffmpeg::{ChildProcess, Input, ffprobe},
    sound::{Origin, Track},
};
use framefan::{AnySource, Gpu, Parameter, Picture, Pixels, Result, Size, Sound, Source, SourceInfo, Step};
use std::{sync::Arc, time::Duration};

const SIZE: Size = Size::new(1280, 720);
/// Up to this many seconds the samples are counted, since an encoder's padding would be a gap in a loop.
const LONGEST_COUNTED: f64 = 120.0;
const PATIENCE: Duration = Duration::from_secs(15);

struct AudioFile {
    track: Arc<Track>,
    length: Duration,
    trim: Trim,
    has_picture: bool,
}

/// `None` if it holds no sound of a known length.
pub(super) fn open_audio(input: &Input) -> Option<AnySource> {
    let (report, _) = ffprobe(input, &["-select_streams", "a:0", "-show_streams", "-show_format"]).ok()?;
    let stream = Some(&report["streams"][0]).filter(|stream| stream.is_object())?;
    let number = |value: &serde_json::Value| value.as_str()?.parse::<f64>().ok();
    let stated = number(&stream["duration"]).or(number(&report["format"]["duration"]));
    let counted = (stated.unwrap_or(0.0) <= LONGEST_COUNTED).then(|| count(input)).flatten();
    let length = Duration::try_from_secs_f64(counted.or(stated)?).ok().filter(|length| !length.is_zero())?;
    let own = input.clone();
    let track = Track::new(move || own.clone(), Origin::Stamp(number(&stream["start_time"]).unwrap_or(0.0).max(0.0)));
    Some(AudioFile { track, length, trim: Trim::default(), has_picture: false }.into())
}

/// Its seconds.
fn count(input: &Input) -> Option<f64> {
    let mut command = ChildProcess::command("ffmpeg");
    command.args(input.arguments());
    command.args(["-map", "0:a:0", "-ac", "1", "-ar", &Sound::RATE.to_string(), "-f", "u8", "pipe:1"]);
    let (bytes, outcome) = ChildProcess::output(command, PATIENCE).ok()??;
    outcome.succeeded.then(|| bytes.len() as f64 / f64::from(Sound::RATE))
}

impl Source for AudioFile {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(SIZE).duration(self.trim.part(self.length).1)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if step.time() >= self.trim.part(self.length).1 {
            step.report_end();
        }
        match std::mem::replace(&mut self.has_picture, true) {
            true => Ok(Picture::Unchanged),
            false => Pixels::from_rgba((1, 1), vec![0; 4])?.standing_for(SIZE).map(Picture::Pixels),
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.trim.parameters()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.trim.set(name, value);
    }

    fn sounds(&self) -> Vec<Sound> {
        let (start, length) = self.trim.part(self.length);
        vec![Sound::new(self.track.clone()).part(start, Some(length)).looping().once(!self.trim.loops())]
    }
}
