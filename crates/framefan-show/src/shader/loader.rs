//! Compiles a shader and opens its inputs: once at the start, and again whenever it is saved.

use super::{
    dialects,
    files::{Files, Problem, is_shader},
    pipelines::Pipelines,
    program::{Input, Program},
};
use crate::{
    base::compiler::on_compiler_thread,
    base::watch::{Polling, Stamps, Watch},
    base::{Openers, Waiting, has_extension, unplayable},
    media::{AUDIO, SOUND},
    scenes::Testcard,
};
use framefan::{Error, ErrorKind, Gpu, NestedSource, Parameter, PerDevice, Result};
use std::{
    cell::Cell,
    collections::HashMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

const DEEPEST: u32 = 4;

thread_local! {
    /// How many shaders around it this thread is opening an input for.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// One good version of a shader.
pub(crate) struct Version {
    pub program: Program,
    /// With what the user has set.
    pub parameters: Vec<Parameter>,
    /// For each input, and whether the user set it.
    pub sources: Vec<(Arc<NestedSource>, bool)>,
    pub sweeps_progress: bool,
    pipelines: PerDevice<Arc<Pipelines>>,
}

pub(super) struct Loader {
    openers: Openers,
    pub path: PathBuf,
    settings: Vec<(String, OsString)>,
    /// By source, so that a video plays on through a reload.
    opened: HashMap<(OsString, Option<&'static str>), Weak<NestedSource>>,
    stamps: Stamps,
    /// The two clips, if it is a show's transition.
    ends: Option<[Arc<NestedSource>; 2]>,
    /// What it works on, if it is an effect.
    filtered: Option<Arc<NestedSource>>,
}

/// Says what a valid shader has, or gives the error that showing it would.
pub(crate) fn check(path: &Path, openers: Openers) -> Result<String> {
    let version = Loader::new(path, Vec::new(), openers).load(None)?;
    let names = version.program.names();
    Ok(format!("{}: valid; it takes {}", path.display(), if names.is_empty() { "no settings" } else { &names }))
}

/// A shader's parameters, with `settings` applied.
pub(crate) fn parameters(path: &Path, settings: &[(String, OsString)], openers: Openers) -> Result<Vec<Parameter>> {
    Ok(Loader::new(path, settings.to_vec(), openers).load(None)?.parameters)
}

/// The files that a shader is made of, and the sources that its text names, as they are written there.
pub(crate) fn references(path: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let compiled = on_compiler_thread(|| dialects::compile(path, &mut Files::default()).ok()).ok().flatten();
    let inputs = compiled.into_iter().flat_map(|program| program.inputs);
    (dialects::parts(path), inputs.filter_map(|input| Some(input.file?.0)).collect())
}

impl Program {
    fn names(&self) -> String {
        let parameters = self.parameters.iter().map(|parameter| parameter.name.as_str());
        let mut names: Vec<_> = parameters.chain(self.inputs.iter().map(|input| input.name.as_str())).collect();
        names.dedup();
        names.join(", ")
    }
}

impl Version {
    pub(super) fn pipelines(&self, gpu: &Gpu) -> Result<Arc<Pipelines>> {
        if let Some(known) = self.pipelines.get(gpu, |known| known.clone()) {
            return Ok(known);
        }
        self.sources.iter().try_for_each(|(nested, _)| nested.prepare(gpu))?;
        let pipelines = Arc::new(on_compiler_thread(|| gpu.checked(|| Ok(Pipelines::new(gpu, &self.program))))??);
        self.pipelines.insert(gpu, pipelines.clone());
        Ok(pipelines)
    }
}

impl Loader {
    pub(super) fn new(path: &Path, settings: Vec<(String, OsString)>, openers: Openers) -> Self {
        Self {
            openers,
            path: path.to_owned(),
            settings,
            opened: HashMap::new(),
            stamps: Stamps::default(),
            ends: None,
            filtered: None,
        }
    }

    pub(super) fn between(self, ends: [Arc<NestedSource>; 2]) -> Self {
        Self { ends: Some(ends), ..self }
    }

    pub(super) fn filtering(self, input: Arc<NestedSource>) -> Self {
        Self { filtered: Some(input), ..self }
    }

    /// A version that follows `previous` is ready on its GPUs, and may have lost a name that was set.
    pub(super) fn load(&mut self, previous: Option<&Version>) -> Result<Version> {
        if !is_shader(&self.path) {
            return Err(unplayable(self.path.display(), "it is no shader; those end in .wgsl, .glsl, .frag or .fs"));
        }
        self.stamps = Stamps::of(dialects::parts(&self.path));
        let mut files = Files::default();
        let path = self.path.clone();
        let compiled = on_compiler_thread(|| dialects::compile(&path, &mut files))
            .unwrap_or_else(|error| Err(Problem::at(None, error.to_string())));
        let explain = |problem| Error::new(ErrorKind::Source, files.explain(&path, problem));
        let mut program = compiled.map_err(explain)?;
        let is_free = |input: &Input| {
            input.file.is_none()
                && input.sound_row.is_none()
                && !self.settings.iter().any(|(name, _)| name.eq_ignore_ascii_case(&input.name))
        };
        let main = program.inputs.iter().position(|input| input.name == "inputImage" && is_free(input));
        let main = main.or_else(|| program.inputs.iter().position(is_free)).filter(|_| self.filtered.is_some());
        match main {
            Some(main) => program.inputs[main].fitted = true,
            None if self.filtered.is_some() => {
                return Err(explain(Problem::at(
                    None,
                    "it is no effect: that reads an image, such as inputImage or iChannel0",
                )));
            }
            None => {}
        }
        if self.ends.is_some() && !program.is_transition {
            let needs = "it is no transition: that has a function `transition`, or the inputs startImage and endImage";
            return Err(explain(Problem::at(None, needs)));
        }

        let mut parameters = program.parameters.clone();
        let mut chosen = HashMap::new();
        for (name, value) in &self.settings {
            let wrong = |message| Error::new(ErrorKind::Invalid, format!("{}: {message}", path.display()));
            let names = || {
                parameters.iter().map(|parameter| &parameter.name).chain(program.inputs.iter().map(|input| &input.name))
            };
            let known = names()
                .find(|known| *known == name)
                .or_else(|| names().find(|known| known.eq_ignore_ascii_case(name)))
                .cloned();
            match (parameters.iter_mut().find(|parameter| Some(&parameter.name) == known.as_ref()), known) {
                (Some(parameter), _) => {
                    parameter.value =
                        parameter.parse(&value.to_string_lossy()).map_err(|cause| wrong(cause.to_string()))?;
                }
                (None, Some(input)) => drop(chosen.insert(input, value.clone())),
                (None, None) if previous.is_some() => {}
                (None, None) if program.names().is_empty() => {
                    return Err(wrong(format!("'{name}' cannot be set; it has no parameters or inputs")));
                }
                (None, None) => return Err(wrong(format!("there is no '{name}' to set; it has {}", program.names()))),
            }
        }
        let mut sources = Vec::new();
        for (index, input) in program.inputs.iter().enumerate() {
            if let Some(filtered) = self.filtered.as_ref().filter(|_| main == Some(index)) {
                sources.push((filtered.clone(), true));
                continue;
            }
            let end =
                [["from", "startImage"], ["to", "endImage"]].iter().position(|names| names.contains(&&*input.name));
            if let Some((ends, end)) = self.ends.as_ref().zip(end) {
                sources.push((ends[end].clone(), true));
                continue;
            }
            let nested = match (chosen.get(&input.name), &input.file) {
                (Some(source), _) => self.open(source.clone(), input)?,
                (None, Some((file, place))) => self
                    .open(named_source(&path, file, self.openers), input)
                    .map_err(|error| explain(Problem::at(*place, error.to_string())))?,
                (None, None) if input.fitted => self.open("testcard".into(), input)?,
                (None, None) if input.sound_row.is_some() => self.open(SOUND.into(), input)?,
                (None, None) => Arc::new(NestedSource::new(Testcard.into()).frozen()),
            };
            sources.push((nested, chosen.contains_key(&input.name)));
        }

        let sweeps_progress =
            program.is_transition && !self.settings.iter().any(|(name, _)| name.eq_ignore_ascii_case("progress"));
        let version = Version { program, parameters, sources, sweeps_progress, pipelines: PerDevice::default() };
        let gpus = previous.map(|previous| previous.pipelines.devices()).unwrap_or_default();
        gpus.iter()
            .try_for_each(|gpu| version.pipelines(gpu).map(drop))
            .map_err(|error| explain(Problem::at(None, error.to_string())))?;
        Ok(version)
    }

    fn open(&mut self, source: OsString, input: &Input) -> Result<Arc<NestedSource>> {
        let key = (source.clone(), input.sound_row);
        if let Some(nested) = self.opened.get(&key).and_then(Weak::upgrade) {
            return Ok(nested);
        }
        let depth = DEPTH.get();
        if depth == DEEPEST {
            return Err(Error::new(
                ErrorKind::Source,
                format!("shaders are inputs of each other past the limit of {DEEPEST}; does one name itself?"),
            ));
        }
        // An audio file is played, and the shader sees its sound.
        let file = has_extension(source.as_ref(), AUDIO).then(|| ("file".to_owned(), source.clone()));
        let source = if file.is_some() { SOUND.into() } else { source };
        let row = input.sound_row.filter(|_| source.to_string_lossy().to_lowercase().starts_with(SOUND));
        let settings: Vec<_> = file.into_iter().chain(row.map(|row| ("row".to_owned(), row.into()))).collect();
        DEPTH.set(depth + 1);
        let opened = self.openers.open(&source, &settings, Default::default(), Waiting::Briefly);
        DEPTH.set(depth);
        let nested = Arc::new(NestedSource::new(opened?));
        self.opened.insert(key, Arc::downgrade(&nested));
        Ok(nested)
    }

    pub(super) fn watch(mut self, mut latest: Arc<Version>) -> Result<Watch<Arc<Version>>> {
        let path = self.path.clone();
        let stamps = move || Stamps::of(dialects::parts(&path));
        Watch::start(&self.path.clone(), Polling::TEXT, self.stamps.clone(), stamps, move || {
            latest = Arc::new(self.load(Some(&latest))?);

            Ok(latest.clone())
        })
    }
}

/// A file lies beside the shader. Any other source stands as it was written.
fn named_source(shader: &Path, named: &Path, openers: Openers) -> OsString {
    if openers.is_file(named.as_os_str()) {
        Path::new(".").join(shader.with_file_name("")).join(named).into()
    } else {
        named.into()
    }
}
