//! Exact halving, the commonest shrink, in one step. Flat stretches skip the arithmetic.

use crate::core::{
    Bgra, Light,
    simd::{mad, vectorised},
    srgb,
};

/// Output pixels that are tested for flatness together.
const BLOCK: usize = 8;
/// The longest run of blocks that is filtered at once, so that it stays in the fastest cache.
const RUN: usize = 16;

/// `upper` and `lower` are twice as long as `out`.
pub(super) fn halve_rows(upper: &[Bgra], lower: &[Bgra], work: &mut Vec<Light>, out: &mut [Bgra]) {
    work.resize(5 * RUN * BLOCK, Light::default());
    let flat_colour = |at: usize| {
        let upper = upper[2 * at..].first_chunk::<{ 2 * BLOCK }>()?;
        let lower = &lower[2 * at..][..2 * BLOCK];
        let differing = |pixel: &Bgra| u32::from_ne_bytes(*pixel) ^ u32::from_ne_bytes(upper[0]);
        (upper.iter().zip(lower).fold(0, |bits, (a, b)| bits | differing(a) | differing(b)) == 0).then_some(upper[0])
    };
    let mut start = 0;
    while start < out.len() {
        if let Some(colour) = flat_colour(start) {
            out[start..][..BLOCK].fill(colour);
            start += BLOCK;
            continue;
        }
        let limit = out.len().min(start + RUN * BLOCK);
        let end = (start + BLOCK..limit).step_by(BLOCK).find(|&at| flat_colour(at).is_some()).unwrap_or(limit);
        let (rows, means) = work[..5 * (end - start)].split_at_mut(4 * (end - start));
        let (above, below) = rows.split_at_mut(2 * (end - start));
        let opaque =
            srgb::decode_row(&upper[2 * start..2 * end], above) & srgb::decode_row(&lower[2 * start..2 * end], below);
        average(above.as_chunks().0, below.as_chunks().0, means);
        srgb::encode_row(means, opaque, &mut out[start..end]);
        start = end;
    }
}

vectorised! {
    fn average(above: &[[Light; 2]], below: &[[Light; 2]], means: &mut [Light]) {
        for ((mean, [a, b]), [c, d]) in means.iter_mut().zip(above).zip(below) {
            for channel in 0..4 {
                mean[channel] = mad::<FUSED>(a[channel] + b[channel], 0.25, (c[channel] + d[channel]) * 0.25);
            }
        }
    }
}
