use super::*;
use framefan::{Engine, Output};
use framefan_show::timeline::{Destination, Placement, Show};

/// What each output of the show displays, at its own size or else its natural one.
pub(super) fn pictures(path: &std::path::Path) -> Vec<(Placement, Pixels)> {
    let show = Show::load(path).unwrap();
    let engine = Engine::start(&GPU, show.play().unwrap(), Settings::new()).unwrap();
    let look = |placement: Placement| {
        let (sender, pictures) = std::sync::mpsc::channel();
        let own = if let Destination::Window { size, .. } = placement.destination { size } else { None };
        let size = own.unwrap_or(placement.mapping.size(show.canvas.unwrap()));
        let output = Output::callback(size, move |picture| sender.send(picture).unwrap_or(()));
        engine
            .add(output.fit(placement.fit).mapping(placement.mapping).calibration(placement.calibration.clone()))
            .unwrap();
        // The first may be from before the show's first frame.
        (placement, pictures.iter().find(|picture| picture.to_rgb().iter().any(|&value| value > 0)).unwrap())
    };
    show.placements().unwrap().into_iter().map(look).collect()
}

#[test]
fn a_grid_hides_the_pixels_behind_its_bezels() {
    let folder = ShowFolder::new();
    let coordinates = image::RgbImage::from_fn(34, 22, |x, y| [x as u8, y as u8, 99].into());
    coordinates.save(folder.0.path().join("xy.png")).unwrap();
    let text = "version = 1\ncanvas = '34x22'\nclips.a.source = 'xy.png'\noutputs = [{ name = 'wall', grid = '3x2', bezel = 2 }]";
    let cells = pictures(&folder.write("wall.toml", text));
    assert_eq!(cells.len(), 6);
    for (placement, picture) in cells {
        let Destination::Window { cell: [column, row], .. } = placement.destination else { panic!("{placement:?}") };
        assert_eq!(placement.name, format!("wall {},{}", column + 1, row + 1));
        let part = image::imageops::crop_imm(&coordinates, 12 * column, 12 * row, 10, 10).to_image();
        assert_eq!(picture.to_rgb(), part.into_raw(), "{}", placement.name);
    }
}

#[test]
fn overlapping_outputs_sum_flat_in_linear_light() {
    let folder = ShowFolder::new();
    let light = |level: u8| match f64::from(level) / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    };
    for outputs in [
        "{ grid = '2x1', overlap = 40 }",
        "{ crop = [0, 0, 100, 80], blend.right = 40 }, { crop = [60, 0, 100, 80], blend.left = 40 }",
    ] {
        let text = format!("version = 1\ncanvas = '160x80'\nclips.a.source = 'white.png'\noutputs = [{outputs}]");
        let halves = pictures(&folder.write("blend.toml", &text));
        for x in 60..100 {
            let [left, right] = [(0, x), (1, x - 60)].map(|(half, x)| light(halves[half].1.to_rgb()[3 * (4000 + x)]));
            assert!((left + right - 1.0).abs() < 0.01 && (left > right) == (x < 80), "{x}: {left} + {right}");
        }
    }
}
