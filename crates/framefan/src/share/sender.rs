use super::{
    Transport,
    directory::Claim,
    failure,
    hub::{Hub, Medium, SlotSet, Stamp},
    os::{Handle, Listener, Stream},
    pool::Pool,
    session,
    slots::SLOTS,
};
use crate::{
    core::{Bitmap, Error, Fit, Layout, Rate, Result, Rows, Size, WorkerThread, clock, spawn},
    gpu::{Gpu, PerDevice, Readback, external::Textures},
    sink::{Conditions, Delivery, InFlightFrame, Intake, OutputTracker, Payload, Role, Route, Sink},
};
use std::sync::Arc;

/// Frames on their way at once, each with a staging buffer of its own.
const MOST_IN_FLIGHT: u32 = 3;

/// The render thread's side of a shared output. It only records copies; a thread of its own
/// sees them finish and publishes them.
pub(crate) struct Sender {
    hub: Arc<Hub>,
    claim: Claim,
    tracker: Arc<OutputTracker>,
    publisher: WorkerThread<Job>,
    staging: Arc<PerDevice<Vec<Readback>>>,
    memory_route: Route,
    media: Vec<Medium>,
    size: Size,
}

struct Job {
    gpu: Gpu,
    spare: Arc<PerDevice<Vec<Readback>>>,
    stamp: Stamp,
    writes: Vec<(Arc<SlotSet>, Write)>,
    in_flight: InFlightFrame,
}

enum Write {
    Bitmap(Arc<Bitmap>),
    Staged(Readback),
    /// Readers wait on the fence. Without one, the publisher waits for the submission.
    Texture {
        slot: usize,
        done: Result<Option<Handle>, wgpu::SubmissionIndex>,
    },
}

impl Sender {
    pub(crate) fn open(
        name: String,
        transport: Transport,
        route: Option<Route>,
        gpu: &Gpu,
        canvas: Size,
        tracker: &Arc<OutputTracker>,
    ) -> Result<Self> {
        let claim = Claim::new(&name)?;
        let listener = Listener::bind(&claim.address)
            .map_err(|cause| failure(format!("cannot listen at {}: {cause}", claim.address.display())))?;
        let hub = Arc::new(Hub::new(name, transport, gpu, canvas, tracker.clone()));
        let staging = Arc::default();
        let published_by = hub.clone();
        let publisher = WorkerThread::new("framefan-publish", move |job| {
            publish(job, &published_by).unwrap_or_else(|error| tracing::error!("{error}"));
        })?;
        let served = hub.clone();
        spawn("framefan-accept", move || session::accept(listener, &served))?;
        let memory_route = route.unwrap_or(if gpu.adapter().software { Route::Bitmap } else { Route::Gpu });
        Ok(Self {
            hub,
            claim,
            tracker: tracker.clone(),
            publisher,
            staging,
            memory_route,
            media: Vec::new(),
            size: Size::default(),
        })
    }

    /// `None` if the medium has picture `number` already, or cannot be had.
    fn slot_set(&self, gpu: &Gpu, medium: Medium, number: u64) -> Option<Arc<SlotSet>> {
        if let Some((slot_set, latest)) = self.hub.slot_set(medium, self.size)
            && slot_set.device == gpu.id
        {
            return (latest != Some(number)).then_some(slot_set);
        }
        let create = || {
            let (pool, memory) = Pool::create(self.size, medium == Medium::Memory).map_err(failure)?;
            let (exported, handles) =
                (medium == Medium::Textures).then(|| Textures::export(gpu, self.size, SLOTS)).transpose()?.unzip();
            let textures = exported.map(|exported| PerDevice::of(gpu, exported));
            Ok(Arc::new(SlotSet {
                device: gpu.id,
                pool,
                textures,
                handles: [memory].into_iter().chain(handles.into_iter().flatten()).collect(),
            }))
        };
        let report = |error: &Error| match medium {
            // That ends their sessions, and they come back for shared memory.
            Medium::Textures => self.hub.state.lock().gpu = Err(error.to_string()),
            Medium::Memory => tracing::error!("cannot share a {} picture: {error}", self.size),
        };
        create().inspect_err(report).ok().inspect(|slot_set| self.hub.replace_slot_set(medium, slot_set))
    }
}

impl Sink for Sender {
    fn role(&self) -> Role {
        Role::Sender
    }

    fn intake(&self) -> Intake {
        if self.media.contains(&Medium::Textures) || self.memory_route == Route::Gpu {
            Intake::Texture
        } else {
            Intake::Bitmap
        }
    }

    fn is_ready(&self) -> bool {
        self.tracker.in_flight() < MOST_IN_FLIGHT
    }

    /// Empty while nobody listens, so that nothing is scaled or read back.
    fn size(&self, _told: Size) -> Size {
        self.size
    }

    /// Takes in who is listening.
    fn maintain(&mut self, Conditions { canvas, period, .. }: Conditions) -> Result<bool> {
        let mut state = self.hub.state.lock();
        state.canvas = canvas;
        state.rate = format!("{:.3}", period.as_secs_f64().recip()).parse().unwrap_or(Rate::DEFAULT);
        let media: Vec<_> =
            [Medium::Textures, Medium::Memory].into_iter().filter(|&medium| state.has_listeners(medium)).collect();
        let size = match self.hub.transport {
            _ if media.is_empty() => Size::default(),
            Transport::Thumbnail => thumbnail(canvas, state.listeners.values().filter_map(|&(_, view)| view)),
            _ => canvas,
        };
        let changed = (size, &media) != (self.size, &self.media);
        self.size = size;
        self.media = media;
        drop(state);
        if changed && !size.is_empty() {
            *self.tracker.chosen.lock() = Some((size, self.intake().route()));
        }
        Ok(changed)
    }

    fn show(&mut self, Delivery { payload, number, time: display_at, new_picture, batch }: Delivery<'_>) {
        let in_flight = self.tracker.begin(new_picture);
        let gpu = batch.gpu.clone();
        let mut writes = Vec::new();
        for &medium in &self.media {
            let Some(slot_set) = self.slot_set(&batch.gpu, medium, number) else { continue };
            let write = match (&slot_set.textures, &payload) {
                (Some(textures), Payload::Texture(texture)) => self.hub.claim(&slot_set).and_then(|slot| {
                    let write = |textures: &mut Textures| textures.write(batch, slot, texture);
                    textures.get(&gpu, write).map(|done| Write::Texture { slot, done })
                }),
                (None, &Payload::Bitmap(bitmap, _)) => Some(Write::Bitmap(bitmap.clone())),
                (None, Payload::Texture(texture)) => {
                    let spare = std::iter::from_fn(|| self.staging.get(&gpu, Vec::pop)?)
                        .find(|spare| spare.size() == self.size);
                    let mut readback = spare.unwrap_or_else(|| Readback::new(&batch.gpu, self.size));
                    readback.record(batch, texture);
                    readback.submit(batch);
                    Some(Write::Staged(readback))
                }
                _ => None,
            };
            writes.extend(write.map(|write| (slot_set, write)));
        }
        let spare = self.staging.clone();
        self.publisher.send(Job { gpu, spare, stamp: Stamp { number, display_at }, writes, in_flight });
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.hub.close();
        Stream::connect(&self.claim.address).ok();
    }
}

fn publish(job: Job, hub: &Hub) -> Result<()> {
    for (slot_set, write) in job.writes {
        let copy_in = |rows: Rows<'_>| {
            if let Some(slot) = hub.claim(&slot_set) {
                slot_set.pool.write(slot, rows);
                hub.publish(slot_set.clone(), slot, job.stamp, None);
            }
        };
        match write {
            Write::Bitmap(bitmap) => copy_in(Rows::bgra(bitmap.size, bitmap.bytes(), bitmap.size.width as usize * 4)),
            Write::Staged(readback) => {
                readback.finish(&job.gpu)?;
                readback.read(copy_in)?;
                job.spare.with(&job.gpu, || Ok(Vec::new()), |spare| spare.push(readback))?;
            }
            Write::Texture { slot, done } => {
                let fence = done.or_else(|submission| job.gpu.wait_for(submission).map(|()| None))?;
                hub.publish(slot_set, slot, job.stamp, fence);
            }
        }
    }
    job.in_flight.estimate(clock::now());
    Ok(())
}

/// The smallest size that leaves the largest view as sharp as the canvas would.
fn thumbnail(canvas: Size, views: impl Iterator<Item = Size>) -> Size {
    let shown = views.filter(|view| !view.is_empty()).map(|view| {
        let Layout { x, y } = Layout::new(canvas, view, Fit::Fit);
        Size::new(x.scaled.min(canvas.width), y.scaled.min(canvas.height))
    });
    shown.max_by_key(|size| size.area()).unwrap_or(canvas.divided(2))
}
