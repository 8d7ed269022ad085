use super::{
    pictures::{by_both_routes, routes_of},
    *,
};
use framefan::{
    Fit, Frame, Matrix, Primaries, Renderer, Settings, Siting, Smoothing, Subsampling, Transfer, YuvFormat,
};

fn hdr() -> YuvFormat {
    YuvFormat::new(Subsampling::Yuv444, Matrix::Bt2020)
}

/// A row of colours, each given as the video's own red, green and blue from 0 to 1.
fn row(format: YuvFormat, colours: &[[f64; 3]]) -> Pixels {
    let luma = |[red, green, blue]: [f64; 3]| 0.2627 * red + 0.678 * green + 0.0593 * blue;
    let sample = |plane, colour: [f64; 3]| match plane {
        0 => 64.0 + 876.0 * luma(colour),
        1 => 512.0 + 896.0 * (colour[2] - luma(colour)) / 1.8814,
        _ => 512.0 + 896.0 * (colour[0] - luma(colour)) / 1.4746,
    };
    let samples = (0..3).flat_map(|plane| colours.iter().map(move |&colour| sample(plane, colour).round() as u16));
    Pixels::from_yuv((colours.len() as u32, 1), format.ten_bit(true), samples.flat_map(u16::to_le_bytes).collect())
        .unwrap()
}

#[track_caller]
fn assert_looks(pixels: &Pixels, expected: &[[u8; 3]], tolerance: u8) {
    for picture in by_both_routes(pixels, pixels.size(), Fit::Fit) {
        assert!(worst_difference(&picture, expected.as_flattened()) <= tolerance, "{picture:?}");
    }
}

#[test]
fn pq_keeps_its_shadows_and_brings_its_peak_down_to_white() {
    // 0, 10, 50, 203, 1000 and 10,000 cd/m². The greys are BT.2390's, for a white of 203.
    let greys = [0.0, 0.2997, 0.4403, 0.5807, 0.7518, 1.0].map(|value| [value; 3]);
    let pq = hdr().transfer(Transfer::Pq).primaries(Primaries::Bt2020);
    assert_looks(&row(pq, &greys), &[0, 63, 136, 229, 255, 255].map(|grey| [grey; 3]), 1);
    assert_looks(&row(pq.peak(203), &greys[3..4]), &[[255; 3]], 1);
}

#[test]
fn hlg_looks_like_the_same_light_in_pq() {
    // 75% is the reference white, and 50% is 50.7 cd/m².
    let hlg = row(hdr().transfer(Transfer::Hlg).primaries(Primaries::Bt2020), &[[0.5; 3], [0.75; 3], [1.0; 3]]);
    assert_looks(&hlg, &[[137; 3], [229; 3], [255; 3]], 1);
}

#[test]
fn wide_primaries_are_converted() {
    let colour = [[200.0, 40.0, 40.0].map(|value| value / 255.0), [0.5; 3]];
    assert_looks(&row(hdr().primaries(Primaries::P3), &colour), &[[218, 0, 26], [128; 3]], 1);
    assert_looks(&row(hdr().primaries(Primaries::Bt2020), &[[0.6, 0.5, 0.4]]), &[[168, 124, 98]], 1);
}

#[test]
fn both_routes_tone_map_alike() {
    let colours: Vec<_> =
        (0..343).map(|index| [index % 7, index / 7 % 7, index / 49].map(|step| 0.2 + f64::from(step) * 0.1)).collect();
    for transfer in [Transfer::Pq, Transfer::Hlg] {
        let pixels = row(hdr().transfer(transfer).primaries(Primaries::Bt2020).peak(4000), &colours);
        let [bitmap, gpu] = by_both_routes(&pixels, pixels.size(), Fit::Fit);
        assert!(worst_difference(&bitmap, &gpu) <= 3, "{transfer:?}: {}", worst_difference(&bitmap, &gpu));
    }
}

#[test]
fn chroma_lies_where_it_is_tagged() {
    // V rises by 40 from one sample to the next, across and down.
    let bytes = [vec![128; 16], vec![128; 4], vec![128, 168, 168, 208]].concat();
    for (siting, quarters) in [(Siting::Left, 3.0), (Siting::Center, 2.0), (Siting::TopLeft, 4.0)] {
        let format = YuvFormat::new(Subsampling::Yuv420, Matrix::Bt601).full_range(true).siting(siting);
        for picture in by_both_routes(&Pixels::from_yuv((4, 4), format, bytes.clone()).unwrap(), (4, 4), Fit::Fit) {
            assert!((f64::from(picture[5 * 3]) - 128.0 - 1.402 * 10.0 * quarters).abs() <= 1.0, "{siting:?}");
        }
    }
}

/// Fills the canvas with the grey that lies midway between 10 and 11.
struct BetweenSteps;

impl Source for BetweenSteps {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(Size::new(64, 64))
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn draw(&self, _: &mut (), frame: &mut Frame<'_>) -> Result<()> {
        let light = 10.5 / 255.0 / 12.92;
        let load = wgpu::LoadOp::Clear(wgpu::Color { r: light, g: light, b: light, a: 1.0 });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let view = frame.view().clone();
        let target = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        frame.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        Ok(())
    }
}

#[test]
fn deep_colour_dithers_what_lies_between_two_steps_and_keeps_the_rest_exact() {
    let deep = || Settings::new().deep_color(true);
    let mean = |picture: &[u8]| picture.iter().map(|&value| f64::from(value)).sum::<f64>() / picture.len() as f64;
    let rendered = Renderer::new(&GPU, BetweenSteps, deep()).unwrap().next_frame().unwrap().to_rgb();
    for picture in routes_of(BetweenSteps, deep(), (48, 48), Fit::Fit).into_iter().chain([rendered]) {
        assert!(
            (mean(&picture) - 10.5).abs() < 0.1 && picture.iter().all(|value| [10, 11].contains(value)),
            "{}",
            mean(&picture)
        );
    }
    assert!(mean(&routes_of(BetweenSteps, Settings::new(), (64, 64), Fit::Fit)[1]).fract() == 0.0);

    let ramp = painted((256, 16), |x, _| [x as u8, 255 - x as u8, 0, 255]);
    assert_eq!(
        routes_of(showing(&ramp), deep(), (256, 16), Fit::Fit)
            .map(|picture| worst_difference(&picture, &ramp.to_rgb())),
        [0, 0]
    );
    assert!(deep().smoothing(Smoothing::Flow).check().unwrap_err().to_string().contains("cannot be smoothed"));
}
