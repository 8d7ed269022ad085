//! The passes and targets of `detail.wgsl`.

use super::passes::{FIELD_FORMAT, Passes};
use crate::{
    core::Size,
    gpu::{CommandBatch, Gpu, render::Target},
};

/// All of them draw onto [`FIELD_FORMAT`], and `restore_detail` then onto the canvas.
pub(super) const ENTRIES: [&str; 6] = ["carry", "find_aliasing", "predict", "compare", "find_trust", "widen"];

pub(super) struct Restoration {
    carried: Target,
    small: [Target; 3],
    wide: [Target; 2],
    trust: Target,
}

impl Restoration {
    pub(super) fn new(gpu: &Gpu, canvas: Size, small: Size) -> Self {
        let target = |size| Target::new(gpu, "detail", size, FIELD_FORMAT);
        let wide = Size::new(canvas.width, small.height);
        Self {
            carried: target(canvas),
            small: [small; 3].map(target),
            wide: [wide; 2].map(target),
            trust: target(small),
        }
    }

    /// `low` is the main frame's own candidate.
    pub(super) fn run(
        &self,
        batch: &mut CommandBatch,
        passes: &mut Passes,
        [main, candidate, flow, low]: [&Target; 4],
        onto: &Target,
    ) {
        let Self { carried, small: [aliasing, predicted, energies], wide, trust } = self;
        let mut run = |entry, images: &[&Target], onto| passes.run(batch, entry, images, None, onto);
        run("carry", &[main, candidate, flow], carried);
        run("find_aliasing", &[main, candidate, flow, low], aliasing);
        run("predict", &[carried, aliasing, flow], predicted);
        run("compare", &[predicted, candidate, flow, aliasing], energies);
        run("find_trust", &[energies, candidate, flow], trust);
        run("widen", &[candidate], &wide[0]);
        run("widen", &[predicted], &wide[1]);
        run("restore_detail", &[carried, &wide[0], trust, &wide[1]], onto);
    }
}
