//! Getting a source ready to play, and rid of, away from the render thread.

use super::{compiler::on_compiler_thread, thread::spawn};
use framefan::{AnySource, NestedSource, PerDevice, Rate, Result, Size, Step};
use std::{cell::Cell, sync::Arc, time::Duration};

thread_local! {
    static EXPECTED_SIZE: Cell<Option<Size>> = const { Cell::new(None) };
}

/// How long a source that cannot be opened lasts, so that a loop goes on without it.
pub(crate) const FAILED_LENGTH: Duration = Duration::from_secs(3);

/// Says how large what this thread opens will be shown, so that a decoder can start at that size.
pub(crate) fn expect_size(shown: Option<Size>) {
    EXPECTED_SIZE.set(shown);
}

pub(crate) fn expected_size() -> Option<Size> {
    EXPECTED_SIZE.get()
}

/// Has `source` stand ready at its time `at`, on every device.
pub(crate) fn make_ready(
    source: AnySource,
    at: Duration,
    shown: Option<Size>,
    gpus: &PerDevice<()>,
) -> Result<Arc<NestedSource>> {
    let info = source.info();
    let nested = Arc::new(NestedSource::new(source));
    let mut step = Step::new(0, at, info.rate.unwrap_or(Rate::DEFAULT).period()).rehearsal();
    step.set_shown_size(shown);
    // A source with state would remember the rehearsal.
    let is_rehearsed = !info.keeps_state && !nested.is_live();
    if is_rehearsed {
        nested.advance(&mut step.clone())?;
    }
    for gpu in &gpus.devices() {
        on_compiler_thread(|| {
            nested.prepare(gpu)?;
            if is_rehearsed && nested.pixels().is_none() { nested.warm_up(gpu, &step) } else { Ok(()) }
        })??;
    }
    Ok(nested)
}

/// Ending a decoder takes longer than a frame may.
pub(crate) fn discard(loaded: impl Send + 'static) {
    spawn("framefan-unload", move || {
        drop(loaded);
        release_free_memory();
    })
    .ok();
}

/// Each clip is loaded into another of glibc's arenas, and each would keep its peak for good.
#[cfg_attr(all(target_os = "linux", target_env = "gnu"), allow(unsafe_code, reason = "std has no such call"))]
fn release_free_memory() {
    // SAFETY: it has no precondition.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}

/// Sets a parameter to its `text`, if it is one, and else to `value`.
pub(crate) fn assign(nested: &NestedSource, name: &str, value: &[f64], text: Option<&str>) {
    let set = |source: &mut AnySource| match text {
        Some(text) => source.set_text(name, text),
        None => source.set(name, value),
    };
    nested.with(set).ok();
}
