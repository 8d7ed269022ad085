//! A show's `[[outputs]]`, and the walls that grids stand for.

use super::{
    Blend, Output, calibration,
    problems::{At, Problems},
    recipe::Recipe,
};
use crate::{
    base::{Look, is_url},
    media::Recording,
};
use framefan::{AnySource, Calibration, Fit, Mapping, Rate, Result, Size, share::Transport};
use std::{path::Path, time::Duration};

/// One output of a show, ready to open.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// No other in the show has it.
    pub name: String,
    /// Where its picture goes.
    pub destination: Destination,
    /// For [`framefan::Output::fit`].
    pub fit: Fit,
    /// For [`framefan::Output::mapping`].
    pub mapping: Mapping,
    /// For [`framefan::Output::calibration`].
    pub calibration: Calibration,
    /// In lower case, the nodes of a cluster that have it. With none, all do.
    pub(crate) nodes: Vec<String>,
    /// With the canvas that its crop is counted in, if it has one.
    own_source: Option<(Recipe, Option<Size>)>,
}

/// Where a [`Placement`]'s picture goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Destination {
    /// A window.
    #[non_exhaustive]
    Window {
        /// In physical pixels, if it is given.
        size: Option<Size>,
        /// Of its top left corner, or its grid's, if it is given.
        position: Option<[i32; 2]>,
        /// Its column and row.
        cell: [u32; 2],
        /// The columns and rows of its grid, which is 1x1 for a window by itself.
        grid: Size,
        /// The bezel between its grid's windows, in shares of one's width and height.
        gap: [f64; 2],
    },
    /// All of the monitor with this name.
    Monitor(String),
    /// A sender with this name.
    Share(String, Transport),
    /// A file or a stream.
    Recording(Recording),
}

impl Placement {
    /// Whether it shows the timeline, and not a source of its own.
    pub fn shows_timeline(&self) -> bool {
        self.own_source.is_none()
    }

    /// Whether one canvas can serve both.
    pub fn shows_same_as(&self, other: &Self) -> bool {
        self.own_source == other.own_source
    }

    pub(crate) fn is_on(&self, node: &str) -> bool {
        self.nodes.is_empty() || self.nodes.iter().any(|own| own == node)
    }

    fn shares_a_node(&self, other: &Self) -> bool {
        self.nodes.is_empty() || self.nodes.iter().any(|node| other.is_on(node))
    }

    pub(crate) fn look(&self) -> Look {
        Look { fit: self.fit, mapping: self.mapping, calibration: self.calibration.clone() }
    }

    /// The canvas that its crop is counted in, if it has a source of its own.
    pub(crate) fn canvas(&self) -> Option<Size> {
        self.own_source.as_ref()?.1
    }

    /// Opens its own source, if it has one. A crop also fixes the canvas to draw that at.
    pub fn open_source(&self) -> Option<Result<(AnySource, Option<Size>)>> {
        self.own_source.as_ref().map(|(recipe, canvas)| Ok((recipe.open()?, *canvas)))
    }
}

pub(super) fn place<P: AsMut<Problems>>(
    (outputs, folder, fps): (&[Output], &Path, Option<Rate>),
    canvas: Size,
    planner: &mut P,
    source: impl Fn(&mut P, At, &str) -> Recipe,
) -> Vec<Placement> {
    let cells = |output: &Output| output.grid.map_or(1, |grid| grid.width as usize * grid.height as usize);
    let count = outputs.iter().map(cells).fold(0, usize::saturating_add);
    let mut placements: Vec<Placement> = Vec::new();
    if !planner.as_mut().check_count("outputs", count, framefan::Output::MAX_COUNT) {
        return placements;
    }
    for (index, output) in outputs.iter().enumerate() {
        let at = At::of("outputs").and(index);
        let is_cropped = output.crop.is_some() || output.grid.is_some() || output.blend.widths() != [0.0; 4];
        let own_source =
            output.source.as_ref().map(|name| (source(planner, at.and("source"), name), is_cropped.then_some(canvas)));
        let problems = planner.as_mut();
        let recording = output.check(cells(output), canvas).and_then(|()| output.recording(folder, fps));
        let Ok(recording) = recording.map_err(|(key, message)| problems.error(at.and(key), message)) else { continue };
        let name = output.title(index);
        for (key, node) in [("node", &output.node), ("nodes", &output.nodes)]
            .into_iter()
            .flat_map(|(key, nodes)| nodes.iter().map(move |node| (key, node)))
        {
            problems.keep(at.and(key), check_node_name(node));
        }
        problems.check_name(at.and("name"), &name);
        let calibration = calibration::read(output, &name, &at, folder, problems);
        for cell in 0..cells(output) as u32 {
            let placement = Placement {
                own_source: own_source.clone(),
                calibration: calibration.clone(),
                ..output.cell(&name, cell, canvas)
            };
            let destination = recording.clone().map(|recording| Destination::Recording(recording.name(&name)));
            let placement = Placement { destination: destination.unwrap_or(placement.destination), ..placement };
            let clash = placements.iter().find_map(|other| match (&other.destination, &placement.destination) {
                (Destination::Monitor(a), Destination::Monitor(b))
                | (Destination::Share(a, _), Destination::Share(b, _))
                    if a.to_lowercase() == b.to_lowercase() && other.shares_a_node(&placement) =>
                {
                    Some(format!("'{b:.80}' has an output already"))
                }
                (Destination::Recording(a), Destination::Recording(b))
                    if a.has_same_place(b) && (a.is_stream() || other.shares_a_node(&placement)) =>
                {
                    Some(format!("'{}' goes to the same place", other.name))
                }
                _ => (other.name == placement.name).then(|| format!("another output is called '{}'", other.name)),
            });
            match clash {
                Some(message) => problems.error(at.clone(), message),
                None => placements.push(placement),
            }
        }
    }
    placements
}

/// A node's name goes into subjects and folders' names.
pub fn check_node_name(name: &str) -> Result<(), String> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    if is_plain && (1..=64).contains(&name.chars().count()) {
        return Ok(());
    }
    Err(format!("'{name:.80}' is no name for a node; that has 1 to 64 letters, digits, - or _"))
}

impl Blend {
    fn widths(self) -> [f64; 4] {
        [self.left, self.top, self.right, self.bottom]
    }
}

impl Output {
    /// `index` is its place among the outputs.
    pub(crate) fn title(&self, index: usize) -> String {
        let named = [&self.name, &self.monitor, &self.share].into_iter().flatten().next();
        match (named, self.node.first().filter(|_| self.name.is_none())) {
            (Some(name), Some(node)) => format!("{node}/{name}"),
            (name, _) => name.cloned().unwrap_or_else(|| format!("output {}", index + 1)),
        }
    }

    /// Fails with the key at fault.
    fn check(&self, cells: usize, canvas: Size) -> Result<(), (&'static str, String)> {
        let is_grid = self.grid.is_some();
        let is_share = self.share.is_some();
        let is_encoded = self.record.is_some() || self.stream.is_some();
        let is_window = !is_share && !is_encoded && self.monitor.is_none() && self.monitors.is_empty();
        let is_negative = |gap: Option<[f64; 2]>| gap.is_some_and(|gap| !gap.iter().all(|pixels| *pixels >= 0.0));
        let rules = [
            ("share", is_share && (self.monitor.is_some() || is_grid), "is for an output with no monitor or grid"),
            ("monitor", is_grid && self.monitor.is_some(), "is for one output; a grid has `monitors`"),
            (
                "monitors",
                !self.monitors.is_empty() && (!is_grid || self.monitors.len() != cells),
                "needs a grid, and one name for each of its cells",
            ),
            ("node", self.node.len() > 2, "is one name, or two for main and backup"),
            (
                "node",
                self.node.len() > 1 && self.stream.is_some(),
                "is one name for a stream, since two cannot send to one place",
            ),
            (
                "nodes",
                !self.nodes.is_empty() && (!is_grid || self.nodes.len() != cells || !self.node.is_empty()),
                "needs a grid with no `node`, and one name for each of its cells",
            ),
            ("stream", self.record.is_some() && self.stream.is_some(), "and `record` need an output each"),
            (
                if self.record.is_some() { "record" } else { "stream" },
                is_encoded && (is_share || is_grid || self.monitor.is_some()),
                "is for an output with no monitor, grid or `share`",
            ),
            ("transport", !is_share && self.transport.is_some(), "is for an output with `share`"),
            ("size", !is_window && !is_encoded && self.size.is_some(), "is for a window, a recording or a stream"),
            ("position", !is_window && self.position.is_some(), "is for a window"),
            ("bezel", (!is_grid && self.bezel.is_some()) || is_negative(self.bezel), "needs a grid, and is 0 or more"),
            (
                "overlap",
                (!is_grid && self.overlap.is_some()) || is_negative(self.overlap),
                "needs a grid, and is 0 or more",
            ),
            (
                "overlap",
                self.bezel.is_some() && self.overlap.is_some(),
                "is for projectors, and `bezel` for monitors; give one",
            ),
        ];
        let of_encoder = [
            ("codec", self.codec.is_some()),
            ("fps", self.fps.is_some()),
            ("bitrate", self.bitrate.is_some()),
            ("segment", self.segment.is_some()),
            ("armed", self.armed),
        ];
        let of_encoder = of_encoder
            .map(|(key, is_given)| (key, is_given && !is_encoded, "is for an output with `record` or `stream`"));
        if let Some((key, _, rule)) = rules.into_iter().chain(of_encoder).find(|(_, is_broken, _)| *is_broken) {
            return Err((key, format!("`{key}` {rule}")));
        }
        let whole = Self { crop: self.crop, ..Self::default() };
        let grid = Self { grid: self.grid, bezel: self.bezel, ..whole.clone() };
        let parts = [
            ("crop", whole),
            ("rotate", Self { rotate: self.rotate, ..Self::default() }),
            ("corners", Self { corners: self.corners, ..Self::default() }),
            ("bezel", grid.clone()),
            ("overlap", Self { overlap: self.overlap, ..grid }),
            ("blend", self.clone()),
        ];
        for (key, part) in parts {
            let cells = if part.grid.is_some() { cells as u32 } else { 1 };
            (0..cells).try_for_each(|cell| part.cell("", cell, canvas).mapping.check()).map_err(|error| match key {
                "bezel" | "overlap" => (key, format!("`{key}` is too wide for a canvas of {canvas}")),
                "crop" => (key, format!("{error}; the canvas is {canvas}")),
                _ => (key, error.to_string()),
            })?;
        }
        self.share.as_deref().map_or(Ok(()), framefan::share::check_name).map_err(|error| ("share", error.to_string()))
    }

    /// `fps` is the show's. It fails with the key at fault.
    fn recording(&self, folder: &Path, fps: Option<Rate>) -> Result<Option<Recording>, (&'static str, String)> {
        let resolve = |place: &String| if is_url(place) { place.into() } else { folder.join(place) };
        let file = self.record.as_ref().map(|path| Recording::file(resolve(path)));
        let Some(recording) = file.or(self.stream.as_ref().map(|url| Recording::stream(resolve(url)))) else {
            return Ok(None);
        };
        let own = self
            .fps
            .map(|fps| fps.to_string().parse::<Rate>())
            .transpose()
            .map_err(|cause| ("fps", cause.to_string()))?;
        let segment = self.segment.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
        let recording = recording.codec(self.codec.unwrap_or_default()).size(self.size).fps(own.or(fps));
        let recording = recording.bitrate(self.bitrate).segment(segment).armed(self.armed);
        recording.check().map(|()| Some(recording))
    }

    fn cell(&self, name: &str, index: u32, canvas: Size) -> Placement {
        let grid = self.grid.unwrap_or(Size::new(1, 1));
        let cell = [index % grid.width, index / grid.width];
        let counts = [grid.width, grid.height];
        let sides = [canvas.width, canvas.height].map(f64::from);
        let whole = self.crop.unwrap_or([0.0, 0.0, sides[0], sides[1]]);
        let mut crop = [0.0; 4];
        let mut blend = self.blend.widths();
        let mut bezel = [0.0; 2];
        for axis in 0..2 {
            let overlap = self.overlap.unwrap_or_default()[axis];
            let gap = self.bezel.unwrap_or_default()[axis] - overlap;
            let count = f64::from(counts[axis]);
            let length = (whole[axis + 2] - gap * (count - 1.0)) / count;
            crop[axis] = (whole[axis] + f64::from(cell[axis]) * (length + gap)) / sides[axis];
            crop[axis + 2] = length / sides[axis];
            bezel[axis] = gap.max(0.0) / length;
            for (edge, is_outer) in [(axis, cell[axis] == 0), (axis + 2, cell[axis] + 1 == counts[axis])] {
                blend[edge] = if is_outer { blend[edge] } else { overlap } / length;
            }
        }
        let mut mapping =
            Mapping::new().blend(blend[0], blend[1], blend[2], blend[3]).rotate(self.rotate).mirror(self.mirror);
        if crop != [0.0, 0.0, 1.0, 1.0] {
            mapping = mapping.crop(crop[0], crop[1], crop[2], crop[3]);
        }
        let destination = match (&self.share, self.monitor.as_ref().or(self.monitors.get(index as usize))) {
            (Some(name), _) => Destination::Share(name.clone(), self.transport.unwrap_or_default()),
            (_, Some(monitor)) => Destination::Monitor(monitor.clone()),
            _ => Destination::Window {
                size: self.size,
                position: self.position.map(|at| at.map(i32::from)),
                cell,
                grid,
                gap: bezel,
            },
        };
        Placement {
            name: if self.grid.is_some() { format!("{name} {},{}", cell[0] + 1, cell[1] + 1) } else { name.to_owned() },
            destination,
            fit: self.fit.unwrap_or(if self.grid.is_some() { Fit::Stretch } else { Fit::Fit }),
            mapping: self.corners.map_or(mapping, |corners| mapping.corners(corners)),
            calibration: Calibration::new(),
            nodes: self
                .nodes
                .get(index as usize)
                .map_or(&self.node[..], std::slice::from_ref)
                .iter()
                .map(|node| node.to_lowercase())
                .collect(),
            own_source: None,
        }
    }
}
