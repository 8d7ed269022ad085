use super::*;
use framefan::{Engine, Fit, Matrix, Renderer, Settings, Siting, Subsampling, YuvFormat};
use proptest::{prelude::*, test_runner::RngSeed};

/// The picture at `size`, as RGB, by the bitmap route and by the GPU route.
pub(crate) fn by_both_routes(pixels: &Pixels, size: impl Into<Size>, fit: Fit) -> [Vec<u8>; 2] {
    routes_of(showing(pixels), Settings::new(), size, fit)
}

pub(crate) fn routes_of(source: impl Source, settings: Settings, size: impl Into<Size>, fit: Fit) -> [Vec<u8>; 2] {
    let size = size.into();
    let (sender, pictures) = channel();
    let engine = Engine::start(&GPU, source, settings).unwrap();
    let texture = texture(size);
    engine.add(Output::texture(texture.clone()).fit(fit)).unwrap();
    engine.add(Output::callback(size, move |pixels| sender.send(pixels).unwrap_or(())).fit(fit)).unwrap();
    let bitmap = pictures.recv_timeout(PATIENCE).unwrap();
    drop(engine);
    [bitmap.to_rgb(), read_back(&texture).to_rgb()]
}

#[test]
fn a_checkerboard_arrives_byte_for_byte() {
    let board = checkerboard((97, 55));
    assert_eq!(by_both_routes(&board, (97, 55), Fit::Fit), [board.to_rgb(), board.to_rgb()]);
}

#[test]
fn a_window_two_pixels_too_large_gets_a_border_and_no_blur() {
    let inside = |x: u32, y: u32| (1..97).contains(&x) && (1..55).contains(&y);
    let expected =
        painted((98, 56), |x, y| if inside(x, y) && (x + y).is_multiple_of(2) { [255; 4] } else { [0; 4] }).to_rgb();
    for fit in [Fit::Fit, Fit::Fill, Fit::Stretch, Fit::OneToOne] {
        assert_eq!(by_both_routes(&checkerboard((96, 54)), (98, 56), fit), [expected.clone(), expected.clone()]);
    }
}

#[test]
fn whole_enlargements_repeat_pixels() {
    let expected = painted((90, 60), |x, y| if (x / 3 + y / 3) % 2 == 0 { [255; 4] } else { [0; 4] }).to_rgb();
    assert_eq!(by_both_routes(&checkerboard((30, 20)), (90, 60), Fit::Fit), [expected.clone(), expected]);
}

#[test]
fn shrinking_fine_stripes_gives_the_grey_of_half_the_light() {
    let stripes = painted((960, 120), |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    for width in [480, 301, 177, 71, 23] {
        for picture in by_both_routes(&stripes, (width, 9), Fit::Stretch) {
            let inner = &picture[3..(width as usize - 1) * 3];
            assert!(worst_difference(inner, &vec![188; inner.len()]) <= 8, "{width}: {inner:?}");
        }
    }
}

#[test]
fn halving_agrees_across_flat_and_busy_stretches_borders_and_crops() {
    let picture = painted((678, 12), |x, y| {
        if (x / 37 + y / 3) % 3 == 0 || x > 300 { [(x * y) as u8, x as u8, 9, 200] } else { [7, 99, 200, 255] }
    });
    for size in [(339, 6), (337, 5), (341, 8)] {
        let [bitmap, gpu] = by_both_routes(&picture, size, Fit::Fit);
        assert!(worst_difference(&bitmap, &gpu) <= 2, "{size:?}");
    }
}

#[test]
fn fit_leaves_bars_and_fill_crops() {
    let halves = painted((200, 100), |x, _| if (50..150).contains(&x) { [0, 255, 0, 255] } else { [255, 0, 0, 255] });
    let at = |picture: &[u8], x: usize, y: usize| picture[(y * 60 + x) * 3..][..3].to_vec();
    for picture in by_both_routes(&halves, (60, 60), Fit::Fit) {
        assert_eq!(
            [at(&picture, 30, 5), at(&picture, 2, 30), at(&picture, 30, 30)],
            [[0; 3], [255, 0, 0], [0, 255, 0]]
        );
    }
    for picture in by_both_routes(&halves, (60, 60), Fit::Fill) {
        assert_eq!([at(&picture, 30, 0), at(&picture, 2, 30)], [[0, 255, 0]; 2]);
    }
}

#[test]
fn transparent_pixels_lend_no_colour() {
    let sprite = painted((2, 2), |x, _| if x == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 0] });
    let mut renderer = Renderer::new(&GPU, showing(&sprite), Settings::new().canvas(Size::new(1, 1))).unwrap();
    assert!(worst_difference(&renderer.next_frame().unwrap().to_rgba(), &[255, 0, 0, 128]) <= 1);
}

fn noise(seed: u64, length: usize) -> impl Iterator<Item = u8> {
    (0..length as u64).map(move |index| ((index ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes() % 251) as u8)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn both_routes_scale_alike(
        from in (1..150u32, 1..90u32),
        to in (1..150u32, 1..90u32),
        fit in prop::sample::select(&[Fit::Fit, Fit::Fill, Fit::Stretch, Fit::OneToOne]),
        seed: u64,
    ) {
        let pixels = Pixels::from_rgba(from, noise(seed, (from.0 * from.1 * 4) as usize).collect()).unwrap();
        let [bitmap, gpu] = by_both_routes(&pixels, to, fit);
        prop_assert!(worst_difference(&bitmap, &gpu) <= 2);
    }

    #[test]
    fn both_routes_convert_video_alike(
        size in (1..70u32, 1..40u32),
        subsampling in prop::sample::select(&[Subsampling::Yuv420, Subsampling::Yuv422, Subsampling::Yuv444]),
        matrix in prop::sample::select(&[Matrix::Bt601, Matrix::Bt709, Matrix::Bt2020]),
        siting in prop::sample::select(&[Siting::Left, Siting::Center, Siting::TopLeft]),
        (full_range, ten_bit, seed) in any::<(bool, bool, u64)>(),
    ) {
        let format = YuvFormat::new(subsampling, matrix).full_range(full_range).ten_bit(ten_bit).siting(siting);
        let bytes = noise(seed, format.frame_bytes(size.into())).enumerate();
        let bytes = bytes.map(|(index, byte)| if ten_bit && index % 2 == 1 { byte % 4 } else { byte });
        let [bitmap, gpu] = by_both_routes(&Pixels::from_yuv(size, format, bytes.collect()).unwrap(), size, Fit::Fit);
        prop_assert!(worst_difference(&bitmap, &gpu) <= 1);
    }
}

#[test]
fn planes_with_padding_and_in_any_order_look_like_packed_ones() {
    let format = YuvFormat::new(Subsampling::Yuv420, Matrix::Bt709);
    let sample = |plane: usize, x: usize, y: usize| (40 + plane * 30 + x * 11 + y * 7) as u8;
    let sizes = [(6, 4), (3, 2), (3, 2)];
    let offsets = [101, 50, 3];
    let strides = [9, 3, 7];
    let mut packed = Vec::new();
    let mut padded = vec![255; 101 + 3 * 9 + 6];
    for (plane, (width, height)) in sizes.into_iter().enumerate() {
        for (x, y) in (0..width * height).map(|index| (index % width, index / width)) {
            packed.push(sample(plane, x, y));
            padded[offsets[plane] + y * strides[plane] + x] = sample(plane, x, y);
        }
    }
    let look = |pixels: Result<Pixels>| by_both_routes(&pixels.unwrap(), (6, 4), Fit::Fit);
    assert_eq!(
        look(Pixels::from_planes((6, 4), format, padded.clone(), offsets, strides)),
        look(Pixels::from_yuv((6, 4), format, packed))
    );
    for (offsets, strides) in
        [([102, 50, 3], strides), (offsets, [5, 3, 7]), ([usize::MAX; 3], strides), (offsets, [usize::MAX; 3])]
    {
        assert!(Pixels::from_planes((6, 4), format, padded.clone(), offsets, strides).is_err());
    }
}

#[test]
fn a_picture_that_stands_for_another_size_takes_its_shape_and_is_scaled_once() {
    let board = checkerboard((48, 27));
    let small = board.clone().standing_for((480, 270)).unwrap();
    let source = Scripted(Size::new(480, 270), move |_: &mut Step| Ok(Picture::Pixels(small.clone())));
    assert_eq!(routes_of(source, Settings::new(), (48, 27), Fit::Fit), [board.to_rgb(), board.to_rgb()]);

    let narrow = painted((40, 20), |_, _| [255; 4]).standing_for((20, 20)).unwrap();
    let pillars = painted((40, 20), |x, _| if (10..30).contains(&x) { [255; 4] } else { [0; 4] }).to_rgb();
    assert_eq!(by_both_routes(&narrow, (40, 20), Fit::Fit), [pillars.clone(), pillars]);
}

#[test]
fn a_source_is_told_the_largest_size_at_which_it_is_shown() {
    let (sender, sizes) = channel();
    let source = Scripted(Size::new(400, 200), move |step: &mut Step| {
        sender.send(step.shown_size()).ok();
        Ok(Picture::Unchanged)
    });
    let engine = Engine::start(&GPU, source, Settings::new()).unwrap();
    for (output, shown) in [((40, 90), (40, 20)), ((300, 50), (100, 50))] {
        engine.add(Output::callback(output, drop)).unwrap();
        eventually(|| sizes.try_iter().last() == Some(Some(shown.into())));
    }
}
