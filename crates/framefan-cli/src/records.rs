//! `--stats` and `--play-log`, which are written however the show ends.

use crate::{
    args::{RunArgs, SourceArgs},
    console, summary,
};
use anyhow::Result;
use framefan::{Engine, Stats};
use framefan_show::{PlayLog, WholeFile};
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
};

struct Records {
    engine: Weak<Engine>,
    stats: Option<PathBuf>,
    _play_log: Option<PlayLog>,
}

/// A static, since Xlib ends the process by `exit` when its server goes.
static OPEN: Mutex<Option<Records>> = Mutex::new(None);

pub(crate) fn begin(engine: &Arc<Engine>, run: &RunArgs, source: &SourceArgs) -> Result<()> {
    let play_log = run
        .play_log
        .as_ref()
        .map(|path| PlayLog::start(engine, path, &source.title().to_string_lossy()))
        .transpose()?;
    let records = Records { engine: Arc::downgrade(engine), stats: run.stats.clone(), _play_log: play_log };
    OPEN.lock().map(|mut open| *open = Some(records)).ok();
    console::at_exit(abandon);
    Ok(())
}

/// Prints the summary, and completes the files.
pub(crate) fn finish(stats: &Stats) -> Result<()> {
    let Some(records) = OPEN.lock().ok().and_then(|mut open| open.take()) else { return Ok(()) };
    console::print(&summary::table(stats));
    records
        .stats
        .iter()
        .try_for_each(|path| Ok(WholeFile::create(path)?.write(serde_json::to_string_pretty(stats)? + "\n")?))
}

extern "C" fn abandon() {
    if let Some(engine) = OPEN.lock().ok().and_then(|open| open.as_ref()?.engine.upgrade()) {
        tracing::error!("the display went away");
        finish(&engine.stats()).unwrap_or_else(|error| tracing::error!("{error}"));
        console::leave(1);
    }
}
