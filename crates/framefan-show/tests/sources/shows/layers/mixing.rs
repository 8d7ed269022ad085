use super::*;
use framefan::{BlendMode, Fit};
use framefan_show::Options;
use proptest::{prelude::*, test_runner::RngSeed};

#[test]
fn a_layer_lies_exactly_in_its_rect_with_its_crop_fit_and_turn() {
    let folder = ShowFolder::with_halves();
    let places = [(15, 16), (16, 16), (31, 16), (32, 16), (47, 16), (48, 16), (20, 7), (20, 8), (30, 23), (30, 24)];
    for (keys, expected) in [
        ("fit = 'fit'", [CLEAR, RED, RED, BLUE, BLUE, CLEAR, CLEAR, RED, RED, CLEAR]),
        ("fit = 'stretch'", [CLEAR, RED, RED, BLUE, BLUE, CLEAR, RED, RED, RED, RED]),
        ("fit = 'fill', crop = [8, 0, 8, 8]", [CLEAR, BLUE, BLUE, BLUE, BLUE, CLEAR, BLUE, BLUE, BLUE, BLUE]),
        ("fit = '1:1'", [CLEAR, CLEAR, RED, BLUE, CLEAR, CLEAR, CLEAR, CLEAR, CLEAR, CLEAR]),
        ("rotate = 180", [CLEAR, BLUE, BLUE, RED, RED, CLEAR, CLEAR, BLUE, BLUE, CLEAR]),
    ] {
        let found =
            next(&mut folder.stack(&format!("{{ source = 'halves.png', rect = [16, 0, 32, 32], {keys} }}")), places);
        // A turned picture is read between its pixels, which softens the line between its halves.
        let is_soft =
            |index: usize| keys.contains("rotate") && (30..=32).contains(&places[index].0) && expected[index] != CLEAR;
        assert!((0..places.len()).all(|index| found[index] == expected[index] || is_soft(index)), "{keys}: {found:?}");
    }
    let mut turned = folder.stack("{ source = 'halves.png', rect = [24, 12, 16, 8], rotate = 90 }");
    assert_eq!(
        next(&mut turned, [(28, 8), (35, 15), (28, 16), (35, 23), (27, 12), (30, 24)]),
        [RED, RED, BLUE, BLUE, CLEAR, CLEAR]
    );
}

#[test]
fn opacity_modes_and_masks_mix_in_linear_light() {
    let folder = ShowFolder::with_halves();
    let grey = 0.215_86;
    for (keys, light) in [
        ("source = 'white.png', opacity = 0.5", 0.5 + grey / 2.0),
        ("source = 'color:#ffffff80'", 0.502 + grey * 0.498),
        ("source = 'color:#808080', mode = 'add'", 2.0 * grey),
        ("source = 'color:#808080', mode = 'multiply'", grey * grey),
        ("source = 'color:#808080', mode = 'Screen'", 2.0 * grey - grey * grey),
        ("source = 'white.png', mask = 'color:#808080'", 0.502 + grey * 0.498),
        ("source = 'white.png', mask = 'color:#ffffff00'", grey),
    ] {
        let [found] = next(&mut folder.stack(&format!("{{ source = 'color:#808080' }}, {{ {keys} }}")), [(32, 16)]);
        assert_near(found, [encoded(light), encoded(light), encoded(light), 255], 1, keys);
    }
}

#[test]
fn effects_work_in_turn_on_a_layer_and_on_a_whole_source() {
    let folder = ShowFolder::with_halves();
    let [gain, swap] = [("gain.fs", GAIN), ("swap.glsl", SWAP)].map(|(name, text)| folder.write(name, text));
    let effects = "effects = [{ source = 'gain.fs', set = { gain = 0.5 } }, 'swap.glsl']";
    let mut layered = folder.stack(&format!("{{ name = 'film', source = 'halves.png', {effects} }}"));
    let options = Options::new().effect(&gain).effect(swap).set("gain.gain", "0.5");
    let whole = options.open(folder.0.path().join("halves.png")).unwrap();
    let mut whole = Renderer::new(&GPU, whole, tenths().canvas(Size::new(64, 32))).unwrap();
    for (renderer, name) in [(&mut layered, "film.gain.gain"), (&mut whole, "gain.gain")] {
        let [left, right] = next(renderer, [(8, 16), (56, 16)]);
        assert_near(left, [0, 0, 128, 255], 1, name);
        assert_near(right, [128, 0, 0, 255], 1, name);
        renderer.send(Command::set(name, 1)).unwrap();
        assert_eq!(next(renderer, [(8, 16)]), [BLUE]);
    }
    let generator = Options::new().effect(folder.0.path().join("gauge.wgsl")).open("clock");
    assert!(generator.unwrap_err().to_string().contains("it is no effect"));
}

#[test]
fn a_show_and_a_shader_are_layers_with_their_own_state() {
    let folder = ShowFolder::new();
    folder.write(
        "inner.toml",
        "version = 2\ncanvas = '8x8'\nclips.a.layers = [{ name = 'dot', source = 'color:#00ff00' }]",
    );
    let mut renderer = folder.stack(
        "{ name = 'gauge', source = 'gauge.wgsl', set = { level = 1 }, fit = 'stretch' }, { name = 'inner', source = 'inner.toml' }",
    );
    assert_eq!(next(&mut renderer, [(2, 16), (32, 16)]), [RED, GREEN]);
    renderer.send(Command::set("inner.dot.opacity", 0)).unwrap();
    renderer.send(Command::set("gauge.level", 0)).unwrap();
    assert_near(next(&mut renderer, [(32, 16)])[0], [0, encoded(0.01), 0, 255], 1, "below the inner show");
}

#[test]
fn the_examples_play_with_no_files_of_the_users() {
    for name in ["control-room.toml", "lobby.toml"] {
        let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples/shows").join(name);
        let mut renderer = renderer(path, tenths().canvas(Size::new(320, 180)));
        renderer.seek(Duration::from_secs(12));
        let frame = renderer.next_frame().unwrap().to_rgba();
        assert!(frame.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 255), "{name}");
        assert_eq!(renderer.state().health.problems().count(), 0, "{name}");
    }
}

fn any_layer() -> impl Strategy<Value = Layer> {
    let sources = prop::sample::select(vec!["ramp.png", "veil.png", "color:#4080c0"]);
    let modes = prop::sample::select(vec![
        BlendMode::Normal,
        BlendMode::Normal,
        BlendMode::Add,
        BlendMode::Multiply,
        BlendMode::Screen,
    ]);
    let fits = prop::sample::select(vec![Fit::Fit, Fit::Fill, Fit::Stretch, Fit::OneToOne]);
    let turns = prop::sample::select(vec![0.0, 0.0, 0.0, 90.0, 17.0]);
    (sources, any_rect(), modes, fits, turns, 0..3u8, 0..6u8).prop_map(
        |(source, rect, mode, fit, turn, faint, other)| {
            let mut layer = Layer::new(source).rect(rect).opacity(if faint == 0 { 0.6 } else { 1.0 });
            layer.mode = Some(mode);
            layer.fit = Some(fit);
            layer.rotate = Some(turn);
            layer.mask = (other == 0).then(|| "veil.png".to_owned());
            layer.crop = (other == 1).then_some([3.0, 2.0, 20.0, 0.0]);
            layer
        },
    )
}

fn any_rect() -> impl Strategy<Value = [f64; 4]> {
    (-10..50, -10..25, 8..70, 8..40, prop::sample::select(vec![0.0, 0.0, 0.3f64])).prop_map(
        |(x, y, width, height, part): (i32, i32, i32, i32, f64)| {
            [f64::from(x) + part, y.into(), width.into(), height.into()]
        },
    )
}

fn play(layers: &[Layer], settings: Settings) -> Renderer {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
        let ramp = |x: u32, y: u32, alpha: u32| [90 + 2 * x, 200 - 3 * y, 120, alpha].map(|value| value as u8).into();
        image::RgbaImage::from_fn(32, 16, |x, y| ramp(x, y, 255)).save(folder.join("ramp.png")).unwrap();
        image::RgbaImage::from_fn(32, 16, |x, y| ramp(y, x, 100 + 2 * x)).save(folder.join("veil.png")).unwrap();
        folder
    });
    let named = layers.iter().zip(0..).map(|(layer, index)| layer.clone().name(format!("l{index}")));
    let layers = [Layer::new("color:#607080")].into_iter().chain(named);
    let mut show = Show::new().canvas((64, 32)).clip("a", Clip::from_layers(layers));
    show.folder.clone_from(&FOLDER);
    Renderer::new(&GPU, show.play().unwrap(), settings).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 24, max_shrink_iters: 60, ..Default::default() })]

    /// Deep colour is mixed by the GPU's pass even on a software adapter.
    #[test]
    fn both_ways_of_mixing_agree(layers in prop::collection::vec(any_layer(), 1..4)) {
        let [plain, deep] = [false, true].map(|deep| play(&layers, Settings::new().deep_color(deep)).next_frame().unwrap().to_rgb());
        let worst = plain.iter().zip(deep).map(|(a, b)| a.abs_diff(b)).max();
        prop_assert!(worst <= Some(4), "{worst:?}");
    }

    #[test]
    fn painting_only_what_changed_gives_the_whole_picture(
        mut layers in prop::collection::vec(any_layer(), 3),
        moves in prop::collection::vec((0..3usize, any_rect(), any::<bool>()), 5),
    ) {
        let mut playing = play(&layers, Settings::new());
        for (index, rect, is_shown) in moves {
            playing.next_frame().unwrap();
            playing.send(Command::set(format!("l{index}.rect"), rect.map(|part| part.to_string()).join(","))).unwrap();
            playing.send(Command::set(format!("l{index}.opacity"), u8::from(is_shown))).unwrap();
            layers[index] = layers[index].clone().rect(rect).opacity(is_shown.into());
        }
        prop_assert!(playing.next_frame().unwrap().to_rgba() == play(&layers, Settings::new()).next_frame().unwrap().to_rgba());
    }
}
