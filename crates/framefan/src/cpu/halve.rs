//! Exact halving, the commonest shrink, in one step. Flat stretches skip the arithmetic.

use super::{Bgra, Light, mad, srgb, vectorised};

/// Output pixels that are tested for flatness together.
const BLOCK: usize = 8;
/// The longest run of blocks that is filtered at once, so that it stays in the fastest cache.
const RUN: usize = 16;

vectorised! {
    /// `upper` and `lower` are twice as long as `out`.
    pub(super) fn halve_rows(upper: &[Bgra], lower: &[Bgra], work: &mut Vec<Light>, out: &mut [Bgra]) {
        work.resize(5 * RUN * BLOCK, Light::default());
        let mut start = 0;
        while start < out.len() {
            if let Some(colour) = flat_colour(upper, lower, start) {
                out[start..][..BLOCK].fill(colour);
                start += BLOCK;
                continue;
            }
            let (mut end, limit) = (start + BLOCK, out.len().min(start + RUN * BLOCK));
            while end < limit && flat_colour(upper, lower, end).is_none() {
                end += BLOCK;
            }
            let end = end.min(limit);
            let (rows, means) = work[..5 * (end - start)].split_at_mut(4 * (end - start));
            let (above, below) = rows.split_at_mut(2 * (end - start));
            let (columns, same) = (2 * start..2 * end, upper[2 * start..2 * end] == lower[2 * start..2 * end]);
            let opaque =
                srgb::decode_row(&upper[columns.clone()], above) & (same || srgb::decode_row(&lower[columns], below));
            let below = if same { &*above } else { below };
            for ((mean, [a, b]), [c, d]) in means.iter_mut().zip(above.as_chunks().0).zip(below.as_chunks().0) {
                for channel in 0..4 {
                    mean[channel] = mad::<FUSED>(a[channel] + b[channel], 0.25, (c[channel] + d[channel]) * 0.25);
                }
            }
            srgb::encode_row(means, opaque, &mut out[start..end]);
            start = end;
        }
    }
}

/// The colour of the whole block that begins at output pixel `at`, if it has only one.
#[inline(always)]
fn flat_colour(upper: &[Bgra], lower: &[Bgra], at: usize) -> Option<Bgra> {
    let (upper, lower) =
        (upper[2 * at..].first_chunk::<{ 2 * BLOCK }>()?, lower[2 * at..].first_chunk::<{ 2 * BLOCK }>()?);
    let (first, mut differing) = (u32::from_ne_bytes(upper[0]), 0);
    for index in 0..2 * BLOCK {
        differing |= (u32::from_ne_bytes(upper[index]) ^ first) | (u32::from_ne_bytes(lower[index]) ^ first);
    }
    (differing == 0).then_some(upper[0])
}
