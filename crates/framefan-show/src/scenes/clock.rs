use super::{Painter, digits::Digits, phase};
use framefan::{Frame, Gpu, Result, Source, SourceInfo, internal::Target, wgpu};
use std::time::Duration;

const SWEEP: Duration = Duration::from_secs(2);
/// `NIGHT` in the shader.
const NIGHT: wgpu::Color = wgpu::Color { r: 0.003, g: 0.005, b: 0.014, a: 1.0 };

/// The light scene: the show's time to 1/100 s, and a light that sweeps across.
pub(crate) struct Clock;

pub(crate) struct Resources {
    sweep: Painter,
    digits: Digits,
}

impl Source for Clock {
    type Resources = Resources;

    fn info(&self) -> SourceInfo {
        SourceInfo::new((1920, 120))
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Resources> {
        let sweep = Painter::new(gpu, "clock", include_str!("clock.wgsl"), ["place", "shine"]);
        Ok(Resources { sweep, digits: Digits::new(gpu) })
    }

    fn draw(&self, resources: &mut Resources, frame: &mut Frame<'_>) -> Result<()> {
        let (gpu, size, time, view) = (frame.gpu(), frame.size(), frame.time(), frame.view());
        let (seconds, hundredths) = (time.as_secs(), time.subsec_millis() / 10);
        let text = format!("{:02}:{:02}:{:02}.{hundredths:02}", seconds / 3600 % 100, seconds / 60 % 60, seconds % 60);
        let mut pass = Target::pass_onto(view, frame.encoder(), wgpu::LoadOp::Clear(NIGHT));
        resources.sweep.draw(gpu, &mut pass, [phase(time, SWEEP), 0.0, 0.0, 0.0], 12);
        let cell_width = (size.height as f32 * 0.6).min(size.width as f32 / 12.0);
        resources.digits.draw(gpu, &mut pass, size, &text, cell_width);
        Ok(())
    }
}
