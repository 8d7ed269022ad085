//! From naga's modules to the GLSL of WebGL 2.

use framefan::render::COMMON_WGSL;
use naga::{
    GlobalVariable, Handle, Module, ShaderStage,
    back::glsl,
    valid::{Capabilities, ValidationFlags, Validator},
};
use serde::Serialize;

/// A vertex and a fragment shader, to be linked.
#[derive(Serialize)]
pub(crate) struct Program {
    pub stages: [Stage; 2],
    pub blends: bool,
}

#[derive(Serialize)]
pub(crate) struct Stage {
    glsl: String,
    blocks: Vec<Block>,
    samplers: Vec<Sampler>,
}

#[derive(Serialize)]
struct Block {
    name: String,
    binding: u32,
}

/// GLSL joins a texture and a sampler, which have a binding each.
#[derive(Serialize)]
struct Sampler {
    name: String,
    texture: u32,
    sampler: Option<u32>,
}

/// Parses `wgsl` as the engine does, after the common WGSL.
pub(crate) fn parse(wgsl: &str) -> Result<Module, String> {
    naga::front::wgsl::parse_str(&format!("{COMMON_WGSL}{wgsl}")).map_err(|error| error.to_string())
}

/// Without a name, it takes the module's first entry for the stage.
pub(crate) fn stage(module: &Module, stage: ShaderStage, name: Option<&str>) -> Result<Stage, String> {
    let mut entries = module.entry_points.iter().filter(|entry| entry.stage == stage);
    let entry = entries.find(|entry| name.is_none_or(|name| entry.name == name)).ok_or("an entry is missing")?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module);
    let info = info.map_err(|error| error.to_string())?;
    // By default it flips clip space, so that textures and positions run from the top as in the engine.
    let options =
        glsl::Options { version: glsl::Version::Embedded { version: 300, is_webgl: true }, ..Default::default() };
    let pipeline = glsl::PipelineOptions { shader_stage: stage, entry_point: entry.name.clone(), multiview: None };

    let mut glsl = String::new();
    let reflection = glsl::Writer::new(&mut glsl, module, &info, &options, &pipeline, Default::default())
        .and_then(|mut writer| writer.write())
        .map_err(|error| format!("WebGL 2 cannot run it: {error}"))?;
    let binding =
        |global: Handle<GlobalVariable>| module.global_variables[global].binding.map_or(0, |binding| binding.binding);
    let blocks = reflection.uniforms.into_iter().map(|(global, name)| Block { name, binding: binding(global) });
    let samplers = reflection.texture_mapping.into_iter().map(|(name, pair)| Sampler {
        name,
        texture: binding(pair.texture),
        sampler: pair.sampler.map(binding),
    });
    Ok(Stage { glsl, blocks: blocks.collect(), samplers: samplers.collect() })
}
