use crate::{Error, Rate, Result, Size};

/// How an [`Engine`](crate::Engine) or a [`Renderer`](crate::Renderer) plays its source.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) canvas: Option<Size>,
    pub(crate) fps: Option<Rate>,
}

impl Settings {
    /// The source's own size, at the display's rate.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size at which the source is drawn, in place of its own.
    pub fn canvas(mut self, size: impl Into<Option<Size>>) -> Self {
        self.canvas = size.into();
        self
    }

    /// Caps the frame rate, at 1 to 1000 frames a second.
    pub fn fps(mut self, rate: impl Into<Option<Rate>>) -> Self {
        self.fps = rate.into();
        self
    }

    /// Refuses values past their limits. Starting an engine or a renderer does this too.
    pub fn check(&self) -> Result<()> {
        self.canvas.map(|size| size.within(Size::MAX_SIDE)).transpose()?;
        match self.fps {
            Some(rate) if !(1.0..=1000.0).contains(&rate.hz()) => {
                Err(Error::invalid(format!("{} fps is out of range; the rate must be 1 to 1000", rate.hz())))
            }
            _ => Ok(()),
        }
    }
}
