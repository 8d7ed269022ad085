use super::*;
use framefan::Size;
use std::time::Duration;

fn at(scene: &str, size: (u32, u32), seconds: f64) -> Pixels {
    let mut renderer = renderer(scene, Settings::new().canvas(Size::from(size)));
    renderer.seek(Duration::from_secs_f64(seconds));
    renderer.next_frame().unwrap()
}

#[test]
fn scenes_move_repeat_exactly_and_draw_at_any_size() {
    for scene in ["nebula", "Clock", "TESTCARD"] {
        let picture = at(scene, (320, 180), 1.0).to_rgba();
        assert_eq!(picture, at(scene, (320, 180), 1.0).to_rgba(), "{scene}");
        assert_ne!(picture, at(scene, (320, 180), 1.02).to_rgba(), "{scene}");
        assert!(picture.iter().skip(3).step_by(4).all(|&alpha| alpha == 255), "{scene}");
        for size in [(1, 1), (3, 700), (2000, 1)] {
            assert_eq!(at(scene, size, 0.0).size(), size.into());
        }
    }
}

#[test]
fn the_nebula_is_as_bright_on_a_small_canvas_and_the_same_after_a_year() {
    let mean = |picture: &[u8]| picture.iter().map(|&value| f64::from(value)).sum::<f64>() / picture.len() as f64;
    let [small, large] = [(320, 180), (1280, 720)].map(|size| at("nebula", size, 5.0).to_rgb());
    assert!((20.0..100.0).contains(&mean(&large)) && (mean(&small) / mean(&large) - 1.0).abs() < 0.2);
    assert_eq!(small, at("nebula", (320, 180), 5.0 + 365.0 * 86_400.0).to_rgb());
}

#[test]
fn the_clocks_light_changes_every_row_in_every_frame_at_240_fps() {
    let [before, after] = [0.5, 0.5 + 1.0 / 240.0].map(|seconds| at("clock", (960, 60), seconds).to_rgb());
    assert!(before.chunks(960 * 3).zip(after.chunks(960 * 3)).all(|(before, after)| before != after));
}

#[test]
fn the_test_card_has_exact_bars_and_one_pixel_checks() {
    let card = first_frame("testcard");
    let bars =
        [[255, 255, 255], [255, 255, 0], [0, 255, 255], [0, 255, 0], [255, 0, 255], [255, 0, 0], [0, 0, 255], [0; 3]];
    for (index, bar) in (0..).zip(bars) {
        assert_eq!(pixel(&card, 330 + 180 * index, 200)[..3], bar);
    }
    assert_eq!([(700, 800), (701, 800), (700, 801), (701, 801)].map(|(x, y)| pixel(&card, x, y)[0]), [0, 255, 255, 0]);
}

#[test]
fn generated_frames_of_a_shader_beat_its_enlarged_candidates_at_any_size() {
    use framefan::Smoothing::{Auto, Blend, Candidate, Off};
    let folder = folder();
    let pattern = "smoothstep(-.1, .1, sin(.3 * p.x + 18. * iTime) * sin(.23 * p.y))";
    std::fs::write(
        folder.path().join("a.glsl"),
        format!("void mainImage(out vec4 c, vec2 q) {{ vec2 p = q / iResolution.y * 90.; c += .2 + .6 * {pattern}; }}"),
    )
    .unwrap();
    let third = |size: (u32, u32), method, every| {
        let settings = Settings::new().canvas(Size::from(size)).smoothing(method).main_every(every).blend(1.0, 0.0);
        let mut renderer = renderer(folder.path().join("a.glsl"), settings);
        std::iter::repeat_with(|| renderer.next_frame().unwrap()).nth(2).unwrap().to_rgb()
    };
    let truth = third((160, 90), Off, 1);
    let error = |method| {
        third((160, 90), method, 4).iter().zip(&truth).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum::<u64>()
    };
    let [auto, candidate, enlarged] = [Auto, Candidate, Blend].map(error);
    assert!(auto < enlarged && candidate < enlarged, "{auto} {candidate} {enlarged}");
    for size in [(1, 1), (3, 77), (131, 2)] {
        assert_eq!(third(size, Auto, 4).len(), third(size, Candidate, 4).len());
    }
}
