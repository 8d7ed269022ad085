//! What a published show may reach.

use framefan_show::{Permission, Published};
use std::{fs, path::Path};

/// The show lies in `show`, beside a picture that it must not reach.
fn open(keys: &str, files: &[(&str, &str)], allowed: &[Permission]) -> Result<(), String> {
    let folder = crate::folder();
    let (home, secret) = (folder.path().join("show"), folder.path().join("secret.png"));
    image::RgbImage::new(2, 2).save(&secret).unwrap();
    fs::create_dir(&home).unwrap();
    let text = format!("version = 2\n{keys}");
    for (name, text) in files.iter().chain(&[("show.toml", &*text)]) {
        fs::write(home.join(name), text.replace("SECRET", &secret.to_string_lossy().replace('\\', "/"))).unwrap();
    }
    let opened = Published::open(&home.join("show.toml"), "left", allowed, &folder.path().join("recordings"));
    opened.map(drop).map_err(|error| error.to_string())
}

#[test]
fn no_kind_of_file_leads_out_of_the_folder() {
    let files = [
        ("list.m3u", "../secret.png"),
        ("urls.m3u", "FILE:///etc/hostname"),
        ("inner.toml", "version = 2\nclips.a.source = '../secret.png'"),
        (
            "logo.svg",
            "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><image href='../secret.png'/></svg>",
        ),
        (
            "import.fs",
            "/*{ \"IMPORTED\": { \"a\": { \"PATH\": \"../secret.png\" } } }*/ void main() { gl_FragColor = IMG_THIS_PIXEL(a); }",
        ),
        ("plain.glsl", "void mainImage(out vec4 colour, in vec2 at) { colour = texture(iChannel0, at); }"),
        (
            "odd.svg",
            "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><image href='#/../../secret.png'/></svg>",
        ),
        ("page.html", "<iframe src='../secret.png'></iframe>"),
    ];
    for (keys, words) in [
        ("clips.a.source = '../secret.png'", "outside"),
        ("clips.a.source = \"SECRET\"", "outside"),
        ("clips.a.source = '..'", "outside"),
        ("clips.a.source = '../%d.png'", "outside"),
        ("clips.a = { source = 'clock', fallback = '../secret.png' }", "outside"),
        ("clips.a.source = 'list.m3u'", "outside"),
        ("clips.a.source = 'inner.toml'", "outside"),
        ("clips.a.source = 'logo.svg'", "outside"),
        ("clips.a.source = 'odd.svg'", "outside"),
        ("clips.a.source = 'import.fs'", "outside"),
        ("clips.a = { source = 'plain.glsl', set = { iChannel0 = '/etc' } }", "outside"),
        ("clips.a.layers = [{ text_file = '../secret.png' }]", "outside"),
        ("clips.a.source = 'clock'\noutputs = [{ mask = '../secret.png' }]", "outside"),
        ("clips.a.source = 'file:///etc/hostname'", "no stream"),
        ("clips.a.source = 'urls.m3u'", "no stream"),
        ("clips.a.source = 'web:file:///etc/hostname'", "no page"),
        ("clips.a.source = 'page.html'", "is a page"),
    ] {
        let error = open(keys, &files, &[Permission::Pages]).expect_err(keys);
        assert!(error.contains(words), "{keys}: {error}");
    }
    assert_eq!(open("clips.a = { source = 'plain.glsl', set = { iChannel0 = 'testcard' } }", &files, &[]), Ok(()));
}

#[test]
fn the_machines_own_devices_need_its_consent() {
    for (keys, permission) in [
        ("clips.a.source = 'clock'\nclips.b.source = 'Camera:0'", Permission::Cameras),
        ("clips.a.source = 'clock'\nclips.b.layers = [{ source = 'screen:0' }]", Permission::Screens),
        ("clips.a.source = 'clock'\nclips.b.source = 'share:other'", Permission::Screens),
        ("clips.a.source = 'clock'\nclips.b.source = 'sound:default'", Permission::Microphones),
        ("clips.a.source = 'clock'\nclips.b.source = 'web:http://127.0.0.1/'", Permission::Pages),
        ("clips.a.source = 'clock'\noutputs = [{ record = 'a.mkv', node = 'Left' }]", Permission::Recording),
    ] {
        let error = open(keys, &[], &[]).expect_err(keys);
        assert!(error.contains(&format!("--allow {permission}")), "{error}");
        assert_eq!(open(keys, &[], &[permission]), Ok(()), "{keys}");
    }
    assert_eq!(open("clips.a.source = 'clock'\noutputs = [{ record = 'a.mkv', node = 'right' }]", &[], &[]), Ok(()));
}

#[test]
fn ffmpeg_follows_no_playlist_that_poses_as_a_video() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["-v", "error", "-f", "lavfi", "-i", "testsrc2=s=64x64:d=1", "secret.ts"];
    assert!(std::process::Command::new("ffmpeg").current_dir(&folder).args(arguments).status().unwrap().success());
    let home = folder.path().join("show");
    fs::create_dir(&home).unwrap();
    fs::write(home.join("film.m3u8"), "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n../secret.ts\n#EXT-X-ENDLIST\n")
        .unwrap();
    fs::copy(folder.path().join("secret.ts"), home.join("own.ts")).unwrap();
    fs::write(home.join("show.toml"), "version = 2\nclips.a.source = 'clock'").unwrap();
    let opens = |name| framefan_show::open(home.join(name)).is_ok();
    assert!(opens("film.m3u8"));
    Published::open(&home.join("show.toml"), "left", &[], Path::new("")).map(drop).unwrap();
    assert_eq!([opens("film.m3u8"), opens("own.ts")], [false, true]);
}
