//! `--parent`.

use crate::{args::ShowArgs, attendant::Attendant};
use anyhow::{Result, bail};
use framefan::Engine;

/// Reads an X11 id or an HWND.
pub(crate) fn handle(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "write it like 71303175 or 0x4400007".to_owned())
}

/// Fills the window `parent`, and returns when the show is over.
pub(super) fn run(_engine: &Engine, _attendant: &Attendant<'_>, _args: &ShowArgs, _parent: u64) -> Result<()> {
    bail!("--parent is not supported")
}
