use super::{Bgra, Rows, mad, rows::RowScratch, srgb, taps::Taps, vectorised};
use crate::layout::Layout;
use rayon::prelude::*;

/// Output rows that are filtered across together, one in each lane of a vector.
const LANES: usize = 8;
type Lanes = [f32; LANES];

/// Scales in linear light, a few rows at a time so that its work stays in the cache.
pub(crate) struct Scaler {
    filter: Filter,
    bands: Vec<Band>,
}

struct Filter {
    layout: Layout,
    across: Taps,
    down: Taps,
}

/// The working memory of one thread. A line is a row's planes, one after the other.
#[derive(Default)]
struct Band {
    scratch: RowScratch,
    /// The latest source rows in linear light, each at its number modulo their count.
    decoded: Vec<f32>,
    /// `LANES` lines, filtered down.
    lines: Vec<f32>,
    columns: Vec<Lanes>,
    narrowed: Vec<Lanes>,
}

impl Scaler {
    pub(crate) fn new(layout: Layout) -> Self {
        // The other half of the cores is left to the display server and the decoder.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self::with_bands(layout, (cores / 2).clamp(1, 8))
    }

    pub(crate) fn with_bands(layout: Layout, bands: usize) -> Self {
        let filter = Filter { layout, across: Taps::new(layout.x), down: Taps::new(layout.y) };
        Self { filter, bands: (0..bands).map(|_| Band::default()).collect() }
    }

    pub(crate) fn layout(&self) -> Layout {
        self.filter.layout
    }

    /// Writes the covered part of `output`, which is a whole picture. Bars stay as they are.
    pub(crate) fn run(&mut self, source: Rows<'_>, output: &mut [Bgra]) {
        let (filter, layout) = (&self.filter, self.filter.layout);
        let stride = layout.x.output as usize;
        let rows = layout.y.visible() as usize;
        let output = &mut output[layout.y.border() as usize * stride..][..rows * stride];
        if let [band] = &mut self.bands[..] {
            return band.run(filter, source, 0, output);
        }
        let rows_each = rows.div_ceil(self.bands.len()).next_multiple_of(LANES);
        let parts = output.par_chunks_mut(rows_each * stride).zip(&mut self.bands).enumerate();
        parts.for_each(|(index, (part, band))| band.run(filter, source, index * rows_each, part));
    }
}

impl Band {
    fn run(&mut self, filter: &Filter, source: Rows<'_>, first_row: usize, output: &mut [Bgra]) {
        let Layout { x, y } = filter.layout;
        let (stride, border, visible) = (x.output as usize, x.border() as usize, x.visible() as usize);
        if filter.layout.is_unscaled() {
            for (row, out) in (first_row + y.crop() as usize..).zip(output.chunks_exact_mut(stride)) {
                out[border..][..visible]
                    .copy_from_slice(&source.row(row, &mut self.scratch)[x.crop() as usize..][..visible]);
            }
            return;
        }

        let planes = if source.has_alpha() { 4 } else { 3 };
        let (line, narrow_line) = (planes * x.source as usize, planes * visible);
        self.decoded.resize(filter.down.count * line, 0.0);
        self.lines.resize(LANES * line.max(narrow_line), 0.0);
        self.columns.resize(line, Lanes::default());
        self.narrowed.resize(narrow_line, Lanes::default());

        let mut next_source_row = 0;
        for (top, block) in (first_row..).step_by(LANES).zip(output.chunks_mut(LANES * stride)) {
            for (row, out) in (top..top + block.len() / stride).zip(self.lines.chunks_exact_mut(line)) {
                let (first, count) = (filter.down.firsts[row] as usize, filter.down.count);
                for source_row in next_source_row.max(first)..first + count {
                    let slot = &mut self.decoded[source_row % count * line..][..line];
                    srgb::decode_row(source.row(source_row, &mut self.scratch), slot);
                }
                next_source_row = first + count;
                filter_down(&self.decoded, first, filter.down.weights(row), out);
            }
            lines_to_columns(&self.lines[..LANES * line], &mut self.columns);
            for (plane, out) in
                self.columns.chunks_exact(x.source as usize).zip(self.narrowed.chunks_exact_mut(visible))
            {
                filter_across(plane, &filter.across, out);
            }
            columns_to_lines(&self.narrowed, &mut self.lines[..LANES * narrow_line]);
            for (line, out) in self.lines.chunks_exact(narrow_line).zip(block.chunks_exact_mut(stride)) {
                srgb::encode_row(line, &mut out[border..][..visible]);
            }
        }
    }
}

vectorised! {
    fn filter_down(ring: &[f32], first: usize, weights: &[f32], out: &mut [f32]) {
        let length = out.len();
        // Three taps a sweep: most shrinks then pass over `out` only once.
        for (sweep, three) in weights.chunks(3).enumerate() {
            let [(a, wa), (b, wb), (c, wc)] = [0, 1, 2].map(|tap| {
                let slot = (first + 3 * sweep + tap.min(three.len() - 1)) % weights.len();
                (&ring[slot * length..][..length], three.get(tap).copied().unwrap_or(0.0))
            });
            let sums = a.iter().zip(b).zip(c).map(|((&a, &b), &c)| mad::<FUSED>(a, wa, mad::<FUSED>(b, wb, c * wc)));
            match sweep {
                0 => out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum),
                _ => out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum),
            }
        }
    }
}

vectorised! {
    fn filter_across(columns: &[Lanes], taps: &Taps, out: &mut [Lanes]) {
        for (pixel, (out, &first)) in out.iter_mut().zip(&taps.firsts).enumerate() {
            let mut sum = Lanes::default();
            for (column, &weight) in columns[first as usize..].iter().zip(taps.weights(pixel)) {
                sum = std::array::from_fn(|lane| mad::<FUSED>(column[lane], weight, sum[lane]));
            }
            *out = sum;
        }
    }
}

vectorised! {
    fn lines_to_columns(lines: &[f32], columns: &mut [Lanes]) {
        let _ = FUSED;
        let length = columns.len();
        let lines: [&[f32]; LANES] = std::array::from_fn(|lane| &lines[lane * length..][..length]);
        for (index, column) in columns.iter_mut().enumerate() {
            *column = std::array::from_fn(|lane| lines[lane][index]);
        }
    }
}

vectorised! {
    fn columns_to_lines(columns: &[Lanes], lines: &mut [f32]) {
        let _ = FUSED;
        for (lane, line) in lines.chunks_exact_mut(columns.len()).enumerate() {
            line.iter_mut().zip(columns).for_each(|(out, column)| *out = column[lane]);
        }
    }
}
