use framefan::{Figures, Route, SmoothingStats, Stats};

use std::fmt::Write;

/// With more outputs than this, only the slowest get a line.
const LISTED: usize = 10;

/// `None` while there is no output.
pub(crate) fn route(stats: &Stats) -> Option<String> {
    let routes = [(Route::Gpu, "straight from the GPU"), (Route::Bitmap, "as bitmaps that the display server copies")];
    let used = routes.into_iter().filter(|(route, _)| stats.outputs.iter().any(|output| output.route == *route));
    let used: Vec<_> = used.map(|(_, words)| words).collect();
    let kind = if stats.adapter.software { ", a software adapter" } else { "" };
    (!used.is_empty()).then(|| {
        format!(
            "drawing {} on {}{kind}; pictures reach the windows {}",
            stats.canvas,
            stats.adapter.name,
            used.join(" and ")
        )
    })
}

pub(crate) fn table(stats: &Stats) -> String {
    let timing = if stats.outputs.iter().all(|output| output.measured) { "measured" } else { "estimated" };
    let mut text = format!(
        "{:.1} s sampled, {} frames rendered in {:.2} ms each (p50); display times are {timing}\n\
         {:16} {:>6} {:>9} {:>6} {:>23} {:>7} {:>7}\n",
        stats.seconds,
        stats.frames_rendered,
        stats.render_ms.p50,
        "",
        "fps",
        "worst 10%",
        "stalls",
        "interval ms p50/p99/max",
        "skips",
        "repeats",
    );
    let mut line = |name: &str, figures: &Figures| {
        let Figures { fps_mean, fps_p10, interval_ms: gap, skips, repeats, .. } = figures;
        let stalls = figures.stall_share * 100.0;
        let gaps = format!("{:.1}/{:.1}/{:.1}", gap.p50, gap.p99, gap.max);
        writeln!(text, "{name:16.16} {fps_mean:6.1} {fps_p10:9.1} {stalls:5.0}% {gaps:>23} {skips:7} {repeats:7}").ok();
    };
    let mut outputs: Vec<_> = stats.outputs.iter().collect();
    if outputs.len() > LISTED {
        outputs.sort_by(|a, b| a.figures.fps_mean.total_cmp(&b.figures.fps_mean));
    }
    line("overall", &stats.overall);
    outputs.iter().take(LISTED).for_each(|output| line(&output.name, &output.figures));
    if outputs.len() > LISTED {
        writeln!(text, "and {} more that did as well or better", outputs.len() - LISTED).ok();
    }
    if let Some(SmoothingStats {
        main, generated, repeated, step, added_latency_ms: added, time_error_ms: error, ..
    }) = &stats.smoothing
    {
        writeln!(text, "smoothing ({step}): {main} main, {generated} generated, {repeated} repeated").ok();
        writeln!(text, "{:.1} ms added latency (p50), {:.1} ms from display time (p99)", added.p50, error.p99).ok();
    }
    if let Some(latency) = stats.latency_ms {
        write!(text, "latency from the sender: {:.2} ms (p50), {:.2} ms (p90)", latency.p50, latency.p90).ok();
    }
    text
}
