use super::*;
use framefan::{Engine, Frame, Rate, Renderer, Settings, Smoothing, render};

const SIZE: Size = Size::new(160, 96);

/// Textured ground that slides `speed` pixels a frame under a still sign. From frame `cut` on it is another scene.
fn scene(frame: f64, speed: f64, cut: f64) -> Pixels {
    painted(SIZE, |x, y| {
        let (across, down) = (f64::from(x) - speed * frame, f64::from(y));
        let wave = |a: f64, b: f64| (a * across + b * down).sin();
        let level = match frame < cut {
            true => {
                128.0
                    + 40.0 * wave(0.11, 0.05)
                    + 30.0 * wave(-0.07, 0.19)
                    + 25.0 * wave(0.43, 0.31)
                    + 12.0 * wave(1.3, -0.9)
            }
            false => 90.0 + 80.0 * wave(0.02, -0.3) * wave(0.23, 0.0),
        };
        let is_sign = (20..60).contains(&x) && (10..24).contains(&y);
        if is_sign { [(x * 7 + y * 3) as u8 % 3 * 127, 0, 0, 255] } else { [level as u8, (level * 0.8) as u8, 60, 255] }
    })
}

fn film(speed: f64, cut: f64) -> impl Source {
    Frames(move |frame| scene(frame, speed, cut))
}

fn frames(source: impl Source, settings: Settings, count: usize) -> Vec<Vec<u8>> {
    let mut renderer = Renderer::new(&GPU, source, settings).unwrap();
    (0..count).map(|_| renderer.next_frame().unwrap().to_rgb()).collect()
}

fn psnr(a: &[u8], b: &[u8]) -> f64 {
    let squares: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0f64.powi(2) * a.len() as f64 / squares).log10()
}

fn every(method: Smoothing, count: u32) -> Settings {
    Settings::new().smoothing(method).main_every(count)
}

#[test]
fn a_still_picture_is_unchanged_by_every_method() {
    for method in [Smoothing::Off, Smoothing::Auto, Smoothing::Candidate, Smoothing::Flow, Smoothing::Blend] {
        assert!(
            frames(film(0.0, 99.0), every(method, 3), 5).iter().all(|frame| *frame == scene(0.0, 0.0, 99.0).to_rgb()),
            "{method:?}"
        );
    }
    // Drawn small, its one-pixel pattern looks nothing like the main frame's.
    for method in [Smoothing::Candidate, Smoothing::Auto] {
        let drawn = frames(Stripes::new(0.0, Duration::ZERO), every(method, 3), 3);
        assert!(drawn[1] == drawn[0] && drawn[2] == drawn[0]);
    }
}

#[test]
fn flow_puts_film_at_every_phase_with_no_colour_shift_and_keeps_still_text_sharp() {
    for (tick, frame) in frames(film(6.0, 99.0), every(Smoothing::Flow, 1).fps(Rate::DEFAULT), 7).iter().enumerate() {
        let truth = scene(tick as f64 * 0.4, 6.0, 99.0).to_rgb();
        assert!(psnr(frame, &truth) > 31.0, "{tick}: {}", psnr(frame, &truth));
        let shift = |channel| {
            frame.iter().zip(&truth).skip(channel).step_by(3).map(|(a, b)| f64::from(*a) - f64::from(*b)).sum::<f64>()
        };
        assert!((0..3).all(|channel| shift(channel).abs() < 0.6 * 160.0 * 96.0), "{tick}");
        assert!(
            (11..23).all(|row| frame[(row * 160 + 21) * 3..][..38 * 3] == truth[(row * 160 + 21) * 3..][..38 * 3]),
            "{tick}"
        );
    }
}

/// Its picture at each frame of 24 a second.
struct Frames<F>(F);

impl<F: Fn(f64) -> Pixels + Send + 'static> Source for Frames<F> {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.0(0.0).size()).rate(Rate::new(24, 1)).draws_ahead(false)
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        Ok(Picture::Pixels(self.0((step.time().as_secs_f64() * 24.0).round())))
    }
}

#[test]
fn strokes_of_one_pixel_stay_exact_over_a_pan() {
    let is_stroke = |x: u32, y: u32| {
        (40..120).contains(&x) && (40..52).contains(&y) && (x.is_multiple_of(7) || (y == 45 && x % 7 < 4))
    };
    let picture = move |frame| {
        let ground = scene(frame, 5.0, 99.0).to_rgba();
        painted(SIZE, |x, y| if is_stroke(x, y) { [255; 4] } else { ground.as_chunks().0[(y * 160 + x) as usize] })
    };
    // The overlay has the shaders do it, and covers only the bottom.
    for (method, overlay) in [(Smoothing::Flow, false), (Smoothing::Auto, false), (Smoothing::Flow, true)] {
        let shown = &frames(Frames(picture), every(method, 2).smoothing_overlay(overlay), 2)[1];
        let strokes = (0..160 * 96).filter(|at| is_stroke(at % 160, at / 160));
        assert_eq!(strokes.filter(|&at| shown[3 * at as usize..][..3] != [255; 3]).count(), 0, "{method:?} {overlay}");
    }
}

#[test]
fn what_a_moving_object_covers_and_uncovers_comes_from_the_picture_that_shows_it() {
    let picture = |frame: f64| {
        let ground = scene(0.0, 0.0, 99.0).to_rgba();
        let is_object = |x: u32, y| (30.0..80.0).contains(&(f64::from(x) - 10.0 * frame)) && (36..84).contains(&y);
        painted(SIZE, |x, y| {
            let shade = (40.0 + 35.0 * (0.3 * (f64::from(x) - 10.0 * frame)).sin() * (0.25 * f64::from(y)).cos()) as u8;
            let at = (y * 160 + x) as usize;
            if is_object(x, y) { [shade, shade, 60, 255] } else { ground.as_chunks().0[at] }
        })
    };
    let shown = &frames(Frames(picture), every(Smoothing::Flow, 2), 2)[1];
    let [truth, repeated] = [1.0, 0.0].map(|frame| picture(frame).to_rgb());
    assert!(psnr(shown, &truth) > psnr(&repeated, &truth) + 7.0, "{} {}", psnr(shown, &truth), psnr(&repeated, &truth));
}

#[test]
fn flow_takes_any_size_and_layout_and_keeps_what_is_flat() {
    use framefan::{Matrix, Subsampling::*, YuvFormat};
    let mut seed = 1u32;
    let mut random = move |most: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        1 + (seed >> 8) % most
    };
    for case in 0..40 {
        let size = if case < 5 { Size::new(1, 1) } else { Size::new(random(70), random(110)) };
        let format = [Yuv420, Yuv422, Yuv444].get(case % 5).map(|&own| YuvFormat::new(own, Matrix::Bt709));
        let is_wide = case % 5 == 3;
        let picture = move |frame: f64| {
            let level = 100 + 2 * frame as u8;
            let wide = YuvFormat::new(Yuv420, Matrix::Bt709).ten_bit(true);
            match format {
                Some(format) => {
                    let mut bytes = vec![128; format.frame_bytes(size)];
                    bytes[..(size.width * size.height) as usize].fill(level);
                    Pixels::from_yuv(size, format, bytes)
                }
                None if is_wide => Pixels::from_yuv(size, wide, [0, 2].repeat(wide.frame_bytes(size) / 2)),
                None => Pixels::from_rgba(size, [level, 50, 200, 180].repeat((size.width * size.height) as usize)),
            }
            .unwrap()
        };
        let method = if case % 2 == 0 { Smoothing::Flow } else { Smoothing::Auto };
        let shown = frames(Frames(picture), every(method, 2), 2);
        let is_near = shown[1].iter().zip(picture(1.0).to_rgb()).all(|(own, truth)| own.abs_diff(truth) <= 4);
        assert!(is_near, "{size} {format:?} {is_wide}");
    }
}

#[test]
fn a_picture_that_is_held_stands_still_until_its_time_is_over() {
    let [first, second] = [0.0, 1.0].map(|frame| scene(frame, 6.0, 99.0));
    let expected = first.to_rgb();
    let held = Frames(move |frame| if frame < 2.0 { first.clone() } else { second.clone() });
    assert!(frames(held, every(Smoothing::Flow, 1).fps(Rate::DEFAULT), 3).iter().all(|frame| *frame == expected));
}

#[test]
fn flow_never_mixes_across_a_cut() {
    let shown = frames(film(2.0, 2.0), every(Smoothing::Flow, 1).fps(Rate::DEFAULT), 6);
    assert!(shown[3..5].iter().all(|frame| *frame == scene(1.0, 2.0, 2.0).to_rgb()));
    assert_eq!(shown[5], scene(2.0, 2.0, 2.0).to_rgb());
}

#[test]
fn a_candidate_with_detail_beats_the_enlarged_one_and_the_blend() {
    // The sign's noise, which no motion explains, would drown out the difference.
    let below_sign = 32 * 160 * 3..;
    let truth = scene(1.0, 3.0, 99.0).to_rgb();
    let score =
        |settings| psnr(&frames(film(3.0, 99.0), settings, 2)[1][below_sign.clone()], &truth[below_sign.clone()]);
    let enlarged = score(every(Smoothing::Blend, 2).blend(1.0, 0.0));
    let [candidate, blend] = [Smoothing::Candidate, Smoothing::Blend].map(|method| score(every(method, 2)));
    assert!(candidate > enlarged + 3.0 && candidate > blend + 3.0, "{candidate} {enlarged} {blend}");
}

#[test]
fn the_blends_weight_follows_its_formula_in_linear_light_without_banding() {
    let ramp =
        |offset: u32| painted((64, 36), move |x, _| [(x + offset) as u8, (x + offset) as u8, (x + offset) as u8, 255]);
    struct Steps<F>(F);
    impl<F: Fn(u32) -> Pixels + Send + 'static> Source for Steps<F> {
        type Resources = ();
        fn info(&self) -> SourceInfo {
            SourceInfo::new((64, 36)).draws_ahead(false)
        }
        fn prepare(&self, _: &Gpu) -> Result<()> {
            Ok(())
        }
        fn advance(&mut self, step: &mut Step) -> Result<Picture> {
            Ok(Picture::Pixels(self.0(60 + 64 * step.number().min(1) as u32)))
        }
    }
    let light = |value: usize| ((value as f64 / 255.0 + 0.055) / 1.055).powf(2.4);
    for (retained, weights) in [(0.8, [0.1, 0.08]), (0.0, [0.5, 0.0])] {
        for (frame, weight) in
            frames(Steps(ramp), every(Smoothing::Blend, 9).blend(128.0, retained), 3)[1..].iter().zip(weights)
        {
            for x in 2..62 {
                let expected = 255.0
                    * (1.055 * (light(60 + x) * (1.0 - weight) + light(124 + x) * weight).powf(1.0 / 2.4) - 0.055);
                assert!(
                    (f64::from(frame[x * 3]) - expected).abs() < 1.6,
                    "{weight} at {x}: {} for {expected}",
                    frame[x * 3]
                );
            }
        }
    }
}

/// Green is the time, in 60ths of a second times `speed`. Main frames take `cost` to advance to.
struct Stripes {
    speed: f32,
    cost: Duration,
    keeps_state: bool,
}

impl Stripes {
    fn new(speed: f32, cost: Duration) -> Self {
        Self { speed, cost, keeps_state: false }
    }
}

impl Source for Stripes {
    type Resources = (wgpu::RenderPipeline, wgpu::Buffer, wgpu::BindGroup);

    fn info(&self) -> SourceInfo {
        SourceInfo::new((32, 32)).keeps_state(self.keeps_state)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Self::Resources> {
        let code = "@group(0) @binding(0) var<uniform> time: vec4f; @fragment fn paint(pixel: Covered) -> @location(0) vec4f {
            return vec4f(srgb_to_linear(vec3f(f32(u32(pixel.position.x) % 2u) * f32(time.x == 0.0), time.x / 255.0, 0.0)), 1.0); }";
        let pipeline =
            render::pipeline(gpu, &render::shader(gpu, "stripes", code), ["cover", "paint"], &[], gpu.canvas_format());
        let uniform = render::uniform(gpu, &[0.0f32; 4]);
        let group = render::bind(gpu, &pipeline, &[uniform.as_entire_binding()]);
        Ok((pipeline, uniform, group))
    }

    fn advance(&mut self, _: &mut Step) -> Result<Picture> {
        std::thread::sleep(self.cost);
        Ok(Picture::Draw)
    }

    fn draw(&self, (pipeline, uniform, group): &mut Self::Resources, frame: &mut Frame<'_>) -> Result<()> {
        assert_eq!(frame.is_candidate(), frame.size().width < 32);
        assert!(!(frame.is_candidate() && self.keeps_state), "a candidate would disturb the feedback");
        frame.gpu().queue().write_buffer(
            uniform,
            0,
            &(frame.time().as_secs_f32() * 60.0 * self.speed % 250.0).to_ne_bytes(),
        );
        render::draw(&mut frame.pass(), pipeline, group, 3);
        Ok(())
    }
}

#[test]
fn candidates_keep_the_main_frames_clock_and_spare_sources_with_state() {
    for keeps_state in [false, true] {
        let shown =
            frames(Stripes { keeps_state, ..Stripes::new(1.0, Duration::ZERO) }, every(Smoothing::Candidate, 4), 13);
        assert!((5..13).all(|tick| shown[tick][1].abs_diff(tick as u8) <= 1), "{keeps_state}");
    }
}

#[test]
fn a_live_show_counts_main_and_generated_frames_apart_and_never_runs_backwards() {
    // With the overlay, a software adapter runs the shaders too.
    for (method, overlay) in [(Smoothing::Candidate, false), (Smoothing::Candidate, true), (Smoothing::Flow, false)] {
        let (seen, greens) = channel();
        let engine = Engine::start(
            &GPU,
            Stripes::new(0.25, Duration::from_millis(45)),
            Settings::new().smoothing(method).smoothing_overlay(overlay),
        )
        .unwrap();
        engine.add(Output::callback((32, 32), move |pixels| seen.send(pixels.to_rgb()[1]).unwrap_or(()))).unwrap();
        eventually(|| engine.stats().smoothing.is_some_and(|counts| counts.generated > 10 && counts.main > 1));
        assert_eq!(engine.error(), None);
        let greens: Vec<_> = greens.try_iter().collect();
        assert!(greens.windows(2).all(|pair| pair[1] + 1 >= pair[0]), "{greens:?}");
    }
    assert!(Settings::new().depth(4).check().unwrap_err().to_string().contains("latency"));
}

#[test]
fn a_main_frame_that_never_ends_holds_up_no_command() {
    struct Stuck(std::sync::mpsc::Receiver<()>, std::sync::mpsc::Sender<f64>, f64);
    impl Source for Stuck {
        type Resources = ();
        fn info(&self) -> SourceInfo {
            SourceInfo::new((8, 8))
        }
        fn prepare(&self, _: &Gpu) -> Result<()> {
            Ok(())
        }
        fn advance(&mut self, step: &mut Step) -> Result<Picture> {
            if step.number() > 3 {
                self.1.send(self.2).ok();
                self.0.recv_timeout(3 * PATIENCE).ok();
            }
            Ok(Picture::Draw)
        }
        fn parameters(&self) -> Vec<framefan::Parameter> {
            vec![framefan::Parameter::new("level", framefan::ParameterKind::Number, [self.2])]
        }
        fn set(&mut self, _: &str, value: &[f64]) {
            self.2 = value[0];
        }
    }
    let (seen, levels) = channel();
    let (release, blocked) = channel();
    let engine =
        Engine::start(&GPU, Stuck(blocked, seen, 0.0), Settings::new().smoothing(Smoothing::Candidate)).unwrap();
    engine.add(Output::callback((8, 8), drop)).unwrap();
    assert_eq!(levels.recv_timeout(PATIENCE), Ok(0.0));
    for level in [1.0, 2.0] {
        engine.send(framefan::Command::set("level", level)).unwrap();
        let ticks = || engine.stats().smoothing.map_or(0, |counts| counts.main + counts.generated + counts.repeated);
        let before = ticks();
        eventually(|| ticks() > before + 5);
        assert_eq!(engine.state().parameters[0].value, [level]);
    }
    drop(release);
    assert_eq!(levels.recv_timeout(PATIENCE), Ok(2.0));
}

#[test]
fn live_main_frames_arrive_byte_for_byte() {
    let (seen, pictures) = channel();
    let engine =
        Engine::start(&GPU, Stripes::new(0.0, Duration::ZERO), Settings::new().smoothing(Smoothing::Auto)).unwrap();
    engine.add(Output::callback((32, 32), move |pixels| seen.send(pixels.to_rgb()).unwrap_or(()))).unwrap();
    let stripes = painted((32, 32), |x, _| [255 * (x % 2) as u8, 0, 0, 255]).to_rgb();
    assert!((0..20).all(|_| pictures.recv_timeout(PATIENCE).unwrap() == stripes));
}
