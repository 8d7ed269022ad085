//! What a show's MIDI notes and controllers do.

use super::problems::{At, Problems};
use schemars::JsonSchema;
use serde::Deserialize;

const MOST: usize = 4096;

/// A note or a controller, and what it does.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MidiMapping {
    /// From 0 to 127.
    pub note: Option<u8>,
    /// From 0 to 127.
    pub controller: Option<u8>,
    /// From 1 to 16. The default is all.
    pub channel: Option<u8>,
    /// What a press fires, as in `[keys]`.
    pub fires: Option<String>,
    /// The state that its value or its velocity sets, or else `volume`.
    pub set: Option<String>,
    /// What 0 and 127 stand for. The default is the state's own range, or 0 to 1.
    pub range: Option<[f64; 2]>,
}

/// Each with what it fires.
pub(super) fn bind<Action>(
    mappings: &[MidiMapping],
    action: impl Fn(&str) -> Result<Action, String>,
    problems: &mut Problems,
) -> Vec<(MidiMapping, Option<Action>)> {
    problems.check_count("midi", mappings.len(), MOST);
    let mut bound = Vec::new();
    for (index, mapping) in mappings.iter().enumerate().take(MOST) {
        let MidiMapping { note, controller, channel, fires, set, range } = mapping;
        let at = At::of("midi").and(index);
        let rules = [
            (
                note.xor(*controller).is_some_and(|number| number < 128),
                "it needs `note` or `controller`, from 0 to 127",
            ),
            (channel.is_none_or(|channel| (1..=16).contains(&channel)), "a channel is from 1 to 16"),
            (fires.is_some() != set.is_some(), "it needs `fires` or `set`"),
            (range.iter().flatten().all(|end| end.is_finite() && set.is_some()), "`range` is two numbers, for `set`"),
        ];
        rules.into_iter().filter(|(holds, _)| !holds).for_each(|(_, rule)| problems.error(at.clone(), rule));
        bound.push((mapping.clone(), fires.as_ref().and_then(|text| problems.keep(at.and("fires"), action(text)))));
    }
    bound
}
