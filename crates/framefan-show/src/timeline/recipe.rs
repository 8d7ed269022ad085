//! How to open one of a show's sources.

use super::{
    Value,
    problems::{At, Problems, Weight},
};
use crate::{
    base::{Openers, Waiting, check_source, numbered},
    layers::{InputPlan, SharedInputs, Stack, StackPlan},
    media::{colour_in, listing::is_playlist, parse_colour, web},
};
use framefan::{AnySource, Result};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt,
    hash::{Hash, Hasher},
    path::Path,
    sync::Arc,
    time::Duration,
};

#[derive(Clone)]
pub(super) struct Factory(pub Arc<dyn Fn() -> Result<AnySource> + Send + Sync>);

/// Equal recipes give equal sources, so what is loaded outlasts an edit of the show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub source: OsString,
    pub settings: Vec<(String, OsString)>,
    pub factory: Option<Factory>,
    pub layers: Option<Arc<StackPlan>>,
    pub openers: Openers,
}

/// A source as seen from the show's folder.
pub(super) fn resolve(folder: &Path, source: &str, openers: Openers) -> OsString {
    if openers.is_file(source.as_ref()) { folder.join(source).into() } else { source.into() }
}

/// A setting's text is a path if it has an extension, and otherwise a label, a colour or a scene.
pub(crate) fn is_path(text: &str) -> bool {
    Path::new(text).extension().is_some_and(|end| end.to_string_lossy().contains(char::is_alphabetic))
}

impl Recipe {
    pub(super) fn of(source: impl Into<OsString>, openers: Openers) -> Self {
        Self { source: source.into(), settings: Vec::new(), factory: None, layers: None, openers }
    }

    /// Notes at `at` if the source is a file that is not there.
    pub(super) fn new(folder: &Path, source: &str, openers: Openers, at: At, problems: &mut Problems) -> Self {
        let recipe = Self::of(resolve(folder, source, openers), openers);
        if source.is_empty() {
            problems.error(at, "it needs a source, such as source = \"intro.mp4\"");
        } else if let Some(colour) = colour_in(source) {
            problems.keep(at, parse_colour(colour));
        } else if openers.is_file(source.as_ref())
            && let Err(error) = check_source(recipe.source.as_ref())
        {
            problems.add(Weight::Missing, at, error);
        }
        recipe
    }

    pub(super) fn with(mut self, folder: &Path, settings: &BTreeMap<String, Value>) -> Self {
        let text = |name: &str, value: &Value| match value {
            Value::Text(text) if self.is_page() && name.eq_ignore_ascii_case(web::PROFILE) => folder.join(text).into(),
            Value::Text(text) if is_path(text) => resolve(folder, text, self.openers),
            value => value.to_string().into(),
        };
        self.settings = settings.iter().map(|(name, value)| (name.clone(), text(name, value))).collect();
        self
    }

    pub(super) fn is_shader(&self) -> bool {
        self.openers.is_file(&self.source) && crate::shader::is_shader(self.source.as_ref())
    }

    pub(super) fn is_playlist(&self) -> bool {
        self.openers.is_file(&self.source) && is_playlist(self.source.as_ref())
    }

    pub(super) fn is_page(&self) -> bool {
        web::is_page(&self.source)
    }

    pub(super) fn takes_settings(&self) -> bool {
        self.is_shader() || self.is_page() || !numbered::files(self.source.as_ref()).is_empty()
    }

    /// As one that a clip with no layers may share with layers. Streams and senders have no time to carry on.
    pub(super) fn shareable(&self) -> Option<InputPlan> {
        let is_live = !self.openers.is_file(&self.source) && self.source.to_string_lossy().contains(':');
        (self.layers.is_none() && !is_live).then(|| self.input(None))
    }

    /// As a layer's source. With an `owner`, it is no other layer's.
    pub(super) fn input(&self, owner: Option<(&str, usize)>) -> InputPlan {
        let recipe = self.clone();
        InputPlan::new(&self.source, (self, owner), move || recipe.open())
    }

    pub(super) fn open(&self) -> Result<AnySource> {
        match (&self.factory, &self.layers) {
            (Some(Factory(make)), _) => make(),
            (_, Some(layers)) => Ok(Stack::open(layers, &SharedInputs::default(), Duration::ZERO).into()),
            _ => self.openers.open(&self.source, &self.settings, Default::default(), Waiting::Briefly),
        }
    }
}

impl PartialEq for Factory {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Factory {}

impl Hash for Factory {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).cast::<()>().hash(state);
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Factory")
    }
}
