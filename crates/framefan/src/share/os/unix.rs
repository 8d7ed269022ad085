use super::{cut_short, framed, read_message};
use crate::gpu::external::Handle;
use memmap2::{MmapOptions, MmapRaw};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use std::{
    fs::DirBuilder,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::AsFd,
        unix::{
            fs::{DirBuilderExt, MetadataExt},
            net::{UnixListener, UnixStream},
        },
    },
    path::{Path, PathBuf},
};

const HANDLE_SPACE: usize = rustix::cmsg_space!(ScmRights(4));
#[cfg(target_os = "linux")]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::NOSIGNAL, RecvFlags::CMSG_CLOEXEC);
#[cfg(not(target_os = "linux"))]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::empty(), RecvFlags::empty());

/// Not `XDG_RUNTIME_DIR`, which a service and a login session see differently.
pub(crate) fn default_folder() -> PathBuf {
    format!("/tmp/framefan-{}", rustix::process::geteuid().as_raw()).into()
}

pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() || found.mode() & 0o077 != 0 {
        return Err(io::Error::other("it must be a folder of your own that others cannot enter (mode 700)"));
    }
    Ok(())
}

pub(crate) struct Listener(UnixListener);

impl Listener {
    pub(crate) fn bind(address: &Path) -> io::Result<Self> {
        UnixListener::bind(address).map(Self)
    }

    pub(crate) fn accept(&mut self) -> io::Result<Stream> {
        Stream::with_own_user(self.0.accept()?.0)
    }
}

pub(crate) struct Stream(UnixStream);

impl Stream {
    pub(crate) fn connect(address: &Path) -> io::Result<Self> {
        Self::with_own_user(UnixStream::connect(address)?)
    }

    /// The folder keeps out everyone but root.
    fn with_own_user(stream: UnixStream) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if rustix::net::sockopt::socket_peercred(&stream)?.uid != rustix::process::geteuid() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it belongs to another user"));
        }
        Ok(Self(stream))
    }

    pub(crate) fn send(&mut self, message: &[u8], handles: &[&Handle]) -> io::Result<()> {
        let bytes = framed(message);
        let files = Vec::from_iter(handles.iter().map(|handle| handle.as_fd()));
        let mut space = [MaybeUninit::uninit(); HANDLE_SPACE];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            attached.push(SendAncillaryMessage::ScmRights(&files));
        }
        let sent = rustix::io::retry_on_intr(|| {
            rustix::net::sendmsg(&self.0, &[IoSlice::new(&bytes)], &mut attached, FLAGS.0)
        })?;
        self.0.write_all(&bytes[sent..])
    }

    pub(crate) fn receive(&mut self) -> io::Result<(Vec<u8>, Vec<Handle>)> {
        let mut length = [0; 4];
        let mut space = [MaybeUninit::uninit(); HANDLE_SPACE];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let read = || rustix::net::recvmsg(&self.0, &mut [IoSliceMut::new(&mut length)], &mut attached, FLAGS.1);
        let received = rustix::io::retry_on_intr(read)?.bytes;
        let files = attached.drain().filter_map(|part| match part {
            RecvAncillaryMessage::ScmRights(files) => Some(files),
            _ => None,
        });
        let handles = files.flatten().collect();
        self.0.read_exact(&mut length[received..])?;
        Ok((read_message(length, &mut self.0)?, handles))
    }
}

/// A mapping that stays whole whatever its other users do.
pub(crate) struct Memory(MmapRaw);

impl Memory {
    #[cfg(target_os = "linux")]
    pub(crate) fn create(length: usize) -> io::Result<(Self, Handle)> {
        use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create};
        let file = memfd_create("framefan-share", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        ftruncate(&file, length as u64)?;
        let map = MmapRaw::map_raw(&file)?;
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::FUTURE_WRITE)?;
        Ok((Self(map), file))
    }

    /// Here the size of shared memory can be set only once.
    #[cfg(not(target_os = "linux"))]
    pub(crate) fn create(length: usize) -> io::Result<(Self, Handle)> {
        use rustix::shm::{self, Mode, OFlags};
        let name = format!("/{}", crate::gpu::external::fresh_name());
        let file = shm::open(&name, OFlags::CREATE | OFlags::EXCL | OFlags::RDWR, Mode::RUSR | Mode::WUSR)?;
        let read_only = shm::open(&name, OFlags::RDONLY, Mode::empty());
        shm::unlink(&name)?;
        rustix::fs::ftruncate(&file, length as u64)?;
        Ok((Self(MmapOptions::new().len(length).map_raw(&file)?), read_only?))
    }

    /// Maps the first `length` bytes, read-only.
    pub(crate) fn open(handle: &Handle, length: usize) -> io::Result<Self> {
        // Reading past the end of a file that has shrunk would kill this process.
        #[cfg(target_os = "linux")]
        if !rustix::fs::fcntl_get_seals(handle).is_ok_and(|seals| seals.contains(rustix::fs::SealFlags::SHRINK)) {
            return Err(super::damaged("its shared memory is not sealed against being cut short"));
        }
        if (rustix::fs::fstat(handle)?.st_size as u64) < length as u64 {
            return Err(cut_short());
        }
        MmapOptions::new().len(length).map_raw_read_only(handle).map(Self)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}
