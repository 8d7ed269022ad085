#![allow(unsafe_code, reason = "calls Win32")]

use super::{cut_short, framed, read_message};
use crate::gpu::external::{Handle, fresh_name};
use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::windows::io::{AsRawHandle, FromRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle},
    path::{Path, PathBuf},
    ptr::{null, null_mut},
    time::Duration,
};
use windows_sys::Win32::{
    Foundation::{ERROR_PIPE_BUSY, ERROR_PIPE_CONNECTED, INVALID_HANDLE_VALUE, LocalFree},
    Security::{self, Authorization},
    Storage::FileSystem::PIPE_ACCESS_DUPLEX,
    System::{Memory as Mapping, Pipes, Threading},
};

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(crate) fn default_folder() -> PathBuf {
    std::env::var_os("LOCALAPPDATA").map_or_else(std::env::temp_dir, PathBuf::from).join("Framefan").join("senders")
}

/// It inherits the profile's permissions. The pipe has its own.
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// A security descriptor, in text, that lets in this process's user and nobody else.
fn only_this_user() -> io::Result<Vec<u16>> {
    let mut token = null_mut();
    let mut user = [0usize; 32];
    let mut length = 0;
    let mut text = null_mut();
    // SAFETY: each call writes to the places that it is given, `user` is aligned and large enough
    // for a TOKEN_USER with its SID, and `text` is freed after it has been copied.
    unsafe {
        check(Threading::OpenProcessToken(Threading::GetCurrentProcess(), Security::TOKEN_QUERY, &mut token))?;
        let _token = OwnedHandle::from_raw_handle(token);
        let size = size_of_val(&user) as u32;
        check(Security::GetTokenInformation(token, Security::TokenUser, user.as_mut_ptr().cast(), size, &mut length))?;
        check(Authorization::ConvertSidToStringSidA(
            (*user.as_ptr().cast::<Security::TOKEN_USER>()).User.Sid,
            &mut text,
        ))?;
        let descriptor = format!("D:P(A;;GA;;;{})", std::ffi::CStr::from_ptr(text.cast()).to_string_lossy());
        LocalFree(text.cast());
        Ok(wide(&descriptor))
    }
}

/// A named pipe. The address is a file that holds its name.
pub(crate) struct Listener {
    name: String,
    waiting: OwnedHandle,
}

impl Listener {
    pub(crate) fn bind(address: &Path) -> io::Result<Self> {
        let name = fresh_name();
        let waiting = Self::instance(&name)?;
        fs::write(address, &name)?;
        Ok(Self { name, waiting })
    }

    fn instance(name: &str) -> io::Result<OwnedHandle> {
        let path = wide(&pipe_path(name));
        let rights = only_this_user()?;
        let mut descriptor = null_mut();
        // SAFETY: both strings end in zero, and the descriptor is freed after its one use.
        unsafe {
            let convert = Authorization::ConvertStringSecurityDescriptorToSecurityDescriptorW;
            check(convert(rights.as_ptr(), Authorization::SDDL_REVISION_1, &mut descriptor, null_mut()))?;
            let length = size_of::<Security::SECURITY_ATTRIBUTES>() as u32;
            let security =
                Security::SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: descriptor, bInheritHandle: 0 };
            let mode = Pipes::PIPE_REJECT_REMOTE_CLIENTS;
            let instances = Pipes::PIPE_UNLIMITED_INSTANCES;
            let pipe =
                Pipes::CreateNamedPipeW(path.as_ptr(), PIPE_ACCESS_DUPLEX, mode, instances, 4096, 4096, 0, &security);
            let pipe = HandleOrInvalid::from_raw_handle(pipe).try_into().map_err(|_| io::Error::last_os_error());
            LocalFree(descriptor);
            pipe
        }
    }

    pub(crate) fn accept(&mut self) -> io::Result<Stream> {
        // SAFETY: the handle is an open, synchronous pipe.
        let outcome = check(unsafe { Pipes::ConnectNamedPipe(self.waiting.as_raw_handle(), null_mut()) });
        let pipe = std::mem::replace(&mut self.waiting, Self::instance(&self.name)?);
        match outcome {
            Err(error) if error.raw_os_error() != Some(ERROR_PIPE_CONNECTED as i32) => Err(error),
            _ => Ok(Stream(pipe.into())),
        }
    }
}

fn pipe_path(name: &str) -> String {
    format!(r"\\.\pipe\{name}")
}

/// The names of a message's handles follow its JSON, each after a zero byte.
pub(crate) struct Stream(File);

impl Stream {
    pub(crate) fn connect(address: &Path) -> io::Result<Self> {
        let path = pipe_path(&fs::read_to_string(address)?);
        let open = || File::options().read(true).write(true).open(&path).map(Self);
        for _ in 0..50 {
            match open() {
                Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                    std::thread::sleep(Duration::from_millis(2))
                }
                outcome => return outcome,
            }
        }
        open()
    }

    pub(crate) fn send(&mut self, message: &[u8], handles: &[&Handle]) -> io::Result<()> {
        let parts: Vec<_> = [message].into_iter().chain(handles.iter().map(|handle| handle.name.as_bytes())).collect();
        self.0.write_all(&framed(&parts.join(&0)))
    }

    pub(crate) fn receive(&mut self) -> io::Result<(Vec<u8>, Vec<Handle>)> {
        let mut length = [0; 4];
        self.0.read_exact(&mut length)?;
        let whole = read_message(length, &mut self.0)?;
        let mut parts = whole.split(|&byte| byte == 0);
        let message = parts.next().unwrap_or_default().to_vec();
        Ok((message, parts.map(|name| Handle::new(String::from_utf8_lossy(name).into_owned(), None)).collect()))
    }
}

/// A view of memory that the paging file backs, which cannot shrink.
pub(crate) struct Memory(usize);

impl Memory {
    pub(crate) fn create(length: usize) -> io::Result<(Self, Handle)> {
        let name = format!(r"Local\{}", fresh_name());
        let high = (length as u64 >> 32) as u32;
        let low = length as u32;
        // SAFETY: the name ends in zero, and the result is a new handle or null.
        let section = unsafe {
            let protection = Mapping::PAGE_READWRITE;
            HandleOrNull::from_raw_handle(Mapping::CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                null(),
                protection,
                high,
                low,
                wide(&name).as_ptr(),
            ))
        };
        let section = OwnedHandle::try_from(section).map_err(|_| io::Error::last_os_error())?;
        Ok((Self::map(&section, Mapping::FILE_MAP_WRITE, length)?, Handle::new(name, section)))
    }

    /// Maps the first `length` bytes, read-only.
    pub(crate) fn open(handle: &Handle, length: usize) -> io::Result<Self> {
        // SAFETY: the name ends in zero, and the result is a new handle or null.
        let section = unsafe {
            HandleOrNull::from_raw_handle(Mapping::OpenFileMappingW(
                Mapping::FILE_MAP_READ,
                0,
                wide(&handle.name).as_ptr(),
            ))
        };
        let section = OwnedHandle::try_from(section).map_err(|_| io::Error::last_os_error())?;
        Self::map(&section, Mapping::FILE_MAP_READ, length).map_err(|_| cut_short())
    }

    fn map(section: &OwnedHandle, access: u32, length: usize) -> io::Result<Self> {
        // SAFETY: the handle is open. A view longer than the section fails.
        let view = unsafe { Mapping::MapViewOfFile(section.as_raw_handle(), access, 0, 0, length) }.Value;
        if view.is_null() { Err(io::Error::last_os_error()) } else { Ok(Self(view.expose_provenance())) }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the view is ours, and nothing borrows from it any more.
        unsafe { Mapping::UnmapViewOfFile(Mapping::MEMORY_MAPPED_VIEW_ADDRESS { Value: self.start().cast() }) };
    }
}
