mod desktop;
mod pane;
pub(crate) mod parent;
mod tiling;

use crate::{
    args::{ShowArgs, WrongCall},
    attendant::Attendant,
    monitors, summary,
};
use anyhow::{Result, anyhow, ensure};

use desktop::Desktop;
use framefan::{Engine, Output};
use std::sync::Arc;

pub(crate) fn run(args: ShowArgs) -> Result<()> {
    let windows = args.windows.unwrap_or(args.fullscreen.is_empty().into());
    let outputs = windows + args.fullscreen.len();
    ensure!(
        outputs > 0 || args.remote.is_wanted(),
        WrongCall("there is nothing to show in; ask for a window or a --fullscreen monitor".into())
    );
    ensure!(
        outputs <= Output::MAX_COUNT,
        WrongCall(format!("{outputs} outputs are past the limit of {}", Output::MAX_COUNT))
    );
    let Some((gpu, source, settings)) = args.run.open(&args.source)? else { return Ok(()) };
    let engine = Arc::new(Engine::start(&gpu, source, settings)?);
    let _remote = args.remote.start(&engine, &args.source)?;
    let attendant = Attendant::new(&engine, &args.run, args.hud || args.source.smoothing.smooth_debug);
    if let Some(parent) = args.parent {
        parent::run(&engine, &attendant, &args, parent)?;
        return summary::report(attendant.final_stats(), &args.run);
    }
    if outputs == 0 {
        // The show's time starts with its first output.
        engine.add(Output::callback((0, 0), drop).unlisted())?;
        attendant.begin(1.0);
        attendant.run();
        return summary::report(attendant.final_stats(), &args.run);
    }
    let event_loop = monitors::connect()?;
    let mut desktop = Desktop::new(&engine, &attendant, &args, windows);
    let quit = event_loop.create_proxy();
    let ran = std::thread::scope(|scope| {
        scope.spawn(|| {
            attendant.run();
            quit.send_event(()).ok();
        });
        let ran = event_loop.run_app(&mut desktop);
        attendant.end();
        ran
    });
    desktop.finish()?;

    summary::report(attendant.final_stats(), &args.run)?;
    ran.map_err(|_| anyhow!("the display went away"))
}
