use super::{Output, SinkContext};
use crate::{
    core::{Bitmap, Bytes, Pixels, Rate, Size, WorkerThread},
    sink::{Delivery, InFlightFrame, Intake, OutputTracker, Payload, Role, Sink},
};
use std::{sync::Arc, time::Duration};

type Job = (Duration, Arc<Bitmap>, InFlightFrame);

struct CallbackSink {
    worker: WorkerThread<Job>,
    tracker: Arc<OutputTracker>,
}

impl Output {
    /// A function that is given each picture at `size`, on a thread of its own. While it runs,
    /// the output skips pictures.
    pub fn callback(size: impl Into<Size>, mut show: impl FnMut(Pixels) + Send + 'static) -> Self {
        Self::on_a_thread(size.into(), move |_, bitmap| {
            let copy = Pixels::of(bitmap.size, Bytes::Heap(Arc::new(bitmap.bytes().to_vec())));
            drop(bitmap);
            show(copy);
        })
    }

    /// As [`callback`](Self::callback), at `rate` at most and with each picture's display time. The pixels are
    /// no copy, so they have to be let go of at once.
    #[doc(hidden)]
    pub fn timed(size: Size, rate: Rate, mut show: impl FnMut(Duration, &Pixels) + Send + 'static) -> Self {
        let lend = move |time, bitmap: Arc<Bitmap>| show(time, &Pixels::of(bitmap.size, Bytes::Bitmap(bitmap)));
        Self { is_timed: true, ..Self::on_a_thread(size, lend).refresh(rate) }
    }

    fn on_a_thread(size: Size, mut show: impl FnMut(Duration, Arc<Bitmap>) + Send + 'static) -> Self {
        let deliver = move |(time, bitmap, in_flight): Job| {
            show(time, bitmap);
            let now = in_flight.now();
            in_flight.confirm(now);
        };
        Self::new(size, |SinkContext { tracker, .. }| {
            Ok(CallbackSink { worker: WorkerThread::new("framefan-callback", deliver)?, tracker: tracker.clone() })
        })
    }
}

impl Sink for CallbackSink {
    fn role(&self) -> Role {
        Role::Reader
    }

    fn intake(&self) -> Intake {
        Intake::Bitmap
    }

    fn is_ready(&self) -> bool {
        self.tracker.in_flight() == 0
    }

    fn show(&mut self, Delivery { payload, time, new_picture, .. }: Delivery<'_>) {
        if let Payload::Bitmap(bitmap, _) = payload {
            self.worker.send((time, bitmap.clone(), self.tracker.begin(new_picture)));
        }
    }
}
