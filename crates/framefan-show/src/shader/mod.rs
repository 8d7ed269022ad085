//! Shader files: WGSL, Shadertoy, ISF and gl-transitions.
//!
//! A dialect turns files into a [`program::Program`], which is plain data. One player runs them all.

mod arithmetic;
pub(crate) mod dialects;
pub(crate) mod files;
mod filter;
mod glsl;
mod lex;
mod loader;
pub(crate) mod on_air;
mod parameter;
mod pipelines;
mod player;
pub(crate) mod program;
mod relay;
mod resources;
mod textures;

pub(crate) use {
    files::{EXTENSIONS, is_shader},
    filter::{Filter, filtered},
    loader::{Version, check, parameters, references},
    player::Shader,
    relay::Relay,
};
