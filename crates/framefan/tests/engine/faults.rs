use super::*;
use framefan::{Engine, ErrorKind, Frame, Rate, Renderer, Settings};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

#[test]
fn a_source_that_panics_is_reported_and_tried_again() {
    let broken = Arc::new(AtomicBool::new(true));
    let is_broken = broken.clone();
    let (sender, pictures) = channel();
    let source = Scripted(Size::new(4, 4), move |_: &mut Step| {
        assert!(!is_broken.load(SeqCst), "out of order");
        Ok(Picture::Pixels(checkerboard((4, 4))))
    });
    let engine = Engine::start(&GPU, source, Settings::new()).unwrap();
    engine.add(Output::callback((4, 4), move |pixels| sender.send(pixels).unwrap_or(()))).unwrap();
    eventually(|| engine.error().is_some_and(|error| error.to_string().contains("out of order")));
    broken.store(false, SeqCst);
    assert_eq!(pictures.recv_timeout(PATIENCE).unwrap().to_rgb(), checkerboard((4, 4)).to_rgb());
    eventually(|| engine.error().is_none());
}

#[test]
fn a_panic_in_info_is_an_error_like_any_other() {
    struct Moody(Arc<AtomicBool>);
    impl Source for Moody {
        type Resources = ();
        fn info(&self) -> SourceInfo {
            assert!(!self.0.load(SeqCst), "no comment");
            SourceInfo::new((4, 4))
        }
        fn prepare(&self, _: &Gpu) -> Result<()> {
            Ok(())
        }
    }
    let broken = Arc::new(AtomicBool::new(true));
    let is_told =
        |error: framefan::Error| error.kind() == ErrorKind::Source && error.to_string().contains("no comment");
    assert!(Engine::start(&GPU, Moody(broken.clone()), Settings::new()).err().is_some_and(is_told));
    assert!(Renderer::new(&GPU, Moody(broken.clone()), Settings::new()).err().is_some_and(is_told));

    broken.store(false, SeqCst);
    let engine = Engine::start(&GPU, Moody(broken.clone()), Settings::new()).unwrap();
    engine.add(Output::callback((4, 4), drop)).unwrap();
    broken.store(true, SeqCst);
    eventually(|| engine.error().is_some_and(is_told));
    broken.store(false, SeqCst);
    eventually(|| engine.error().is_none());
}

#[test]
fn a_wrong_gpu_call_is_an_error() {
    struct DrawsWithNoPipeline;
    impl Source for DrawsWithNoPipeline {
        type Resources = ();
        fn info(&self) -> SourceInfo {
            SourceInfo::new((4, 4))
        }
        fn prepare(&self, _: &Gpu) -> Result<()> {
            Ok(())
        }
        fn draw(&self, _: &mut (), frame: &mut Frame<'_>) -> Result<()> {
            frame.pass().draw(0..3, 0..1);
            Ok(())
        }
    }
    let mut renderer = Renderer::new(&GPU, DrawsWithNoPipeline, Settings::new()).unwrap();
    assert_eq!(renderer.next_frame().unwrap_err().kind(), ErrorKind::Gpu);
}

#[test]
fn limits_are_refused_by_name() {
    let refusal = |settings| Engine::start(&GPU, counting(), settings).err().unwrap().to_string();
    assert!(refusal(Settings::new().canvas(Size::new(0, 5))).contains("1 to 16384"));
    assert!(refusal(Settings::new().fps(Rate::new(1001, 1))).contains("1 to 1000"));
    assert!(Pixels::from_rgba((2, 2), vec![0; 15]).unwrap_err().to_string().contains("needs 16 bytes"));

    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let shared = texture((1, 1));
    assert_eq!(engine.add(Output::callback((20_000, 5), drop)).unwrap_err().kind(), ErrorKind::Invalid);
    let added = (0..300).take_while(|_| engine.add(Output::texture(shared.clone())).is_ok()).count();
    assert_eq!(added, Output::MAX_COUNT);
}

#[test]
fn a_lost_device_is_replaced_and_the_show_keeps_its_time() {
    /// Green rises with the time.
    struct Clearing(Arc<std::sync::Mutex<Vec<Gpu>>>);
    impl Source for Clearing {
        type Resources = ();
        fn info(&self) -> SourceInfo {
            SourceInfo::new((8, 8))
        }
        fn prepare(&self, gpu: &Gpu) -> Result<()> {
            self.0.lock().unwrap().push(gpu.clone());
            Ok(())
        }
        fn draw(&self, _: &mut (), frame: &mut Frame<'_>) -> Result<()> {
            let colour = wgpu::Color { g: frame.time().as_secs_f64() / 60.0, ..wgpu::Color::RED };
            Target::pass_onto(frame.view(), frame.encoder(), wgpu::LoadOp::Clear(colour));
            Ok(())
        }
    }
    for smoothing in [framefan::Smoothing::Off, framefan::Smoothing::Auto] {
        let devices = Arc::new(std::sync::Mutex::new(Vec::new()));
        let (sender, pictures) = channel();
        let settings = Settings::new().smoothing(smoothing);
        let engine = Engine::start(&Gpu::open().unwrap(), Clearing(devices.clone()), settings).unwrap();
        let output = Output::callback((4, 4), move |pixels| sender.send(pixels.to_rgb()).unwrap_or(()));
        engine.add(output.mapping(framefan::Mapping::new().mirror(true))).unwrap();
        let mut green = 0;
        for _ in 0..2 {
            let before = green;
            eventually(|| {
                green = pictures.try_iter().filter(|rgb| rgb[0] == 255).last().map_or(green, |rgb| rgb[1]);
                assert!(green >= before);
                green > before + 12
            });
            for gpu in std::mem::take(&mut *devices.lock().unwrap()) {
                // wgpu refuses while another thread reads a buffer.
                eventually(|| {
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| gpu.device().destroy())).is_ok()
                });
            }
            eventually(|| !devices.lock().unwrap().is_empty());
        }
        assert!(engine.state().errors.iter().any(|error| error.message.contains("a new one has taken over")));
        eventually(|| engine.error().is_none());
    }
}

/// It draws red once, or for `drawn` steps, and then has nothing new. With `then`, that is its last picture.
struct Settling {
    drawn: u64,
    then: Option<Pixels>,
}

impl Source for Settling {
    type Resources = ();
    fn info(&self) -> SourceInfo {
        SourceInfo::new((8, 8))
    }
    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }
    fn advance(&mut self, _: &mut Step) -> Result<Picture> {
        let is_drawn = self.drawn > 0;
        self.drawn = self.drawn.saturating_sub(1);
        Ok(if is_drawn { Picture::Draw } else { self.then.take().map_or(Picture::Unchanged, Picture::Pixels) })
    }
    fn draw(&self, _: &mut (), frame: &mut Frame<'_>) -> Result<()> {
        Target::pass_onto(frame.view(), frame.encoder(), wgpu::LoadOp::Clear(wgpu::Color::RED));
        Ok(())
    }
}

fn first_picture(engine: &Engine) -> Vec<u8> {
    let (sender, pictures) = channel();
    let output =
        engine.add(Output::callback((8, 8), move |pixels| sender.send(pixels.to_rgb()).unwrap_or(()))).unwrap();
    let picture = pictures.recv_timeout(PATIENCE).unwrap();
    engine.remove(output).unwrap();
    picture
}

#[test]
fn a_still_or_paused_show_has_its_picture_again_after_a_lost_device() {
    use framefan::Smoothing::{Auto, Off};
    for (smoothing, drawn) in [(Off, 1), (Auto, 1), (Off, u64::MAX), (Auto, u64::MAX)] {
        let gpu = Gpu::open().unwrap();
        let red = [255, 0, 0].repeat(64);
        let engine = Engine::start(&gpu, Settling { drawn, then: None }, Settings::new().smoothing(smoothing)).unwrap();
        assert_eq!(first_picture(&engine), red);
        engine.send(framefan::Command::pause(drawn > 1)).unwrap();
        eventually(|| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| gpu.device().destroy())).is_ok());
        eventually(|| engine.state().errors.iter().any(|error| error.message.contains("a new one has taken over")));
        eventually(|| first_picture(&engine) == red);
    }
}

#[test]
fn a_picture_from_memory_is_not_overtaken_by_the_drawn_one_before_it() {
    let still = checkerboard((8, 8));
    let engine =
        Engine::start(&GPU, Settling { drawn: 5, then: Some(still.clone()) }, Settings::new().fps(Rate::new(1000, 1)))
            .unwrap();
    let (sender, pictures) = channel();
    engine.add(Output::callback((8, 8), move |pixels| sender.send(pixels.to_rgb()).unwrap_or(()))).unwrap();
    eventually(|| pictures.try_iter().any(|picture| picture == still.to_rgb()));
    assert!((0..5).all(|_| first_picture(&engine) == still.to_rgb()));
}

#[test]
fn a_render_thread_that_hangs_is_unhealthy_until_it_goes_on() {
    let gate = std::sync::Arc::new(std::sync::Mutex::new(()));
    let passed = gate.clone();
    let source = Scripted(Size::new(8, 8), move |_: &mut Step| {
        drop(passed.lock());
        Ok(Picture::Pixels(checkerboard((8, 8))))
    });
    let engine = Engine::start(&GPU, source, framefan::Settings::new()).unwrap();
    engine.add(Output::callback((8, 8), drop)).unwrap();
    let held = gate.lock().unwrap();
    eventually(|| engine.health().failure().is_some_and(|entry| entry.subject == framefan::Subject::Engine));
    assert!(engine.state().errors[0].message.contains("hangs"));
    drop(held);
    eventually(|| engine.health().problems().count() == 0 && engine.state().errors.is_empty());
}
