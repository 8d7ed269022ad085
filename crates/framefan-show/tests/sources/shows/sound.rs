//! The mix, read back from a renderer. A frame has 4,800 samples.

use super::*;
use crate::video::ffmpeg;
use framefan::SoundSettings;
use std::time::Duration;

/// Its left channel is a hundredth of its time.
const RAMP: &str = "aevalsrc=t/100|-0.25:s=48000";

impl ShowFolder {
    fn audio(&self, name: &str, graph: &str) -> PathBuf {
        ffmpeg(self.0.path(), name, &format!("-f lavfi -i {graph} -c:a pcm_f32le"))
    }

    fn film(&self, name: &str, seconds: u32, sound: &str, options: &str) -> PathBuf {
        ffmpeg(
            self.0.path(),
            name,
            &format!("-f lavfi -i color=red:s=64x48:r=25:d={seconds} -f lavfi -i {sound}:d={seconds} {options}"),
        )
    }

    /// `left.wav` and `right.mov` last a second, and are 0.5 on that side.
    fn with_sides() -> Self {
        let folder = Self::new();
        folder.audio("left.wav", "aevalsrc=0.5|0:s=48000:d=1");
        folder.film("right.mov", 1, "aevalsrc=0|0.5:s=48000", "-c:a pcm_f32le");
        folder
    }

    fn hear(&self, body: &str) -> Renderer {
        sounding(self.second(body))
    }
}

fn sounding(path: PathBuf) -> Renderer {
    renderer(path, tenths().sound(SoundSettings::new()))
}

fn listen(show: &mut Renderer, frames: usize) -> Vec<[f32; 2]> {
    let each = |_| {
        show.next_frame().unwrap();
        show.sound().as_chunks().0.to_vec()
    };
    (0..frames).flat_map(each).collect()
}

/// In hundredths, at the end of each frame.
fn levels(show: &mut Renderer, frames: usize) -> Vec<[i32; 2]> {
    listen(show, frames).chunks(4800).map(|frame| frame[4799].map(|value| (100.0 * value).round() as i32)).collect()
}

fn ramp(sample: usize) -> [f32; 2] {
    [(sample as f64 / 48_000.0 / 100.0) as f32, -0.25]
}

#[test]
fn a_video_and_an_audio_file_sound_to_the_sample_from_any_time() {
    let folder = ShowFolder::new();
    for path in [folder.film("a.mov", 14, RAMP, "-c:a pcm_f32le"), folder.audio("a.wav", &format!("{RAMP}:d=14"))] {
        let mut show = sounding(path.clone());
        for tenths in [0, 123, 7, 35, 140 + 51] {
            show.seek(Duration::from_millis(tenths * 100));
            let expected: Vec<_> = (0..3 * 4800).map(|sample| ramp(tenths as usize % 140 * 4800 + sample)).collect();
            let found = listen(&mut show, 3);
            assert!(found == expected, "{path:?} at {tenths}: {:?}, not {:?}", &found[..2], &expected[..2]);
        }
        let mut silent = renderer(path, tenths());
        assert_eq!(listen(&mut silent, 1), [[0.0; 2]; 0]);
    }
}

#[test]
fn compressed_sound_is_in_step_in_every_container_also_where_it_starts_late() {
    let folder = ShowFolder::new();
    let burst = "aevalsrc=if(between(t\\,2.5\\,2.6)\\,cos(3000*(t-2.5))/2\\,0):s=44100";
    for (name, options, late) in [
        ("a.mp4", "-c:a aac", 0),
        ("a.mkv", "-c:a flac", 0),
        ("a.ts", "-c:v libx264", 0),
        ("a.flv", "-c:v libx264 -c:a aac", 0),
        ("late.mkv", "-af asetpts=PTS+0.2/TB -c:a flac", 9600),
        ("offset.mkv", "-output_ts_offset 10 -c:a flac", 0),
    ] {
        let mut show = sounding(folder.film(name, 3, burst, options));
        for tenths in [0, 22] {
            show.seek(Duration::from_millis(100 * tenths as u64));
            let onset = listen(&mut show, 29 - tenths).iter().position(|[left, _]| left.abs() > 0.2).unwrap();
            assert!((tenths * 4800 + onset).abs_diff(120_000 + late) < 100, "{name} from {tenths}: {onset}");
        }
    }
}

#[test]
fn a_loop_has_no_gap_and_no_click() {
    let folder = ShowFolder::new();
    let steepest = |samples: &[[f32; 2]]| samples.array_windows().map(|[a, b]| (a[0] - b[0]).abs()).fold(0.0, f32::max);
    let fitted = listen(&mut sounding(folder.audio("fits.wav", "aevalsrc=sin(2*PI*400*t)/2:s=48000:d=0.25")), 10);
    assert!(fitted.chunks(12_000).all(|round| round == &fitted[..12_000]));
    assert!(fitted.iter().all(|[left, right]| left == right));
    let cut = listen(&mut sounding(folder.audio("cut.wav", "aevalsrc=sin(2*PI*401*t)/2:s=48000:d=0.25")), 10);
    assert!(steepest(&cut) < 0.03, "{}", steepest(&cut));

    let song = ffmpeg(folder.0.path(), "song.mp3", "-i fits.wav");
    let loudest = |piece: &[[f32; 2]]| piece.iter().map(|[left, _]| left.abs()).fold(0.0, f32::max);
    assert!(listen(&mut sounding(song), 10).chunks(120).all(|piece| loudest(piece) > 0.3));
}

#[test]
fn in_and_out_points_and_a_cut_at_the_end_are_exact() {
    let folder = ShowFolder::with_sides();
    folder.film("a.mov", 2, RAMP, "-c:a pcm_f32le");
    let mut show = folder.hear(
        "clips = { a = { source = 'a.mov', in = 0.4, out = 0.6 }, b = { source = 'left.wav', out = 0.1, end = 'hold' } }
         links = [{ from = 'a', to = 'b' }]",
    );
    let expected: Vec<_> = (19_200..28_800).map(ramp).chain([[0.5, 0.0]; 4800]).chain([[0.0; 2]; 4800]).collect();
    assert!(listen(&mut show, 4) == expected);
}

#[test]
fn transitions_and_playlists_crossfade_at_equal_power() {
    let folder = ShowFolder::with_sides();
    let linked = "clips = { a.source = 'left.wav', b.source = 'right.mov' }
        links = [{ from = 'a', to = 'b', when = 'time >= 0.6', fade = 0.4 }]";
    folder.write("list.m3u", "left.wav\nright.mov");
    for body in [linked, "clips.a = { source = 'list.m3u', fade = 0.4 }"] {
        assert_eq!(levels(&mut folder.hear(body), 11)[6..], [[50, 0], [46, 19], [35, 35], [19, 46], [0, 50]], "{body}");
    }
    let mut show =
        folder.hear("fade = 0.4\nclips = { a.source = 'left.wav', b.source = 'right.mov', c.source = 'red.png' }");
    levels(&mut show, 1);
    show.send(Command::go("b")).unwrap();
    assert_eq!(levels(&mut show, 3)[2], [35, 35]);
    show.send(Command::go("c")).unwrap();
    assert_eq!(levels(&mut show, 5), [[19, 46], [18, 43], [14, 33], [7, 18], [0, 0]]);
}

#[test]
fn layers_and_clips_have_volume_and_mute_and_a_shared_source_plays_on_across_a_fade() {
    let folder = ShowFolder::with_sides();
    let mut show = folder.hear(
        "fade = 0.4
         clips.a.layers = [{ name = 'music', source = 'left.wav', keyframes = [{ at = 0, volume = 0.5 }, { at = 0.1, volume = 1 }] },
            { name = 'film', source = 'right.mov', volume = 0.2 }, { source = 'color:#ffffff' }]
         clips.b.layers = [{ source = 'left.wav' }]
         clips.c = { source = 'right.mov', volume = 0.5 }",
    );
    assert_eq!(levels(&mut show, 2), [[25, 10], [50, 10]]);
    show.send(Command::set("film.mute", true)).unwrap();
    show.send(Command::go("b").over(Duration::from_millis(400), Default::default())).unwrap();
    assert_eq!(levels(&mut show, 6), [[50, 0]; 6]);
    show.send(Command::go("c")).unwrap();
    assert_eq!(levels(&mut show, 6)[5], [0, 25]);
    assert!(refusal(folder.second("clips.a = { source = 'left.wav', volume = 50 }")).contains("from 0 to 1"));
    assert!(
        refusal(folder.second("sound.channels = [1, 1]\nclips.a.source = 'left.wav'")).contains("different numbers")
    );
}

#[test]
fn only_the_tile_in_focus_sounds_and_an_inner_show_of_version_1_does_not() {
    let folder = ShowFolder::with_sides();
    folder.write("old.toml", "version = 1\nclips.a.source = 'right.mov'");
    let mut show =
        folder.hear("clips.a = { grid = '3x1', layers = [{ source = 'left.wav' }, { source = 'right.mov' }, { source = 'old.toml' }] }");
    assert_eq!(levels(&mut show, 1), [[0, 0]]);
    for (tile, expected) in [("2", [0, 50]), ("1", [50, 0]), ("3", [0, 0])] {
        show.send(Command::focus(Some(tile))).unwrap();
        assert_eq!(levels(&mut show, 1), [expected]);
    }
}

#[test]
fn surround_keeps_its_speakers_or_is_folded_down() {
    let folder = ShowFolder::new();
    let path = folder.audio("six.wav", "aevalsrc=0.01|0.02|0.03|0.04|0.05|0.06:c=5.1:s=48000:d=1");
    let mut show = renderer(&path, tenths().sound(SoundSettings::new().channels([1, 2, 3, 4, 5, 6])));
    show.next_frame().unwrap();
    assert_eq!(show.sound()[..6], [0.01, 0.02, 0.03, 0.04, 0.05, 0.06]);
    assert_eq!(levels(&mut sounding(path), 1), [[7, 8]]);
}

#[test]
fn a_video_with_other_streams_and_no_sound_is_silent_and_smoothing_keeps_sound() {
    let folder = ShowFolder::with_sides();
    let path = ffmpeg(folder.0.path(), "coded.mov", "-i right.mov -an -timecode 01:00:00:00");
    assert_eq!(levels(&mut sounding(path), 2), [[0, 0]; 2]);
    let settings = tenths().sound(SoundSettings::new().volume(0.5)).smoothing(framefan::Smoothing::Flow);
    assert_eq!(levels(&mut renderer(folder.0.path().join("right.mov"), settings), 3), [[0, 25]; 3]);
}

#[test]
fn shaders_see_the_wave_and_the_spectrum() {
    let folder = ShowFolder::new();
    // The tone is in bin 128 of 512, over a level of 0.5.
    ffmpeg(folder.0.path(), "tone.flac", "-f lavfi -i aevalsrc=0.5+sin(2*PI*3000*t)/200:s=48000:d=1");
    let toy = "void mainImage(out vec4 colour, vec2 at) { colour = vec4(texelFetch(iChannel0, ivec2(128, 0), 0).x,
        texelFetch(iChannel0, ivec2(300, 0), 0).x, texelFetch(iChannel0, ivec2(9, 1), 0).x, 1.0); }";
    folder.write("file.glsl", &format!("#iChannel0 \"tone.flac\"\n{toy}"));
    folder.write("mix.glsl", &format!("#iChannel0 \"sound:\"\n{toy}"));
    folder.write(
        "isf.fs",
        r#"/*{ "INPUTS": [{ "NAME": "wave", "TYPE": "audio" }, { "NAME": "fft", "TYPE": "audioFFT" }] }*/ void main() {
        gl_FragColor = vec4(IMG_PIXEL(fft, vec2(128.5, 0.5)).x, IMG_PIXEL(fft, vec2(300.5, 0.5)).x, IMG_PIXEL(wave, vec2(9.5, 0.5)).x, 1.0); }"#,
    );
    for layers in [
        "{ source = 'file.glsl' }",
        "{ source = 'tone.flac' }, { source = 'mix.glsl' }",
        "{ source = 'tone.flac' }, { source = 'isf.fs' }",
    ] {
        let mut show = folder.hear(&format!("clips.a.layers = [{layers}]"));
        assert_eq!(colour(&mut show), [0, 0, 128], "{layers}");
        assert_near([levels(&mut show, 5)[4][0] as u8], [50], 1, layers);
        // 20 log10(0.005 * 0.42 / 2) is -59.6 dB, of -100 to -30.
        assert_near(colour(&mut show), [147, 0, 192], 1, layers);
    }
}
