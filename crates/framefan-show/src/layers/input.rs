//! A source that layers show. It is opened on another thread, and again after it has failed.

use crate::{
    base::{
        Chain, Opening, assign, discard, expect_size, is_feed, make_ready, watch::wait_until_whole, without_secrets,
    },
    media::{StreamState, stream_state},
};
use framefan::{
    AnySource, Error, ErrorKind, Gpu, HealthEntry, HealthState, NestedSource, Parameter, PerDevice, Result, Size, Step,
    Subject,
};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fmt,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::Arc,
    time::Duration,
};

const REOPEN_AFTER: Duration = Duration::from_secs(1);
/// A stream takes seconds to come back, so a short time out of sight does not close it.
const CLOSE_AFTER: Duration = Duration::from_secs(5);

/// How to open a source.
#[derive(Clone)]
pub(crate) struct InputPlan {
    /// Those with the same one are one source.
    pub key: u64,
    pub source: OsString,
    open: Arc<dyn Fn() -> Result<AnySource> + Send + Sync>,
}

pub(super) type InputHandle = Arc<Mutex<Input>>;

pub(super) struct Input {
    pub plan: InputPlan,
    chain: Chain,
    gpus: Arc<PerDevice<()>>,
    opening: Option<Opening<Arc<NestedSource>>>,
    pub nested: Option<Arc<NestedSource>>,
    /// What has been set, by name. It is set again whenever the source is opened anew.
    values: HashMap<String, (Vec<f64>, Option<String>)>,
    /// As it was when it was last open.
    pub length: Option<Duration>,
    failure: Option<Failure>,
    /// Its time since which it has been failing or standing still.
    troubled_since: Option<Duration>,
    /// The number and its own time, of its latest step.
    stepped: Option<(u64, Duration)>,
    /// The largest at which layers show it, in this step and the last.
    sizes: [Option<Size>; 2],
    /// Its time at which it was last seen.
    seen_at: Option<Duration>,
}

struct Failure {
    error: Error,
    /// When it is opened again. A live source comes back by itself.
    retry_at: Duration,
    last_picture: Option<u64>,
}

impl InputPlan {
    /// `identity` tells it from other sources.
    pub(crate) fn new(
        source: &OsStr,
        identity: impl Hash,
        open: impl Fn() -> Result<AnySource> + Send + Sync + 'static,
    ) -> Self {
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(identity);
        Self { key, source: source.to_owned(), open: Arc::new(open) }
    }

    pub(crate) fn is_feed(&self) -> bool {
        is_feed(&self.source.to_string_lossy())
    }
}

impl PartialEq for InputPlan {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Debug for InputPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        without_secrets(&self.source.to_string_lossy()).fmt(f)
    }
}

impl Input {
    pub(super) fn new(plan: &InputPlan, chain: &Chain, gpus: &Arc<PerDevice<()>>) -> InputHandle {
        Arc::new(Mutex::new(Self {
            plan: plan.clone(),
            chain: chain.clone(),
            gpus: gpus.clone(),
            opening: None,
            nested: None,
            values: HashMap::new(),
            length: None,
            failure: None,
            troubled_since: None,
            stepped: None,
            sizes: [None; 2],
            seen_at: None,
        }))
    }

    /// It compiles with the lock let go, since another clip may be playing it.
    pub(super) fn prepare(this: &InputHandle, gpu: &Gpu) {
        let nested = {
            let input = this.lock();
            input.gpus.insert(gpu, ());
            input.nested.clone()
        };
        // If it fails, it will again at the first draw, where that is reported.
        nested.map(|nested| nested.prepare(gpu));
    }

    /// Begins to open it at its time `at`, unless that is done.
    pub(super) fn open(&mut self, at: Duration, shown: Option<Size>) {
        if self.nested.is_some() || self.opening.is_some() {
            return;
        }
        let (plan, chain, gpus) = (self.plan.clone(), self.chain.clone(), self.gpus.clone());
        let may_be_arriving = self.failure.is_some();
        self.opening = Some(Opening::start(move || {
            if may_be_arriving {
                wait_until_whole(plan.source.as_ref());
            }
            expect_size(shown);
            let source =
                chain.around(|| Error::catch_panic(ErrorKind::Source, "opening it panicked", &*plan.open))??;
            make_ready(source, at, shown, &gpus)
        }));
    }

    /// Takes in what has been opened, and returns whether that is still to come.
    pub(super) fn is_opening(&mut self, waits: bool) -> bool {
        match self.opening.as_ref().and_then(|opening| opening.take(waits)) {
            Some(Ok(nested)) => {
                self.values.iter().for_each(|(name, (value, text))| assign(&nested, name, value, text.as_deref()));
                self.length = nested.info().duration;
                self.nested = Some(nested);
                self.failure = None;
            }
            Some(Err(error)) => self.fail(error),
            None => return self.opening.is_some(),
        }
        self.opening = None;
        false
    }

    /// Whether its first picture is on its way, and worth waiting for.
    pub(super) fn is_starting(&self) -> bool {
        self.picture().is_none() && self.failure.is_none() && !self.plan.is_feed() && !self.is_live()
    }

    pub(super) fn is_live(&self) -> bool {
        self.nested.as_ref().is_some_and(|nested| nested.is_live())
    }

    pub(super) fn picture(&self) -> Option<Arc<NestedSource>> {
        self.nested.clone().filter(|nested| nested.serial().is_some())
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        self.nested.as_ref().map(|nested| nested.with(|source| source.parameters())).unwrap_or_default()
    }

    pub(super) fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) {
        self.values.insert(name.to_owned(), (value.to_vec(), text.map(str::to_owned)));
        self.nested.iter().for_each(|nested| assign(nested, name, value, text));
    }

    /// Closes it, and forgets what has been set.
    pub(super) fn reset(&mut self) {
        self.close();
        self.values.clear();
    }

    pub(super) fn error(&self) -> Option<&Error> {
        self.failure.as_ref().map(|failure| &failure.error)
    }

    /// Moves on to its own `time`, once a step however many layers show it.
    pub(super) fn advance(&mut self, time: Duration, shown: Size, step: &mut Step) {
        self.seen_at = Some(time);
        self.run(time, Some(shown), step);
    }

    fn run(&mut self, time: Duration, shown: Option<Size>, step: &mut Step) {
        let larger = |a: Option<Size>, b: Option<Size>| a.into_iter().chain(b).max_by_key(|size| size.width);
        if self.stepped.replace((step.number(), time)) == self.stepped {
            let before = larger(self.sizes[0], self.sizes[1]);
            self.sizes[0] = larger(self.sizes[0], shown);
            // A live show has the larger size from its next step on.
            if !step.is_offline() || larger(self.sizes[0], before) == before {
                return;
            }
        } else {
            self.sizes = [shown.or(self.sizes[0]), self.sizes[0]];
        }
        let shown = larger(self.sizes[0], self.sizes[1]);
        if self
            .failure
            .as_ref()
            .is_none_or(|failure| time >= failure.retry_at || time + REOPEN_AFTER < failure.retry_at)
        {
            self.open(time, shown);
        }
        if self.is_opening(step.is_offline()) {
            step.report_pending();
        }
        let mut stands_still = false;
        if let Some(nested) = self.nested.clone() {
            let outer = step.shown_size();
            step.set_shown_size(shown);
            match nested.advance_to(time, step, false) {
                Ok(()) => drop(self.failure.take_if(|failure| failure.last_picture != nested.serial())),
                Err(error) => self.fail(error),
            }
            step.set_shown_size(outer);
            let fails = |entry: &HealthEntry| (entry.subject, entry.state) == (Subject::Source, HealthState::Failing);
            self.length = nested.info().duration;
            stands_still = self.length.is_some() && nested.health("").iter().any(fails);
        }
        self.troubled_since =
            (stands_still || self.failure.is_some()).then(|| self.troubled_since.unwrap_or(time).min(time));
    }

    /// For a step in which a layer does not show it. A file waits where it is, unless it `closes`.
    pub(super) fn rest(&mut self, time: Duration, closes: bool, step: &mut Step) {
        let is_live = self.plan.is_feed() || self.is_live();
        if self.seen_at.get_or_insert(time).abs_diff(time) > CLOSE_AFTER && (closes || is_live) {
            self.close();
        } else if self.is_live() && !step.is_offline() {
            self.run(time, None, step);
        }
    }

    fn close(&mut self) {
        self.nested.take().into_iter().for_each(discard);
        self.opening = None;
        self.failure = None;
        self.troubled_since = None;
        self.stepped = None;
    }

    /// Whether it has played, and has had no step lately.
    pub(super) fn is_left(&self, step: &Step) -> bool {
        self.stepped.is_some_and(|(number, _)| number + 2 < step.number())
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.nested.take_if(|nested| !nested.is_live()).into_iter().for_each(discard);
        let retry_at = self.stepped.map_or(Duration::ZERO, |(_, time)| time) + REOPEN_AFTER;
        self.failure =
            Some(Failure { error, retry_at, last_picture: self.nested.as_ref().and_then(|nested| nested.serial()) });
    }

    /// What is wrong in a word or two, and for how long it has been.
    pub(super) fn trouble(&self) -> Option<(&'static str, Duration)> {
        let lasted = self.stepped?.1.saturating_sub(self.troubled_since?);

        let words = match (stream_state(&self.plan.source.to_string_lossy()), self.error()) {
            (Some(StreamState::Connecting), _) => "Connecting",
            (Some(StreamState::Frozen), _) | (_, None) => "Frozen",
            _ if self.plan.is_feed() || self.is_live() => "No signal",
            _ => "Cannot play",
        };
        Some((words, lasted))
    }

    /// `title` is its layer's.
    pub(super) fn health(&self, title: &str) -> Vec<HealthEntry> {
        let own = HealthEntry::new(Subject::Source, title)
            .failing(self.error().map(|error| format!("layer '{title}': {error}")));
        [own].into_iter().chain(self.nested.iter().flat_map(|nested| nested.health(title))).collect()
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        self.close();
    }
}
