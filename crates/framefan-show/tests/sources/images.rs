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
    assert!(refusal(folder.path()).contains("folder"));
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
