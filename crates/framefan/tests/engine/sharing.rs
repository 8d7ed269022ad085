use super::*;
use framefan::{
    Engine, ErrorKind, Renderer, Route, Settings,
    share::{Receiver, Timing, Transport},
};

fn unique(name: &str) -> String {
    format!("{name} 测试 {}", std::process::id())
}

fn translucent() -> Pixels {
    painted((67, 33), |x, y| [(x * 3) as u8, (y * 7) as u8, (x ^ y) as u8, (x * y + 40) as u8])
}

#[test]
fn every_way_through_is_byte_exact() {
    let picture = translucent();
    for (transport, route) in
        [(Transport::Shm, Route::Bitmap), (Transport::Shm, Route::Gpu), (Transport::Gpu, Route::Gpu)]
    {
        let name = unique("exact");
        let sender = Engine::start(&GPU, showing(&picture), Settings::new()).unwrap();
        sender.add(Output::share(&name, transport).route(route)).unwrap();
        sender.set_overlay(Some(checkerboard((5, 5)))).unwrap();
        let other_device = Gpu::open().unwrap();
        let mut renderer = Renderer::new(&other_device, Receiver::new(&name).unwrap(), Settings::new()).unwrap();
        assert!((0..8).all(|_| renderer.next_frame().unwrap().to_rgba() == picture.to_rgba()), "{transport} {route:?}");

        let receiver = Receiver::new(name.to_uppercase()).unwrap();
        let shown = texture(picture.size());
        let receiver = Engine::start(&GPU, receiver, Settings::new()).unwrap();
        receiver.add(Output::texture(shown.clone())).unwrap();
        eventually(|| receiver.stats().overall.pictures > 8 && read_back(&shown).to_rgba() == picture.to_rgba());
        assert!(receiver.stats().latency_ms.is_some_and(|latency| latency.p90 > 0.0));
        assert_eq!(sender.stats().outputs[0].route, route);
    }
}

#[test]
fn frames_come_in_order_with_either_timing_and_with_or_without_a_refresh() {
    let name = unique("order");
    let sender = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    sender.add(Output::share(&name, Transport::Auto)).unwrap();
    for (timing, refresh) in
        [(Timing::Cadence, None), (Timing::Cadence, Some(framefan::Rate::DEFAULT)), (Timing::Latest, None)]
    {
        let (seen, pictures) = channel();
        let receiver = Engine::start(&GPU, Receiver::new(&name).unwrap().timing(timing), Settings::new()).unwrap();
        receiver
            .add(Output::callback((8, 8), move |pixels| seen.send(pixels.to_rgb()[0]).unwrap_or(())).refresh(refresh))
            .unwrap();
        let numbers: Vec<_> = (0..25).map(|_| pictures.recv_timeout(PATIENCE).unwrap()).collect();
        assert!(numbers.windows(2).all(|pair| (1..128).contains(&pair[1].wrapping_sub(pair[0]))), "{numbers:?}");
    }
}

#[test]
fn received_pictures_reach_bitmap_outputs_exactly_and_under_overlay_mapping_and_blackout() {
    let picture = checkerboard((8, 4));
    for transport in [Transport::Shm, Transport::Gpu] {
        let name = unique("bitmaps");
        let sender = Engine::start(&GPU, showing(&picture), Settings::new()).unwrap();
        sender.add(Output::share(&name, transport)).unwrap();
        let receiver = Engine::start(&GPU, Receiver::new(&name).unwrap(), Settings::new()).unwrap();
        let [plain, mirrored] = [false, true].map(|mirror| {
            let (seen, pictures) = channel();
            let output = Output::callback((8, 4), move |pixels| seen.send(pixels.to_rgb()).unwrap_or(()));
            receiver.add(output.mapping(framefan::Mapping::new().mirror(mirror))).unwrap();
            pictures
        });
        let exact = picture.to_rgb();
        let inverse = Vec::from_iter(picture.to_rgb().iter().map(|value| !value));
        eventually(|| plain.try_iter().any(|rgb| rgb == exact));
        eventually(|| mirrored.try_iter().any(|rgb| rgb == inverse));
        receiver.set_overlay(Some(painted((1, 1), |_, _| [9, 9, 9, 255]))).unwrap();
        eventually(|| plain.try_iter().any(|rgb| rgb[..3] == [9; 3] && rgb[3..] == exact[3..]));
        receiver.set_overlay(None).unwrap();
        receiver.send(framefan::Command::blackout(true)).unwrap();
        eventually(|| plain.try_iter().any(|rgb| rgb == [0; 96]));
    }
}

#[test]
fn a_thumbnail_is_half_size_until_viewers_tell_theirs_and_nothing_is_sent_to_nobody() {
    let name = unique("thumbnail");
    let sender = Engine::start(&GPU, showing(&checkerboard((400, 200))), Settings::new()).unwrap();
    sender.add(Output::share(&name, Transport::Thumbnail)).unwrap();
    let sent = || sender.stats().outputs[0].size;
    eventually(|| sender.stats().frames_rendered > 5);
    assert_eq!(sender.stats().overall.pictures, 0);

    let mut renderer = Renderer::new(&GPU, Receiver::new(&name).unwrap(), Settings::new()).unwrap();
    renderer.next_frame().unwrap();
    assert_eq!((renderer.size(), sent()), (Size::new(400, 200), Size::new(200, 100)));

    let viewer = Engine::start(&GPU, Receiver::new(&name).unwrap(), Settings::new()).unwrap();
    let output = viewer.add(Output::callback((60, 60), drop)).unwrap();
    eventually(|| viewer.stats().canvas == Size::new(60, 30));
    viewer.resize(output, (3000, 2000)).unwrap();
    eventually(|| viewer.stats().canvas == Size::new(400, 200));
}

#[test]
fn an_applications_last_texture_is_sent_though_no_frame_follows() {
    let name = unique("own loop");
    let mut fanout = Fanout::new(&GPU).unwrap();
    let own = Target::of(texture((1, 1)));
    fanout.add(Output::share(&name, Transport::Shm).route(Route::Gpu)).unwrap();
    let (seen, pictures) = channel();
    let receiver = Engine::start(&GPU, Receiver::new(&name).unwrap(), Settings::new()).unwrap();
    receiver.add(Output::callback((1, 1), move |pixels| seen.send(pixels.to_rgb()).unwrap_or(()))).unwrap();
    eventually(|| fanout.present(&own.texture).is_ok() && pictures.try_recv().is_ok());
    std::thread::sleep(Duration::from_millis(100));
    own.write(&GPU, &[1, 2, 3, 255]);
    fanout.present(&own.texture).unwrap();
    eventually(|| pictures.try_recv().is_ok_and(|rgb| rgb == [3, 2, 1]));
}

#[test]
fn names_are_checked_and_free_again_after_removal() {
    let name = unique("../name");
    let engine = Engine::start(&GPU, counting(), Settings::new()).unwrap();
    let add = |name: &str| engine.add(Output::share(name, Transport::Auto));
    let first = add(&name).unwrap();
    assert_eq!(add(&name.to_uppercase()).unwrap_err().kind(), ErrorKind::Sharing);
    engine.remove(first).unwrap();
    add(&name).unwrap();
    for bad in ["", "two\nlines", &"x".repeat(129)] {
        assert_eq!(add(bad).unwrap_err().kind(), ErrorKind::Invalid);
    }
}
