//! A show with its names looked up and its conditions compiled, ready to play.

mod cues;
mod links;

use super::{
    Clip, Inherit, Placement, Show, VERSION, Value,
    condition::Condition,
    graph,
    keys::{self, KeyAction},
    layer_plan::StackPlanner,
    midi::{self, MidiMapping},
    osc::Datagram,
    outputs,
    playback::Playback,
    problems::{At, Problems, unknown},
    recipe::Recipe,
    state::declare,
};
use crate::base::{Openers, Schedule, timecode};
use framefan::{Graph, Parameter, Rate, Settings, Size, SoundSettings};
use framefan_time::Passage;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

const DEFAULT_CANVAS: Size = Size::new(1920, 1080);
const MOST_CLIPS: usize = 10_000;
const MOST_LINKS: usize = 20_000;
const MOST_CUES: usize = 10_000;
/// The clip that a cue may name though the file has none.
const BLACK: &str = "black";
const MOST_STATE: usize = 256;
/// A year.
const MOST_SECONDS: f64 = 31_536_000.0;

#[derive(Clone)]
pub(crate) struct Plan {
    pub canvas: Size,
    pub fps: Option<Rate>,
    pub deep_color: bool,
    pub lock: bool,
    /// `None` if it is silent unless asked.
    pub sound: Option<SoundSettings>,
    /// Equal for shows that play alike.
    pub fingerprint: u64,
    pub start: usize,
    /// In the order of their names. After the `written` ones may come one that an edit has removed.
    pub(super) clips: Vec<Arc<ClipPlan>>,
    pub(super) written: usize,
    pub(super) links: Vec<Arc<LinkPlan>>,
    /// The keys of the sources that several clips have, of which one has layers.
    pub(super) shared: Arc<HashSet<u64>>,
    pub(super) cues: Vec<CuePlan>,
    /// For a change of clip that gives none, in milliseconds.
    pub(super) fade: u64,
    /// The clips that have a schedule, in the file's order.
    pub(super) scheduled: Vec<usize>,
    pub keys: HashMap<String, KeyAction>,
    pub midi: Arc<[(MidiMapping, Option<KeyAction>)]>,
    /// The MIDI device, the timecode and its start, as they are written.
    pub controls: [Option<String>; 3],
    pub placements: Vec<Placement>,
    pub graph: Arc<Graph>,
}

#[derive(Clone)]
pub(super) struct ClipPlan {
    pub name: String,
    pub recipe: Recipe,
    pub fallback: Option<Recipe>,
    /// In milliseconds.
    pub duration: Option<u64>,
    /// Shared among the clips that add none of their own.
    pub state: Arc<Vec<Parameter>>,
    /// Its part of the show's shared sources.
    pub shared: Vec<u64>,
    pub schedule: Option<Schedule>,
    pub keeps: bool,
    pub smooths: Option<bool>,
    pub gain: f64,
}

#[derive(Clone)]
pub(super) struct CuePlan {
    pub name: String,
    pub link: Option<Arc<LinkPlan>>,
    /// In milliseconds.
    pub wait: u64,
    pub follow: Option<Follow>,
    pub osc: Vec<Datagram>,
    pub state: Vec<Parameter>,
}

#[derive(Clone, Copy)]
pub(super) enum Follow {
    /// Milliseconds.
    After(u64),
    End,
}

#[derive(Clone)]
pub(super) struct LinkPlan {
    pub passage: Passage,
    pub condition: Option<Condition>,
    pub transition: Option<Recipe>,
    pub inherit: Inherit,
}

/// What some clips have under a name, the first of those clips, and whether it is the only one.
type Finding = (Result<Option<Parameter>, String>, usize, bool);

struct Planner<'a> {
    openers: Openers,
    show: &'a Show,
    problems: &'a mut Problems,
    clips: Vec<ClipPlan>,
    cues: Vec<String>,
    cue_numbers: HashMap<String, usize>,
    /// By name, what links from every clip find.
    everywhere: HashMap<String, Arc<[Finding]>>,
    /// Of the shaders that a condition has made it open.
    parameters: HashMap<Recipe, Option<Vec<Parameter>>>,
}

impl Plan {
    /// It can be played only if no error was added to `problems`.
    pub(crate) fn new(show: &Show, openers: Openers, problems: &mut Problems) -> Self {
        if !show.version.is_some_and(|version| (1..=VERSION).contains(&version)) {
            problems.error(At::of("version"), format!("a show file begins with version = {VERSION}"));
        }
        problems.keep(At::of("canvas"), Settings::new().canvas(show.canvas).check());
        problems.keep(At::of("fps"), Settings::new().fps(show.fps).check());
        if show.clips.is_empty() {
            problems.error(At::of("clips"), "a show needs a clip, such as [clips.main] with source = \"nebula\"");
        }
        let is_in_limits = problems.check_count("clips", show.clips.len(), MOST_CLIPS)
            & problems.check_count("links", show.links.len(), MOST_LINKS)
            & problems.check_count("cues", show.cues.len(), MOST_CUES);
        let empty = Show::new();
        let show = if is_in_limits { show } else { &empty };
        let needs_black =
            show.cues.iter().any(|cue| cue.clip.as_deref() == Some(BLACK)) && !show.clips.contains_key(BLACK);
        let with_black = needs_black.then(|| show.clone().clip(BLACK, Clip::new("color:#000000")));
        let show = with_black.as_ref().unwrap_or(show);

        let mut planner = Planner {
            openers,
            show,
            problems,
            clips: Vec::new(),
            cues: Vec::new(),
            cue_numbers: HashMap::new(),
            everywhere: HashMap::new(),
            parameters: HashMap::new(),
        };
        planner.plan_clips();
        let shared = Arc::new(share(&mut planner.clips));
        let start = show.start.as_ref().and_then(|name| planner.find(At::of("start"), name)).unwrap_or(0);
        let links = show.links.iter().enumerate().map(|(index, link)| planner.link(&At::of("links").and(index), link));
        let links = links.map(Arc::new).collect();
        let fade = planner.milliseconds(At::of("fade"), show.fade.unwrap_or(0.0));
        let cue_list = planner.cue_list(start);
        let mut scheduled: Vec<_> =
            show.clips.values().enumerate().filter(|(_, clip)| clip.schedule.is_some()).collect();
        scheduled.sort_by_key(|(_, clip)| clip.order);
        let scheduled = scheduled.into_iter().map(|(index, _)| index).collect();
        let canvas = show.canvas.unwrap_or(DEFAULT_CANVAS);
        let placements =
            outputs::place((&show.outputs, &show.folder, show.fps), canvas, &mut planner, |planner, at, name| {
                planner.source(at, name)
            });
        let Planner { clips, cues, problems, .. } = planner;
        let keys = keys::bind(show, &cues, &placements, problems);
        let midi = midi::bind(&show.midi, |text| keys::action(text, show, &cues, &placements), problems).into();
        problems.keep(At::of("timecode"), show.timecode.as_deref().map(timecode::parse_source).transpose());
        problems.keep(At::of("timecode_start"), show.timecode_start.as_deref().map(timecode::parse_start).transpose());
        let sound = show.sound.clone().or((show.version != Some(1)).then(Default::default));
        let sound = sound
            .filter(|sound| sound.enabled != Some(false))
            .and_then(|sound| problems.keep(At::of("sound"), sound.settings()));
        let graph = Arc::new(graph::of(show, cues));
        Self {
            canvas,
            fps: show.fps,
            deep_color: show.deep_color,
            lock: show.lock,
            sound,
            fingerprint: BuildHasherDefault::<DefaultHasher>::new()
                .hash_one(format!("{:?}", (&show.clips, &show.links, &show.state, &show.start))),
            written: clips.len(),
            start,
            clips: clips.into_iter().map(Arc::new).collect(),
            links,
            shared,
            cues: cue_list,
            fade,
            scheduled,
            keys,
            midi,
            controls: [&show.midi_input, &show.timecode, &show.timecode_start].map(Clone::clone),
            placements,
            graph,
        }
    }

    pub(super) fn clip_named(&self, name: &str) -> Option<usize> {
        self.clips[..self.written].binary_search_by(|clip| clip.name.as_str().cmp(name)).ok()
    }

    /// For `go` and for schedules.
    pub(super) fn way_to(&self, to: usize) -> Arc<LinkPlan> {
        let passage = Passage { to, fade: self.fade, ..Passage::default() };
        Arc::new(LinkPlan { passage, condition: None, transition: None, inherit: Inherit::All(true) })
    }

    pub(super) fn passages(&self) -> Vec<Passage> {
        self.links.iter().map(|link| link.passage.clone()).collect()
    }
}

impl LinkPlan {
    pub(super) fn with_fade(self: &Arc<Self>, fade: Option<u64>) -> Arc<Self> {
        let with = |fade| Arc::new(Self { passage: Passage { fade, ..self.passage.clone() }, ..Self::clone(self) });
        fade.map_or_else(|| self.clone(), with)
    }
}

impl ClipPlan {
    /// Whether a state is its layers'.
    pub(super) fn owns(&self, name: &str) -> bool {
        self.recipe.layers.as_ref().is_some_and(|layers| layers.owns(name))
    }

    pub(super) fn has_set(&self, name: &str) -> bool {
        self.recipe.settings.iter().any(|(set, _)| set.eq_ignore_ascii_case(name))
    }
}

/// Tells each clip which of its sources others have too, and gives all of those.
fn share(clips: &mut [ClipPlan]) -> HashSet<u64> {
    // In the layers' order, which is the same on every machine.
    let of_layers = |clip: &ClipPlan| {
        let mut seen = HashSet::new();
        Some(Vec::from_iter(
            clip.recipe.layers.as_ref()?.inputs().map(|input| input.key).filter(|&key| seen.insert(key)),
        ))
    };
    let mut counts: HashMap<_, usize> = clips.iter().filter_map(of_layers).flatten().map(|key| (key, 0)).collect();
    if counts.is_empty() {
        return HashSet::new();
    }
    for clip in clips.iter_mut() {
        let own = of_layers(clip).unwrap_or_else(|| clip.recipe.shareable().iter().map(|input| input.key).collect());
        clip.shared = own.into_iter().filter(|key| counts.get_mut(key).map(|count| *count += 1).is_some()).collect();
    }
    counts.retain(|_, count| *count > 1);
    clips.iter_mut().for_each(|clip| clip.shared.retain(|key| counts.contains_key(key)));
    counts.into_keys().collect()
}

impl AsMut<Problems> for Planner<'_> {
    fn as_mut(&mut self) -> &mut Problems {
        self.problems
    }
}

impl Planner<'_> {
    fn plan_clips(&mut self) {
        let show = self.show;
        let shared = Arc::new(self.state(&At::of("state"), &show.state));
        self.clips = show.clips.iter().map(|(name, clip)| self.clip(name, clip, &shared)).collect();
        let fallback = show.fallback.as_ref().map(|name| self.source(At::of("fallback"), name));
        for (index, (name, clip)) in show.clips.iter().enumerate() {
            let own = clip.fallback.as_ref().map(|own| self.source(At::of("clips").and(name).and("fallback"), own));
            self.clips[index].fallback = own.or_else(|| fallback.clone());
        }
    }

    fn clip(&mut self, name: &str, clip: &Clip, shared: &Arc<Vec<Parameter>>) -> ClipPlan {
        let at = At::of("clips").and(name);
        let folder = &self.show.folder;
        self.problems.check_name(at.clone(), name);
        let has_layers = !clip.layers.is_empty();
        if let Some(key) = has_layers.then_some("layers").or(clip.grid_keys().next()) {
            match (self.show.version, has_layers) {
                (Some(1), _) => {
                    self.problems.error(at.and(key), format!("`{key}` needs version = 2 at the top of the file"))
                }
                (_, false) => self.problems.error(at.and(key), format!("`{key}` is for a clip with `layers`")),
                _ => {}
            }
        }
        let recipe = match &clip.factory {
            _ if has_layers => Recipe::of("", self.openers),
            Some(factory) => Recipe { factory: Some(factory.clone()), ..Recipe::of("", self.openers) },
            None => {
                Recipe::new(folder, &clip.source, self.openers, at.and("source"), self.problems).with(folder, &clip.set)
            }
        };
        if !clip.set.is_empty() && !recipe.takes_settings() && !has_layers {
            self.problems.error(
                at.and("set"),
                "only a shader, a page or an image sequence has something to set; other values go in `state`",
            );
        }
        let canvas = self.show.canvas.unwrap_or(DEFAULT_CANVAS);
        let recipe = Playback::of_clip(clip).apply(recipe, &at, (folder, canvas), self.problems);
        let schedule = clip.schedule.as_ref().and_then(|text| self.problems.keep(at.and("schedule"), text.parse()));
        let own = self.state(&at.and("state"), &clip.state);
        let duration = clip.duration.map(|seconds| self.milliseconds(at.and("duration"), seconds));
        let volume = Some(clip.volume.unwrap_or(1.0)).filter(|volume| (0.0..=1.0).contains(volume));
        let volume = self.problems.keep(at.and("volume"), volume.ok_or("volume is from 0 to 1"));
        let mut plan = ClipPlan {
            name: name.to_owned(),
            recipe,
            fallback: None,
            duration,
            state: shared.clone(),
            shared: Vec::new(),
            schedule,
            keeps: clip.keep,
            smooths: clip.smooth,
            gain: volume.filter(|_| !clip.mute).unwrap_or(0.0),
        };
        if !clip.state.is_empty() || !clip.set.is_empty() {
            let state =
                own.into_iter().chain(shared.iter().filter(|shared| !clip.state.contains_key(&shared.name)).cloned());
            plan.state = Arc::new(state.filter(|parameter| !plan.has_set(&parameter.name)).collect());
        }
        if has_layers {
            let layers = StackPlanner { folder, openers: self.openers, canvas, problems: self.problems }.plan(
                &at,
                name,
                clip,
                &plan.state,
            );
            Arc::make_mut(&mut plan.state).extend(layers.own_state());
            plan.recipe.layers = Some(Arc::new(layers));
        }
        plan
    }

    fn state(&mut self, at: &At, declared: &BTreeMap<String, Value>) -> Vec<Parameter> {
        if declared.len() > MOST_STATE {
            self.problems.error(at.clone(), format!("{} names are past the limit of {MOST_STATE}", declared.len()));
            return Vec::new();
        }
        let one = |(name, value): (&String, _)| {
            self.problems.check_name(at.and(name), name);
            self.problems.keep(at.and(name), declare(name, value, self.show.version != Some(1)))
        };
        declared.iter().filter_map(one).collect()
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.clips.binary_search_by(|clip| clip.name.as_str().cmp(name)).ok()
    }

    fn find(&mut self, at: At, name: &str) -> Option<usize> {
        let found = self.index(name);
        if found.is_none() && !self.problems.is_full() {
            self.problems.error(at, unknown("clip", name, self.show.clips.keys().map(String::as_str)));
        }
        found
    }

    /// A clip's name stands for its source.
    fn source(&mut self, at: At, name: &str) -> Recipe {
        match self.index(name) {
            Some(clip) => self.clips[clip].recipe.clone(),
            None => Recipe::new(&self.show.folder, name, self.openers, at, self.problems),
        }
    }

    fn milliseconds(&mut self, at: At, seconds: f64) -> u64 {
        let is_good = (0.0..=MOST_SECONDS).contains(&seconds);
        let checked = is_good.then(|| (seconds * 1000.0).round() as u64).ok_or("write seconds, from 0 up to a year");
        self.problems.keep(at, checked).unwrap_or(0)
    }
}
