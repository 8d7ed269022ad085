mod playing;
mod search;
mod snapshots;

use super::{
    finder::{Choice, Direction, Finder},
    settings::Settings,
};
use crate::{
    base::{Chain, Opening, Request, Waiting, discard, make_ready},
    media::listing::items,
    shader::{Relay, Shader},
    timeline::{
        mixer::Mixer,
        view::{View, crossfade},
    },
};
use framefan::{
    CommandHandle, Error, Frame, Gpu, HealthEntry, Navigation, NestedSource, Picture, Result, Sound, Source,
    SourceInfo, Step, Subject, Timeline,
};
use playing::Playing;
use snapshots::Saved;
use std::{
    collections::VecDeque,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::{Duration, Instant},
};

/// How often the list is read again.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// An item that begins later than this after it was due starts from then, and not partway in.
const MOST_LATE: Duration = Duration::from_millis(100);

/// A node of a cluster that is behind by less than this plays the items out, and otherwise waits for a snapshot.
const MOST_CAUGHT_UP: Duration = Duration::from_secs(60);

type Opened = (Choice, Arc<NestedSource>);

pub(crate) struct Playlist {
    settings: Settings,
    finder: Arc<Finder>,
    seed: u64,
    current: Option<Playing>,
    /// What goes out, with the item unless that is a snapshot.
    previous: Option<(Arc<NestedSource>, Option<Playing>)>,
    /// The item that is to follow.
    ready: Option<Opened>,
    search: Option<Opening<Option<Opened>>>,
    /// By the wall clock, which goes on in a pause.
    searched_at: Option<Instant>,
    /// Why the latest search found nothing.
    lack: Option<Error>,
    /// A command to leave the item now, with its fade.
    request: Option<(Direction, Option<Duration>, CommandHandle)>,
    /// The item's time at the next step, after a seek.
    sought: Option<Duration>,
    transition: Option<(Arc<NestedSource>, [Relay; 2])>,
    fallback: Option<Arc<NestedSource>>,
    view: View,
    time: Option<Duration>,
    /// In a cluster: the time, and the item's own time then, at which the item that is asked for begins on all machines.
    agreed: Option<[Duration; 2]>,
    /// The latest items that have been left.
    played: VecDeque<Saved>,
}

impl Playlist {
    /// It blocks until the first item stands ready, if there is one.
    pub(crate) fn open(request: &Request<'_>) -> Result<Self> {
        let settings = Settings::new(request)?;
        let path = request.name.as_ref();
        items(path)?;
        let finder = Finder {
            path: path.into(),
            openers: request.openers,
            chain: Chain::here().enter(path)?,
            gpus: Default::default(),
            broken: Default::default(),
        };
        let ready = |source| make_ready(source, Duration::ZERO, None, &finder.gpus);
        let transition = settings.transition.as_ref().map(|path| {
            let ends = [Relay::default(), Relay::default()];
            Ok::<_, Error>((
                ready(Shader::open_between(path.as_ref(), Vec::new(), request.openers, &ends)?.into())?,
                ends,
            ))
        });
        let fallback = settings.fallback.as_ref().map(|name| {
            finder.chain.around(|| ready(request.openers.open(name, &[], request.timing, Waiting::Briefly)?))
        });
        let mut playlist = Self {
            transition: transition.transpose()?,
            fallback: fallback.transpose()?,
            settings,
            finder: Arc::new(finder),
            seed: RandomState::new().hash_one(()),
            current: None,
            previous: None,
            ready: None,
            search: None,
            searched_at: None,
            lack: None,
            request: None,
            sought: None,
            view: View::default(),
            time: None,
            agreed: None,
            played: VecDeque::new(),
        };
        playlist.ready =
            playlist.finder.find(&playlist.query(&Step::new(0, Duration::ZERO, Duration::ZERO))).ok().flatten();
        Ok(playlist)
    }

    /// When the current item gives way. A video does so early enough to move all through the fade.
    fn due(&self) -> Duration {
        let Some(current) = self.current.as_ref().filter(|current| !current.has_failed) else { return Duration::ZERO };
        let stay = match current.length() {
            Some(length) => length - self.settings.fade.min(length / 2),
            None => current.choice.item.each.unwrap_or(self.settings.each),
        };
        current.entered + stay.saturating_sub(current.at).max(current.fade).max(Duration::from_millis(1))
    }

    /// Returns whether another item has begun.
    fn move_on(&mut self, step: &Step) -> bool {
        let (now, due) = (step.time(), self.due());
        if now < due && self.request.is_none() {
            return false;
        }
        let Some((choice, nested)) = self.ready.take() else {
            self.current.take_if(|_| self.lack.is_some()).into_iter().for_each(discard);
            return false;
        };
        let request = self.request.take().inspect(|(.., handle)| handle.report_applied());
        let is_on_time = self.current.as_ref().is_some_and(|current| !current.has_failed) && request.is_none();
        let [entered, at] = match self.agreed.take().filter(|_| request.is_some()) {
            Some([entered, at]) if step.is_in_cluster() => [entered.min(now), at],
            None if step.is_in_cluster() && (is_on_time || self.current.is_none()) && now < due + MOST_CAUGHT_UP => {
                [due, Duration::ZERO]
            }
            _ if is_on_time && (step.is_offline() || now < due + MOST_LATE) => [due, Duration::ZERO],
            _ => [now, Duration::ZERO],
        };
        self.note_played();
        let snapshot = self.progress(entered).and_then(|_| self.view.snapshot(self.settings.canvas, step));
        let left = self.current.take().filter(|left| !left.has_failed);
        let mut fade = request.and_then(|(_, fade, _)| fade).unwrap_or(self.settings.fade);
        // Time stands still in a pause, and so would the fade.
        fade *= u32::from(left.is_some() && step.playhead().rate() != 0.0);
        let previous = snapshot.map(|snapshot| (snapshot, None)).or(left.map(|left| (left.nested.clone(), Some(left))));
        std::mem::replace(&mut self.previous, previous).into_iter().for_each(discard);
        self.current = Some(Playing { choice, nested, entered, at, fade, has_failed: false });
        self.search_anew();
        true
    }

    fn progress(&self, time: Duration) -> Option<f64> {
        let current = self.current.as_ref().filter(|current| time < current.entered + current.fade)?;
        Some(time.saturating_sub(current.entered).div_duration_f64(current.fade))
    }

    fn compose(&mut self, step: &mut Step) -> Result<Picture> {
        let progress = self.progress(step.time());
        let Some(current) = &self.current else {
            let Some(lack) = &self.lack else { return Ok(Picture::Unchanged) };
            let fallback = self.fallback.as_ref().ok_or_else(|| lack.clone())?;
            return fallback.advance(step).map(|()| self.view.show(fallback, None));
        };
        if current.nested.serial().is_none() {
            return Ok(Picture::Unchanged);
        }
        self.previous.take_if(|_| progress.is_none()).into_iter().for_each(discard);
        let Some(((previous, _), progress)) =
            self.previous.as_ref().zip(progress).filter(|((previous, _), _)| previous.serial().is_some())
        else {
            return Ok(self.view.show(&current.nested, None));
        };
        let clips = [previous.clone(), current.nested.clone()];
        self.view.fade = Some((current.entered, current.fade));
        let Some((shader, ends)) = &self.transition else {
            return Ok(self.view.mix(clips, progress as f32, self.settings.canvas));
        };
        ends.iter().zip(&clips).for_each(|(end, clip)| end.point_at(clip));
        shader.with(|source| source.set("progress", &[progress]))?;
        shader.advance_to(step.time() - current.entered, step, false)?;
        Ok(self.view.show(shader, Some(clips)))
    }
}

impl Source for Playlist {
    type Resources = Option<Mixer>;

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.settings.canvas).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Option<Mixer>> {
        self.finder.gpus.insert(gpu, ());
        self.view.prepare(gpu);
        let items =
            self.current.iter().map(|current| &current.nested).chain(self.ready.iter().map(|(_, nested)| nested));
        // One that fails will again at its first draw, and is skipped then.
        items.for_each(|nested| _ = nested.prepare(gpu));
        self.transition
            .iter()
            .map(|(shader, _)| shader)
            .chain(&self.fallback)
            .try_for_each(|nested| nested.prepare(gpu))
            .map(|()| None)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let before = self.time.replace(step.time());
        let went_back = before.is_some_and(|before| step.time() < before);
        if went_back && !step.is_offline() && step.time() > MOST_LATE {
            // The clip around it has been moved, and the item stays.
            self.sought = self.current.as_ref().map(|current| current.time(step.time()));
        } else if went_back
            || (before.is_none() && (step.is_offline() || (step.is_in_cluster() && self.settings.shuffles)))
        {
            // A render has a calendar and a shuffle of its own, and a cluster a shuffle.
            self.search_anew();
            self.current = None;
            if step.is_offline() {
                let mut start = step.clone();
                start.nested(Duration::ZERO, |start| {
                    self.look_ahead(start);
                    self.move_on(start);
                });
            }
        }
        if let Some((nested, error)) = self.view.take_fault() {
            self.transition
                .take_if(|(shader, _)| Arc::ptr_eq(shader, &nested))
                .inspect(|_| step.report_error(error.clone()));
            self.current
                .iter_mut()
                .filter(|own| Arc::ptr_eq(&own.nested, &nested))
                .for_each(|own| own.fail(&self.finder, &error));
        }
        if let Some((at, current)) = self.sought.take().zip(self.current.as_mut()) {
            (current.entered, current.at, current.fade) = (step.time(), at, Duration::ZERO);
            current.nested.mark_seek();
        }
        self.look_ahead(step);
        while self.move_on(step) {
            self.look_ahead(step);
        }
        let playing = self.previous.iter_mut().flat_map(|(_, playing)| playing).chain(&mut self.current);
        playing.for_each(|playing| playing.advance(&self.finder, step));
        if self.request.is_some() || (self.current.is_none() && self.lack.is_none()) {
            step.report_pending();
        }
        self.compose(step)
    }

    fn draw(&self, mixer: &mut Option<Mixer>, frame: &mut Frame<'_>) -> Result<()> {
        self.view.draw(mixer, frame)
    }

    fn candidate_key(&self) -> Option<u64> {
        self.view.candidate_key()
    }

    fn timeline(&self) -> Option<Timeline> {
        let now = self.time.unwrap_or_default();
        let mut timeline = Timeline::default();
        timeline.is_fallback = self.current.is_none() && self.lack.is_some();
        timeline.progress = self.progress(now).unwrap_or(1.0);
        timeline.standby = self.ready.as_ref().map(|(choice, _)| choice.item.name.clone());
        timeline.previous = self.previous.as_ref().and_then(|(_, left)| Some(left.as_ref()?.choice.item.name.clone()));
        if let Some(current) = &self.current {
            timeline.clip.clone_from(&current.choice.item.name);
            timeline.clip_time = current.time(now).as_secs_f64();
            timeline.clip_length =
                Some(current.length().or(current.choice.item.each).unwrap_or(self.settings.each).as_secs_f64());
            timeline.entered = current.entered.as_secs_f64();
        }
        Some(timeline)
    }

    fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) {
        let now = self.time.unwrap_or_default();
        let (direction, fade) = match (navigation, &self.current) {
            (_, None) => return handle.report_refused("the playlist has nothing on air"),
            (&Navigation::Next(fade), _) => (Direction::Forward, fade),
            (&Navigation::Previous(fade), _) => (Direction::Back, fade),
            (Navigation::Go(name, fade), _) => (Direction::To(name.clone()), *fade),
            (_, Some(current)) => {
                let target =
                    navigation.target(current.time(now), current.nested.info().rate, framefan::Rate::DEFAULT.period());
                let Some(target) = target else { return handle.report_refused("a playlist has no cues") };
                self.sought = Some(target);
                return handle.report_applied();
            }
        };
        self.agreed = Some([if time.abs_diff(now) < LOOK_EVERY { time } else { now }, Duration::ZERO]);
        let before = self.request.replace((direction.clone(), fade, handle));
        let is_stale = self.searched_at.is_some_and(|at| at.elapsed() > 2 * LOOK_EVERY);
        if is_stale || before.as_ref().map_or(&Direction::Forward, |(direction, ..)| direction) != &direction {
            self.search_anew();
        }
        before.inspect(|(.., handle)| handle.report_refused("another command came before it was carried out"));
    }

    fn save(&self) -> Option<serde_json::Value> {
        self.snapshot()
    }

    fn restore(&mut self, saved: &serde_json::Value) {
        self.take_snapshot(saved);
    }

    fn sounds(&self) -> Vec<Sound> {
        let progress = self.progress(self.time.unwrap_or_default()).unwrap_or(1.0);
        let previous = self.previous.iter().flat_map(|(_, playing)| playing).flat_map(Playing::sounds);
        let mut sounds = crossfade(previous, self.current.iter().flat_map(Playing::sounds), progress);
        let ready = self.ready.iter().flat_map(|(_, nested)| nested.sounds());
        sounds.extend(ready.map(|sound| sound.upcoming(Duration::ZERO)));
        sounds
    }

    fn health(&self) -> Vec<HealthEntry> {
        let lack = self.lack.as_ref().filter(|_| self.current.is_none());
        let own = HealthEntry::new(Subject::Source, self.finder.path.display().to_string()).failing(lack);
        let of_item = self.current.iter().flat_map(|current| current.nested.health(&current.choice.item.name));
        [own]
            .into_iter()
            .chain(self.finder.health())
            .chain(of_item.filter(|entry| entry.subject == Subject::Source))
            .collect()
    }
}
