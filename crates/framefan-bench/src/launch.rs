//! How each setup is started.

use super::{
    plan::{Job, Plan, Screen},
    process_group::ProcessGroup,
    setup::{Kind, Scene, Setup},
    usage::Usage,
    wall,
};
use anyhow::{Result, anyhow};
use framefan::Size;
use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

const BROWSER_FLAGS: &str = "--no-first-run --no-default-browser-check --disable-background-networking \
    --disable-component-update --disable-sync --password-store=basic --ignore-gpu-blocklist --kiosk --test-type \
    --enable-unsafe-swiftshader --disable-backgrounding-occluded-windows --force-device-scale-factor=1";
/// A server that is too busy to answer by then is asked again.
const ANSWER_PATIENCE: Duration = Duration::from_secs(2);

/// Starts a job's processes, and returns the files that its viewers write their statistics to.
pub(super) fn start(
    plan: &Plan<'_>,
    job: &Job,
    processes: &mut ProcessGroup,
    usage: &mut Usage,
) -> Result<Vec<PathBuf>> {
    let program = plan.setups[&job.setup].as_ref().map_err(|missing| anyhow!("{missing}"))?;
    let source = plan.source(job.scene).map_err(|missing| anyhow!(missing))?;
    let size = job.size.to_string();
    let count = job.count.to_string();
    let folder = processes.folder().to_owned();
    let mut drawing = vec![source.clone(), "--fps".into(), plan.args.fps.hz().to_string().into()];
    if let Some(canvas) = plan.args.canvas.filter(|_| job.scene == Scene::Nebula) {
        drawing.extend(["--canvas".into(), canvas.to_string().into()]);
    }
    let ours = std::env::current_exe()?;
    let framefan = |subcommand: &str| {
        let mut command = Command::new(&ours);
        command.args([subcommand, "--supervised", "--mute", "--warmup", "0"]);
        command.args(plan.args.adapter.iter().flat_map(|adapter| ["--adapter", adapter]));
        command
    };
    let mut files = Vec::new();
    let mut stats = || ["--stats".into(), files.push_mut(folder.join(format!("{}.json", files.len()))).clone()];

    match job.setup.kind() {
        kind if job.scene == Scene::Wall => {
            let tiles = wall::files(plan.scratch.path(), source.as_ref(), job.count)?;
            let mut ours = framefan("show");
            ours.args(&tiles).args(["--grid", &wall::grid(job.count).to_string(), "--canvas", &size, "--size", &size]);
            match kind {
                Kind::Peer => {
                    processes.start(&mut wall::gstreamer(program, &tiles, job.size, plan.adapter.software))?
                }
                _ => processes.start(ours.args(stats()))?,
            }
        }
        Kind::OneProcess => {
            processes
                .start(framefan("show").args(drawing).args(["--windows", &count, "--size", &size]).args(stats()))?;
        }
        Kind::Shared { transport, is_latest } => {
            processes.start(framefan("send").args(drawing).args([
                "--name",
                "bench",
                "--transport",
                &transport.to_string(),
            ]))?;
            for _ in 0..job.count {
                let timing = is_latest.then_some("--latest-frame");
                processes.start(framefan("show").args(["share:bench", "--size", &size]).args(timing).args(stats()))?;
            }
        }
        kind @ (Kind::Python(_) | Kind::Dotnet(_)) => {
            let mut sample = Command::new(program);
            if let Kind::Python(module) = kind {
                sample.args(["-m", module]);
            }
            sample.current_dir(&folder).args(drawing).args(["--windows", &count, "--size", &size]);
            if plan.screen == Screen::Other {
                let [warmup, end] = [plan.warmup, plan.warmup + plan.sample].map(|time| time.as_secs_f64().to_string());
                sample.args(["--warmup", &warmup, "--duration", &end]).args(stats());
            }
            processes.start(&mut sample)?;
        }
        Kind::Page(route) => {
            processes.start(framefan("show").args(drawing).args(["--windows", "0", "--web", "0"]).args(stats()))?;
            open_pages(plan, processes, usage, program, route, job.count)?;
        }
        Kind::Peer if job.setup == Setup::Mpv => {
            let flags = "--no-config --quiet --terminal=no --audio=no --osc=no --loop-file --hidpi-window-scale=no";
            // Each peer gets the output that suits the adapter best.
            let output = if plan.adapter.software { "--vo=x11 --profile=sw-fast" } else { "--vo=gpu --hwdec=auto" };
            for _ in 0..job.count {
                let mut mpv = Command::new(program);
                mpv.args(flags.split(' ').chain(output.split(' '))).arg(format!("--geometry={size}"));
                processes.start(mpv.arg("--").arg(&source))?;
            }
        }
        Kind::Peer => processes.start(&mut gstreamer(program, source.as_ref(), plan, job.count))?,
    }
    Ok(files)
}

fn open_pages(
    plan: &Plan<'_>,
    processes: &mut ProcessGroup,
    usage: &mut Usage,
    browser: &Path,
    route: &str,
    count: usize,
) -> Result<()> {
    let address = plan.wait_since(processes.formed, "starting the server", || {
        processes.check()?;
        Ok(processes.logs().find_map(|log| Some(log.split_once("http://")?.1.split_once('/')?.0.to_owned())))
    })?;
    let profile = processes.folder().join("browser");
    let Size { width, height } = plan.args.size;
    for opened in 1..=count {
        let mut command = Command::new(browser);
        command.args(BROWSER_FLAGS.split_whitespace()).arg(format!("--user-data-dir={}", profile.display()));
        #[cfg(target_os = "linux")]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        processes.start(
            command.args([format!("--window-size={width},{height}"), format!("--app=http://{address}/{route}")]),
        )?;
        // Later calls hand their page to the first, which has to be up for that.
        plan.wait_since(processes.formed, "opening the pages", || {
            processes.check().and_then(|()| usage.check_memory())?;
            Ok(pages_open(&address).is_ok_and(|open| open >= opened).then_some(()))
        })?;
    }
    Ok(())
}

/// The server is our own, and answers HTTP 1.0 with the bare body.
fn pages_open(address: &str) -> Result<usize> {
    use std::io::Write;
    let mut server = std::net::TcpStream::connect_timeout(&address.parse()?, ANSWER_PATIENCE)?;
    server.set_read_timeout(Some(ANSWER_PATIENCE))?;
    server.write_all(format!("GET /api/v1/stats HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes())?;
    let answer = std::io::read_to_string(server)?;
    let stats: framefan::Stats = serde_json::from_str(answer.split_once("\r\n\r\n").map_or("", |(_, body)| body))?;
    Ok(stats.outputs.len())
}

/// It decodes and scales once, and one thread feeds all windows, which beats a queue for each.
fn gstreamer(program: &Path, video: &Path, plan: &Plan<'_>, count: usize) -> Command {
    let Size { width, height } = plan.args.size;
    let (format, sink) = if plan.adapter.software { ("BGRx", "ximagesink") } else { ("I420", "xvimagesink") };
    let pipeline = format!(
        "! decodebin ! queue ! videoconvertscale ! video/x-raw,format={format},width={width},height={height},\
         pixel-aspect-ratio=1/1 ! clocksync ! tee name=fan{}",
        format!(" fan. ! {sink} sync=false async=false").repeat(count)
    );
    let mut command = Command::new(program);
    // gst-launch escapes each argument's spaces, and the quotes cover the rest.
    let quoted = video.display().to_string().replace('\\', "\\\\").replace('"', "\\\"");
    command.args(["--quiet", "filesrc", &format!("location=\"{quoted}\"")]).args(pipeline.split(' '));
    command
}
