use crate::core::Axis;

/// For each visible output pixel along one axis, the source pixels it mixes and their weights.
pub(super) struct Taps {
    /// The same for every output pixel; spare ones weigh nothing.
    pub count: usize,
    pub firsts: Vec<u32>,
    pub weights: Vec<f32>,
}

impl Taps {
    pub(super) fn new(axis: Axis) -> Self {
        let kernel = axis.kernel();
        let spans: Vec<_> = (axis.crop()..axis.crop() + axis.visible())
            .map(|pixel| {
                let centre = (f64::from(pixel) + 0.5) * axis.step() - 0.5;
                let reach = kernel.radius - 1e-6;
                let first = (centre - reach).ceil().max(0.0) as u32;
                (centre, first, ((centre + reach).floor() as u32).clamp(first, axis.source - 1))
            })
            .collect();
        let count = spans.iter().map(|&(_, first, last)| last - first + 1).max().unwrap_or(1);

        let mut taps = Self { count: count as usize, firsts: Vec::new(), weights: Vec::new() };
        for (centre, first, last) in spans {
            let weight = |source: u32| match (first..=last).contains(&source) {
                false => 0.0,
                true if kernel.flat => 1.0,
                true => 1.0 - (f64::from(source) - centre).abs() / kernel.radius,
            };
            let total: f64 = (first..=last).map(weight).sum();
            let start = first.min(axis.source - count);
            taps.firsts.push(start);
            taps.weights.extend((start..start + count).map(|source| (weight(source) / total) as f32));
        }
        taps
    }

    pub(super) fn weights(&self, pixel: usize) -> &[f32] {
        &self.weights[pixel * self.count..][..self.count]
    }
}
