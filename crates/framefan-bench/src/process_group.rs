//! The processes of one run, none of which outlives it.

use anyhow::{Context, Result, bail};
use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

/// How long processes get to end by themselves, so that they clear their sockets and locks away.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct ProcessGroup {
    pub formed: Instant,
    members: Vec<Member>,
    /// An X display to use in place of the desktop.
    display: Option<String>,
    folder: tempfile::TempDir,
}

/// Linux shares the CPU among sessions first, and then among each one's threads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Session {
    Ours,
    #[cfg(target_os = "linux")]
    Own,
}

struct Member {
    child: Child,
    program: String,
    log: PathBuf,
}

impl ProcessGroup {
    pub(super) fn new(scratch: &Path, display: Option<String>) -> Result<Self> {
        Ok(Self { formed: Instant::now(), members: Vec::new(), display, folder: tempfile::tempdir_in(scratch)? })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn ids(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.child.id()).collect()
    }

    pub(super) fn start(&mut self, command: &mut Command) -> Result<()> {
        self.start_in(command, Session::Ours)
    }

    pub(super) fn start_in(&mut self, command: &mut Command, session: Session) -> Result<()> {
        let log = self.folder().join(format!("{}.log", self.members.len()));
        let file = File::create(&log)?;
        command.stdin(Stdio::piped()).stdout(file.try_clone()?).stderr(file);
        command.env("FRAMEFAN_SHARE_DIR", self.folder().join("senders")).env("FRAMEFAN_LOG", "info");
        command.env_remove("FRAMEFAN_WEB_TOKEN");
        if let Some(display) = &self.display {
            command.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").env("XDG_SESSION_TYPE", "x11");
        }
        set_apart(command, session);
        let program = Path::new(command.get_program()).file_stem().unwrap_or_default().display().to_string();
        let child = command.spawn().with_context(|| format!("{program} does not start"))?;
        self.members.push(Member { child, program, log });
        Ok(())
    }

    /// What each has printed.
    pub(super) fn logs(&self) -> impl Iterator<Item = String> {
        self.members.iter().map(Member::printed)
    }

    /// Fails if one has.
    pub(super) fn check(&mut self) -> Result<()> {
        self.members.iter_mut().try_for_each(|member| member.has_ended().map(drop))
    }

    /// Makes those that are `--supervised` begin their statistics anew.
    pub(super) fn begin_sampling(&mut self) {
        for input in self.members.iter_mut().filter_map(|member| member.child.stdin.as_mut()) {
            input.write_all(b"\n").ok();
        }
    }

    /// Makes those that are `--supervised` write their statistics and end.
    pub(super) fn dismiss(&mut self) {
        self.members.iter_mut().for_each(|member| member.child.stdin = None);
    }

    /// Waits until all have ended well.
    pub(super) fn have_ended(&mut self) -> Result<bool> {
        self.members.iter_mut().try_fold(true, |all, member| Ok(all & member.has_ended()?.is_some()))
    }
}

impl Member {
    fn printed(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    fn has_ended(&mut self) -> Result<Option<ExitStatus>> {
        match self.child.try_wait()? {
            Some(status) if !status.success() => {
                let printed = self.printed();
                let last = printed.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it printed nothing");
                bail!("{} ended with {status}: {last:.300}", self.program)
            }
            status => Ok(status),
        }
    }

    /// On Linux it reaches the processes that this one has started as well.
    fn stop(&mut self, is_last_call: bool) {
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.child), if is_last_call { Signal::KILL } else { Signal::TERM })
                .ok();
        }
        if is_last_call || !cfg!(target_os = "linux") {
            self.child.kill().and_then(|()| self.child.wait()).ok();
        }
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The id of one that ended earlier may be another's by now.
        self.members.retain_mut(Member::is_running);
        self.members.iter_mut().for_each(|member| member.stop(false));
        let asked = Instant::now();
        while self.members.iter_mut().any(Member::is_running) && asked.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.members.iter_mut().for_each(|member| member.stop(true));
    }
}

/// Gives it a process group of its own, and ends it if the benchmark itself is killed.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "runs between fork and exec")]
fn set_apart(command: &mut Command, session: Session) {
    use rustix::process::{Signal, set_parent_process_death_signal, setpgid, setsid};
    let arrange = move || {
        if session == Session::Own { setsid().map(drop) } else { setpgid(None, None) }?;
        Ok(set_parent_process_death_signal(Some(Signal::TERM))?)
    };
    // SAFETY: it makes two system calls, and neither allocates nor takes a lock.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, arrange) };
}

#[cfg(not(target_os = "linux"))]
fn set_apart(_command: &mut Command, _: Session) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(_command, 0);
}
