//! Meshes, masks, blends and colour tables, on both routes.

use super::*;
use framefan::{Calibration, Command, Fit, Lut, Mapping, Mask, Mesh, Pattern, Settings};

/// An engine with a bitmap output `left` and a texture output `right`, which are set up alike.
struct Projectors {
    engine: Engine,
    ids: [framefan::OutputId; 2],
    latest: std::sync::Arc<std::sync::Mutex<Option<Pixels>>>,
    onto: wgpu::Texture,
}

impl Projectors {
    fn new(picture: &Pixels, size: Size, mapping: Mapping, calibration: &Calibration) -> Self {
        let engine = Engine::start(&GPU, showing(picture), Settings::new()).unwrap();
        let (onto, latest) = (texture(size), std::sync::Arc::<std::sync::Mutex<_>>::default());
        let ours = latest.clone();
        let callback = Output::callback(size, move |pixels| *ours.lock().unwrap() = Some(pixels));
        let ids = [Output::texture(onto.clone()).name("right"), callback.name("left")].map(|output| {
            engine.add(output.fit(Fit::Stretch).mapping(mapping).calibration(calibration.clone())).unwrap()
        });
        eventually(|| latest.lock().unwrap().is_some());
        Self { engine, ids, latest, onto }
    }

    fn left(&self) -> Vec<u8> {
        self.latest.lock().unwrap().as_ref().unwrap().to_rgb()
    }

    fn right(&self) -> Vec<u8> {
        read_back(&self.onto).to_rgb()
    }
}

/// What both routes show, at the size of the crop.
fn mapped(picture: &Pixels, mapping: Mapping, calibration: Calibration) -> Vec<u8> {
    let projectors = Projectors::new(picture, mapping.size(picture.size()), mapping, &calibration);
    assert_eq!(projectors.left(), projectors.right());
    projectors.left()
}

fn shown(picture: &Pixels, calibration: Calibration) -> Vec<u8> {
    mapped(picture, Mapping::new(), calibration)
}

fn plain(size: (u32, u32), level: u8) -> Pixels {
    painted(size, |_, _| [level, level, level, 255])
}

/// Every level of each channel, and neighbours that differ a lot.
fn colours() -> Pixels {
    painted((64, 32), |x, y| [(x + 64 * y) as u8, (x * 37 + y * 11) as u8, (x * 101 + y * 59) as u8, 255])
}

fn cube(header: &str, side: usize, entry: impl Fn([f64; 3]) -> [f64; 3]) -> Lut {
    let line = |index: usize| {
        let [red, green, blue] =
            entry([1, side, side * side].map(|step| (index / step % side) as f64 / (side - 1) as f64));
        format!("{red} {green} {blue}\n")
    };
    format!("LUT_3D_SIZE {side}\n{header}\n{}", (0..side.pow(3)).map(line).collect::<String>()).parse().unwrap()
}

fn each_colour(picture: &Pixels, change: impl Fn([f64; 3]) -> [f64; 3]) -> Vec<u8> {
    let changed =
        |rgb: &[u8; 3]| change(rgb.map(|level| f64::from(level) / 255.0)).map(|part| (part * 255.0).round() as u8);
    picture.to_rgb().as_chunks().0.iter().flat_map(changed).collect()
}

#[test]
fn a_flat_mesh_and_a_neutral_lut_keep_every_byte() {
    let picture = colours();
    let flat: Vec<_> = (0..12).map(|index| [f64::from(index % 4) / 3.0, f64::from(index / 4) / 2.0]).collect();
    let grid = Calibration::new().mesh(Mesh::grid((4, 3), flat).unwrap()).lut(cube("", 17, |colour| colour));
    let bourke: Mesh = "2\n2 2\n-2 -1 0 0 1\n2 -1 1 0 1\n-2 1 0 1 1\n2 1 1 1 1".parse().unwrap();
    for calibration in [grid.clone(), grid.blend_gamma(2.2).white_point(6500.0), Calibration::new().mesh(bourke)] {
        assert_eq!(worst_difference(&shown(&picture, calibration.clone()), &picture.to_rgb()), 0, "{calibration:?}");
    }
    let turned = Mapping::new().crop(0.25, 0.25, 0.5, 0.75).rotate(90).mirror(true);
    let [with, without] =
        [Calibration::new().blend_gamma(2.4), Calibration::new()].map(|own| mapped(&picture, turned, own));
    assert_eq!(with, without);
}

#[test]
fn three_control_points_bend_an_edge_into_a_parabola() {
    let bowed = [[0.0, 0.0], [0.5, 0.4], [1.0, 0.0], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0]];
    let lit = shown(&plain((200, 100), 255), Calibration::new().mesh(Mesh::grid((3, 2), bowed).unwrap()));
    for x in (5..200).step_by(10) {
        let dark = (0..100).filter(|y| lit[(y * 200 + x) * 3] < 188).count() as f64;
        let share = (x as f64 + 0.5) / 200.0;
        assert!((dark - 160.0 * share * (1.0 - share)).abs() < 0.7, "{dark} at {x}");
    }
}

#[test]
fn a_warp_file_counts_upwards_dims_its_nodes_and_leaves_unused_ones_out() {
    let quarters = painted((40, 20), |x, y| [(x / 20 * 200) as u8, (y / 10 * 200) as u8, 100, 255]);
    // The picture goes into the upper left quarter at half its level, and the third column is not used.
    let text =
        "\u{feff}2\r\n3 2\r\n-2 0 0 0 .5\r\n0 0 1 0 .5\r\n2 0 1 0 -1\r\n-2 1 0 1 .5\r\n0\t1 1 1 .5\r\n2 1 1.5 1 1\r\n";
    let lit = shown(&quarters, Calibration::new().mesh(text.parse::<Mesh>().unwrap()));
    let at = |(x, y): (usize, usize)| &lit[(y * 40 + x) * 3..][..3];
    assert!(worst_difference(&[at((3, 2)), at((16, 2)), at((3, 7))].concat(), &[0, 0, 48, 99, 0, 48, 0, 99, 48]) <= 2);
    assert_eq!([(25, 5), (10, 15)].map(at), [[0; 3]; 2]);
}

#[test]
fn a_polar_mesh_is_closed() {
    let node = |(ring, spoke): (u32, u32)| {
        let (y, x) = (f64::from(spoke) * std::f64::consts::TAU / 8.0).sin_cos();
        let [x, y] = [x, y].map(|part| part * f64::from(ring) / 2.0);
        format!("{x} {y} {} {} 1\n", 0.5 + x / 2.0, 0.5 + y / 2.0)
    };
    let by_rings = format!("1\n8 3\n{}", (0..24).map(|index| node((index / 8, index % 8))).collect::<String>());
    let by_spokes = format!("1\n3 8\n{}", (0..24).map(|index| node((index % 3, index / 3))).collect::<String>());
    for text in [by_rings, by_spokes] {
        let lit = shown(&plain((40, 40), 255), Calibration::new().mesh(text.parse::<Mesh>().unwrap()));
        assert_eq!([(32, 15), (32, 25), (8, 25), (1, 1)].map(|(x, y)| lit[(y * 40 + x) * 3]), [255, 255, 255, 0]);
    }
}

#[test]
fn a_cube_is_interpolated_in_tetrahedra() {
    // Between the corners of one cell, only tetrahedra give the least and the greatest channel.
    let extremes = |[red, green, blue]: [f64; 3]| [red.min(green).min(blue), red.max(green).max(blue), 1.0 - red];
    let picture = colours();
    for side in [2, 33] {
        let lit = shown(&picture, Calibration::new().lut(cube("TITLE \"a # b\"", side, extremes)));
        assert!(worst_difference(&lit, &each_colour(&picture, extremes)) <= 1, "{side}");
    }
}

#[test]
fn curves_domains_and_shapers_are_obeyed() {
    type Change = fn([f64; 3]) -> [f64; 3];
    let parsed = |text: &str| text.parse::<Lut>().unwrap();
    let swap = "0 0 0\n0 1 0\n1 0 0\n1 1 0\n0 0 1\n0 1 1\n1 0 1\n1 1 1";
    let cases: [(Lut, Change); 5] = [
        (parsed("# a\rlut_1d_size 3\r0 1 0\r0 .5 1\r1 0 1\r"), |[r, g, b]| {
            [(2.0 * r - 1.0).max(0.0), 1.0 - g, (2.0 * b).min(1.0)]
        }),
        (cube("DOMAIN_MIN 0 0 -1\nDOMAIN_MAX 2 1 1", 3, |colour| colour), |[r, g, b]| [r / 2.0, g, 0.5 + b / 2.0]),
        (
            parsed(&format!(
                "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\n0 0 0\n2 1 2\n{swap}"
            )),
            |[r, g, b]| [g / 2.0, r, b],
        ),
        (cube("LUT_IN_VIDEO_RANGE", 2, |colour| colour), |colour| colour.map(|part| (64.0 + 876.0 * part) / 1023.0)),
        (cube("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE", 2, |colour| colour), |colour| colour),
    ];
    let picture = colours();
    for (index, (lut, change)) in cases.into_iter().enumerate() {
        assert!(
            worst_difference(&shown(&picture, Calibration::new().lut(lut)), &each_colour(&picture, change)) <= 1,
            "{index}"
        );
    }
}

#[test]
fn blends_add_up_for_a_projectors_gamma_and_its_black() {
    // Its black is what a signal of 0.1 would add.
    let emitted = |level: u8| (f64::from(level) / 255.0).powf(2.6) + 0.1_f64.powf(2.6);
    for level in [255, 128, 0] {
        let [left, right] = [(0.0, 0.0, 1.0 / 3.0), (0.4, 1.0 / 3.0, 0.0)].map(|(from, left, right)| {
            let mapping = Mapping::new().crop(from, 0.0, 0.6, 1.0).blend(left, 0.0, right, 0.0);
            mapped(&plain((500, 2), level), mapping, Calibration::new().blend_gamma(2.6).black_lift(0.1))
        });
        let alone = emitted(left[100 * 3]);
        assert_eq!(left[100 * 3], right[200 * 3]);
        for x in 200..300 {
            let sum = (emitted(left[x * 3]) + emitted(right[(x - 200) * 3])) / alone;
            assert!((sum - 1.0).abs() < 0.03, "{sum} at {x} of {level}");
        }
    }
}

#[test]
fn masks_lie_on_the_outputs_own_pixels() {
    let notched = [[0.0, 0.0], [0.5, 0.0], [0.5, 0.5], [1.0, 0.5], [1.0, 1.0], [0.0, 1.0]];
    let image = Mask::image((64, 32), |x, y| [f32::from(x < 32 || y >= 16); 3]).unwrap();
    let mirrored = mapped(&colours(), Mapping::new().mirror(true), Calibration::new());
    let is_lit = |index: usize| index / 3 % 64 < 32 || index / 3 / 64 >= 16;
    let expected: Vec<_> = (0..).zip(mirrored).map(|(index, level)| level * u8::from(is_lit(index))).collect();
    for mask in [Mask::polygon(notched).unwrap(), image] {
        assert_eq!(mapped(&colours(), Mapping::new().mirror(true), Calibration::new().mask(mask)), expected);
    }
}

#[test]
fn brightness_and_the_white_point_act_on_light() {
    let white = |calibration| shown(&plain((2, 2), 255), calibration)[..3].to_vec();
    assert!(worst_difference(&white(Calibration::new().brightness(0.5).gains([1.0, 0.5, 0.0])), &[188, 137, 0]) <= 1);
    let [warm, cold] = [3200.0, 9300.0].map(|kelvin| white(Calibration::new().white_point(kelvin)));
    assert!(worst_difference(&warm, &[255, 194, 123]) <= 4 && cold[2] == 255 && cold[0] < cold[1], "{warm:?} {cold:?}");
}

#[test]
fn the_grids_of_neighbours_coincide() {
    let [left, right] = [0.0, 0.4].map(|from| {
        mapped(
            &plain((400, 240), 9),
            Mapping::new().crop(from, 0.0, 0.6, 1.0),
            Calibration::new().pattern(Pattern::Grid),
        )
    });
    let overlap = |pixels: &[u8], from: usize| {
        pixels.chunks(240 * 3).flat_map(|row| &row[from * 3..][..80 * 3]).copied().collect::<Vec<_>>()
    };
    assert!(worst_difference(&overlap(&left, 160), &overlap(&right, 0)) <= 2);
    assert_eq!([19, 30].map(|x| left[(10 * 240 + x) * 3]), [255, 0]);
}

#[test]
fn commands_adjust_one_output_even_in_a_pause_until_its_owner_changes_the_same() {
    let projectors = Projectors::new(&plain((8, 8), 255), Size::new(8, 8), Mapping::new(), &Calibration::new());
    let Projectors { engine, ids: [right, _], .. } = &projectors;
    let adjust = |setting, value| engine.send(Command::adjust(setting, value)).unwrap();
    engine.send(Command::pause(true)).unwrap();
    adjust("Right.pattern", "Green");
    adjust("brightness", "0.2159");
    eventually(|| projectors.left()[..3] == [128; 3] && projectors.right()[..3] == [0, 128, 0]);
    adjust("left.mesh", "3x2");
    (1..=2).for_each(|row| engine.send(Command::adjust("left.point", format!("3, {row}, 0.75, {}", row - 1))).unwrap());
    eventually(|| projectors.left()[34 * 3] == 128 && projectors.left()[39 * 3] == 0);

    engine.set_calibration(*right, Calibration::new().brightness(0.5)).unwrap();
    eventually(|| worst_difference(&projectors.right()[..3], &[0, 188, 0]) <= 1);
    let (adjusted, told) = (projectors.left(), engine.state().adjustments);
    adjust("left.reset", "");
    eventually(|| projectors.left() == [255; 8 * 8 * 3]);
    assert_eq!(engine.state().adjustments.len(), 1);
    told.iter().for_each(|own| engine.send(Command::adjust(&own.name, &own.value).output(&own.output)).unwrap());
    eventually(|| projectors.left() == adjusted);

    for (setting, value, cause) in [
        ("wing.brightness", "1", "has left, right"),
        ("left.gamma", "2", "there is corners"),
        ("left.brightness", "2", "from 0 to 1"),
        ("left.brightness", "nan", "takes a number"),
        ("left.white_point", "100", "kelvin"),
        ("left.corner", "1, 2, 2", "convex"),
        ("left.point", "4, 1, 0, 0", "mesh of 3x2"),
        ("right.point", "1, 1, 0, 0", "no control points"),
        ("left.mesh", "4000000000x4000000000", "2 to 33"),
        ("left.mask", "0, 0, 1920, 0, 0, 1080", "not pixels"),
        ("left.blend", "9, 0, 0, 0", "edge blend"),
    ] {
        let error = engine.send(Command::adjust(setting, value)).unwrap_err().to_string();
        assert!(error.contains(cause), "{setting}: {error}");
    }
    assert_eq!(engine.state().adjustments.len(), told.len());
}

#[test]
fn adjustments_outlast_an_output_that_closes_and_can_be_changed_meanwhile() {
    let projectors = Projectors::new(&plain((8, 8), 255), Size::new(8, 8), Mapping::new(), &Calibration::new());
    let Projectors { engine, ids: [right, _], onto, .. } = &projectors;
    let adjust = |setting, value| engine.send(Command::adjust(setting, value)).unwrap();
    adjust("pattern", "red");
    adjust("right.brightness", "0");
    adjust("right.white_point", "1 0 1");
    adjust("right.corner", "3 0.9 1");
    engine.remove(*right).unwrap();
    adjust("pattern", "off");
    engine.add(Output::texture(onto.clone()).name("right").calibration(Calibration::new().brightness(0.2159))).unwrap();
    eventually(|| projectors.right()[9 * 3..][..3] == [128, 0, 128]);
    let corners = engine.state().adjustments.iter().find(|own| own.name == "corners").map(|own| own.value.clone());
    assert_eq!(corners.unwrap(), "[[0.0, 0.0], [1.0, 0.0], [0.9, 1.0], [0.0, 1.0]]");
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    for (text, cause) in [
        ("", "line 1: LUT_1D_SIZE or LUT_3D_SIZE"),
        ("\nLUT_3D_SIZE 4000", "line 2: LUT_3D_SIZE is a whole number from 2 to 129"),
        ("LUT_1D_SIZE 2\n0 0 0\n\n0,5 1 1", "line 4: expected three numbers"),
        ("LUT_1D_SIZE 2\n0 0 0\nnan 1 1", "line 3: expected"),
        ("LUT_3D_SIZE 2\r\n0 0 0\r\n", "line 2: the file ends after 1 of 8"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1", "line 4: the header promises 2"),
        ("LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1", "line 2: the header's least"),
        ("<html>", "line 1: '<html>' is no keyword"),
    ] {
        let error = text.parse::<Lut>().unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
    for (text, cause) in [
        ("3\n2 2", "line 1: a warp file begins"),
        ("2\n60000 60000", "line 2: this kind of mesh has 2 to 512"),
        ("2\n2 2\n0 0 0 0", "line 3: expected five numbers"),
        ("2\n2 2\n0 0 0 0 1", "line 3: the file ends after 1 of 4"),
        (&format!("2\n2 2\n{}", "0 0 0 0 -1\n".repeat(4)), "the mesh has no three"),
    ] {
        let error = text.parse::<Mesh>().unwrap_err().to_string();
        assert!(error.starts_with(cause), "{error}");
    }
}
