//! Starts children that end with this process, however that ends. macOS has no means for it.

use std::{
    io,
    process::{Child, Command},
};

/// Linux signals a child when the thread that started it ends, so one thread starts them all.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "std has no safe way to run a call in the child")]
pub(super) fn spawn(mut command: Command) -> io::Result<Child> {
    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
    use std::{
        os::unix::process::CommandExt,
        sync::{
            LazyLock,
            mpsc::{Sender, channel},
        },
    };

    type Request = (Command, Sender<io::Result<Child>>);
    static PARENT: LazyLock<Sender<Request>> = LazyLock::new(|| {
        let (requests, inbox) = channel::<Request>();
        let serve = move || inbox.into_iter().for_each(|(mut command, answer)| drop(answer.send(command.spawn())));
        crate::base::spawn("framefan-spawn", serve).ok();
        requests
    });

    let ours = getpid();
    let tie = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() == Some(ours) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: it makes two system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(tie) };
    let (answer, answered) = channel();
    PARENT.send((command, answer)).ok();
    answered.recv().unwrap_or_else(|_| Err(io::Error::other("there is no thread to start it")))
}

/// The job's one handle is closed when this process ends.
#[cfg(windows)]
pub(super) fn spawn(mut command: Command) -> io::Result<Child> {
    use std::{os::windows::io::AsRawHandle, sync::LazyLock};
    use win32job::{ExtendedLimitInfo, Job};

    static JOB: LazyLock<Option<Job>> =
        LazyLock::new(|| Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok());
    command.spawn().inspect(|child| drop(JOB.as_ref().map(|job| job.assign_process(child.as_raw_handle() as isize))))
}

#[cfg(not(any(target_os = "linux", windows)))]
pub(super) fn spawn(mut command: Command) -> io::Result<Child> {
    command.spawn()
}
