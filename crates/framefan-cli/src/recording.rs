//! `--record` and `--stream`.

use crate::args::RecordingArgs;
use framefan::{Engine, Rate, Result};
use framefan_show::{Recording, RunningRecording};
use std::sync::Arc;

impl RecordingArgs {
    pub(crate) fn is_wanted(&self) -> bool {
        self.record.is_some() || !self.stream.is_empty()
    }

    /// `own_rate` is the show's or the source's. They run until the result is dropped.
    pub(crate) fn start(&self, engine: &Arc<Engine>, own_rate: Option<Rate>) -> Result<Vec<RunningRecording>> {
        let file = self.record.iter().map(|path| Recording::file(path).segment(self.segment));
        let streams = self.stream.iter().zip(1..).map(|(url, number)| match number {
            1 => Recording::stream(url),
            _ => Recording::stream(url).name(format!("stream {number}")),
        });
        let fps = self.encode_fps.or(own_rate.filter(|rate| (1.0..=60.0).contains(&rate.hz())));
        let start = |recording: Recording| {
            recording
                .codec(self.codec)
                .size(self.encode_size)
                .fps(fps)
                .bitrate(self.bitrate)
                .armed(self.armed)
                .start(engine)
        };
        file.chain(streams).map(start).collect()
    }
}
