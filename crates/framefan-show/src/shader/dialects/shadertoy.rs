//! Shadertoy: `mainImage`, with the other tabs in files beside it.

use super::{WEBGL, fragment_main};
use crate::shader::lex;
use crate::shader::{
    files::{Checked, Files, Place, Problem, neighbours},
    glsl::{self, Setting},
    is_shader,
    program::{Buffer, Image, Input, Pass, Program, Sampling, Stage},
};
use std::path::{Path, PathBuf};

const TABS: [&str; 5] = ["buffera", "bufferb", "bufferc", "bufferd", "common"];
const UNIFORMS: &str = "
    vec3 iResolution = vec3(ff_floats(0).xy, 1.0);
    float iTime = ff_floats(0).z, iGlobalTime = iTime, iTimeDelta = ff_floats(0).w, iFrameRate = ff_floats(1).w;
    int iFrame = int(ff_row(1).x);
    vec4 iMouse = ff_floats(2), iDate = ff_floats(3) - vec4(0.0, 1.0, 0.0, 0.0);
    float iSampleRate = 44100.0;
    float iChannelTime[4] = float[4](iTime, iTime, iTime, iTime);
    vec3 iChannelResolution[4] = vec3[4](vec3(ff_pixels(0), 1), vec3(ff_pixels(1), 1), vec3(ff_pixels(2), 1), vec3(ff_pixels(3), 1));
";

/// Lower case, and letters and digits only, so that `Buffer A` is `buffer-a`.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The files of `TABS` beside `Image.glsl` or `waves-image.glsl`.
pub(super) fn tabs(path: &Path) -> [Option<PathBuf>; 5] {
    let stem = |path: &Path| plain(&path.file_stem().unwrap_or_default().to_string_lossy());
    let Some(prefix) = stem(path).strip_suffix("image").map(str::to_owned) else { return Default::default() };
    let beside = neighbours(path);
    TABS.map(|tab| beside.iter().find(|other| is_shader(other) && stem(other) == format!("{prefix}{tab}")).cloned())
}

struct Channel {
    source: String,
    options: Vec<String>,
    place: Place,
}

/// Takes lines such as `#iChannel0 "wood.jpg" nearest` out of a file's text.
fn channels(files: &Files, file: usize) -> Checked<(String, [Option<Channel>; 4])> {
    let mut text = files.text(file).to_owned();
    let mut channels = [const { None }; 4];
    let mut offset = 0;
    for line in files.text(file).split_inclusive('\n') {
        if let Some(rest) = line.trim_start().strip_prefix("#iChannel") {
            let place = Place { file, offset };
            let parse = || {
                let ((number, _), (source, options)) =
                    rest.split_once('"').and_then(|parts| Some((parts, parts.1.split_once('"')?)))?;
                let options = options.split("//").next()?.split_whitespace().map(str::to_lowercase).collect();
                let source = source.trim_start_matches("file://").to_owned();
                Some((
                    number.trim().parse().ok().filter(|&number: &usize| number < 4)?,
                    Channel { source, options, place },
                ))
            };
            let (number, channel) = parse().ok_or_else(|| {
                Problem::at(place, "write a channel like #iChannel0 \"wood.jpg\", with a number from 0 to 3")
            })?;
            channels[number] = Some(channel);
            Files::without(&mut text, offset..offset + line.len());
        }
        offset += line.len();
    }
    Ok((text, channels))
}

pub(super) fn compile(path: &Path, files: &mut Files) -> Checked<Program> {
    let [buffers @ .., common] = tabs(path);
    let common = common.map(|common| files.read(&common)).transpose()?;
    let mut program = Program::default();
    let mut tabs = Vec::new();
    let mut buffer_of = [None; 4];
    for (letter, tab) in buffers.iter().enumerate().filter_map(|(letter, tab)| Some((letter, tab.as_ref()?))) {
        buffer_of[letter] = Some(program.buffers.len());
        tabs.push((files.read(tab)?, buffer_of[letter]));
        program.buffers.push(Buffer { float: true, persistent: true, ..Buffer::default() });
    }
    tabs.push((0, None));

    let names = [0, 1, 2, 3].map(|number| format!("iChannel{number}"));
    let mut units = Vec::new();
    for (file, target) in tabs {
        let (text, channels) = channels(files, file)?;
        let texts: Vec<_> =
            common.map(|common| (files.text(common), common)).into_iter().chain([(text.as_str(), file)]).collect();
        let unit = glsl::parse(WEBGL, &texts)?;
        if !unit.functions.contains("mainImage") {
            return Err(Problem::at(Place { file, offset: 0 }, "this tab has no function mainImage"));
        }
        let is_standard =
            |name: &str| name.starts_with("iChannel") || lex::generated(UNIFORMS).iter().any(|token| token.is(name));
        for uniform in unit.uniforms.iter().filter(|uniform| !is_standard(&uniform.name.text)) {
            if !program.parameters.iter().any(|known| uniform.name.is(&known.name)) {
                program.parameters.push(glsl::parameter(files, uniform)?);
            }
        }
        let mut images = Vec::new();
        for ((name, channel), by_letter) in names.iter().zip(channels).zip(buffer_of) {
            images.push(match channel {
                Some(channel) => wire(&mut program, name, &channel, target, buffer_of)?,
                None if !unit.mentions(name) && !unit.mentions("iChannelResolution") => {
                    (Image::Flat(0), Sampling::default())
                }
                None => by_letter.map_or_else(
                    || input(&mut program, name, None),
                    |buffer| (Image::Buffer(buffer), Sampling::default()),
                ),
            });
        }
        program.passes.push(Pass { stage: units.len(), target, images });
        units.push(unit);
    }
    program.check_limits()?;
    let after =
        fragment_main("mainImage(ff_FragColor, ff_FragCoord.xy); if (ff_is_last()) ff_FragColor.a = 1.0;", false);
    let setting = Setting {
        stage: naga::ShaderStage::Fragment,
        images: &names,
        parameters: &program.parameters,
        before: UNIFORMS,
        after: &after,
    };
    program.stages = units
        .iter()
        .map(|unit| Ok(Stage { vertex: None, fragment: glsl::compile(unit, &setting)? }))
        .collect::<Checked<_>>()?;
    Ok(program)
}

fn input(program: &mut Program, name: &str, file: Option<(PathBuf, Option<Place>)>) -> (Image, Sampling) {
    let path = |file: &Option<(PathBuf, _)>| file.as_ref().map(|(path, _)| path.clone());
    let known = program.inputs.iter().position(|input| input.name == name && path(&input.file) == path(&file));
    let index = known.unwrap_or_else(|| {
        program.inputs.push(Input { name: name.to_owned(), file, fitted: false, as_opengl: true, sound_row: None });
        program.inputs.len() - 1
    });
    (Image::Input(index), Sampling { repeat: true, nearest: false, mipmap: true })
}

fn wire(
    program: &mut Program,
    name: &str,
    channel: &Channel,
    own: Option<usize>,
    buffer_of: [Option<usize>; 4],
) -> Checked<(Image, Sampling)> {
    let fail = |message: String| Problem::at(channel.place, message);
    let buffer = |buffer: Option<usize>| {
        let missing = || {
            fail(format!(
                "there is no buffer '{}'; buffers are files such as 'Buffer A.glsl' beside 'Image.glsl'",
                channel.source
            ))
        };
        buffer.map(|buffer| (Image::Buffer(buffer), Sampling::default())).ok_or_else(missing)
    };
    let (image, mut sampling) = match TABS[..4].iter().position(|tab| *tab == plain(&channel.source)) {
        Some(letter) => buffer(buffer_of[letter])?,
        None if channel.source == "self" => buffer(own)?,
        None => input(program, name, Some((channel.source.clone().into(), Some(channel.place)))),
    };
    for option in &channel.options {
        match option.as_str() {
            "repeat" | "clamp" => sampling.repeat = option == "repeat",
            "nearest" | "linear" | "mipmap" => {
                (sampling.nearest, sampling.mipmap) = (option == "nearest", option == "mipmap")
            }
            _ => return Err(fail(format!("'{option}' is not one of repeat, clamp, nearest, linear and mipmap"))),
        }
    }
    Ok((image, sampling))
}
