use super::{
    video::{COUNTING, ffmpeg, numbers},
    *,
};
use framefan::Rate;
use framefan_show::Options;
use image::{Delay, Frame, RgbaImage, codecs::gif::GifEncoder};
use std::time::Duration;

fn grey(number: u8) -> RgbaImage {
    RgbaImage::from_pixel(8, 8, [number * 10, number * 10, number * 10, 255].into())
}

#[test]
fn a_gif_keeps_each_frames_own_time_its_last_ones_too() {
    let folder = folder();
    let path = folder.path().join("hold.GIF");
    let frames = [(1, 100), (2, 0), (3, 500)]
        .map(|(number, millis)| Frame::from_parts(grey(number), 0, 0, Delay::from_numer_denom_ms(millis, 1)));
    GifEncoder::new(std::fs::File::create(&path).unwrap()).encode_frames(frames).unwrap();
    let mut renderer = renderer(path, Settings::new().fps(Rate::new(10, 1)));
    assert_eq!(numbers(&mut renderer, 9), [1, 2, 3, 3, 3, 3, 3, 1, 2]);
    renderer.seek(Duration::from_millis(70_600));
    assert_eq!(numbers(&mut renderer, 2), [3, 1]);
}

#[test]
fn apng_and_webp_are_animated_at_their_own_rate() {
    let folder = folder();
    for (name, options) in
        [("a.png", "-f apng -pix_fmt rgba"), ("a.webp", "-c:v libwebp_anim -lossless 1 -pix_fmt bgra")]
    {
        let mut renderer = renderer(
            ffmpeg(folder.path(), name, &format!("-f lavfi -i {COUNTING} -frames 5 {options}")),
            Settings::new(),
        );
        assert_eq!((renderer.rate().hz(), numbers(&mut renderer, 7)), (25.0, vec![0, 1, 2, 3, 4, 0, 1]), "{name}");
    }
}

#[test]
fn numbered_images_play_in_the_order_of_their_numbers() {
    let folder = folder();
    for number in [8, 9, 11, 12] {
        grey(number).save(folder.path().join(format!("Take {number}.PNG"))).unwrap();
    }
    for pattern in ["Take %d.PNG", "take %04d.png", "Take ##.png"] {
        let source = Options::new().set("fps", "12").open(folder.path().join(pattern)).unwrap();
        let mut renderer = Renderer::new(&GPU, source, Settings::new()).unwrap();
        assert_eq!((renderer.rate().hz(), numbers(&mut renderer, 5)), (12.0, vec![8, 9, 11, 12, 8]), "{pattern}");
    }
    std::fs::write(folder.path().join("Take 9.PNG"), b"junk").unwrap();
    let mut renderer = renderer(folder.path().join("Take %d.PNG"), Settings::new());
    assert!((0..3).find_map(|_| renderer.next_frame().err()).unwrap().to_string().contains("Take 9.PNG"));
    assert!(refusal(folder.path().join("Other %d.png")).contains("no such file"));
}
