use super::table::OPENERS;
use crate::{
    base::{Waiting, check_source},
    layers::{Content, Grid, InputPlan, LayerPlan, SharedInputs, Stack, StackPlan, Tiling, title_of, values::tracks},
    text::Template,
};
use framefan::{AnySource, Error, ErrorKind, LayerSettings, Result, Settings, Size, share::Timing};
use std::{ffi::OsString, sync::Arc, time::Duration};

/// Sources as the tiles of one canvas, for [`Options::open_tiles`](crate::Options::open_tiles).
#[derive(Clone, Debug)]
pub struct Multiviewer {
    sources: Vec<OsString>,
    grid: Grid,
    labels: bool,
    canvas: Size,
}

impl Multiviewer {
    /// Anything that [`open`](crate::open) takes, in as square a grid as holds them all.
    pub fn new(sources: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            sources: sources.into_iter().map(Into::into).collect(),
            grid: Grid::default(),
            labels: false,
            canvas: Size::new(1920, 1080),
        }
    }

    /// Lays them out so. With more sources than cells, a new page comes up every 10 s.
    pub fn grid(self, grid: impl Into<Option<Grid>>) -> Self {
        Self { grid: grid.into().unwrap_or_default(), ..self }
    }

    /// Writes each source's name on its tile.
    pub fn labels(self, labels: bool) -> Self {
        Self { labels, ..self }
    }

    /// The size of all of it. The default is 1920x1080.
    pub fn canvas(self, size: impl Into<Option<Size>>) -> Self {
        Self { canvas: size.into().unwrap_or(self.canvas), ..self }
    }

    pub(super) fn open(&self, timing: Timing) -> Result<AnySource> {
        let invalid = |message: String| Err(Error::new(ErrorKind::Invalid, message));
        if !(1..=StackPlan::MOST_LAYERS).contains(&self.sources.len()) {
            return invalid(format!(
                "a grid takes 1 to {} sources, not {}",
                StackPlan::MOST_LAYERS,
                self.sources.len()
            ));
        }
        Settings::new().canvas(self.canvas).check()?;
        self.sources
            .iter()
            .filter(|source| OPENERS.is_file(source))
            .try_for_each(|file| check_source(file.as_ref()))?;
        let titles = self.titles();
        let area = [0, 0, self.canvas.width, self.canvas.height].map(f64::from);
        let tiling = Tiling::new(self.grid, area, 0.0, Tiling::PAGE_TIME, titles.clone());
        if !tiling.has_room() {
            return invalid(format!("a canvas of {} has no room for the grid's cells", self.canvas));
        }
        let layer = |(tile, (source, title)): (usize, (&OsString, String))| {
            let own = source.clone();
            let input = InputPlan::new(source, source, move || OPENERS.open(&own, &[], timing, Waiting::Briefly));
            let label = self.labels.then(|| Template::literal(&title));
            let plain =
                LayerPlan::new(title, Content::Source(input), tracks(&LayerSettings::new(tiling.cell(tile)), None));
            Arc::new(LayerPlan { tile: Some(tile), label, ..plain })
        };
        let layers = self.sources.iter().zip(titles).enumerate().map(layer).collect();
        let plan = StackPlan { canvas: self.canvas, layers, tiling: Some(tiling), state: Vec::new(), duration: None };
        Ok(Stack::open(&Arc::new(plan), &SharedInputs::default(), Duration::ZERO).into())
    }

    /// Those that are alike get their numbers.
    fn titles(&self) -> Vec<String> {
        let plain: Vec<_> = self.sources.iter().map(|source| title_of(source)).collect();
        let is_alone = |title: &String| plain.iter().filter(|other| *other == title).count() == 1;
        plain
            .iter()
            .zip(1..)
            .map(|(title, number)| if is_alone(title) { title.clone() } else { format!("{title} ({number})") })
            .collect()
    }
}
