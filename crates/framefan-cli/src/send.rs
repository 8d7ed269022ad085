use crate::{args::SendArgs, open::Opened, records, timer};
use anyhow::Result;
use framefan::{Engine, Output};
use std::sync::Arc;

pub(crate) fn run(mut args: SendArgs) -> Result<()> {
    args.remote.check()?;
    // What is sent is silent, but not what is recorded of it.
    if args.recording.is_wanted()
        && args.source.sound.volume.is_none()
        && !args.source.only().is_some_and(framefan_show::is_show)
    {
        args.source.sound.audio_device.get_or_insert("none".to_owned());
    }
    let Some(opened) = args.run.open(&args.source, false)? else { return Ok(()) };
    let rate = opened.rate(&args.source);
    let Opened { gpu, source, settings, show_file, resume } = opened;
    let engine = Arc::new(Engine::start(&gpu, source, settings)?);
    // A lost device is replaced only once nothing holds it.
    drop(gpu);
    let _resume = resume.map(|resume| resume.keep(&engine)).transpose()?;
    records::begin(&engine, &args.run, &args.source)?;
    let _controls = args.remote.listen(&engine, show_file.clone())?;
    let _remote = args.remote.start(&engine, &args.source, show_file)?;
    let recordings = args.recording.start(&engine, rate)?;
    engine.add(Output::share(&args.name, args.transport).name(&args.name))?;
    tracing::info!("sending {} as share:{}", engine.stats().canvas, args.name);
    timer::run(&engine, &args.run, |span| {
        std::thread::sleep(span);
        true
    });
    records::finish(&engine.stats())?;
    Ok(recordings.into_iter().try_for_each(framefan_show::RunningRecording::finish)?)
}
