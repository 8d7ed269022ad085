#![allow(unsafe_code, reason = "maps memory that the display server reads")]
#![cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only X11 and Wayland keep track of bitmaps"))]

use crate::core::{Bgra, Error, ErrorKind, Rect, Result, Size};
use memmap2::MmapMut;
use std::sync::{Arc, Weak};

/// A finished picture at an output's size, in memory that a display server can map.
///
/// Whoever is showing one holds an `Arc` of it. It is written again only once nobody does.
pub(crate) struct Bitmap {
    pub size: Size,
    /// Everything outside this is transparent black.
    pub content: Rect,
    memory: MmapMut,
    #[cfg(target_os = "linux")]
    pub file: std::os::fd::OwnedFd,
    life: Arc<()>,
}

/// Identifies a bitmap, and tells when it is gone, without keeping it from being written.
#[derive(Clone)]
pub(crate) struct BitmapId(Weak<()>);

impl Bitmap {
    pub(crate) fn new(size: Size) -> Result<Self> {
        Self::allocate(size)
            .map_err(|cause| Error::new(ErrorKind::System, format!("no memory for a {size} picture: {cause}")))
    }

    #[cfg(target_os = "linux")]
    fn allocate(size: Size) -> std::io::Result<Self> {
        use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create};
        let file = memfd_create("framefan-bitmap", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        ftruncate(&file, size.area() as u64 * 4)?;
        fcntl_add_seals(&file, SealFlags::SHRINK)?;
        // SAFETY: the file is new, sealed against shrinking, and display servers only read it.
        let memory = unsafe { MmapMut::map_mut(&file)? };
        Ok(Self { size, content: Rect::default(), memory, file, life: Arc::default() })
    }

    #[cfg(not(target_os = "linux"))]
    fn allocate(size: Size) -> std::io::Result<Self> {
        Ok(Self { size, content: Rect::default(), memory: MmapMut::map_anon(size.area() * 4)?, life: Arc::default() })
    }

    pub(crate) fn id(&self) -> BitmapId {
        BitmapId(Arc::downgrade(&self.life))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.memory
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [Bgra] {
        self.memory.as_chunks_mut().0
    }
}

impl BitmapId {
    pub(crate) fn is_gone(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for BitmapId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
