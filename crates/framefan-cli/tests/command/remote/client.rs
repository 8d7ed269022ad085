//! HTTP written by hand, so that it can be wrong, and a page's side of its WebSocket.

use super::*;
use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
};
use tungstenite::{Message, WebSocket};

pub(crate) struct Client(pub SocketAddr);

#[derive(Debug)]
pub(crate) struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

pub(crate) struct Page(WebSocket<TcpStream>);

impl Client {
    pub(crate) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.0).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.set_nodelay(true)).unwrap();
        stream
    }

    pub(crate) fn exchange(&self, request: &str) -> Answer {
        let mut stream = self.connect();
        let mut bytes = Vec::new();
        // A server that refuses may close before it has read everything, which resets the connection.
        stream.write_all(request.as_bytes()).ok();
        stream.read_to_end(&mut bytes).ok();
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").expect("an answer");
        Answer { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    /// `headers` are whole lines. They get a `Host` unless they have one.
    pub(crate) fn request(&self, method_and_path: &str, headers: &[&str], body: &str) -> Answer {
        let host = (!headers.iter().any(|line| line.starts_with("Host:"))).then(|| format!("Host: {}", self.0));
        let lines: String = headers.iter().copied().chain(host.as_deref()).flat_map(|line| [line, "\r\n"]).collect();
        let length = body.len();
        self.exchange(&format!(
            "{method_and_path} HTTP/1.1\r\n{lines}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        ))
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.request(&format!("GET {path}"), &[], "")
    }

    /// Empty while there is no picture.
    pub(crate) fn snapshot(&self, query: &str) -> RgbImage {
        let (mut stream, mut bytes) = (self.connect(), Vec::new());
        write!(stream, "GET /api/v1/snapshot?{query} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n", self.0)
            .unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        image::load_from_memory(&bytes[body..]).map(image::DynamicImage::into_rgb8).unwrap_or_default()
    }

    /// Waits until the canvas has about this colour at a place.
    #[track_caller]
    pub(crate) fn shows(&self, (x, y): (u32, u32), colour: [u8; 3]) {
        let is_near = |found: &image::Rgb<u8>| found.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 3);
        eventually(|| self.snapshot("").get_pixel_checked(x, y).is_some_and(is_near));
    }

    pub(crate) fn command(&self, command: Value) -> Answer {
        self.request("POST /api/v1/commands", &[], &command.to_string())
    }

    pub(crate) fn state(&self) -> Value {
        serde_json::from_str(&self.get("/api/v1/state").body).unwrap()
    }

    pub(crate) fn stats(&self) -> framefan::Stats {
        serde_json::from_str(&self.get("/api/v1/stats").body).unwrap()
    }

    /// `series` is the name after `framefan_`, with its labels.
    #[track_caller]
    pub(crate) fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").body;
        let start = format!("framefan_{series} ");
        let value = text.lines().find_map(|line| line.strip_prefix(&start));
        value.unwrap_or_else(|| panic!("{series} is not in {text}")).parse().unwrap()
    }

    /// Waits until all that report the health say that it fails, with these words.
    #[track_caller]
    pub(crate) fn fails_with(&self, words: &str) {
        let says = |text: Value| text.as_str().is_some_and(|text| text.contains(words));
        eventually(|| {
            let answer = self.get("/health");
            answer.status == 503
                && answer.body.contains(words)
                && self.metric("healthy") == 0.0
                && self.state()["errors"].as_array().unwrap().iter().any(|error| says(error["message"].clone()))
        });
    }

    #[track_caller]
    pub(crate) fn recovers(&self) {
        eventually(|| {
            self.get("/health").status == 200 && self.metric("healthy") == 1.0 && self.state()["errors"] == json!([])
        });
    }

    /// Sends a command, and gives its state and reason once it has been looked at.
    pub(crate) fn outcome(&self, mut command: Value) -> String {
        command["wait"] = true.into();
        let outcome: Value = serde_json::from_str(&self.command(command).body).unwrap();
        format!(
            "{}: {}",
            outcome["state"].as_str().unwrap_or("an error"),
            outcome["reason"].as_str().or(outcome["error"].as_str()).unwrap_or_default()
        )
    }

    /// Opens `/page/{route}` as a page of this size.
    pub(crate) fn page(&self, route: &str, width: u32, height: u32) -> Page {
        let mut page = Page(tungstenite::client(format!("ws://{}/page/{route}", self.0), self.connect()).unwrap().0);
        page.say(json!({ "size": { "width": width, "height": height } }));
        page
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn refuses(&self, status: u16, words: &str) {
        assert_eq!(self.status, status, "{self:?}");
        let body: Value = serde_json::from_str(&self.body).unwrap();
        assert!(body["error"].as_str().unwrap().contains(words), "{self:?}");
    }
}

impl Page {
    pub(crate) fn say(&mut self, report: Value) {
        self.0.send(Message::text(report.to_string())).unwrap();
    }

    /// Asks for a frame and waits for it.
    pub(crate) fn frame(&mut self) -> Vec<u8> {
        self.say(json!({ "want": 1 }));
        self.wait_for(|message| message.is_binary().then(|| message.into_data().into()))
    }

    /// Waits for a message that has the field `name`, and gives that field.
    pub(crate) fn hear(&mut self, name: &str) -> Value {
        self.wait_for(|message| serde_json::from_str::<Value>(message.to_text().ok()?).ok()?.get(name).cloned())
    }

    fn wait_for<T>(&mut self, pick: impl Fn(Message) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            assert!(started.elapsed() < PATIENCE, "it never came");
            if let Some(found) = pick(self.0.read().unwrap()) {
                return found;
            }
        }
    }
}
