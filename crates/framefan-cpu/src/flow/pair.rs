use super::{
    motion::{Finder, Flow},
    picture::Picture,
    still::Stills,
    warp::Warp,
};

/// What moves and what stands still from one picture to the next.
#[derive(Default)]
pub struct Motion {
    flow: Flow,
    stills: Stills,
}

/// A picture that is to be made.
pub struct Between<'a> {
    pub pictures: [&'a Picture; 2],
    pub phase: f32,
    /// That of the next pair, if it is known.
    pub after: Option<&'a Motion>,
    /// How many planes to make, and whether all but the first are halved across, and down.
    pub planes: usize,
    pub halved: [bool; 2],
    /// An even number of samples, up to 16.
    pub block_spacing: usize,
}

impl Motion {
    /// The pictures have to be of one size and kind. `before` is the motion that ended with the first.
    pub fn find(&mut self, finder: &mut Finder, pictures: [&Picture; 2], before: Option<&Self>, rounds: usize) {
        finder.find(
            pictures.map(|picture| &picture.pyramid),
            before.map(|before| &before.flow),
            rounds,
            &mut self.flow,
        );
        self.stills.find(pictures.map(Picture::luma), &self.flow);
    }

    pub fn is_cut(&self) -> bool {
        self.flow.is_cut
    }

    /// Writes the planes one after the other.
    pub fn warp(&self, between: &Between<'_>, out: &mut [u8]) {
        let warp = Warp {
            pictures: between.pictures.map(|picture| &picture.planes[..between.planes]),
            halved: between.halved,
            flow: &self.flow,
            after: between.after.map(|after| &after.flow).filter(|after| !after.is_cut),
            stills: &self.stills,
            phase: between.phase,
            spacing: between.block_spacing,
        };
        warp.run(out);
    }
}
