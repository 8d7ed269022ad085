//! Where a grid's tiles lie, and which of them are shown.

use framefan::{Error, ErrorKind, Parameter, ParameterKind, Result};
use std::str::FromStr;

/// The state that holds the number of the tile that is enlarged, or 0.
pub(crate) const FOCUS: &str = "focus";
const MOST_CELLS: u32 = 256;

/// Each layout's name, its columns and rows, the number of its large cells, and how many small ones each spans across and down.
const LAYOUTS: [(&str, [u32; 2], u32, u32); 5] = [
    ("1+3", [4, 3], 1, 3),
    ("1+5", [3, 3], 1, 2),
    ("1+7", [4, 4], 1, 3),
    ("1+12", [4, 4], 1, 2),
    ("2+8", [4, 4], 2, 2),
];

/// How tiles are laid out. It parses from columns by rows such as `3x3`, from `auto`, which is the
/// default, and from `1+3`, `1+5`, `1+7`, `1+12` and `2+8`, which are so many large tiles and so many small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// Columns and rows. `None` is as many as it takes.
    counts: Option<[u32; 2]>,
    large: u32,
    span: u32,
}

/// A grid with its tiles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tiling {
    pub area: [f64; 4],
    cells: Vec<[f64; 4]>,
    /// By the tiles' names.
    pub focus: Parameter,
    /// In seconds.
    page_time: f64,
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.replace(' ', "").to_lowercase();
        if let Some(&(_, counts, large, span)) = LAYOUTS.iter().find(|(name, ..)| *name == plain) {
            return Ok(Self { counts: Some(counts), large, span });
        }
        let counts =
            plain.split_once(['x', '×']).and_then(|(columns, rows)| Some([columns.parse().ok()?, rows.parse().ok()?]));
        let is_in_range = |[columns, rows]: [u32; 2]| (1..=MOST_CELLS).contains(&columns.saturating_mul(rows));
        if counts.is_some_and(is_in_range) || plain == "auto" {
            return Ok(Self { counts, ..Self::default() });
        }
        let names = LAYOUTS.map(|(name, ..)| name).join(", ");
        let hint = format!("write columns by rows such as 3x3, of {MOST_CELLS} cells at most, or one of auto, {names}");
        Err(Error::new(ErrorKind::Invalid, format!("'{text:.80}' is no grid; {hint}")))
    }
}

impl Tiling {
    pub(crate) const PAGE_TIME: f64 = 10.0;

    /// For tiles with these `names`. The cells lie on whole pixels, `gap` apart.
    pub(crate) fn new(grid: Grid, area: [f64; 4], gap: f64, page_time: f64, names: Vec<String>) -> Self {
        let count = names.len().max(1) as u32;
        let columns = f64::from(count).sqrt().ceil() as u32;
        let counts = grid.counts.unwrap_or([columns, count.div_ceil(columns)]);
        let cell = |corner: [u32; 2], span: u32| {
            let edge = |axis: usize, at: u32| {
                (area[axis] + (area[axis + 2] + gap) * f64::from(at) / f64::from(counts[axis])).round()
            };
            let side = |axis: usize| edge(axis, corner[axis] + span) - edge(axis, corner[axis]) - gap.round();
            [edge(0, corner[0]), edge(1, corner[1]), side(0), side(1)]
        };
        let large = (0..grid.large).map(|index| cell([index * grid.span, 0], grid.span));
        let places = (0..counts[0] * counts[1]).map(|index| [index % counts[0], index / counts[0]]);
        let small = places.filter(|&[column, row]| column >= grid.large * grid.span || row >= grid.span);
        let mut focus = Parameter::new(FOCUS, ParameterKind::Integer, [0.0]);
        focus.labels = ["none".to_owned()].into_iter().chain(names).zip((0..).map(f64::from)).collect();
        Self { area, cells: large.chain(small.map(|place| cell(place, 1))).collect(), focus, page_time }
    }

    pub(crate) fn has_room(&self) -> bool {
        self.cells.iter().all(|cell| cell[2] >= 1.0 && cell[3] >= 1.0)
    }

    pub(crate) fn cell(&self, tile: usize) -> [f64; 4] {
        self.cells[tile % self.cells.len()]
    }

    /// Whether its page is up at the clip's `time`.
    pub(super) fn shows(&self, tile: usize, time: f64) -> bool {
        let pages = (self.focus.labels.len() - 1).div_ceil(self.cells.len()).max(1);
        tile / self.cells.len() == (time / self.page_time) as usize % pages
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn tiling(grid: &str, sides: [u32; 2], gap: u32, tiles: usize) -> Tiling {
        let area = [0, 0, sides[0], sides[1]].map(f64::from);
        Tiling::new(grid.parse().unwrap(), area, gap.into(), 10.0, vec![String::new(); tiles])
    }

    #[test]
    fn layouts_have_their_cells_and_extra_tiles_page_round() {
        for (name, ..) in LAYOUTS {
            let promised: usize = name.split('+').map(|count| count.parse::<usize>().unwrap()).sum();
            assert_eq!(tiling(name, [1920, 1080], 0, 1).cells.len(), promised, "{name}");
        }
        assert_eq!(
            tiling("1 + 5", [1920, 1080], 0, 6).cells[..2],
            [[0.0, 0.0, 1280.0, 720.0], [1280.0, 0.0, 640.0, 360.0]]
        );
        let paged = tiling("2X1", [100, 100], 0, 5);
        let shown = |time| (0..5).filter(|&tile| paged.shows(tile, time)).collect::<Vec<_>>();
        assert_eq!([9.9, 10.0, 20.0, 30.0].map(shown), [vec![0, 1], vec![2, 3], vec![4], vec![0, 1]]);
        assert!(["0x3", "17x16", "1+4", "99999999999x2"].iter().all(|wrong| wrong.parse::<Grid>().is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cells_and_gaps_fill_the_area(columns in 1..9u32, rows in 1..9u32, width in 200..4000u32, height in 200..4000u32, gap in 0..9u32) {
            let cells = tiling(&format!("{columns}x{rows}"), [width, height], gap, 1).cells;
            let with_gaps: f64 = cells.iter().map(|cell| (cell[2] + f64::from(gap)) * (cell[3] + f64::from(gap))).sum();
            prop_assert_eq!(with_gaps, f64::from((width + gap) * (height + gap)));
        }
    }
}
