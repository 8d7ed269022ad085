use super::ffmpeg::{ChildProcess, Input};
use crate::base::{WholeFile, has_extension};
use framefan::{Error, ErrorKind, Pixels, Rate, Result, Size, Sound};
use image::ImageEncoder;
use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    process::{ChildStdin, Stdio},
};

/// Containers whose players expect YUV. Any other gets what FFmpeg picks for it.
const YUV_CONTAINERS: [&str; 9] = ["avi", "flv", "m4v", "mov", "mp4", "mpg", "ts", "webm", "y4m"];

const SOUND_CONTAINERS: [&str; 11] = ["avi", "flv", "m4v", "mkv", "mov", "mp4", "mpg", "nut", "ogv", "ts", "webm"];

/// Writes frames to a `.png` (one frame), a `.mkv` (lossless, with alpha), or any other video
/// format that FFmpeg knows. An existing file is replaced only by [`finish`](Self::finish).
pub struct Recorder {
    /// First, so that FFmpeg has ended before an unfinished draft is removed.
    format: Format,
    file: WholeFile,
    size: Size,
    path: PathBuf,
    /// The bytes of sound so far, and its channels.
    sound_length: (u64, usize),
    /// The samples wait in a draft of their own, once any is not silent.
    sound: Option<(File, WholeFile)>,
}

enum Format {
    Png(Option<Pixels>),
    Video { ffmpeg: ChildProcess, pipe: ChildStdin, keeps_alpha: bool },
}

impl Recorder {
    /// Starts a file of frames of `size` at `rate`, in the format that its extension names.
    pub fn create(path: impl AsRef<Path>, size: Size, rate: Rate) -> Result<Self> {
        let (file, path) = (WholeFile::create(&path)?, path.as_ref().to_owned());
        let with = |format, file| Self { format, file, size, path, sound_length: (0, 0), sound: None };
        let extension = file.draft().extension().unwrap_or_default().to_string_lossy().into_owned();
        if extension == "png" {
            return Ok(with(Format::Png(None), file));
        }
        let keeps_alpha = extension == "mkv";
        let mut command = ChildProcess::command("ffmpeg");
        command.args(["-nostdin", "-y", "-f", "rawvideo", "-pixel_format", if keeps_alpha { "rgba" } else { "rgb24" }]);
        command.args(["-video_size", &size.to_string(), "-framerate", &rate.to_string(), "-i", "pipe:0"]);
        if keeps_alpha {
            command.args(["-c:v", "ffv1", "-level", if size.width.min(size.height) < 16 { "1" } else { "3" }]);
            command.args(["-pix_fmt", "bgra"]);
        } else if YUV_CONTAINERS.contains(&extension.as_str()) {
            let even = size.width.is_multiple_of(2) && size.height.is_multiple_of(2);
            command.args(["-vf", "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp"]);
            command.args(["-pix_fmt", if even { "yuv420p" } else { "yuv444p" }, "-color_range", "tv"]);
            command.args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709"]);
        }
        command.args(["-fflags", "+bitexact"]).arg(Input::File(file.draft().to_owned()).argument());
        command.stdin(Stdio::piped());
        let mut ffmpeg = ChildProcess::start(command, drop).map_err(|cause| file.error(cause))?;
        let pipe = ffmpeg.take_stdin();
        Ok(with(Format::Video { ffmpeg, pipe, keeps_alpha }, file))
    }

    /// Whether the format holds one frame only.
    pub fn is_still(&self) -> bool {
        matches!(self.format, Format::Png(_))
    }

    /// Adds a frame. It blocks while the encoder is behind.
    pub fn push(&mut self, frame: &Pixels) -> Result<()> {
        if frame.size() != self.size {
            return Err(Error::new(ErrorKind::Invalid, format!("the frame is {}, not {}", frame.size(), self.size)));
        }
        match &mut self.format {
            Format::Png(Some(_)) => {
                Err(Error::new(ErrorKind::Invalid, "a .png holds one frame; write a .mkv for more"))
            }
            Format::Png(kept) => {
                *kept = Some(frame.clone());
                Ok(())
            }
            Format::Video { ffmpeg, pipe, keeps_alpha } => {
                let written = pipe.write_all(&if *keeps_alpha { frame.to_rgba() } else { frame.to_rgb() });
                written.map_err(|broken| {
                    self.file.error(advice(ffmpeg.finish_without_error().err().unwrap_or(broken.to_string())))
                })
            }
        }
    }

    /// Adds interleaved samples at [`Sound::RATE`], as a [`Renderer`](framefan::Renderer::sound) gives them. A `.mkv` keeps
    /// them exactly. A file that has only silence, or whose format has no sound, gets no track.
    pub fn push_sound(&mut self, samples: &[f32], channels: usize) -> Result<()> {
        let (before, bytes) = (self.sound_length.0, bytemuck::cast_slice::<_, u8>(samples));
        self.sound_length = (before + bytes.len() as u64, channels);
        if self.sound.is_none()
            && samples.iter().any(|&value| value != 0.0)
            && has_extension(&self.path, &SOUND_CONTAINERS)
        {
            let draft = WholeFile::create(&self.path)?;
            let mut file = File::options().write(true).open(draft.draft()).map_err(|cause| draft.error(cause))?;
            file.seek(SeekFrom::Start(before)).map_err(|cause| draft.error(cause))?;
            self.sound = Some((file, draft));
        }
        self.sound.iter_mut().try_for_each(|(file, draft)| file.write_all(bytes).map_err(|cause| draft.error(cause)))
    }

    /// Completes the file and puts it in place.
    pub fn finish(self) -> Result<()> {
        match self.format {
            Format::Png(frame) => {
                let rgba = frame.ok_or_else(|| self.file.error("it has no frame"))?.to_rgba();
                let mut png = Vec::new();
                let encoder = image::codecs::png::PngEncoder::new(&mut png);
                let encoded =
                    encoder.write_image(&rgba, self.size.width, self.size.height, image::ColorType::Rgba8.into());
                encoded.map_err(|cause| self.file.error(cause))?;
                self.file.write(png)
            }
            Format::Video { mut ffmpeg, pipe, keeps_alpha } => {
                drop(pipe);
                ffmpeg.finish_without_error().map_err(|cause| self.file.error(advice(cause)))?;
                match &self.sound {
                    Some((_, sound)) => join(&self.path, [&self.file, sound], self.sound_length.1, keeps_alpha),
                    None => self.file.finish(),
                }
            }
        }
    }
}

/// Writes `path` from a draft of its pictures and one of its samples.
fn join(path: &Path, [pictures, sound]: [&WholeFile; 2], channels: usize, is_lossless: bool) -> Result<()> {
    let both = WholeFile::create(path)?;
    let argument = |file: &WholeFile| Input::File(file.draft().to_owned()).argument();
    let layouts = [(1, "mono"), (4, "quad"), (6, "5.1"), (8, "7.1")];
    let layout = layouts.iter().find(|(count, _)| *count == channels).map_or("stereo", |(_, name)| name);
    let mut command = ChildProcess::command("ffmpeg");
    command.args(["-nostdin", "-y", "-i"]).arg(argument(pictures));
    command.args(["-f", "f32le", "-ar", &Sound::RATE.to_string(), "-ch_layout", layout, "-i"]).arg(argument(sound));
    command.args(["-c:v", "copy"]).args(is_lossless.then_some(["-c:a", "pcm_f32le"]).iter().flatten());
    command.args(["-fflags", "+bitexact", "-flags:a", "+bitexact"]).arg(argument(&both));
    let joined = ChildProcess::start(command, drop).and_then(|mut ffmpeg| ffmpeg.finish_without_error());
    joined.map_err(|cause| both.error(advice(cause)))?;
    both.finish()
}

fn advice(cause: String) -> String {
    match cause.contains("output format") {
        true => "FFmpeg knows no format by that extension. Use .png, .mkv or .mp4".to_owned(),
        false => format!("FFmpeg says: {cause}"),
    }
}
