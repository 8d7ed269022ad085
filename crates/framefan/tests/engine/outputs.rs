use super::*;
use framefan::{Engine, ErrorKind, Route, Settings, Stats};
use std::sync::mpsc::Receiver;

fn watch(engine: &Engine, size: (u32, u32)) -> (framefan::OutputId, Receiver<Pixels>) {
    let (sender, pictures) = channel();
    (engine.add(Output::callback(size, move |pixels| sender.send(pixels).unwrap_or(()))).unwrap(), pictures)
}

fn next(pictures: &Receiver<Pixels>) -> Pixels {
    pictures.recv_timeout(PATIENCE).unwrap()
}

#[test]
fn a_display_that_blocks_skips_its_turns_and_holds_up_no_other() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let (release, blocked) = channel::<()>();
    let (sender, late) = channel();
    let blocking = move |pixels: Pixels| {
        sender.send(pixels).ok();
        blocked.recv().ok();
    };
    engine.add(Output::callback((8, 8), blocking)).unwrap();
    let first = next(&late).to_rgb()[0];

    let (_, pictures) = watch(&engine, (8, 8));
    let numbers: Vec<_> = (0..30).map(|_| next(&pictures).to_rgb()[0]).collect();
    assert!(numbers.windows(2).all(|pair| pair[0] != pair[1]), "a picture came twice: {numbers:?}");
    let stuck = engine.stats().outputs[0].figures.clone();
    assert!(stuck.pictures == 0 && stuck.skips >= 28, "{stuck:?}");

    drop(release);
    assert!(next(&late).to_rgb()[0].wrapping_sub(first) >= 30, "it resumes at the present, with no backlog");
}

#[test]
fn many_outputs_are_removed_together_or_not_at_all() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let [(first, _a), (second, _b), (third, pictures), (removed, _c)] = [(); 4].map(|()| watch(&engine, (8, 8)));
    engine.remove(removed).unwrap();
    assert_eq!(engine.remove_many([first, removed]).unwrap_err().kind(), ErrorKind::UnknownOutput);
    assert_eq!(engine.stats().outputs.len(), 3);
    engine.remove_many([first, second, first]).unwrap();
    assert_eq!(engine.stats().outputs.len(), 1);
    next(&pictures);
    engine.remove(third).unwrap();
}

#[test]
fn outputs_come_go_and_change_size_while_the_show_runs() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let (first, gone) = watch(&engine, (8, 8));
    let (second, pictures) = watch(&engine, (16, 16));
    next(&gone);
    engine.remove(first).unwrap();
    // The callback is dropped, and its sender with it.
    eventually(|| gone.try_recv().is_err_and(|error| error == std::sync::mpsc::TryRecvError::Disconnected));
    assert_eq!(engine.remove(first).unwrap_err().kind(), ErrorKind::UnknownOutput);
    assert_eq!(engine.resize(first, (4, 4)).unwrap_err().kind(), ErrorKind::UnknownOutput);

    for size in [(0, 0), (1, 1), (300, 2)] {
        engine.resize(second, size).unwrap();
    }
    eventually(|| next(&pictures).size() == Size::new(300, 2));
    assert_eq!(engine.stats().outputs.len(), 1);
}

#[test]
fn a_paused_show_keeps_its_picture_and_still_serves_new_outputs() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    engine.send(framefan::Command::pause(true)).unwrap();
    let (first, pictures) = watch(&engine, (8, 8));
    assert_eq!(next(&pictures).to_rgb()[0], 0);
    assert_eq!(next(&watch(&engine, (4, 4)).1).to_rgb()[0], 0);
    engine.repaint(first).unwrap();
    assert_eq!(next(&pictures).to_rgb()[0], 0);
    engine.send(framefan::Command::pause(false)).unwrap();
    assert_ne!(next(&pictures).to_rgb()[0], 0);
}

#[test]
fn the_overlay_is_unscaled_and_leaves_nothing_behind_in_the_bars() {
    let engine = Engine::start(&GPU, showing(&painted((8, 8), |_, _| [0, 0, 255, 255])), Settings::new()).unwrap();
    let (_, pictures) = watch(&engine, (100, 20));
    let plain = next(&pictures).to_rgb();
    engine.set_overlay(Some(checkerboard((6, 3)))).unwrap();
    eventually(|| next(&pictures).to_rgb()[..18] == checkerboard((6, 1)).to_rgb());
    engine.set_overlay(None).unwrap();
    eventually(|| next(&pictures).to_rgb() == plain);
    assert!((0..5).all(|_| next(&pictures).to_rgb() == plain));
}

#[test]
fn an_application_hands_in_textures_of_any_colour_format() {
    use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    let half_float = [0x00, 0x3c, 0x00, 0x38, 0x00, 0x00, 0x00, 0x3c];
    for (format, bytes) in
        [(Rgba8Unorm, &[255, 188, 0, 255][..]), (Rgba8UnormSrgb, &[255, 188, 0, 255]), (Rgba16Float, &half_float)]
    {
        let target = Target::new(&GPU, "own", Size::new(1, 1), format);
        target.write(&GPU, bytes);
        assert!(worst_difference(&read_back(&target.texture).to_rgb(), &[255, 188, 0]) <= 1, "{format:?}");
    }
}

#[test]
fn statistics_survive_json_and_older_or_newer_files_open() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    engine.add(Output::texture(texture((8, 8))).name("left \"wall\"")).unwrap();
    eventually(|| engine.stats().overall.samples > 0);
    let stats = engine.stats();
    let read: Stats = serde_json::from_str(&serde_json::to_string(&stats).unwrap()).unwrap();
    assert_eq!((read.version, &read.outputs[0].name, read.outputs[0].route), (1, &stats.outputs[0].name, Route::Gpu));
    assert_eq!(read.outputs[0].figures.pictures, stats.outputs[0].figures.pictures);
    assert_eq!(serde_json::from_str::<Stats>(r#"{"version":1,"seconds":2,"added_later":[]}"#).unwrap().seconds, 2.0);
}
