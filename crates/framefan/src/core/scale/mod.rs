//! Scaling on the CPU, for machines whose adapter is the CPU too. It gives the same pictures as the
//! GPU's passes, several times faster than a software adapter runs those.

mod halve;
mod taps;

use crate::core::{
    Bgra, Layout, Light, Rows,
    pixels::RowScratch,
    simd::{mad, vectorised},
    srgb,
};
use halve::halve_rows;
use rayon::prelude::*;
use taps::Taps;

/// Scales in linear light, a row at a time so that its work stays in the cache.
pub(crate) struct Scaler {
    filter: Filter,
    bands: Vec<Band>,
}

struct Filter {
    layout: Layout,
    across: Taps,
    down: Taps,
}

/// The working memory of one thread.
#[derive(Default)]
struct Band {
    scratch: RowScratch,
    second_scratch: RowScratch,
    /// The latest source rows, each at its number modulo their count.
    decoded: Vec<Light>,
    filtered_down: Vec<Light>,
    narrowed: Vec<Light>,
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
        let filter = &self.filter;
        let layout = self.filter.layout;
        let stride = layout.x.output as usize;
        let rows = layout.y.visible() as usize;
        let output = &mut output[layout.y.border() as usize * stride..][..rows * stride];
        if let [band] = &mut self.bands[..] {
            return band.run(filter, source, 0, output);
        }
        let rows_each = rows.div_ceil(self.bands.len());
        let parts = output.par_chunks_mut(rows_each * stride).zip(&mut self.bands).enumerate();
        parts.for_each(|(index, (part, band))| band.run(filter, source, index * rows_each, part));
    }
}

impl Band {
    fn run(&mut self, filter: &Filter, source: Rows<'_>, first_row: usize, output: &mut [Bgra]) {
        let Layout { x, y } = filter.layout;
        let stride = x.output as usize;
        let border = x.border() as usize;
        let visible = x.visible() as usize;
        if filter.layout.is_unscaled() {
            for (row, out) in (first_row + y.crop() as usize..).zip(output.chunks_exact_mut(stride)) {
                source.copy_row(row, x.crop() as usize, &mut self.scratch, &mut out[border..][..visible]);
            }
            return;
        }

        if x.source == 2 * x.scaled && y.source == 2 * y.scaled {
            let columns = 2 * x.crop() as usize..2 * (x.crop() as usize + visible);
            for (row, out) in (first_row + y.crop() as usize..).zip(output.chunks_exact_mut(stride)) {
                let upper = &source.row(2 * row, &mut self.scratch)[columns.clone()];
                let lower = &source.row(2 * row + 1, &mut self.second_scratch)[columns.clone()];
                halve_rows(upper, lower, &mut self.decoded, &mut out[border..][..visible]);
            }
            return;
        }

        let width = x.source as usize;
        let count = filter.down.count;
        self.decoded.resize(count * width, Light::default());
        self.filtered_down.resize(width, Light::default());
        self.narrowed.resize(visible, Light::default());

        let mut next_source_row = 0;
        let mut opaque = true;
        for (row, out) in (first_row..).zip(output.chunks_exact_mut(stride)) {
            let first = filter.down.firsts[row] as usize;
            for source_row in next_source_row.max(first)..first + count {
                let slot = &mut self.decoded[source_row % count * width..][..width];
                opaque &= srgb::decode_row(source.row(source_row, &mut self.scratch), slot);
            }
            next_source_row = first + count;
            filter_down(
                self.decoded.as_flattened(),
                first,
                filter.down.weights(row),
                self.filtered_down.as_flattened_mut(),
            );
            filter_across(&self.filtered_down, &filter.across, &mut self.narrowed);
            srgb::encode_row(&self.narrowed, opaque, &mut out[border..][..visible]);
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
    fn filter_across(row: &[Light], taps: &Taps, out: &mut [Light]) {
        // A count that is known to the compiler unrolls the inner loop.
        match taps.count {
            1 => mix_across::<FUSED>(row, taps, 1, out),
            2 => mix_across::<FUSED>(row, taps, 2, out),
            3 => mix_across::<FUSED>(row, taps, 3, out),
            4 => mix_across::<FUSED>(row, taps, 4, out),
            count => mix_across::<FUSED>(row, taps, count, out),
        }
    }
}

#[inline(always)]
fn mix_across<const FUSED: bool>(row: &[Light], taps: &Taps, count: usize, out: &mut [Light]) {
    for ((out, &first), weights) in out.iter_mut().zip(&taps.firsts).zip(taps.weights.chunks_exact(count)) {
        let pixels = &row[first as usize..first as usize + count];
        let mut sum = Light::default();
        for tap in 0..count {
            let [blue, green, red, alpha] = pixels[tap];
            let weight = weights[tap];
            let add = |value, sum| mad::<FUSED>(value, weight, sum);
            sum = [add(blue, sum[0]), add(green, sum[1]), add(red, sum[2]), add(alpha, sum[3])];
        }
        *out = sum;
    }
}
