//! Pictures that go from one device to another of the same process, without leaving the GPU.

use super::{Handle, Role, access, backend};
use crate::{
    core::{Error, Result, Size},
    gpu::{CommandBatch, Loss},
};
use std::sync::{Arc, Weak};

/// A picture in shared memory of the GPU. It is not written again while anyone holds it, and it
/// may be read once the submission that wrote it is done. It keeps no device alive.
pub(crate) struct Crossing {
    pub size: Size,
    pub loss: Loss,
    handle: Handle,
}

/// The writing device's textures. There are as many as were ever held at once.
#[derive(Default)]
pub(crate) struct Exports(Vec<(Arc<Crossing>, wgpu::Texture)>);

/// The reading device's side of each texture that it has met.
pub(crate) struct Imports<T = wgpu::Texture>(Vec<(Weak<Crossing>, T)>);

impl Exports {
    /// Records a copy of `picture`, which is in the canvas format.
    pub(crate) fn write(&mut self, batch: &mut CommandBatch, picture: &wgpu::Texture) -> Result<Arc<Crossing>> {
        let size = Size::of(picture);
        self.0.retain(|(crossing, _)| crossing.size == size);
        let (crossing, texture) = match self.0.iter().position(|(crossing, _)| Arc::strong_count(crossing) == 1) {
            Some(free) => &self.0[free],
            None => {
                let (texture, handle) = backend::export(&batch.gpu, size)?;
                self.0.push_mut((Arc::new(Crossing { size, loss: batch.gpu.loss.clone(), handle }), texture))
            }
        };
        access(batch, texture, Role::Writer, |batch| {
            batch.encoder().copy_texture_to_texture(picture.as_image_copy(), texture.as_image_copy(), size.extent());
        });
        Ok(crossing.clone())
    }
}

impl<T> Default for Imports<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Imports<T> {
    /// `import` is called the first time.
    pub(crate) fn get(&mut self, crossing: &Arc<Crossing>, import: impl FnOnce(Handle) -> Result<T>) -> Result<&T> {
        self.0.retain(|(known, _)| known.strong_count() > 0);
        let index = match self.0.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(crossing)) {
            Some(index) => index,
            None => {
                self.0.push((Arc::downgrade(crossing), import(crossing.handle.try_clone().map_err(Error::gpu)?)?));
                self.0.len() - 1
            }
        };
        Ok(&self.0[index].1)
    }
}

impl Imports {
    /// Records a copy of the picture, and holds it until that is done.
    pub(crate) fn read(
        &mut self,
        batch: &mut CommandBatch,
        crossing: &Arc<Crossing>,
        into: &wgpu::Texture,
    ) -> Result<()> {
        let texture = self.get(crossing, |handle| backend::import(&batch.gpu, crossing.size, handle))?;
        let held = crossing.clone();
        access(batch, texture, Role::Reader, |batch| {
            batch.encoder().copy_texture_to_texture(texture.as_image_copy(), into.as_image_copy(), texture.size());
            batch.encoder().on_submitted_work_done(move || drop(held));
        });
        Ok(())
    }
}
