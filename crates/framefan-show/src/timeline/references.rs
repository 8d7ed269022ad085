//! The places where a show names a source.

use super::{Show, Value, problems::At, recipe::is_path};
use crate::base::Openers;
use std::collections::BTreeMap;

/// Each that is not a clip's name, as it is written.
pub(super) fn sources(show: &Show) -> Vec<(At, &str)> {
    fn settings<'a>(at: &At, set: &'a BTreeMap<String, Value>) -> impl Iterator<Item = (At, &'a str)> + use<'a> {
        let at = at.and("set");
        set.iter().filter_map(move |(key, value)| match value {
            Value::Text(text) if is_path(text) => Some((at.and(key), text.as_str())),
            _ => None,
        })
    }
    let mut may_be_clips = vec![(At::of("fallback"), &show.fallback)];
    let mut named = Vec::new();
    for (name, clip) in &show.clips {
        let at = At::of("clips").and(name);
        named.extend([(at.and("source"), clip.source.as_str())].into_iter().chain(settings(&at, &clip.set)));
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

/// Those that are files.
pub(crate) fn of(show: &Show, openers: Openers) -> Vec<(At, &str)> {
    sources(show).into_iter().filter(|(_, name)| openers.is_file(name.as_ref())).collect()
}
