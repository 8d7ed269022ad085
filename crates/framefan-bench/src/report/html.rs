//! One page that needs nothing else.

use super::{
    caveats, charts, not_run,
    table::{CASE_COLUMNS, Column, TIMING_COLUMNS, figures},
};
use crate::{
    results::{Case, Results, Run},
    setup::Setup,
    verdict::{self, Heat},
};
use anyhow::Result;
use clap::ValueEnum;
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(super) fn page(results: &Results) -> Result<String> {
    let heats = verdict::heats(&results.cases);
    let adapter = &results.adapter;
    let heats: Vec<_> = heats.into_values().collect();
    let scenes = heats.chunk_by(|a, b| a[0].scene == b[0].scene).map(|heats| scene(heats, results.method.fps_cap));
    let scenes = scenes.collect::<Result<Vec<_>>>()?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width";
            title { "Framefan benchmark" }
            style { (PreEscaped(include_str!("page.css"))) }
            h1 { "Framefan benchmark" }
            p { (adapter.name) " (" (adapter.backend) "), " (adapter.driver) br; (results.machine) br;
                "Framefan " (results.framefan) ", " (results.started) }
            @for caveat in caveats(results) { p.caveat { (caveat) } }
            (list("Recommendation", verdict::recommend(&results.cases)))
            @for scene in scenes { (scene) }
            (offscreen(results))
            (list("Not run", not_run(results)))
            (method(results))
        }
    };
    Ok(page.into_string())
}

fn list(title: &str, lines: Vec<String>) -> Markup {
    html! { @if !lines.is_empty() { h2 { (title) } ul { @for line in lines { li { (line) } } } } }
}

fn headings<Row>(labels: &[&str], columns: &[Column<Row>]) -> Markup {
    html! { thead { tr { @for heading in labels.iter().chain(columns.iter().map(|column| &column.1)) { th { (heading) } } } } }
}

/// A setup has the same colour in every report.
fn colour_index(case: &Case) -> usize {
    Setup::from_str(&case.setup, false).map_or(0, |setup| setup as usize)
}

fn label(case: &Case) -> Markup {
    html! { span.setup { i style=(format!("background:#{:06x}", charts::colour(colour_index(case)))) {} (case.setup) } }
}

/// `heats` are one scene's, by their numbers of windows.
fn scene(heats: &[Heat<'_>], cap: f64) -> Result<Markup> {
    let counts: Vec<_> = heats.iter().map(|heat| heat[0].windows).collect();
    let mut setups: Vec<_> = heats.iter().flatten().copied().collect();
    setups.sort_by_key(|case| (colour_index(case), &case.setup));
    setups.dedup_by_key(|case| &case.setup);
    let curves = |figure: fn(&Run) -> f64| {
        let line = |setup: &&Case| {
            let rate = |heat: &Heat<'_>| heat.iter().find(|case| case.setup == setup.setup)?.mean(figure);
            (colour_index(setup), (0..).zip(heats).filter_map(|(place, heat)| Some((place, rate(heat)?))).collect())
        };
        charts::curves(&counts, &setups.iter().map(line).collect::<Vec<_>>(), cap).map(PreEscaped)
    };
    Ok(html! {
        h2 { (setups[0].scene) }
        p { @for setup in &setups { (label(setup)) " " } }
        .charts {
            figure { figcaption { "Mean rate" } (curves(|run| run.fps_mean)?) }
            figure { figcaption { "Worst 10%" } (curves(|run| run.fps_p10)?) }
        }
        @for heat in heats { (self::heat(heat, cap)?) }
    })
}

fn heat(heat: &Heat<'_>, cap: f64) -> Result<Markup> {
    let leaders = verdict::leaders(heat);
    let slowest =
        heat.iter().filter_map(|case| case.mean(|run| run.interval_p99_ms)).fold(2000.0 / cap.max(1.0), f64::max);
    Ok(html! {
        h3 { (heat[0].scene) " in " (heat[0].windows) @if heat[0].scene == "wall" { " tiles" } @else if heat[0].windows == 1 { " window" } @else { " windows" } }
        table {
            (headings(&["Setup"], &CASE_COLUMNS))
            @for case in heat {
                tr.leader[leaders.iter().any(|leader| leader.setup == case.setup)] {
                    th { (label(case)) }
                    @for figure in figures(&CASE_COLUMNS, case) { td { (figure) } }
                }
            }
        }
        details {
            summary { "Frame times of one window, in milliseconds over seconds" }
            .charts {
                @for case in heat {
                    @let plot = charts::frame_times(colour_index(case), &case.runs[0].intervals_ms, slowest * 1.2)?;
                    figure { figcaption { (case.setup) } (PreEscaped(plot)) }
                }
            }
        }
    })
}

fn offscreen(results: &Results) -> Markup {
    let timings: Vec<_> = results.offscreen.iter().filter(|timing| timing.not_run.is_none()).collect();
    html! {
        @for group in timings.chunk_by(|a, b| a.group == b.group) {
            h2 { "Offscreen: " (group[0].group) }
            table {
                (headings(&["", "Frame time against the first"], &TIMING_COLUMNS))
                @for timing in group {
                    tr {
                        th { (timing.name) }
                        td { (format!("{:.2}x", timing.frame_p50_ms / group[0].frame_p50_ms.max(0.001))) }
                        @for figure in figures(&TIMING_COLUMNS, timing) { td { (figure) } }
                    }
                }
            }
        }
    }
}

fn method(results: &Results) -> Markup {
    let method = &results.method;
    html! {
        h2 { "Method" }
        p {
            "Outputs of " (method.size) " physical pixels, " (method.warmup_s) " s of warm-up and " (method.sample_s)
            " s of sampling. "
            @if let Some(canvas) = method.nebula_canvas { "The nebula is drawn at " (canvas) ". " }
            @if let Some(video) = &method.video { "The video is " (video) ". " }
        }
        @if !results.cases.is_empty() {
            p {
                "Every setup is capped at " (method.fps_cap) " fps. Cases ran forward and then in reverse, "
                (method.cooldown_s) " s apart; figures are the mean of both runs, and the spread is their difference. "
                "Bold rows lead: no other is ahead by 20% and by more than the spread, in mean rate or else in the worst 10%."
            }
            p {
                @if method.counted_by == "framefan" {
                    "This display server cannot be asked what it showed, so Framefan's own statistics count."
                } @else {
                    "The X server (" (method.counted_by) ") counted for all: a redraw counts if it changed the window's "
                    "middle row. Sharpness is 0 for a picture that is blurred throughout, and 100 for one of hard edges."
                }
                " The worst 10% is of 200 ms samples, and a stalled sample ends 0.5 s or more after the last picture. "
                "Latency runs from a sender's writing to a receiver's presenting; one process adds none. "
                "CPU and memory leave the display server out."
            }
        }
    }
}
