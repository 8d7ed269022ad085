//! The engine's own GPU work.

mod dither;
mod import;
mod map;
mod pipelines;
mod project;
mod readback;
mod scale;
mod upload;

pub(crate) use {
    dither::DitherPass,
    import::Importer,
    map::MapPass,
    pipelines::precompile,
    project::Tables,
    readback::{Readback, ReadbackRing},
    scale::ScalePass,
    upload::Uploader,
};
