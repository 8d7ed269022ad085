//! How sharp a picture is, with no reference to compare it with.

/// From the squared differences of pixels one and two apart. Across a one-pixel edge the second
/// sum is twice the first, and across a soft one four times, whatever the contrast. So 0 is
/// blurred throughout, 100 has only hard edges, and fine texture scores above that. `None` for a
/// picture with no edges.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only X11 gives screenshots"))]
pub(super) fn score(levels: &[u8], width: usize) -> Option<f64> {
    let energy = |apart: usize| -> u64 {
        let squared = |(a, b): (&u8, &u8)| u64::from(a.abs_diff(*b)).pow(2);
        let across = levels.chunks(width).flat_map(|row| row.iter().zip(&row[apart..]));
        across.chain(levels.iter().zip(&levels[apart * width..])).map(squared).sum()
    };
    let far = Some(energy(2)).filter(|&energy| energy > 0)?;
    Some(100.0 * (4.0 * energy(1) as f64 / far as f64 - 1.0).max(0.0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wider_edge_scores_lower_whatever_its_contrast() {
        let edge = |span: i32, step: i32| {
            let row: Vec<_> = (0..64).map(|x: i32| ((x - 20).clamp(0, span) * step) as u8).collect();
            super::score(&row.repeat(8), 64).map(f64::round)
        };
        assert_eq!(
            [edge(1, 255), edge(1, 9), edge(2, 100), edge(20, 10), edge(1, 0)],
            [Some(100.0), Some(100.0), Some(33.0), Some(3.0), None]
        );
    }
}
