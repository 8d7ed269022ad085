//! The table behind every handle. A call holds its object while it runs, so closing the handle on
//! another thread is safe. Objects are dropped outside the table's lock, because that may wait.

use crate::{
    status::Status,
    status::{Failure, Outcome},
};
use parking_lot::Mutex;
use std::{any::Any, collections::BTreeMap, sync::Arc};

pub(crate) trait Object: Any + Send + Sync {
    /// Its kind, for messages.
    const NOUN: &str;
}

struct Table {
    next_handle: u64,
    entries: BTreeMap<u64, Entry>,
}

struct Entry {
    object: Arc<dyn Any + Send + Sync>,
    /// The engine that it is closed with.
    owner: Option<u64>,
}

/// Handles start high, so that no small number or window id passes for one.
static TABLE: Mutex<Table> = Mutex::new(Table { next_handle: 0xff << 32, entries: BTreeMap::new() });

pub(crate) fn insert<T: Object>(object: T, owner: Option<u64>) -> Outcome<u64> {
    let entry = Entry { object: Arc::new(object), owner };
    let mut table = TABLE.lock();
    if owner.is_some_and(|owner| !table.entries.contains_key(&owner)) {
        return Err(Failure::new(Status::InvalidHandle, "the engine was destroyed during the call"));
    }
    let handle = table.next_handle;
    table.next_handle += 1;
    table.entries.insert(handle, entry);
    Ok(handle)
}

pub(crate) fn get<T: Object>(handle: u64) -> Outcome<Arc<T>> {
    TABLE.lock().get(handle)
}

/// Closes the handle and all that it owns.
pub(crate) fn close<T: Object>(handle: u64) -> Outcome {
    let mut table = TABLE.lock();
    let _object = table.get::<T>(handle)?;
    table.entries.remove(&handle);
    let owned: Vec<_> = table.entries.extract_if(.., |_, entry| entry.owner == Some(handle)).collect();
    drop(table);
    // Each waits for a frame, and together they wait for the same one.
    std::thread::scope(|scope| {
        // On macOS a show's windows can be closed only by the thread that runs them.
        for entry in owned.into_iter().filter(|_| !cfg!(target_os = "macos")) {
            std::thread::Builder::new().spawn_scoped(scope, move || drop(entry)).ok();
        }
    });
    Ok(())
}

impl Table {
    fn get<T: Object>(&self, handle: u64) -> Outcome<Arc<T>> {
        self.entries.get(&handle).and_then(|entry| entry.object.clone().downcast().ok()).ok_or_else(|| {
            let text = format!(
                "{handle:#x} is no open {}; it was closed, alone or with its engine, or never was one",
                T::NOUN
            );
            Failure::new(Status::InvalidHandle, text)
        })
    }
}
