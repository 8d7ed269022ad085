//! WGSL: one fragment entry, with the prelude after it so that places stay as they are.

use crate::shader::lex;
use crate::shader::{
    files::{Checked, Files, Place, Problem},
    parameter::of_type,
    program::{Image, Input, Pass, Program, STANDARD_ROWS, Sampling, Stage, validate},
};
use std::fmt::Write;

/// The name, type, row and components of each standard field of `frame`.
const FIELDS: [(&str, &str, usize, &str); 7] = [
    ("size", "vec2f", 0, "xy"),
    ("time", "f32", 0, "z"),
    ("delta", "f32", 0, "w"),
    ("number", "u32", 1, "x"),
    ("rate", "f32", 1, "w"),
    ("mouse", "vec4f", 2, "xyzw"),
    ("date", "vec4f", 3, "xyzw"),
];
const FILL_FRAME: &str = "framefan_fill_frame";
const FORMS: &str =
    "write it like `//@param speed: f32 = 0.5` or `//@image photo`; types are f32, i32 and their vectors";
const LONGEST_STATEMENT: usize = 100_000;

pub(super) fn compile(files: &Files) -> Checked<Program> {
    let text = files.text(0);
    let mut program = Program::default();
    let place_of = |offset| (offset < text.len()).then_some(Place { file: 0, offset });
    let mut fields = FIELDS.to_vec();
    let mut prelude = String::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let (place, directive) = (place_of(offset), line.trim().strip_prefix("//").unwrap_or_default().trim_start());
        let name_in = |text: &str| {
            let is_name = matches!(&lex::generated(text)[..], [only] if only.is_name());
            is_name.then(|| text.trim().to_owned()).ok_or_else(|| Problem::at(place, FORMS))
        };
        if let Some(rest) = directive.strip_prefix("@param ") {
            let (declaration, default) = rest.split_once('=').unwrap_or((rest, "0"));
            let (name, type_name) = declaration.split_once(':').unwrap_or((declaration, "f32"));
            let parameter = of_type(&name_in(name)?, type_name.trim())
                .filter(|parameter| parameter.kind != framefan::ParameterKind::Toggle);
            let mut parameter = parameter.ok_or_else(|| Problem::at(place, FORMS))?;
            parameter.value = parameter
                .parse(default.trim_end_matches(';'))
                .map_err(|cause| Problem::at(place, cause.to_string()))?;
            let row = STANDARD_ROWS + program.parameters.len();
            fields.push((name.trim(), type_name.trim(), row, &"xyzw"[..parameter.value.len()]));
            program.parameters.push(parameter);
        } else if let Some(name) = directive.strip_prefix("@image ") {
            let name = name_in(name)?;
            let binding = 1 + 2 * program.inputs.len();
            writeln!(prelude, "@group(0) @binding({binding}) var {name}: texture_2d<f32>;").ok();
            program.inputs.push(Input { name, file: None, fitted: false, as_opengl: false, sound_row: None });
        }
        offset += line.len();
    }
    if text.split([';', ',']).any(|statement| statement.len() > LONGEST_STATEMENT) {
        return Err(Problem::at(None, format!("an expression is past the limit of {LONGEST_STATEMENT} bytes")));
    }
    let whole = format!("{text}\n{prelude}{}", frame_of(&fields, STANDARD_ROWS + program.parameters.len()));
    let mut fragment = naga::front::wgsl::parse_str(&whole).map_err(|error| {
        let place = error.labels().find_map(|(span, _)| place_of(span.to_range()?.start));
        Problem::at(place.or(place_of(text.len().saturating_sub(1))), error.message())
    })?;
    fill_frame_first(&mut fragment);
    validate(&fragment, place_of)?;
    if fragment.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Fragment).count() != 1 {
        return Err(Problem::at(None, "it needs exactly one @fragment function"));
    }
    let images = (0..program.inputs.len()).map(Image::Input).chain([Image::Flat(0)]);
    program.passes.push(Pass {
        stage: 0,
        target: None,
        images: images.map(|image| (image, Sampling::default())).take(program.inputs.len().max(1)).collect(),
    });
    program.stages.push(Stage { vertex: None, fragment });
    Ok(program)
}

/// Declares `frame`, and the function that fills it from the uniform buffer.
fn frame_of(fields: &[(&str, &str, usize, &str)], rows: usize) -> String {
    let mut members = String::new();
    let mut values = String::new();
    for (name, type_name, row, components) in fields {
        write!(members, "{name}: {type_name}, ").ok();
        write!(values, "bitcast<{type_name}>(framefan_row({row}).{components}), ").ok();
    }
    format!(
        "@group(0) @binding(0) var<uniform> framefan_rows: array<vec4u, {rows}>;
        struct FramefanFrame {{ {members} }}
        fn {FILL_FRAME}() {{ frame = FramefanFrame({values}); }}
        {}",
        include_str!("prelude.wgsl")
    )
}

fn fill_frame_first(module: &mut naga::Module) {
    let found = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(FILL_FRAME));
    let Some((function, _)) = found else { return };
    for entry in &mut module.entry_points {
        let call = naga::Statement::Call { function, arguments: Vec::new(), result: None };
        entry.function.body.splice(..0, naga::Block::from_vec(vec![call]));
    }
}
