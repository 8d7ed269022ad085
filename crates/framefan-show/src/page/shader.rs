//! A shader, translated for a browser's page.

use super::{Drawing, translate};
use crate::{
    base::{compiler::on_compiler_thread, watch::Stamps},
    media,
    scenes::Testcard,
    shader::{
        dialects,
        files::Files,
        program::{Image, Input, Program, Sampling},
    },
};
use framefan::{AnySource, Gpu, Pixels, Renderer, Settings, Size};
use naga::ShaderStage;
use serde_json::{Value, json};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// Of all its images together, as much as four of 4096x4096.
const MOST_TEXELS: u64 = 1 << 26;

pub(crate) struct PageShader {
    path: PathBuf,
    settings: Vec<(String, OsString)>,
    stamps: Stamps,
    revision: u64,
    /// The last good version, as in the engine.
    program: Result<Program, String>,
    /// Opened for the first image, which then is scaled just as the engine scales it.
    gpu: Option<Gpu>,
}

impl PageShader {
    pub(crate) fn new(path: &Path, settings: Vec<(String, OsString)>) -> Self {
        let program = Err(String::new());
        Self { path: path.to_owned(), settings, stamps: Stamps::default(), revision: 0, program, gpu: None }
    }

    pub(crate) fn refresh(&mut self) -> u64 {
        let stamps = Stamps::of(dialects::parts(&self.path));
        if std::mem::replace(&mut self.stamps, stamps) != self.stamps {
            let compiled = on_compiler_thread(|| dialects::compile(&self.path, &mut Files::default()));
            let compiled = compiled.map_err(|error| error.to_string()).and_then(|compiled| {
                compiled.map_err(|problem| format!("the saved shader has an error: {}", problem.message))
            });
            if compiled.is_ok() || self.program.is_err() {
                self.program = compiled;
                self.revision += 1;
            }
        }
        self.revision
    }

    pub(crate) fn drawing(&mut self, size: Size) -> Result<Drawing, String> {
        let program = self.program.as_ref().map_err(String::clone)?;
        let pass = match &program.passes[..] {
            _ if program.is_transition => return Err("the shader is a transition".to_owned()),
            [pass] if program.buffers.is_empty() => pass,
            _ => return Err("the shader has buffers or several passes".to_owned()),
        };
        let mut textures = Vec::new();
        let mut texels = Vec::new();
        let mut bindings = vec![json!({ "kind": "uniform", "index": 0 })];
        let mut texels_left = MOST_TEXELS;
        for (index, &(image, sampling)) in pass.images.iter().enumerate() {
            let (size, format, bytes, has_mipmaps) = match image {
                // A page has no sound.
                Image::Input(input) if let Some(row) = program.inputs[input].sound_row => {
                    let level = if row == "wave" { 128 } else { 0 };
                    (Size::new(1, 1), "plain", vec![level, level, level, 255], false)
                }
                Image::Input(input) => {
                    let input = &program.inputs[input];
                    let source = still(&self.path, input, &self.settings)?;
                    let size = if input.fitted { size } else { source.info().size };
                    let area = u64::from(size.width) * u64::from(size.height);
                    texels_left =
                        texels_left.checked_sub(area).ok_or(format!("its images have over {MOST_TEXELS} pixels"))?;
                    let (format, bytes) =
                        as_read(input, &render(&mut self.gpu, source, size).map_err(|error| error.to_string())?);
                    (size, format, bytes, input.as_opengl && !input.fitted)
                }
                Image::Flat(level) => (Size::new(1, 1), "plain", vec![level, level, level, 255], false),
                Image::Buffer(_) => return Err("the shader has buffers".to_owned()),
            };
            textures.push(json!({ "size": size, "format": format, "mipmaps": has_mipmaps }));
            texels.push(bytes);
            bindings.extend([json!({ "kind": "texture", "index": index }), sampler(sampling, has_mipmaps)]);
        }

        let stage = &program.stages[pass.stage];
        let translate = || {
            let vertex = match &stage.vertex {
                Some(module) => translate::stage(module, ShaderStage::Vertex, None)?,
                None => translate::stage(&translate::parse("")?, ShaderStage::Vertex, None)?,
            };
            Ok::<_, String>([vertex, translate::stage(&stage.fragment, ShaderStage::Fragment, None)?])
        };
        let stages = on_compiler_thread(translate).map_err(|error| error.to_string())??;
        let draw =
            json!({ "program": 0, "vertices": if stage.vertex.is_some() { 6 } else { 3 }, "bindings": bindings });
        let uniform = json!({ "shader": { "time_wrap": program.period.map(|period| period.as_secs_f64()), "parameters": program.parameters } });
        let pass = json!({ "target": null, "clear": [0, 0, 0, 0], "draws": [draw] });
        let plan = json!({ "textures": textures, "uniforms": [uniform], "passes": [pass] });
        let description = json!({ "programs": [translate::Program { stages, blends: false }], "plan": plan });
        Ok(Drawing { description, texels })
    }
}

/// What an input shows, if that never changes.
fn still(shader: &Path, input: &Input, settings: &[(String, OsString)]) -> Result<AnySource, String> {
    let set = settings.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(&input.name)).map(|(_, set)| Path::new(set));
    let beside = input.file.as_ref().map(|(file, _)| shader.with_file_name("").join(file));
    let source = match set.or(beside.as_deref()) {
        Some(path) => (path.is_file() && media::is_image(path))
            .then(|| media::open_image(path).ok())
            .flatten()
            .filter(|image| image.info().rate.is_none()),
        None => (!input.fitted).then(|| Testcard.into()),
    };
    source.ok_or_else(|| format!("the shader's input '{}' is not a still image", input.name))
}

fn render(gpu: &mut Option<Gpu>, source: AnySource, size: Size) -> framefan::Result<Pixels> {
    let opened = gpu.take().map_or_else(Gpu::open, Ok)?;
    let pixels = Renderer::new(&opened, source, Settings::new().canvas(size))?.next_frame()?;
    *gpu = Some(opened);
    Ok(pixels)
}

/// The page's name for the format in which the shader reads `picture`, and its texels.
fn as_read(input: &Input, picture: &Pixels) -> (&'static str, Vec<u8>) {
    if input.as_opengl {
        return ("plain", picture.to_rgba().rchunks(picture.size().width as usize * 4).collect::<Vec<_>>().concat());
    }
    let bgra = picture.as_bgra().unwrap_or_default().as_chunks().0;
    ("picture", bgra.iter().flat_map(|&[blue, green, red, alpha]| [red, green, blue, alpha]).collect())
}

fn sampler(Sampling { repeat, nearest, mipmap }: Sampling, has_mipmaps: bool) -> Value {
    json!({ "kind": "sampler", "repeat": repeat, "nearest": nearest, "mipmap": mipmap && has_mipmaps })
}
