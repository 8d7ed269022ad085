use super::{Painter, digits::Digits, phase};
use framefan::{Frame, Gpu, Result, Source, SourceInfo};
use std::time::Duration;

/// A grid, colour bars, a grey ramp, one-pixel checks and the frame number, exact at any size.
pub(crate) struct Testcard;

pub(crate) struct Resources {
    card: Painter,
    digits: Digits,
}

impl Source for Testcard {
    type Resources = Resources;

    fn info(&self) -> SourceInfo {
        SourceInfo::new((1920, 1080))
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Resources> {
        let card = Painter::new(gpu, "testcard", include_str!("testcard.wgsl"), ["cover", "paint"]);
        Ok(Resources { card, digits: Digits::new(gpu) })
    }

    fn draw(&self, resources: &mut Resources, frame: &mut Frame<'_>) -> Result<()> {
        let (gpu, size, text) = (frame.gpu(), frame.size(), format!("{:06}", frame.number()));
        let input = [size.width as f32, size.height as f32, phase(frame.time(), Duration::from_secs(4)), 0.0];
        let mut pass = frame.pass();
        resources.card.draw(gpu, &mut pass, input, 3);
        resources.digits.draw(gpu, &mut pass, size, &text, (size.height as f32 / 18.0).min(size.width as f32 / 32.0));
        Ok(())
    }
}
