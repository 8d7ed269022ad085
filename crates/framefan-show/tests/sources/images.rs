use super::video::ffmpeg;
use super::*;
use framefan::Size;
use image::{ImageEncoder, ImageFormat, RgbImage, RgbaImage};

#[test]
fn png_and_webp_keep_colour_and_alpha_whatever_they_are_called() {
    let folder = folder();
    let colours = [[200, 100, 50, 255], [200, 100, 50, 128], [0, 0, 0, 0]];
    for (name, format) in [("a.PNG", ImageFormat::Png), ("b.webp", ImageFormat::WebP), ("png.jpg", ImageFormat::Png)] {
        let path = folder.path().join(name);
        RgbaImage::from_fn(3, 1, |x, _| colours[x as usize].into()).save_with_format(&path, format).unwrap();
        let picture = first_frame(&path);
        assert_eq!(pixel(&picture, 0, 0), colours[0]);
        assert_near(pixel(&picture, 1, 0), colours[1], 1, name);
        assert_eq!(pixel(&picture, 2, 0), colours[2]);
    }
}

#[test]
fn a_photo_is_turned_as_its_exif_says() {
    let folder = folder();
    let mut jpeg = Vec::new();
    let turn_right = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(turn_right.to_vec()).unwrap();
    encoder.encode_image(&RgbImage::from_fn(64, 32, |x, _| [if x < 32 { 255 } else { 0 }; 3].into())).unwrap();
    std::fs::write(folder.path().join("photo.jpg"), jpeg).unwrap();
    let picture = first_frame(folder.path().join("photo.jpg"));
    assert_eq!(picture.size(), Size::new(32, 64));
    assert_near([pixel(&picture, 16, 8)[0], pixel(&picture, 16, 56)[0]], [255, 0], 3, "the left is on top");
}

#[test]
fn files_that_cannot_be_played_say_why() {
    let folder = folder();
    let holding = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        refusal(folder.path().join(name))
    };
    assert!(refusal(folder.path().join("missing.mp4")).contains("no such file"));
    assert!(holding("empty.png", b"").contains("empty"));
    assert!(holding("notes.txt", "some notes\n".repeat(900).as_bytes()).contains("not a video or image"));
    for name in ["cut.png", "cut.jpg", "cut.webp"] {
        RgbImage::from_fn(99, 99, |x, y| [(x * y) as u8; 3].into()).save(folder.path().join(name)).unwrap();
        let whole = std::fs::read(folder.path().join(name)).unwrap();
        assert!(holding(name, &whole[..whole.len() / 2]).contains("cut off"), "{name}");
    }
    RgbImage::new(16_385, 1).save(folder.path().join("wide.png")).unwrap();
    assert!(refusal(folder.path().join("wide.png")).contains("16384"));
}

#[test]
fn other_formats_show_their_colour_also_with_a_percent_sign_in_their_name() {
    let folder = folder();
    let orange = RgbImage::from_pixel(64, 48, [0xd0, 0x60, 0x20].into());
    let light = image::Rgb32FImage::from_pixel(64, 48, [0.6308, 0.117, 0.01444].into());
    light.save(folder.path().join("50%d.exr")).unwrap();
    ["50%d.bmp", "50%d.tif", "50%d.gif", "orange.png"]
        .iter()
        .for_each(|name| orange.save(folder.path().join(name)).unwrap());
    for (name, options) in [("tga", ""), ("avif", " -cpu-used 8 -pix_fmt yuv444p -colorspace smpte170m")] {
        let made = ffmpeg(folder.path(), &format!("made.{name}"), &format!("-i orange.png{options}"));
        std::fs::rename(made, folder.path().join(format!("50%d.{name}"))).unwrap();
    }
    for kind in ["exr", "bmp", "tif", "gif", "tga", "avif"] {
        let source = framefan_show::open(folder.path().join(format!("50%d.{kind}"))).unwrap();
        assert_eq!(source.info().rate, None, "{kind}");
        let picture = Renderer::new(&GPU, source, Settings::new()).unwrap().next_frame().unwrap();
        assert_near(pixel(&picture, 9, 9), [0xd0, 0x60, 0x20, 255], 2, kind);
    }
}

#[test]
fn an_icc_profile_is_obeyed_and_srgb_stays_exact() {
    let folder = folder();
    for (profile, expected, tolerance) in [
        (moxcms::ColorProfile::new_display_p3(), [218, 0, 26, 255], 1),
        (moxcms::ColorProfile::new_srgb(), [200, 40, 40, 255], 0),
    ] {
        let path = folder.path().join("tagged.png");
        let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(&path).unwrap());
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        encoder.write_image(&[200, 40, 40], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
        assert_near(pixel(&first_frame(path), 0, 0), expected, tolerance, "a red");
    }
}

#[test]
fn svg_is_sharp_at_the_size_shown_and_has_its_text() {
    let folder = folder();
    let path = folder.path().join("logo.SVG");
    let write = |content: &str| {
        std::fs::write(
            &path,
            format!("\u{feff}<svg xmlns='http://www.w3.org/2000/svg' width='10' height='10'>\r\n{content}</svg>"),
        )
        .unwrap()
    };
    let large = || renderer(&path, Settings::new().canvas(Size::new(200, 200))).next_frame().unwrap();
    write("<rect width='4.25' height='10' fill='#f00'/>");
    assert_eq!([pixel(&large(), 84, 99), pixel(&large(), 85, 99)], [[255, 0, 0, 255], [0; 4]]);
    write("<text y='9' font-size='9' font-family='No such font' fill='#fff'>H</text>");
    assert!(large().to_rgb().contains(&255));
    write("<rect");
    assert!(refusal(&path).contains("not SVG"));
}

/// It needs `heif-enc`. With an FFmpeg before 7.1, the refusal is what is checked.
#[test]
fn heic_shows_with_its_alpha_or_names_an_ffmpeg_that_reads_it() {
    let folder = folder();
    RgbaImage::from_pixel(64, 64, [0xd0, 0x60, 0x20, 128].into()).save(folder.path().join("half.png")).unwrap();
    let run = |line: &str| {
        let mut words = line.split(' ');
        std::process::Command::new(words.next().unwrap()).args(words).current_dir(folder.path()).output().unwrap()
    };
    assert!(run("heif-enc half.png -q 95 -o photo.HEIC").status.success());
    let path = folder.path().join("photo.HEIC");
    if String::from_utf8_lossy(&run("ffprobe -h").stdout).contains("show_stream_groups") {
        assert_near(pixel(&first_frame(path), 9, 9), [0xd0, 0x60, 0x20, 128], 3, "HEIC");
    } else {
        assert!(refusal(path).contains("Install FFmpeg 7.1"));
    }
}
