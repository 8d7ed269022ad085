mod attendant;
mod desktop;
mod pane;
mod summary;
mod tiling;

use crate::{
    args::{ShowArgs, WrongCall},
    interrupt, monitors,
};
use anyhow::{Result, anyhow, ensure};
use attendant::Attendant;
use desktop::Desktop;
use framefan::{Engine, Output};
use framefan_show::WholeFile;

pub(crate) fn run(args: ShowArgs) -> Result<()> {
    let windows = args.windows.unwrap_or(args.fullscreen.is_empty().into());
    let outputs = windows + args.fullscreen.len();
    ensure!(outputs > 0, WrongCall("there is nothing to show in; ask for a window or a --fullscreen monitor".into()));
    ensure!(
        outputs <= Output::MAX_COUNT,
        WrongCall(format!("{outputs} outputs are past the limit of {}", Output::MAX_COUNT))
    );
    // Better to learn now than after the show that the file cannot be written.
    args.stats.as_ref().map(WholeFile::create).transpose()?;

    let (gpu, source, settings) = match args.source.open() {
        Err(_) if interrupt::requested() => return Ok(()),
        opened => opened?,
    };
    let event_loop = monitors::connect()?;
    let engine = Engine::start(&gpu, source, settings)?;
    let attendant = Attendant::new(&engine, &args);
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

    let stats = attendant.final_stats();
    crate::print(&summary::of(stats));
    if let Some(path) = &args.stats {
        WholeFile::create(path)?.write(serde_json::to_string_pretty(&stats)? + "\n")?;
    }
    ran.map_err(|_| anyhow!("the display went away"))
}
