use crate::{
    core::{Error, Rate, Result, Size},
    gpu::Gpu,
    smooth::{Smoothing, SmoothingSettings},
    sound::SoundSettings,
    source::AnySource,
};
use std::time::SystemTime;

/// How an [`Engine`](crate::Engine) or a [`Renderer`](crate::Renderer) plays its source.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) canvas: Option<Size>,
    pub(crate) fps: Option<Rate>,
    pub(crate) epoch: Option<SystemTime>,
    pub(crate) smoothing: SmoothingSettings,
    pub(super) sound: SoundSettings,
    deep_color: bool,
    pub(super) manual_reload: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            canvas: None,
            fps: None,
            epoch: None,
            sound: SoundSettings::new().mute(true),
            deep_color: false,
            manual_reload: false,
            smoothing: SmoothingSettings {
                method: Smoothing::Off,
                depth: 2,
                main_every: 1,
                quarter_candidates: false,
                blend: (128.0, 0.8),
                overlay: false,
            },
        }
    }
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

    /// Makes the show's time the wall clock's time since `epoch`, so that machines whose clocks
    /// agree show the same frame. Corrections of up to 10 s are slewed.
    pub fn epoch(self, epoch: impl Into<Option<SystemTime>>) -> Self {
        Self { epoch: epoch.into(), ..self }
    }

    /// Draws in 16-bit floats and dithers each output down to 8 bits, so that dark fades and edge blends
    /// show no bands. It does not go with smoothing.
    pub fn deep_color(self, deep_color: bool) -> Self {
        Self { deep_color, ..self }
    }

    /// Lets the main source be heard. Otherwise it is silent until a [`volume`](crate::Command::volume) command.
    pub fn sound(self, sound: SoundSettings) -> Self {
        Self { sound, ..self }
    }

    /// Keeps the saves of show files, shaders and media back until a [`reload`](crate::Command::reload).
    pub fn manual_reload(self, manual_reload: bool) -> Self {
        Self { manual_reload, ..self }
    }

    /// How frames are generated when the source has none for a refresh.
    pub fn smoothing(mut self, smoothing: Smoothing) -> Self {
        self.smoothing.method = smoothing;
        self
    }

    /// The main frames that smoothing prepares ahead, at a refresh of latency each: 1 for
    /// interactive use, and 2, the default, or 3 for displays.
    pub fn depth(mut self, depth: u32) -> Self {
        self.smoothing.depth = depth;
        self
    }

    /// Makes a [`Renderer`](crate::Renderer) draw only every so many frames in full, and generate the rest.
    pub fn main_every(mut self, main_every: u32) -> Self {
        self.smoothing.main_every = main_every;
        self
    }

    /// Starts candidates at a quarter of the canvas's width and height, in place of half.
    pub fn quarter_candidates(mut self, quarter_candidates: bool) -> Self {
        self.smoothing.quarter_candidates = quarter_candidates;
        self
    }

    /// For [`Smoothing::Blend`]: the mean difference, of 255, at which the candidate takes over
    /// (128), and the share of the last frame's weight that is retained (0.8).
    pub fn blend(mut self, threshold: f32, retained: f32) -> Self {
        self.smoothing.blend = (threshold, retained);
        self
    }

    /// Draws smoothing's inner pictures and figures over the bottom of the canvas.
    pub fn smoothing_overlay(mut self, smoothing_overlay: bool) -> Self {
        self.smoothing.overlay = smoothing_overlay;
        self
    }

    /// `gpu` as the main source is drawn on it.
    pub(super) fn device_for(&self, gpu: &Gpu, source: &AnySource) -> Result<Gpu> {
        let settings = Self { deep_color: self.deep_color || source.info().deep_color, ..self.clone() };
        settings.check().map(|()| gpu.with_depth(settings.deep_color))
    }

    /// Refuses values past their limits. Starting an engine or a renderer does this too.
    pub fn check(&self) -> Result<()> {
        self.canvas.map(|size| size.within(Size::MAX_SIDE)).transpose()?;
        self.sound.check()?;
        let SmoothingSettings { depth, main_every, blend: (threshold, retained), .. } = self.smoothing;
        match self.fps {
            Some(rate) if !(1.0..=1000.0).contains(&rate.hz()) => {
                Err(Error::invalid(format!("{} fps is out of range; the rate must be 1 to 1000", rate.hz())))
            }
            _ if !(1..=3).contains(&depth) => Err(Error::invalid(
                "the depth must be 1 to 3: each frame adds a refresh of latency, and a spike that three cannot absorb is better covered by generated frames",
            )),
            _ if !(1..=1000).contains(&main_every) => Err(Error::invalid("main frames must be 1 to 1000 frames apart")),
            _ if !(1.0..=255.0).contains(&threshold) || !(0.0..1.0).contains(&retained) => {
                Err(Error::invalid("the blend's threshold must be 1 to 255, and its filter from 0 to below 1"))
            }
            _ if self.deep_color && (self.smoothing.method != Smoothing::Off || main_every > 1) => Err(Error::invalid(
                "generated frames have 8 bits, so deep colour cannot be smoothed; leave one of them out",
            )),
            _ => Ok(()),
        }
    }
}
