use super::{
    loader::{Loader, Version},
    on_air::OnAir,
    parameter,
    program::{Input, STANDARD_ROWS},
    relay::Relay,
    resources::ShaderResources,
};
use crate::{
    base::{OFFLINE_DATE, Openers, has_extension, watch::Watch},
    media::AUDIO,
};
use framefan::{
    Frame, Gpu, HealthEntry, NestedSource, Parameter, Picture, Playhead, Rate, Result, Sound, Source, SourceInfo, Step,
};
use jiff::civil::DateTime;
use parking_lot::Mutex;
use std::{collections::HashMap, ffi::OsString, path::Path, sync::Arc, time::Duration};

/// A transition shown by itself goes there and back in this time, with a rest at each end.
const SWEEP_SECONDS: f64 = 5.0;

/// A shader file, kept up to date with the disk.
pub(crate) struct Shader {
    version: Arc<Version>,
    /// What has been set while it plays, which outlasts a reload.
    values: HashMap<String, Vec<f64>>,
    /// The events that are on for this step only.
    pulses: Vec<String>,
    watch: Option<Watch<Arc<Version>>>,
    /// Until the first live step starts it watching.
    loader: Option<Loader>,
    /// With its distance from the one before.
    last_step: Option<(Playhead, Duration)>,
    /// The show's time at which the calendar showed this.
    calendar: (Duration, DateTime),
    mouse: Mouse,
    on_air: Arc<Mutex<OnAir>>,
}

/// In parts of the canvas, from the top left.
#[derive(Clone, Copy, Default)]
struct Mouse {
    dragged_to: Option<[f32; 2]>,
    pressed_at: [f32; 2],
    is_down: bool,
    is_new: bool,
}

impl Shader {
    pub(crate) fn open(path: &Path, settings: Vec<(String, OsString)>, openers: Openers) -> Result<Self> {
        Self::load(Loader::new(path, settings, openers))
    }

    /// Opens a transition that goes from the first of `ends` to the second.
    pub(crate) fn open_between(
        path: &Path,
        settings: Vec<(String, OsString)>,
        openers: Openers,
        ends: &[Relay; 2],
    ) -> Result<Self> {
        Self::load(
            Loader::new(path, settings, openers)
                .between(ends.clone().map(|end| Arc::new(NestedSource::new(end.into())))),
        )
    }

    pub(super) fn load(mut loader: Loader) -> Result<Self> {
        let version = Arc::new(loader.load(None)?);
        let calendar = (Duration::ZERO, OFFLINE_DATE);
        let on_air = OnAir {
            version: version.clone(),
            time: Duration::ZERO,
            frame: 0,
            period: Rate::DEFAULT.period(),
            date: OFFLINE_DATE,
        };
        Ok(Self {
            on_air: on_air.publish(&loader.path),
            version,
            values: Default::default(),
            pulses: Vec::new(),
            watch: Default::default(),
            loader: Some(loader),
            last_step: Default::default(),
            calendar,
            mouse: Default::default(),
        })
    }

    /// The input that a filter or a transition takes its size and length from.
    fn main_input(&self) -> Option<&Arc<NestedSource>> {
        let mut inputs = self.version.program.inputs.iter().zip(&self.version.sources);
        inputs.find(|(input, (_, is_set))| *is_set && (input.fitted || !input.as_opengl)).map(|(_, (nested, _))| nested)
    }

    fn rows(&self, frame: &Frame<'_>, parameters: &[Parameter]) -> Vec<[u32; 4]> {
        let time = frame.time();
        let (width, height) = (frame.size().width as f32, frame.size().height as f32);
        let period = self.version.program.period;
        let wrapped =
            period.map_or(time, |period| Duration::from_nanos_u128(time.as_nanos() % period.as_nanos())).as_secs_f32();
        let delta = self.last_step.map_or(0.0, |(_, delta)| delta.as_secs_f32());
        let date = self.calendar.1.saturating_add(time.saturating_sub(self.calendar.0));
        let seconds = date.time().duration_since(jiff::civil::Time::midnight()).as_secs_f32();

        let Mouse { dragged_to, pressed_at, is_down, is_new } = self.mouse;
        let from_below = self.version.program.is_opengl;
        let in_pixels = |[x, y]: [f32; 2]| [x * width, if from_below { 1.0 - y } else { y } * height];
        let ([x, y], [press_x, press_y]) =
            dragged_to.map_or(Default::default(), |to| (in_pixels(to), in_pixels(pressed_at)));
        let signed = |value: f32, positive| if positive { value } else { -value };
        let standard: [_; STANDARD_ROWS] = [
            [width, height, wrapped, delta],
            [0.0, 0.0, 0.0, if delta > 0.0 { delta.recip() } else { 60.0 }],
            [x, y, signed(press_x, is_down), signed(press_y, is_new)],
            [date.year().into(), date.month().into(), date.day().into(), seconds],
        ];
        let parameters = parameters.iter().map(|parameter| match parameter.name.as_str() {
            "progress" if self.version.sweeps_progress && !self.values.contains_key("progress") => {
                let there_and_back = 1.0 - (2.0 * (time.as_secs_f64() / SWEEP_SECONDS).fract() - 1.0).abs();
                [((there_and_back * 1.25 - 0.125).clamp(0.0, 1.0) as f32).to_bits(), 0, 0, 0]
            }
            _ => parameter::bits(parameter),
        });
        standard.into_iter().map(|row| row.map(f32::to_bits)).chain(parameters).collect()
    }
}

impl Source for Shader {
    type Resources = Option<ShaderResources>;

    fn info(&self) -> SourceInfo {
        let sources: Vec<_> = self.version.sources.iter().map(|(nested, _)| nested.info()).collect();
        let keeps_state = self.version.program.keeps_state() || sources.iter().any(|nested| nested.keeps_state);
        let own = match self.main_input().map(|nested| nested.info()) {
            Some(input) if self.version.program.is_transition => SourceInfo::new(input.size),
            Some(input) => SourceInfo::new(input.size).rate(input.rate).duration(input.duration),
            None => SourceInfo::new((1920, 1080)),
        };
        own.keeps_state(keeps_state)
            .draws_ahead(!keeps_state && sources.iter().all(|nested| nested.draws_ahead || nested.rate.is_none()))
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Option<ShaderResources>> {
        self.version.pipelines(gpu).map(|_| None)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if !step.is_offline() {
            if let Some(loader) = self.loader.take() {
                self.watch = Some(loader.watch(self.version.clone())?);
            }
            if let Some(version) = self.watch.as_ref().and_then(|watch| watch.take(step)) {
                self.version = version;
            }
            self.calendar = (step.time(), jiff::Zoned::now().datetime());
            let (time, date) = self.calendar;
            *self.on_air.lock() =
                OnAir { version: self.version.clone(), time, frame: step.number(), period: step.period(), date };
        }
        self.pulses.drain(..).for_each(|name| _ = self.values.insert(name, vec![0.0]));
        let is_pulse = |parameter: &&Parameter| {
            parameter.is_event && self.values.get(&parameter.name).is_some_and(|value| *value == [Parameter::PULSE])
        };
        self.pulses.extend(self.version.parameters.iter().filter(is_pulse).map(|parameter| parameter.name.clone()));
        // No time passes in a seek.
        let last =
            self.last_step.map(|(last, _)| last).filter(|last| last.generation() == step.playhead().generation());
        self.last_step =
            Some((step.playhead(), last.map_or(Duration::ZERO, |last| step.time().saturating_sub(last.position()))));
        let pressed = step.pointer().filter(|pointer| pointer.pressed).map(|pointer| [pointer.x, pointer.y]);
        let mouse = &mut self.mouse;
        mouse.is_new = pressed.is_some() && !mouse.is_down;
        mouse.is_down = pressed.is_some();
        mouse.dragged_to = pressed.or(mouse.dragged_to);
        mouse.pressed_at = pressed.filter(|_| mouse.is_new).unwrap_or(mouse.pressed_at);

        for (index, (nested, _)) in self.version.sources.iter().enumerate() {
            if self.version.sources[..index].iter().any(|(earlier, _)| Arc::ptr_eq(earlier, nested)) {
                continue;
            }
            let is_main = self.main_input().is_some_and(|main| Arc::ptr_eq(main, nested));
            // A shader may read its inputs at any scale.
            let shown = step.shown_size();
            step.set_shown_size(None);
            let mut unheard = step.clone();
            let advanced = nested.advance(if is_main { step } else { &mut unheard });
            step.set_shown_size(shown);
            advanced?;
        }
        Ok(Picture::Draw)
    }

    fn draw(&self, resources: &mut Option<ShaderResources>, frame: &mut Frame<'_>) -> Result<()> {
        resources.take_if(|resources| !resources.is_for(&self.version));
        let resources = match resources {
            Some(resources) => resources,
            None => resources.insert(ShaderResources::new(frame.gpu(), &self.version)?),
        };
        let parameters = self.parameters();
        resources.draw(frame, self.rows(frame, &parameters), &parameters)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = self.version.parameters.clone();
        for parameter in &mut parameters {
            if let Some(value) = self.values.get(&parameter.name).filter(|value| value.len() == parameter.value.len()) {
                parameter.value.clone_from(value);
            }
        }
        parameters
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.pulses.retain(|pulse| pulse != name);
        self.values.insert(name.to_owned(), value.to_vec());
    }

    fn sounds(&self) -> Vec<Sound> {
        // A video that the shader names by itself is only a texture.
        let is_heard = |input: &Input| input.file.as_ref().is_some_and(|(file, _)| has_extension(file, AUDIO));
        let inputs = self.version.program.inputs.iter().zip(&self.version.sources);
        inputs
            .filter(|(input, (_, is_set))| *is_set || is_heard(input))
            .flat_map(|(_, (nested, _))| nested.sounds())
            .collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        let inputs = self.version.program.inputs.iter().zip(&self.version.sources);
        self.watch
            .iter()
            .map(Watch::health)
            .chain(inputs.flat_map(|(input, (nested, _))| nested.health(&input.name)))
            .collect()
    }
}
