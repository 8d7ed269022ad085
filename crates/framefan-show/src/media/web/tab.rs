//! The thread that keeps one page up, in a tab of its own.

use super::{
    browser::Browser,
    settings::{LONGEST, PageSettings},
};
use base64::Engine as _;
use framefan::{Pixels, Size};
use framefan_time::Backoff;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    sync::{
        Arc, Weak,
        mpsc::{Receiver, Sender, channel},
    },
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(15);
const RETRY: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(10));
/// A page is asked this often whether it is alive, and has hung if it takes longer than the second to answer.
const HEARTBEAT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(8));
/// A page that is still loading is shown this long after its server has answered, which may take the second.
const LOADING: (Duration, Duration) = (Duration::from_secs(3), Duration::from_secs(30));
/// A size that glides is followed once it has come to rest.
const RESIZE_AFTER: Duration = Duration::from_millis(250);
/// The browser draws nothing in a window that was opened too small for its own bars.
const LEAST_WINDOW: Size = Size::new(640, 480);

/// What a page's source and its thread tell each other.
#[derive(Default)]
pub(super) struct Exchange {
    /// The newest, until the source takes it.
    pub picture: Option<Pixels>,
    pub trouble: Option<String>,
    pub shown: Option<Size>,
    /// As JSON.
    pub state: Option<Arc<str>>,
    pub wants_reload: bool,
}

struct Tab<'a> {
    browser: Arc<Browser>,
    target: String,
    session: String,
    /// Its events, and the answers to it.
    inbox: (Sender<Value>, Receiver<Value>),
    url: &'a str,
    settings: &'a PageSettings,
    phase: Phase,
    navigated_at: Instant,
    /// The number of the question that it has not answered, and when the latest was asked.
    heartbeat: (Option<u64>, Instant),
    /// The size of its pictures, and since when that has suited.
    size: (Size, Instant),
    state: Option<Arc<str>>,
}

/// Each with the number of the command whose answer is awaited.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Requesting(u64),
    Loading(Instant),
    Checking(u64),
    Showing,
}

/// Returns once the source has gone.
pub(super) fn keep_up(url: &str, settings: &PageSettings, exchange: &Weak<Mutex<Exchange>>) {
    let (origin, mut backoff) = (Instant::now(), Backoff::new(RETRY.0, RETRY.1));
    // Kept from one try to the next, so that the browser is not started anew for each.
    let mut _browser = None;
    while exchange.strong_count() > 0 {
        if origin.elapsed() < backoff.due() {
            std::thread::sleep(POLL);
            continue;
        }
        let started = Instant::now();
        let browser = Browser::shared(settings.profile.as_deref());
        _browser = browser.clone().ok();
        let outcome =
            browser.and_then(|browser| Tab::open(browser, url, settings)).and_then(|mut tab| tab.run(exchange));
        if started.elapsed() > LOADING.1 {
            backoff.succeed();
        }
        backoff.fail(origin.elapsed());
        exchange.upgrade().inspect(|exchange| exchange.lock().trouble = outcome.err());
    }
}

impl<'a> Tab<'a> {
    fn open(browser: Arc<Browser>, url: &'a str, settings: &'a PageSettings) -> Result<Self, String> {
        let (width, height) =
            (settings.size.width.max(LEAST_WINDOW.width), settings.size.height.max(LEAST_WINDOW.height));
        let window = json!({ "url": "about:blank", "newWindow": true, "width": width, "height": height });
        let target = browser.ask("Target.createTarget", window, "targetId")?;
        let session =
            browser.ask("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), "sessionId")?;
        let (inbox, now) = (channel(), Instant::now());
        browser.route_session(&session, Some(inbox.0.clone()));
        let phase = Phase::Showing;
        let size = (settings.size, now);
        let mut tab = Self {
            browser,
            target,
            session,
            inbox,
            url,
            settings,
            phase,
            navigated_at: now,
            heartbeat: (None, now),
            size,
            state: None,
        };
        tab.tell("Page.enable", json!({}));
        tab.tell("Inspector.enable", json!({}));
        tab.tell(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": "window.framefan = { clip: null, state: {} };" }),
        );
        if settings.is_transparent {
            tab.tell(
                "Emulation.setDefaultBackgroundColorOverride",
                json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }),
            );
        }
        tab.resize(settings.size);
        tab.navigate();
        Ok(tab)
    }

    fn tell(&self, method: &str, params: Value) {
        self.browser.send(Some(&self.session), method, params, None);
    }

    fn ask(&self, method: &str, params: Value) -> u64 {
        self.browser.send(Some(&self.session), method, params, Some(&self.inbox.0))
    }

    /// The page is laid out alike at any size of its pictures.
    fn resize(&mut self, size: Size) {
        let PageSettings { size: own, zoom, .. } = *self.settings;
        let [width, height] = [own.width, own.height].map(|side| (f64::from(side) / zoom).ceil() as u32);
        let scale = zoom * f64::from(size.width) / f64::from(own.width);
        let metrics = json!({
            "width": width, "height": height, "deviceScaleFactor": scale, "scale": scale, "mobile": false, "dontSetVisibleSize": true,
        });
        self.tell("Emulation.setDeviceMetricsOverride", metrics);
        self.tell("Emulation.setVisibleSize", json!({ "width": size.width, "height": size.height }));
        self.size = (size, Instant::now());
        if self.phase == Phase::Showing {
            self.restart_pictures();
        }
    }

    /// A start brings a picture, even of a page that stands still.
    fn restart_pictures(&self) {
        self.tell("Page.stopScreencast", json!({}));
        self.tell("Page.startScreencast", json!({ "format": "png" }));
    }

    /// The last picture stays until the page has loaded.
    fn navigate(&mut self) {
        self.tell("Page.stopScreencast", json!({}));
        // With a fragment, the same address again would only scroll.
        if self.url.contains('#') {
            self.tell("Page.navigate", json!({ "url": "about:blank" }));
        }
        self.phase = Phase::Requesting(self.ask("Page.navigate", json!({ "url": self.url })));
        self.navigated_at = Instant::now();
    }

    fn hand_over_state(&self) {
        let Some(state) = &self.state else { return };
        let script = format!(
            "window.framefan = JSON.parse({}); dispatchEvent(new CustomEvent('framefan', {{ detail: window.framefan }}));",
            Value::from(&**state)
        );
        self.tell("Runtime.evaluate", json!({ "expression": script }));
    }

    fn finish_loading(&mut self) {
        self.hand_over_state();
        if let Phase::Loading(_) = self.phase {
            // Two frames on, it has drawn what the state has brought.
            let status = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => \
                done(performance.getEntriesByType('navigation')[0]?.responseStatus))))";
            self.phase =
                Phase::Checking(self.ask("Runtime.evaluate", json!({ "expression": status, "awaitPromise": true })));
        }
    }

    /// Fails with the cause, if the page is to be opened anew.
    fn run(&mut self, exchange: &Weak<Mutex<Exchange>>) -> Result<(), String> {
        while let Some(exchange) = exchange.upgrade() {
            self.follow(&mut exchange.lock());
            self.browser.end().map_or(Ok(()), Err)?;
            let Ok(message) = self.inbox.1.recv_timeout(POLL) else {
                self.supervise()?;
                continue;
            };
            if let Some(picture) = self.handle(&message)? {
                let mut exchange = exchange.lock();
                (exchange.picture, exchange.trouble) = (Some(picture), None);
            }
            self.beat()?;
        }
        Ok(())
    }

    fn follow(&mut self, exchange: &mut Exchange) {
        if self.state != exchange.state {
            self.state.clone_from(&exchange.state);
            self.hand_over_state();
        }
        let is_due = self.settings.reload.is_some_and(|period| self.navigated_at.elapsed() > period);
        if self.phase == Phase::Showing && (std::mem::take(&mut exchange.wants_reload) || is_due) {
            self.navigate();
        }
        let wanted = exchange.shown.map_or(self.settings.size, |shown| suited(self.settings.size, shown));
        match wanted == self.size.0 {
            true => self.size.1 = Instant::now(),
            false if self.size.1.elapsed() > RESIZE_AFTER => self.resize(wanted),
            false => {}
        }
    }

    fn supervise(&mut self) -> Result<(), String> {
        match self.phase {
            Phase::Loading(since) if since.elapsed() > LOADING.0 => self.finish_loading(),
            Phase::Requesting(_) | Phase::Checking(_) if self.navigated_at.elapsed() > LOADING.1 => {
                return Err(format!("it has not loaded within {} s", LOADING.1.as_secs()));
            }
            _ => {}
        }
        self.beat()
    }

    fn beat(&mut self) -> Result<(), String> {
        match self.heartbeat {
            // While the browser waits for a server, it holds questions back.
            _ if matches!(self.phase, Phase::Requesting(_)) => self.heartbeat = (None, Instant::now()),
            (Some(_), since) if since.elapsed() > HEARTBEAT.1 => return Err("it has hung".to_owned()),
            (None, since) if since.elapsed() > HEARTBEAT.0 => {
                self.heartbeat = (Some(self.ask("Runtime.evaluate", json!({ "expression": "0" }))), Instant::now());
            }
            _ => {}
        }
        Ok(())
    }

    fn handle(&mut self, message: &Value) -> Result<Option<Pixels>, String> {
        let (id, result, params) = (message["id"].as_u64(), &message["result"], &message["params"]);
        match (message["method"].as_str().unwrap_or_default(), self.phase) {
            ("", _) if id == self.heartbeat.0 => self.heartbeat.0 = None,
            ("", Phase::Requesting(asked)) if id == Some(asked) => {
                let cause = result["errorText"]
                    .as_str()
                    .or(message["error"]["message"].as_str())
                    .filter(|text| !text.is_empty());
                cause.map_or(Ok(()), |cause| Err(format!("it cannot be loaded ({cause})")))?;
                self.phase = Phase::Loading(Instant::now());
            }
            ("", Phase::Checking(asked)) if id == Some(asked) => {
                let status = result["result"]["value"].as_u64().filter(|status| *status >= 400);
                status.map_or(Ok(()), |status| Err(format!("its server answers with the status {status}")))?;
                self.phase = Phase::Showing;
                self.restart_pictures();
            }
            ("Page.loadEventFired", _) => self.finish_loading(),
            ("Page.frameNavigated", Phase::Showing)
                if params["frame"]["parentId"].is_null() && params["frame"]["unreachableUrl"].is_string() =>
            {
                return Err("it has gone on to an address that cannot be loaded".to_owned());
            }
            ("Page.javascriptDialogOpening", _) => {
                self.tell("Page.handleJavaScriptDialog", json!({ "accept": params["type"] == "beforeunload" }))
            }
            ("Inspector.targetCrashed" | "Inspector.detached", _) => return Err("it has crashed".to_owned()),
            ("Page.screencastFrame", phase) => {
                let picture = params["data"].as_str().filter(|_| phase == Phase::Showing).and_then(decode);
                self.tell("Page.screencastFrameAck", json!({ "sessionId": params["sessionId"] }));
                let is_whole = |picture: &Pixels| picture.size() == self.size.0;
                let size = self.settings.size;
                let standing = |picture: Pixels| {
                    if picture.size() == size { Some(picture) } else { picture.standing_for(size).ok() }
                };
                return Ok(picture.filter(is_whole).and_then(standing));
            }
            _ => {}
        }
        Ok(None)
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        self.browser.route_session(&self.session, None);
        self.browser.send(None, "Target.closeTarget", json!({ "targetId": self.target }), None);
    }
}

/// The size to draw a page of `size` at.
fn suited(size: Size, shown: Size) -> Size {
    let ratio = |to: u32, from: u32| f64::from(to) / f64::from(from);
    let most = ratio(LONGEST, size.width.max(size.height)).min(4.0);
    let scale = ratio(shown.width, size.width).min(ratio(shown.height, size.height)).clamp(0.25, most);
    let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(side(size.width), side(size.height))
}

fn decode(text: &str) -> Option<Pixels> {
    let png = base64::engine::general_purpose::STANDARD.decode(text).ok()?;
    let picture = image::load_from_memory_with_format(&png, image::ImageFormat::Png).ok()?;
    let has_alpha = picture.color().has_alpha();
    let mut picture = picture.into_rgba8();
    let pixels = picture.as_chunks_mut::<4>().0;
    // Against the format's rule, Chromium multiplies a screencast's colours by their alpha.
    if has_alpha && pixels.iter().all(|&[red, green, blue, alpha]| red.max(green).max(blue) <= alpha) {
        for [colour @ .., alpha] in pixels.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            let alpha = u16::from(*alpha);
            colour.iter_mut().for_each(|value| *value = ((u16::from(*value) * 255 + alpha / 2) / alpha) as u8);
        }
    }
    Pixels::from_rgba(picture.dimensions(), picture.into_raw()).ok()
}
