//! The system's fonts, and those that shows bring.

use crate::base::{check_file, text::FONT, unplayable};
use cosmic_text::{FamilyOwned, FontSystem, fontdb};
use framefan::Result;
use parking_lot::{Mutex, MutexGuard};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

const LARGEST_FILE: u64 = 128 << 20;
const BUNDLED: &str = "JetBrains Mono";
const SANS: [&str; 6] = ["Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "DejaVu Sans", "Arial"];
const SERIF: [&str; 4] = ["Noto Serif", "Times New Roman", "Liberation Serif", "DejaVu Serif"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Font {
    Default,
    Family(String),
    File(PathBuf),
}

pub(super) struct Fonts {
    pub system: FontSystem,
    /// The family of each file that has been read.
    files: HashMap<PathBuf, String>,
}

/// The first call looks through the system's fonts, and any may wait for a text that is being set.
pub(super) fn fonts() -> MutexGuard<'static, Fonts> {
    static FONTS: LazyLock<Mutex<Fonts>> = LazyLock::new(|| {
        let mut system = FontSystem::new_with_fonts([fontdb::Source::Binary(Arc::new(FONT))]);
        let first =
            |names: &[&str]| names.iter().find_map(|name| family(system.db(), name)).unwrap_or(BUNDLED.to_owned());
        let [sans, serif] = [first(&SANS), first(&SERIF)];
        let database = system.db_mut();
        database.set_sans_serif_family(sans);
        database.set_serif_family(serif);
        database.set_monospace_family(BUNDLED);
        Mutex::new(Fonts { system, files: HashMap::new() })
    });
    FONTS.lock()
}

/// Fails if a file is no font, or the system lacks a family.
pub(crate) fn check_font(font: &Font) -> std::result::Result<(), String> {
    match (fonts().family(font), font) {
        (Ok(None), Font::Family(name)) => {
            Err(format!("this machine has no font '{name:.80}', so the default stands in"))
        }
        (found, _) => found.map(drop).map_err(|error| error.to_string()),
    }
}

/// As it is spelt there.
fn family(database: &fontdb::Database, name: &str) -> Option<String> {
    let lower = name.to_lowercase();
    database
        .faces()
        .flat_map(|face| &face.families)
        .map(|(known, _)| known)
        .find(|known| known.to_lowercase() == lower)
        .cloned()
}

impl Fonts {
    /// `None` for the default.
    pub(super) fn family(&mut self, font: &Font) -> Result<Option<FamilyOwned>> {
        let named = |name: String| FamilyOwned::Name(name.into());
        Ok(match font {
            Font::Default => None,
            Font::File(path) => Some(named(self.read(path)?)),
            Font::Family(name) => match name.to_lowercase().as_str() {
                "sans-serif" => Some(FamilyOwned::SansSerif),
                "serif" => Some(FamilyOwned::Serif),
                "monospace" => Some(FamilyOwned::Monospace),
                _ => family(self.system.db(), name).map(named),
            },
        })
    }

    /// Its face gets a family of its own, so that no installed font of the same name is taken for it.
    fn read(&mut self, path: &Path) -> Result<String> {
        if let Some(known) = self.files.get(path) {
            return Ok(known.clone());
        }
        check_file(path)?;
        let fail = |cause: &str| unplayable(path.display(), cause);
        if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) {
            return Err(fail("a font may have 128 MiB at most"));
        }
        let mut own = fontdb::Database::new();
        own.load_font_data(std::fs::read(path).map_err(|cause| fail(&cause.to_string()))?);
        let mut face =
            own.faces().next().ok_or_else(|| fail("it is damaged, or no TrueType or OpenType font"))?.clone();
        let name = path.display().to_string();
        face.families = vec![(name.clone(), fontdb::Language::English_UnitedStates)];
        (face.weight, face.style, face.stretch) = Default::default();
        self.system.db_mut().push_face_info(face);
        self.files.insert(path.to_owned(), name.clone());
        Ok(name)
    }
}
