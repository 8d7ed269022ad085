use super::{Output, SinkContext};
use crate::{
    core::{Bitmap, Bytes, Pixels, Size, WorkerThread},
    sink::{Delivery, InFlightFrame, Intake, OutputTracker, Payload, Role, Sink},
};
use std::sync::Arc;

struct CallbackSink {
    worker: WorkerThread<(Arc<Bitmap>, InFlightFrame)>,
    tracker: Arc<OutputTracker>,
}

impl Output {
    /// A function that is given each picture at `size`, on a thread of its own. While it runs,
    /// the output skips pictures.
    pub fn callback(size: impl Into<Size>, mut show: impl FnMut(Pixels) + Send + 'static) -> Self {
        let deliver = move |(bitmap, in_flight): (Arc<Bitmap>, InFlightFrame)| {
            let copy = Pixels::of(bitmap.size, Bytes::Heap(Arc::new(bitmap.bytes().to_vec())));
            drop(bitmap);
            show(copy);
            let now = in_flight.now();
            in_flight.confirm(now);
        };
        Self::new(size.into(), |SinkContext { tracker, .. }| {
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

    fn show(&mut self, Delivery { payload, new_picture, .. }: Delivery<'_>) {
        if let Payload::Bitmap(bitmap, _) = payload {
            self.worker.send((bitmap.clone(), self.tracker.begin(new_picture)));
        }
    }
}
