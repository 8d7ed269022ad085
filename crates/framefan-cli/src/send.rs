use crate::{
    args::{Opened, SendArgs},
    summary, timer,
};
use anyhow::Result;
use framefan::{Engine, Output};

pub(crate) fn run(args: SendArgs) -> Result<()> {
    let Some(Opened { gpu, source, settings, .. }) = args.run.open(&args.source)? else { return Ok(()) };
    let engine = Engine::start(&gpu, source, settings)?;
    // A lost device is replaced only once nothing holds it.
    drop(gpu);
    engine.add(Output::share(&args.name, args.transport).name(&args.name))?;
    tracing::info!("sending {} as share:{}", engine.stats().canvas, args.name);
    timer::run(&engine, &args.run, |span| {
        std::thread::sleep(span);
        true
    });
    summary::report(&engine.stats(), &args.run)
}
