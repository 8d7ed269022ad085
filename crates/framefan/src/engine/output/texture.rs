use super::{Output, SinkContext};
use crate::{
    core::{Error, Result, Size},
    gpu::{Gpu, Importer, render::CANVAS_FORMAT},
    sink::{Delivery, Intake, OutputTracker, Payload, Role, Sink},
};
use std::sync::{Arc, atomic::Ordering::SeqCst};

struct TextureSink {
    /// Until its device is lost.
    target: Option<(wgpu::Texture, Importer)>,
    tracker: Arc<OutputTracker>,
}

impl Output {
    /// A colour texture on the same [`Gpu`], with `RENDER_ATTACHMENT` usage. In the canvas format
    /// and with `COPY_DST`, it is filled by a plain copy.
    pub fn texture(texture: wgpu::Texture) -> Self {
        Self::new(Size::of(&texture), |SinkContext { gpu, tracker, .. }| TextureSink::open(&gpu?, texture, tracker))
    }
}

impl TextureSink {
    fn open(gpu: &Gpu, texture: wgpu::Texture, tracker: &Arc<OutputTracker>) -> Result<Self> {
        let plain =
            texture.sample_count() == 1 && texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1;
        let colour = matches!(texture.format().sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        if !(plain && colour && texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)) {
            return Err(Error::invalid(
                "an output texture needs a colour format, RENDER_ATTACHMENT usage, one layer, one mip level and one sample",
            ));
        }
        // So that the render thread does not compile it.
        gpu.checked(|| Ok(Importer::pipeline(gpu, CANVAS_FORMAT, texture.format())))?;
        Ok(Self { target: Some((texture, Importer::default())), tracker: tracker.clone() })
    }
}

impl Sink for TextureSink {
    fn role(&self) -> Role {
        Role::Reader
    }

    fn intake(&self) -> Intake {
        Intake::Texture
    }

    fn is_ready(&self) -> bool {
        true
    }

    fn show(&mut self, Delivery { payload, new_picture, batch, .. }: Delivery<'_>) {
        if let (Payload::Texture(picture), Some((texture, importer))) = (payload, &mut self.target) {
            importer.record(batch, picture, texture);
            self.tracker.begin(new_picture).estimate(self.tracker.clock.now());
        }
    }

    fn size(&self, _told: Size) -> Size {
        self.target.as_ref().map(|(texture, _)| Size::of(texture)).unwrap_or_default()
    }

    fn leave_device(&mut self) {
        self.target = None;
        self.tracker.gone.store(true, SeqCst);
    }
}
