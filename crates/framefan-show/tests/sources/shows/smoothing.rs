//! Generated frames inside shows.

use super::*;
use crate::video::ffmpeg;
use framefan::Smoothing;

/// Waves that move 4 pixels a frame, with `N` for the frame.
const WAVES: &str = "128+50*sin((X-4*N)/5)+40*sin((X-4*N)/11+Y/4)";
const SWEEP: &str = "@fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(0.5 + 0.5 * sin(6.0 * uv.x + 9.0 * frame.time), frame.time / 4.0, uv.y, 1.0); }";

fn with_film() -> ShowFolder {
    let folder = ShowFolder::new();
    for (name, rate, speed) in [("film.mkv", 10, "N"), ("truth.mkv", 40, "N/4")] {
        let waves = WAVES.replace('N', speed);
        ffmpeg(
            folder.0.path(),
            name,
            &format!("-f lavfi -i color=s=64x32:r={rate}:d=2,geq=lum={waves}:cb=128:cr=128 -c:v ffv1"),
        );
    }
    folder
}

fn frames(mut renderer: Renderer, count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|_| renderer.next_frame().unwrap().to_rgb()).collect()
}

/// The largest mean difference of any frame.
fn worst(found: &[Vec<u8>], truth: &[Vec<u8>]) -> f64 {
    let mean = |(a, b): (&Vec<u8>, &Vec<u8>)| {
        a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
    };
    found.iter().zip(truth).map(mean).fold(0.0, f64::max)
}

#[test]
fn a_film_moves_at_every_step_under_a_ticker_that_stays_exact() {
    let folder = with_film();
    let ticker = "{ text = 'news', rect = [0, 20, 64, 12], size = 10, background = '#000000', scroll = 90 }";
    let play = |film: &str, method| {
        let show = folder.second(&format!("clips.a.layers = [{{ {film} }}, {ticker}]"));
        frames(renderer(show, Settings::new().fps(Rate::new(40, 1)).smoothing(method)), 14)
    };
    let truth = play("source = 'truth.mkv'", Smoothing::Off);
    for smoothed in
        [play("source = 'film.mkv', smooth = true", Smoothing::Off), play("source = 'film.mkv'", Smoothing::Flow)]
    {
        assert!(worst(&smoothed, &truth) < 1.0, "{}", worst(&smoothed, &truth));
        assert!(smoothed.iter().zip(&truth).all(|(own, truth)| own[20 * 64 * 3..] == truth[20 * 64 * 3..]));
    }
    let left_alone = play("source = 'film.mkv', smooth = false", Smoothing::Flow);
    assert!(left_alone == play("source = 'film.mkv'", Smoothing::Off) && worst(&left_alone, &truth) > 8.0);
}

#[test]
fn a_smoothed_clip_or_playlist_holds_its_last_frame_and_seeks_to_any_phase() {
    let folder = with_film();
    folder.write("list.m3u", "film.mkv");
    let at = |body: &str, seconds: f64| {
        let mut renderer = renderer(folder.second(body), Settings::new().fps(Rate::new(40, 1)));
        renderer.seek(std::time::Duration::from_secs_f64(seconds));
        frames(renderer, 3)
    };
    let truth = at("clips.a.source = 'truth.mkv'", 1.025);
    for source in ["film.mkv", "list.m3u"] {
        assert!(
            worst(&at(&format!("clips.a = {{ source = '{source}', smooth = true }}"), 1.025), &truth) < 1.5,
            "{source}"
        );
    }
    let held = at("clips.a = { source = 'film.mkv', smooth = true, end = 'hold' }", 1.9);
    assert!(held[1] == held[0] && held[2] == held[0]);
}

#[test]
fn a_cut_to_a_still_between_main_frames_is_not_lost() {
    let folder = ShowFolder::new();
    let show = folder.second("clips.a.source = 'gauge.wgsl'\nclips.b.source = 'blue.png'\nlinks = [{ from = 'a', to = 'b', when = 'time >= 0.3' }]");
    for method in [Smoothing::Candidate, Smoothing::Auto, Smoothing::Flow] {
        let mut renderer = renderer(&show, tenths().smoothing(method).main_every(2));
        assert_eq!([(); 7].map(|()| colour(&mut renderer))[4..], [[0, 0, 255]; 3], "{method:?}");
    }
}

#[test]
fn shows_give_candidates_through_fades_transitions_and_keyframes() {
    let folder = ShowFolder::new();
    folder.write("sweep.wgsl", SWEEP);
    folder.write(
        "wipe.glsl",
        "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress * progress); }",
    );
    let link = |more: &str| {
        format!(
            "clips.a.source = 'sweep.wgsl'\nclips.b.source = 'gauge.wgsl'\nlinks = [{{ from = 'a', to = 'b', when = 'time >= 0.4', fade = 0.8{more} }}]"
        )
    };
    let moving = "clips.a.layers = [{ source = 'sweep.wgsl', fit = 'stretch', keyframes = [{ at = 0, opacity = 0.1 }, { at = 1.6, opacity = 1 }] }]";
    for body in [link(""), link(", transition = 'wipe.glsl'"), moving.to_owned()] {
        let play = |settings: Settings| frames(renderer(folder.second(&body), settings), 16);
        let truth = play(tenths());
        let found = worst(&play(tenths().smoothing(Smoothing::Candidate).main_every(4)), &truth);
        // Flow cannot follow what changes this much between two main frames.
        let by_flow = worst(&play(tenths().smoothing(Smoothing::Flow).main_every(4)), &truth);
        assert!(found < 2.0 && by_flow > 8.0, "{body}: {found}, {by_flow}");
    }
}
