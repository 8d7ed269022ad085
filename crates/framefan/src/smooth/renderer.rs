//! Main frames. In a live show they are drawn on a second device, so that a slow one holds up
//! nothing on the first. They cross in shared memory of the GPU or, failing that, through memory.

use super::shared_source::SharedSource;
use crate::{
    core::{BufferPool, Error, HealthEntry, Parameter, Pixels, Result, Size, Timeline, clock},
    gpu::{
        CommandBatch, Gpu, PerDevice, Successor, contain,
        external::{self, Crossing, Exports},
    },
    source::{AnySource, Canvas, Picture, Step},
};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

/// A source's parameters and timeline.
#[derive(Clone)]
pub(super) struct Controls {
    pub parameters: Vec<Parameter>,
    pub timeline: Option<Timeline>,
    pub health: Vec<HealthEntry>,
    pub sounds: Vec<crate::source::Sound>,
}

impl Controls {
    pub(super) fn of(source: &AnySource) -> Self {
        Self {
            parameters: source.parameters(),
            timeline: source.timeline(),
            health: source.health(),
            sounds: source.sounds(),
        }
    }
}

#[derive(Clone)]
pub(super) enum Image {
    Memory(Pixels),
    Gpu(Arc<Crossing>),
}

#[derive(Clone)]
pub(super) struct MainFrame {
    /// Equal for equal pictures.
    pub id: u64,
    pub step: Step,
    pub image: Image,
    /// How long before its own tick it was begun.
    pub lead: Duration,
    /// When it was begun, how long it had the source, and how long it took in all.
    pub begun: Duration,
    pub borrowed: Duration,
    pub took: Duration,
    /// How many commands the source had had.
    pub obeyed: u64,
    /// The source's [`candidate_key`](crate::Source::candidate_key).
    pub key: Option<u64>,
    /// Whether the source's latest picture came from memory.
    pub is_from_memory: bool,
    /// They come with the frame, so that reading them never waits for a busy source.
    pub controls: Option<Controls>,
}

pub(super) struct MainFrameRenderer {
    pub source: SharedSource,
    size: Size,
    resources: PerDevice<Resources>,
    /// Nobody else replaces the twin of an application's own device.
    successor: Mutex<Option<Successor>>,
    stays_on_gpu: AtomicBool,
    last: Mutex<Option<(u64, Image)>>,
    /// The newest that the source has answered with since, where a render advances it between main frames.
    pub passed_over: Mutex<Option<Picture>>,
}

struct Resources {
    batch: CommandBatch,
    canvas: Canvas,
    exports: Exports,
    pool: BufferPool,
}

impl Image {
    pub(super) fn pixels(&self) -> Option<&Pixels> {
        if let Self::Memory(pixels) = self { Some(pixels) } else { None }
    }

    pub(super) fn is_lost(&self) -> bool {
        matches!(self, Self::Gpu(crossing) if crossing.loss.has_happened())
    }
}

impl MainFrameRenderer {
    pub(super) fn new(source: SharedSource, size: Size) -> Self {
        Self {
            source,
            size,
            resources: Default::default(),
            successor: Default::default(),
            stays_on_gpu: Default::default(),
            last: Default::default(),
            passed_over: Default::default(),
        }
    }

    /// Makes main frames on `gpu` itself.
    pub(super) fn work_on(&self, gpu: &Gpu) -> Result<()> {
        self.source.borrow().prepare(gpu)?;
        let batch = CommandBatch::new(gpu.clone());
        self.resources.insert(
            gpu,
            Resources {
                canvas: Canvas::new(&batch.gpu, self.size)?,
                batch,
                exports: Default::default(),
                pool: Default::default(),
            },
        );
        Ok(())
    }

    /// Makes main frames on a twin of `gpu`, for showing on `gpu`.
    pub(super) fn work_beside(&self, gpu: &Gpu) -> Result<()> {
        let twin = self.resources.devices().pop().map_or_else(|| gpu.twin(), Ok)?;
        // A software adapter's frames are in memory anyway, and the CPU is what reads them.
        let is_shared = external::identity(gpu).is_ok_and(|ours| external::identity(&twin) == Ok(ours));
        self.stays_on_gpu.store(is_shared && !gpu.adapter().software, SeqCst);
        *self.successor.lock() = gpu.is_adopted.then(|| twin.successor());
        self.work_on(&twin)
    }

    pub(super) fn go_through_memory(&self, cause: &Error) {
        if self.stays_on_gpu.swap(false, SeqCst) {
            tracing::warn!("main frames cross between devices through memory, which is slower: {cause}");
        }
    }

    /// `None` until the source has had a picture, and while there is no device.
    pub(super) fn make(&self, step: Step, lead: Duration) -> Result<Option<MainFrame>> {
        if self.resources.devices().is_empty()
            && let Some(successor) = &*self.successor.lock()
        {
            self.work_on(&successor.open()?)?;
        }
        let Some(gpu) = self.resources.devices().pop() else {
            return if step.offline { Err(Error::gpu("the device was lost")) } else { Ok(None) };
        };
        let is_live = !step.offline;
        // The engine tells of a loss itself, and by then this failure would be old news.
        self.make_on(&gpu, step, lead).or_else(|error| if is_live && gpu.is_lost() { Ok(None) } else { Err(error) })
    }

    fn make_on(&self, gpu: &Gpu, mut step: Step, lead: Duration) -> Result<Option<MainFrame>> {
        let begun = clock::now();
        let mut source = self.source.borrow();
        let lent_at = clock::now();
        let picture = match (source.advance(&mut step)?, self.passed_over.lock().take()) {
            (Picture::Unchanged, Some(passed_over)) => passed_over,
            (picture, _) => picture,
        };
        let picture = match (picture, &*self.last.lock()) {
            // A still picture is drawn again if the other device cannot have it.
            (Picture::Unchanged, Some((_, image @ Image::Gpu(_))))
                if image.is_lost() || !self.stays_on_gpu.load(SeqCst) =>
            {
                Picture::Draw
            }
            (picture, _) => picture,
        };
        if let Picture::Draw = picture {
            let draw =
                |Resources { batch, canvas, .. }: &mut Resources| canvas.take(batch, &mut source, Picture::Draw, &step);
            contain(|| self.resources.get(gpu, draw).unwrap_or(Ok(())))?;
        }
        let controls = Controls::of(&source);
        let borrowed = clock::now() - lent_at;
        let obeyed = source.obeyed;
        let key = source.candidate_key();
        drop(source);
        let is_from_memory = !matches!(picture, Picture::Draw);

        let image = match picture {
            Picture::Unchanged => None,
            Picture::Pixels(pixels) => Some(Image::Memory(pixels)),
            Picture::Draw => contain(|| self.resources.get(gpu, |resources| self.finish(resources)).transpose())?,
        };
        let mut last = self.last.lock();
        *last = image.map(|image| (last.as_ref().map_or(1, |(id, _)| id + 1), image)).or(last.take());
        let took = clock::now() - begun;
        let controls = Some(controls);
        Ok(last.clone().map(|(id, image)| MainFrame {
            id,
            step,
            image,
            lead,
            begun,
            borrowed,
            took,
            obeyed,
            key,
            is_from_memory,
            controls,
        }))
    }

    /// Waits until the drawn picture is where the other device can have it.
    fn finish(&self, Resources { batch, canvas, exports, pool }: &mut Resources) -> Result<Image> {
        if self.stays_on_gpu.load(SeqCst) {
            let drawn = canvas.on_gpu(batch)?;
            match exports.write(batch, &drawn.texture) {
                Ok(crossing) => {
                    batch.submit().map(|copy| batch.gpu.wait_for(copy)).transpose()?;
                    return Ok(Image::Gpu(crossing));
                }
                Err(error) => self.go_through_memory(&error),
            }
        }
        canvas.in_memory(batch, |rows| Image::Memory(pool.copy(rows)))
    }
}
