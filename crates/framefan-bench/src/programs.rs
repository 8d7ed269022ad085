//! Where the other programs are that setups need.

use crate::{
    args::BenchArgs,
    setup::{Kind, Setup},
};
use std::{path::PathBuf, process::Command};

const BROWSERS: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// The program that a setup needs beside Framefan, or why it cannot run.
pub(super) fn find(
    args: &BenchArgs,
    setup: Setup,
    run: impl Fn(&mut Command) -> anyhow::Result<()>,
) -> Result<PathBuf, String> {
    let first = |names: &[&str]| {
        let found = names.iter().find_map(|name| which::which(name).ok());
        found.ok_or_else(|| format!("{} is not on the PATH", names[0]))
    };
    match setup.kind() {
        Kind::OneProcess | Kind::Shared { .. } => Ok(PathBuf::new()),
        Kind::Python(module) => {
            let python = first(&["python3", "python"])?;
            let imported = run(Command::new(&python).args(["-c", &format!("import {module}")]));
            imported.map(|()| python).map_err(|error| format!("Python cannot import {module}: {error:#}"))
        }
        Kind::Dotnet(sample) => first(&[sample]),
        Kind::Page(_) => match &args.browser {
            Some(given) => which::which(given).map_err(|_| format!("there is no program {}", given.display())),
            None => first(&BROWSERS).map_err(|_| "no Chromium, Chrome or Edge was found; give --browser".to_owned()),
        },
        Kind::Peer if setup == Setup::Mpv => first(&["mpv"]),
        Kind::Peer => first(&["gst-launch-1.0"]),
    }
}
