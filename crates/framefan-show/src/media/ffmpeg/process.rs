use super::lifetime;
use crate::base::is_cancelled;
use parking_lot::Mutex;
use std::{
    io::{BufRead, BufReader, ErrorKind::NotFound, Read},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{Arc, LazyLock, Weak},
    thread::JoinHandle,
    time::Duration,
};

/// The cause of a failure of which FFmpeg has said nothing.
pub(crate) const STOPPED: &str = "it was stopped";
const CROWD_PER_CORE: usize = 4;
const ERRORS_KEPT: usize = 20;
const WAIT_SLICE: Duration = Duration::from_millis(50);
const EXIT_POLL: Duration = Duration::from_millis(2);

/// Every process that may be running, or `None` once no more may start.
static RUNNING: Mutex<Option<Vec<Stopper>>> = Mutex::new(Some(Vec::new()));

/// For a process that is about to exit: ends every FFmpeg, so that calls blocked on one return.
pub fn stop_child_processes() {
    RUNNING.lock().take().iter().flatten().for_each(Stopper::stop);
}

/// Whether [`stop_child_processes`] has been called.
pub(crate) fn is_ending() -> bool {
    RUNNING.lock().is_none()
}

/// A running `ffmpeg` or `ffprobe`. Dropping it ends the process.
pub(crate) struct ChildProcess {
    child: Arc<Mutex<Child>>,
    /// Reads the log, and gives its first errors.
    log: Option<JoinHandle<Vec<String>>>,
    has_yielded: bool,
}

/// Ends a process from another thread, which frees the one that is blocked on its pipe.
pub(crate) struct Stopper(Weak<Mutex<Child>>);

pub(crate) struct Outcome {
    pub succeeded: bool,
    /// The first few.
    pub errors: Vec<String>,
}

impl Outcome {
    /// Whether its input ended too soon, which is no failure to FFmpeg.
    pub(super) fn is_cut_off(&self) -> bool {
        self.errors.iter().any(|said| {
            ["partial file", "ended prematurely", "ends prematurely"].iter().any(|sign| said.contains(sign))
        })
    }
}

impl ChildProcess {
    pub(crate) fn command(program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(["-hide_banner", "-loglevel", "repeat+level+info"]).env("AV_LOG_FORCE_NOCOLOR", "1");
        if program == "ffmpeg" {
            command.arg("-nostats");
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C is for us to handle, so the child stays out of the terminal's process group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000 /* CREATE_NO_WINDOW */);
        command
    }

    /// Every line of the log goes to `on_line`, on a thread of its own.
    pub(crate) fn start(command: Command, on_line: impl FnMut(String) + Send + 'static) -> Result<Self, String> {
        let mut running = RUNNING.lock();
        let running = running.as_mut().ok_or("the program is ending")?;
        let process = Self::start_apart(command, on_line)?;
        running.retain(|process| !process.is_spent());
        running.push(process.stopper());
        Ok(process)
    }

    /// As [`start`](Self::start), for one that [`stop_child_processes`] leaves to complete its file.
    pub(crate) fn start_apart(
        command: Command,
        mut on_line: impl FnMut(String) + Send + 'static,
    ) -> Result<Self, String> {
        let program = command.get_program().display().to_string();
        let mut child = lifetime::spawn(command).map_err(|cause| match cause.kind() {
            NotFound => format!(
                "{program} was not found. Install FFmpeg 5.1 or later (on Debian and Ubuntu, `apt install ffmpeg`) and put it on the PATH"),
            _ => format!("{program} does not start: {cause}"),
        })?;
        let lines = BufReader::new(child.stderr.take().expect("piped")).split(b'\n').map_while(Result::ok);
        let mut process = Self { child: Arc::new(Mutex::new(child)), log: None, has_yielded: false };
        let read_log = move || {
            let mut errors = Vec::new();
            for line in lines.map(|line| String::from_utf8_lossy(&line).into_owned()) {
                let error = ["[error] ", "[fatal] "].iter().find_map(|level| line.split_once(level));
                errors.extend(error.filter(|_| errors.len() < ERRORS_KEPT).map(|(_, text)| text.trim().to_owned()));
                on_line(line);
            }
            errors
        };
        process.log = Some(
            std::thread::Builder::new()
                .name("framefan-log".into())
                .spawn(read_log)
                .map_err(|cause| cause.to_string())?,
        );
        Ok(process)
    }

    /// Runs a command to its end and gives what it printed, or `None` if that takes too long or is cancelled.
    pub(crate) fn output(command: Command, patience: Duration) -> Result<Option<(Vec<u8>, Outcome)>, String> {
        let mut process = Self::start(command, drop)?;
        let mut stdout = process.take_stdout();
        let (done, printed) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            stdout.read_to_end(&mut bytes).ok();
            done.send(bytes).ok();
        });
        let slices = (0..patience.div_duration_f64(WAIT_SLICE) as u32).take_while(|_| !is_cancelled());
        Ok(slices.into_iter().find_map(|_| printed.recv_timeout(WAIT_SLICE).ok()).map(|bytes| (bytes, process.wait())))
    }

    /// Lowers its priority once there are so many that a fair share of the cores would starve the render thread.
    pub(super) fn yield_in_a_crowd(&mut self) {
        static CROWD: LazyLock<usize> =
            LazyLock::new(|| CROWD_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from));
        let count = || RUNNING.try_lock().map_or(0, |all| all.iter().flatten().filter(|one| !one.is_spent()).count());
        if !self.has_yielded && count() > *CROWD {
            self.lower_priority();
        }
    }

    pub(crate) fn lower_priority(&mut self) {
        self.has_yielded = true;
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{Pid, getpriority_process, setpriority_pgrp};
            let group = Pid::from_child(&self.child.lock());
            getpriority_process(None).and_then(|ours| setpriority_pgrp(Some(group), ours + 8)).ok();
        }
    }

    pub(crate) fn take_stdin(&mut self) -> ChildStdin {
        self.child.lock().stdin.take().expect("piped, and taken once")
    }

    pub(crate) fn take_stdout(&mut self) -> ChildStdout {
        self.child.lock().stdout.take().expect("piped, and taken once")
    }

    pub(crate) fn stopper(&self) -> Stopper {
        Stopper(Arc::downgrade(&self.child))
    }

    /// Waits for the process to end by itself. The error is the first one in its log.
    pub(crate) fn finish(&mut self) -> Result<(), String> {
        match self.wait() {
            outcome if outcome.succeeded && !outcome.is_cut_off() => Ok(()),
            Outcome { errors, .. } => Err(errors.into_iter().next().unwrap_or_else(|| STOPPED.to_owned())),
        }
    }

    /// As [`finish`](Self::finish), but any error counts. FFmpeg succeeds even when it could not write its file's end.
    pub(crate) fn finish_without_error(&mut self) -> Result<(), String> {
        let Outcome { succeeded, errors } = self.wait();
        errors.into_iter().next().or((!succeeded).then(|| STOPPED.to_owned())).map_or(Ok(()), Err)
    }

    /// Polls, so that a `Stopper` can still get at the child.
    fn wait(&mut self) -> Outcome {
        let succeeded = loop {
            let status = self.child.lock().try_wait().transpose();
            match status {
                Some(status) => break status.is_ok_and(|status| status.success()),
                None => std::thread::sleep(EXIT_POLL),
            }
        };
        Outcome { succeeded, errors: self.log.take().and_then(|log| log.join().ok()).unwrap_or_default() }
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.stopper().stop();
    }
}

impl Stopper {
    fn is_spent(&self) -> bool {
        self.0.strong_count() == 0
    }

    pub(crate) fn stop(&self) {
        let Some(child) = self.0.upgrade() else { return };
        let mut child = child.lock();
        child.kill().and_then(|()| child.wait()).ok();
    }
}
