//! `check`: what playing a show would find only later, and what is probably not meant.

use super::{
    Inherit, Show, file, graph,
    media_check::{self, FindMonitor},
    nesting,
    plan::Plan,
    problems::{At, Problems, Weight, unknown},
    recipe::{Recipe, resolve},
    state::converted,
    warnings,
};
use crate::{
    base::Openers,
    shader::{self, Relay, Shader},
    text::{Font, check_font},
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

/// How far a review goes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReviewOptions {
    pub opens_media: bool,
    /// If it is given, streams and senders are tried too.
    pub find_monitor: Option<FindMonitor>,
    /// Whether a warning fails it.
    pub is_strict: bool,
}

/// The lengths of more clips than this are not listed.
const MOST_LISTED: usize = 50;

/// Fails with every problem of a show file and of those that it includes, a line each.
pub(crate) fn review(path: &Path, openers: Openers, options: ReviewOptions) -> Result<Review> {
    let mut lines = Vec::new();
    let mut seen = HashSet::new();
    let plan = look_into(path, (openers, options), &mut lines, &mut seen)?;
    let plan = plan.ok_or_else(|| Error::new(ErrorKind::Source, lines.join("\n")))?;
    let counts = [
        (plan.clips.len(), "clip"),
        (plan.links.len(), "link"),
        (plan.graph.cues.len() + plan.cues.len(), "cue"),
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
    (openers, options): (Openers, ReviewOptions),
    lines: &mut Vec<String>,
    seen: &mut HashSet<PathBuf>,
) -> Result<Option<Plan>> {
    let mut reading = file::read(path)?;
    seen.extend(path.canonicalize());
    let plan = reading.plan(openers);
    let mut timed = Vec::new();
    if let Some(plan) = plan.as_ref().filter(|plan| !plan.clips.is_empty()) {
        let is_whole = reading.verdict().is_ok();
        let parameters = check_shaders(plan, &mut reading.problems);
        check_layers(&reading.show, plan, &mut reading.problems);
        check_renames(plan, &parameters, &mut reading.problems);
        let is_live = options.find_monitor.is_some();
        let lengths = if options.opens_media {
            media_check::open_all(&reading.show, openers, is_live, &mut reading.problems)
        } else {
            HashMap::new()
        };
        // A show that is a clip opens no outputs.
        if let Some(find) = options.find_monitor.filter(|_| seen.len() == 1) {
            media_check::find_monitors(&reading.show, plan, find, &mut reading.problems);
        }
        // A link with a mistake would make its clips look stranded.
        if is_whole {
            warnings::add(&reading.show, plan, &lengths, &mut reading.problems);
        }
        let listed = plan.clips.iter().filter(|_| plan.clips.len() <= MOST_LISTED);
        timed.extend(listed.filter_map(|clip| {
            Some(format!("clip '{}' lasts {:.2} s", clip.name, warnings::length(clip, &lengths)?.as_secs_f64()))
        }));
    }
    lines.extend(reading.lines(|_| true));
    let mut is_sound = reading.problems.0.iter().all(|problem| problem.weight == Weight::Warning && !options.is_strict);
    lines.extend(timed.into_iter().filter(|_| is_sound));
    let can_descend = reading.verdict().is_ok();
    for (_, inner) in nesting::included(&reading.show, openers) {
        if can_descend && inner.canonicalize().is_ok_and(|inner| !seen.contains(&inner)) {
            let plan =
                look_into(&inner, (openers, options), lines, seen).map_err(|error| lines.push(error.to_string()));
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
    let of_cues =
        plan.cues.iter().enumerate().filter_map(|(index, cue)| Some((At::of("cues").and(index), cue.link.as_ref()?)));
    for (at, link) in
        plan.links.iter().enumerate().map(|(index, link)| (At::of("links").and(index), link)).chain(of_cues)
    {
        if let Some(recipe) = link.transition.as_ref().filter(is_there).filter(|recipe| tried.insert(*recipe)) {
            let opened = Shader::open_between(
                recipe.source.as_ref(),
                recipe.settings.clone(),
                recipe.openers,
                &[Relay::default(), Relay::default()],
            );
            problems.keep(at.and("transition"), opened);
        }
    }
    opened
}

/// Their shaders, effects and fonts.
fn check_layers(show: &Show, plan: &Plan, problems: &mut Problems) {
    let mut shaders = HashSet::new();
    let mut effects = HashSet::new();
    for (written, clip) in plan.clips.iter().filter_map(|clip| Some((show.clips.get(&clip.name)?, clip))) {
        let layers = written.layers.iter().zip(clip.recipe.layers.iter().flat_map(|stack| &stack.layers));
        for (index, (written, layer)) in layers.enumerate() {
            let at = At::of("clips").and(&clip.name).and("layers").and(index);
            let openers = clip.recipe.openers;
            for (key, source, set) in
                [("source", &written.source, &written.set), ("mask", &written.mask, &Default::default())]
            {
                let recipe = source
                    .as_ref()
                    .map(|source| Recipe::of(resolve(&show.folder, source, openers), openers).with(&show.folder, set));
                let is_new = |recipe: &Recipe| {
                    recipe.is_shader() && Path::new(&recipe.source).is_file() && shaders.insert(recipe.clone())
                };
                if let Some(Err(error)) =
                    recipe.filter(is_new).map(|own| shader::parameters(own.source.as_ref(), &own.settings, openers))
                {
                    problems.error(at.and(if error.kind() == ErrorKind::Invalid { "set" } else { key }), error);
                }
            }
            for (index, filter) in layer.effects.iter().enumerate() {
                if shader::is_shader(&filter.path) && filter.path.is_file() && effects.insert(filter) {
                    problems.keep(at.and("effects").and(index), filter.open(&Relay::default()));
                }
            }
            match layer.text().map(|text| &text.style.font) {
                Some(font @ Font::File(path)) if path.is_file() => _ = problems.keep(at.and("font"), check_font(font)),
                Some(font @ Font::Family(_)) => {
                    check_font(font).unwrap_or_else(|lack| problems.add(Weight::Warning, at.and("font"), lack))
                }
                _ => {}
            }
        }
    }
}

fn check_renames(plan: &Plan, shaders: &Parameters, problems: &mut Problems) {
    let names = |clip: usize| {
        let own = shaders.get(&plan.clips[clip].recipe).into_iter().flatten().flatten();
        plan.clips[clip].state.iter().chain(own).map(|parameter| parameter.name.as_str())
    };
    let anywhere = std::cell::LazyCell::new(|| (0..plan.clips.len()).flat_map(names).collect::<HashSet<_>>());
    for (index, link) in plan.links.iter().enumerate() {
        let pairs: Vec<_> = match &link.inherit {
            Inherit::Only(names) => names.iter().zip(names).collect(),
            Inherit::Renamed(names) => names.iter().collect(),
            Inherit::All(_) => continue,
        };
        let listed: Option<HashSet<_>> =
            link.passage.from.as_ref().map(|from| from.iter().copied().flat_map(names).collect());
        let incoming = names(link.passage.to).collect();
        let sides: [(_, &HashSet<_>); 2] =
            [("incoming state", &incoming), ("outgoing state", listed.as_ref().unwrap_or_else(|| &anywhere))];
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
