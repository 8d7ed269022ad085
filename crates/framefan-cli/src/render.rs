use crate::{
    args::{RenderArgs, WrongCall},
    interrupt,
    open::Opened,
};
use anyhow::{Result, bail, ensure};
use framefan::Renderer;
use framefan_show::Recorder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) fn run(args: RenderArgs) -> Result<()> {
    let outcome = render(&args);
    ensure!(outcome.is_ok() || !interrupt::requested(), "interrupted; {} was left as it was", args.out.display());
    outcome
}

fn render(args: &RenderArgs) -> Result<()> {
    args.source.check_not_an_input(&args.out)?;
    let Opened { gpu, source, settings, .. } = args.source.open()?;
    let duration = source.info().duration;
    let mut renderer = Renderer::new(&gpu, source, settings.main_every(args.main_every))?;
    renderer.seek(args.start);
    let mut recorder = Recorder::create(&args.out, renderer.size(), renderer.rate())?;

    let count = match (args.frames, recorder.is_still()) {
        (Some(2..), true) => bail!(WrongCall("a .png holds one frame; leave out --frames, or write a .mkv".into())),
        (_, true) => Some(1),
        (None, false) if duration.is_none() => {
            bail!(WrongCall("this source has no end; say how long with --frames".into()))
        }
        (count, false) => count,
    };
    let remaining = duration.unwrap_or_default().saturating_sub(args.start);
    let progress = ProgressBar::new(count.unwrap_or_else(|| renderer.rate().frame_at(remaining)))
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);

    while Some(progress.position()) != count {
        let frame = renderer.next_frame()?;
        ensure!(!interrupt::requested(), "interrupted");
        if count.is_none() && renderer.is_past_end() {
            break;
        }
        if let Some(cause) = renderer.state().health.failure().and_then(|entry| entry.cause.as_ref()) {
            bail!("{cause}\n{} was left as it was", args.out.display());
        }
        recorder.push(&frame)?;
        recorder.push_sound(renderer.sound(), renderer.sound_channels())?;
        progress.inc(1);
    }
    let written = progress.position();
    ensure!(
        written > 0,
        WrongCall(format!("--start is past the source's end, at {:.2?}", duration.unwrap_or_default()))
    );
    recorder.finish()?;
    drop(progress);
    let frames = if written == 1 { "1 frame".to_owned() } else { format!("{written} frames") };
    crate::console::print(&format!("{}: {frames} of {}", args.out.display(), renderer.size()));
    Ok(())
}
