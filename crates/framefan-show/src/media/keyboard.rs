//! The keys of a show's windows, as Shadertoy's keyboard texture.

use framefan::{Gpu, Picture, Pixels, Result, Source, SourceInfo, Step};
use parking_lot::Mutex;
use std::sync::{Arc, LazyLock};

const SIZE: (u32, u32) = (256, 3);

/// By JavaScript's key code: whether it is down, and how often it has been pressed.
type Keys = [(bool, u32); 256];

/// A process has one keyboard. Each source holds it too.
static KEYS: LazyLock<Arc<Mutex<Keys>>> = LazyLock::new(|| Arc::new(Mutex::new([(false, 0); 256])));

pub(crate) struct Keyboard {
    keys: Arc<Mutex<Keys>>,
    seen: Keys,
}

impl Keyboard {
    pub(crate) fn new() -> Self {
        Self { keys: KEYS.clone(), seen: *KEYS.lock() }
    }

    pub(crate) fn is_read() -> bool {
        Arc::strong_count(&KEYS) > 1
    }

    pub(crate) fn report(code: u8, is_down: bool) {
        let (was_down, presses) = &mut KEYS.lock()[usize::from(code)];
        *presses = presses.wrapping_add(u32::from(is_down && !*was_down));
        *was_down = is_down;
    }

    /// For when a window loses the keyboard, and so will not hear of releases.
    pub(crate) fn release_all() {
        KEYS.lock().iter_mut().for_each(|(is_down, _)| *is_down = false);
    }
}

impl Source for Keyboard {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(SIZE).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    /// From the bottom, its rows are: down, pressed for this frame, and toggled.
    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let now = if step.is_offline() { [(false, 0); 256] } else { *self.keys.lock() };
        let before = std::mem::replace(&mut self.seen, now);
        let toggled = now.iter().map(|(_, presses)| presses % 2 == 1);
        let pressed = now.iter().zip(&before).map(|(now, before)| now.1 > before.1);
        let all = toggled.chain(pressed).chain(now.iter().map(|(is_down, _)| *is_down));
        let rgba: Vec<_> = all.flat_map(|is_on| if is_on { [255; 4] } else { [0, 0, 0, 255] }).collect();
        Pixels::from_rgba(SIZE, rgba).map(Picture::Pixels)
    }
}
