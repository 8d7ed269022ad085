//! The Interactive Shader Format.

use super::{
    fragment_main,
    isf_header::{self, Header},
    vertex_shader,
};
use crate::shader::{
    arithmetic::Arithmetic,
    files::{Checked, Files, Problem},
    glsl::{self, Declared, Setting},
    program::{Program, Stage},
};
use naga::ShaderStage;
use std::{fmt::Write, path::Path};

const DEFINITIONS: &str = "#define __VERSION__ 330
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
";
const UNIFORMS: &str = "
    vec2 RENDERSIZE = ff_floats(0).xy, isf_FragNormCoord;
    float TIME = ff_floats(0).z, TIMEDELTA = ff_floats(0).w;
    int FRAMEINDEX = int(ff_row(1).x), PASSINDEX = int(ff_row(1).y);
    vec4 DATE = ff_floats(3);
    vec2 IMG_SIZE(int image) { return ff_pixels(image); }
    vec4 IMG_PIXEL(int image, vec2 at) { return ff_texturePixel(image, at); }
    vec4 IMG_NORM_PIXEL(int image, vec2 at) { return ff_textureLod(image, at, 0.0); }
    vec4 IMG_THIS_PIXEL(int image) { return ff_textureLod(image, isf_FragNormCoord, 0.0); }
    vec4 IMG_THIS_NORM_PIXEL(int image) { return IMG_THIS_PIXEL(image); }
";
const VERTEX_INIT: &str = "
    void isf_vertShaderInit() {
        int corner = int(gl_VertexIndex) - 2 * (int(gl_VertexIndex) / 3);
        isf_FragNormCoord = vec2(corner & 1, corner >> 1);
        gl_Position = vec4(isf_FragNormCoord * 2.0 - 1.0, 0.0, 1.0);
    }
";
const MOST_VARYINGS: usize = 31;

pub(super) fn compile(path: &Path, files: &mut Files) -> Checked<Program> {
    let Header { mut program, image_names, shown_buffer } = isf_header::read(files)?;
    let vertex_file = vertex_shader(path).map(|path| files.read(&path)).transpose()?;
    let fragment = glsl::parse(DEFINITIONS, &[(files.text(0), 0)])?;
    let vertex = vertex_file.map(|file| glsl::parse(DEFINITIONS, &[(files.text(file), file)])).transpose()?;

    let mut before = UNIFORMS.to_owned();
    for name in &image_names {
        // Hosts declare these beside each image, and some shaders use them.
        writeln!(
            before,
            "vec4 _{name}_imgRect = vec4(0, 0, 1, 1); vec2 _{name}_imgSize = ff_pixels({name}); bool _{name}_flip;"
        )
        .ok();
    }
    let mut passed = vec![("vec2".to_owned(), "isf_FragNormCoord".to_owned())];
    let is_read = |written: &&Declared| fragment.varyings.iter().any(|read| read.name.text == written.name.text);
    for varying in vertex.iter().flat_map(|vertex| &vertex.varyings).filter(is_read) {
        passed.extend(vectors(varying)?);
    }
    let declare = |direction: &str| -> String {
        passed
            .iter()
            .enumerate()
            .map(|(at, (type_name, _))| format!("layout(location = {at}) {direction} {type_name} ff_varying{at};"))
            .collect()
    };
    let copy = |form: fn(usize, &str) -> String| -> String {
        passed.iter().enumerate().map(|(at, (_, name))| form(at, name)).collect()
    };
    let compile = |unit, stage, before: &str, after: &str| {
        glsl::compile(unit, &Setting { stage, images: &image_names, parameters: &program.parameters, before, after })
    };

    let (inputs, taken) = match vertex {
        Some(_) => (declare("in"), copy(|at, name| format!("{name} = ff_varying{at};"))),
        None => (String::new(), "isf_FragNormCoord = ff_FragCoord.xy / RENDERSIZE;".to_owned()),
    };
    let colour = fragment.outputs.iter().find(|output| &*output.type_name == "vec4");
    let colour = colour.map(|output| format!("ff_FragColor = {};", output.name.text)).unwrap_or_default();
    let after = [inputs, fragment_main(&format!("{taken} ff_main(); {colour}"), program.is_transition)].concat();
    let fragment = compile(&fragment, ShaderStage::Fragment, &before, &after)?;
    let after = format!(
        "{} void main() {{ ff_globals(); ff_main(); {} gl_Position.yz = vec2(-ff_up() * gl_Position.y, (gl_Position.z + gl_Position.w) / 2.0); }}",
        declare("out"),
        copy(|at, name| format!("ff_varying{at} = {name};"))
    );
    let vertex = vertex
        .as_ref()
        .map(|vertex| compile(vertex, ShaderStage::Vertex, &(before + VERTEX_INIT), &after))
        .transpose()?;

    let show = |image| {
        fragment_main(
            &format!("ff_FragColor = ff_textureLod({image}, ff_FragCoord.xy / ff_floats(0).xy, 0.0);"),
            program.is_transition,
        )
    };
    let empty = glsl::Unit::default();
    let showing = shown_buffer.map(|image| compile(&empty, ShaderStage::Fragment, "", &show(image))).transpose()?;
    program.stages.push(Stage { vertex, fragment });
    if let Some((fragment, last)) = showing.zip(program.passes.last_mut()) {
        program.stages.push(Stage { vertex: None, fragment });
        last.stage = 1;
    }
    Ok(program)
}

/// The type and name of each vector in a varying, since arrays and matrices cannot be passed whole.
fn vectors(varying: &Declared) -> Checked<Vec<(String, String)>> {
    let mut parts = vec![varying.name.text.to_string()];
    let mut split = |count: usize| {
        parts = parts.iter().flat_map(|part| (0..count).map(move |index| format!("{part}[{index}]"))).collect()
    };
    if let [_, length @ .., _] = &varying.rest[..] {
        let length = Arithmetic { rest: length, whole: true, variable: &|_| None }
            .evaluate()
            .filter(|&length| length <= MOST_VARYINGS as f64);
        split(length.ok_or_else(|| {
            Problem::at(varying.name.place, format!("this array's length must be a number up to {MOST_VARYINGS}"))
        })? as usize);
    }
    let columns = varying
        .type_name
        .strip_prefix("mat")
        .and_then(|size| size.parse().ok())
        .filter(|&size| size <= 4)
        .inspect(|&size| split(size));
    let type_name = columns.map_or(varying.type_name.to_string(), |size| format!("vec{size}"));
    Ok(parts.into_iter().map(|part| (type_name.clone(), part)).collect())
}
