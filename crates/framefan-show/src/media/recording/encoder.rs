//! Chooses an encoder, and tells FFmpeg how to use it.

use super::{
    place::Claim,
    settings::{Codec, Recording},
};
use crate::media::ffmpeg::{ChildProcess, may_have_hardware};
use framefan::{Rate, Size};
use std::{
    process::{Command, Stdio},
    time::Duration,
};

/// FFmpeg's suffix for each, with what keeps its delay short, and the filter that hands it a frame.
const HARDWARE: [(&str, &str, &str); 5] = [
    ("nvenc", "-tune ll -delay 0 -forced-idr 1", ""),
    ("qsv", "-async_depth 1 -forced_idr 1", "format=nv12"),
    ("amf", "-usage lowlatency", ""),
    ("videotoolbox", "-realtime 1", ""),
    ("vaapi", "-vaapi_device /dev/dri/renderD128", "format=nv12,hwupload"),
];
const TRIAL_PATIENCE: Duration = Duration::from_secs(10);
const KEY_FRAME_SECONDS: f64 = 2.0;
/// Without a bitrate, a stream's. A hardware encoder gets twice that for a file.
const BITS_A_PIXEL: f64 = 0.1;

/// What is encoded, once that is known.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub size: Size,
    pub rate: Rate,
    pub codec: Codec,
}

/// Its place in [`HARDWARE`], or none for software.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Encoder(Option<usize>);

impl Format {
    /// The FourCC of the frames that FFmpeg is given.
    pub(super) fn layout(self) -> [u8; 4] {
        if self.codec == Codec::Lossless { *b"BGR\0" } else { *b"I420" }
    }
}

impl Encoder {
    /// The first in hardware that encodes a frame of `format`, and else the one in software.
    pub(super) fn choose(recording: &Recording, format: Format) -> Self {
        let works = |encoder: &Self| {
            let mut command = ChildProcess::command("ffmpeg");
            command.args([
                "-nostdin",
                "-f",
                "lavfi",
                "-i",
                &format!("color=size={}:rate={}", format.size, format.rate),
            ]);
            command.args(encoder.options(recording, format).split_whitespace()).args([
                "-frames:v",
                "2",
                "-f",
                "null",
                "-",
            ]);
            ChildProcess::output(command, TRIAL_PATIENCE)
                .is_ok_and(|outcome| outcome.is_some_and(|(_, outcome)| outcome.succeeded))
        };
        let count = if format.codec != Codec::Lossless && may_have_hardware() { HARDWARE.len() } else { 0 };
        (0..count).map(|index| Self(Some(index))).find(works).unwrap_or_default()
    }

    pub(super) fn name(self, codec: Codec) -> String {
        match (codec, self.0) {
            (Codec::Lossless, _) => "utvideo".to_owned(),
            (Codec::H264, None) => "libx264".to_owned(),
            (Codec::Hevc, None) => "libx265".to_owned(),
            (Codec::H264, Some(index)) => format!("h264_{}", HARDWARE[index].0),
            (Codec::Hevc, Some(index)) => format!("hevc_{}", HARDWARE[index].0),
        }
    }

    /// None of them holds frames back, so a crash loses little and a stream is prompt.
    fn options(self, recording: &Recording, Format { size, rate, codec }: Format) -> String {
        let name = self.name(codec);
        if codec == Codec::Lossless {
            return format!("-c:v {name} -pix_fmt gbrp");
        }
        let usual = BITS_A_PIXEL * f64::from(size.width * size.height) * rate.hz() / 1000.0;
        let usual = if recording.is_stream() { Some(usual) } else { self.0.map(|_| 2.0 * usual) };
        let quality = match recording.bitrate.or(usual.map(|usual| (usual as u32).max(200))) {
            Some(rate) => format!("-b:v {rate}k -maxrate {rate}k -bufsize {rate}k"),
            None => "-crf 20".to_owned(),
        };
        let own = match (self.0.map(|index| HARDWARE[index]), codec) {
            (Some((_, options, "")), _) => format!("{options} -bf 0"),
            (Some((_, options, filter)), _) => format!("{options} -bf 0 -vf {filter}"),
            (None, Codec::Hevc) => {
                "-preset ultrafast -tune zerolatency -forced-idr 1 -x265-params log-level=error:open-gop=0:scenecut=0"
                    .to_owned()
            }
            (None, _) => "-preset superfast -tune zerolatency -sc_threshold 0".to_owned(),
        };
        let cuts = recording
            .segment
            .map(|length| format!("-force_key_frames expr:gte(t,n_forced*{}-0.002)", length.as_secs_f64()));
        format!(
            "-c:v {name} {own} {quality} -g {} {}",
            (KEY_FRAME_SECONDS * rate.hz()).round(),
            cuts.unwrap_or_default()
        )
    }

    pub(super) fn command(self, recording: &Recording, format: Format, claim: &Claim) -> Command {
        let mut command = ChildProcess::command("ffmpeg");
        command.args(["-nostdin", "-y", "-probesize", "32", "-analyzeduration", "0"]);
        let is_lossless = format.codec == Codec::Lossless;
        // On the input, so that no version of FFmpeg converts to them.
        let colour =
            "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709 -chroma_sample_location center";
        let colour = colour.split(' ').filter(|_| !is_lossless);
        command.args(colour.clone()).args(["-f", "matroska", "-i", "pipe:0"]).args(colour);
        command.args(["-fps_mode", "cfr", "-r", &format.rate.to_string()]);
        command.args(self.options(recording, format).split_whitespace());
        if format.codec == Codec::Hevc && matches!(recording.place.format(), Ok("mp4" | "mov")) {
            // Apple's players know it by no other tag.
            command.args(["-tag:v", "hvc1"]);
        }
        command.args(if is_lossless { &["-c:a", "pcm_f32le"][..] } else { &["-c:a", "aac", "-b:a", "160k"] });
        command.args(["-flush_packets", "1"]).args(&claim.arguments).stdin(Stdio::piped());
        command
    }
}
