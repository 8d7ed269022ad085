//! The wall: many videos as the tiles of one window.

use anyhow::Result;
use framefan::Size;
use std::{
    path::{Path, PathBuf},
    process::Command,
};

pub(super) const SIZE: Size = Size::new(1920, 1080);
pub(super) const RATE: f64 = 30.0;

/// Its columns and rows.
pub(super) fn grid(tiles: usize) -> Size {
    let columns = (tiles as f64).sqrt().ceil() as u32;
    Size::new(columns, (tiles as u32).div_ceil(columns))
}

/// A file for each tile, so that no program can share a decoder.
pub(super) fn files(folder: &Path, video: &Path, tiles: usize) -> Result<Vec<PathBuf>> {
    let copy = |tile: usize| {
        let path = folder.join(format!("tile-{tile}")).with_extension(video.extension().unwrap_or_default());
        if !path.exists() {
            std::fs::hard_link(video, &path).or_else(|_| std::fs::copy(video, &path).map(drop))?;
        }
        Ok(path)
    };
    (0..tiles).map(copy).collect()
}

/// Its compositor scales and mixes in YUV, and the result is converted once.
pub(super) fn gstreamer(program: &Path, files: &[PathBuf], size: Size, is_software: bool) -> Command {
    let grid = grid(files.len());
    let [width, height] = [size.width / grid.width, size.height / grid.height];
    let mut pipeline = "--quiet compositor name=mix background=black".to_owned();
    for tile in 0..files.len() as u32 {
        let place = [
            ("xpos", tile % grid.width * width),
            ("ypos", tile / grid.width * height),
            ("width", width),
            ("height", height),
        ];
        pipeline.extend(place.map(|(key, value)| format!(" sink_{tile}::{key}={value}")));
    }
    let sink = if is_software { "videoconvert ! ximagesink" } else { "xvimagesink" };
    pipeline += &format!(
        " ! video/x-raw,format=I420,width={},height={} ! queue ! {sink} max-lateness=-1 qos=false",
        size.width, size.height
    );
    for (tile, file) in files.iter().enumerate() {
        // A thread for each decoder is its fastest, and that takes naming the decoder.
        pipeline += &format!(
            " filesrc location={} ! parsebin ! avdec_h264 max-threads=1",
            file.file_name().unwrap_or_default().display()
        );
        pipeline += &format!(" ! queue max-size-buffers=3 ! mix.sink_{tile}");
    }
    let mut command = Command::new(program);
    command.args(pipeline.split(' ')).current_dir(files[0].with_file_name(""));
    command
}
