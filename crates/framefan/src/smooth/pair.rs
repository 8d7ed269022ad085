//! Two pictures, made ready for any phase between them.

use crate::core::{BufferPool, Pixels, RowScratch, Size, YuvFormat, clock};
use framefan_cpu::flow::{Between, Finder, Motion, Picture, join_channels};
use std::{sync::Arc, time::Duration};

/// How much work goes into a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Effort {
    pub name: &'static str,
    /// Of the finest level that is searched.
    pub most_samples: usize,
    pub rounds: usize,
    pub block_spacing: usize,
}

pub(super) struct Pair {
    pub effort: Effort,
    pub search_time: Duration,
    pictures: [Arc<Planes>; 2],
    motion: Arc<Motion>,
    /// The earlier picture, whose form a generated one takes.
    earlier: Pixels,
}

#[derive(Default)]
struct Planes {
    picture: Picture,
    count: usize,
}

#[derive(Default)]
pub(super) struct PairMaker {
    pub finder: Finder,
    planes: BufferPool<Planes>,
    motions: BufferPool<Motion>,
    /// The latest pair's later picture, which the next most likely begins with.
    last: Option<(Pixels, Effort, Arc<Planes>, Arc<Motion>)>,
}

/// What making pictures keeps from one to the next.
#[derive(Default)]
pub(super) struct Output {
    pool: BufferPool,
    channels: Vec<u8>,
}

/// Whether there can be a picture between them.
pub(super) fn are_alike(earlier: &Pixels, later: &Pixels) -> bool {
    (earlier.size, earlier.yuv, earlier.stands_for) == (later.size, later.yuv, later.stands_for)
}

fn own_planes(pixels: &Pixels) -> Option<YuvFormat> {
    pixels.yuv.filter(|format| format.sample_bytes() == 1)
}

impl Planes {
    /// YUV of 8 bits stays as it came, and anything else is taken as BGRA.
    fn load(&mut self, pixels: &Pixels, effort: Effort) {
        let sides = |size: Size| [size.width as usize, size.height as usize];
        if let Some(planes) = own_planes(pixels).and(pixels.planes()) {
            self.picture.load_yuv(planes.map(|plane| sides(plane.size)), |index, y| planes[index].row(y));
        } else {
            self.picture.begin_bgra(sides(pixels.size));
            let mut scratch = RowScratch::default();
            (0..pixels.size.height as usize)
                .for_each(|y| self.picture.set_bgra_row(y, pixels.rows().row(y, &mut scratch)));
        }
        self.count = if pixels.is_opaque() { 3 } else { 4 };
        self.picture.finish(effort.most_samples);
    }
}

impl PairMaker {
    /// They have to be [alike](are_alike).
    pub(super) fn make(&mut self, [earlier, later]: [Pixels; 2], effort: Effort) -> Pair {
        let started = clock::now();
        let last = self.last.take().filter(|(known, own, ..)| known.is_same(&earlier) && *own == effort);
        let (first, before) = last.map(|(_, _, planes, motion)| (planes, motion)).unzip();
        let mut load = |pixels: &Pixels| {
            let mut planes = self.planes.take_free().unwrap_or_default();
            planes.load(pixels, effort);
            self.planes.lend(planes)
        };
        let pictures = [first.unwrap_or_else(|| load(&earlier)), load(&later)];
        let mut motion = self.motions.take_free().unwrap_or_default();
        motion.find(&mut self.finder, pictures.each_ref().map(|own| &own.picture), before.as_deref(), effort.rounds);
        let motion = self.motions.lend(motion);
        self.last = Some((later, effort, pictures[1].clone(), motion.clone()));
        Pair { effort, search_time: clock::now() - started, pictures, motion, earlier }
    }
}

impl Pair {
    /// `None` across a cut. `after` is the next pair.
    pub(super) fn at(&self, phase: f32, after: Option<&Self>, output: &mut Output) -> Option<Pixels> {
        let motion = Some(&*self.motion).filter(|motion| !motion.is_cut())?;
        let count = self.pictures[0].count.max(self.pictures[1].count);
        let (size, format) = (self.earlier.size, own_planes(&self.earlier));
        let between = Between {
            pictures: self.pictures.each_ref().map(|own| &own.picture),
            phase,
            after: after.map(|after| &*after.motion),
            planes: count,
            halved: format.map_or([false; 2], |format| format.halved().into()),
            block_spacing: self.effort.block_spacing,
        };
        let mut pixels = match format {
            Some(format) => output.pool.filled_yuv(size, format, |bytes| motion.warp(&between, bytes)),
            None => output.pool.filled(size, |bytes| {
                output.channels.resize(4 * size.area(), 0);
                motion.warp(&between, &mut output.channels);
                output.channels[count * size.area()..].fill(255);
                bytes.resize(4 * size.area(), 0);
                join_channels(&output.channels, bytes.as_chunks_mut().0);
            }),
        };
        pixels.stands_for = self.earlier.stands_for;
        Some(pixels)
    }
}
