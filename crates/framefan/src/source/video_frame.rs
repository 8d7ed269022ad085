use super::Picture;
use crate::{
    core::{Pixels, Size},
    gpu::render::Target,
};
use std::{sync::Arc, time::Duration};

/// One frame of moving pictures, from a decoder, a camera, a program or another process: its
/// [`Pixels`], which have the planes and the colour, and its time. Clones share the pixels.
#[derive(Clone, Debug)]
pub struct VideoFrame {
    pub(crate) content: Content,
    pub(crate) time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Memory(Pixels),
    /// In the canvas format. Whoever made it draws it.
    Texture(Arc<Target>),
}

impl VideoFrame {
    /// A frame that is meant for `time`, on its maker's clock. Only the distances between times count.
    pub fn new(pixels: Pixels, time: Duration) -> Self {
        Self { content: Content::Memory(pixels), time: Some(time) }
    }

    /// When it is meant for, or `None` for as soon as can be.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// The size that it stands for.
    pub fn size(&self) -> Size {
        match &self.content {
            Content::Memory(pixels) => pixels.natural_size(),
            Content::Texture(target) => target.size(),
        }
    }

    /// What a source answers with to show it.
    pub fn picture(&self) -> Picture {
        match &self.content {
            Content::Memory(pixels) => Picture::Pixels(pixels.clone()),
            Content::Texture(_) => Picture::Draw,
        }
    }
}

impl From<Pixels> for VideoFrame {
    /// A frame with no time.
    fn from(pixels: Pixels) -> Self {
        Self { content: Content::Memory(pixels), time: None }
    }
}
