use super::{
    geometry::{Geometry, Viewport},
    history::History,
    layer::{BlendMode, Layer, LayerSettings},
    on_cpu::CpuMixer,
    on_gpu::GpuMixer,
    paint::Sprite,
    readbacks::Readbacks,
    tile::Still,
};
use crate::{
    core::{Error, Fit, Pixels, Result, Size},
    gpu::{Gpu, PerDevice},
    source::{Frame, NestedSource, Picture, Step},
};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

/// Mixes [`Layer`]s into one picture, for a [`Source`](crate::Source) that is made of others.
///
/// The source passes on `prepare` and `draw`. In `advance` it advances its inner sources, and answers
/// with what [`compose`](Self::compose) gives. On a software adapter the mixing is done in memory, and
/// there a layer that is drawn arrives a step late in a live show.
pub struct Compositor {
    canvas: Size,
    layers: Vec<Layer>,
    history: History,
    /// What the latest picture on the GPU is made of.
    drawn: Option<Vec<(u64, Option<u64>, LayerSettings)>>,
    on_cpu: CpuMixer,
    on_gpu: PerDevice<GpuMixer>,
    /// Only the devices that mix in memory have them.
    readbacks: PerDevice<Readbacks>,
    /// By serial, as of this step and the last.
    opaque: [HashMap<u64, bool>; 2],
    /// The sizes that sources were last drawn at.
    sizes: Mutex<Vec<(Weak<NestedSource>, Size)>>,
    faults: Mutex<Vec<(Arc<NestedSource>, Error)>>,
}

impl Compositor {
    /// For layers whose places are counted in a canvas of this size.
    pub fn new(canvas: Size) -> Self {
        Self {
            canvas,
            layers: Vec::new(),
            history: History::default(),
            drawn: None,
            on_cpu: CpuMixer::default(),
            on_gpu: PerDevice::default(),
            readbacks: PerDevice::default(),
            opaque: Default::default(),
            sizes: Mutex::default(),
            faults: Mutex::default(),
        }
    }

    /// Changes the canvas's size.
    pub fn resize(&mut self, canvas: Size) {
        if std::mem::replace(&mut self.canvas, canvas) != canvas {
            self.on_cpu = CpuMixer::default();
            self.drawn = None;
        }
    }

    /// Compiles what it needs on `gpu`.
    pub fn prepare(&self, gpu: &Gpu) -> Result<()> {
        if gpu.adapter().software && !gpu.is_deep() {
            self.readbacks.insert(gpu, Readbacks::new(gpu));
        } else {
            self.on_gpu.insert(gpu, gpu.checked(|| Ok(GpuMixer::new(gpu)))?);
        }
        Ok(())
    }

    /// The pixels that a layer needs at this step for each of the canvas's.
    pub fn scale(&self, step: &Step) -> f64 {
        let shown = Viewport::new(self.canvas, step.shown_size().unwrap_or(self.canvas)).scale;
        match step.is_offline() {
            true => shown,
            // The GPU draws all of the canvas, and a layer that was too small for it would come out soft.
            false if self.mixes_in_memory().is_none() => (2.0 * shown).min(1.0),
            false => shown.min(1.0),
        }
    }

    /// The part of the canvas in which nothing shows through the layer: left, top, width and height.
    pub fn covered(&mut self, Layer { source, mask, settings }: &Layer) -> Option<[f64; 4]> {
        let is_plain = settings.opacity >= 1.0 && settings.mode == BlendMode::Normal && settings.rotate == 0.0;
        let still = in_memory(source).filter(|_| is_plain && mask.is_none())?;
        let (_, area) = settings.fitted(still.pixels.natural_size())?;
        self.is_opaque(&still).then_some(area)
    }

    /// Has drawn layers drawn again even in a pause, as after one of their parameters was set.
    pub fn make_stale(&mut self) {
        self.mixes_in_memory().map(|gpu| self.readbacks.get(&gpu, Readbacks::make_stale));
    }

    /// The sources that could not be drawn since the last call, and why. They were left out.
    pub fn take_faults(&mut self) -> Vec<(Arc<NestedSource>, Error)> {
        std::mem::take(self.faults.get_mut())
    }

    /// The picture of these layers, the lowest first. It is `None` while a drawn layer's first has yet to
    /// arrive, if it `waits` for that.
    pub fn compose(&mut self, mut layers: Vec<Layer>, step: &mut Step, waits: bool) -> Result<Option<Picture>> {
        let has_pictures =
            |layer: &Layer| [&layer.source].into_iter().chain(&layer.mask).all(|source| source.serial().is_some());
        layers.retain(|layer| layer.settings.opacity > 0.0 && has_pictures(layer));
        self.layers = layers;
        let picture = match self.mixes_in_memory() {
            Some(gpu) => self.mix(&gpu, step, waits),
            None => {
                let parts = |Layer { source, mask, settings }: &Layer| {
                    (source.serial().unwrap_or(0), mask.as_ref().and_then(|mask| mask.serial()), *settings)
                };
                let wanted = Some(self.layers.iter().map(parts).collect());
                self.on_cpu = CpuMixer::default();
                self.history.record(step.time(), &self.layers);
                Ok(Some(if std::mem::replace(&mut self.drawn, wanted) == self.drawn {
                    Picture::Unchanged
                } else {
                    Picture::Draw
                }))
            }
        };
        self.opaque.swap(0, 1);
        self.opaque[0].clear();
        picture
    }

    /// Draws the layers that were last composed.
    pub fn draw(&self, frame: &mut Frame<'_>) -> Result<()> {
        let gpu = frame.gpu;
        let viewport = Viewport::new(self.canvas, frame.size());
        let moved = frame.is_candidate().then(|| self.history.at(frame.time(), &self.layers));
        let drawn =
            if moved.is_some() { self.candidate_sizes(frame.size()) } else { self.drawn_sources(viewport.scale) };
        let blame = |source: &Arc<NestedSource>, error| self.faults.lock().push((source.clone(), error));
        self.on_gpu.with(
            gpu,
            || Ok(GpuMixer::new(gpu)),
            |mixer| mixer.draw(frame, moved.as_ref().unwrap_or(&self.layers), &drawn, viewport, blame),
        )
    }

    /// Whether it draws the layers on the GPU, and so can draw them for a candidate.
    #[doc(hidden)]
    pub fn draws_candidates(&self) -> bool {
        self.mixes_in_memory().is_none()
    }

    /// The sources that were last drawn, as much smaller as a candidate of `size` is.
    fn candidate_sizes(&self, size: Size) -> Vec<(Arc<NestedSource>, Size)> {
        let divisor = (f64::from(self.canvas.width) / f64::from(size.width)).round().max(1.0) as u32;
        self.sizes.lock().iter().filter_map(|(source, own)| Some((source.upgrade()?, own.divided(divisor)))).collect()
    }

    fn mixes_in_memory(&self) -> Option<Gpu> {
        self.readbacks.devices().pop()
    }

    fn is_opaque(&mut self, still: &Still) -> bool {
        let [now, before] = &mut self.opaque;
        *now.entry(still.serial)
            .or_insert_with(|| before.get(&still.serial).copied().unwrap_or_else(|| still.pixels.is_opaque()))
    }

    /// The sources whose pictures are not in memory, each with the size to draw it at.
    fn drawn_sources(&self, scale: f64) -> Vec<(Arc<NestedSource>, Size)> {
        let mut known = self.sizes.lock();
        let mut all = Vec::<(Arc<NestedSource>, Size)>::new();
        for Layer { source, mask, settings } in &self.layers {
            let of_mask = LayerSettings { crop: [0.0; 4], fit: Fit::Stretch, ..*settings };
            let parts = [(source, settings)].into_iter().chain(mask.iter().map(|mask| (mask, &of_mask)));
            for (source, settings) in parts.filter(|(source, _)| source.pixels().is_none()) {
                let needed = settings.shown_size(source.info().size, scale);
                // A size that glides would make new textures at every step, and wipe a shader's feedback.
                let is_gliding =
                    settings.is_moving || settings.rect.iter().chain(&settings.crop).any(|value| value.fract() != 0.0);
                let last = known.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(source)).map(|&(_, size)| size);
                let is_near = |last: &Size| (needed.width * 3 / 4..=needed.width * 2).contains(&last.width);
                let size = last.filter(|last| is_gliding && is_near(last)).unwrap_or(needed);
                match all.iter_mut().find(|(known, _)| Arc::ptr_eq(known, source)) {
                    Some((_, largest)) if size.area() > largest.area() => *largest = size,
                    Some(_) => {}
                    None => all.push((source.clone(), size)),
                }
            }
        }
        *known = all.iter().map(|(source, size)| (Arc::downgrade(source), *size)).collect();
        all
    }

    fn mix(&mut self, gpu: &Gpu, step: &mut Step, waits: bool) -> Result<Option<Picture>> {
        let scale = self.scale(step);
        let side = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
        let near = |shown: &Size| {
            shown.width.abs_diff(side(self.canvas.width)) <= 2 && shown.height.abs_diff(side(self.canvas.height)) <= 2
        };
        let size = step.shown_size().filter(|shown| scale != 1.0 && near(shown));
        let viewport =
            Viewport::new(self.canvas, size.unwrap_or(Size::new(side(self.canvas.width), side(self.canvas.height))));

        let drawn = self.drawn_sources(viewport.scale);
        let blame = |source: &Arc<NestedSource>, error| self.faults.lock().push((source.clone(), error));
        let arrived =
            self.readbacks.get(gpu, |readbacks| readbacks.update(&drawn, step, blame)).transpose()?.unwrap_or_default();
        if waits && arrived.iter().any(Option::is_none) {
            return Ok(None);
        }
        let still_of = |source: &Arc<NestedSource>| match in_memory(source) {
            Some(still) => Some((still.pixels.natural_size(), still)),
            None => Some((
                source.info().size,
                arrived.get(drawn.iter().position(|(known, _)| Arc::ptr_eq(known, source))?)?.clone()?,
            )),
        };
        let sprite = |Layer { source, mask, settings }: &Layer| {
            let (natural, still) = still_of(source)?;
            let mask = mask.as_ref().map_or(Some(None), |mask| still_of(mask).map(|(_, still)| Some(still)))?;
            let geometry = Geometry::new(settings, natural, still.pixels.size, viewport)?;
            let opacity = settings.opacity.min(1.0) as f32;
            Some(Sprite { still, mask, is_opaque: false, geometry, opacity, mode: settings.mode })
        };
        let mut sprites: Vec<_> = self.layers.iter().filter_map(sprite).collect();
        sprites.iter_mut().for_each(|sprite| sprite.is_opaque = self.is_opaque(&sprite.still));
        let standing =
            |pixels: Pixels| if pixels.size == self.canvas { Ok(pixels) } else { pixels.standing_for(self.canvas) };
        let pixels = self.on_cpu.mix(&sprites, viewport.size)?.map(standing).transpose()?;
        Ok(Some(pixels.map_or(Picture::Unchanged, Picture::Pixels)))
    }
}

fn in_memory(source: &NestedSource) -> Option<Still> {
    Some(Still { pixels: source.pixels()?, serial: source.serial()? })
}
