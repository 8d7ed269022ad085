//! One layer as it plays.

use super::{
    captions::Captions,
    input::{InputHandle, InputPlan},
    plan::{LayerPlan, prefixed},
    shared::SharedInputs,
    values::Values,
};
use crate::{
    base::discard,
    shader::{Filter, Relay},
    text::{Facts, TextFile, TextPlayer, TextRequest},
};
use framefan::{Fit, HealthEntry, Layer, LayerSettings, NestedSource, Parameter, Pointer, Size, Sound, Step, Subject};
use std::{sync::Arc, time::Duration};

/// The picture of a source that has been replaced stays this long at most, while the new one opens.
const REPLACEMENT_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct PlayingLayer {
    pub plan: Arc<LayerPlan>,
    pub values: Values,
    pub source: Option<InputHandle>,
    pub mask: Option<InputHandle>,
    enlarged: Option<InputHandle>,
    fallback: Option<InputHandle>,
    effects: Vec<Effect>,
    text: Option<TextPlayer>,
    file: Option<TextFile>,
    captions: Captions,
    /// Its latest picture, which stays while its source or an effect is opened again.
    shown: Option<Arc<NestedSource>>,
    /// While that is the picture of a source that an edit has replaced: the time of the first step since.
    replaced_at: Option<Option<Duration>>,
    pub is_seen: bool,
}

struct Effect {
    filter: Filter,
    relay: Relay,
    input: InputHandle,
}

/// What all layers of a stack are given at one step.
pub(super) struct Moment<'a> {
    pub facts: Facts<'a>,
    pub scale: f64,
    pub canvas: Size,
    pub shared: &'a SharedInputs,
    /// Whether a video keeps its last picture, and does not start over.
    pub holds_end: bool,
}

/// What a layer adds to the picture.
#[derive(Default)]
pub(super) struct Parts {
    pub picture: Option<Layer>,
    pub captions: [Option<Layer>; 2],
    /// Whether a first picture is on its way.
    pub is_starting: bool,
}

impl PlayingLayer {
    /// It takes over what has not changed of an `earlier` one. `input` is told whether a source is for it alone.
    pub(super) fn new(
        plan: &Arc<LayerPlan>,
        earlier: Option<Self>,
        mut input: impl FnMut(&InputPlan, bool) -> InputHandle,
    ) -> Self {
        let values = Values::new(&plan.tracks, earlier.as_ref().map(|earlier| &earlier.values));
        let is_replaced =
            earlier.as_ref().is_some_and(|old| old.replaced_at.is_some() || old.plan.source() != plan.source());
        let (mut effects, text, file, captions, shown) =
            earlier.map(|old| (old.effects, old.text, old.file, old.captions, old.shown)).unwrap_or_default();
        let effect = |filter: &Filter| match effects.iter().position(|known| known.filter == *filter) {
            Some(index) => effects.remove(index),
            None => {
                let relay = Relay::default();
                let (own, end) = (filter.clone(), relay.clone());
                let input = input(&InputPlan::new(filter.path.as_ref(), filter, move || own.open(&end)), true);
                Effect { filter: filter.clone(), relay, input }
            }
        };
        let effects = plan.effects.iter().map(effect).collect();
        let path = plan.text().and_then(|text| text.file.as_ref());
        let mut open = |plan: Option<&InputPlan>| plan.map(|plan| input(plan, false));
        Self {
            plan: plan.clone(),
            values,
            source: open(plan.source()),
            mask: open(plan.mask.as_ref()),
            enlarged: open(plan.enlarged.as_ref()),
            fallback: open(plan.fallback.as_ref()),
            effects,
            text: plan.text().map(|_| text.unwrap_or_default()),
            file: path.map(|path| file.filter(|file| file.path == *path).unwrap_or_else(|| TextFile::new(path))),
            captions,
            shown,
            replaced_at: is_replaced.then_some(None),
            is_seen: false,
        }
    }

    /// Those that it needs for its first picture.
    pub(super) fn first_inputs(&self) -> impl Iterator<Item = &InputHandle> {
        self.source.iter().chain(&self.mask).chain(self.effects.iter().map(|effect| &effect.input))
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = &InputHandle> {
        self.first_inputs().chain(&self.enlarged).chain(&self.fallback)
    }

    /// For a step in which it is not seen.
    pub(super) fn rest(&mut self, moment: &Moment<'_>, step: &mut Step) {
        self.is_seen = false;
        self.shown = None;
        let sources = [&self.source, &self.mask].into_iter().flatten();
        sources.for_each(|input| rest(input, self.plan.tile.is_some(), moment, step));
        self.enlarged.iter().chain(&self.fallback).for_each(|input| rest(input, true, moment, step));
    }

    pub(super) fn advance(
        &mut self,
        mut settings: LayerSettings,
        is_focused: bool,
        moment: &Moment<'_>,
        step: &mut Step,
    ) -> Parts {
        self.is_seen = true;
        let tile = settings;
        let pointer = step.pointer();
        step.set_pointer(pointer.and_then(|pointer| within(pointer, settings.rect, moment.canvas)));
        let (mut picture, trouble) = match self.text.is_some() {
            true => (self.advance_text(&mut settings, moment, step), None),
            false => step
                .with_smoothing(self.plan.smooths, |step| self.advance_source(&mut settings, is_focused, moment, step)),
        };
        let mut is_starting = self.text.as_ref().is_some_and(TextPlayer::is_starting);
        for Effect { relay, input, .. } in &self.effects {
            let Some(below) = picture.take() else { break };
            relay.point_at(&below);
            let mut input = input.lock();
            input.advance(step.time(), moment.canvas, step);
            picture = if input.error().is_some() { Some(below) } else { input.picture() };
        }
        let mut stretched = settings;
        (stretched.crop, stretched.fit) = ([0.0; 4], Fit::Stretch);
        let mask = self
            .mask
            .as_ref()
            .map(|mask| step.with_smoothing(self.plan.smooths, |step| play(mask, &stretched, moment, step)));
        step.set_pointer(pointer);
        let is_late = |since: &mut Option<Duration>| {
            since.get_or_insert(step.time()).abs_diff(step.time()) > REPLACEMENT_PATIENCE
        };
        if self.replaced_at.take_if(|since| picture.is_some() || trouble.is_some() || is_late(since)).is_some() {
            self.shown.take().into_iter().for_each(discard);
        }
        self.shown = picture.or(self.shown.take());

        let label = self.plan.label.as_ref().map(|label| label.fill(moment.facts));
        let trouble = trouble.filter(|_| self.plan.tile.is_some() || label.is_some());
        let captions = self.captions.advance(label, trouble, (&tile, moment.scale), step);
        is_starting |= self.captions.is_starting() || self.first_inputs().any(|input| input.lock().is_starting());
        // Without its mask it would show what is meant to be hidden.
        let picture = self.shown.clone().filter(|_| !matches!(mask, Some(None)));
        Parts {
            picture: picture.map(|picture| Layer::new(picture, settings).mask(mask.flatten())),
            captions,
            is_starting,
        }
    }

    fn advance_text(
        &mut self,
        settings: &mut LayerSettings,
        moment: &Moment<'_>,
        step: &mut Step,
    ) -> Option<Arc<NestedSource>> {
        let plan = self.plan.text()?;
        let Some(file) = self.file.as_mut().map_or(Some(""), |file| file.text(step)) else {
            step.report_pending();
            return None;
        };
        let (style, set) = self.values.text(&plan.style, moment.facts.time);
        let text = set.unwrap_or_else(|| plan.template.fill(Facts { file, ..moment.facts }));
        let request = TextRequest { text, style, sides: [settings.rect[2], settings.rect[3]], scale: moment.scale };
        self.text.as_mut()?.advance(request, settings, step)
    }

    /// With what is wrong, unless something else stands in.
    fn advance_source(
        &self,
        settings: &mut LayerSettings,
        is_focused: bool,
        moment: &Moment<'_>,
        step: &mut Step,
    ) -> (Option<Arc<NestedSource>>, Option<(&'static str, Duration)>) {
        let Some(source) = &self.source else { return (None, None) };
        let own = play(source, settings, moment, step);
        let trouble = source.lock().trouble();
        let size = own.as_ref().map(|own| own.info().size);
        let mut chosen = None;
        for (input, is_wanted, is_same_view) in
            [(&self.fallback, trouble.is_some(), false), (&self.enlarged, is_focused, true)]
        {
            let Some(input) = input else { continue };
            if !is_wanted {
                rest(input, true, moment, step);
                continue;
            }
            // The crop is counted in the source's own pixels.
            let theirs = input.lock().nested.as_ref().map(|nested| nested.info().size);
            let ratios = theirs.zip(size).filter(|_| is_same_view).map_or([0.0; 2], |(theirs, own)| {
                [f64::from(theirs.width) / f64::from(own.width), f64::from(theirs.height) / f64::from(own.height)]
            });
            let mut other = *settings;
            other.crop = std::array::from_fn(|index| (settings.crop[index] * ratios[index % 2]).round());
            let picture = play(input, &other, moment, step).filter(|_| input.lock().trouble().is_none());
            chosen = picture.map(|picture| (picture, other)).or(chosen);
        }
        let Some((picture, other)) = chosen else { return (own, trouble) };
        *settings = other;
        (Some(picture), None)
    }

    /// The sources that its picture is drawn from, while it is seen.
    pub(super) fn parts(&self) -> impl Iterator<Item = Arc<NestedSource>> {
        let inputs = self.inputs().filter_map(|input| input.lock().nested.clone());
        inputs.chain(self.shown.clone()).filter(|_| self.is_seen)
    }

    /// Tells that a picture could not be drawn.
    pub(super) fn blame(&mut self, nested: &Arc<NestedSource>, error: &framefan::Error) {
        self.shown.take_if(|shown| Arc::ptr_eq(shown, nested));
        for mut input in self.inputs().map(|input| input.lock()) {
            if input.nested.as_ref().is_some_and(|own| Arc::ptr_eq(own, nested)) {
                input.fail(error.clone());
            }
        }
    }

    /// Its source and its effects, each with what its parameters' names begin with after the layer's.
    fn shaders(&self) -> impl Iterator<Item = (String, &InputHandle)> {
        let effects = self.effects.iter().map(|effect| (effect.filter.prefix(), &effect.input));
        self.source.iter().map(|source| (String::new(), source)).chain(effects)
    }

    pub(super) fn parameters(&self, time: Option<f64>) -> Vec<Parameter> {
        let Some(prefix) = self.plan.prefix() else { return Vec::new() };
        let inner = self.shaders().flat_map(|(own, input)| {
            input.lock().parameters().into_iter().map(move |parameter| prefixed(&own, parameter))
        });
        let inner = inner.filter(|parameter| self.plan.tracks.iter().all(|track| track.written.name != parameter.name));
        self.values
            .parameters(time)
            .filter(|value| self.plan.offers(value))
            .chain(inner)
            .map(|parameter| prefixed(&prefix, parameter))
            .collect()
    }

    pub(super) fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) {
        let Some(name) = self.plan.name.as_ref().and_then(|own| name.strip_prefix(own)?.strip_prefix('.')) else {
            return;
        };
        if self.values.set(name, value, text) {
            return;
        }
        let named = self.shaders().filter_map(|(prefix, input)| Some((name.strip_prefix(&prefix)?, input)));
        named.for_each(|(name, input)| input.lock().set(name, value, text));
    }

    /// Its source's, along the clip's time. A video has its sound even while it is not decoded.
    pub(super) fn sounds(&self, time: Duration, shared: &SharedInputs, holds_end: Option<Duration>) -> Vec<Sound> {
        let is_well = |input: &&InputHandle| input.lock().error().is_none();
        let Some(input) = self.source.iter().chain(&self.fallback).find(is_well) else { return Vec::new() };
        let (key, length, nested) = {
            let input = input.lock();
            (input.plan.key, input.length, input.nested.clone())
        };
        let carried = shared.carried_time(key);
        let ends = carried.is_none() && holds_end.is_some() && holds_end == length;
        let own = carried.unwrap_or(time);
        nested.iter().flat_map(|nested| nested.sounds()).map(|sound| sound.once(ends).shifted(own, time)).collect()
    }

    /// Its source, if that is a playlist or a show. Those move from one sound to the next only as they are stepped.
    pub(super) fn sequence(&self) -> Option<Arc<NestedSource>> {
        let nested = self.source.as_ref().and_then(|source| source.lock().nested.clone());
        nested.filter(|nested| nested.with(|source| source.timeline()).is_some())
    }

    /// What is not seen is not listed.
    pub(super) fn health(&self) -> Vec<HealthEntry> {
        let title = &self.plan.title;
        let failure = self.text.as_ref().and_then(|text| text.failure.as_ref());
        let failure = failure.or(self.file.as_ref().and_then(|file| file.failure.as_ref()));
        let own =
            HealthEntry::new(Subject::Source, title).failing(failure.map(|error| format!("layer '{title}': {error}")));
        let mut all = Vec::from_iter(self.file.as_ref().and_then(TextFile::health));
        if self.is_seen {
            all.extend(self.text.is_some().then_some(own));
            all.extend(self.inputs().flat_map(|input| input.lock().health(title)));
        }
        all
    }
}

fn play(
    input: &InputHandle,
    settings: &LayerSettings,
    moment: &Moment<'_>,
    step: &mut Step,
) -> Option<Arc<NestedSource>> {
    let key = input.lock().plan.key;
    let carried = moment.shared.carried_time(key);
    let mut input = input.lock();
    let info = input.nested.as_ref().map(|nested| nested.info());
    let shown = settings.shown_size(info.as_ref().map_or(moment.canvas, |info| info.size), moment.scale);
    // Only the video whose end is the clip's.
    let is_clips = |length: &Duration| moment.holds_end && Some(length.as_secs_f64()) == moment.facts.length;
    let last = info.and_then(|info| Some(info.duration.filter(is_clips)?.saturating_sub(info.rate?.period() / 2)));
    input.advance(carried.unwrap_or(step.time().min(last.unwrap_or(Duration::MAX))), shown, step);
    input.picture()
}

fn rest(input: &InputHandle, closes: bool, moment: &Moment<'_>, step: &mut Step) {
    let key = input.lock().plan.key;
    let time = moment.shared.carried_time(key).unwrap_or(step.time());
    input.lock().rest(time, closes, step);
}

/// The pointer as a source that fills `rect` sees it.
fn within(mut pointer: Pointer, [left, top, width, height]: [f64; 4], canvas: Size) -> Option<Pointer> {
    pointer.x = ((f64::from(pointer.x) * f64::from(canvas.width) - left) / width) as f32;
    pointer.y = ((f64::from(pointer.y) * f64::from(canvas.height) - top) / height) as f32;
    (pointer.x.is_finite() && pointer.y.is_finite()).then_some(pointer)
}
