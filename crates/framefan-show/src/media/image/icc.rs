use image::RgbaImage;
use moxcms::{ColorProfile, DataColorSpace, Layout, RenderingIntent, Transform8BitExecutor, TransformOptions};
use std::sync::Arc;

/// The way from an image's ICC profile to sRGB.
#[derive(Clone)]
pub(super) struct Profile {
    transform: Arc<Transform8BitExecutor>,
    is_grey: bool,
}

impl Profile {
    /// `None` for one that changes nothing, so that an sRGB image stays exact, and for one that cannot be used.
    pub(super) fn read(bytes: Option<Vec<u8>>) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(&bytes?).ok()?;
        let layout = match profile.color_space {
            DataColorSpace::Rgb => Layout::Rgba,
            DataColorSpace::Gray => Layout::GrayAlpha,
            _ => return None,
        };
        let options =
            TransformOptions { rendering_intent: RenderingIntent::RelativeColorimetric, ..Default::default() };
        let transform = profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgba, options).ok()?;
        Some(Self { transform, is_grey: layout == Layout::GrayAlpha }).filter(Self::changes_colours)
    }

    fn changes_colours(&self) -> bool {
        let level = |digit: u32| (digit % 6 * 51) as u8;
        let colour = |x| {
            if self.is_grey { [x as u8, x as u8, x as u8, 255] } else { [level(x), level(x / 6), level(x / 36), 255] }
        };
        let before = RgbaImage::from_fn(216, 1, |x, _| colour(x).into());
        let mut after = before.clone();
        self.to_srgb(&mut after);
        before.iter().zip(after.iter()).any(|(a, b)| a.abs_diff(*b) > 2)
    }

    pub(super) fn to_srgb(&self, image: &mut RgbaImage) {
        let mut stored = Vec::new();
        let row_bytes = image.width() as usize * 4;
        for row in image.chunks_exact_mut(row_bytes) {
            stored.clear();
            match self.is_grey {
                true => stored.extend(row.as_chunks().0.iter().flat_map(|&[grey, _, _, alpha]| [grey, alpha])),
                false => stored.extend_from_slice(row),
            }
            self.transform.transform(&stored, row).ok();
        }
    }
}
