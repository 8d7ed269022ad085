//! Main frames. In a live show they are drawn on a second device, so that a slow one holds up
//! nothing on the first, and they cross over through memory.

use crate::{
    AnySource, Error, Gpu, Parameter, Picture, Pixels, Result, Size, Step, Timeline, canvas::Canvas, clock, lock,
    passes::Workshop, pixels::Recycler,
};
use framefan_time::Reserve;
use std::{
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

pub(super) type Controls = (Vec<Parameter>, Option<Timeline>);

#[derive(Clone)]
pub(super) struct Main {
    /// Equal for equal pictures.
    pub id: u64,
    pub step: Step,
    pub pixels: Pixels,
    /// How long before its own tick it was begun.
    pub lead: Duration,
    /// They come with the frame, so that reading them never waits for a busy source.
    pub controls: Option<Controls>,
}

pub(super) struct Maker {
    source: Arc<Mutex<AnySource>>,
    shop: Workshop,
    canvas: Canvas,
    recycler: Recycler,
    last: Option<(u64, Pixels)>,
}

impl Maker {
    pub(super) fn new(gpu: Gpu, source: &Arc<Mutex<AnySource>>, size: Size) -> Result<Self> {
        lock(source).prepare(&gpu)?;
        let shop = Workshop::new(gpu);
        Ok(Self {
            source: source.clone(),
            canvas: Canvas::new(&shop, size)?,
            shop,
            recycler: Recycler::default(),
            last: None,
        })
    }

    /// `None` until the source has had a picture.
    pub(super) fn make(&mut self, mut step: Step, lead: Duration) -> Result<Option<Main>> {
        if self.shop.gpu.is_lost() {
            self.shop = Workshop::new(self.shop.gpu.twin()?);
            self.canvas = self.canvas.moved(&self.shop)?;
            lock(&self.source).prepare(&self.shop.gpu)?;
        }
        let picture = lock(&self.source).advance(&mut step)?;
        let pixels = match picture {
            Picture::Unchanged => None,
            Picture::Pixels(pixels) => Some(pixels),
            Picture::Draw => {
                self.canvas.take(&mut self.shop, &mut lock(&self.source), picture, &step)?;
                Some(self.canvas.in_memory(&mut self.shop, |rows| self.recycler.copy(rows))?)
            }
        };
        self.last = pixels.map(|pixels| (self.last.as_ref().map_or(1, |(id, _)| id + 1), pixels)).or(self.last.take());
        let source = lock(&self.source);
        let controls = Some((source.parameters(), source.timeline()));
        Ok(self.last.clone().map(|(id, pixels)| Main { id, step, pixels, lead, controls }))
    }
}

/// The thread that makes main frames ahead of their time.
pub(super) struct Lane {
    shared: Arc<(Mutex<State>, Condvar)>,
    thread: Option<std::thread::JoinHandle<()>>,
}

struct State {
    reserve: Reserve,
    /// The coming tick, and when it is presented.
    asked: Option<(Step, Duration)>,
    ready: Vec<Main>,
    error: Option<Error>,
    /// The frame being made began before a cue.
    is_outdated: bool,
    closed: bool,
}

impl Lane {
    /// `spacing` is the least time between the source's pictures.
    pub(super) fn start(mut maker: Maker, reserve: Reserve, spacing: Duration) -> Result<Self> {
        let shared = Arc::new((
            Mutex::new(State {
                reserve,
                asked: None,
                ready: Vec::new(),
                error: None,
                is_outdated: false,
                closed: false,
            }),
            Condvar::new(),
        ));
        let ours = shared.clone();
        let run = move || {
            let ((state, changed), mut count) = (&*ours, 0);
            let mut guard = lock(state);
            while !guard.closed {
                let (started, State { reserve, asked, .. }) = (clock::now(), &mut *guard);
                let next = asked.as_ref().and_then(|(asked, due)| {
                    let time = reserve.next(asked.time, due.saturating_sub(started), asked.period)?;
                    let ahead = time.saturating_sub(asked.time);
                    count = (count + 1).max(asked.number + ahead.div_duration_f64(asked.period).round() as u64 + 1);
                    let step = Step::new(count - 1, time, asked.period.max(spacing));
                    let step = Step { pointer: asked.pointer, epoch: asked.epoch, ..step };
                    Some((step, (ahead + due.saturating_sub(started)).saturating_sub(asked.period)))
                });
                let Some((step, lead)) = next else {
                    guard = changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
                    continue;
                };
                guard.is_outdated = false;
                drop(guard);
                let (period, made) = (step.period, maker.make(step, lead));
                guard = lock(state);
                guard.reserve.record(clock::now() - started, period);
                match made {
                    Ok(_) if guard.is_outdated => {}
                    Ok(main) => guard.ready.extend(main),
                    Err(error) => (guard.error, guard.asked) = (Some(error), None),
                }
                changed.notify_all();
            }
        };
        Ok(Self { thread: Some(crate::spawn("framefan-main", run)?), shared })
    }

    /// Throws away the frames that are prepared ahead.
    pub(super) fn discard(&self) {
        let mut state = lock(&self.shared.0);
        state.reserve.discard();
        (state.ready, state.asked, state.is_outdated) = (Vec::new(), None, true);
    }

    /// Names the coming tick, and gives the frames that are done with the cost of the next. A
    /// frame that is within budget is waited for, for `patience` at most.
    pub(super) fn collect(&self, step: &Step, due: Duration, patience: Duration) -> Result<(Vec<Main>, Duration)> {
        let (state, changed) = &*self.shared;
        let mut guard = lock(state);
        guard.asked = Some((step.clone(), due));
        changed.notify_all();
        let is_awaited = |state: &mut State| {
            !state.reserve.is_over_budget()
                && state.error.is_none()
                && state.ready.iter().all(|main| main.step.time + step.period / 2 < step.time)
        };
        let mut guard =
            changed.wait_timeout_while(guard, patience, is_awaited).unwrap_or_else(PoisonError::into_inner).0;
        guard.error.take().map_or_else(|| Ok((std::mem::take(&mut guard.ready), guard.reserve.expected_cost())), Err)
    }
}

impl Drop for Lane {
    /// A driver that is still drawing when the process exits may crash it.
    fn drop(&mut self) {
        lock(&self.shared.0).closed = true;
        self.shared.1.notify_all();
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}
