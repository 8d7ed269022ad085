//! From the GLSL of WebGL and OpenGL to naga's modules.

mod aggregates;
mod arguments;
mod items;
mod mend;
mod operands;
mod operators;
mod preprocess;

pub(super) use {
    items::{Declared, Unit},
    preprocess::preprocess,
};

use super::{
    files::{Checked, Files, Problem},
    lex::{Token, generated, lex},
    parameter::of_type,
    program::{STANDARD_ROWS, validate},
};
use framefan::{Parameter, ParameterKind};
use naga::{
    ShaderStage,
    front::glsl::{ErrorKind, Frontend},
};
use std::fmt::Write;

const GLOBALS: &str = "void ff_globals() { ff_given();";

/// What a shader is given besides its own code.
pub(super) struct Setting<'a> {
    pub stage: ShaderStage,
    /// The names of the images, by number.
    pub images: &'a [String],
    pub parameters: &'a [Parameter],
    /// The dialect's globals and functions.
    pub before: &'a str,
    /// Has `main`, which calls `ff_globals`.
    pub after: &'a str,
}

/// Preprocesses and mends texts as one shader. Each comes with its file's number.
pub(super) fn parse(definitions: &str, texts: &[(&str, usize)]) -> Checked<Unit> {
    let tokens = generated(definitions).into_iter().chain(texts.iter().flat_map(|&(text, file)| lex(text, Some(file))));
    Unit::new(preprocess(&Vec::from_iter(tokens))?)
}

/// `uniform float speed; // = 0.5` is a parameter with a default, as is `speed = 0.5`.
pub(super) fn parameter(files: &Files, uniform: &Declared) -> Checked<Parameter> {
    let fail = |message| Problem::at(uniform.name.place, message);
    let parameter = of_type(&uniform.name.text, &uniform.type_name)
        .filter(|_| uniform.rest.first().is_none_or(|next| next.is("=")));
    let mut parameter =
        parameter.ok_or_else(|| fail("a uniform must be a bool, a float, an int or a vector".to_owned()))?;
    let line =
        uniform.name.place.and_then(|place| files.text(place.file)[place.offset..].lines().next()).unwrap_or_default();
    let comment = line.split_once("/*").filter(|(before, _)| !before.contains(',')).or(line.split_once("//"));
    let commented =
        comment.and_then(|(_, comment)| comment.trim_start().strip_prefix('=')?.split([';', '*', '/']).next());
    let initialiser: String = uniform.rest.iter().skip(1).map(|token| &*token.text).collect();
    if let Some(default) = commented.or((!initialiser.is_empty()).then_some(&initialiser)) {
        parameter.value = parameter.parse(default).map_err(|cause| fail(cause.to_string()))?;
    }
    Ok(parameter)
}

/// Each further try rewrites more, and leaves naga fewer constants. The error is that of the one that got furthest.
pub(super) fn compile(unit: &Unit, setting: &Setting<'_>) -> Checked<naga::Module> {
    let given = Unit::new(generated(&given(setting)))?.code("void ff_given() {", true);
    let code = |keep_constants| operators::spread_bools(&[&given[..], &unit.code(GLOBALS, keep_constants)].concat());
    let offset = |problem: &Problem| problem.place.map(|place| (place.file, place.offset));
    let or_further = |first: Problem, second: Problem| if offset(&second) > offset(&first) { second } else { first };
    translate(&code(true), "", setting)
        .or_else(|first| translate(&code(false), "", setting).map_err(|second| or_further(first, second)))
        .or_else(|first| {
            translate(&rewritten(&code(false)), include_str!("operators.glsl"), setting)
                .map_err(|third| or_further(first, third))
        })
}

fn rewritten(code: &[Token]) -> Vec<Token> {
    let fields = aggregates::field_names(code);
    let code = aggregates::comparisons(&aggregates::local_constants(code));
    operators::arithmetic(&operators::swizzles(&code, |token| fields.contains(&token.text)))
}

fn translate(code: &[Token], functions: &str, setting: &Setting<'_>) -> Checked<naga::Module> {
    let mut text = prelude(setting) + functions;
    let mut places = Vec::new();
    for token in code {
        places.extend(token.place.map(|place| (text.len(), place)));
        text.extend([&*token.text, " "]);
    }
    let end = text.len();
    text.push_str(setting.after);
    let place_of = |offset| {
        places[..places.partition_point(|&(start, _)| start <= offset)]
            .last()
            .filter(|_| offset < end)
            .map(|&(_, place)| place)
    };

    let mut module = Frontend::default().parse(&setting.stage.into(), &text).map_err(|errors| {
        let first = errors.errors.into_iter().next();
        let span = first.as_ref().and_then(|error| error.meta.to_range()).unwrap_or_default();
        let message = match first.map(|error| error.kind) {
            Some(ErrorKind::InvalidToken(..)) => {
                format!("'{}' is not expected here", text.get(span.clone()).unwrap_or_default())
            }
            kind => kind.map(|kind| kind.to_string()).unwrap_or_default(),
        };
        Problem::at(place_of(span.start), message.replace("ff_", ""))
    })?;
    arguments::copy_parts(&mut module);
    validate(&module, place_of).map(|()| module)
}

fn prelude(setting: &Setting<'_>) -> String {
    let rows = STANDARD_ROWS + setting.parameters.len();
    let mut text = format!("#version 450\nlayout(binding = 0) uniform FfRows {{ uvec4 ff_rows[{rows}]; }};\n");
    for number in 0..setting.images.len() {
        let texture = 1 + 2 * number;
        let sampler = 2 + 2 * number;
        writeln!(text, "layout(binding = {texture}) uniform texture2D ff_image{number};").ok();
        writeln!(text, "layout(binding = {sampler}) uniform sampler ff_sampler{number};").ok();
    }
    let biased =
        if setting.stage == ShaderStage::Fragment { "texture(@, at, bias)" } else { "textureLod(@, at, bias)" };
    // Drivers inline these, and drop the branches for an image that is known.
    for (signature, read, otherwise) in [
        ("vec4 ff_texture(int image, vec2 at, float bias)", biased, "vec4(0)"),
        ("vec4 ff_textureLod(int image, vec2 at, float level)", "textureLod(@, at, level)", "vec4(0)"),
        ("vec4 ff_textureGrad(int image, vec2 at, vec2 across, vec2 up)", "textureGrad(@, at, across, up)", "vec4(0)"),
        ("vec4 ff_texelFetch(int image, ivec2 at, int level)", "texelFetch(@, at, level)", "vec4(0)"),
        ("ivec2 ff_textureSize(int image, int level)", "textureSize(@, level)", "ivec2(1)"),
    ] {
        let branch = |number| {
            format!(
                "if (image == {number}) return {};",
                read.replace('@', &format!("sampler2D(ff_image{number}, ff_sampler{number})"))
            )
        };
        writeln!(
            text,
            "{signature} {{ {} return {otherwise}; }}",
            String::from_iter((0..setting.images.len()).map(branch))
        )
        .ok();
    }
    text + include_str!("prelude.glsl")
}

/// The names that a shader may use without declaring them.
fn given(setting: &Setting<'_>) -> String {
    let mut text = String::from_iter(
        setting.images.iter().enumerate().map(|(number, name)| format!("const int {name} = {number};")),
    );
    for (row, Parameter { name, kind, value, .. }) in (STANDARD_ROWS..).zip(setting.parameters) {
        let (single, vector, bits) = match kind {
            ParameterKind::Integer => ("int", "ivec", format!("ivec4(ff_row({row}))")),
            ParameterKind::Toggle => ("bool", "bvec", format!("bvec4(ff_row({row}))")),
            _ => ("float", "vec", format!("ff_floats({row})")),
        };
        let type_name = if value.len() == 1 { single.to_owned() } else { format!("{vector}{}", value.len()) };
        writeln!(text, "{type_name} {name} = {bits}.{};", &"xyzw"[..value.len()]).ok();
    }
    text + setting.before
}
