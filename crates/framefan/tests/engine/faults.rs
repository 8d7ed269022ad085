use super::*;
use framefan::{Engine, ErrorKind, Frame, Rate, Renderer, Settings};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

#[test]
fn a_source_that_panics_is_reported_and_tried_again() {
    let broken = Arc::new(AtomicBool::new(true));
    let (is_broken, (sender, pictures)) = (broken.clone(), channel());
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

    let (engine, shared) = (Engine::start(&GPU, counting(), Settings::new()).unwrap(), texture((1, 1)));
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
        let (devices, (sender, pictures)) = (Arc::new(std::sync::Mutex::new(Vec::new())), channel());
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
