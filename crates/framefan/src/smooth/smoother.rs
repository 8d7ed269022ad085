use super::{
    Smoothing, SmoothingSettings,
    generator::{DrawRequest, Generator, Recipe},
    interpolator::Interpolator,
    main_thread::MainFrameThread,
    method::{Method, Rung},
    offline::OfflineMains,
    passes::GRAPHED,
    renderer::{Controls, Image, MainFrame, MainFrameRenderer},
    shared_source::{SharedSource, SourceGuard},
    software::SoftwareGenerator,
};
use crate::{
    core::{Action, CommandHandle, HealthEntry, Navigation, Parameter, Pixels, Rate, Result, Size, Timeline, clock},
    gpu::{Gpu, PerDevice},
    source::{AnySource, Frame, FrameKind, Picture, SAME_TIME, SmoothingReport, Sound, Source, SourceInfo, Step},
};
use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// A main frame that is being recorded gives the source back within this share of a tick.
const BORROW_PATIENCE: f64 = 0.125;

enum Supply {
    Live(MainFrameThread),
    Offline(OfflineMains),
}

pub(super) struct Smoother {
    supply: Supply,
    renderer: Arc<MainFrameRenderer>,
    inner: SourceInfo,
    size: Size,
    settings: SmoothingSettings,
    method: Method,
    rung_name: &'static str,
    software: PerDevice<SoftwareGenerator>,
    /// The last whose time has come, then those that wait for theirs.
    mains: VecDeque<MainFrame>,
    /// The main frame on screen, if it is one, and the time of what is on screen.
    shown: (Option<u64>, Duration),
    /// What to draw, with the source if that takes candidates.
    request: Mutex<Option<(DrawRequest, Option<SourceGuard>)>>,
    costs: VecDeque<f32>,
    interpolator: Interpolator,
    /// As of the latest main frame or command.
    controls: Controls,
    /// The numbers of the latest command, and of the latest that a paused show has ordered a main frame for.
    commands: (u64, u64),
    last_time: Option<Duration>,
    generation: u64,
}

impl Smoother {
    pub(super) fn new(
        gpu: &Gpu,
        source: AnySource,
        canvas: Option<Size>,
        settings: &SmoothingSettings,
        is_live: bool,
    ) -> Result<Self> {
        let controls = Controls::of(&source);
        let inner = source.info();
        let size = canvas.unwrap_or(inner.size);
        let method = Method::new(&inner, source.candidate_key().is_some(), settings, is_live, gpu.adapter().software);
        let renderer = Arc::new(MainFrameRenderer::new(SharedSource::new(source), size));
        let supply = if is_live {
            let main_thread = MainFrameThread::start(renderer.clone(), settings.depth)?;
            main_thread.follow(&method, inner.rate);
            Supply::Live(main_thread)
        } else {
            Supply::Offline(OfflineMains::new(settings.main_every))
        };
        let settings = *settings;
        Ok(Self {
            supply,
            renderer,
            inner,
            size,
            settings,
            method,
            rung_name: Default::default(),
            software: Default::default(),
            mains: Default::default(),
            shown: Default::default(),
            request: Default::default(),
            costs: Default::default(),
            interpolator: Default::default(),
            controls,
            commands: Default::default(),
            last_time: Default::default(),
            generation: 0,
        })
    }

    /// Throws away the main frames that are prepared ahead.
    fn start_anew(&mut self) {
        self.mains.truncate(1);
        if let Supply::Live(main_thread) = &self.supply {
            main_thread.discard();
        }
    }

    /// Brings `mains` up to the step, and gives the rung to generate with.
    fn supply(&mut self, step: &Step) -> Result<Option<Rung>> {
        let now = clock::now();
        self.costs.truncate(GRAPHED - 1);
        self.costs.push_front(0.0);
        match &mut self.supply {
            Supply::Live(main_thread) => {
                let (due, nominal) = step.live.tick.unwrap_or((now + step.period, step.period));
                let (mains, main_cost) = main_thread.collect(step, due);
                // A video's frames cost nothing, yet anything faster than their rate is a gain.
                let spacing = self.inner.rate.map(Rate::period).unwrap_or_default();
                for &frame in &step.live.finished {
                    if self.method.finish(frame, main_cost.max(spacing), nominal, now) {
                        self.costs[0] = frame.1.div_duration_f32(step.period);
                    }
                }
                for main in mains? {
                    if self.method.observe(&main, spacing, nominal, now) {
                        main_thread.follow(&self.method, self.inner.rate);
                    }
                    self.mains.push_back(main);
                }
                self.mains.retain(|main| !main.image.is_lost());
            }
            Supply::Offline(offline) => {
                offline.supply(&mut self.mains, (&self.renderer, &self.inner), &mut self.method, step)?
            }
        }
        Ok(self.method.rung(step, now))
    }

    /// `None` if the main frame is shown as it is.
    fn recipe(&self, step: &mut Step, main: &MainFrame, rung: Rung) -> Result<Option<(Recipe, Option<SourceGuard>)>> {
        if self.method.interpolates() {
            let next = self.mains.get(1).filter(|next| next.id != main.id && next.step.ended == main.step.ended);
            let phase = |next: &MainFrame| {
                step.time().saturating_sub(main.step.time()).div_duration_f32(next.step.time() - main.step.time())
            };
            return Ok(next.map(|next| (Recipe::Between { phase: phase(next), next: Box::new(next.clone()) }, None)));
        }
        let Some(mut source) = self.renderer.source.try_borrow(step.period.mul_f64(BORROW_PATIENCE)) else {
            return Ok(None);
        };
        // A render takes a show to the very time, so that its cuts and its clips' ends fall where they should.
        let moves_on = step.offline && (!self.inner.draws_ahead || self.inner.keeps_state) && self.mains.len() == 1;
        let picture = if moves_on { source.advance(step)? } else { Picture::Draw };
        if moves_on && !matches!(picture, Picture::Unchanged) {
            *self.renderer.passed_over.lock() = Some(picture.clone());
        }
        // What has been cut to has nothing in common with the main frame.
        let is_stand_in =
            moves_on && main.key.is_none() && (!matches!(picture, Picture::Draw) || !self.inner.keeps_state);
        if !is_stand_in && (main.key.is_none() || source.candidate_key() != main.key) {
            return Ok(None);
        }
        let divisor = rung.divisor;
        let blends = self.method.current == Smoothing::Blend;
        let is_new = !matches!(picture, Picture::Unchanged) && (is_stand_in || !main.is_from_memory);
        let recipe = Recipe::Candidate { picture, divisor, blends, redraws_main: !is_stand_in };
        Ok(is_new.then_some((recipe, Some(source))))
    }

    /// The picture between the main frames, where the CPU makes it.
    fn interpolate(&mut self, step: &mut Step) -> Result<Option<Pixels>> {
        let has_ended = self.mains.front().map(|main| main.step.ended);
        let mains =
            self.mains.iter().take(Interpolator::PICTURES).take_while(|main| Some(main.step.ended) == has_ended);
        let pictures: Vec<_> = mains.map_while(|main| Some((main.step.time(), main.image.pixels()?.clone()))).collect();
        let spacing = match &pictures[..] {
            [(earlier, _), (later, _), ..] => later.saturating_sub(*earlier),
            _ => self.mains.front().map_or(step.period, |main| main.took.max(main.step.period)),
        };
        self.interpolator.between(&pictures, (step.time(), spacing.max(step.period)), step)
    }
}

impl Source for Smoother {
    type Resources = Generator;

    fn info(&self) -> SourceInfo {
        let rate = self.inner.rate.filter(|_| matches!(self.supply, Supply::Offline(..)));
        SourceInfo::new(self.size)
            .rate(rate)
            .fps(self.inner.fps)
            .duration(self.inner.duration)
            .keeps_state(true)
            .draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Generator> {
        let is_live = matches!(self.supply, Supply::Live(_));
        let &Method { preferred, on_cpu, .. } = &self.method;
        *self.request.lock() = None;
        match &self.supply {
            // What is prepared ahead was lost with the last device, if there was one.
            Supply::Live(main_thread) => self.renderer.work_beside(gpu).map(|()| main_thread.discard())?,
            Supply::Offline(_) => self.renderer.work_on(gpu)?,
        }
        if preferred != Smoothing::Flow {
            self.renderer.source.borrow().prepare(gpu)?;
        }
        if on_cpu {
            self.software.insert(gpu, SoftwareGenerator::new(gpu));
        }
        let mut generator = Generator::new(gpu, self.settings.blend);
        if is_live && (preferred == Smoothing::Blend || self.settings.overlay || !gpu.adapter().software) {
            generator.precompile(gpu, preferred, self.settings.overlay);
        }
        Ok(generator)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        *self.request.lock() = None;
        if std::mem::replace(&mut self.generation, step.playhead.generation()) != self.generation && !step.offline {
            self.start_anew();
            self.mains.clear();
            self.shown = Default::default();
        }
        let is_paused = self.last_time.replace(step.time()) == Some(step.time()) && !step.offline;
        if is_paused && std::mem::replace(&mut self.commands.1, self.commands.0) != self.commands.0 {
            self.start_anew();
        }
        // The videos inside a show fill its steps by themselves, so that what lies over them stays sharp.
        step.smooths = self.settings.method != Smoothing::Off && (self.inner.keeps_state || self.inner.rate.is_none());
        step.live.rung = step.live.rung.or(self.method.offline_rung().filter(|_| step.offline));
        let rung = self.supply(step)?.filter(|_| !self.method.flows_on_cpu());
        let name = rung.map_or("off", |rung| rung.name);
        if !self.method.flows_on_cpu() && self.rung_name != name {
            step.live.costs_change = true;
            let before = std::mem::replace(&mut self.rung_name, name);
            step.live.tick.inspect(|_| super::announce(before, name));
        }
        self.mains.iter_mut().for_each(|main| step.errors.append(&mut main.step.errors));
        if let Some((obeyed, controls)) =
            self.mains.back_mut().and_then(|main| Some((main.obeyed, main.controls.take()?)))
        {
            self.controls.timeline = controls.timeline;
            self.controls.health = controls.health;
            self.controls.sounds = controls.sounds;
            // A frame from before a command would take its value back.
            if obeyed >= self.commands.0 {
                self.controls.parameters = controls.parameters;
            }
        }
        let on_own_grid = step.offline || (self.method.interpolates() && self.inner.rate.is_some());
        let now = step.time() + if on_own_grid { SAME_TIME } else { step.period / 2 };
        while self.mains.get(1).is_some_and(|next| next.step.time() <= now) {
            self.mains.pop_front();
        }
        // In a pause, a source whose picture is still to come needs another main frame for the same time.
        if is_paused && self.mains.back_mut().is_some_and(|main| std::mem::take(&mut main.step.live.is_pending)) {
            self.start_anew();
            self.mains.clear();
        }
        step.live.is_pending = self.mains.front().is_none_or(|main| main.obeyed < self.commands.1);
        let Some(main) = self.mains.front().cloned() else { return Ok(Picture::Unchanged) };
        let made = if self.method.flows_on_cpu() { self.interpolate(step)? } else { None };
        let is_on_time = main.step.time() + (now - step.time()) >= step.time();
        let recipe = rung.filter(|_| !is_on_time).map(|rung| self.recipe(step, &main, rung)).transpose()?.flatten();
        let (recipe, mut borrowed) = recipe.map_or((None, None), |(recipe, borrowed)| (Some(recipe), borrowed));
        step.ended |= main.step.ended || self.inner.duration.is_some_and(|end| step.time() + SAME_TIME >= end);

        let made = made.filter(|_| !is_on_time);
        let goes_on = !step.offline || (rung.is_some() && !self.method.interpolates());
        let kind = match recipe {
            Some(_) => FrameKind::Generated,
            None if made.is_some() => FrameKind::Generated,
            // A main frame that is older than what is on screen would be a step back.
            None if self.shown.0 == Some(main.id) || (!is_on_time && self.shown.1 > main.step.time() && goes_on) => {
                FrameKind::Repeated
            }
            None => FrameKind::Main,
        };
        match kind {
            FrameKind::Generated => self.shown = (None, step.time()),
            FrameKind::Repeated if self.shown.0.is_none() => {}
            _ => self.shown = (Some(main.id), main.step.time()),
        }
        let own = step.smoothing.take();
        let own = own.unwrap_or(SmoothingReport { budget: self.method.budget(), ..SmoothingReport::new(kind, name) });
        let inner = main.step.smoothing.clone().filter(|_| kind == FrameKind::Main);
        step.smoothing = Some(SmoothingReport {
            reserve: self.mains.len() - 1,
            added_latency: main.lead,
            time_error: step.time().abs_diff(self.shown.1),
            ..inner.unwrap_or(SmoothingReport { kind, ..own })
        });
        if let Some(made) = made {
            return Ok(Picture::Pixels(made));
        }
        if kind == FrameKind::Generated {
            self.method.begin(step.number, clock::now());
        }
        if let (Some(gpu), Some(Recipe::Candidate { divisor, .. }), Image::Memory(pixels)) =
            (self.software.devices().pop(), &recipe, &main.image)
            && let Some(source) = borrowed.take()
        {
            let started = clock::now();
            let generate =
                |software: &mut SoftwareGenerator| software.generate(source, (&main, pixels), step, *divisor);
            let made = self.software.get(&gpu, generate).transpose()?;
            step.smoothing.iter_mut().for_each(|report| report.cost = Some(clock::now() - started));
            return Ok(made.map_or(Picture::Unchanged, Picture::Pixels));
        }
        // The ticks up to the next main frame need this one drawn small, and this tick has the time for it.
        let is_alone = self.mains.get(1).is_none_or(|next| next.step.time() > now + step.period);
        let rung_ahead =
            rung.filter(|_| kind == FrameKind::Main && is_alone && self.method.is_drawing_candidates(clock::now()));
        let recipe = recipe.or_else(|| {
            let divisor = rung_ahead?.divisor;
            borrowed = Some(
                self.renderer.source.try_borrow(Duration::ZERO).filter(|source| source.candidate_key() == main.key)?,
            );
            Some(Recipe::Ahead { divisor })
        });
        match (kind, &main.image) {
            (FrameKind::Repeated, _) => return Ok(Picture::Unchanged),
            (FrameKind::Main, Image::Memory(pixels)) if recipe.is_none() && !self.settings.overlay => {
                return Ok(Picture::Pixels(pixels.clone()));
            }
            _ => {}
        }
        let overlay = self.settings.overlay.then(|| (self.costs.clone(), self.mains.len() - 1));
        let request = DrawRequest { main, recipe, cheap: rung.is_some_and(|rung| rung.cheap), overlay };
        *self.request.lock() = Some((request, borrowed));
        Ok(Picture::Draw)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.controls.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.commands.0 = self.renderer.source.send(
            Action::Set(name.to_owned(), value.to_vec()),
            Duration::ZERO,
            CommandHandle::default(),
        );
        match self.renderer.source.try_borrow(Duration::ZERO) {
            Some(source) => self.controls.parameters = source.parameters(),
            None => {
                let known = self.controls.parameters.iter_mut().filter(|known| known.name == name);
                known.for_each(|known| known.value = value.to_vec());
            }
        }
    }

    fn set_text(&mut self, name: &str, text: &str) {
        let action = Action::SetText(name.to_owned(), text.to_owned());
        self.commands.0 = self.renderer.source.send(action, Duration::ZERO, CommandHandle::default());
        let known = self.controls.parameters.iter_mut().filter(|known| known.name == name);
        known.for_each(|known| known.text = Some(text.to_owned()));
    }

    fn timeline(&self) -> Option<Timeline> {
        self.controls.timeline.clone()
    }

    fn submit_cue(&mut self, name: &str, time: Duration, handle: CommandHandle) {
        self.commands.0 = self.renderer.source.send(Action::Cue(name.to_owned()), time, handle);
        self.start_anew();
    }

    fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) {
        self.commands.0 = self.renderer.source.send(Action::Navigate(navigation.clone()), time, handle);
        self.start_anew();
    }

    fn cancel_cues(&mut self) {
        self.commands.0 = self.renderer.source.send(Action::Cancel, Duration::ZERO, CommandHandle::default());
    }

    fn sounds(&self) -> Vec<Sound> {
        self.controls.sounds.clone()
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.controls.health.clone()
    }

    fn draw(&self, generator: &mut Generator, frame: &mut Frame<'_>) -> Result<()> {
        let Some((request, mut borrowed)) = self.request.lock().take() else { return Ok(()) };
        let drawn = generator.draw(&request, borrowed.as_deref_mut(), frame);
        generator.take_import_failure().map_or(drawn, |cause| {
            self.renderer.go_through_memory(&cause);
            Ok(())
        })
    }
}
