//! The threads that shaders and pipelines are compiled on.
//!
//! They are used again and again, because wgpu keeps a record of every thread that has checked a
//! device for errors, and a looping show loads clips without end.

use super::error::handle_panic;
use framefan::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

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
        const FAILED: &str = "the shader compiler failed";
        let start = || {
            ThreadPoolBuilder::new()
                .num_threads(1)
                .stack_size(STACK_BYTES)
                .thread_name(|_| "framefan-compile".into())
                .build()
        };
        let idle = self.0.lock().pop();
        let thread =
            idle.map_or_else(start, Ok).map_err(|cause| Error::new(ErrorKind::Source, format!("{FAILED}: {cause}")))?;
        let outcome = thread.install(|| handle_panic(ErrorKind::Source, FAILED, work));
        self.0.lock().push(thread);
        outcome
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
