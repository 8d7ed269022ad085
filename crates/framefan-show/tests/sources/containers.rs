//! Files whose container says something else than their frames.

use super::{
    video::{COUNTING, ffmpeg, numbers},
    *,
};
use framefan::Size;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

/// Twenty frames, which count.
fn twenty(folder: &Path, name: &str, options: &str) -> PathBuf {
    ffmpeg(folder, name, &format!("-f lavfi -i {COUNTING},trim=end_frame=20 {options}"))
}

fn joined(folder: &Path, name: &str, parts: [&str; 2]) -> PathBuf {
    let bytes = parts.map(|part| std::fs::read(ffmpeg(folder, "part.ts", part)).unwrap()).concat();
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

#[test]
fn the_length_is_that_of_the_frames_and_any_loop_can_be_entered() {
    let folder = folder();
    for (name, options) in [
        ("whole.flv", "-pix_fmt yuv420p -c:v libx264"),
        ("no duration.webm", "-pix_fmt yuv420p -c:v libvpx -live 1"),
        ("late.mkv", "-c:v ffv1 -output_ts_offset 10"),
        ("longer sound.mkv", "-f lavfi -i sine=d=0.9 -c:a aac -pix_fmt yuv420p -c:v libx264"),
        ("longer sound.mp4", "-f lavfi -i sine=d=0.9 -c:a aac -pix_fmt yuv420p -c:v libx264"),
        ("camera.mjpeg", "-pix_fmt yuvj420p"),
        ("bare.h264", "-pix_fmt yuv420p"),
        ("old.avi", "-pix_fmt yuv420p -c:v mpeg4 -q 2 -bf 2"),
    ] {
        let mut renderer = renderer(twenty(folder.path(), name, options), Settings::new());
        assert_eq!(numbers(&mut renderer, 20), Vec::from_iter(0..20), "{name}");
        assert!(!renderer.is_past_end(), "{name}");
        assert!(numbers(&mut renderer, 1) == [0] && renderer.is_past_end(), "{name}");
        // Raw streams have no times, and their length is known only once they have played.
        if ![".mjpeg", ".h264"].iter().any(|raw| name.ends_with(raw)) {
            renderer.seek(Duration::from_millis(75 * 800 + 18 * 40));
            assert_eq!(numbers(&mut renderer, 3), [18, 19, 0], "{name}");
        }
    }
}

#[test]
fn a_time_inside_a_frame_that_is_held_gives_that_frame() {
    let folder = folder();
    let options = "-vf setpts=PTS+gte(N\\,10)*4/TB -fps_mode vfr -pix_fmt yuv420p -g 5";
    let mut renderer = renderer(twenty(folder.path(), "held.mp4", options), Settings::new());
    renderer.seek(Duration::from_millis(3500));
    assert_eq!(numbers(&mut renderer, 1), [9]);
}

#[test]
fn a_change_of_shape_or_of_size_is_followed() {
    let folder = folder();
    let white = |size: &str, shape: &str, start: u32| {
        format!("-f lavfi -i color=white:s={size}:d=1 -aspect {shape} -output_ts_offset {start}")
    };
    for second in ["160x120", "320x240"] {
        let clip = joined(folder.path(), "shapes.ts", [&white("160x120", "16:9", 1), &white(second, "4:3", 2)]);
        let mut renderer = renderer(clip, Settings::new());
        assert_eq!(renderer.size(), Size::new(213, 120));
        let mut edge_and_middle = |frames: usize| {
            let picture = std::iter::repeat_with(|| renderer.next_frame().unwrap()).nth(frames).unwrap();
            [pixel(&picture, 9, 60)[3], pixel(&picture, 100, 60)[3]]
        };
        assert_eq!([edge_and_middle(5), edge_and_middle(30)], [[255, 255], [0, 255]], "{second}");
    }
}

#[test]
fn frames_are_deinterlaced_by_their_own_flag_into_one_picture_for_each_field() {
    let folder = folder();
    let bar = "-f lavfi -i nullsrc=s=320x96:r=50:d=0.96,format=gray,geq=lum=255*between(X-6*N\\,0\\,20),format=yuv420p";
    let parts = [
        format!("{bar},framestep=2 -c:v libx264 -output_ts_offset 1"),
        format!("{bar},interlace=lowpass=0:scan=bff -flags +ildct+ilme -c:v libx264 -output_ts_offset 1.96"),
    ];
    let clip = joined(folder.path(), "mixed.ts", [&parts[0], &parts[1]]);
    let mut renderer = renderer(clip, Settings::new().fps(framefan::Rate::new(50, 1)));
    let pictures: Vec<_> =
        std::iter::repeat_with(|| renderer.next_frame().unwrap().to_rgb()).skip(60).take(4).collect();
    let left_edge = |picture: &[u8], y: usize| picture[y * 960..].chunks(3).position(|pixel| pixel[0] > 128).unwrap();
    assert_eq!(
        Vec::from_iter(pictures.iter().map(|picture| [40, 41].map(|y| left_edge(picture, y)))),
        [72, 78, 84, 90].map(|x| [x; 2])
    );
}
