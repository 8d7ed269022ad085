use super::*;
use framefan::{Error, ErrorKind, LiveInput, Renderer, Settings, VideoFrame};

fn grey(size: (u32, u32), level: u8) -> Pixels {
    painted(size, |_, _| [level, level, level, 255])
}

#[test]
fn frames_from_another_thread_are_shown_at_any_size_and_a_lost_signal_ends_with_the_next() {
    let input = LiveInput::new();
    let engine = Engine::start(&GPU, input.source(), Settings::new()).unwrap();
    let (sender, pictures) = channel();
    engine.add(Output::callback((16, 9), move |pixels| sender.send(pixels).unwrap_or(()))).unwrap();
    let turns = |level| eventually(|| pictures.try_iter().any(|pixels| pixels.to_rgb() == [level; 16 * 9 * 3]));
    turns(0);
    let pushing = input.clone();
    std::thread::spawn(move || pushing.push(grey((32, 18), 10))).join().unwrap();
    turns(10);
    assert_eq!(engine.stats().canvas, Size::new(32, 18));

    input.report_error(Error::new(ErrorKind::NoSignal, "the cable is out"));
    eventually(|| engine.error().is_some_and(|error| error.kind() == ErrorKind::NoSignal));
    input.push(VideoFrame::new(grey((16, 9), 20), Duration::from_secs(500)));
    turns(20);
    eventually(|| engine.error().is_none());
}

#[test]
fn a_renderer_takes_timed_frames_in_turn() {
    let input = LiveInput::new();
    let mut renderer = Renderer::new(&GPU, input.source(), Settings::new().canvas(Size::new(1, 1))).unwrap();
    (1..=3).for_each(|level| input.push(VideoFrame::new(grey((1, 1), level), Duration::from_millis(level.into()))));
    assert_eq!([(); 4].map(|()| renderer.next_frame().unwrap().to_rgb()[0]), [1, 2, 3, 3]);
}
