use super::{
    Transport,
    directory::Claim,
    failure,
    hub::{Hub, Lane, Stamp, Store},
    os::{Handle, Listener, Stream},
    pool::Pool,
    session,
    slots::SLOTS,
};
use crate::{
    Fit, Gpu, Rate, Result, Route, Size,
    bitmap::Bitmap,
    clock,
    cpu::Rows,
    external::Textures,
    gpu::PerDevice,
    layout::Layout,
    lock,
    output::{Courier, Link, Receipt},
    passes::{Readback, Workshop},
};
use std::{sync::Arc, time::Duration};

/// The render thread's side of a shared output. It only records copies; a thread of its own
/// sees them finish and publishes them.
pub(crate) struct Sender {
    hub: Arc<Hub>,
    claim: Claim,
    publisher: Courier<Job>,
    staging: Arc<PerDevice<Vec<Readback>>>,
    memory_route: Route,
    lanes: Vec<Lane>,
    size: Size,
}

struct Job {
    gpu: Gpu,
    spare: Arc<PerDevice<Vec<Readback>>>,
    stamp: Stamp,
    writes: Vec<(Arc<Store>, Write)>,
    receipt: Receipt,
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
    /// Frames on their way at once, each with a staging buffer of its own.
    pub(crate) const DEPTH: u32 = 3;

    pub(crate) fn open(
        name: String,
        transport: Transport,
        route: Option<Route>,
        gpu: &Gpu,
        canvas: Size,
        link: &Arc<Link>,
    ) -> Result<Self> {
        let claim = Claim::new(&name)?;
        let listener = Listener::bind(&claim.address)
            .map_err(|cause| failure(format!("cannot listen at {}: {cause}", claim.address.display())))?;
        let (hub, staging) = (Arc::new(Hub::new(name, transport, gpu, canvas, link.clone())), Arc::default());
        let published_by = hub.clone();
        let publisher = Courier::new("framefan-publish", move |job| {
            publish(job, &published_by).unwrap_or_else(|error| tracing::error!("{error}"));
        })?;
        let served = hub.clone();
        crate::spawn("framefan-accept", move || session::accept(listener, &served))?;
        let memory_route = route.unwrap_or(if gpu.adapter().software { Route::Bitmap } else { Route::Gpu });
        Ok(Self { hub, claim, publisher, staging, memory_route, lanes: Vec::new(), size: Size::default() })
    }

    /// Empty while nobody listens, so that nothing is scaled or read back.
    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn route(&self) -> Route {
        if self.lanes.contains(&Lane::Textures) { Route::Gpu } else { self.memory_route }
    }

    /// Takes in who is listening. Returns true if they need the picture again.
    pub(crate) fn maintain(&mut self, canvas: Size, period: Duration) -> bool {
        let mut state = lock(&self.hub.state);
        (state.canvas, state.rate) =
            (canvas, format!("{:.3}", period.as_secs_f64().recip()).parse().unwrap_or(Rate::DEFAULT));
        let lanes: Vec<_> =
            [Lane::Textures, Lane::Memory].into_iter().filter(|&lane| state.has_listeners(lane)).collect();
        let size = match self.hub.transport {
            _ if lanes.is_empty() => Size::default(),
            Transport::Thumbnail => thumbnail(canvas, state.listeners.values().filter_map(|&(_, view)| view)),
            _ => canvas,
        };
        let changed = (size, &lanes) != (self.size, &self.lanes);
        (self.size, self.lanes) = (size, lanes);
        changed
    }

    /// Takes the picture, which is a texture or a bitmap as [`route`](Self::route) says.
    pub(crate) fn show(
        &mut self,
        shop: &mut Workshop,
        picture: (Option<&wgpu::Texture>, Option<&Arc<Bitmap>>),
        (number, display_at): (u64, Duration),
        receipt: Receipt,
    ) {
        let (gpu, mut writes) = (shop.gpu.clone(), Vec::new());
        for &lane in &self.lanes {
            let Some(store) = self.store(&shop.gpu, lane, number) else { continue };
            let write = match (&store.textures, picture) {
                (Some(textures), (Some(texture), _)) => self.hub.claim(&store).and_then(|slot| {
                    let write = |textures: &mut Textures| textures.write(shop, slot, texture);
                    textures.get(&gpu, write).map(|done| Write::Texture { slot, done })
                }),
                (None, (_, Some(bitmap))) => Some(Write::Bitmap(bitmap.clone())),
                (None, (Some(texture), _)) => {
                    let spare = std::iter::from_fn(|| self.staging.get(&gpu, Vec::pop)?)
                        .find(|spare| spare.size() == self.size);
                    let mut readback = spare.unwrap_or_else(|| Readback::new(&shop.gpu, self.size));
                    readback.record(shop, texture);
                    readback.submit(shop);
                    Some(Write::Staged(readback))
                }
                _ => None,
            };
            writes.extend(write.map(|write| (store, write)));
        }
        let spare = self.staging.clone();
        self.publisher.send(Job { gpu, spare, stamp: Stamp { number, display_at }, writes, receipt });
    }

    /// `None` if the lane has picture `number` already, or cannot be had.
    fn store(&self, gpu: &Gpu, lane: Lane, number: u64) -> Option<Arc<Store>> {
        if let Some((store, latest)) = self.hub.store(lane, self.size)
            && store.device == gpu.id
        {
            return (latest != Some(number)).then_some(store);
        }
        let create = || {
            let (pool, memory) = Pool::create(self.size, lane == Lane::Memory).map_err(failure)?;
            let (exported, handles) =
                (lane == Lane::Textures).then(|| Textures::export(gpu, self.size, SLOTS)).transpose()?.unzip();
            let textures = exported.map(|exported| PerDevice::of(gpu, exported));
            Ok(Arc::new(Store {
                device: gpu.id,
                pool,
                textures,
                handles: [memory].into_iter().chain(handles.into_iter().flatten()).collect(),
            }))
        };
        let report = |error: &crate::Error| match lane {
            // That ends their sessions, and they come back for shared memory.
            Lane::Textures => lock(&self.hub.state).gpu = Err(error.to_string()),
            Lane::Memory => tracing::error!("cannot share a {} picture: {error}", self.size),
        };
        create().inspect_err(report).ok().inspect(|store| self.hub.replace_store(lane, store))
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.hub.close();
        Stream::connect(&self.claim.address).ok();
    }
}

fn publish(job: Job, hub: &Hub) -> Result<()> {
    for (store, write) in job.writes {
        let copy_in = |rows: Rows<'_>| {
            if let Some(slot) = hub.claim(&store) {
                store.pool.write(slot, rows);
                hub.publish(store.clone(), slot, job.stamp, None);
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
                hub.publish(store, slot, job.stamp, fence);
            }
        }
    }
    job.receipt.estimate(clock::now());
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
