//! The JSON at the top of an ISF file, in versions 1 and 2.

use crate::shader::lex;
use crate::shader::{
    files::{Checked, Files, Place, Problem},
    parameter::of_type,
    program::{Buffer, Image, Input, Pass, Program, Sampling},
};
use serde_json::Value;
use std::ops::Range;

/// Where the JSON is: in the first block comment, before any code.
pub(super) fn find(text: &str) -> Option<Range<usize>> {
    let start = text.find("/*")? + 2;
    let json = &text[start..start + text[start..].find("*/")?];
    (lex::generated(&text[..start - 2]).is_empty() && json.trim_start().starts_with('{'))
        .then_some(start..start + json.len())
}

pub(super) struct Header {
    /// Lacks only its stages.
    pub program: Program,
    pub image_names: Vec<String>,
    /// The buffer that is the picture, if the last pass draws into one.
    pub shown_buffer: Option<usize>,
}

struct Reader<'a> {
    files: &'a Files,
    program: Program,
    images: Vec<(String, Image)>,
}

pub(super) fn read(files: &Files) -> Checked<Header> {
    let text = files.text(0);
    let range = find(files.text(0)).unwrap_or_default();
    let json: Value = serde_json::from_str(&text[range.clone()]).map_err(|error| {
        let line_start: usize =
            text[range.clone()].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let place = Place { file: 0, offset: range.start + line_start + error.column().saturating_sub(1) };
        Problem::at(
            place,
            format!("the JSON header is malformed: {}", error.to_string().split(" at line").next().unwrap_or_default()),
        )
    })?;
    let mut reader = Reader { files, program: Program::default(), images: Vec::new() };
    for (name, input) in entries(&json["INPUTS"]) {
        reader.input(name, input)?;
    }
    for (name, imported) in entries(&json["IMPORTED"]) {
        let path = imported["PATH"].as_str().ok_or_else(|| reader.fail(name, "this import needs one PATH"))?;
        let file = Some((path.into(), reader.place_of(path)));
        reader.image_input(Input {
            name: reader.identifier(name)?,
            file,
            fitted: false,
            as_opengl: true,
            sound_row: None,
        });
    }
    for (name, buffer) in entries(&json["PERSISTENT_BUFFERS"]) {
        let index = reader.buffer(name, buffer)?;
        reader.program.buffers[index].persistent = true;
    }
    let mut targets = Vec::new();
    for pass in json["PASSES"].as_array().into_iter().flatten() {
        targets.push(pass["TARGET"].as_str().map(|name| reader.buffer(name, pass)).transpose()?);
    }
    let shown_buffer = targets.last().copied().flatten();
    if targets.last().is_none_or(Option::is_some) {
        targets.push(None);
    }

    let Reader { mut program, images, .. } = reader;
    let bound: Vec<_> = images.iter().map(|&(_, image)| (image, Sampling::default())).collect();
    program.passes = targets.into_iter().map(|target| Pass { stage: 0, target, images: bound.clone() }).collect();
    let image_names: Vec<_> = images.iter().map(|(name, _)| name.clone()).collect();
    program.is_transition = ["startImage", "endImage"].iter().all(|name| image_names.iter().any(|known| known == name));
    let shown_buffer = images.iter().position(|&(_, image)| Some(image) == shown_buffer.map(Image::Buffer));
    program.check_limits().map(|()| Header { program, image_names, shown_buffer })
}

/// Named things come as a dictionary, a list of names, or a list of dictionaries with a `NAME`.
fn entries(list: &Value) -> Vec<(&str, &Value)> {
    match list {
        Value::Object(named) => named.iter().map(|(name, entry)| (name.as_str(), entry)).collect(),
        Value::Array(all) => {
            all.iter().map(|entry| (entry["NAME"].as_str().or(entry.as_str()).unwrap_or_default(), entry)).collect()
        }
        _ => Vec::new(),
    }
}

/// Editors have written numbers as booleans and as strings.
fn number(value: &Value) -> Option<f64> {
    let written =
        || value.as_str().and_then(|text| text.trim().parse().ok().or(text.parse::<bool>().ok().map(f64::from)));
    value.as_f64().or(value.as_bool().map(f64::from)).or_else(written)
}

impl Reader<'_> {
    fn place_of(&self, quoted: &str) -> Option<Place> {
        Some(Place { file: 0, offset: self.files.text(0).find(&Value::from(quoted).to_string()).unwrap_or(0) })
    }

    fn fail(&self, quoted: &str, message: &str) -> Problem {
        Problem::at(self.place_of(quoted), message)
    }

    fn identifier(&self, name: &str) -> Checked<String> {
        let is_identifier = matches!(&lex::generated(name)[..], [only] if only.is_name() && only.is(name));
        is_identifier
            .then(|| name.to_owned())
            .ok_or_else(|| self.fail(name, &format!("'{name}' cannot be the NAME of a GLSL variable")))
    }

    fn image_input(&mut self, input: Input) {
        self.images.push((input.name.clone(), Image::Input(self.program.inputs.len())));
        self.program.inputs.push(input);
    }

    fn input(&mut self, name: &str, input: &Value) -> Checked<()> {
        let name = self.identifier(name)?;
        let kind = input["TYPE"].as_str().unwrap_or_default();
        let type_name = match kind {
            "event" | "bool" => "bool",
            "long" => "int",
            "point2D" => "vec2",
            "color" => "vec4",
            "image" => {
                self.image_input(Input { name, file: None, fitted: true, as_opengl: true, sound_row: None });
                return Ok(());
            }
            "audio" | "audioFFT" => {
                let sound_row = Some(if kind == "audio" { "wave" } else { "spectrum" });
                self.image_input(Input { name, file: None, fitted: false, as_opengl: true, sound_row });
                return Ok(());
            }
            "float" => "float",
            _ => "",
        };
        let unknown = || {
            self.fail(
                &name,
                &format!(
                    "'{kind}' is not a TYPE; use event, bool, long, float, point2D, color, image, audio or audioFFT"
                ),
            )
        };
        let mut parameter = of_type(&name, type_name).ok_or_else(unknown)?;
        let stated = [&input["DEFAULT"], &input["IDENTITY"], &input["VALUES"][0], &input["MIN"]]
            .into_iter()
            .find(|value| !value.is_null());
        for (index, component) in parameter.value.iter_mut().enumerate() {
            *component =
                stated.and_then(|stated| number(stated.get(index).unwrap_or(stated))).unwrap_or((index == 3).into());
        }
        let [labels, values] = ["LABELS", "VALUES"].map(|key| input[key].as_array().into_iter().flatten());
        parameter.labels = labels
            .zip(values)
            .filter_map(|(label, value)| Some((label.as_str()?.to_owned(), number(value)?)))
            .collect();
        parameter.is_event = kind == "event";
        if kind == "color" {
            parameter.kind = framefan::ParameterKind::Colour;
        }
        parameter.range = number(&input["MIN"]).zip(number(&input["MAX"])).filter(|(least, most)| least < most);
        self.program.parameters.push(parameter);
        Ok(())
    }

    fn buffer(&mut self, name: &str, description: &Value) -> Checked<usize> {
        let known = self.images.iter().find_map(|(known, image)| match image {
            Image::Buffer(index) if known == name => Some(*index),
            _ => None,
        });
        let index = known.unwrap_or(self.program.buffers.len());
        if known.is_none() {
            self.images.push((self.identifier(name)?, Image::Buffer(index)));
            self.program.buffers.push(Buffer::default());
        }
        // Older files have these keys in lower case.
        let is_set = |key: &str| {
            [key, &key.to_lowercase()].iter().any(|key| number(&description[key]).is_some_and(|value| value > 0.0))
        };
        let buffer = &mut self.program.buffers[index];
        buffer.float = buffer.float || is_set("FLOAT");
        buffer.persistent = buffer.persistent || is_set("PERSISTENT");
        for (side, stated) in buffer.sides.iter_mut().zip([&description["WIDTH"], &description["HEIGHT"]]) {
            *side =
                stated.as_str().map(str::to_owned).or(stated.as_f64().map(|pixels| pixels.to_string())).or(side.take());
        }
        match self.program.buffers[index].size((16, 16).into(), &self.program.parameters) {
            Some(_) => Ok(index),
            None => Err(self.fail(name, "this buffer's WIDTH or HEIGHT is malformed, or names an unknown input")),
        }
    }
}
