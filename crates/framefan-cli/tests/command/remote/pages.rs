use super::*;
use framefan::Settings;
use framefan_web::Remote;

const BGRA: [u8; 4] = [200, 100, 0, 255];

#[test]
fn frames_are_raw_on_this_machine_and_compressed_on_request() {
    let served = Served::start();
    assert_eq!(served.client.page("stream", 128, 72).frame(), BGRA.repeat(128 * 72));
    let picture = image::load_from_memory(&served.client.page("stream?format=jpeg", 128, 72).frame()).unwrap();
    assert_eq!((picture.width(), picture.height()), (128, 72));
    let is_close = |pixel: &image::Rgb<u8>| pixel.0.iter().zip([0, 100, 200]).all(|(a, b)| a.abs_diff(b) <= 3);
    assert!(picture.to_rgb8().pixels().all(is_close));
}

#[test]
fn twenty_pages_share_one_encoding_that_ends_with_the_last() {
    let served = Served::start();
    let client = &served.client;
    let mut pages: Vec<_> = (0..20).map(|_| client.page("stream?format=jpeg", 64, 36)).collect();
    for _ in 0..5 {
        pages.iter_mut().for_each(|page| drop(page.frame()));
    }
    assert_eq!((client.metric("stream_sizes"), client.metric("stream_frames_sent_total")), (1.0, 100.0));
    assert!(client.metric("stream_frames_encoded_total") <= served.record().steps.len() as f64);
    let names: Vec<_> = client.stats().outputs.into_iter().map(|output| output.name).collect();
    assert_eq!(names, Vec::from_iter((1..=20).map(|number| format!("page {number}"))));
    drop(pages);
    eventually(|| client.metric("stream_sizes") == 0.0 && client.stats().outputs.is_empty());
}

#[test]
fn statistics_count_what_a_page_says_it_showed_and_leave_the_preview_out() {
    let served = Served::start();
    let client = &served.client;
    let mut page = client.page("stream", 64, 36);
    let mut preview = client.page("stream?preview=true", 64, 36);
    let opened = Instant::now();
    for number in 0..12 {
        for page in [&mut page, &mut preview] {
            page.frame();
            if number % 3 == 0 {
                page.say(json!({ "shown": opened.elapsed().as_secs_f64() * 1000.0 }));
            }
        }
    }
    let outputs = client.stats().outputs;
    assert_eq!((outputs.len(), outputs[0].figures.pictures, outputs[0].measured), (1, 4, true));
    assert_eq!(client.metric(r#"output_pictures_total{output="page 1"}"#), 4.0);
}

#[test]
fn a_slow_page_gets_the_newest_frame() {
    let served = Served::start();
    let mut slow = served.client.page("stream", 64, 36);
    let mut quick = served.client.page("stream", 64, 36);
    assert_eq!(slow.frame()[2], 0);
    for level in [50, 60, 70] {
        served.client.command(json!({ "command": "set", "name": "level", "value": level }));
        eventually(|| quick.frame()[2] == level);
    }
    assert_eq!(slow.frame()[2], 70);
}

#[test]
fn a_page_that_stops_reading_holds_nobody_up_and_stops_costing_anything() {
    let served = Served::start();
    let client = &served.client;
    // Eight such frames are more than the sockets' buffers take.
    let mut stuck = client.page("stream", 1280, 720);
    let mut quick = client.page("stream", 64, 36);
    stuck.frame();
    stuck.say(json!({ "want": u32::MAX }));
    eventually(|| quick.frame().starts_with(&BGRA) && client.metric("stream_sizes") == 1.0);
    assert_eq!(stuck.frame().len(), 1280 * 720 * 4);
}

#[test]
fn pages_past_a_limit_are_told_which() {
    let served = Served::with(Remote::new(), Settings::new().fps("10".parse::<framefan::Rate>().unwrap()));
    let client = &served.client;
    let is_refused = |mut page: Page, words: &str| {
        let reason = page.hear("refused");
        assert!(reason.as_str().unwrap().contains(words), "{reason}");
    };
    let asking = |width, report: Value| {
        let mut page = client.page("stream", width, 36);
        page.say(report);
        page
    };
    is_refused(client.page("stream", 8193, 1), "1 to 8192");
    is_refused(client.page("draw", 0, 1), "1 to 8192");
    is_refused(asking(64, json!({ "want": -1 })), "no report");

    // Each keeps asking, since an idle page gives its size up.
    let mut pages: Vec<_> = (1..=32).map(|width| asking(width, json!({ "want": 8 }))).collect();
    pages.iter_mut().for_each(|page| drop(page.hear("shape")));
    pages.iter_mut().for_each(|page| page.say(json!({ "want": 8 })));
    is_refused(asking(33, json!({ "want": 1 })), "32 different sizes");

    pages.extend((32..128).map(|_| client.page("draw", 64, 36)));
    is_refused(client.page("draw", 64, 36), "128 pages");
}

#[test]
fn a_drawing_page_follows_parameters_and_other_sources_say_why_not() {
    let served = Served::with(Remote::new().source("clock"), Settings::new());
    let mut page = served.client.page("draw", 320, 200);
    assert_eq!(page.hear("drawing")["size"], json!({ "width": 320, "height": 180 }));
    served.client.command(json!({ "command": "set", "name": "level", "value": 3 }));
    assert_eq!(page.hear("state")["parameters"][0]["value"], json!([3.0]));

    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shaders");
    for (source, words) in [
        (PathBuf::from("testcard"), "only nebula, clock"),
        (examples.join("shutters.glsl"), "a transition"),
        (examples.join("trails/Image.glsl"), "several passes"),
    ] {
        let served = Served::with(Remote::new().source(source), Settings::new());
        let reason = served.client.page("draw", 64, 36).hear("undrawable");
        assert!(reason.as_str().unwrap().contains(words), "{reason}");
    }
}
