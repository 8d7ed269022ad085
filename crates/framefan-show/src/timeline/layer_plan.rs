//! From a clip's layers as they are written to a stack that can play.

use super::{
    Clip, Effect, Layer,
    layer_text::{self, colour},
    playback::Playback,
    problems::{At, Problems, unknown},
    recipe::Recipe,
};
use crate::{
    base::Openers,
    layers::{
        Content, FOCUS, InputPlan, LayerPlan, StackPlan, Tiling, title_of,
        values::{Key, Property, Track, tracks},
    },
    media::colour_in,
    shader::Filter,
    text::{Template, TextStyle},
};
use framefan::{Fit, LayerSettings, Parameter, Size};
use std::{collections::HashSet, path::Path, sync::Arc};

const MOST_KEYFRAMES: usize = 10_000;
/// Of places and lengths, in pixels, and of angles.
const FURTHEST: f64 = 1e6;

pub(super) struct StackPlanner<'a> {
    pub folder: &'a Path,
    pub openers: Openers,
    pub canvas: Size,
    pub problems: &'a mut Problems,
}

/// Why a value cannot be a layer's, if it cannot.
fn fault(property: Property, value: &[f64]) -> Option<String> {
    let is_within = |least: f64, most: f64| value.iter().all(|part| (least..=most).contains(part));
    let rule = match property {
        Property::Opacity if !is_within(0.0, 1.0) => "opacity is from 0 to 1".to_owned(),
        Property::Volume if !is_within(0.0, 1.0) => "volume is from 0 to 1".to_owned(),
        Property::Rect if !is_within(-FURTHEST, FURTHEST) || value[2] < 0.0 || value[3] < 0.0 => {
            "rect is [left, top, width, height] in pixels, up to a million, and no width or height is negative"
                .to_owned()
        }
        Property::Crop if !is_within(0.0, FURTHEST) => {
            "crop is [left, top, width, height] in the source's pixels, from 0 to a million".to_owned()
        }
        Property::Rotate if !is_within(-FURTHEST, FURTHEST) => "rotate is in degrees, up to a million".to_owned(),
        Property::Size if !is_within(1.0, TextStyle::LARGEST) => {
            format!("size is from 1 to {} pixels", TextStyle::LARGEST)
        }
        _ => return None,
    };
    Some(rule)
}

impl StackPlanner<'_> {
    /// `state` is what the clip declares.
    pub(super) fn plan(&mut self, at: &At, name: &str, clip: &Clip, state: &[Parameter]) -> StackPlan {
        let count = clip.layers.len();
        let rules = [
            (
                "layers",
                count > StackPlan::MOST_LAYERS,
                format!("{count} layers are past the limit of {}", StackPlan::MOST_LAYERS),
            ),
            (
                "source",
                !clip.source.is_empty(),
                "a clip has `source` or `layers`; make this its first layer".to_owned(),
            ),
            ("fallback", clip.fallback.is_some(), "in a clip with layers, `fallback` belongs to a layer".to_owned()),
            ("set", !clip.set.is_empty(), "in a clip with layers, `set` belongs to a layer".to_owned()),
        ];
        rules
            .into_iter()
            .filter(|(_, is_broken, _)| *is_broken)
            .for_each(|(key, _, rule)| self.problems.error(at.and(key), rule));
        let written = &clip.layers[..count.min(StackPlan::MOST_LAYERS)];
        let tiling = self.tiling(at, clip, written);

        let mut tiles = 0..;
        let mut names = HashSet::new();
        let mut layers = Vec::new();
        for (index, layer) in written.iter().enumerate() {
            let at = at.and("layers").and(index);
            let tile =
                tiling.as_ref().filter(|_| layer.rect.is_none()).and_then(|tiling| Some((tiling, tiles.next()?)));
            let alike = written[..index].iter().filter(|other| other.source == layer.source).count();
            let mut plan = self.layer(&at, (name, alike), layer, tile.map(|(tiling, tile)| tiling.cell(tile)));
            plan.title = title(layer, index);
            plan.tile = tile.map(|(_, tile)| tile);
            plan.label = plan.label.or((clip.labels && tile.is_some()).then(|| Template::literal(&plan.title)));
            if let Some(name) = &layer.name {
                self.problems.check_name(at.and("name"), name);
                if name.contains('.') || !names.insert(name.to_lowercase()) {
                    self.problems.error(
                        at.and("name"),
                        "a layer's name has no dot in it, and no other layer of the clip has it",
                    );
                }
            }
            if layer.focus_source.is_some() && tile.is_none() {
                self.problems.error(
                    at.and("focus_source"),
                    "`focus_source` is for a tile: a layer with no rect, in a clip with `grid`",
                );
            }
            layers.push(Arc::new(plan));
        }
        let mut stack = StackPlan { canvas: self.canvas, layers, tiling, state: Vec::new(), duration: clip.duration };
        stack.state = self.read_state(at, &stack, state);
        stack
    }

    /// The part of the declared state that templates read.
    fn read_state(&mut self, at: &At, stack: &StackPlan, declared: &[Parameter]) -> Vec<Parameter> {
        for clash in declared.iter().filter(|known| stack.owns(&known.name)) {
            let owner = if clash.name == FOCUS { "the grid" } else { "a layer" };
            self.problems.error(
                at.and("state").and(&clash.name),
                format!("the state '{}' belongs to {owner}; choose another name", clash.name),
            );
        }
        let own =
            std::cell::LazyCell::new(|| stack.own_state().map(|parameter| parameter.name).collect::<HashSet<_>>());
        for (index, layer) in stack.layers.iter().enumerate() {
            let is_known = |name: &str| {
                declared.iter().any(|known| known.name == name) || own.contains(name) || stack.may_have(name)
            };
            if let Some(name) = layer.state_names().find(|name| !is_known(name)).filter(|_| !self.problems.is_full()) {
                let known = declared.iter().map(|known| &known.name).chain(&*own).map(String::as_str);
                let is_in_text = layer.text().is_some_and(|text| text.template.state_names().any(|own| own == name));
                let at = at.and("layers").and(index).and(if is_in_text { "text" } else { "label" });
                self.problems.error(at, unknown("state", name, known.chain(Template::BUILT_IN)));
            }
        }
        let read: HashSet<_> = stack.layers.iter().flat_map(|layer| layer.state_names()).collect();
        declared.iter().filter(|known| read.contains(&*known.name)).cloned().collect()
    }

    fn whole(&self) -> [f64; 4] {
        [0, 0, self.canvas.width, self.canvas.height].map(f64::from)
    }

    fn tiling(&mut self, at: &At, clip: &Clip, layers: &[Layer]) -> Option<Tiling> {
        let Some(grid) = clip.grid else {
            clip.grid_keys()
                .for_each(|key| self.problems.error(at.and(key), format!("`{key}` is for a clip with `grid`")));
            return None;
        };
        let area = clip.grid_rect.unwrap_or(self.whole());
        let [gap, page_time] = [clip.gap.unwrap_or(0.0), clip.page_time.unwrap_or(Tiling::PAGE_TIME)];
        let tiles = layers.iter().enumerate().filter(|(_, layer)| layer.rect.is_none());
        let names = tiles.map(|(index, layer)| title(layer, index)).collect();
        let tiling = Tiling::new(grid, area, gap, page_time, names);
        let (key, rule) = match fault(Property::Rect, &area) {
            Some(rule) => ("grid_rect", rule),
            None if !(0.0..FURTHEST).contains(&gap) => ("gap", "gap is in pixels, 0 or more".to_owned()),
            None if !(0.1..FURTHEST).contains(&page_time) => {
                ("page_time", "page_time is in seconds, from 0.1 to a million".to_owned())
            }
            None if !tiling.has_room() => {
                ("grid", "its cells have no room; make the grid larger or the gap smaller".to_owned())
            }
            None => return Some(tiling),
        };
        self.problems.error(at.and(key), rule);
        Some(tiling)
    }

    /// `place` is its clip's name, and how many layers below it have the same source.
    fn layer(&mut self, at: &At, place: (&str, usize), layer: &Layer, cell: Option<[f64; 4]>) -> LayerPlan {
        let mut settings = LayerSettings::new(layer.rect.or(cell).unwrap_or(self.whole()));
        let is_colour = layer.source.as_deref().and_then(colour_in).is_some();
        let text = layer_text::plan(at, layer, (self.folder, self.canvas), cell.is_some(), self.problems);
        settings.crop = layer.crop.unwrap_or_default();
        settings.fit = layer.fit.unwrap_or(if is_colour || text.is_some() { Fit::Stretch } else { Fit::Fit });
        settings.rotate = layer.rotate.unwrap_or(0.0);
        settings.opacity = layer.opacity.unwrap_or(1.0);
        settings.mode = layer.mode.unwrap_or_default();
        let mut tracks =
            tracks(&settings, text.as_ref().map(|text| (layer.text.as_deref().unwrap_or_default(), &text.style)));
        tracks[Property::Volume as usize].written.value = vec![layer.volume.unwrap_or(1.0)];
        tracks[Property::Mute as usize].written.value = vec![layer.mute.into()];
        for property in
            [Property::Opacity, Property::Volume, Property::Rect, Property::Crop, Property::Rotate, Property::Size]
        {
            let written = tracks
                .get(property as usize)
                .map(|track| &track.written)
                .filter(|_| property != Property::Rect || cell.is_none());
            if let Some((written, rule)) = written.and_then(|written| Some((written, fault(property, &written.value)?)))
            {
                self.problems.error(at.and(&written.name), rule);
            }
        }
        self.add_keyframes(&at.and("keyframes"), layer, &mut tracks);

        let content = match text {
            Some(text) => Content::Text(text.into()),
            None => Content::Source(self.source(at, place, layer, settings.rect)),
        };
        let mut plan = LayerPlan::new(String::new(), content, tracks);
        let mut other = |key: &str, source: &Option<String>| {
            Some(
                Recipe::new(self.folder, source.as_ref()?, self.openers, at.and(key), self.problems)
                    .input(layer.restart.then_some(place)),
            )
        };
        plan.mask = other("mask", &layer.mask);
        plan.enlarged = other("focus_source", &layer.focus_source);
        plan.fallback = other("fallback", &layer.fallback);
        plan.name.clone_from(&layer.name);
        plan.keeps_running = layer.keep_running;
        plan.smooths = layer.smooth;
        plan.label =
            layer.label.as_ref().and_then(|label| self.problems.keep(at.and("label"), Template::parse(label, false)));
        if layer.effects.len() > Filter::MOST {
            self.problems.error(
                at.and("effects"),
                format!("{} effects are past the limit of {}", layer.effects.len(), Filter::MOST),
            );
        }
        let effects = layer.effects.iter().take(Filter::MOST).enumerate();
        plan.effects =
            effects.map(|(index, effect)| self.effect(at.and("effects").and(index).and("source"), effect)).collect();
        plan
    }

    fn source(&mut self, at: &At, place: (&str, usize), layer: &Layer, rect: [f64; 4]) -> InputPlan {
        let recipe = match (&layer.factory, &layer.source) {
            (None, Some(source)) => Recipe::new(self.folder, source, self.openers, at.and("source"), self.problems)
                .with(self.folder, &layer.set),
            (factory, _) => {
                if factory.is_none() {
                    self.problems.error(at.and("source"), "a layer needs `source`, `text` or `text_file`");
                }
                Recipe { factory: factory.clone(), ..Recipe::of("", self.openers) }
            }
        };
        if !layer.set.is_empty() && !recipe.takes_settings() {
            self.problems.error(at.and("set"), "only a shader, a page or an image sequence has something to set");
        }
        let [width, height] = [rect[2], rect[3]].map(|side| (side as u32).clamp(1, Size::MAX_SIDE));
        Playback::of_layer(layer)
            .apply(recipe, at, (self.folder, Size::new(width, height)), self.problems)
            .input(layer.restart.then_some(place))
    }

    fn effect(&mut self, at: At, effect: &Effect) -> Filter {
        let (path, settings) = effect.parts();
        let recipe =
            Recipe::new(self.folder, path, self.openers, at.clone(), self.problems).with(self.folder, settings);
        if !recipe.is_shader() {
            self.problems.error(at, "an effect is a shader: a .fs, .glsl, .frag or .wgsl file");
        }
        Filter { path: recipe.source.into(), settings: recipe.settings, openers: self.openers }
    }

    fn add_keyframes(&mut self, at: &At, layer: &Layer, tracks: &mut [Track]) {
        if layer.keyframes.len() > MOST_KEYFRAMES {
            return self.problems.error(
                at.clone(),
                format!("{} keyframes are past the limit of {MOST_KEYFRAMES}", layer.keyframes.len()),
            );
        }
        for (index, keyframe) in layer.keyframes.iter().enumerate() {
            let at = at.and(index);
            let time = keyframe
                .at
                .filter(|time| (0.0..1e9).contains(time))
                .ok_or("a keyframe needs `at`, with the clip's seconds");
            let Some(time) = self.problems.keep(at.and("at"), time) else { continue };
            let values = [
                ("opacity", Property::Opacity, keyframe.opacity.map(|value| vec![value])),
                ("volume", Property::Volume, keyframe.volume.map(|value| vec![value])),
                ("rect", Property::Rect, keyframe.rect.map(Vec::from)),
                ("crop", Property::Crop, keyframe.crop.map(Vec::from)),
                ("rotate", Property::Rotate, keyframe.rotate.map(|value| vec![value])),
                ("size", Property::Size, keyframe.size.map(|value| vec![value])),
                ("color", Property::Colour, colour(&at, "color", &keyframe.color, self.problems).map(Vec::from)),
                (
                    "background",
                    Property::Background,
                    colour(&at, "background", &keyframe.background, self.problems).map(Vec::from),
                ),
            ];
            for (key, property, value) in
                values.into_iter().filter_map(|(key, property, value)| Some((key, property, value?)))
            {
                match (fault(property, &value), tracks.get_mut(property as usize)) {
                    (_, None) => self.problems.error(at.and(key), format!("`{key}` is for a layer with `text`")),
                    (Some(rule), _) => self.problems.error(at.and(key), rule),
                    (None, Some(track)) => {
                        track.keys.push(Key { at: time, value, easing: keyframe.ease.unwrap_or_default() })
                    }
                }
            }
        }
        tracks.iter_mut().for_each(|track| track.keys.sort_by(|a, b| a.at.total_cmp(&b.at)));
    }
}

fn title(layer: &Layer, index: usize) -> String {
    let label = || layer.label.clone().filter(|label| !label.contains('{'));
    let source = || layer.source.as_ref().map(|source| title_of(source.as_ref()));
    layer.name.clone().or_else(label).or_else(source).unwrap_or_else(|| format!("layer {}", index + 1))
}
