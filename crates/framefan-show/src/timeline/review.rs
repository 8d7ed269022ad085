//! `check`: what playing a show would find only later, and what is probably not meant.

use super::{
    Inherit, Show, file, graph, nesting,
    plan::Plan,
    problems::{At, Problems, Weight, unknown},
    recipe::Recipe,
    state::converted,
};
use crate::{
    base::{Openers, is_url},
    shader::{self, Relay, Shader},
};
use framefan::{Error, ErrorKind, Parameter, Result};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

/// A sound show file.
#[derive(Debug)]
pub struct Review {
    /// Its warnings, and what it holds.
    pub report: String,
    /// Its links, in Graphviz's language.
    pub dot: String,
}

/// Fails with every problem of a show file and of those that it includes, a line each.
pub(crate) fn review(path: &Path, openers: Openers) -> Result<Review> {
    let mut lines = Vec::new();
    let mut seen = HashSet::new();
    let plan = look_into(path, openers, &mut lines, &mut seen)?;
    let plan = plan.ok_or_else(|| Error::new(ErrorKind::Source, lines.join("\n")))?;
    let counts = [
        (plan.clips.len(), "clip"),
        (plan.links.len(), "link"),
        (plan.graph.cues.len(), "cue"),
        (plan.placements.len(), "output"),
    ];
    let counts = counts.map(|(count, what)| format!("{count} {what}{}", if count == 1 { "" } else { "s" }));
    lines.push(format!("{}: valid; it has {}", path.display(), counts.join(", ")));
    Ok(Review { report: lines.join("\n"), dot: graph::dot(&plan.graph) })
}

impl Review {
    /// The JSON Schema of show files.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<Show>().as_value())
    }
}

/// `None` if it has a problem.
fn look_into(
    path: &Path,
    openers: Openers,
    lines: &mut Vec<String>,
    seen: &mut HashSet<PathBuf>,
) -> Result<Option<Plan>> {
    let mut reading = file::read(path)?;
    seen.extend(path.canonicalize());
    let plan = reading.plan(openers);
    if let Some(plan) = plan.as_ref().filter(|plan| !plan.clips.is_empty()) {
        let is_whole = reading.verdict().is_ok();
        let parameters = check_shaders(plan, &mut reading.problems);
        check_renames(plan, &parameters, &mut reading.problems);
        // A link with a mistake would make its clips look stranded.
        if is_whole {
            warn(&reading.show, plan, &mut reading.problems);
        }
    }
    lines.extend(reading.lines(|_| true));
    let mut is_sound = reading.problems.0.iter().all(|problem| problem.weight == Weight::Warning);
    let can_descend = reading.verdict().is_ok();
    for (_, inner) in nesting::included(&reading.show, openers) {
        if can_descend && inner.canonicalize().is_ok_and(|inner| !seen.contains(&inner)) {
            let plan = look_into(&inner, openers, lines, seen).map_err(|error| lines.push(error.to_string()));
            is_sound &= matches!(plan, Ok(Some(_)));
        }
    }
    Ok(plan.filter(|_| is_sound))
}

type Parameters = HashMap<Recipe, Result<Vec<Parameter>>>;

fn check_shaders(plan: &Plan, problems: &mut Problems) -> Parameters {
    let is_there = |recipe: &&Recipe| recipe.is_shader() && Path::new(&recipe.source).is_file();
    let mut opened = Parameters::new();
    for clip in plan.clips.iter().filter(|clip| is_there(&&clip.recipe)) {
        let at = At::of("clips").and(&clip.name);
        let Recipe { source, settings, openers, .. } = &clip.recipe;
        let own = opened
            .entry(clip.recipe.clone())
            .or_insert_with(|| shader::parameters(source.as_ref(), settings, *openers));
        let key = if own.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid) { "set" } else { "source" };
        for parameter in problems.keep(at.and(key), own.clone()).unwrap_or_default() {
            if let Some(declared) = clip.state.iter().find(|declared| declared.name == parameter.name) {
                problems.keep(at.and("state").and(&parameter.name), converted(&parameter, declared));
            }
        }
    }
    let mut tried = HashSet::new();
    for (index, link) in plan.links.iter().enumerate() {
        if let Some(recipe) = link.transition.as_ref().filter(is_there).filter(|recipe| tried.insert(*recipe)) {
            let opened = Shader::open_between(
                recipe.source.as_ref(),
                recipe.settings.clone(),
                recipe.openers,
                &[Relay::default(), Relay::default()],
            );
            problems.keep(At::of("links").and(index).and("transition"), opened);
        }
    }
    opened
}

fn check_renames(plan: &Plan, shaders: &Parameters, problems: &mut Problems) {
    let names = |clip: usize| {
        let own = shaders.get(&plan.clips[clip].recipe).into_iter().flatten().flatten();
        plan.clips[clip].state.iter().chain(own).map(|parameter| parameter.name.as_str())
    };
    for (index, link) in plan.links.iter().enumerate() {
        let pairs: Vec<_> = match &link.inherit {
            Inherit::Only(names) => names.iter().zip(names).collect(),
            Inherit::Renamed(names) => names.iter().collect(),
            Inherit::All(_) => continue,
        };
        let outgoing = (0..plan.clips.len()).filter(|&clip| link.passage.leaves(clip)).flat_map(names).collect();
        let sides: [(_, HashSet<_>); 2] =
            [("incoming state", names(link.passage.to).collect()), ("outgoing state", outgoing)];
        for (name, (side, known)) in pairs.into_iter().flat_map(|(new, old)| [new, old].into_iter().zip(&sides)) {
            if !known.contains(name.as_str()) {
                problems.add(
                    Weight::Warning,
                    At::of("links").and(index).and("inherit"),
                    unknown(side, name, known.iter().copied()),
                );
            }
        }
    }
}

fn warn(show: &Show, plan: &Plan, problems: &mut Problems) {
    let mut onward = vec![Vec::new(); plan.clips.len()];
    let mut waiting = vec![plan.start];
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

    for (index, link) in plan.links.iter().enumerate() {
        let needs_end = link.condition.as_ref().is_some_and(|condition| condition.needs_length());
        let from = link.passage.from.iter().flatten().map(|&clip| &plan.clips[clip]);
        for clip in from.filter(|clip| needs_end && clip.duration.is_none() && is_endless(&clip.recipe)) {
            let message = format!("the clip '{}' never ends; give it a duration", clip.name);
            problems.add(Weight::Warning, At::of("links").and(index).and("when"), message);
        }
    }
}

/// As far as its name tells.
fn is_endless(recipe: &Recipe) -> bool {
    let is_scene_or_sender = !recipe.openers.is_file(&recipe.source) && !is_url(&recipe.source.to_string_lossy());
    let is_image = crate::media::is_still(recipe.source.as_ref());
    is_scene_or_sender
        || is_image
        || super::is_show(&recipe.source, recipe.openers)
        || (recipe.is_shader() && recipe.settings.is_empty())
}
