//! What is valid in a show, and probably not meant.

use super::{
    Show,
    logic::is_possible,
    media_check::Lengths,
    plan::{ClipPlan, LinkPlan, Plan},
    problems::{At, Problems, Weight},
    recipe::Recipe,
};
use crate::base::is_url;
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

/// A link is compared with so many of those above it that leave the same clip, which keeps the time linear.
const MOST_COMPARED: usize = 8;

pub(super) fn add(show: &Show, plan: &Plan, lengths: &Lengths, problems: &mut Problems) {
    unreached(show, plan, problems);
    let mut above = HashMap::<_, Vec<usize>>::new();
    for (index, link) in plan.links.iter().enumerate() {
        let mut warn =
            |key, message: String| problems.add(Weight::Warning, At::of("links").and(index).and(key), message);
        let needs_end = link.condition.as_ref().is_some_and(|condition| condition.needs_length());
        let from = link.passage.from.iter().flatten().map(|&clip| &plan.clips[clip]);
        for clip in from.filter(|clip| needs_end && clip.duration.is_none() && is_endless(&clip.recipe, lengths)) {
            warn("when", format!("the clip '{}' never ends; give it a duration", clip.name));
        }
        let to = &plan.clips[link.passage.to];
        let at = Duration::from_millis(link.passage.at);
        if let Some(length) = length(to, lengths).filter(|&length| !at.is_zero() && at >= length) {
            warn(
                "at",
                format!(
                    "at = {} is past the end of clip '{}', which lasts {:.1} s",
                    at.as_secs_f64(),
                    to.name,
                    length.as_secs_f64()
                ),
            );
        }
        if let Some(date) = show.links[index].when.as_deref().and_then(bare_date) {
            warn("when", format!("{date} with no quotes is a subtraction; write '{date}'"));
        }

        let first = link.passage.from.as_ref().and_then(|from| from.first().copied());
        let rivals = HashSet::from([(first, link.passage.cue), (first, None), (None, link.passage.cue), (None, None)]);
        let rivals = rivals.iter().filter_map(|key| above.get(key)).flatten();
        if !is_possible(link.condition.as_ref(), None) {
            let hint = if show.links[index].when.as_ref().is_some_and(|text| text.matches("clock").count() > 1) {
                "; for hours across midnight, use 'or'"
            } else {
                ""
            };
            warn("when", format!("this link can never fire, since its condition is never true{hint}"));
        } else if let Some(&rival) = rivals.filter(|&&rival| comes_first(&plan.links[rival], link)).min() {
            warn(
                "to",
                format!(
                    "this link can never fire, since the one to '{}' above it always matches first",
                    plan.clips[plan.links[rival].passage.to].name
                ),
            );
        }
        for from in link.passage.from.as_ref().map_or(vec![None], |from| from.iter().copied().map(Some).collect()) {
            let known = above.entry((from, link.passage.cue)).or_default();
            known.extend((known.len() < MOST_COMPARED).then_some(index));
        }
    }
}

fn unreached(show: &Show, plan: &Plan, problems: &mut Problems) {
    let mut onward = vec![Vec::new(); plan.clips.len()];
    let mut waiting = vec![plan.start];
    waiting.extend(
        plan.scheduled.iter().copied().chain(plan.cues.iter().filter_map(|cue| Some(cue.link.as_ref()?.passage.to))),
    );
    let actions = show.keys.values().chain(show.midi.iter().flat_map(|mapping| &mapping.fires));
    waiting.extend(actions.filter_map(|action| plan.clip_named(action.split_once(' ')?.1.trim())));
    for link in &plan.links {
        match &link.passage.from {
            Some(from) => from.iter().for_each(|&from| onward[from].push(link.passage.to)),
            None => waiting.push(link.passage.to),
        }
    }
    let mut reached = HashSet::new();
    while let Some(clip) = waiting.pop() {
        if reached.insert(clip) {
            waiting.extend(&onward[clip]);
        }
    }
    let stand_ins = show.clips.values().map(|clip| &clip.fallback).chain([&show.fallback]);
    let named = stand_ins.chain(show.outputs.iter().map(|output| &output.source)).flatten();
    reached.extend(named.filter_map(|name| plan.clip_named(name)));
    for (_, clip) in plan.clips.iter().enumerate().filter(|(index, _)| !reached.contains(index)) {
        problems.add(
            Weight::Warning,
            At::of("clips").and(&clip.name),
            format!("nothing reaches the clip '{}'", clip.name),
        );
    }
}

/// Whether `earlier` matches whenever `link` does.
fn comes_first(earlier: &LinkPlan, link: &LinkPlan) -> bool {
    let covers = match &link.passage.from {
        Some(from) => from.iter().all(|&clip| earlier.passage.leaves(clip)),
        None => earlier.passage.from.is_none() && earlier.passage.to == link.passage.to,
    };
    covers && earlier.condition.as_ref().is_none_or(|condition| !is_possible(link.condition.as_ref(), Some(condition)))
}

fn bare_date(condition: &str) -> Option<&str> {
    let unquoted = condition.split(['\'', '"']).step_by(2);
    unquoted
        .flat_map(|part| part.split(|letter: char| !letter.is_ascii_digit() && letter != '-'))
        .find(|word| word.len() == 10 && word.parse::<jiff::civil::Date>().is_ok())
}

/// Of its source, where that was opened just as it plays.
pub(super) fn length(clip: &ClipPlan, lengths: &Lengths) -> Option<Duration> {
    let of = |source| lengths.get(source).copied().flatten();
    match &clip.recipe.layers {
        Some(stack) => stack.layers.iter().find_map(|layer| of(&layer.source()?.source)),
        None => of(&clip.recipe.source).filter(|_| clip.recipe.settings.is_empty()),
    }
}

fn is_endless(recipe: &Recipe, lengths: &Lengths) -> bool {
    if let Some(stack) = &recipe.layers {
        let mut sources = stack.layers.iter().filter_map(|layer| layer.source());
        return sources.all(|input| is_endless(&Recipe::of(&input.source, recipe.openers), lengths));
    }
    let is_scene_or_sender = !recipe.openers.is_file(&recipe.source) && !is_url(&recipe.source.to_string_lossy());
    is_scene_or_sender
        || lengths.get(&recipe.source) == Some(&None)
        || recipe.is_playlist()
        || recipe.is_page()
        || super::is_show(&recipe.source, recipe.openers)
        || (recipe.is_shader() && recipe.settings.is_empty())
}
