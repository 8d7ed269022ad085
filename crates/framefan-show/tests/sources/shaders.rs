use super::*;
use framefan::Size;
use framefan_show::Options;
use std::time::Duration;

/// Writes `files`, and gives frame `number` of the first at 8x4.
fn try_draw(files: &[(&str, &str)], settings: &[(&str, &str)], number: usize) -> Result<Pixels, String> {
    let folder = folder();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let quarters = image::RgbaImage::from_fn(8, 4, |x, y| {
        [if x < 4 { 200 } else { 0 }, if y < 2 { 100 } else { 0 }, 7, 255].into()
    });
    quarters.save(folder.path().join("q.png")).unwrap();
    let set = |options: Options, &(name, value): &(&str, &str)| match value {
        "q.png" => options.set(name, folder.path().join(value)),
        _ => options.set(name, value),
    };
    let source = settings
        .iter()
        .fold(Options::new(), set)
        .open(folder.path().join(files[0].0))
        .map_err(|error| error.to_string())?;
    let mut renderer = Renderer::new(&GPU, source, Settings::new().canvas(Size::new(8, 4))).unwrap();
    Ok(std::iter::repeat_with(|| renderer.next_frame().unwrap()).nth(number).unwrap())
}

/// The top left and the bottom right pixel.
#[track_caller]
pub(crate) fn assert_corners(files: &[(&str, &str)], settings: &[(&str, &str)], number: usize, expected: [[u8; 4]; 2]) {
    let picture = try_draw(files, settings, number).unwrap_or_else(|error| panic!("{error}"));
    assert_near(pixel(&picture, 0, 0), expected[0], 1, files[0].1);
    assert_near(pixel(&picture, 7, 3), expected[1], 1, files[0].1);
}

const QUARTERS: [[u8; 4]; 2] = [[200, 100, 7, 255], [0, 0, 7, 255]];

#[test]
fn shadertoy_has_its_origin_below_no_gamma_and_no_alpha() {
    let code = "\u{feff}// 注释\r\nvoid mainImage(out vec4 c, in vec2 p) {\r\n c = vec4(p / iResolution.xy, dFdy(p.y) * .5, 0.); }";
    assert_corners(&[("A.FRAG", code)], &[], 0, [[16, 223, 128, 255], [239, 32, 128, 255]]);
}

#[test]
fn channels_are_upright_encoded_and_repeat_unless_told_otherwise() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel2, p / iChannelResolution[2].xy + 1.); }";
    assert_corners(&[("a.glsl", code)], &[("iChannel2", "q.png")], 0, QUARTERS);
    assert_corners(&[("a.glsl", &format!("#iChannel2 \"q.png\" clamp\n{code}"))], &[], 0, [[0, 100, 7, 255]; 2]);
    let blurred = "void mainImage(out vec4 c, vec2 p) { c = textureLod(iChannel0, vec2(0), 9.); }";
    assert_corners(&[("a.glsl", blurred)], &[("ichannel0", "q.png")], 0, [[100, 50, 7, 255]; 2]);
}

#[test]
fn buffers_feed_back_in_floats_and_run_in_order() {
    let files = [
        ("Image.glsl", "void mainImage(out vec4 c, vec2 p) { c = AT(iChannel1) / 255.; }"),
        ("common.glsl", "#define AT(channel) texelFetch(channel, ivec2(p), 0)"),
        (
            "Buffer A.glsl",
            "void mainImage(out vec4 c, vec2 p) { c = AT(iChannel0) + vec4(1000, p.y - .5, 0, 0); c.z = float(iFrame); }",
        ),
        (
            "buffer-b.glsl",
            "#iChannel3 \"Buffer A\"\nvoid mainImage(out vec4 c, vec2 p) { c = AT(iChannel3) * vec4(.01, 10, 9, 0); }",
        ),
    ];
    assert_corners(&files, &[], 4, [[50, 150, 36, 255], [50, 0, 36, 255]]);
}

#[test]
fn isf_inputs_of_every_type_have_defaults_and_can_be_set() {
    let code = r#"/*{ "INPUTS": [
        {"NAME": "f", "TYPE": "float", "DEFAULT": 0.2}, {"NAME": "b", "TYPE": "bool", "DEFAULT": 1}, {"NAME": "e", "TYPE": "event"},
        {"NAME": "m", "TYPE": "long", "VALUES": [3, 9], "LABELS": ["Low", "High"]}, {"NAME": "p", "TYPE": "point2D", "DEFAULT": [0, 0.4]},
        {"NAME": "c", "TYPE": "color"}, {"NAME": "wave", "TYPE": "audio"}, {"NAME": "fft", "TYPE": "audioFFT"} ] }*/
        void main() { gl_FragColor = c + vec4(f + IMG_THIS_PIXEL(fft).r, b && !e ? p.y : IMG_THIS_PIXEL(wave).r, float(m) / 255., 0); }"#;
    assert_corners(&[("a.fs", code)], &[], 0, [[51, 102, 3, 255]; 2]);
    assert_corners(
        &[("a.fs", code)],
        &[("f", "0"), ("b", "off"), ("m", "high"), ("c", "#ff000080")],
        0,
        [[255, 128, 9, 128]; 2],
    );
    assert!(try_draw(&[("a.fs", code)], &[("g", "1")], 0).unwrap_err().contains("it has f, b, e, m, p, c"));
    assert!(try_draw(&[("a.fs", code)], &[("m", "1.5")], 0).unwrap_err().contains("one of Low, High"));
}

#[test]
fn isf_reads_images_every_way_and_the_test_card_when_unfed() {
    let header =
        r#"/*{ "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}], "IMPORTED": {"own": {"PATH": "q.png"}} }*/"#;
    let filter = |read: &str| format!("{header} void main() {{ gl_FragColor = {read}; }}");
    for read in [
        "IMG_THIS_PIXEL(inputImage)",
        "IMG_THIS_NORM_PIXEL(own)",
        "IMG_PIXEL(own, gl_FragCoord.xy)",
        "IMG_NORM_PIXEL(inputImage, vv_FragNormCoord * IMG_SIZE(own) / RENDERSIZE)",
    ] {
        assert_corners(&[("a.fs", &filter(read))], &[("inputImage", "q.png")], 0, QUARTERS);
    }
    let card = renderer("testcard", Settings::new().canvas(Size::new(8, 4))).next_frame().unwrap();
    assert_corners(
        &[("a.fs", &filter("IMG_THIS_PIXEL(inputImage)"))],
        &[],
        0,
        [pixel(&card, 0, 0), pixel(&card, 7, 3)],
    );
}

#[test]
fn isf_passes_have_sized_persistent_float_buffers_in_both_versions() {
    let code = "void main() { gl_FragColor = PASSINDEX == 0 ? IMG_THIS_PIXEL(sum) + 100. : vec4(IMG_THIS_PIXEL(sum).r / 10., IMG_SIZE(sum), 255) / 255.; }";
    let input = r#""INPUTS": [{"NAME": "k", "TYPE": "float", "DEFAULT": 3}]"#;
    let sides = r#""WIDTH": "max(floor($WIDTH / $k), 1.0)", "HEIGHT": 5, "FLOAT": true"#;
    for header in [
        format!(r#""PASSES": [{{"TARGET": "sum", "PERSISTENT": true, {sides}}}, {{}}]"#),
        format!(
            r#""PERSISTENT_BUFFERS": {{"sum": {{{sides}}}}}, "PASSES": [{{"TARGET": "sum"}}, {{"TARGET": "shown"}}]"#
        ),
    ] {
        assert_corners(&[("a.fs", &format!("/*{{ {input}, {header} }}*/ {code}"))], &[], 2, [[30, 2, 5, 255]; 2]);
    }
}

#[test]
fn an_isf_vertex_shader_passes_arrays_and_matrices_and_moves_the_picture() {
    let vertex = "varying vec2 a[2]; out mat2 m; void main() { isf_vertShaderInit(); a[1] = isf_FragNormCoord; m = mat2(.2); gl_Position.y += 1.; }";
    let fragment = "/*{}*/ in mat2 m; varying vec2 a[2]; void main() { gl_FragColor = vec4(a[1], m[1][1], 1); }";
    assert_corners(&[("a.fs", fragment), ("a.vs", vertex)], &[], 0, [[16, 96, 51, 255], [0; 4]]);
}

#[test]
fn a_transition_goes_from_one_source_to_the_other() {
    let code = "uniform vec3 tint /* = vec3(0.0, 0.0, 1.0) */; uniform bool on; // = true\n
        vec4 transition(vec2 uv) { return progress < .5 && on && ratio == 2. ? getFromColor(uv) : vec4(tint, 1); }";
    assert_corners(&[("a.glsl", code)], &[("from", "q.png"), ("to", "clock")], 0, QUARTERS);
    assert_corners(&[("a.glsl", code)], &[("from", "q.png"), ("progress", "1")], 0, [[0, 0, 255, 255]; 2]);
    assert_corners(&[("a.glsl", code)], &[("from", "q.png")], 100, [[0, 0, 255, 255]; 2]);
}

#[test]
fn an_input_may_be_a_video_a_scene_or_another_shader_but_not_the_shader_itself() {
    let passing = |input: &str| {
        format!(
            "#iChannel0 \"{input}\"\nvoid mainImage(out vec4 c, vec2 p) {{ c = texture(iChannel0, p / iResolution.xy); }}"
        )
    };
    assert_corners(
        &[("a.glsl", &passing("b.glsl")), ("b.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(.2); }")],
        &[],
        0,
        [[51, 51, 51, 255]; 2],
    );
    assert!(try_draw(&[("a.glsl", &passing("testcard"))], &[], 0).unwrap().to_rgb().iter().any(|&value| value > 50));
    assert!(try_draw(&[("a.glsl", &passing("a.glsl"))], &[], 0).unwrap_err().contains("does one name itself?"));

    let folder = folder();
    video::ffmpeg(folder.path(), "a clip.mkv", &format!("-f lavfi -i {} -frames 9 -c:v ffv1", video::COUNTING));
    std::fs::write(folder.path().join("a.glsl"), passing("a clip.mkv")).unwrap();
    let settings = Settings::new().canvas(Size::new(8, 8)).fps(framefan::Rate::new(25, 1));
    assert_eq!(video::numbers(&mut renderer(folder.path().join("a.glsl"), settings), 4), [0, 1, 2, 3]);
}

#[test]
fn a_transition_keeps_the_colour_of_what_is_half_transparent() {
    let folder = folder();
    for (name, colour) in [("half.png", [255, 255, 255, 128]), ("clear.png", [0; 4])] {
        image::RgbaImage::from_pixel(8, 8, colour.into()).save(folder.path().join(name)).unwrap();
    }
    let path = folder.path().join("mix.glsl");
    std::fs::write(&path, "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }")
        .unwrap();
    let options = Options::new()
        .set("from", folder.path().join("half.png"))
        .set("to", folder.path().join("clear.png"))
        .set("progress", "0.5");
    let picture = Renderer::new(&GPU, options.open(path).unwrap(), Settings::new()).unwrap().next_frame().unwrap();
    assert_near(pixel(&picture, 4, 4), [255, 255, 255, 64], 2, "half way to nothing");
}

#[test]
fn wgsl_has_parameters_images_and_linear_light() {
    let code = "//@param gain: f32 = 1\n//@param lift: vec3f = 0\n//@image photo
        @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(textureSample(photo, bilinear, uv).rgb * frame.gain + frame.lift * frame.size.x / 8.0, 1.0); }";
    assert_corners(&[("a.wgsl", code)], &[("photo", "q.png")], 0, QUARTERS);
    assert_corners(&[("a.wgsl", code)], &[("gain", "0"), ("lift", "0.5,1,0")], 0, [[188, 255, 0, 255]; 2]);
}

#[test]
fn each_field_of_a_wgsl_frame_has_its_own_value_in_any_function() {
    let code = "//@param steps: vec2<i32> = -3, 7\n//@param gain = 0.25
        fn is_right() -> bool {
            return all(frame.size == vec2f(8, 4)) && frame.number == 3u && abs(frame.time - 0.05) < 1e-5
                && abs(frame.delta * 60.0 - 1.0) < 1e-4 && abs(frame.rate - 60.0) < 1e-2 && all(frame.mouse == vec4f(0))
                && frame.date.x >= 1970.0 && all(frame.steps == vec2i(-3, 7)) && frame.gain == 0.25;
        }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(0, f32(is_right()), 0, 1); }";
    assert_corners(&[("a.wgsl", code)], &[], 3, [[0, 255, 0, 255]; 2]);
}

#[test]
fn time_runs_on_unless_a_period_is_asked_for_and_then_steps_finely_after_a_week() {
    let folder = folder();
    let from = |head: &str, value: &str, seconds| {
        let code = format!("{head}\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({value}); }}");
        std::fs::write(folder.path().join("a.glsl"), code).unwrap();
        let mut renderer = renderer(folder.path().join("a.glsl"), Settings::new().canvas(Size::new(1, 1)));
        renderer.seek(Duration::from_secs_f64(seconds));
        [(); 5].map(|()| pixel(&renderer.next_frame().unwrap(), 0, 0)[0])
    };
    assert_near(from("", "iTime - 7099.5", 7099.95), [115, 119, 123, 128, 132], 1, "no period");
    assert_near(from("// @period 7100\r", "fract(iTime)", 7.0 * 86_400.0), [0, 4, 8, 13, 17], 1, "a week on");
    assert!(
        try_draw(&[("a.wgsl", "\n//@period 0\n@fragment fn f() -> @location(0) vec4f { return vec4f(); }")], &[], 0)
            .unwrap_err()
            .contains("a.wgsl:2:1: write it in seconds")
    );
}

#[test]
fn errors_name_the_users_file_line_and_column() {
    let main = "void mainImage(out vec4 c, vec2 p) {}";
    let bomb = format!("#define D(x) x x\n{}1{}\n{main}", "D(".repeat(60), ")".repeat(60));
    let [deep, long] = [format!("{}1.{}", "(".repeat(9000), ")".repeat(9000)), "1.+".repeat(50_000) + "1."]
        .map(|value| format!("float f = {value}; {main}"));
    for (files, words) in [
        (
            &[("a.glsl", "#define X 1\r\nvoid mainImage(out vec4 c, vec2 p) {\r\n  /* 注 */ c = vec4(oops);\r\n}")][..],
            "a.glsl:3:20: Unknown variable: oops",
        ),
        (&[("Image.glsl", main), ("Common.glsl", "\nfloat f() { return 1. }")], "Common.glsl:2:"),
        (&[("a.glsl", "void mainImage(out vec4 c, vec2 p) {\n c = vec4(1）; }")], "a.glsl:2:12: '）' cannot"),
        (&[("a.glsl", "#iChannel0 \"gone.png\"\nvoid mainImage(out vec4 c, vec2 p) {}")], "a.glsl:1:1: cannot play"),
        (&[("a.fs", "/*{\n \"INPUTS\": [,] }*/ void main() {}")], "a.fs:2:13: the JSON"),
        (
            &[("a.fs", "/*{\n\"INPUTS\": [{\"NAME\": \"x\", \"TYPE\": \"cube\"}] }*/ void main() {}")],
            "a.fs:2:21: 'cube' is not a TYPE",
        ),
        (&[("a.fs", "/*{}*/ void main() {}"), ("a.vs", "void main() {\n nope(); }")], "a.vs:2:2:"),
        (&[("a.wgsl", "\n@fragment fn f() -> @location(0) vec4f { return nope; }")], "a.wgsl:2:49:"),
        (&[("a.glsl", "hello")], "no mainImage"),
        (&[("a.glsl", "v\0o\0i\0d\0")], "UTF-8"),
        (&[("a.glsl", &bomb)], "past the limit"),
        (&[("a.glsl", &deep)], "past the limit"),
        (&[("a.glsl", &long)], "past the limit"),
    ] {
        let message = try_draw(files, &[], 0).unwrap_err();
        assert!(message.contains(words), "{words}: {message}");
    }
}

#[test]
fn the_examples_draw_and_no_cut_through_one_makes_the_compiler_panic() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shaders");
    let folder = folder();
    for name in ["aurora.wgsl", "halftone.fs", "shutters.glsl", "trails/Image.glsl"] {
        let picture =
            renderer(examples.join(name), Settings::new().canvas(Size::new(160, 90))).next_frame().unwrap().to_rgb();
        assert!(picture.iter().collect::<std::collections::HashSet<_>>().len() > 50, "{name}");
        let text = std::fs::read(examples.join(name)).unwrap();
        let path = folder.path().join(name.replace('/', "-"));
        for start in (0..text.len() - 9).step_by(23) {
            std::fs::write(&path, [&text[..start], &text[start + start % 9 + 1..]].concat()).unwrap();
            let outcome = framefan_show::check(&path);
            assert!(
                !outcome.as_ref().is_err_and(|error| error.to_string().contains("compiler failed")),
                "{name} at {start}: {outcome:?}"
            );
        }
    }
}
