use super::*;
use framefan::{CanvasId, Command, ErrorKind, OutputId, Settings};
use std::sync::{Arc, mpsc::Receiver};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Its first picture is its only one.
fn still(size: (u32, u32), colour: [u8; 4]) -> impl Source {
    let mut pixels = Some(painted(size, |_, _| colour));
    Scripted(size.into(), move |_: &mut Step| Ok(pixels.take().map_or(Picture::Unchanged, Picture::Pixels)))
}

fn watch(engine: &Engine, canvas: CanvasId) -> (OutputId, Receiver<Pixels>) {
    let (sender, pictures) = channel();
    let output = Output::callback((4, 4), move |pixels| sender.send(pixels).unwrap_or(()));
    (engine.add(output.canvas(canvas)).unwrap(), pictures)
}

#[track_caller]
fn turns(pictures: &Receiver<Pixels>, colour: [u8; 4]) {
    eventually(|| pictures.try_iter().any(|pixels| pixels.to_rgb() == colour[..3].repeat(16)));
}

#[test]
fn outputs_of_one_size_each_show_their_own_canvas_on_both_routes_and_can_change_over() {
    let engine = Engine::start(&GPU, still((4, 4), RED), Settings::new()).unwrap();
    let blue = engine.add_canvas(still((8, 8), BLUE), None).unwrap();
    assert_eq!(engine.canvases().iter().map(|canvas| canvas.size().width).collect::<Vec<_>>(), [4, 8]);
    let textures = [CanvasId::MAIN, blue].map(|canvas| {
        let texture = texture((4, 4));
        (engine.add(Output::texture(texture.clone()).canvas(canvas)).unwrap(), texture)
    });
    let holds = |colours: [[u8; 4]; 2]| {
        eventually(|| {
            textures.iter().zip(colours).all(|((_, texture), colour)| read_back(texture).to_rgba() == colour.repeat(16))
        });
    };
    let (first, of_first) = watch(&engine, CanvasId::MAIN);
    let (_, of_second) = watch(&engine, blue);
    turns(&of_first, RED);
    turns(&of_second, BLUE);
    holds([RED, BLUE]);

    // Both canvases are at their first picture, so only the canvas tells them apart.
    for (output, canvas) in [(first, blue), (textures[0].0, blue), (textures[1].0, CanvasId::MAIN)] {
        engine.set_canvas(output, canvas).unwrap();
    }
    turns(&of_first, BLUE);
    holds([BLUE, RED]);
    engine.send(Command::blackout(true)).unwrap();
    turns(&of_second, [0; 4]);
}

#[test]
fn an_overlay_covers_only_its_own_canvas() {
    let engine = Engine::start(&GPU, still((4, 4), RED), Settings::new()).unwrap();
    let other = engine.add_canvas(still((4, 4), RED), None).unwrap();
    engine.canvas(other).unwrap().set_overlay(Some(painted((4, 4), |_, _| BLUE))).unwrap();
    turns(&watch(&engine, other).1, BLUE);
    turns(&watch(&engine, CanvasId::MAIN).1, RED);
}

#[test]
fn a_canvas_is_removed_once_nothing_shows_it_and_its_source_is_gone_by_then() {
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let alive = Arc::new(());
    let held = alive.clone();
    let source = Scripted(Size::new(4, 4), move |_: &mut Step| {
        let _held = &held;
        Ok(Picture::Pixels(painted((4, 4), |_, _| BLUE)))
    });
    let canvas = engine.add_canvas(source, None).unwrap();
    let (output, pictures) = watch(&engine, canvas);
    turns(&pictures, BLUE);
    assert!(engine.remove_canvas(canvas).unwrap_err().to_string().contains("still shows"));
    engine.set_canvas(output, CanvasId::MAIN).unwrap();
    engine.remove_canvas(canvas).unwrap();
    assert_eq!(Arc::strong_count(&alive), 1);

    let refused = [
        engine.remove_canvas(canvas),
        engine.remove_canvas(CanvasId::MAIN),
        engine.set_canvas(output, canvas),
        engine.canvas(canvas).map(drop),
        engine.add(Output::callback((4, 4), drop).canvas(canvas)).map(drop),
        engine.add_canvas(counting(), Size::new(0, 4)).map(drop),
    ];
    assert_eq!(refused.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::Invalid; 6]);
}
