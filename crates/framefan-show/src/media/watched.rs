use crate::base::{
    check_file,
    watch::{Polling, Stamps, Watch},
};
use framefan::{AnySource, Gpu, HealthEntry, Parameter, Picture, Result, Sound, Source, SourceInfo, Step};
use std::path::Path;

/// An image or a video that follows its file. Those give pixels, so there is nothing to draw.
struct Watched {
    source: AnySource,
    watch: Watch<AnySource>,
}

/// Opens `path`, and again whenever it has been replaced and is whole.
pub(crate) fn watched(path: &Path, open: impl Fn(&Path) -> Result<AnySource> + Send + 'static) -> Result<AnySource> {
    let [stamped, opened] = [path.to_owned(), path.to_owned()];
    let stamps = move || Stamps::of([stamped.clone()]);
    let known = stamps();
    let source = open(path)?;
    let reopen = move || check_file(&opened).and_then(|()| open(&opened));
    Ok(Watched { source, watch: Watch::start(path, Polling::MEDIA, known, stamps, reopen)? }.into())
}

impl Source for Watched {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        self.source.info()
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        if let Some(newer) = self.watch.take(step) {
            let values = std::mem::replace(&mut self.source, newer).parameters();
            values.iter().try_for_each(|known| self.source.set(&known.name, &known.value))?;
        }
        self.source.advance(step)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.source.parameters()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.source.set(name, value).ok();
    }

    fn sounds(&self) -> Vec<Sound> {
        self.source.sounds()
    }

    fn health(&self) -> Vec<HealthEntry> {
        [self.watch.health()].into_iter().chain(self.source.health()).collect()
    }
}
