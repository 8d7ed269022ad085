//! gl-transitions: `vec4 transition(vec2 uv)` between the inputs `from` and `to`.

use super::{WEBGL, fragment_main};
use crate::shader::{
    files::{Checked, Files},
    glsl::{self, Setting},
    parameter::of_type,
    program::{Image, Input, Pass, Program, Sampling, Stage},
};

const UNIFORMS: &str = "
    float ratio = ff_floats(0).x / ff_floats(0).y;
    vec4 getFromColor(vec2 uv) { return ff_textureLod(0, uv, 0.0); }
    vec4 getToColor(vec2 uv) { return ff_textureLod(1, uv, 0.0); }
";

pub(super) fn compile(files: &Files) -> Checked<Program> {
    let unit = glsl::parse(WEBGL, &[(files.text(0), 0)])?;
    let mut names = vec!["from".to_owned(), "to".to_owned()];
    let mut parameters = Vec::from_iter(of_type("progress", "float"));
    for uniform in unit.uniforms.iter().filter(|uniform| !uniform.name.is_any(&["from", "to", "progress", "ratio"])) {
        match &*uniform.type_name {
            "sampler2D" => names.push(uniform.name.text.to_string()),
            _ => parameters.push(glsl::parameter(files, uniform)?),
        }
    }
    let images = (0..names.len()).map(|input| (Image::Input(input), Sampling::default())).collect();
    let inputs = names
        .iter()
        .map(|name| Input { name: name.clone(), file: None, fitted: true, as_opengl: true, sound_row: None })
        .collect();
    let passes = vec![Pass { stage: 0, target: None, images }];
    let mut program = Program { passes, inputs, parameters, is_transition: true, ..Program::default() };
    program.check_limits()?;

    let after = fragment_main("ff_FragColor = transition(ff_FragCoord.xy / ff_floats(0).xy);", true);
    let setting = Setting {
        stage: naga::ShaderStage::Fragment,
        images: &names,
        parameters: &program.parameters,
        before: UNIFORMS,
        after: &after,
    };
    program.stages.push(Stage { vertex: None, fragment: glsl::compile(&unit, &setting)? });
    Ok(program)
}
