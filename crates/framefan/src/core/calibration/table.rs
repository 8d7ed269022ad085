use super::digest;
use crate::core::Size;
use half::f16;
use std::{fmt, sync::Arc};

/// Colours for a texture of 16-bit floats. Tables are compared by a digest, since they are large.
#[derive(Clone)]
pub(crate) struct Table {
    pub digest: u64,
    pub size: Size,
    pub texels: Arc<Vec<[u16; 4]>>,
}

impl Table {
    /// Rows from the top. What `colours` lacks is black.
    pub(crate) fn new(size: Size, colours: impl IntoIterator<Item = [f32; 3]>) -> Self {
        let texel = |[red, green, blue]: [f32; 3]| {
            [red, green, blue, 1.0].map(|part| f16::from_f32(part).clamp(f16::MIN, f16::MAX).to_bits())
        };
        let mut texels: Vec<_> = colours.into_iter().map(texel).collect();
        texels.resize(size.width as usize * size.height as usize, [0; 4]);
        Self { digest: digest((size, texels.as_flattened())), size, texels: texels.into() }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table({:x})", self.digest)
    }
}
