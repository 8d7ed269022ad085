use crate::{
    args::{ShowArgs, WrongCall},
    interrupt,
    open::Opened,
    records, summary, timer,
};
use anyhow::{Result, bail, ensure};
use framefan::{Calibration, Engine, Output, child::Parent};
use framefan_show::{Runner, RunningRecording, projector};
use std::sync::Arc;

pub(crate) fn run(args: ShowArgs) -> Result<()> {
    args.remote.check()?;
    let outputs = args.windows.unwrap_or(args.fullscreen.is_empty().into()) + args.fullscreen.len();
    ensure!(
        outputs > 0 || args.node.is_wanted() || args.remote.is_wanted() || args.recording.is_wanted(),
        WrongCall("there is nothing to show in; ask for a window or a --fullscreen monitor".into())
    );
    ensure!(
        outputs <= Output::MAX_COUNT,
        WrongCall(format!("{outputs} outputs are past the limit of {}", Output::MAX_COUNT))
    );
    // Connecting to the display takes as long as opening a video. A show file may have no window.
    if cfg!(target_os = "linux")
        && outputs > 0
        && args.parent.is_none()
        && !args.node.is_wanted()
        && !args.source.only().is_some_and(framefan_show::is_show)
    {
        std::thread::spawn(framefan_show::monitors);
    }
    let calibration = calibration(&args)?;
    let opened = match args.node.is_wanted() {
        true => {
            args.node.open(&args.source, args.remote.web.is_some())?.map(|(opened, joining)| (opened, Some(joining)))
        }
        false => args.run.open(&args.source, true)?.map(|opened| (opened, None)),
    };
    let Some((opened, joining)) = opened else { return Ok(()) };
    let rate = opened.rate(&args.source);
    let Opened { gpu, source, settings, show_file, resume } = opened;
    let engine = Arc::new(Engine::start(&gpu, source, settings)?);
    // A lost device is replaced only once nothing holds it.
    drop(gpu);
    let _node = joining.map(|joining| joining.follow(&engine)).transpose()?;
    let _resume = resume.map(|resume| resume.keep(&engine)).transpose()?;
    records::begin(&engine, &args.run, &args.source)?;
    let _controls = args.remote.listen(&engine, show_file.clone())?;
    let _remote = args.remote.start(&engine, &args.source, show_file.clone())?;
    let recordings = args.recording.start(&engine, rate)?;
    let runner = Runner::new()
        .show_file(show_file)
        .windows(args.windows)
        .parent(args.parent.map(Parent::new))
        .window_size(args.size)
        .fit(args.fit)
        .calibration(calibration)
        .route(args.route)
        .lock(args.lock)
        .hud(args.hud || args.source.smoothing.smooth_debug);
    let show = match args.fullscreen.iter().fold(runner, Runner::fullscreen).start(&engine) {
        Err(_) if interrupt::requested() => return Ok(()),
        started => started?,
    };
    summary::route(&show.stats()).inspect(|route| tracing::info!("{route}"));

    timer::run(&engine, &args.run, |span| show.wait_timeout(span).is_none());
    show.stop();
    records::finish(&show.stats())?;
    show.wait()?;
    Ok(recordings.into_iter().try_for_each(RunningRecording::finish)?)
}

/// The same as `show --edit` on a folder's show file.
pub(crate) fn run_studio(mut args: ShowArgs) -> Result<()> {
    let Some(place) = args.source.only() else { bail!(WrongCall("name one folder, or one show file".into())) };
    args.remote.edit = true;
    args.remote.check()?;
    args.source.sources = vec![framefan_show::studio::find_or_start(place.as_ref())?.into()];
    let has_display = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if !has_display && args.windows.is_none() {
        tracing::warn!("there is no display, so no output is opened");
        args.windows = Some(0);
    }
    run(args)
}

fn calibration(ShowArgs { mesh, region, mask, lut, .. }: &ShowArgs) -> Result<Calibration> {
    let meshed = mesh.as_ref().map(|file| projector::open_mesh(file, region.as_deref())).transpose()?;
    let masked = meshed.unwrap_or_default().mask(mask.as_ref().map(projector::open_mask).transpose()?);
    Ok(masked.lut(lut.as_ref().map(projector::open_lut).transpose()?))
}
