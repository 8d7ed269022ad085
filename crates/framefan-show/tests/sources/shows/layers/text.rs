use super::*;

/// In the bundled font unless it names another, on a canvas of 200x100.
fn text(folder: &ShowFolder, keys: &str) -> Renderer {
    let font = if keys.contains("font") { "" } else { "font = 'monospace'," };
    let show = format!(
        "version = 2\ncanvas = '200x100'\nstate.who = 'Ann'\nclips.a.layers = [{{ name = 't', {font} {keys} }}]"
    );
    renderer(folder.write("show.toml", &show), tenths())
}

fn picture(keys: &str) -> Vec<u8> {
    text(&ShowFolder::new(), keys).next_frame().unwrap().to_rgba()
}

/// Left, top, right and bottom, of the pixels that pass.
fn bounds(picture: &[u8], passes: impl Fn([u8; 4]) -> bool) -> [usize; 4] {
    let places = || {
        picture
            .as_chunks()
            .0
            .iter()
            .enumerate()
            .filter(|(_, pixel)| passes(**pixel))
            .map(|(at, _)| (at % 200, at / 200))
    };
    let [across, down]: [Vec<_>; 2] = [places().map(|(x, _)| x).collect(), places().map(|(_, y)| y).collect()];
    [across.iter().min(), down.iter().min(), across.iter().max(), down.iter().max()]
        .map(|edge| *edge.expect("no such pixel"))
}

fn inked(keys: &str) -> [usize; 4] {
    bounds(&picture(keys), |pixel| pixel[3] > 0)
}

#[test]
fn text_is_aligned_wrapped_and_shrunk_within_its_rect() {
    let [left, top, right, bottom] = inked("text = 'HH', size = 20");
    assert!(
        (left + right).abs_diff(199) <= 2 && (top + bottom).abs_diff(99) <= 4 && (18..24).contains(&(right - left))
    );
    assert!(matches!(inked("text = 'HH', size = 20, align = 'left', valign = 'top'"), [..4, ..8, ..25, ..25]));
    assert!(matches!(
        inked("text = 'HH', size = 20, align = 'Right', valign = 'bottom'"),
        [175..200, 75..100, 196..200, 92..100]
    ));
    let long = "text = 'HHHH HHHH HHHH HHHH HHHH', size = 20";
    assert!(matches!(inked(long), [_, ..35, _, 65..100]), "two lines");
    assert!(
        matches!(inked(&format!("{long}, wrap = false")), [..4, 40..50, 190..200, ..60]),
        "one line that is cut off"
    );
    let [left, top, right, bottom] = inked(&format!("{long}, wrap = false, shrink = true"));
    assert!(left < 6 && (192..199).contains(&right) && bottom - top < 12);
}

#[test]
fn text_has_its_colour_outline_and_box() {
    let keys = "text = 'H', size = 60, color = '#ff0000', outline = 3, outline_colour = '#00ff00', background = '#0000ff', padding = 5";
    let drawn = picture(keys);
    let [letter, outline, backing] = [RED, GREEN, BLUE].map(|colour| bounds(&drawn, |pixel| pixel == colour));
    assert!((0..4).all(|edge| (2..=4).contains(&letter[edge].abs_diff(outline[edge]))), "{letter:?} {outline:?}");
    assert_eq!((backing[2] + 1 - backing[0], drawn[3]), (36 + 2 * (3 + 5), 0));
    let boxed = picture(&format!("{keys}, rect = [10, 5, 180, 90]"));
    assert_eq!(bounds(&boxed, |pixel| pixel == BLUE), [10, 5, 189, 94]);
}

#[test]
fn templates_take_the_calendar_and_state_and_what_is_typed_stays_text() {
    let folder = ShowFolder::new();
    let mut live = text(&folder, "text = '{who} {clock}', size = 12");
    let mut shows = |command: Option<Command>, written: &str| {
        command.into_iter().for_each(|command| live.send(command).unwrap());
        assert!(
            live.next_frame().unwrap().to_rgba() == picture(&format!("text = '{written}', size = 12")),
            "{written}"
        );
    };
    shows(None, "Ann 12:00:00");
    shows(Some(Command::set("who", "{date}")), "{{date}} 12:00:00");
    shows(Some(Command::set("t.text", "{who}")), "{{who}}");
    assert!(live.send(Command::set("who", "幕".repeat(10_001))).unwrap_err().to_string().contains("limit of 10000"));
    live.send(Command::set("t.text", "幕".repeat(10_000))).unwrap();
    live.next_frame().unwrap();
    assert_eq!(live.state().health.problems().count(), 0);
}

#[test]
fn a_text_file_may_have_a_byte_order_mark_and_crlf() {
    let folder = ShowFolder::new();
    folder.write("新闻 1.txt", "\u{feff}one {who}\r\ntwo\r\n");
    let drawn = text(&folder, "text_file = '新闻 1.txt', size = 20").next_frame().unwrap().to_rgba();
    assert!(drawn == picture("text = \"one {{who}}\\ntwo\", size = 20"));
}

/// It needs fonts for all three, which `scripts/test` installs.
#[test]
fn chinese_arabic_and_emoji_come_from_the_systems_fonts() {
    let of = |text: &str| picture(&format!("text = '{text}', size = 40, font = 'sans-serif'"));
    assert!(of("幕") != of("门"), "both are the box for a missing letter");
    let width = |text: &str| {
        let [left, _, right, _] = bounds(&of(text), |pixel| pixel[3] > 0);
        right - left
    };
    assert!(width("ببب") + 20 < width("ب\u{200c}ب\u{200c}ب"), "Arabic letters join");
    let [left, _, right, _] = bounds(&of("🍎"), |[red, green, _, alpha]| alpha == 255 && red > 180 && green < 90);
    assert!(right - left > 25);
}

#[test]
fn a_ticker_moves_by_equal_parts_of_a_pixel_in_either_direction() {
    for speed in [13.0, -13.0] {
        let folder = ShowFolder::new();
        let mut ticker = text(&folder, &format!("text = '|', size = 80, scroll = {speed}"));
        // Across the place where one picture of its strip gives way to the next.
        ticker.seek(Duration::from_millis(4300));
        let centre = |_| {
            let frame = ticker.next_frame().unwrap().to_rgba();
            let row = frame.as_chunks::<4>().0[50 * 200..][..200].iter().map(|pixel| f64::from(pixel[3]));
            row.clone().zip(0..).map(|(ink, x)| ink * f64::from(x)).sum::<f64>() / row.sum::<f64>()
        };
        let centres: Vec<_> = (0..12).map(centre).collect();
        assert!(centres.windows(2).all(|pair| (pair[0] - pair[1] - speed / 10.0).abs() < 0.05), "{centres:?}");
    }
}
