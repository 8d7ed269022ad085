mod isf;
mod isf_header;
mod shadertoy;
mod transition;
mod wgsl;

use super::{
    files::{Checked, Files, Place, Problem, neighbours},
    program::Program,
};
use crate::shader::lex;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

const WEBGL: &str =
    "#define GL_ES 1\n#define GL_FRAGMENT_PRECISION_HIGH 1\n#define __VERSION__ 300\n#define HW_PERFORMANCE 1\n";

/// The extension tells WGSL. GLSL files get any of theirs, so their content decides.
pub(crate) fn compile(path: &Path, files: &mut Files) -> Checked<Program> {
    let main = files.read(path)?;
    let tokens = lex::lex(files.text(main), None);
    let mentions = |name| tokens.iter().any(|token| token.is(name));
    let defines_transition = tokens.windows(2).any(|pair| pair[0].is("vec4") && pair[1].is("transition"))
        && !tokens.windows(2).any(|pair| pair[0].is("void") && pair[1].is("mainImage"));
    let is_opengl = !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"));
    let program = if !is_opengl {
        wgsl::compile(files)
    } else if isf_header::find(files.text(main)).is_some() && mentions("main") {
        isf::compile(path, files)
    } else if (mentions("mainImage") && !defines_transition) || shadertoy::tabs(path).iter().any(Option::is_some) {
        shadertoy::compile(path, files)
    } else if mentions("transition") {
        transition::compile(files)
    } else {
        Err(Problem::at(
            None,
            "it has no mainImage (Shadertoy), no JSON header with main (ISF) and no transition (gl-transitions)",
        ))
    }?;
    let period = period(files.text(main), main)?;
    program.check_limits().map(|()| Program { is_opengl, period, ..program })
}

/// From a line `//@period SECONDS`.
fn period(text: &str, file: usize) -> Checked<Option<Duration>> {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if let Some(rest) = line.trim().strip_prefix("//").and_then(|rest| rest.trim_start().strip_prefix("@period")) {
            let seconds = rest.trim().parse().ok().filter(|seconds| (0.001..=1e9).contains(seconds));
            let problem = || Problem::at(Place { file, offset }, "write it in seconds, like `//@period 7100`");
            return seconds.map(|seconds| Some(Duration::from_secs_f64(seconds))).ok_or_else(problem);
        }
        offset += line.len();
    }
    Ok(None)
}

/// Every file that is part of the shader at `path`.
pub(crate) fn parts(path: &Path) -> Vec<PathBuf> {
    [Some(path.to_owned()), vertex_shader(path)].into_iter().chain(shadertoy::tabs(path)).flatten().collect()
}

fn vertex_shader(path: &Path) -> Option<PathBuf> {
    let is_vertex = |other: &PathBuf| {
        other
            .extension()
            .is_some_and(|extension| ["vs", "vert"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
    };
    neighbours(path).into_iter().find(|other| other.file_stem() == path.file_stem() && is_vertex(other))
}

/// A fragment stage's `main`. `body` leaves the colour in `ff_FragColor`.
/// A transition's is multiplied by its alpha, as its inputs are.
fn fragment_main(body: &str, is_transition: bool) -> String {
    let colour = if is_transition {
        "vec4(ff_FragColor.rgb / max(ff_FragColor.a, 1e-6), ff_FragColor.a)"
    } else {
        "ff_FragColor"
    };
    format!(
        "layout(location = 0) out vec4 ff_output;
        void main() {{
            ff_FragCoord = ff_from_below(gl_FragCoord);
            ff_globals();
            {body}
            ff_output = ff_is_last() ? ff_for_picture({colour}) : ff_FragColor;
        }}"
    )
}
