use super::*;
use framefan::{Engine, Fit, Mapping, Settings};

/// What an output of `size` shows, on the bitmap route and on the GPU route.
fn mapped(picture: &Pixels, size: (u32, u32), fit: Fit, mapping: Mapping) -> [Vec<u8>; 2] {
    let engine = Engine::start(&GPU, showing(picture), Settings::new()).unwrap();
    let onto = texture(size);
    let (sender, pictures) = channel();
    engine.add(Output::texture(onto.clone()).fit(fit).mapping(mapping)).unwrap();
    let callback = Output::callback(size, move |pixels| sender.send(pixels).unwrap_or(()));
    engine.add(callback.fit(fit).mapping(mapping)).unwrap();
    [pictures.recv_timeout(PATIENCE).unwrap().to_rgb(), read_back(&onto).to_rgb()]
}

fn colour(x: u32, y: u32) -> [u8; 4] {
    [(x * 6) as u8, (y * 8) as u8, ((x + y) % 2 * 255) as u8, 255]
}

#[test]
fn crops_turns_and_mirrors_keep_every_byte() {
    let picture = painted((40, 30), colour);
    let crop = Mapping::new().crop(0.25, 0.2, 0.5, 0.4);
    type Place = fn(u32, u32) -> (u32, u32);
    let cases: [(Mapping, (u32, u32), Place); 6] = [
        (crop, (20, 12), |x, y| (x, y)),
        (crop.mirror(true), (20, 12), |x, y| (19 - x, y)),
        (crop.rotate(90), (12, 20), |x, y| (y, 11 - x)),
        (crop.rotate(180), (20, 12), |x, y| (19 - x, 11 - y)),
        (crop.rotate(-90), (12, 20), |x, y| (19 - y, x)),
        (crop.rotate(90).mirror(true), (12, 20), |x, y| (y, x)),
    ];
    for (mapping, size, place) in cases {
        let expected = painted(size, |x, y| colour(10 + place(x, y).0, 6 + place(x, y).1)).to_rgb();
        assert!(mapped(&picture, size, Fit::Fit, mapping).iter().all(|shown| *shown == expected), "{mapping:?}");
    }
}

#[test]
fn two_blended_crops_sum_flat_in_linear_light() {
    let light = |value: u8| match f64::from(value) / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    };
    for level in [255, 200] {
        let picture = painted((500, 8), |_, _| [level, level, level, 255]);
        let [left, right] = [(0.0, 0.0, 1.0 / 3.0), (0.4, 1.0 / 3.0, 0.0)].map(|(from, left, right)| {
            let mapping = Mapping::new().crop(from, 0.0, 0.6, 1.0).blend(left, 0.0, right, 0.0);
            mapped(&picture, (300, 8), Fit::Fit, mapping)[0].clone()
        });
        assert!(left[250 * 3] < level - 30 && left[199 * 3] == level);
        for x in 200..300 {
            let sum = (light(left[x * 3]) + light(right[(x - 200) * 3])) / light(level);
            assert!((sum - 1.0).abs() < 0.01, "{sum} at {x} of {level}");
        }
    }
}

#[test]
fn corners_pull_the_picture_in_perspective() {
    let quarters = painted((100, 100), |x, y| [(x / 50 * 255) as u8, (y / 50 * 255) as u8, 99, 255]);
    let keystone = Mapping::new().corners([[0.25, 0.0], [0.75, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    for shown in mapped(&quarters, (120, 120), Fit::Stretch, keystone) {
        let at = |x: usize, y: usize| &shown[(y * 120 + x) * 3..][..3];
        // The diagonals cross a third of the way down, and that is where the middle belongs.
        assert_eq!(
            [at(57, 37), at(63, 37), at(57, 43), at(63, 43)],
            [[0, 0, 99], [255, 0, 99], [0, 255, 99], [255, 255, 99]]
        );
        assert_eq!([at(26, 2), at(32, 2), at(94, 2), at(2, 118)], [[0; 3], [0, 0, 99], [0; 3], [0, 255, 99]]);
    }
}

#[test]
fn a_mapping_that_cannot_be_shown_is_refused_by_name() {
    let plain = Mapping::new();
    for (mapping, cause) in [
        (plain.crop(0.5, 0.0, 0.6, 1.0), "inside the canvas"),
        (plain.crop(f64::NAN, 0.0, 0.5, 1.0), "inside the canvas"),
        (plain.blend(-0.1, 0.0, 0.0, 0.0), "edge blend"),
        (plain.rotate(45), "rotation"),
        (plain.corners([[0.0, 0.0], [1920.0, 0.0], [1920.0, 1080.0], [0.0, 1080.0]]), "not pixels"),
        (plain.corners([[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]), "convex"),
    ] {
        assert!(mapping.check().unwrap_err().to_string().contains(cause), "{mapping:?}");
    }
}
