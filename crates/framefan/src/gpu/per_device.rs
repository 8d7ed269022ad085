use super::Gpu;
use crate::core::Result;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

static ALL: Mutex<Vec<Weak<dyn Release>>> = Mutex::new(Vec::new());

/// One `T` for each device. What belongs to a lost device can be dropped from outside, because
/// Direct3D 12 hands the lost device out again for as long as anything refers to it.
pub struct PerDevice<T>(Arc<Mutex<Vec<(Gpu, T)>>>);

trait Release: Send + Sync {
    fn release_lost(&self);
}

impl<T: Send> Release for Mutex<Vec<(Gpu, T)>> {
    fn release_lost(&self) {
        let Some(mut entries) = self.try_lock() else { return };
        entries.retain(|(gpu, _)| !gpu.is_lost());
    }
}

/// Drops all that the process keeps for lost devices. What is in use is left for the next call.
pub(crate) fn release_lost() {
    let all: Vec<_> = ALL.lock().iter().filter_map(Weak::upgrade).collect();
    all.iter().for_each(|entries| entries.release_lost());
}

impl<T: Send + 'static> Default for PerDevice<T> {
    fn default() -> Self {
        let entries = Arc::<Mutex<Vec<(Gpu, T)>>>::default();
        let mut all = ALL.lock();
        all.retain(|known| known.strong_count() > 0);
        all.push(Arc::downgrade(&entries) as Weak<dyn Release>);
        Self(entries)
    }
}

impl<T: Send + 'static> PerDevice<T> {
    /// With a value for one device.
    pub(crate) fn of(gpu: &Gpu, value: T) -> Self {
        let all = Self::default();
        all.insert(gpu, value);
        all
    }

    /// Lends the device's value, which `make` gives the first time. Other calls wait meanwhile.
    pub fn with<R>(&self, gpu: &Gpu, make: impl FnOnce() -> Result<T>, lend: impl FnOnce(&mut T) -> R) -> Result<R> {
        let mut entries = self.0.lock();
        entries.retain(|(known, _)| known.id == gpu.id || !known.is_lost());
        Ok(lend(match entries.iter().position(|(known, _)| known.id == gpu.id) {
            Some(index) => &mut entries[index].1,
            None => &mut entries.push_mut((gpu.clone(), make()?)).1,
        }))
    }

    /// Lends the device's value, if it has one.
    pub fn get<R>(&self, gpu: &Gpu, lend: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.lock().iter_mut().find(|(known, _)| known.id == gpu.id).map(|(_, value)| lend(value))
    }

    /// Gives the device a value, unless it has one.
    pub fn insert(&self, gpu: &Gpu, value: T) {
        self.with(gpu, || Ok(value), |_| ()).ok();
    }

    /// The working devices that have a value, in the order in which they got it.
    pub fn devices(&self) -> Vec<Gpu> {
        self.0.lock().iter().map(|(gpu, _)| gpu).filter(|gpu| !gpu.is_lost()).cloned().collect()
    }
}
