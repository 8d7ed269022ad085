use super::{process::run, *};
use rustix::process::Signal;

fn read(folder: &Path, name: &str) -> Vec<u8> {
    std::fs::read(folder.join(name)).unwrap()
}

#[test]
fn a_lossless_video_holds_the_frames_that_stills_do_and_is_the_same_on_every_run() {
    let folder = folder();
    let folder = folder.path();
    for name in ["a.mkv", "b.MKV"] {
        run(folder, &format!("render nebula --canvas 161x91 --start 2 --frames 7 --out {name}"), 0);
    }
    assert_eq!(read(folder, "a.mkv"), read(folder, "b.MKV"));
    run(folder, "render a.mkv --start 0.1 --out played.png", 0);
    run(folder, "render nebula --canvas 161x91 --start 2.1 --out drawn.png", 0);
    assert_eq!(read(folder, "played.png"), read(folder, "drawn.png"));
}

#[test]
fn a_video_renders_to_its_end_at_its_own_rate_or_another() {
    let folder = folder();
    video(folder.path(), 1);
    assert!(run(folder.path(), "render clip.mp4 --out copy.mp4", 0).contains("30 frames of 640x360"));
    assert!(
        run(folder.path(), "render clip.mp4 --out small.mp4 --fps 60 --canvas 33x17", 0).contains("60 frames of 33x17")
    );
    assert!(run(folder.path(), "render clip.mp4 --out late.mkv --start 9", 2).contains("past the source's end"));
}

#[test]
fn a_failed_or_interrupted_render_leaves_the_old_file_and_no_draft() {
    let folder = folder();
    let folder = folder.path();
    let files = || std::fs::read_dir(folder).unwrap().count();
    for name in ["old.mkv", "old.unheard"] {
        std::fs::write(folder.join(name), "precious").unwrap();
    }
    assert!(run(folder, "render clock --frames 9 --out old.unheard", 1).contains("no format by that extension"));
    run(folder, "render missing.mp4 --out old.mkv", 1);

    let render = Running::start(&mut framefan(folder, "render clock --frames 9999999 --out old.mkv"));
    eventually(|| files() == 3 && !render.children().is_empty());
    render.signal(Signal::INT);
    assert!(render.ends_with(1).contains("left as it was"));
    assert_eq!(
        (read(folder, "old.mkv"), read(folder, "old.unheard"), files()),
        (b"precious".into(), b"precious".into(), 2)
    );
}

#[test]
fn a_smoothed_video_keeps_its_length_and_the_doctor_examines_it() {
    let folder = folder();
    video(folder.path(), 1);
    let small = "clip.mp4 --canvas 64x36";
    assert!(run(folder.path(), &format!("render {small} --smooth FLOW --fps 60 --out a.mkv"), 0).contains("60 frames"));
    assert!(
        run(folder.path(), &format!("render {small} --smooth candidate --main-every 4 --smooth-debug --out a.mkv"), 0)
            .contains("30 frames")
    );
    assert!(run(folder.path(), &format!("doctor {small}"), 0).contains("candidate  none"));
    checkerboard(folder.path(), 8, 8);
    assert!(run(folder.path(), "doctor board.png", 0).contains("nearly still"));
    assert!(run(folder.path(), "show clock --depth 4", 2).contains("refresh of latency"));
}
