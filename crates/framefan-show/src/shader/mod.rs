//! Shader files: WGSL, Shadertoy, ISF and gl-transitions.
//!
//! A dialect turns files into a [`program::Program`], which is plain data. One player runs them all.

mod arithmetic;
mod dialects;
mod files;
mod glsl;
mod loader;
pub(crate) mod page;
mod parameter;
mod player;
mod program;
mod rig;
mod textures;

pub(crate) use {
    loader::{check, parameters},
    player::Shader,
};

use std::path::Path;

pub(crate) fn is_shader(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["wgsl", "glsl", "frag", "fs"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
