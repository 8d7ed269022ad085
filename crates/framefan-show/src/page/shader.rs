//! A shader, translated for a browser's page.

use super::{Drawing, translate};
use crate::{
    base::compiler::on_compiler_thread,
    media::Still,
    scenes::Testcard,
    shader::{
        Version,
        on_air::OnAir,
        program::{Image, Input, Sampling},
    },
    sources::Options,
};
use framefan::{AnySource, Gpu, NestedSource, Pixels, Rate, Renderer, Settings, Size, Step};
use naga::ShaderStage;
use serde_json::{Value, json};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

/// Of all its images together, as much as four of 4096x4096.
const MOST_TEXELS: u64 = 1 << 26;

pub(crate) struct PageShader {
    path: PathBuf,
    options: Options,
    /// For a program whose engine has not opened the shader by that path.
    own: Option<AnySource>,
    /// The engine's, with the serials of its still inputs.
    version: Option<(Arc<Version>, Vec<Option<u64>>)>,
    revision: u64,
    /// Opened for the first image, which then is scaled just as the engine scales it.
    gpu: Option<Gpu>,
}

impl PageShader {
    pub(crate) fn new(path: &Path, options: Options) -> Self {
        Self { path: path.to_owned(), options, own: None, version: None, revision: 0, gpu: None }
    }

    pub(crate) fn refresh(&mut self) -> u64 {
        if OnAir::find(&self.path).is_none() {
            self.own = self.options.open(&self.path).ok();
        }
        self.own.as_mut().map(|own| own.advance(&mut Step::new(0, Duration::ZERO, Rate::DEFAULT.period())));
        let Some(OnAir { version, .. }) = OnAir::find(&self.path) else { return self.revision };
        let serials: Vec<_> =
            version.sources.iter().map(|(nested, _)| nested.serial().filter(|_| is_still(nested))).collect();
        let is_known = self.version.as_ref().is_some_and(|known| Arc::ptr_eq(&known.0, &version) && known.1 == serials);
        self.revision += u64::from(!is_known);
        self.version = Some((version, serials));
        self.revision
    }

    pub(crate) fn drawing(&mut self, size: Size) -> Result<Drawing, String> {
        let Version { program, sources, .. } = &*self.version.as_ref().ok_or("the shader cannot be opened")?.0;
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
                    let (input, (nested, is_set)) = (&program.inputs[input], &sources[input]);
                    let source = still(input, nested, *is_set)?;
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
fn still(input: &Input, nested: &NestedSource, is_set: bool) -> Result<AnySource, String> {
    let source = match is_set || input.file.is_some() {
        true => nested.pixels().filter(|_| is_still(nested)).map(|pixels| Still::new(pixels).into()),
        false => (!input.fitted).then(|| Testcard.into()),
    };
    source.ok_or_else(|| format!("the shader's input '{}' is not a still image", input.name))
}

fn is_still(nested: &NestedSource) -> bool {
    let info = nested.info();
    info.rate.is_none() && !nested.is_live() && !info.keeps_state && nested.pixels().is_some()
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
