//! The places where a show names a source.

pub(crate) use super::recipe::is_path;
use super::{Clip, Show, Value, problems::At};
use crate::base::Openers;
use std::collections::BTreeMap;

fn texts<'a>(at: &At, set: &'a BTreeMap<String, Value>) -> impl Iterator<Item = (At, &'a str)> + use<'a> {
    let at = at.and("set");
    set.iter().filter_map(move |(key, value)| match value {
        Value::Text(text) => Some((at.and(key), text.as_str())),
        _ => None,
    })
}

fn settings<'a>(at: &At, set: &'a BTreeMap<String, Value>) -> impl Iterator<Item = (At, &'a str)> + use<'a> {
    texts(at, set).filter(|(_, text)| is_path(text))
}

/// The sources and effects of the layers of the clip that is `at`.
pub(super) fn of_layers<'a>(at: &At, clip: &'a Clip) -> Vec<(At, &'a str)> {
    let mut named = Vec::new();
    for (index, layer) in clip.layers.iter().enumerate() {
        let at = at.and("layers").and(index);
        let sources = [
            ("source", &layer.source),
            ("mask", &layer.mask),
            ("transition", &layer.transition),
            ("focus_source", &layer.focus_source),
            ("fallback", &layer.fallback),
        ];
        named.extend(
            sources
                .into_iter()
                .filter_map(|(key, name)| Some((at.and(key), name.as_deref()?)))
                .chain(settings(&at, &layer.set)),
        );
        for (index, (path, set)) in layer.effects.iter().map(|effect| effect.parts()).enumerate() {
            let at = at.and("effects").and(index);
            named.extend([(at.and("source"), path)].into_iter().chain(settings(&at, set)));
        }
    }
    named
}

/// Each that is not a clip's name, as it is written.
pub(crate) fn sources(show: &Show) -> Vec<(At, &str)> {
    let mut may_be_clips = vec![(At::of("fallback"), &show.fallback)];
    let mut named = Vec::new();
    for (name, clip) in &show.clips {
        let at = At::of("clips").and(name);
        named.extend([(at.and("source"), clip.source.as_str())].into_iter().chain(settings(&at, &clip.set)));
        named.extend(of_layers(&at, clip));
        named.extend(clip.transition.as_deref().map(|path| (at.and("transition"), path)));
        may_be_clips.push((at.and("fallback"), &clip.fallback));
    }
    for (index, link) in show.links.iter().enumerate() {
        let at = At::of("links").and(index);
        named.extend(
            link.transition
                .as_deref()
                .map(|path| (at.and("transition"), path))
                .into_iter()
                .chain(settings(&at, &link.set)),
        );
    }
    let cues = show.cues.iter().enumerate();
    named.extend(
        cues.filter_map(|(index, cue)| Some((At::of("cues").and(index).and("transition"), cue.transition.as_deref()?))),
    );
    may_be_clips.extend(
        show.outputs
            .iter()
            .enumerate()
            .map(|(index, output)| (At::of("outputs").and(index).and("source"), &output.source)),
    );
    named.extend(
        may_be_clips
            .into_iter()
            .filter_map(|(at, name)| Some((at, name.as_deref().filter(|name| !show.clips.contains_key(*name))?))),
    );
    named.retain(|(_, name)| !name.is_empty());
    named
}

/// Those that are files, with the files of texts, fonts and projectors.
pub(crate) fn of(show: &Show, openers: Openers) -> Vec<(At, &str)> {
    let mut named = sources(show);
    named.retain(|(_, name)| openers.is_file(name.as_ref()));
    named.extend(super::calibration::references(show));
    for (name, clip) in &show.clips {
        for (index, layer) in clip.layers.iter().enumerate() {
            let files = [("text_file", layer.text_file.as_deref()), ("font", layer.font_file())];
            let at = |key| At::of("clips").and(name).and("layers").and(index).and(key);
            named.extend(files.into_iter().filter_map(|(key, file)| Some((at(key), file?))));
        }
    }
    named
}

/// The text in every `set`, any of which a shader may open as a source.
pub(crate) fn settings_of(show: &Show) -> Vec<(At, &str)> {
    let mut sets: Vec<_> =
        show.links.iter().enumerate().map(|(index, link)| (At::of("links").and(index), &link.set)).collect();
    for (name, clip) in &show.clips {
        let at = At::of("clips").and(name);
        for (index, layer) in clip.layers.iter().enumerate() {
            let at = at.and("layers").and(index);
            sets.extend(
                layer
                    .effects
                    .iter()
                    .enumerate()
                    .map(|(index, effect)| (at.and("effects").and(index), effect.parts().1)),
            );
            sets.push((at, &layer.set));
        }
        sets.push((at, &clip.set));
    }
    sets.iter().flat_map(|(at, set)| texts(at, set)).collect()
}
