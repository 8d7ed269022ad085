//! Two pictures, made ready for any phase between them.

use super::{
    flow::{Finder, Flow},
    plane::{Bordered, HalfSampled},
    pyramid::Pyramid,
    still::Stills,
    warp::Warp,
};
use crate::core::{BufferPool, Pixels, RowScratch, YuvFormat, clock, simd::vectorised};
use std::{sync::Arc, time::Duration};

/// BGRA's channels in the order of their planes. Green is first, as the nearest to luma.
const CHANNELS: [usize; 4] = [1, 0, 2, 3];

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

/// A picture in 8-bit planes: YUV as it came, and anything else as BGRA's channels.
#[derive(Default)]
struct Planes {
    planes: Vec<HalfSampled>,
    count: usize,
    /// Unless the first plane is that.
    luma: Bordered<u8>,
    pyramid: Pyramid,
}

#[derive(Default)]
struct Motion {
    flow: Flow,
    stills: Stills,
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
    fn load(&mut self, pixels: &Pixels, effort: Effort) {
        self.planes.resize_with(CHANNELS.len(), HalfSampled::default);
        let (width, height) = (pixels.size.width as usize, pixels.size.height as usize);
        if let Some(planes) = own_planes(pixels).and(pixels.planes()) {
            self.count = planes.len();
            for (own, plane) in self.planes.iter_mut().zip(planes) {
                own.resize(plane.size.width as usize, plane.size.height as usize);
                (0..plane.size.height as usize).for_each(|y| own.0[0].row_mut(y).copy_from_slice(plane.row(y)));
            }
        } else {
            self.count = if pixels.is_opaque() { 3 } else { 4 };
            self.planes.iter_mut().for_each(|plane| plane.resize(width, height));
            self.luma.resize(width, height);
            let mut scratch = RowScratch::default();
            for y in 0..height {
                split(pixels.rows().row(y, &mut scratch), y, &mut self.planes, self.luma.row_mut(y));
            }
            self.luma.repeat_edges();
        }
        // The picture after an opaque one may not be.
        let count = if own_planes(pixels).is_some() { self.count } else { CHANNELS.len() };
        self.planes[..count].iter_mut().for_each(HalfSampled::finish);
        let luma = if own_planes(pixels).is_some() { self.planes[0].whole() } else { &self.luma };
        self.pyramid.load(luma, effort.most_samples);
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
        let pyramids = pictures.each_ref().map(|picture| &picture.pyramid);
        self.finder.find(pyramids, before.as_ref().map(|before| &before.flow), effort.rounds, &mut motion.flow);
        let is_yuv = own_planes(&earlier).is_some();
        let lumas = pictures.each_ref().map(|picture| if is_yuv { picture.planes[0].whole() } else { &picture.luma });
        motion.stills.find(lumas, &motion.flow);
        let motion = self.motions.lend(motion);
        self.last = Some((later, effort, pictures[1].clone(), motion.clone()));
        Pair { effort, search_time: clock::now() - started, pictures, motion, earlier }
    }
}

impl Pair {
    /// `None` across a cut. `after` is the next pair.
    pub(super) fn at(&self, phase: f32, after: Option<&Self>, output: &mut Output) -> Option<Pixels> {
        let Motion { flow, stills } = Some(&*self.motion).filter(|motion| !motion.flow.is_cut)?;
        let count = self.pictures[0].count.max(self.pictures[1].count);
        let (size, format) = (self.earlier.size, own_planes(&self.earlier));
        let warp = Warp {
            pictures: self.pictures.each_ref().map(|picture| &picture.planes[..count]),
            halved: format.map_or([false; 2], |format| format.halved().into()),
            flow,
            after: after.map(|after| &after.motion.flow).filter(|after| !after.is_cut),
            stills,
            phase,
            spacing: self.effort.block_spacing,
        };
        let mut pixels = match format {
            Some(format) => output.pool.filled_yuv(size, format, |bytes| warp.run(bytes)),
            None => output.pool.filled(size, |bytes| {
                output.channels.resize(4 * size.area(), 0);
                warp.run(&mut output.channels);
                output.channels[count * size.area()..].fill(255);
                bytes.resize(4 * size.area(), 0);
                join(&output.channels, bytes.as_chunks_mut().0);
            }),
        };
        pixels.stands_for = self.earlier.stands_for;
        Some(pixels)
    }
}

vectorised! {
    fn split(row: &[[u8; 4]], y: usize, planes: &mut [HalfSampled], luma: &mut [u8]) {
        for (plane, channel) in planes.iter_mut().zip(CHANNELS) {
            for (out, &pixel) in plane.0[0].row_mut(y).iter_mut().zip(row) {
                *out = (u32::from_le_bytes(pixel) >> (8 * channel)) as u8;
            }
        }
        for (out, &pixel) in luma.iter_mut().zip(row) {
            let pixel = u32::from_le_bytes(pixel);
            *out = (((pixel & 255) + 5 * (pixel >> 8 & 255) + 2 * (pixel >> 16 & 255) + 4) >> 3) as u8;
        }
    }
}

vectorised! {
    fn join(channels: &[u8], out: &mut [[u8; 4]]) {
        let [green, blue, red, alpha] = [0, 1, 2, 3].map(|plane| &channels[plane * out.len()..][..out.len()]);
        for (at, out) in out.iter_mut().enumerate() {
            *out = [blue[at], green[at], red[at], alpha[at]];
        }
    }
}
