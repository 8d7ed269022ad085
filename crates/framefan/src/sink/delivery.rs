//! The forms in which a sink takes pictures.

use crate::{
    core::{Bitmap, Rect, Size},
    gpu::{CommandBatch, external::Crossing, render::Target},
};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

/// How pictures reach an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Route {
    /// Pixels stay on the GPU, and windows get them through a swapchain.
    #[default]
    Gpu,
    /// One bitmap is made for each size, and the display server copies it to each window.
    Bitmap,
}

/// Which [`Payload`] a sink wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intake {
    Bitmap,
    Texture,
    /// With whether it goes to another device.
    Handoff {
        crosses: bool,
    },
}

/// One picture for one sink, at the size that the sink asked for.
pub(crate) struct Delivery<'a> {
    pub payload: Payload<'a>,
    /// Counts the output's pictures, those that it skipped included.
    pub number: u64,
    /// When it is meant to be displayed.
    pub time: Duration,
    /// The output's usual time between pictures, if this one is new rather than a repaint.
    pub new_picture: Option<Duration>,
    /// Takes the sink's commands, which follow those that make the picture.
    pub batch: &'a mut CommandBatch,
}

pub(crate) enum Payload<'a> {
    /// With the part that differs from the sink's last.
    Bitmap(&'a Arc<Bitmap>, Rect),
    /// In the canvas format. It is drawn into again after this batch.
    Texture(&'a wgpu::Texture),
    Handoff(Handoff),
}

/// A scaled picture that is not written again while a presenter holds it.
#[derive(Clone)]
pub(crate) enum Handoff {
    /// For a presenter with a device of its own.
    Crossing(Arc<Crossing>),
    /// For one on the device that drew it.
    Local(Arc<Target>),
}

impl Handoff {
    pub(crate) fn size(&self) -> Size {
        match self {
            Self::Crossing(crossing) => crossing.size,
            Self::Local(target) => target.size(),
        }
    }
}

impl Intake {
    pub(crate) fn route(self) -> Route {
        if self == Self::Bitmap { Route::Bitmap } else { Route::Gpu }
    }
}
