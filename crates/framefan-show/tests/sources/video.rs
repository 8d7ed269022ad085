use super::*;
use framefan::{Picture, Rate, Size, Step};
use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// Grey frames whose level is ten times their number.
pub(crate) const COUNTING: &str = "nullsrc=s=64x48:r=25,format=gray,geq=lum=mod(N\\,25)*10";
const ORANGE: &str = "color=0xd06020:r=25:d=0.2:s=64x48,format=rgb24";

pub(crate) fn ffmpeg(folder: &Path, name: &str, arguments: &str) -> PathBuf {
    let mut command = Command::new("ffmpeg");
    let status = command.current_dir(folder).args(["-v", "error", "-y"]).args(arguments.split(' ')).arg(name).status();
    assert!(status.unwrap().success(), "{arguments}");
    folder.join(name)
}

pub(crate) fn numbers(renderer: &mut Renderer, count: usize) -> Vec<u8> {
    (0..count).map(|_| (pixel(&renderer.next_frame().unwrap(), 5, 5)[1] + 5) / 10).collect()
}

#[test]
fn colours_are_right_in_every_matrix_range_depth_and_layout() {
    let folder = folder();
    for (matrix, range, layout) in [
        ("bt709", "tv", "yuv420p"),
        ("bt709", "pc", "yuv420p"),
        ("smpte170m", "tv", "yuv422p"),
        ("smpte170m", "pc", "yuv444p"),
        ("bt709", "tv", "yuv420p10le"),
        ("smpte170m", "pc", "yuv444p12le"),
        ("bt709", "tv", "yuv411p"),
    ] {
        let convert = format!("scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd,format={layout}");
        let arguments = format!("-f lavfi -i {ORANGE},{convert} -colorspace {matrix} -color_range {range} -c:v ffv1");
        let picture = first_frame(ffmpeg(folder.path(), "clip.mkv", &arguments));
        assert_near(pixel(&picture, 30, 20), [0xd0, 0x60, 0x20, 255], 2, &arguments);
    }
}

#[test]
fn untagged_video_is_709_in_high_definition_and_601_below() {
    let folder = folder();
    for (size, matrix) in [("1280:720", "bt709"), ("720:576", "bt601")] {
        let arguments =
            format!("-f lavfi -i {ORANGE},scale={size}:out_color_matrix={matrix}:flags=accurate_rnd,format=yuv420p");
        assert_near(
            pixel(&first_frame(ffmpeg(folder.path(), "clip.y4m", &arguments)), 9, 9),
            [0xd0, 0x60, 0x20, 255],
            2,
            size,
        );
    }
}

#[test]
fn rotation_pixel_aspect_and_odd_sizes_give_the_displayed_shape() {
    let folder = folder();
    let left_white = "-f lavfi -i color=black:s=64x48:d=0.2,drawbox=0:0:32:48:white:fill";
    // FFmpeg's option for it differs between versions, so the track's matrix is written here.
    let path = ffmpeg(folder.path(), "turned.mp4", left_white);
    let mut bytes = std::fs::read(&path).unwrap();
    let matrix = bytes.windows(4).position(|kind| kind == b"tkhd").unwrap() + 44;
    bytes[matrix..][..20].copy_from_slice([0, -0x1_0000, 0, 0x1_0000, 0].map(i32::to_be_bytes).as_flattened());
    std::fs::write(&path, bytes).unwrap();
    let turned = first_frame(path);
    assert_eq!(turned.size(), Size::new(48, 64));
    assert_near([pixel(&turned, 24, 8)[0], pixel(&turned, 24, 56)[0]], [0, 255], 3, "turned left");

    assert_eq!(
        first_frame(ffmpeg(folder.path(), "wide.MOV", &format!("{left_white},setsar=3/2"))).size(),
        Size::new(96, 48)
    );
    let odd = first_frame(ffmpeg(
        folder.path(),
        "odd.mkv",
        &format!("-f lavfi -i {ORANGE},scale=33:17,setsar=1,format=yuv420p -c:v ffv1"),
    ));
    assert_eq!(odd.size(), Size::new(33, 17));
    assert_near(pixel(&odd, 32, 16), [0xd0, 0x60, 0x20, 255], 3, "the last pixel");
}

#[test]
fn alpha_survives() {
    let folder = folder();
    for (name, codec) in
        [("a.mov", "qtrle"), ("b.mov", "prores_ks -pix_fmt yuva444p10le"), ("c.webm", "libvpx-vp9 -pix_fmt yuva420p")]
    {
        let clip = ffmpeg(
            folder.path(),
            name,
            &format!("-f lavfi -i color=0xd06020@0.5:s=64x48:d=0.2,format=rgba -c:v {codec}"),
        );
        assert_near(pixel(&first_frame(clip), 9, 9), [0xd0, 0x60, 0x20, 127], 4, name);
    }
}

#[test]
fn a_loop_loses_and_repeats_no_frame() {
    let folder = folder();
    // The large one is too big to be replayed from memory.
    for (name, size) in [("small.mp4", "64:48"), ("small.ts", "64:48"), ("large.mkv", "2048:1080")] {
        let clip = ffmpeg(
            folder.path(),
            name,
            &format!("-f lavfi -i {COUNTING},scale={size} -frames 25 -pix_fmt yuv420p -c:v libx264 -preset veryfast"),
        );
        let mut renderer = renderer(clip, Settings::new().canvas(Size::new(32, 16)));
        assert_eq!(numbers(&mut renderer, 25), Vec::from_iter(0..25), "{name}");
        assert!(!renderer.is_past_end());
        assert_eq!(numbers(&mut renderer, 35), Vec::from_iter((0..25).chain(0..10)), "{name}");
        assert!(renderer.is_past_end());
    }
}

#[test]
fn a_seek_lands_on_its_frame_forwards_backwards_and_in_later_loops() {
    let folder = folder();
    for name in ["clip.mp4", "clip.mkv", "clip.ts"] {
        let clip = ffmpeg(
            folder.path(),
            name,
            &format!("-f lavfi -i {COUNTING} -frames 200 -pix_fmt yuv420p -c:v libx264 -g 60"),
        );
        let mut renderer = renderer(clip, Settings::new());
        for (milliseconds, first) in [(5200, 5), (1400, 10), (86_400_120, 3)] {
            renderer.seek(Duration::from_millis(milliseconds));
            assert_eq!(numbers(&mut renderer, 3), [first, first + 1, first + 2], "{name} at {milliseconds}");
        }
    }
}

#[test]
fn frames_of_a_variable_rate_keep_their_own_times() {
    let folder = folder();
    let arguments = format!(
        "-f lavfi -i {COUNTING},select=eq(n\\,0)+eq(n\\,1)+eq(n\\,5)+gt(n\\,6) -frames 9 -fps_mode vfr -c:v ffv1"
    );
    let mut renderer = renderer(ffmpeg(folder.path(), "vfr.mkv", &arguments), Settings::new().fps(Rate::new(25, 1)));
    assert_eq!(numbers(&mut renderer, 9), [0, 1, 1, 1, 1, 5, 5, 7, 8]);
}

#[test]
fn film_on_sixty_hertz_runs_in_three_two_despite_jitter() {
    let folder = folder();
    let mut video =
        framefan_show::open(ffmpeg(folder.path(), "film.mp4", "-f lavfi -i testsrc=s=32x32:r=24:d=2")).unwrap();
    let period = Rate::DEFAULT.period();
    let mut changes = Vec::new();
    for tick in 0..100 {
        // The show's time is virtual. This only lets the decoder stay ahead of it.
        std::thread::sleep(Duration::from_millis(8));
        let time = Rate::DEFAULT.time_of(tick) + Duration::from_micros(tick * 7919 % 2000);
        if matches!(video.advance(&mut Step::new(tick, time, period)).unwrap(), Picture::Pixels(_)) {
            changes.push(tick);
        }
    }
    assert!(changes.len() >= 39 && changes.windows(3).all(|three| three[2] - three[0] == 5), "{changes:?}");
}

#[test]
fn cut_off_files_and_subtitles_alone_are_refused() {
    let folder = folder();
    for (name, options) in [("a.mp4", "-g 25"), ("b.mp4", "-movflags faststart"), ("c.mkv", "-g 25")] {
        let clip = ffmpeg(folder.path(), name, &format!("-f lavfi -i testsrc2=s=160x90:d=6 {options}"));
        let whole = std::fs::read(&clip).unwrap();
        std::fs::write(&clip, &whole[..whole.len() / 2]).unwrap();
        assert!(refusal(&clip).contains("cut off"), "{}", refusal(&clip));
    }
    std::fs::write(folder.path().join("a.srt"), "1\n00:00:01,000 --> 00:00:02,000\nHello\n").unwrap();
    assert!(refusal(folder.path().join("a.srt")).contains("no video"));
}

#[test]
fn hdr_is_read_from_the_tags_and_tone_mapped() {
    let folder = folder();
    // 50 cd/m² in PQ, and the reference white in HLG.
    for (transfer, luma, grey) in [("smpte2084", 450, 136), ("arib-std-b67", 721, 229)] {
        let tags = format!("setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc:range=tv");
        let picture = format!("nullsrc=s=64x48:d=0.1,format=yuv420p10le,geq=lum={luma}:cb=512:cr=512,{tags}");
        let arguments = format!(
            "-f lavfi -i {picture} -color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc -c:v ffv1"
        );
        assert_near(
            pixel(&first_frame(ffmpeg(folder.path(), "hdr.mkv", &arguments)), 9, 9),
            [grey, grey, grey, 255],
            1,
            transfer,
        );
    }
}

#[test]
fn a_large_video_that_is_shown_small_comes_small_and_grows_again() {
    let folder = folder();
    let clip = ffmpeg(folder.path(), "large.mp4", "-f lavfi -i color=s=1920x1080:r=25:d=4 -preset ultrafast");
    let mut video = framefan_show::open(clip).unwrap();
    let period = Duration::from_millis(40);
    let mut ticks = 0..2000;
    for (shown, expected) in [((480, 400), (480, 270)), ((1900, 1080), (1920, 1080))] {
        let has_come = ticks.any(|tick| {
            // The show's time is virtual. This only lets the decoder stay ahead of it.
            std::thread::sleep(Duration::from_millis(10));
            let mut step = Step::new(tick, period * tick as u32, period);
            step.set_shown_size(Some(shown.into()));
            let Picture::Pixels(pixels) = video.advance(&mut step).unwrap() else { return false };
            assert_eq!(pixels.natural_size(), Size::new(1920, 1080));
            pixels.size() == expected.into()
        });
        assert!(has_come, "{shown:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_video_goes_on_looping_as_it_was_when_another_takes_its_name() {
    let folder = folder();
    let large = format!("-f lavfi -i {COUNTING},scale=2048:1080 -frames 25 -pix_fmt yuv420p -preset ultrafast");
    let clip = ffmpeg(folder.path(), "clip.mp4", &large);
    let mut renderer = renderer(&clip, Settings::new().canvas(Size::new(32, 16)));
    std::fs::rename(ffmpeg(folder.path(), "new.mp4", "-f lavfi -i color=white:d=0.2"), clip).unwrap();
    renderer.seek(Duration::from_millis(10_920));
    assert_eq!(numbers(&mut renderer, 4), [23, 24, 0, 1]);
}
