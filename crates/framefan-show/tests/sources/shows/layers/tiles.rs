use super::*;
use framefan_show::{Multiviewer, Options};

const CORNERS: [(u32, u32); 4] = [(16, 8), (48, 8), (16, 24), (48, 24)];

#[test]
fn sources_are_tiled_paged_and_enlarged() {
    let colours = ["#ff0000", "#00ff00", "#0000ff", "#ffffff", "#000000"].map(|colour| format!("color:{colour}"));
    let tiles = Multiviewer::new(colours).grid("2x2".parse().ok()).canvas(Size::new(64, 36));
    let mut renderer = Renderer::new(&GPU, Options::new().open_tiles(&tiles).unwrap(), tenths()).unwrap();
    assert_eq!(next(&mut renderer, CORNERS), [RED, GREEN, BLUE, WHITE]);
    renderer.seek(Duration::from_secs(10));
    assert_eq!(next(&mut renderer, CORNERS), [[0, 0, 0, 255], CLEAR, CLEAR, CLEAR]);
    for (tile, colour) in [("3", BLUE), ("color:#00FF00", GREEN)] {
        renderer.send(Command::focus(Some(tile))).unwrap();
        assert_eq!(next(&mut renderer, CORNERS), [colour; 4]);
    }
    renderer.send(Command::focus(None)).unwrap();
    renderer.seek(Duration::from_secs(20));
    assert_eq!(next(&mut renderer, CORNERS), [RED, GREEN, BLUE, WHITE]);
    assert!(renderer.send(Command::focus(Some("6"))).is_err());
    assert!(
        Options::new()
            .open_tiles(&Multiviewer::new(["clock", "gone.mp4"]))
            .unwrap_err()
            .to_string()
            .contains("gone.mp4")
    );
}

#[test]
fn an_enlarged_tile_takes_its_second_source_and_stays_under_the_layers_above_the_grid() {
    let folder = ShowFolder::new();
    let mut renderer = folder.play_second(
        "[clips.a]
         grid = '2x2'
         layers = [{ source = 'red.png' }, { name = 'gate', source = 'blue.png', focus_source = 'white.png' },
                   { source = 'color:#00ff00', rect = [0, 16, 32, 16] }]",
    );
    assert_eq!(next(&mut renderer, CORNERS), [RED, BLUE, GREEN, CLEAR]);
    renderer.send(Command::focus(Some("Gate"))).unwrap();
    assert_eq!(next(&mut renderer, CORNERS), [WHITE, WHITE, GREEN, WHITE]);
    assert_eq!(value(&renderer, "focus"), [2.0]);
}

#[test]
fn a_tile_that_fails_says_so_with_the_time_since_or_shows_its_fallback() {
    let folder = ShowFolder::new();
    let layers = "[{ source = 'red.png' }, { source = 'gone.png' }, { source = 'lost.png', fallback = 'blue.png' }]";
    let show = folder.write(
        "show.toml",
        &format!("version = 2\ncanvas = '640x320'\nclips.a = {{ grid = '2x2', layers = {layers} }}"),
    );
    let mut renderer = renderer(show, Settings::new().fps(Rate::new(1, 1)));
    let [first, second] = [(); 2].map(|()| renderer.next_frame().unwrap());
    assert_eq!([pixel(&first, 160, 80), pixel(&first, 160, 240)], [RED, BLUE]);
    let is_amber = |pixel: &[u8; 4]| matches!(pixel, [250..=255, 180..=200, 40..=70, 255]);
    assert!(first.to_rgba().as_chunks().0.iter().filter(|pixel| is_amber(pixel)).count() > 50);
    assert!(first.to_rgba() != second.to_rgba(), "the time goes on");
    let state = renderer.state();
    assert_eq!(Vec::from_iter(state.health.problems().map(|entry| &entry.name)), ["gone.png", "lost.png"]);
}

#[test]
fn a_mistyped_address_leaves_its_password_out_of_the_tiles_name() {
    let folder = ShowFolder::new();
    let mut renderer =
        folder.play_second("clips.a = { grid = 'auto', layers = [{ source = 'rtsp:/admin:hunter2@127.0.0.1' }] }");
    renderer.next_frame().unwrap();
    let state = format!("{:?}", renderer.state());
    assert!(state.contains("127.0.0.1") && !state.contains("hunter2"), "{state}");
}
