use crate::core::{
    Bgra, BufferPool, Light, Pixels, Scaler, Size,
    simd::{mad, vectorised},
    srgb,
};

/// Small enough for both runs of light to stay in the first-level cache.
const RUN: usize = 512;

/// Mixes two pictures from memory in linear light. On a software adapter that is faster than a shader.
#[derive(Default)]
pub struct Dissolve {
    sides: [Option<Fitted>; 2],
    pool: BufferPool,
}

struct Fitted {
    scaler: Scaler,
    of: Option<Pixels>,
    pixels: Vec<Bgra>,
}

impl Dissolve {
    /// Fits both into `size`, and takes `progress` of the second.
    pub fn mix(&mut self, pictures: [Pixels; 2], progress: f32, size: Size) -> Pixels {
        let [first, second] = &mut self.sides;
        let [from, to] = pictures;
        let (from, to) = (fit(first, from, size), fit(second, to, size));
        self.pool.filled(size, |bytes| {
            bytes.resize(size.area() * 4, 0);
            let mut light = [[0.0; 4]; RUN];
            let mut incoming = [[0.0; 4]; RUN];
            for ((out, from), to) in bytes.as_chunks_mut().0.chunks_mut(RUN).zip(from.chunks(RUN)).zip(to.chunks(RUN)) {
                let is_opaque = srgb::decode_row(from, &mut light) & srgb::decode_row(to, &mut incoming);
                blend(&mut light, &incoming, progress);
                srgb::encode_row(&light, is_opaque, out);
            }
        })
    }
}

fn fit(side: &mut Option<Fitted>, picture: Pixels, size: Size) -> &[Bgra] {
    let layout = picture.layout(size);
    side.take_if(|side| side.scaler.layout() != layout);
    let side =
        side.get_or_insert_with(|| Fitted { scaler: Scaler::new(layout), of: None, pixels: vec![[0; 4]; size.area()] });
    if !side.of.as_ref().is_some_and(|known| known.is_same(&picture)) {
        side.scaler.run(picture.rows(), &mut side.pixels);
        side.of = Some(picture);
    }
    &side.pixels
}

vectorised! {
    fn blend(light: &mut [Light], incoming: &[Light], progress: f32) {
        for (out, &value) in light.as_flattened_mut().iter_mut().zip(incoming.as_flattened()) {
            *out = mad::<FUSED>(value - *out, progress, *out);
        }
    }
}
