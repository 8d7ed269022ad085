//! What a browser's page needs to draw a source itself. Not part of the API.

mod shader;
mod translate;

use crate::{
    scenes::{
        Scene, clock, nebula,
        plan::{self, Setting},
    },
    shader::{is_shader, on_air::OnAir},
};
use framefan::{Error, ErrorKind, Result, Size};
use naga::ShaderStage;
use serde_json::{Value, json};
use shader::PageShader;
use std::{ffi::OsStr, path::Path};

/// A source, as pages draw it. Its calls may block.
pub struct Drawable {
    kind: Kind,
    /// Pages of one size come together.
    latest: Option<((Size, u64), Result<Drawing>)>,
}

enum Kind {
    Scene(&'static Scene),
    Shader(Box<PageShader>),
    Other,
}

/// Everything for drawing a source at one size.
#[derive(Clone)]
pub struct Drawing {
    /// `Drawing` in the page's `painter.js`.
    pub description: Value,
    /// For each texture, and empty for those that passes draw.
    pub texels: Vec<Vec<u8>>,
}

impl Drawable {
    /// Takes what the engine's source was opened by.
    pub fn new(source: &OsStr, options: crate::sources::Options) -> Self {
        let kind = match source.to_ascii_lowercase().to_str() {
            Some("nebula") => Kind::Scene(&nebula::SCENE),
            Some("clock") => Kind::Scene(&clock::SCENE),
            _ if is_shader(source.as_ref()) && Path::new(source).is_file() => {
                Kind::Shader(Box::new(PageShader::new(source.as_ref(), options)))
            }
            _ => Kind::Other,
        };
        Self { kind, latest: None }
    }

    /// Looks whether the engine has taken an edit, and gives a number that changes with it.
    pub fn refresh(&mut self) -> u64 {
        if let Kind::Shader(shader) = &mut self.kind { shader.refresh() } else { 0 }
    }

    /// Fails with the reason why pages cannot draw it.
    pub fn drawing(&mut self, size: Size) -> Result<Drawing> {
        let key = (size, self.refresh());
        self.latest.take_if(|(known, _)| *known != key);
        self.latest.get_or_insert_with(|| (key, self.kind.drawing(size))).1.clone()
    }
}

/// A shader's frame number and date as of one of the show's times, for `Counters` in the page's `uniforms.js`.
pub fn counters(source: &OsStr) -> Option<Value> {
    let OnAir { time, frame, period, date, .. } = OnAir::find(source.as_ref())?;
    let seconds = date.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    let date = json!([date.year(), date.month(), date.day(), seconds]);
    Some(json!({ "time": time.as_secs_f64(), "frame": frame, "rate": period.as_secs_f64().recip(), "date": date }))
}

impl Kind {
    fn drawing(&mut self, size: Size) -> Result<Drawing> {
        let drawing = match self {
            Self::Scene(scene) => of_scene(scene, size),
            Self::Shader(shader) => shader.drawing(size),
            Self::Other => Err("pages draw only nebula, clock and single-pass shader files".to_owned()),
        };
        let complete = |mut drawing: Drawing| {
            let present = plan::Program::new(include_str!("present.wgsl"), ["cover", "present"]);
            drawing.description["size"] = json!(size);
            drawing.description["present"] = json!(program(&present)?);
            Ok(drawing)
        };
        drawing.and_then(complete).map_err(|cause| Error::new(ErrorKind::Source, cause))
    }
}

fn of_scene(scene: &Scene, size: Size) -> Result<Drawing, String> {
    let plan = (scene.plan)(Setting::new(size, 0));
    let programs = scene.programs.iter().map(program).collect::<Result<Vec<_>, _>>()?;
    let description = json!({ "programs": programs, "plan": plan });
    Ok(Drawing { description, texels: plan.textures.into_iter().map(|texture| texture.texels).collect() })
}

fn program(program: &plan::Program) -> Result<translate::Program, String> {
    let module = translate::parse(program.wgsl)?;
    let [vertex, fragment] = program.entries.map(Some);
    let stages = [
        translate::stage(&module, ShaderStage::Vertex, vertex)?,
        translate::stage(&module, ShaderStage::Fragment, fragment)?,
    ];
    Ok(translate::Program { stages, blends: program.blends })
}
