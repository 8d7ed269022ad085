mod arrange;
mod desktop;
mod pane;
mod panes;
pub(crate) mod parent;
mod switchboard;
mod tiling;

use crate::{
    args::{Opened, ShowArgs, WrongCall},
    attendant::Attendant,
    monitors, summary,
};
use anyhow::{Result, anyhow, ensure};
use desktop::{Desktop, Event};
use framefan::{Engine, Output};
use panes::Panes;
use std::sync::Arc;
use switchboard::Switchboard;

pub(crate) fn run(args: ShowArgs) -> Result<()> {
    let outputs = args.windows.unwrap_or(args.fullscreen.is_empty().into()) + args.fullscreen.len();
    ensure!(
        outputs > 0 || args.remote.is_wanted(),
        WrongCall("there is nothing to show in; ask for a window or a --fullscreen monitor".into())
    );
    ensure!(
        outputs <= Output::MAX_COUNT,
        WrongCall(format!("{outputs} outputs are past the limit of {}", Output::MAX_COUNT))
    );
    let Some(Opened { gpu, source, settings, installation }) = args.run.open(&args.source)? else { return Ok(()) };
    let engine = Arc::new(Engine::start(&gpu, source, settings.clone())?);
    // A lost device is replaced only once nothing holds it.
    drop(gpu);
    let attendant = Attendant::new(&engine, &args.run, args.hud || args.source.smoothing.smooth_debug);
    let _remote = args.remote.start(&engine, &attendant, &args.source)?;
    if let Some(parent) = args.parent {
        parent::run(&engine, &attendant, &args, parent)?;
        return summary::report(attendant.final_stats(), &args.run);
    }
    let mut board = Switchboard::new(&engine, &attendant, &args, settings, installation.clone())?;
    let spots = board.spots();
    if spots.is_empty() {
        start_time(&engine)?;
        attendant.begin(1.0);
        let ignore = |spots: Vec<_>| {
            (!spots.is_empty()).then(|| tracing::warn!("a show that began with no window opens none; start it again"))
        };
        std::thread::scope(|scope| {
            scope.spawn(|| board.follow(|spots| _ = ignore(spots)));
            attendant.run();
        });
        return summary::report(attendant.final_stats(), &args.run);
    }
    let event_loop = monitors::connect()?;
    let mut desktop = Desktop::new(&engine, &attendant, installation, Panes::new(spots, args.route.into()));
    let (quit, edits) = (event_loop.create_proxy(), event_loop.create_proxy());
    let ran = std::thread::scope(|scope| {
        scope.spawn(|| {
            attendant.run();
            quit.send_event(Event::Quit).ok();
        });
        scope.spawn(|| board.follow(move |spots| drop(edits.send_event(Event::Outputs(spots)))));
        let ran = event_loop.run_app(&mut desktop);
        attendant.end();
        ran
    });
    desktop.finish()?;

    summary::report(attendant.final_stats(), &args.run)?;
    ran.map_err(|_| anyhow!("the display went away"))
}

/// A show's time starts with its first output, so one that may have none gets an empty one.
fn start_time(engine: &Engine) -> framefan::Result<()> {
    engine.add(Output::callback((0, 0), drop).unlisted()).map(drop)
}
