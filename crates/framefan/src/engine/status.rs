use super::{CanvasId, health_tracker::HealthChange, replica::Relay};
use crate::core::{
    Action, Adjustable, Alignment, Command, CommandHandle, Error, ErrorKind, HealthEntry, HealthState, Navigation,
    OnAir, Outcome, Parameter, Playhead, Result, State, Subject, Targets, Timeline, unix_time,
};
use crate::sound::SoundFeed;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    time::{Duration, SystemTime},
};

const MOST_WAITING: usize = 4096;
/// A command for later than this comes from a wrong clock, and would only fill the queue.
const FURTHEST_AHEAD: Duration = Duration::from_secs(24 * 3600);
const KEPT_HANDLES: usize = 4096;
/// A slider that is dragged outside its range must not flood the log.
const REMARK_INTERVAL: Duration = Duration::from_secs(1);

/// What callers and the render thread share: commands one way, and the state the other.
pub(super) struct Status {
    /// The part that all canvases have in common.
    pub show: State,
    /// Anchored at the latest tick's display time. Absent until the show's time has started.
    pub playhead: Option<Playhead>,
    pub canvases: BTreeMap<CanvasId, CanvasStatus>,
    pub progress: Progress,
    pub has_epoch: bool,
    /// Present in a cluster.
    pub relay: Option<Relay>,
    /// Another's time, which the show's follows.
    pub chased: Option<Playhead>,
    /// While there are any, the time stands still.
    pub time_holds: usize,
    /// Of the latest `reload`.
    pub reloaded_at: SystemTime,
    /// What the render thread says is to be heard.
    pub sound: SoundFeed,
    /// The outputs as of the latest `adjust`, with those that have closed and have adjustments.
    adjusted: Vec<Adjustable>,
    /// By their times, those with none first.
    waiting: Vec<Waiting>,
    /// The latest, by their numbers.
    handles: VecDeque<CommandHandle>,
    commands: u64,
    remarked_at: SystemTime,
    notes: Sender<Note>,
    /// With when its clip was entered.
    on_air: Option<(OnAir, f64)>,
    watchers: Vec<Sender<OnAir>>,
}

#[derive(Default)]
pub(super) struct CanvasStatus {
    pub parameters: Vec<Parameter>,
    pub timeline: Option<Timeline>,
    pub length: Option<Duration>,
    pub health: Vec<HealthEntry>,
    pub error: Option<Error>,
    pub is_unseen: bool,
}

/// Counts the loop's turns and its frames.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub turns: u64,
    pub submitted: u64,
    pub finished: u64,
}

/// Something for the log, which the render thread must not wait for.
pub(super) enum Note {
    Health(HealthChange),
    Incident(Error),
    Command(Outcome),
    Clip(String),
    /// Whether the pictures are meant to stand still.
    Held(bool),
    Stop,
}

/// A command that was accepted.
pub(super) struct Waiting {
    pub at: Option<SystemTime>,
    pub canvas: CanvasId,
    pub action: Action,
    pub handle: CommandHandle,
}

impl Status {
    pub(super) fn new(notes: Sender<Note>) -> Self {
        Self {
            show: State::default(),
            playhead: None,
            canvases: BTreeMap::new(),
            progress: Progress::default(),
            has_epoch: false,
            relay: None,
            chased: None,
            time_holds: 0,
            reloaded_at: SystemTime::UNIX_EPOCH,
            sound: SoundFeed::default(),
            adjusted: Vec::new(),
            waiting: Vec::new(),
            handles: VecDeque::new(),
            commands: 0,
            remarked_at: SystemTime::UNIX_EPOCH,
            notes,
            on_air: None,
            watchers: Vec::new(),
        }
    }

    pub(super) fn note(&self, note: Note) {
        self.notes.send(note).ok();
    }

    pub(super) fn record(&mut self, error: Error, wall: SystemTime) {
        self.show.record(&error, unix_time(wall));
        self.note(Note::Incident(error));
    }

    /// `outputs` are the names of those that are open, if the command needs them, and so are `adjustable`.
    pub(super) fn accept(
        &mut self,
        canvas: CanvasId,
        command: &Command,
        (mut outputs, adjustable): (Vec<String>, Vec<Adjustable>),
        wall: SystemTime,
    ) -> Result<CommandHandle> {
        if command.at.is_some_and(|at| at > wall + FURTHEST_AHEAD) {
            return Err(Error::invalid("a command can be timed 24 hours ahead at most"));
        }
        if let Some((relay, main)) = self.relay.as_ref().zip(self.canvases.get(&CanvasId::MAIN)) {
            if canvas != CanvasId::MAIN {
                return Err(Error::invalid("in a cluster, commands are for the main canvas"));
            }
            let (action, remark) =
                relay.check(command, (&main.parameters, main.timeline.as_ref()), &self.show.adjustments)?;
            let handle = self.new_handle(command, &action, remark, wall);
            self.relay.iter().for_each(|relay| relay.send(command, &action, &handle));
            return Ok(handle);
        }
        if command.adjusts() {
            let is_closed = |known: &Adjustable| adjustable.iter().all(|open| open.name != known.name);
            self.adjusted
                .retain(|known| is_closed(known) && self.show.adjustments.iter().any(|own| own.output == known.name));
            self.adjusted.extend(adjustable);
        }
        let own = self.canvases.get(&canvas);
        // One that has closed meanwhile can still be released.
        outputs.extend(self.show.blackout_outputs.iter().chain(&self.show.frozen_outputs).cloned());
        outputs.sort();
        outputs.dedup();
        let (action, remark) = command.resolve(Targets {
            parameters: own.map_or(&[], |own| &own.parameters),
            timeline: own.and_then(|own| own.timeline.as_ref()),
            outputs: &outputs,
            recorders: &self.show.recorders,
            adjustable: &self.adjusted,
            adjustments: &self.show.adjustments,
        })?;
        if (self.has_epoch || self.chased.is_some())
            && matches!(action, Action::Rate(_) | Action::Navigate(Navigation::Seek(_) | Navigation::Step(_)))
        {
            return Err(Error::invalid("the show's time is tied to an epoch or to timecode"));
        }
        let at = command.at;

        // Timed commands may fill half, so that they cannot lock the operator out.
        if (at.is_some() || action.is_for_source())
            && self.waiting.len() >= if at.is_some() { MOST_WAITING / 2 } else { MOST_WAITING }
        {
            return Err(Error::new(ErrorKind::System, format!("{} commands are waiting already", self.waiting.len())));
        }
        let handle = self.new_handle(command, &action, remark, wall);
        let waiting = Waiting { at, canvas, action, handle: handle.clone() };
        if at.is_some_and(|at| at > wall) {
            handle.report_waiting("its time has not come");
        }
        if at.is_some() || !self.obey(&waiting) {
            self.waiting.insert(self.waiting.partition_point(|other| other.at <= at), waiting);
        }
        Ok(handle)
    }

    /// Drops the adjustments that an output's new alignment overrides.
    pub(super) fn realign(&mut self, name: &str, new: &Alignment) {
        for output in self.adjusted.iter_mut().filter(|output| output.name == name) {
            let old = std::mem::replace(&mut output.alignment, new.clone());
            Arc::make_mut(&mut self.show.adjustments).retain(|own| own.output != name || !own.is_overridden(&old, new));
        }
    }

    fn new_handle(
        &mut self,
        command: &Command,
        action: &Action,
        remark: Option<String>,
        wall: SystemTime,
    ) -> CommandHandle {
        let is_remarked =
            remark.is_some() && wall.duration_since(self.remarked_at).is_ok_and(|since| since >= REMARK_INTERVAL);
        self.remarked_at = if is_remarked { wall } else { self.remarked_at };
        let is_logged = is_remarked || !action.is_continuous();
        let notes = is_logged.then(|| self.notes.clone());
        let listener =
            move |outcome: &Outcome| notes.iter().for_each(|notes| _ = notes.send(Note::Command(outcome.clone())));
        self.commands += 1;
        self.handles.drain(..self.handles.len().saturating_sub(KEPT_HANDLES - 1));
        self.handles.push_back_mut(CommandHandle::new(self.commands, command.to_string(), remark, listener)).clone()
    }

    pub(super) fn submitted(&self, id: u64) -> Option<CommandHandle> {
        self.handles.iter().rev().nth(self.commands.checked_sub(id)?.try_into().ok()?).cloned()
    }

    /// Carries out the engine's part of a command. Returns false if the source has one too.
    fn obey(&mut self, command: &Waiting) -> bool {
        match command.action {
            Action::Reload => self.reloaded_at = SystemTime::now(),
            Action::Cancel => {
                let is_cue = |other: &mut Waiting| other.canvas == command.canvas && other.action.is_cue();
                self.waiting.extract_if(.., is_cue).for_each(|cue| cue.handle.report_refused("it was cancelled"));
                return false;
            }
            ref action if !self.show.obey(action) => return false,
            _ => {}
        }
        command.handle.report_applied();
        true
    }

    /// Takes what is due for a frame displayed at `wall`, and gives the sources' part of it.
    pub(super) fn take_due(&mut self, wall: SystemTime) -> Vec<Waiting> {
        let count = self.waiting.partition_point(|waiting| waiting.at <= Some(wall));
        let mut due: Vec<_> = self.waiting.drain(..count).collect();
        due.retain(|waiting| waiting.at.is_none() || !self.obey(waiting));
        for Waiting { canvas, action, .. } in &due {
            self.canvases.get_mut(canvas).into_iter().for_each(|own| anticipate(&mut own.parameters, action));
        }
        due
    }

    pub(super) fn watch_air(&mut self) -> Receiver<OnAir> {
        let (watcher, changes) = channel();
        self.on_air.iter().for_each(|(on_air, _)| _ = watcher.send(on_air.clone()));
        self.watchers.push(watcher);
        changes
    }

    /// Tells of a change in what the main canvas shows.
    pub(super) fn follow_air(&mut self, wall: SystemTime) {
        let Some(main) = self.canvases.get(&CanvasId::MAIN) else { return };
        let (clip, entered) = main
            .timeline
            .as_ref()
            .map_or((None, 0.0), |timeline| (Some(&timeline.clip).filter(|clip| !clip.is_empty()), timeline.entered));
        let fails = |entry: &HealthEntry| (entry.subject, entry.state) == (Subject::Source, HealthState::Failing);
        // A timeline's health also covers clips that are not on air.
        let is_failing = main.error.is_some()
            || main.timeline.as_ref().map_or_else(|| main.health.iter().any(fails), |timeline| timeline.is_fallback);
        let flags @ (_, is_black, is_held) = (is_failing, self.show.blackout, self.show.paused || self.show.frozen);
        let same_visit = self.on_air.as_ref().filter(|(known, at)| (known.clip.as_ref(), *at) == (clip, entered));
        if same_visit.is_some_and(|(known, _)| (known.is_failing, known.is_black, known.is_held) == flags) {
            return;
        }
        clip.filter(|_| same_visit.is_none()).inspect(|clip| self.note(Note::Clip((*clip).clone())));
        if self.on_air.as_ref().is_some_and(|(known, _)| known.is_held || known.is_black) != (is_held || is_black) {
            self.note(Note::Held(is_held || is_black));
        }
        let on_air = OnAir { since: wall, clip: clip.cloned(), is_failing, is_black, is_held };
        self.watchers.retain(|watcher| watcher.send(on_air.clone()).is_ok());
        self.on_air = Some((on_air, entered));
    }

    /// With the time as of `now`, and values that are set but not yet drawn.
    pub(super) fn snapshot(&self, canvas: CanvasId, now: Duration) -> State {
        let mut state = self.show.clone();
        let time =
            self.playhead.map(|playhead| if state.paused { playhead.position() } else { playhead.position_at(now) });
        state.levels = self.sound.peaks().map(|peak| f64::from(peak) * state.volume);
        state.time = time.unwrap_or_default().as_secs_f64();
        if let Some(own) = self.canvases.get(&canvas) {
            state.parameters.clone_from(&own.parameters);
            state.timeline.clone_from(&own.timeline);
            state.length = own.length.map(|length| length.as_secs_f64());
        }
        let at_once = self.waiting.iter().take_while(|waiting| waiting.at.is_none());
        at_once
            .filter(|waiting| waiting.canvas == canvas)
            .for_each(|waiting| anticipate(&mut state.parameters, &waiting.action));
        let timed = self.waiting.iter().filter(|waiting| waiting.canvas == canvas && waiting.at.is_some());
        let timed =
            timed.filter_map(|waiting| if let Action::Cue(name) = &waiting.action { Some(name.clone()) } else { None });
        if let Some(timeline) = &mut state.timeline {
            timeline.waiting.extend(timed);
        }
        state
    }
}

/// Shows a value as set before its source has told of it.
fn anticipate(parameters: &mut [Parameter], action: &Action) {
    match (parameters.iter_mut().find(|parameter| Some(&*parameter.name) == action.parameter()), action) {
        (Some(parameter), Action::Set(_, value)) => parameter.value.clone_from(value),
        (Some(parameter), Action::SetText(_, text)) => parameter.text = Some(text.clone()),
        _ => {}
    }
}
