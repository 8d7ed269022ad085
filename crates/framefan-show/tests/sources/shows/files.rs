use super::*;
use framefan::{Engine, Output};
use std::{
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

/// Only a hang takes this long.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);

pub(super) fn watch(gpu: &Gpu, path: PathBuf) -> (Engine, Receiver<[u8; 4]>) {
    let engine = Engine::start(gpu, framefan_show::open(path).unwrap(), Settings::new()).unwrap();
    let (sender, colours) = channel();
    engine.add(Output::callback((16, 8), move |picture| sender.send(pixel(&picture, 8, 4)).unwrap_or(()))).unwrap();
    (engine, colours)
}

#[test]
fn a_save_is_taken_live_and_a_bad_one_leaves_the_show_alone() {
    let folder = ShowFolder::new();
    let (engine, colours) = watch(&GPU, folder.show("clips.a.source = 'red.png'"));
    assert_eq!(colours.recv_timeout(PATIENCE), Ok([255, 0, 0, 255]));
    for (bad, words) in [("clips.a.source = 'blue.png", "show.toml:3"), ("clips.a.source = 'gone.png'", "gone.png")] {
        folder.show(bad);
        let is_reported = |_| {
            colours.recv_timeout(PATIENCE / 1000).is_err()
                && matches!(&engine.state().errors[..], [only] if only.message.contains(words))
        };
        assert!((0..1000).any(is_reported), "{bad}");
    }
    folder.show("clips.a.source = 'blue.png'");
    assert_eq!(colours.recv_timeout(PATIENCE), Ok([0, 0, 255, 255]));
    assert!((0..1000).any(|_| colours.recv_timeout(PATIENCE / 1000).is_err() && engine.state().errors.is_empty()));
}

#[test]
fn a_live_show_has_no_black_frame_at_its_cuts_and_fades() {
    let folder = ShowFolder::new();
    for (name, look) in [("a.mkv", "red:s=64x48:r=25"), ("b.mkv", "blue:s=20x30:r=60")] {
        crate::video::ffmpeg(folder.0.path(), name, &format!("-f lavfi -i color={look}:d=0.4 -c:v ffv1"));
    }
    let (_engine, colours) = watch(
        &GPU,
        folder.show(
            "clips = { a.source = 'a.mkv', b.source = 'b.mkv' }
         links = [{ from = 'a', to = 'b' }, { from = 'b', to = 'a', fade = 0.1 }]",
        ),
    );
    let mut was_red = true;
    let mut changes = 0;
    while changes < 6 {
        let [red, _, blue, _] = colours.recv_timeout(PATIENCE).unwrap();
        assert!(red.max(blue) > 180, "{red}, {blue}");
        changes += u32::from(std::mem::replace(&mut was_red, red > blue) != was_red);
    }
}

#[test]
fn a_show_is_a_clip_of_another_with_paths_from_its_own_folder() {
    let folder = ShowFolder::new();
    std::fs::create_dir(folder.0.path().join("内 层")).unwrap();
    folder.write(
        "内 层/Inner.TOML",
        "\u{feff}version = 1\r\ncanvas = '16X8'\r\nclips.a.source = '../blue.png'\r\noutputs = [{ rotate = 90 }]\r\n",
    );
    assert_eq!(colour(&mut folder.play("clips.a.source = '内 层/Inner.TOML'")), [0, 0, 255]);
}

#[test]
fn a_lost_device_leaves_the_timeline_where_it_was() {
    let folder = ShowFolder::new();
    let gpu = Gpu::open().unwrap();
    let path = folder.show(
        "clips = { a.source = 'blue.png', b.source = 'gauge.wgsl' }\nlinks = [{ from = 'a', to = 'b', cue = 'go' }]",
    );
    let (engine, colours) = watch(&gpu, path);
    let wait_for_red =
        |red| assert!((0..5000).any(|_| colours.recv_timeout(PATIENCE).unwrap()[..3] >= [red, 1, 0][..]));
    engine.send(Command::cue("go")).unwrap();
    wait_for_red(0);
    let before = engine.state().timeline.unwrap();
    // wgpu refuses while another thread reads a buffer.
    while std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| gpu.device().destroy())).is_err() {}
    engine.send(Command::set("level", 1)).unwrap();
    wait_for_red(255);
    let state = engine.state();
    assert!(state.errors.iter().any(|error| error.message.contains("a new one has taken over")), "{state:?}");
    assert!(state.timeline.is_some_and(|after| after.clip == "b" && after.clip_time > before.clip_time));
}
