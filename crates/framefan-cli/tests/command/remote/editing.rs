//! What the console's editing does to files, and who may do it. Its pages are tested in a browser.

use super::*;
use crate::process::run;
use std::{fs, io::Write};

struct Studio {
    _running: Running,
    client: Client,
    /// The show lies in `show`, beside `secret.png`.
    folder: tempfile::TempDir,
}

impl Studio {
    fn start(show: &str, flags: &str) -> Self {
        let folder = folder();
        fs::create_dir(folder.path().join("show")).unwrap();
        checkerboard(&folder.path().join("show"), 8, 8);
        fs::copy(folder.path().join("show/board.png"), folder.path().join("secret.png")).unwrap();
        fs::write(folder.path().join("show/night.toml"), show).unwrap();
        let (running, client) = served(&mut framefan(folder.path(), &format!("studio show {flags}")));
        Self { _running: running, client, folder }
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("show").join(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = self.folder.path().join("show").read_dir().unwrap().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn get(&self, route: &str) -> Value {
        serde_json::from_str(&self.client.get(&format!("/page/edit/{route}")).body).unwrap()
    }

    /// From the file's present revision, unless `body` names one.
    fn post(&self, route: &str, mut body: Value) -> client::Answer {
        body["revision"] = body.get("revision").cloned().unwrap_or_else(|| self.get("show")["revision"].clone());
        self.client.request(&format!("POST /page/edit/{route}"), &["Content-Type: application/json"], &body.to_string())
    }

    fn set(&self, at: Value, value: Value) -> client::Answer {
        self.post("show", json!({ "changes": [{ "op": "set", "at": at, "value": value }] }))
    }

    fn upload(&self, name: &str, content: &str) -> client::Answer {
        self.client.request(&format!("PUT /page/edit/media?name={name}"), &[], content)
    }
}

const SHOW: &str = "version = 2\ncanvas = '16x16'\n\n[clips.a]\nsource = 'color:#ff0000' # red\n";

#[test]
fn a_change_goes_on_air_and_can_be_undone_but_overwrites_no_other() {
    let studio = Studio::start(SHOW, "");
    let (source, first) = (json!(["clips", "a", "source"]), studio.get("show")["revision"].clone());
    assert_eq!(studio.set(source.clone(), json!("color:#0000ff")).status, 200);
    let blue = SHOW.replace("'color:#ff0000'", "\"color:#0000ff\"");
    assert_eq!(studio.text("night.toml"), blue);
    studio.client.shows((8, 8), [0, 0, 255]);

    studio.set(source.clone(), json!("lost.mp4")).refuses(400, "no such file");
    studio.set(json!(["clips", "a", "volume"]), json!(7)).refuses(400, "0 to 1");
    studio
        .post("show", json!({ "revision": first, "changes": [{ "op": "remove", "at": ["canvas"] }] }))
        .refuses(400, "meanwhile");
    assert_eq!(studio.text("night.toml"), blue);
    for (way, text) in [("undo", SHOW), ("redo", &blue)] {
        assert_eq!((studio.post(way, json!({})).status, &*studio.text("night.toml")), (200, text));
    }

    let by_hand = format!("# Mine.\n{blue}");
    fs::write(studio.folder.path().join("show/night.toml"), &by_hand).unwrap();
    studio.post("undo", json!({})).refuses(400, "meanwhile");
    assert_eq!((studio.text("night.toml"), studio.files().len()), (by_hand, 2));
}

#[test]
fn a_file_of_version_1_changes_its_version_only_when_it_must_and_stays_silent() {
    let studio = Studio::start(&SHOW.replace("version = 2", "version = 1"), "");
    assert_eq!(studio.set(json!(["clips", "a", "duration"]), json!(5)).status, 200);
    let before = studio.text("night.toml");
    assert!(before.starts_with("version = 1") && studio.files().len() == 2);

    assert!(
        studio.set(json!(["clips", "b"]), json!({ "layers": [{ "text": "Hello" }] })).body.contains("night.v1.toml")
    );
    assert_eq!((studio.text("night.v1.toml"), &studio.get("show")["show"]["version"]), (before, &json!(2)));
    let (_, file) = framefan_show::Options::new().open_with_file(studio.folder.path().join("show/night.toml")).unwrap();
    assert!(file.unwrap().sound().is_none());
}

#[test]
fn editing_stays_inside_the_folder() {
    let studio = Studio::start(&format!("{SHOW}[clips.known]\nsource = '../secret.png'\n"), "");
    let outside = studio.folder.path();
    fs::write(outside.join("other.png"), "").unwrap();
    std::os::unix::fs::symlink(outside.join("other.png"), outside.join("show/link.png")).unwrap();
    std::os::unix::fs::symlink(outside, outside.join("show/media")).unwrap();
    for path in [json!("../other.png"), json!("link.png"), json!("media/other.png"), json!(outside.join("other.png"))] {
        studio.set(json!(["clips", "a", "source"]), path.clone()).refuses(400, "outside");
        studio.set(json!(["clips", "b"]), json!({ "layers": [{ "text_file": path }] })).refuses(400, "outside");
        let listing = json!({ "revision": "", "head": [], "items": [{ "lines": [], "source": path }], "tail": [] });
        studio.post("playlist", json!({ "path": "list.m3u", "listing": listing })).refuses(400, "outside");
    }
    studio.set(json!(["outputs"]), json!([{ "record": "../take.mkv" }])).refuses(400, "outside");
    // The show may read this file, which is no leave to write it.
    studio.set(json!(["outputs"]), json!([{ "record": "../secret.png" }])).refuses(400, "nothing is written there");
    studio.client.get("/page/standby?name=a").refuses(404, "nothing stands by");
    studio.post("playlist", json!({ "path": "../list.m3u" })).refuses(400, "outside");
    studio.client.get("/page/edit/thumbnail?path=../secret.png").refuses(400, "outside");
    studio.upload("a.txt", "a").refuses(400, "outside");
    assert_eq!(
        studio.get("media").as_array().unwrap().iter().map(|own| &own["path"]).collect::<Vec<_>>(),
        [".", "board.png"]
    );
    // What its author has written by hand is no obstacle.
    assert_eq!(studio.set(json!(["clips", "a", "source"]), json!("board.png")).status, 200);
}

#[test]
fn an_upload_replaces_nothing_and_leaves_nothing_when_it_fails() {
    let studio = Studio::start(SHOW, "--upload-limit 1kB");
    for name in ["新闻 a.txt", "新闻 a 2.txt"] {
        assert!(studio.upload("%E6%96%B0%E9%97%BB+a.txt", name).body.contains(name));
        assert_eq!(studio.text(name), name);
    }
    let before = studio.files();
    let shader = "#iChannel0 \"../../secret.png\"\nvoid mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at); }";
    for (name, content, status, words) in [
        ("large.txt", &*"a".repeat(1001), 413, "limit of 1000 bytes"),
        ("..%2Fa.txt", "a", 400, "no folder"),
        ("show.toml", "a", 400, "no picture"),
        ("empty.png", "", 400, "empty"),
        ("broken.glsl", "nonsense", 400, "broken.glsl"),
        ("prying.glsl", shader, 400, "outside"),
        ("prying.svg", "<svg xmlns='http://www.w3.org/2000/svg'><image href='../secret.png'/></svg>", 400, "outside"),
    ] {
        studio.upload(name, content).refuses(status, words);
    }
    let mut stream = studio.client.connect();
    write!(stream, "PUT /page/edit/media?name=cut.txt HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900\r\n\r\nhalf")
        .unwrap();
    eventually(|| studio.files() != before);
    drop(stream);
    eventually(|| studio.files() == before);
}

#[test]
fn a_playlist_keeps_its_comments_as_it_is_put_in_order() {
    let studio = Studio::start(SHOW, "");
    let (first, second) = ("#EXTINF:3,Board\r\nboard.png\r\n", "# Always last.\r\nclock\r\n");
    fs::write(studio.folder.path().join("show/list.m3u"), format!("\u{feff}#EXTM3U\r\n{first}{second}")).unwrap();
    let mut listing = studio.get("playlist?path=list.m3u");
    listing["items"].as_array_mut().unwrap().reverse();
    let save = || studio.post("playlist", json!({ "path": "list.m3u", "listing": listing }));
    assert_eq!((save().status, studio.text("list.m3u")), (200, format!("\u{feff}#EXTM3U\r\n{second}{first}")));
    save().refuses(400, "meanwhile");
}

#[test]
fn each_token_allows_what_it_is_for_and_no_more() {
    let studio = Studio::start(
        SHOW,
        "--web-view-token viewing-token --web-token operating-token --web-edit-token editing-token",
    );
    let pause = r#"{"command":"pause","value":true}"#;
    let requests = [
        ("GET /page/view.js", ""),
        ("GET /api/v1/state", ""),
        ("POST /api/v1/commands", pause),
        ("GET /page/edit/show", ""),
        ("PUT /page/edit/media?name=a.txt", "a"),
    ];
    for (token, statuses) in [
        ("mistaken", [200, 401, 401, 401, 401]),
        ("viewing", [200, 200, 403, 403, 403]),
        ("operating", [200, 200, 204, 403, 403]),
        ("editing", [200, 200, 204, 200, 200]),
    ] {
        let header = format!("Authorization: Bearer {token}-token");
        assert_eq!(
            requests.map(|(request, body)| studio.client.request(request, &[&header], body).status),
            statuses,
            "{token}"
        );
    }
    assert!(studio.client.request("GET /view", &["Accept: text/html"], "").body.contains("This show needs a token"));

    let served = Served::start();
    served.client.get("/page/edit/show").refuses(403, "editing is off");
    served.client.command(json!({ "command": "blackout", "value": true, "expires": 1 })).refuses(410, "expired");
}

#[test]
fn a_folder_gets_a_show_that_plays_its_media_unless_it_has_several() {
    let folder = folder();
    checkerboard(folder.path(), 8, 8);
    run(folder.path(), "studio . --web 0 --duration 0", 0);
    assert!(fs::read_to_string(folder.path().join("show.toml")).unwrap().contains("source = \".\""));
    for name in ["a.toml", "b.toml"] {
        fs::copy(folder.path().join("show.toml"), folder.path().join(name)).unwrap();
    }
    fs::remove_file(folder.path().join("show.toml")).unwrap();
    assert!(run(folder.path(), "studio . --web 0", 2).contains("several shows"));
}
