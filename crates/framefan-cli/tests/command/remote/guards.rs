use super::*;
use framefan::Settings;
use framefan_web::Remote;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io::{Read, Write};

const ROUTES: [&str; 8] = ["/", "/view", "/draw", "/health", "/metrics", "/api/v1/state", "/page/stream", "/page/draw"];

#[test]
fn foreign_hosts_and_origins_are_refused_on_every_route() {
    let served = Served::with(Remote::new().host("stage.test"), Settings::new());
    let client = &served.client;
    for foreign in ["Host: other.test", "Origin: http://other.test", "Origin: null"] {
        for route in ROUTES {
            client.request(&format!("GET {route}"), &[foreign], "").refuses(403, "is foreign");
        }
        let blackout = r#"{"command":"blackout","value":true}"#;
        client.request("POST /api/v1/commands", &[foreign], blackout).refuses(403, "is foreign");
    }
    assert_eq!(client.state()["blackout"], false);
    assert_eq!(client.request("GET /", &["Host: stage.test:80", "Origin: http://stage.test:80"], "").status, 200);
}

#[test]
fn with_a_token_every_route_needs_it() {
    let served = Served::with(Remote::new().token("correct-horse".to_owned()), Settings::new());
    let client = &served.client;
    for route in ROUTES {
        client.get(route).refuses(401, "needs the token");
        client.get(&format!("{route}?token=correct-mouse")).refuses(401, "needs the token");
    }
    client.command(json!({ "command": "cue", "name": "go" })).refuses(401, "needs the token");
    assert_eq!(client.request("GET /metrics", &["Authorization: Bearer correct-horse"], "").status, 200);
    let head = client.get("/?token=correct-horse").head;
    let cookie = head.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap();
    assert_eq!(client.request("GET /health", &[&format!("Cookie: {cookie}")], "").status, 200);
}

#[test]
fn no_route_serves_files_and_the_title_has_no_folder_or_password() {
    let folder = folder();
    std::fs::write(folder.path().join("a.wgsl"), "private").unwrap();
    let served = Served::with(Remote::new().source(folder.path().join("a.wgsl")), Settings::new());
    for path in ["/a.wgsl", "/page/a.wgsl", "/page/../a.wgsl", "/page/%2e%2e/a.wgsl"] {
        served.client.get(path).refuses(404, "no such route");
    }
    assert_eq!(served.client.state()["source"], "a.wgsl");
    // It is only a title here; nothing opens it.
    let served = Served::with(Remote::new().source("rtsp://user:secret@camera.test/1"), Settings::new());
    assert_eq!(served.client.state()["source"], "rtsp stream");
}

#[test]
fn malformed_and_oversized_requests_are_refused_and_the_show_goes_on() {
    let served = Served::start();
    let client = &served.client;
    for request in ["\0\u{1}\r\n\r\n", "GET\r\n\r\n", "POST / HTTP/1.1\r\nContent-Length: many\r\n\r\n"] {
        assert_eq!(client.exchange(request).status, 400, "{request:?}");
    }
    assert_eq!(client.request("GET /", &[&format!("Padding: {}", "a".repeat(70_000))], "").status, 431);
    assert_eq!(client.get("/page/stream?format=gif").status, 400);
    assert_eq!((client.get("/health").status, served.next_level()), (200, 0.0));
}

#[test]
fn connections_are_limited_and_silent_ones_are_closed() {
    // Both ends are in this process, which is more than the usual soft limit of 1024.
    setrlimit(Resource::Nofile, Rlimit { current: getrlimit(Resource::Nofile).maximum, ..getrlimit(Resource::Nofile) })
        .unwrap();
    let served = Served::start();
    let client = &served.client;
    let mut silent: Vec<_> = (0..512).map(|_| client.connect()).collect();
    silent[0].write_all(b"GET / HT").unwrap();
    client.exchange("").refuses(503, "512 connections");
    for stream in &mut silent[..2] {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    eventually(|| client.get("/health").status == 200);
}

#[test]
fn dropping_the_server_closes_its_connections() {
    let served = Served::start();
    let mut stream = served.client.connect();
    // Connections are accepted in order.
    served.client.page("stream", 64, 36).frame();
    drop(served);
    assert_eq!(stream.read(&mut [0]).unwrap(), 0);
}
