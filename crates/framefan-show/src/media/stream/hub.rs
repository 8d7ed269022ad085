//! What a stream's connection and the sources that show it share.

use super::{
    sound::LiveTrack,
    status::{StreamState, StreamStatus},
};
use crate::base::without_secrets;
use framefan::{Error, ErrorKind, LiveInput, Rate, Size, VideoFrame};
use parking_lot::{Condvar, Mutex};
use std::{
    collections::VecDeque,
    sync::{Arc, Weak, atomic::AtomicBool},
    time::{Duration, SystemTime},
};

/// Enough for the jitter of a local network, and within a tenth of a second of showing frames as they come.
const MOST_DELAY: Duration = Duration::from_millis(50);
/// Frames kept for a source that does not play by the clock.
const BACKLOG: usize = 3;

static ALL: Mutex<Vec<Arc<Hub>>> = Mutex::new(Vec::new());

/// The live streams that this process has open.
pub fn streams() -> Vec<StreamStatus> {
    let all = ALL.lock();
    all.iter()
        .map(|hub| hub.state.lock())
        .filter(|state| matches!(state.kind, Kind::Unknown | Kind::Live))
        .map(|state| state.status.clone())
        .collect()
}

pub(crate) fn stream_state(url: &str) -> Option<StreamState> {
    ALL.lock().iter().find(|hub| hub.url == url).map(|hub| hub.state.lock().status.state)
}

pub(super) struct Hub {
    pub url: String,
    pub track: Arc<LiveTrack>,
    /// Whether the sender has offered sound.
    pub has_sound: AtomicBool,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    kind: Kind,
    status: StreamStatus,
    latest: Option<VideoFrame>,
    rate: Option<Rate>,
    subscriptions: Vec<Weak<Subscription>>,
}

/// What the URL has turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unknown,
    Live,
    /// It has a length.
    File,
    /// Trying again cannot help.
    Hopeless,
}

/// One source's share of a stream, which ends with the last.
pub(super) struct Subscription {
    pub hub: Arc<Hub>,
    pub input: LiveInput,
    pub needs: Mutex<Needs>,
    pub arrived: Condvar,
}

#[derive(Default)]
pub(super) struct Needs {
    /// Whether it is rendered into a file, and so takes every frame. Its first step tells.
    pub is_offline: Option<bool>,
    pub shown: Option<Size>,
    /// The frames that do not go into its input.
    pub backlog: VecDeque<VideoFrame>,
    pub has_input: bool,
}

/// What all subscriptions need together.
pub(super) struct Demand {
    pub shown: Option<Size>,
    /// One that takes every frame has no room for another.
    pub is_full: bool,
    /// None has had a step, and each has its first frame.
    pub is_unstarted: bool,
    pub is_offline: bool,
}

impl Hub {
    /// With whether the stream is new, and so needs a connection.
    pub(super) fn subscribe(url: &str) -> (Arc<Subscription>, bool) {
        let mut all = ALL.lock();
        let known = all.iter().find(|hub| hub.url == url).cloned();
        let is_new = known.is_none();
        let hub = known.unwrap_or_else(|| {
            let status = StreamStatus {
                name: without_secrets(url),
                state: StreamState::Connecting,
                since: unix_time(),
                cause: None,
            };
            let state = State { kind: Kind::Unknown, status, latest: None, rate: None, subscriptions: Vec::new() };
            all.push_mut(Arc::new(Self {
                url: url.to_owned(),
                track: Arc::default(),
                has_sound: AtomicBool::new(false),
                state: Mutex::new(state),
                changed: Condvar::new(),
            }))
            .clone()
        });
        let mut state = hub.state.lock();
        let backlog = state.latest.iter().filter(|_| state.status.state == StreamState::Live).cloned().collect();
        let needs = Mutex::new(Needs { backlog, ..Needs::default() });
        let subscription = Arc::new(Subscription {
            hub: hub.clone(),
            input: LiveInput::new().max_delay(MOST_DELAY),
            needs,
            arrived: Condvar::new(),
        });
        state.subscriptions.push(Arc::downgrade(&subscription));
        (subscription, is_new)
    }

    /// Takes it off the list unless somebody has subscribed meanwhile, and returns whether it has.
    pub(super) fn retire(&self) -> bool {
        let mut all = ALL.lock();
        let is_unwanted = self.subscriptions().is_empty();
        all.retain(|hub| !(is_unwanted && std::ptr::eq(&**hub, self)));
        is_unwanted
    }

    pub(super) fn abandon(&self) {
        ALL.lock().retain(|hub| !std::ptr::eq(&**hub, self));
    }

    fn subscriptions(&self) -> Vec<Arc<Subscription>> {
        let mut state = self.state.lock();
        state.subscriptions.retain(|subscription| subscription.strong_count() > 0);
        state.subscriptions.iter().filter_map(Weak::upgrade).collect()
    }

    /// `None` once nobody wants it.
    pub(super) fn demand(&self) -> Option<Demand> {
        let of_one = |subscription: Arc<Subscription>| {
            let needs = subscription.needs.lock();
            let is_offline = needs.is_offline == Some(true);
            Demand {
                shown: needs.shown,
                is_full: is_offline && needs.backlog.len() >= BACKLOG,
                is_unstarted: needs.is_offline.is_none() && !needs.backlog.is_empty(),
                is_offline,
            }
        };
        self.subscriptions().into_iter().map(of_one).reduce(|a, b| Demand {
            shown: a.shown.zip(b.shown).map(|(a, b)| Size::new(a.width.max(b.width), a.height.max(b.height))),
            is_full: a.is_full || b.is_full,
            is_unstarted: a.is_unstarted && b.is_unstarted,
            is_offline: a.is_offline || b.is_offline,
        })
    }

    pub(super) fn deliver(&self, frame: &VideoFrame, rate: Option<Rate>) {
        for subscription in self.subscriptions() {
            let mut needs = subscription.needs.lock();
            if needs.is_offline == Some(false) {
                needs.has_input = true;
                subscription.input.push(frame.clone());
            } else {
                let excess = (needs.backlog.len() + 1).saturating_sub(BACKLOG);
                needs.backlog.drain(..excess);
                needs.backlog.push_back(frame.clone());
                subscription.arrived.notify_all();
            }
        }
        let mut state = self.state.lock();
        state.latest = Some(frame.clone());
        state.rate = rate;
        drop(state);
        self.set_kind(Kind::Live);
        self.set_state(StreamState::Live, None);
    }

    pub(super) fn kind(&self) -> Kind {
        self.state.lock().kind
    }

    pub(super) fn set_kind(&self, kind: Kind) {
        if std::mem::replace(&mut self.state.lock().kind, kind) != kind {
            self.changed.notify_all();
        }
    }

    pub(super) fn set_state(&self, new: StreamState, cause: Option<String>) {
        let status = &mut self.state.lock().status;
        if std::mem::replace(&mut status.state, new) != new {
            status.since = unix_time();
            if new == StreamState::Live && status.cause.is_some() {
                tracing::info!("{} is live", status.name);
            }
            self.changed.notify_all();
        }
        status.cause = cause;
    }

    /// Waits up to `span` while it is connecting.
    pub(super) fn wait(&self, span: Duration) -> (Kind, StreamStatus) {
        let mut state = self.state.lock();
        self.changed.wait_while_for(
            &mut state,
            |state| state.status.state == StreamState::Connecting && state.kind != Kind::File,
            span,
        );
        (state.kind, state.status.clone())
    }

    /// The latest frame's size, and the rate.
    pub(super) fn format(&self) -> (Option<Size>, Option<Rate>) {
        let state = self.state.lock();
        (state.latest.as_ref().map(VideoFrame::size), state.rate)
    }

    /// Why no pictures come, if none do.
    pub(super) fn trouble(&self) -> Option<(StreamState, Error)> {
        let StreamStatus { name, state, cause, .. } = &self.state.lock().status;
        let text =
            || format!("{name} is {state}{}", cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default());
        (*state != StreamState::Live).then(|| (*state, Error::new(ErrorKind::NoSignal, text())))
    }
}

fn unix_time() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
