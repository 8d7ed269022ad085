//! The threads that shaders and pipelines are compiled on.
//!
//! They are used again and again, because wgpu keeps a record of every thread that has checked a
//! device for errors, and a looping show loads clips without end.

use crate::lock;
use framefan::{Error, ErrorKind, Result, internal};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Mutex,
};

/// naga recurses on every operator. The limits on expressions keep it within this.
const STACK_BYTES: usize = 1 << 30;

/// One thread each, so that work which hangs holds up no other.
struct Idle(Mutex<Vec<ThreadPool>>);

/// Waits for `work`. A panic comes back as an error.
pub(crate) fn on_compiler_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    static IDLE: Idle = Idle(Mutex::new(Vec::new()));
    IDLE.run(work)
}

impl Idle {
    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let failed = |cause: &str| Error::new(ErrorKind::Source, format!("the shader compiler failed: {cause}"));
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
            builder.thread_name(|_| internal::CONTAINED_THREAD.into()).build()
        };
        let idle = lock(&self.0).pop();
        let thread = idle.map_or_else(start, Ok).map_err(|cause| failed(&cause.to_string()))?;
        let outcome = thread.install(|| catch_unwind(AssertUnwindSafe(work)));
        lock(&self.0).push(thread);
        outcome.map_err(|panic| failed(internal::panic_text(&*panic)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_used_again_even_after_a_panic_and_a_busy_one_is_not_waited_for() {
        let idle = Idle(Mutex::default());
        let here = || std::thread::current().id();
        let first = idle.run(here).unwrap();
        assert!(idle.run(|| panic!("naga gave up")).unwrap_err().to_string().contains("naga gave up"));
        let (outer, inner) = idle.run(|| (here(), idle.run(here).unwrap())).unwrap();
        assert_eq!(outer, first);
        assert_ne!(inner, first);
    }
}
