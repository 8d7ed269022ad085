//! From video's light to the canvas's: transfer curves, tone mapping and primaries. `yuv.wgsl` does the same.

/// The light of the canvas's white, in cd/m², where BT.2408 puts it in HDR.
pub(crate) const WHITE_NITS: f32 = 203.0;
const TABLE_SIZE: usize = 4096;

/// How a video's values stand for light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// Ordinary video, which is shown as a desktop shows it.
    #[default]
    Srgb,
    /// HDR10 (SMPTE ST 2084). It is tone-mapped by BT.2390.
    Pq,
    /// Hybrid log-gamma, as on a display of its peak, and then tone-mapped likewise.
    Hlg,
}

/// The colours of a video's red, green and blue. Those outside sRGB are clipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Primaries {
    /// The same as sRGB's.
    #[default]
    Bt709,
    /// Display P3.
    P3,
    /// Ultra high definition.
    Bt2020,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour {
    pub transfer: Transfer,
    pub primaries: Primaries,
    pub peak_nits: u16,
}

/// A [`Colour`]'s curves, for the CPU. Light is in shares of the peak, and looked up by its square root.
pub(super) struct Curves {
    pub colour: Colour,
    /// By encoded value.
    light: Box<[f32; TABLE_SIZE]>,
    /// HLG's factor, by luminance.
    system_gamma: Box<[f32; TABLE_SIZE]>,
    /// The factor that gives the canvas's light, by the brightest channel.
    gain: Box<[f32; TABLE_SIZE]>,
}

impl Colour {
    pub(super) const PLAIN: Self = Self { transfer: Transfer::Srgb, primaries: Primaries::Bt709, peak_nits: 1000 };

    pub(crate) fn is_plain(self) -> bool {
        (self.transfer, self.primaries) == (Transfer::Srgb, Primaries::Bt709)
    }

    /// By rows, to linear sRGB.
    pub(crate) fn matrix(self) -> [[f32; 3]; 3] {
        match self.primaries {
            Primaries::Bt709 => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            Primaries::P3 => [[1.22494, -0.22494, 0.0], [-0.04206, 1.04206, 0.0], [-0.01964, -0.07864, 1.09828]],
            Primaries::Bt2020 => {
                [[1.66049, -0.58764, -0.07285], [-0.12455, 1.1329, -0.00835], [-0.01815, -0.10058, 1.11873]]
            }
        }
    }

    pub(crate) fn peak(self) -> f32 {
        if self.transfer == Transfer::Srgb { WHITE_NITS } else { f32::from(self.peak_nits).max(WHITE_NITS) }
    }

    /// HLG's exponent for a display of the peak, less one.
    pub(crate) fn system_gamma(self) -> f32 {
        if self.transfer == Transfer::Hlg { (0.2 + 0.42 * (self.peak() / 1000.0).log10()).max(0.0) } else { 0.0 }
    }

    fn light(self, encoded: f32) -> f32 {
        match self.transfer {
            Transfer::Srgb if encoded <= 0.04045 => encoded / 12.92,
            Transfer::Srgb => ((encoded + 0.055) / 1.055).powf(2.4),
            Transfer::Pq => (pq_to_nits(encoded) / self.peak()).min(1.0),
            Transfer::Hlg if encoded <= 0.5 => encoded * encoded / 3.0,
            Transfer::Hlg => (((encoded - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
        }
    }

    /// BT.2390's EETF: light stays as it is up to a knee, and a spline brings the peak down to white.
    fn tone_mapped(self, nits: f32) -> f32 {
        let top = nits_to_pq(self.peak());
        let white = nits_to_pq(WHITE_NITS) / top;
        let knee = 1.5 * white - 0.5;
        let t = (nits_to_pq(nits) / top - knee) / (1.0 - knee).max(1e-6);
        if t <= 0.0 {
            return nits;
        }
        let t = t.min(1.0);
        let rise = t * t * (3.0 - 2.0 * t);
        pq_to_nits(top * (knee + rise * (white - knee) + t * (1.0 - t) * (1.0 - t) * (1.0 - knee)))
    }
}

const PQ_M1: f32 = 2610.0 / 16384.0;
const PQ_M2: f32 = 2523.0 / 32.0;
const PQ_C: [f32; 3] = [3424.0 / 4096.0, 2413.0 / 128.0, 2392.0 / 128.0];

fn pq_to_nits(encoded: f32) -> f32 {
    let power = encoded.powf(PQ_M2.recip());
    10_000.0 * ((power - PQ_C[0]).max(0.0) / (PQ_C[1] - PQ_C[2] * power)).powf(PQ_M1.recip())
}

fn nits_to_pq(nits: f32) -> f32 {
    let power = (nits / 10_000.0).powf(PQ_M1);
    ((PQ_C[0] + PQ_C[1] * power) / (1.0 + PQ_C[2] * power)).powf(PQ_M2)
}

impl Curves {
    pub(super) fn new(colour: Colour) -> Self {
        let table = |value: &dyn Fn(f32) -> f32| {
            Box::new(std::array::from_fn(|index| value(index as f32 / (TABLE_SIZE - 1) as f32)))
        };
        let gain = |root: f32| {
            let light = (root * root).max(1e-9);
            colour.tone_mapped(light * colour.peak()) / WHITE_NITS / light
        };
        Self {
            colour,
            light: table(&|encoded| colour.light(encoded)),
            system_gamma: table(&|root| (root * root).powf(colour.system_gamma())),
            gain: table(&gain),
        }
    }

    /// Turns rows of encoded red, green and blue, from 0 to 1, into the canvas's linear light.
    #[inline(always)]
    pub(super) fn apply(&self, [red, green, blue]: [&mut [f32]; 3]) {
        for channel in [&mut *red, &mut *green, &mut *blue] {
            channel.iter_mut().for_each(|value| *value = look_up(&self.light, *value));
        }
        if self.colour.transfer == Transfer::Hlg {
            for ((r, g), b) in red.iter_mut().zip(green.iter_mut()).zip(blue.iter_mut()) {
                let factor = look_up(&self.system_gamma, (0.2627 * *r + 0.678 * *g + 0.0593 * *b).sqrt());
                [*r, *g, *b] = [*r * factor, *g * factor, *b * factor];
            }
        }
        let matrix = self.colour.matrix();
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        for ((r, g), b) in red.iter_mut().zip(green).zip(blue) {
            let gain = look_up(&self.gain, larger(larger(*r, *g), *b).sqrt());
            let mixed = |[of_red, of_green, of_blue]: [f32; 3]| gain * (of_red * *r + of_green * *g + of_blue * *b);
            [*r, *g, *b] = [mixed(matrix[0]), mixed(matrix[1]), mixed(matrix[2])];
        }
    }
}

/// It rounds as `round_to_byte` does, which vectorises.
#[inline(always)]
fn look_up(table: &[f32; TABLE_SIZE], at: f32) -> f32 {
    let floored = if at > 0.0 { at } else { 0.0 };
    let clamped = if floored < 1.0 { floored } else { 1.0 };
    table[(clamped * (TABLE_SIZE - 1) as f32 + 8_388_608.0).to_bits() as usize % TABLE_SIZE]
}
