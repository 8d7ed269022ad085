//! The folder in which senders claim names. A claim is a file lock, so it dies with its process.

use super::{failure, os};
use crate::core::{Error, Result};
use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

const LONGEST_NAME: usize = 128;
const FOLDER_LOCK_TRIES: u32 = 400;

/// A name that this process owns until it drops this.
pub(super) struct Claim {
    pub address: PathBuf,
    lock: Option<File>,
}

impl Claim {
    pub(super) fn new(name: &str) -> Result<Self> {
        let address = address(name)?;
        let claim = || {
            let _folder = lock_folder(&address)?;
            let lock = try_lock(&address.with_extension("lock"))?;
            Ok(lock.inspect(|_| drop(fs::remove_file(&address))))
        };
        match claim().map_err(|cause: io::Error| failure(format!("cannot claim the name '{name}': {cause}")))? {
            None => {
                Err(failure(format!("the name '{name}' is in use by another sender. Stop that, or choose another")))
            }
            lock => Ok(Self { address, lock }),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Ok(_folder) = lock_folder(&self.address) {
            self.lock = None;
            remove(&self.address);
        }
    }
}

/// Refuses what cannot be a sender's name.
pub fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(Error::invalid(format!("a sender's name must be 1 to {LONGEST_NAME} bytes of text on one line")));
    }
    Ok(())
}

/// Where the sender of this name listens. A hash makes any name a short and harmless file name.
pub(super) fn address(name: &str) -> Result<PathBuf> {
    check_name(name)?;
    let fnv_1a = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Ok(folder()?.join(format!("{:016x}.address", name.to_lowercase().bytes().fold(0xcbf2_9ce4_8422_2325, fnv_1a))))
}

pub(super) fn live_addresses() -> Result<Vec<PathBuf>> {
    let folder = folder()?;
    let sweep = || {
        let _folder = lock_folder(&folder.join("any"))?;
        let files = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        let mut addresses: Vec<_> = files.filter(|path| path.extension() == Some("address".as_ref())).collect();
        let is_dead = |address: &mut PathBuf| matches!(try_lock(&address.with_extension("lock")), Ok(Some(_)));
        addresses.extract_if(.., is_dead).for_each(|address| remove(&address));
        Ok(addresses)
    };
    sweep().map_err(|cause: io::Error| failure(format!("cannot read {}: {cause}", folder.display())))
}

fn folder() -> Result<PathBuf> {
    let named = std::env::var_os("FRAMEFAN_SHARE_DIR").filter(|path| !path.is_empty());
    let folder = named.map_or_else(os::default_folder, PathBuf::from);
    os::make_private(&folder).map_err(|cause| {
        failure(format!("cannot share through {}: {cause}. Set FRAMEFAN_SHARE_DIR to another folder", folder.display()))
    })?;
    Ok(folder)
}

fn remove(address: &Path) {
    fs::remove_file(address).ok();
    fs::remove_file(address.with_extension("lock")).ok();
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).truncate(false).write(true).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Held while lock files are made or removed, so that two processes never own one name.
fn lock_folder(beside: &Path) -> io::Result<File> {
    for _ in 0..FOLDER_LOCK_TRIES {
        if let Some(lock) = try_lock(&beside.with_file_name("folder.lock"))? {
            return Ok(lock);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Err(io::Error::other("another process has locked the folder and does not go on"))
}
