use crate::{
    choices,
    handles::{self, Object},
    pointers::{self, Extensible},
    status::Status,
    status::{Failure, Outcome, guard},
};
use framefan::{Gpu, LiveInput, Rate, Settings};
use framefan_show::{Options, timeline::ShowFile};
use std::{ffi::c_char, sync::Arc};

/// Plays one source on a render thread of its own.
pub type Engine = u64;

/// What an engine plays, and how.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct EngineOptions {
    /// The size of this struct.
    pub struct_size: usize,
    /// "nebula", "clock", "testcard", "share:NAME", a stream URL, or the path of a video, image,
    /// shader or show file. With null, the source is what the host pushes.
    pub source: *const c_char,
    /// The GPU, by its index or part of its name. The default is the best one.
    pub adapter: *const c_char,
    /// `setting_count` texts of the form "NAME=VALUE": parameters, or sources for image inputs.
    pub settings: *const *const c_char,
    /// The length of `settings`.
    pub setting_count: usize,
    /// Caps the frame rate, at 1 to 1000. The default is the display's or the source's.
    pub fps: f64,
    /// The width to draw at. The default is the source's own.
    pub canvas_width: u32,
    /// The height to draw at.
    pub canvas_height: u32,
    /// A `FramefanSmoothing`. Pushed frames need a canvas for it.
    pub smoothing: u32,
    /// The frames that smoothing prepares ahead, 1 to 3. The default is 2.
    pub depth: u32,
    /// A `FramefanTiming`.
    pub timing: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: the tests' C program pins the layout.
unsafe impl Extensible for EngineOptions {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, reserved) + size_of::<u32>();
}

pub(crate) struct Player {
    pub engine: Arc<framefan::Engine>,
    /// Present if the host pushes the pictures.
    pub input: Option<LiveInput>,
    /// Present if it plays one.
    pub show_file: Option<ShowFile>,
}

impl Object for Player {
    const NOUN: &str = "engine";
}

pub(crate) fn running(engine: Engine) -> Outcome<Arc<framefan::Engine>> {
    Ok(handles::get::<Player>(engine)?.engine.clone())
}

impl EngineOptions {
    fn playback(&self) -> Outcome<Settings> {
        if self.reserved != 0 {
            return Err(Failure::invalid("options.reserved must be 0"));
        }
        let fps = (self.fps != 0.0).then(|| self.fps.to_string().parse::<Rate>()).transpose();
        let settings = Settings::new()
            .canvas(choices::size(self.canvas_width, self.canvas_height))
            .fps(fps.map_err(Failure::invalid)?)
            .smoothing(choices::smoothing(self.smoothing)?);
        let settings = if self.depth == 0 { settings } else { settings.depth(self.depth) };
        settings.check()?;
        Ok(settings)
    }

    fn start(&self, source: Option<&str>, adapter: Option<&str>, settings: &[&str]) -> Outcome<Player> {
        let playback = self.playback()?;
        let mut opening = Options::new().timing(choices::timing(self.timing)?);
        for setting in settings {
            let malformed = || Failure::invalid(format!("'{setting}' is not a setting; write it like speed=0.5"));
            let (name, value) = setting.split_once('=').ok_or_else(malformed)?;
            opening = opening.set(name.trim(), value);
        }
        let input = LiveInput::new();
        let is_pushed = source.is_none();
        let (source, show_file) = match source {
            Some(source) => opening.open_with_file(source)?,
            None if !settings.is_empty() => return Err(Failure::invalid("pushed frames have nothing to set")),
            None if self.smoothing != 0 && self.canvas_width == 0 => {
                return Err(Failure::invalid("give a canvas size to smooth pushed frames"));
            }
            None => (input.source(), None),
        };
        let sound = show_file.as_ref().and_then(ShowFile::sound).unwrap_or_default();
        let playback = playback.sound(sound.mute(true));
        let gpu = adapter.map_or_else(Gpu::open, Gpu::open_named)?;
        Ok(Player {
            engine: Arc::new(framefan::Engine::start(&gpu, source, playback)?),
            input: is_pushed.then_some(input),
            show_file,
        })
    }
}

/// Opens the GPU and the source, and starts an engine. Its time starts with its first view,
/// sender or reader.
///
/// Threads: waits until the source's first picture is at hand, which can take seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn framefan_engine_create(options: *const EngineOptions, engine: *mut Engine) -> Status {
    // SAFETY: the header's contract.
    guard(|| unsafe {
        let options = pointers::versioned(options, "options")?;
        let engine = pointers::room(engine, "engine")?;
        let source = pointers::optional_text(options.source, "the source")?;
        let adapter = pointers::optional_text(options.adapter, "the adapter")?;
        let settings = pointers::items(options.settings, options.setting_count, "settings")?;
        let settings = settings.iter().map(|&text| pointers::text(text, "a setting")).collect::<Outcome<Vec<_>>>()?;
        engine.write(handles::insert(options.start(source, adapter, &settings)?, None)?);
        Ok(())
    })
}

/// Stops an engine, and closes its views, senders, readers and outputs.
///
/// Threads: waits for the render thread, a frame as a rule.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_engine_destroy(engine: Engine) -> Status {
    guard(|| handles::close::<Player>(engine))
}
