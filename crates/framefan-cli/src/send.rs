use crate::{args::SendArgs, open::Opened, records, timer};
use anyhow::Result;
use framefan::{Engine, Output};
use std::sync::Arc;

pub(crate) fn run(args: SendArgs) -> Result<()> {
    let Some(Opened { gpu, source, settings, show_file, resume }) = args.run.open(&args.source, false)? else {
        return Ok(());
    };
    let engine = Arc::new(Engine::start(&gpu, source, settings)?);
    // A lost device is replaced only once nothing holds it.
    drop(gpu);
    let _resume = resume.map(|resume| resume.keep(&engine)).transpose()?;
    records::begin(&engine, &args.run, &args.source)?;
    let _controls = args.remote.listen(&engine, show_file)?;
    let _remote = args.remote.start(&engine, &args.source)?;
    engine.add(Output::share(&args.name, args.transport).name(&args.name))?;
    tracing::info!("sending {} as share:{}", engine.stats().canvas, args.name);
    timer::run(&engine, &args.run, |span| {
        std::thread::sleep(span);
        true
    });
    records::finish(&engine.stats())
}
