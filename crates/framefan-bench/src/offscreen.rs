//! Times the GPU's part alone, with textures in place of windows.

use super::{
    plan::Plan,
    results::Timing,
    setup::{Scene, name},
};

use anyhow::{Result, anyhow, bail};
use framefan::{
    AnySource, Command, Engine, Gpu, Output, Rate, Settings, Size, Smoothing, Stats,
    render::Target,
    share::{self, Receiver, Transport},
};
use std::time::Duration;

/// How many refreshes a main frame is made to take, to give smoothing work.
const OVERLOAD: f64 = 2.5;

struct Fixture<'a> {
    plan: &'a Plan<'a>,
    gpu: Gpu,
}

pub(super) fn run(plan: &Plan<'_>, mut keep: impl FnMut(Timing) -> Result<()>) -> Result<()> {
    let fixture = Fixture { plan, gpu: plan.args.open_gpu()? };
    let mut time = |group: &str, name: String, measure: &dyn Fn() -> Result<Stats>| {
        let outcome = if plan.end.has_come() { return Ok(()) } else { measure() };
        let timing = Timing { group: group.to_owned(), name, ..outcome.map_or_else(not_run, timing) };
        if timing.not_run.is_some() && plan.end.has_come() {
            return Ok(());
        }
        let figures = format!("{:.1} fps, {:.2} ms a frame", timing.fps_mean, timing.frame_p50_ms);
        crate::console::print(&format!("{group}, {}: {}", timing.name, timing.not_run.as_ref().unwrap_or(&figures)));
        keep(timing)
    };
    for scene in &plan.scenes {
        time("scenes", name(scene), &|| fixture.flat_out(*scene, 1))?;
    }
    for &count in &plan.counts {
        time("fan-out", format!("{} x{count}", name(&plan.scenes[0])), &|| fixture.flat_out(plan.scenes[0], count))?;
    }
    for transport in [Transport::Shm, Transport::Thumbnail, Transport::Gpu] {
        time("transports", transport.to_string(), &|| fixture.shared(transport))?;
    }
    let rounds = std::cell::OnceCell::new();
    for method in ["off", "auto", "candidate", "flow", "blend"] {
        time("smoothing", method.to_owned(), &|| {
            let rounds = rounds.get_or_init(|| fixture.calibrate().map_err(|error| format!("{error:#}")));
            fixture.sample(&fixture.overloaded(method.parse()?, rounds.clone().map_err(|error| anyhow!(error))?)?)
        })?;
    }
    Ok(())
}

fn timing(stats: Stats) -> Timing {
    let latency = stats.latency_ms.or(stats.smoothing.map(|smoothing| smoothing.added_latency_ms));
    Timing {
        fps_mean: stats.overall.fps_mean,
        fps_p10: stats.overall.fps_p10,
        frame_p50_ms: stats.render_ms.p50,
        frame_p99_ms: stats.render_ms.p99,
        latency_p50_ms: latency.map(|spread| spread.p50),
        latency_p90_ms: latency.map(|spread| spread.p90),
        ..Timing::default()
    }
}

fn not_run(error: anyhow::Error) -> Timing {
    Timing { not_run: Some(format!("{error:#}")), ..Timing::default() }
}

impl Fixture<'_> {
    fn start(&self, source: impl Into<AnySource>, settings: Settings, outputs: usize) -> Result<Engine> {
        let engine = Engine::start(&self.gpu, source, settings)?;
        for _ in 0..outputs {
            let target = Target::new(&self.gpu, "output", self.plan.args.size, self.gpu.canvas_format());
            engine.add(Output::texture(target.texture))?;
        }
        Ok(engine)
    }

    fn sample(&self, engine: &Engine) -> Result<Stats> {
        self.plan.wait(self.plan.warmup, || Ok(()))?;
        engine.restart_stats();
        self.plan.wait(self.plan.sample, || Ok(()))?;
        match (engine.error(), engine.stats()) {
            (Some(error), _) => Err(error.into()),
            (_, stats) if stats.frames_rendered == 0 => bail!("no frame was finished in the sampling window"),
            (_, stats) => Ok(stats),
        }
    }

    /// A frame is timed until the GPU has finished it, which covers the copies of the frame before as well.
    fn flat_out(&self, scene: Scene, outputs: usize) -> Result<Stats> {
        let source = framefan_show::open(self.plan.source(scene).map_err(|missing| anyhow!(missing))?)?;
        let canvas = self.plan.args.canvas.filter(|_| scene == Scene::Nebula);
        self.sample(&self.start(source, Settings::new().fps(Rate::new(1000, 1)).canvas(canvas), outputs)?)
    }

    /// The receiver has a device of its own, as in another process.
    fn shared(&self, transport: Transport) -> Result<Stats> {
        let name = format!("bench {} {transport}", std::process::id());
        let settings = Settings::new().fps(self.plan.args.fps).canvas(self.plan.args.canvas);
        let gpu = self.plan.args.open_gpu()?;
        let sender = Engine::start(&gpu, framefan_show::open("testcard")?, settings)?;
        sender.add(Output::share(&name, transport))?;
        self.sample(&self.start(Receiver::new(name)?.timing(share::Timing::Latest), Settings::new(), 1)?)
    }

    fn overloaded(&self, smoothing: Smoothing, rounds: u32) -> Result<Engine> {
        let path = self.plan.scratch.path().join("overload.wgsl");
        std::fs::write(&path, include_str!("overload.wgsl"))?;
        let source = framefan_show::Options::new().set("rounds", rounds.to_string()).open(path)?;
        let canvas = self.plan.args.canvas.or(self.plan.adapter.software.then_some(Size::new(480, 270)));
        self.start(source, Settings::new().fps(self.plan.args.fps).canvas(canvas).smoothing(smoothing), 1)
    }

    fn calibrate(&self) -> Result<u32> {
        let wanted_ms = OVERLOAD * 1000.0 / self.plan.args.fps.hz();
        let engine = self.overloaded(Smoothing::Off, 1)?;
        let mut rounds = 1.0f64;
        for _ in 0..12 {
            engine.send(Command::set("rounds", rounds))?;
            self.plan.wait(Duration::from_millis(100), || Ok(()))?;
            engine.restart_stats();
            let drawn = || Ok(Some(engine.stats()).filter(|stats| stats.frames_rendered >= 5));
            let shortfall = wanted_ms / self.plan.wait_for("drawing", drawn)?.render_ms.p50.max(0.01);
            rounds = (rounds * shortfall.min(8.0)).ceil().min(1e6);
            if shortfall < 1.15 {
                break;
            }
        }
        Ok(rounds as u32)
    }
}
