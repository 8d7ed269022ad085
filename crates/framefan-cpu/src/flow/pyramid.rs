//! A picture's luma at ever smaller sizes.

use super::plane::Bordered;
use crate::simd::vectorised;

/// It ends before its longer side falls below this.
const COARSEST: usize = 20;

#[derive(Default)]
pub(super) struct Pyramid {
    /// The finest first.
    pub levels: Vec<Bordered<f32>>,
    /// How many of the picture's samples one of the finest level's spans.
    pub scale: usize,
    reduced: [Bordered<u8>; 2],
    sums: Vec<f32>,
}

impl Pyramid {
    /// Its finest level is the first that has no more than `most_samples`.
    pub(super) fn load(&mut self, luma: &Bordered<u8>, most_samples: usize) {
        self.scale = 1;
        while luma.width.div_ceil(self.scale) * luma.height.div_ceil(self.scale) > most_samples {
            self.reduced.swap(0, 1);
            let [smaller, larger] = &mut self.reduced;
            average(if self.scale == 1 { luma } else { larger }, smaller);
            self.scale *= 2;
        }
        let finest = if self.scale == 1 { luma } else { &self.reduced[0] };
        let count = 1 + (finest.width.max(finest.height) / COARSEST).max(1).ilog2() as usize;
        self.levels.resize_with(count, Bordered::default);
        self.levels[0].resize(finest.width, finest.height);
        self.levels[0].samples.iter_mut().zip(&finest.samples).for_each(|(out, &sample)| *out = sample.into());
        for level in 1..count {
            let (finer, coarser) = self.levels.split_at_mut(level);
            reduce(&finer[level - 1], &mut self.sums, &mut coarser[0]);
        }
    }
}

vectorised! {
    fn average(from: &Bordered<u8>, to: &mut Bordered<u8>) {
        to.resize(from.width.div_ceil(2), from.height.div_ceil(2));
        for y in 0..to.height {
            let [upper, lower] = [0, 1].map(|row| from.block(0, 2 * y as i32 + row).as_chunks::<2>().0);
            for ((out, upper), lower) in to.row_mut(y).iter_mut().zip(upper).zip(lower) {
                let pair = |pair: &[u8; 2]| u16::from(pair[0]) + u16::from(pair[1]);
                *out = ((pair(upper) + pair(lower) + 2) >> 2) as u8;
            }
        }
        to.repeat_edges();
    }
}

vectorised! {
    /// Halves it under the filter 1, 3, 3, 1.
    fn reduce(from: &Bordered<f32>, sums: &mut Vec<f32>, to: &mut Bordered<f32>) {
        to.resize(from.width.div_ceil(2), from.height.div_ceil(2));
        let count = 2 * to.width + 2;
        sums.resize(count, 0.0);
        for y in 0..to.height {
            let [a, b, c, d] = [-1, 0, 1, 2].map(|row| &from.block(-1, 2 * y as i32 + row)[..count]);
            for (x, sum) in sums.iter_mut().enumerate() {
                *sum = a[x] + d[x] + 3.0 * (b[x] + c[x]);
            }
            let pairs = sums.as_chunks::<2>().0;
            for ((out, left), right) in to.row_mut(y).iter_mut().zip(pairs).zip(&pairs[1..]) {
                *out = (left[0] + right[1] + 3.0 * (left[1] + right[0])) / 64.0;
            }
        }
        to.repeat_edges();
    }
}
