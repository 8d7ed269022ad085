//! `--parent`.

use crate::{args::ShowArgs, attendant::Attendant, summary};
use anyhow::Result;
use framefan::{
    Engine,
    child::{Parent, View},
};
use std::{sync::Arc, time::Duration};

const CHECK_INTERVAL: Duration = Duration::from_millis(25);

/// Reads an X11 id or an HWND.
pub(crate) fn handle(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let handle = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
    handle.ok().filter(|&handle| handle != 0).ok_or_else(|| "write it like 71303175 or 0x4400007".to_owned())
}

/// Fills the window `parent`, and returns when the show is over or the window is destroyed.
pub(super) fn run(engine: &Arc<Engine>, attendant: &Attendant<'_>, args: &ShowArgs, parent: u64) -> Result<()> {
    let parent = Parent::new(parent);
    let view = View::attach(engine, parent, args.size, |output| {
        output.name(format!("parent {parent}")).fit(args.fit).route(args.route)
    })?;
    attendant.begin(1.0);
    tracing::info!("{}", summary::route(&engine.stats()));
    std::thread::scope(|scope| {
        let show = scope.spawn(|| attendant.run());
        while !show.is_finished() && view.size().is_ok() {
            std::thread::sleep(CHECK_INTERVAL);
        }
        attendant.end();
    });
    Ok(())
}
