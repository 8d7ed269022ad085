use super::*;
use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs::File,
    io::{Read, Seek},
    process::{Child, Command},
};

/// The command with `arguments`, in `folder`, with no display.
pub(crate) fn framefan(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_framefan"));
    command.args(arguments.split_whitespace()).current_dir(folder).env("XDG_RUNTIME_DIR", folder);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("FRAMEFAN_SHARE_DIR", folder.join("senders"));
    for name in ["WEB_TOKEN", "WEB_VIEW_TOKEN", "WEB_EDIT_TOKEN", "CLUSTER"] {
        command.env_remove(format!("FRAMEFAN_{name}"));
    }
    command
}

/// A process that ends with the test.
pub(crate) struct Running {
    child: Child,
    log: File,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        Self::start_logging_to(command, tempfile::tempfile().unwrap())
    }

    pub(crate) fn start_logging_to(command: &mut Command, log: File) -> Self {
        let child = command.stdout(log.try_clone().unwrap()).stderr(log.try_clone().unwrap()).spawn();
        Self { child: child.unwrap_or_else(|error| panic!("{command:?}: {error}")), log }
    }

    pub(crate) fn printed(&self) -> String {
        let mut text = String::new();
        let mut log = File::open(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&self.log))).unwrap();
        log.rewind().and_then(|()| log.read_to_string(&mut text)).unwrap();
        text
    }

    pub(crate) fn id(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(self.id(), signal).unwrap();
    }

    /// Its open files and its threads.
    pub(crate) fn resources(&self) -> [usize; 2] {
        ["fd", "task"].map(|kind| std::fs::read_dir(format!("/proc/{}/{kind}", self.child.id())).unwrap().count())
    }

    pub(crate) fn open_sockets(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/fd", self.child.id()))
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().read_link().is_ok_and(|to| to.to_string_lossy().starts_with("socket:")))
            .count()
    }

    /// The local addresses of its TCP and UDP sockets, in the kernel's hexadecimal.
    pub(crate) fn bound_addresses(&self) -> Vec<String> {
        let own = PathBuf::from(format!("/proc/{}", self.child.id()));
        let files: Vec<_> = own.join("fd").read_dir().unwrap().flatten().flat_map(|fd| fd.path().read_link()).collect();
        let tables = ["tcp", "tcp6", "udp", "udp6"].map(|table| std::fs::read_to_string(own.join("net").join(table)));
        let rows = tables.iter().flatten().flat_map(|table| table.lines().skip(1));
        rows.map(|row| Vec::from_iter(row.split_whitespace()))
            .filter(|fields| files.contains(&format!("socket:[{}]", fields[9]).into()))
            .map(|fields| fields[1].to_owned())
            .collect()
    }

    /// The `/proc` folders of its child processes.
    pub(crate) fn children(&self) -> Vec<PathBuf> {
        let parent = format!("\nPPid:\t{}\n", self.child.id());
        let is_child =
            |path: &PathBuf| std::fs::read_to_string(path.join("status")).is_ok_and(|text| text.contains(&parent));
        std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(is_child).collect()
    }

    /// Waits for it to end with `status`, and gives all that it printed.
    #[track_caller]
    pub(crate) fn ends_with(self, status: i32) -> String {
        self.ends_with_any(&[status])
    }

    #[track_caller]
    pub(crate) fn ends_with_any(mut self, statuses: &[i32]) -> String {
        eventually(|| self.child.try_wait().unwrap().is_some());
        let printed = self.printed();
        let ended = self.child.wait().unwrap();
        assert!(ended.code().is_some_and(|code| statuses.contains(&code)), "{ended}: {printed}");
        assert!(
            !["panicked", "Validation Error", "Validation Warning"].iter().any(|words| printed.contains(words)),
            "{printed}"
        );
        printed
    }

    #[track_caller]
    pub(crate) fn interrupt(self) -> String {
        self.signal(Signal::INT);
        self.ends_with(0)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.printed());
        }
        // Servers clean up after a request to end, and a stopped process has to go on to see it.
        for signal in [Signal::TERM, Signal::CONT] {
            if matches!(self.child.try_wait(), Ok(None)) {
                self.signal(signal);
            }
        }
        let asked = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_secs(3) {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// Signals one of [`Running::children`].
pub(crate) fn signal_child(child: &Path, signal: Signal) -> rustix::io::Result<()> {
    let id = child.file_name().and_then(|id| Pid::from_raw(id.to_str()?.parse().ok()?));
    kill_process(id.unwrap(), signal)
}

#[track_caller]
pub(crate) fn run(folder: &Path, arguments: &str, status: i32) -> String {
    Running::start(&mut framefan(folder, arguments)).ends_with(status)
}
