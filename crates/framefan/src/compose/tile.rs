//! A layer's picture in memory, made ready to be painted, and kept while it stays the same.

use super::geometry::{Geometry, stretched};
use crate::core::{Bgra, Light, Pixels, Rect, RowScratch, Rows, Scaler, Size, srgb};

/// Up to this shrink, mixing the four nearest pixels misses none.
const LARGEST_STEP: f64 = 1.05;

/// One picture. No other has its serial.
#[derive(Clone)]
pub(super) struct Still {
    pub pixels: Pixels,
    pub serial: u64,
}

/// What a tile holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TileSpec {
    serial: u64,
    region: Rect,
    size: Size,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// To be copied pixel for pixel.
    Bytes,
    /// To be read between its pixels.
    Light,
    /// The same, with how much a mask shows in every channel.
    Coverage,
}

#[derive(Default)]
pub(super) struct Tile {
    spec: Option<TileSpec>,
    scaler: Option<Scaler>,
    scaled: Vec<Bgra>,
    light: Vec<Light>,
}

/// Reads a tile between its pixels.
pub(super) struct Sampler<'a> {
    light: &'a [Light],
    width: usize,
    /// The place in the tile of the layer's corner, and the tile's pixels for each of the viewport's.
    origin: [f32; 2],
    steps: [f32; 2],
    /// The first and the last pixel that may be read.
    limits: [[f32; 2]; 2],
}

impl TileSpec {
    pub(super) fn new(still: &Still, geometry: &Geometry, is_mask: bool) -> Self {
        let whole = still.pixels.size;
        let region = geometry.region(whole);
        let steps = geometry.steps();
        let (region, size) = if geometry.is_aligned {
            (region, Size::new(geometry.to[2] as u32, geometry.to[3] as u32))
        } else if steps.iter().any(|&step| step > LARGEST_STEP) {
            let side = |side: u32, step: f64| (f64::from(side) / step.max(1.0)).round().max(1.0) as u32;
            (region, Size::new(side(region.size.width, steps[0]), side(region.size.height, steps[1])))
        } else {
            (Rect::all(whole), whole)
        };
        let form = match is_mask {
            true => Form::Coverage,
            false if geometry.is_aligned => Form::Bytes,
            false => Form::Light,
        };
        Self { serial: still.serial, region, size, form }
    }

    /// Whether making it takes any work.
    pub(super) fn is_costly(&self) -> bool {
        self.form != Form::Bytes || self.size != self.region.size
    }
}

impl Tile {
    pub(super) fn holds(&self, spec: TileSpec) -> bool {
        self.spec == Some(spec)
    }

    pub(super) fn fill(&mut self, spec: TileSpec, pixels: &Pixels) {
        self.spec = Some(spec);
        if spec.size != spec.region.size {
            let layout = stretched(spec.region.size, spec.size);
            self.scaler.take_if(|scaler| scaler.layout() != layout);
            self.scaled.resize(spec.size.area(), Bgra::default());
            self.scaler
                .get_or_insert_with(|| Scaler::new(layout))
                .run(pixels.rows().cropped(spec.region), &mut self.scaled);
        }
        let mut light = std::mem::take(&mut self.light);
        if spec.form != Form::Bytes {
            light.resize(spec.size.area(), Light::default());
            let (rows, mut scratch) = (self.rows(pixels), RowScratch::default());
            for (y, out) in light.chunks_exact_mut(spec.size.width as usize).enumerate() {
                srgb::decode_cover(rows.row(y, &mut scratch), out);
            }
        }
        if spec.form == Form::Coverage {
            light.iter_mut().for_each(|pixel| *pixel = [coverage(*pixel); 4]);
        }
        self.light = light;
    }

    /// `pixels` are those that it was filled from.
    pub(super) fn rows<'a>(&'a self, pixels: &'a Pixels) -> Rows<'a> {
        match self.spec {
            Some(TileSpec { region, size, .. }) if size == region.size => pixels.rows().cropped(region),
            Some(TileSpec { size, .. }) => Rows::bgra(size, self.scaled.as_flattened(), size.width as usize * 4),
            None => pixels.rows(),
        }
    }

    /// `None` unless it holds light.
    pub(super) fn sampler(&self, geometry: &Geometry, pixels: Size) -> Option<Sampler<'_>> {
        let TileSpec { region, size, .. } = self.spec.filter(|spec| spec.form != Form::Bytes)?;
        let corner = |rect: Rect| [rect.x, rect.y].map(f64::from);
        let sides = |size: Size| [size.width, size.height].map(f64::from);
        let read = geometry.region(pixels);
        let ratio = [0, 1].map(|axis| sides(size)[axis] / sides(region.size)[axis]);
        let in_tile = |axis: usize, place: f64| ((place - corner(region)[axis]) * ratio[axis]) as f32;
        let limits = [0, 1].map(|axis| {
            let first = corner(read)[axis];
            [in_tile(axis, first).round(), in_tile(axis, first + sides(read.size)[axis]).round() - 1.0]
        });
        Some(Sampler {
            light: &self.light,
            width: size.width as usize,
            origin: [0, 1].map(|axis| in_tile(axis, geometry.from[axis]) - 0.5),
            steps: [0, 1].map(|axis| (geometry.steps()[axis] * ratio[axis]) as f32),
            limits,
        })
    }
}

/// A mask's grey level as an editor shows it, times its alpha. `layer.wgsl` does the same.
fn coverage([blue, green, red, alpha]: Light) -> f32 {
    let light = ((0.2126 * red + 0.7152 * green + 0.0722 * blue) / alpha.max(1e-6)).min(1.0);
    alpha * srgb::encode::<false>(light) as f32 / 255.0
}

impl Sampler<'_> {
    /// At a place in the layer, in the viewport's pixels.
    #[inline(always)]
    pub(super) fn at(&self, place: [f32; 2]) -> Light {
        let taps = |axis: usize| {
            let [first, last] = self.limits[axis];
            let at = (self.origin[axis] + place[axis] * self.steps[axis]).max(first).min(last);
            let before = at as u32;
            (before as usize, usize::from(at < last), at - before as f32)
        };
        let ((x, right, across), (y, below, down)) = (taps(0), taps(1));
        let mix =
            |a: Light, b: Light, share: f32| -> Light { std::array::from_fn(|at| a[at] + (b[at] - a[at]) * share) };
        let upper = y * self.width + x;
        let lower = upper + below * self.width;
        let light = self.light;
        mix(mix(light[upper], light[upper + right], across), mix(light[lower], light[lower + right], across), down)
    }
}
