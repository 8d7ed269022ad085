//! What a user's program does with the library.

use framefan::{
    Command, Engine, ErrorKind, Fanout, Fit, Frame, Gpu, Mapping, Output, Parameter, ParameterKind, Picture, Pixels,
    Rate, Renderer, Result, Settings, Size, Smoothing, Source, SourceInfo, Step, share, wgpu,
};
use framefan_show::timeline::{Clip, Link, Show};
use std::{sync::{Arc, mpsc::channel}, time::Duration};

const PATIENCE: Duration = Duration::from_secs(20);

struct Lamp(f64);

impl Source for Lamp {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((8, 8)).keeps_state(false).draws_ahead(true).duration(None).rate(None)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if step.time() < Duration::from_secs(3600) { Ok(Picture::Draw) } else { Pixels::from_rgba((1, 1), vec![0; 4]).map(Picture::Pixels) }
    }

    fn draw(&self, _: &mut (), frame: &mut Frame<'_>) -> Result<()> {
        let load = wgpu::LoadOp::Clear(wgpu::Color { r: self.0, g: 0.0, b: 0.0, a: 1.0 });
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment { view: frame.view(), depth_slice: None, resolve_target: None, ops };
        frame.encoder().begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() });
        Ok(())
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![Parameter::new("level", ParameterKind::Number, [self.0])]
    }

    fn set(&mut self, _name: &str, value: &[f64]) {
        self.0 = value[0];
    }
}

pub(super) fn main() -> Result<()> {
    let gpu = Gpu::open()?;
    let settings = Settings::new().canvas(Size::new(8, 8)).fps(Rate::new(30, 1)).smoothing(Smoothing::Off).depth(2);

    let engine = Arc::new(Engine::start(&gpu, Lamp(0.0), settings.clone())?);
    let (sender, pictures) = channel();
    let output = Output::callback((4, 4), move |pixels| sender.send(pixels.to_rgb()).unwrap_or(()));
    let id = engine.add(output.name("mine").fit(Fit::Stretch).mapping(Mapping::new().rotate(90)))?;
    engine.send(Command::set("level", 1))?;
    assert!((0..600).any(|_| pictures.recv_timeout(PATIENCE).is_ok_and(|rgb| rgb[..3] == [255, 0, 0])));
    assert_eq!((engine.stats().outputs[0].name.as_str(), engine.state().parameters[0].value[0]), ("mine", 1.0));
    let server = framefan_web::Remote::new().web(framefan_web::parse_address("0")?).start(&engine)?;
    assert!(server.web_address().is_some_and(|address| address.ip().is_loopback()));
    engine.remove(id)?;
    assert_eq!(engine.resize(id, (1, 1)).map_err(|error| error.kind()), Err(ErrorKind::UnknownOutput));

    let show = Show::new().canvas((8, 8)).clip("card", Clip::new("testcard")).clip("lamp", Clip::from_fn(|| Ok(Lamp(1.0))));
    let mut renderer = Renderer::new(&gpu, show.link(Link::new("card", "lamp").cue("go").fade(0.5)).play()?, settings)?;
    renderer.send(Command::cue("go"))?;
    renderer.seek(Duration::from_secs(1));
    assert_eq!(renderer.next_frame()?.to_rgba()[..4], [255, 0, 0, 255]);

    assert_eq!(framefan_show::Options::new().open("clock")?.info().size, Size { width: 1920, height: 120 });
    assert_eq!(Fanout::new(&gpu)?.stats().version, 1);
    assert_eq!("shm".parse(), Ok(share::Transport::Shm));
    Ok(())
}
