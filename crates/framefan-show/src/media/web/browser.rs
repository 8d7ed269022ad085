//! One browser for all pages of a profile, and the messages to and from it.

use super::launch::{self, Launched};
use crate::base::spawn;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::Child,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// A browser that does not answer within this time has hung. It covers its start on a busy machine.
const PATIENCE: Duration = Duration::from_secs(30);
/// It has this long to save its profile and end.
const CLOSING: Duration = Duration::from_secs(3);
const LARGEST_MESSAGE: u64 = 512 << 20;

/// By profile. The lock is held while one closes, since a profile takes one browser at a time.
static ALL: Mutex<Vec<(Option<PathBuf>, Weak<Browser>)>> = Mutex::new(Vec::new());

pub(super) struct Browser {
    commands: Option<Sender<Vec<u8>>>,
    routes: Arc<Mutex<Routes>>,
    sent: AtomicU64,
    child: Mutex<Child>,
    _temporary: Option<TempDir>,
}

/// Where each answer and each tab's events go.
#[derive(Default)]
struct Routes {
    answers: HashMap<u64, Sender<Value>>,
    sessions: HashMap<String, Sender<Value>>,
    has_ended: bool,
    /// The last that it said of an error.
    complaint: Option<String>,
}

impl Browser {
    pub(super) fn shared(profile: Option<&Path>) -> Result<Arc<Self>, String> {
        let mut all = ALL.lock();
        all.retain(|(_, browser)| browser.strong_count() > 0);
        let known =
            all.iter().position(|(own, _)| own.as_deref() == profile).and_then(|index| all.remove(index).1.upgrade());
        let (alive, ended) = known.into_iter().partition::<Vec<_>, _>(|browser| !browser.routes.lock().has_ended);
        let browser = alive.into_iter().next().map_or_else(|| Self::start(profile).map(Arc::new), Ok);
        all.extend(browser.iter().map(|browser| (profile.map(Path::to_owned), Arc::downgrade(browser))));
        drop(all);
        drop(ended);
        browser
    }

    fn start(profile: Option<&Path>) -> Result<Self, String> {
        let program = launch::find()?;
        let failed = |cause: std::io::Error| format!("{} does not start: {cause}", program.display());
        let temporary =
            profile.is_none().then(|| TempDir::with_prefix("framefan-browser-")).transpose().map_err(failed)?;
        let folder = temporary.as_ref().map(TempDir::path).or(profile).unwrap_or("".as_ref());
        let Launched { mut child, mut commands, messages } =
            launch::launch(&program, folder, temporary.is_some()).map_err(failed)?;
        let log = child.stderr.take().map(BufReader::new);
        let (sender, queued) = channel::<Vec<u8>>();
        let routes = Arc::<Mutex<Routes>>::default();
        let (ours, complaints) = (routes.clone(), routes.clone());

        let threads = [
            spawn("framefan-browser", move || drop(queued.iter().try_for_each(|command| commands.write_all(&command)))),
            spawn("framefan-browser", move || route(messages, &ours)),
            spawn("framefan-log", move || {
                let lines = log.into_iter().flat_map(|log| log.split(b'\n').map_while(Result::ok));
                for line in lines.map(|line| String::from_utf8_lossy(&line).into_owned()) {
                    let is_grave = line.contains(":FATAL:") || line.contains("profile") || !line.starts_with('[');
                    if is_grave && !line.trim().is_empty() {
                        complaints.lock().complaint =
                            Some(line.split_once("] ").map_or(&*line, |(_, text)| text).to_owned());
                    }
                }
            }),
        ];
        let started = threads.into_iter().try_for_each(|thread| thread.map(drop));
        started.inspect_err(|_| launch::kill(&mut child)).map_err(|error| error.to_string())?;
        let browser = Self {
            commands: Some(sender),
            routes,
            sent: AtomicU64::new(0),
            child: child.into(),
            _temporary: temporary,
        };
        browser.send(None, "Browser.setDownloadBehavior", json!({ "behavior": "deny" }), None);
        Ok(browser)
    }

    /// It does not wait. The answer goes to `answer`, with the number that this returns as its `id`.
    pub(super) fn send(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
        answer: Option<&Sender<Value>>,
    ) -> u64 {
        let id = self.sent.fetch_add(1, Relaxed) + 1;
        let mut command = json!({ "id": id, "method": method, "params": params });
        session.into_iter().for_each(|session| command["sessionId"] = session.into());
        let mut routes = self.routes.lock();
        if !routes.has_ended {
            routes.answers.extend(answer.map(|answer| (id, answer.clone())));
        }
        let bytes = format!("{command}\0").into_bytes();
        self.commands.as_ref().map(|commands| commands.send(bytes));
        id
    }

    /// Asks the browser itself for the text called `field`. One that does not answer is ended.
    pub(super) fn ask(&self, method: &str, params: Value, field: &str) -> Result<String, String> {
        let (answer, answered) = channel();
        self.send(None, method, params, Some(&answer));
        drop(answer);
        match answered.recv_timeout(PATIENCE) {
            Ok(message) => message["result"][field]
                .as_str()
                .map(str::to_owned)
                .ok_or(format!("the browser refuses: {}", message["error"]["message"])),
            Err(RecvTimeoutError::Disconnected) => Err(self.end().unwrap_or_default()),
            Err(RecvTimeoutError::Timeout) => {
                launch::kill(&mut self.child.lock());
                Err("the browser has hung".to_owned())
            }
        }
    }

    /// With `None`, its events and the answers that it waits for go nowhere any more.
    pub(super) fn route_session(&self, session: &str, events: Option<Sender<Value>>) {
        let sessions = &mut self.routes.lock().sessions;
        sessions.remove(session);
        sessions.extend(events.map(|events| (session.to_owned(), events)));
    }

    /// What to say of it, once it has ended.
    pub(super) fn end(&self) -> Option<String> {
        let Routes { has_ended, complaint, .. } = &*self.routes.lock();
        has_ended.then(|| {
            format!(
                "the browser has ended{}",
                complaint.as_ref().map(|said| format!(" ({said:.300})")).unwrap_or_default()
            )
        })
    }
}

fn route(messages: impl Read, routes: &Mutex<Routes>) {
    let mut messages = BufReader::with_capacity(1 << 16, messages);
    let mut bytes = Vec::new();
    while messages.by_ref().take(LARGEST_MESSAGE).read_until(0, &mut bytes).is_ok() && bytes.pop() == Some(0) {
        let message: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        bytes.clear();
        let Routes { answers, sessions, .. } = &mut *routes.lock();
        let taker = match message["id"].as_u64() {
            Some(id) => answers.remove(&id),
            None => message["sessionId"].as_str().and_then(|session| sessions.get(session)).cloned(),
        };
        taker.map(|taker| taker.send(message));
    }
    let mut routes = routes.lock();
    routes.has_ended = true;
    routes.answers.clear();
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _others_wait = ALL.lock();
        self.commands = None;
        let (child, started) = (self.child.get_mut(), Instant::now());
        while matches!(child.try_wait(), Ok(None)) && started.elapsed() < CLOSING {
            std::thread::sleep(CLOSING / 100);
        }
        launch::kill(child);
    }
}
