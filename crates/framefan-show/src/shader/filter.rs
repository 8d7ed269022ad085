//! Shaders as effects on another source's picture.

use super::{loader::Loader, player::Shader, relay::Relay};
use crate::base::Openers;
use framefan::{
    AnySource, CommandHandle, Frame, Gpu, HealthEntry, Navigation, NestedSource, Parameter, Picture, Result, Sound,
    Source, SourceInfo, Step, Timeline,
};
use std::{ffi::OsString, path::PathBuf, sync::Arc, time::Duration};

/// How to open an effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub path: PathBuf,
    pub settings: Vec<(String, OsString)>,
    pub openers: Openers,
}

impl Filter {
    pub(crate) const MOST: usize = 16;

    /// What its parameters' names begin with: the file's name, with a dot for its extension.
    pub(crate) fn prefix(&self) -> String {
        format!("{}.", self.path.file_stem().unwrap_or_default().display())
    }

    /// It works on what `input` is pointed at.
    pub(crate) fn open(&self, input: &Relay) -> Result<AnySource> {
        crate::base::check_file(&self.path)?;
        let loader = Loader::new(&self.path, self.settings.clone(), self.openers);
        Shader::load(loader.filtering(Arc::new(NestedSource::new(input.clone().into())))).map(Into::into)
    }
}

/// A source under effects. It takes commands as the source does.
struct Filtered {
    input: Arc<NestedSource>,
    /// In order, each with its prefix.
    filters: Vec<(String, Arc<NestedSource>)>,
}

pub(crate) fn filtered(source: AnySource, filters: &[Filter]) -> Result<AnySource> {
    if filters.is_empty() {
        return Ok(source);
    }
    let mut chain = Filtered { input: Arc::new(NestedSource::new(source)), filters: Vec::new() };
    for filter in filters {
        let relay = Relay::default();
        relay.point_at(chain.last());
        chain.filters.push((filter.prefix(), Arc::new(NestedSource::new(filter.open(&relay)?))));
    }
    Ok(chain.into())
}

impl Filtered {
    fn last(&self) -> &Arc<NestedSource> {
        self.filters.last().map_or(&self.input, |(_, filter)| filter)
    }

    /// The source's parameters have no prefix.
    fn parts(&self) -> impl Iterator<Item = (&str, &Arc<NestedSource>)> {
        [("", &self.input)].into_iter().chain(self.filters.iter().map(|(prefix, filter)| (&**prefix, filter)))
    }
}

impl Source for Filtered {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        let keeps_state = self.parts().any(|(_, part)| part.info().keeps_state);
        self.input.info().keeps_state(keeps_state).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<()> {
        self.parts().try_for_each(|(_, part)| part.prepare(gpu))
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        // An effect may read it at any scale.
        step.set_shown_size(None);
        self.parts().try_for_each(|(_, part)| part.advance(step)).map(|()| Picture::Draw)
    }

    fn draw(&self, (): &mut (), frame: &mut Frame<'_>) -> Result<()> {
        self.last().draw(frame)
    }

    fn candidate_key(&self) -> Option<u64> {
        NestedSource::candidate_key_of(self.parts().map(|(_, part)| part))
    }

    fn parameters(&self) -> Vec<Parameter> {
        let mut all = Vec::new();
        for (prefix, part) in self.parts() {
            for mut parameter in part.with(|source| source.parameters()) {
                parameter.name.insert_str(0, prefix);
                all.push(parameter);
            }
        }
        all
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        let named = self.parts().filter_map(|(prefix, part)| Some((name.strip_prefix(prefix)?, part)));
        named.for_each(|(name, part)| _ = part.with(|source| source.set(name, value)));
    }

    fn set_text(&mut self, name: &str, text: &str) {
        self.input.with(|source| source.set_text(name, text)).ok();
    }

    fn timeline(&self) -> Option<Timeline> {
        self.input.with(|source| source.timeline())
    }

    fn submit_cue(&mut self, name: &str, time: Duration, handle: CommandHandle) {
        self.input.with(|source| source.submit_cue(name, time, handle)).ok();
    }

    fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) {
        self.input.with(|source| source.navigate(navigation, time, handle)).ok();
    }

    fn cancel_cues(&mut self) {
        self.input.with(AnySource::cancel_cues).ok();
    }

    fn save(&self) -> Option<serde_json::Value> {
        self.input.with(|source| source.save())
    }

    fn restore(&mut self, saved: &serde_json::Value) {
        self.input.with(|source| source.restore(saved));
    }

    fn sounds(&self) -> Vec<Sound> {
        self.parts().flat_map(|(_, part)| part.sounds()).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.parts().flat_map(|(prefix, part)| part.health(prefix.strip_suffix('.').unwrap_or("source"))).collect()
    }
}
