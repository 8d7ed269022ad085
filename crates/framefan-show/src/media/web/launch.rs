//! Finds the browser, and starts it with a pipe to speak the DevTools protocol over.

use std::{
    ffi::OsString,
    io::{self, PipeReader, PipeWriter},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

const VARIABLE: &str = "FRAMEFAN_BROWSER";
const NAMES: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
];
/// Where installers put it, below the folder that each variable names or below the root.
const PLACES: [&str; 6] = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "Applications/Chromium.app/Contents/MacOS/Chromium",
    "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const FLAGS: [&str; 16] = [
    "--headless=new",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--hide-scrollbars",
    "--mute-audio",
    "--autoplay-policy=no-user-gesture-required",
    "--force-color-profile=srgb",
    // There is nobody to unlock a key ring.
    "--password-store=basic",
];

/// The browser ends by itself once `commands` is closed, however this process ends, and saves its logins first.
pub(super) struct Launched {
    pub child: Child,
    pub commands: PipeWriter,
    pub messages: PipeReader,
}

pub(super) fn find() -> Result<PathBuf, String> {
    if let Some(named) = std::env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        return which::which(&named).map_err(|_| format!("{VARIABLE} names {}, which is no program", named.display()));
    }
    let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(std::env::var_os);
    let installed = roots.chain(["/".into()]).flat_map(|root| PLACES.map(|place| Path::new(&root).join(place)));
    NAMES.into_iter().map(PathBuf::from).chain(installed).find_map(|name| which::which(name).ok()).ok_or(format!(
        "no browser was found. Install Chromium, Chrome or Edge (on Debian, `apt install chromium`), or name one in {VARIABLE}"
    ))
}

/// A profile that `is_temporary` is removed when the browser has ended.
pub(super) fn launch(program: &Path, profile: &Path, is_temporary: bool) -> io::Result<Launched> {
    let ((their_commands, commands), (messages, their_messages)) = (io::pipe()?, io::pipe()?);
    let (mut command, _kept) = connected(program, their_commands, their_messages, is_temporary.then_some(profile))?;
    command.args(flags(is_root())).arg(OsString::from_iter(["--user-data-dir=".as_ref(), profile.as_os_str()]));
    Ok(Launched { child: command.stderr(Stdio::piped()).spawn()?, commands, messages })
}

/// Chromium refuses to run as root with its sandbox.
fn flags(is_root: bool) -> impl Iterator<Item = &'static str> {
    FLAGS.into_iter().chain(is_root.then_some("--no-sandbox"))
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

/// The browser wants descriptors 3 and 4, which a shell can give it. The shell also outlives it, to clear up.
#[cfg(unix)]
fn connected(
    program: &Path,
    commands: PipeReader,
    messages: PipeWriter,
    temporary: Option<&Path>,
) -> io::Result<(Command, ())> {
    const SCRIPT: &str = r#"temporary=$1; shift; "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null; [ -z "$temporary" ] || rm -rf -- "$temporary""#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT]).arg(program).arg(temporary.unwrap_or("".as_ref())).stdin(commands).stdout(messages);
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    Ok((command, ()))
}

/// The browser's ends of the pipes have to stay open until it has started.
#[cfg(windows)]
#[allow(unsafe_code, reason = "std cannot hand a child other handles than its standard ones")]
fn connected(
    program: &Path,
    commands: PipeReader,
    messages: PipeWriter,
    _temporary: Option<&Path>,
) -> io::Result<(Command, (PipeReader, PipeWriter))> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    let handles = [commands.as_raw_handle(), messages.as_raw_handle()];
    for handle in handles {
        // SAFETY: both are open handles that this function owns.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let mut command = Command::new(program);
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0].addr(), handles[1].addr()));
    command.stdin(Stdio::null()).stdout(Stdio::null());
    Ok((command, (commands, messages)))
}

/// Ends it with all its helpers.
pub(super) fn kill(child: &mut Child) {
    #[cfg(unix)]
    if matches!(child.try_wait(), Ok(None)) {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    }
    child.kill().and_then(|()| child.wait()).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sandbox_is_on_for_all_but_root_and_no_port_is_opened() {
        assert_eq!([false, true].map(|is_root| flags(is_root).any(|flag| flag.contains("sandbox"))), [false, true]);
        assert!(flags(true).all(|flag| !flag.contains("port")));
    }
}
