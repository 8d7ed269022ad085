use super::{process::run, xvfb::Xvfb, *};

fn flat(colour: &str) -> String {
    format!("void mainImage(out vec4 c, vec2 p) {{\n    c.rgb = {colour};\n}}")
}

#[test]
fn saving_reloads_and_a_bad_save_leaves_the_last_good_version() {
    let x = Xvfb::start();
    let path = x.path().join("a.glsl");
    let shows = |colour| x.look(x.window("window 1")).get_pixel_checked(5, 5).is_some_and(|pixel| pixel.0 == colour);
    std::fs::write(&path, flat("vec3(1, 0, 0)")).unwrap();
    let show = x.framefan("show a.glsl --canvas 64x64");
    eventually(|| shows([255, 0, 0]));

    std::fs::write(&path, flat("purple")).unwrap();
    let checked = run(x.path(), "check a.glsl", 1);
    assert!(checked.starts_with("error: a.glsl:2:13: "), "{checked}");
    eventually(|| show.printed().contains(checked.lines().next().unwrap().trim_start_matches("error: ")));
    assert!(shows([255, 0, 0]));

    std::fs::remove_file(&path).unwrap();
    std::fs::write(x.path().join("draft"), flat("vec3(0, 1, 0)")).unwrap();
    std::fs::rename(x.path().join("draft"), &path).unwrap();
    eventually(|| shows([0, 255, 0]));
    assert!(run(x.path(), "check a.glsl", 0).contains("valid"));
    show.interrupt();
}

#[test]
fn the_mouse_is_in_canvas_pixels_from_below() {
    let x = Xvfb::start();
    std::fs::write(x.path().join("a.glsl"), flat("vec3(floor(iMouse.xy + .5), max(iMouse.z, 0.)) / 255.")).unwrap();
    let show = x.framefan("show a.glsl --canvas 100x100 --size 400x200");
    let (window, shows) = (x.window("window 1"), |colour| {
        x.look(x.window("window 1")).get_pixel_checked(200, 5).is_some_and(|pixel| pixel.0 == colour)
    });
    eventually(|| show.printed().contains("drawing"));
    x.run(&format!("xdotool mousemove --window {window} 120 40 mousedown 1"));
    eventually(|| shows([10, 80, 10]));
    x.run(&format!("xdotool mousemove --window {window} 200 160 sleep 0.3 mouseup 1"));
    eventually(|| shows([50, 20, 0]));
    show.interrupt();
}

#[test]
fn a_filter_takes_the_size_and_length_of_its_video() {
    let folder = folder();
    video(folder.path(), 1);
    let inputs =
        r#"{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "a", "TYPE": "audio"}, {"NAME": "b", "TYPE": "audioFFT"}"#;
    std::fs::write(
        folder.path().join("a.fs"),
        format!("/*{{\"INPUTS\": [{inputs}]}}*/ void main() {{ gl_FragColor = IMG_THIS_PIXEL(inputImage); }}"),
    )
    .unwrap();
    let printed = run(folder.path(), "render a.fs --set inputImage=clip.mp4 --out a.mp4", 0);
    assert!(printed.contains("30 frames of 640x360"), "{printed}");
    assert!(run(folder.path(), "render a.fs --set input=clip.mp4 --out a.png", 2).contains("it has inputImage"));
    assert!(run(folder.path(), "render clock --set speed=1 --out a.png", 2).contains("has no parameters"));
}
