//! The figures as rows, for the CSV and for the page.

use crate::results::{Case, Results, Timing};
use anyhow::Result;

/// Its name in the CSV, its heading on the page, its decimals, and its value.
pub(super) type Column<Row> = (&'static str, &'static str, usize, fn(&Row) -> Option<f64>);

pub(super) const CASE_COLUMNS: [Column<Case>; 10] = [
    ("fps_mean", "fps", 1, |case| case.mean(|run| run.fps_mean)),
    ("fps_spread", "Spread", 1, |case| (case.runs.len() > 1).then(|| case.spread(|run| run.fps_mean))),
    ("fps_p10", "Worst 10%", 1, |case| case.mean(|run| run.fps_p10)),
    ("stall_share", "Stall share", 2, |case| case.mean(|run| run.stall_share)),
    ("interval_p99_ms", "Interval p99, ms", 0, |case| case.mean(|run| run.interval_p99_ms)),
    ("latency_p50_ms", "Latency p50, ms", 1, |case| case.mean(|run| run.latency_p50_ms)),
    ("latency_p90_ms", "Latency p90, ms", 1, |case| case.mean(|run| run.latency_p90_ms)),
    ("cpu_percent", "CPU, % of a core", 0, |case| case.mean(|run| run.cpu_percent)),
    ("memory_mb", "Memory, MB", 0, |case| case.mean(|run| run.memory_mb)),
    ("sharpness", "Sharpness", 0, |case| case.mean(|run| run.sharpness)),
];

pub(super) const TIMING_COLUMNS: [Column<Timing>; 6] = [
    ("fps_mean", "fps", 1, |timing| Some(timing.fps_mean)),
    ("fps_p10", "Worst 10%", 1, |timing| Some(timing.fps_p10)),
    ("frame_p50_ms", "Frame p50, ms", 2, |timing| Some(timing.frame_p50_ms)),
    ("frame_p99_ms", "Frame p99, ms", 2, |timing| Some(timing.frame_p99_ms)),
    ("latency_p50_ms", "Latency p50, ms", 2, |timing| timing.latency_p50_ms),
    ("latency_p90_ms", "Latency p90, ms", 2, |timing| timing.latency_p90_ms),
];

pub(super) fn figures<Row>(columns: &[Column<Row>], row: &Row) -> Vec<String> {
    let figure = |&(_, _, decimals, value): &Column<Row>| value(row).map(|value| format!("{value:.decimals$}"));
    columns.iter().map(|column| figure(column).unwrap_or_default()).collect()
}

pub(super) fn csv(results: &Results) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut heading = |labels: &[&str], names: Vec<&str>| {
        writer.write_record([labels, &names, &["not_run", "adapter", "driver"]].concat())
    };
    match results.offscreen.is_empty() {
        true => heading(&["scene", "windows", "setup"], CASE_COLUMNS.map(|column| column.0).into())?,
        false => heading(&["group", "name"], TIMING_COLUMNS.map(|column| column.0).into())?,
    }
    let cases = results.cases.iter().filter(|_| results.offscreen.is_empty()).map(|case| {
        let labels = vec![as_text(&case.scene), case.windows.to_string(), as_text(&case.setup)];
        (labels, figures(&CASE_COLUMNS, case), &case.not_run)
    });
    let timings = results.offscreen.iter().map(|timing| {
        let mut figures = figures(&TIMING_COLUMNS, timing);
        figures.iter_mut().filter(|_| timing.not_run.is_some()).for_each(String::clear);
        (vec![as_text(&timing.group), as_text(&timing.name)], figures, &timing.not_run)
    });
    for (labels, figures, not_run) in cases.chain(timings) {
        let notes = [not_run.as_deref().unwrap_or_default(), &results.adapter.name, &results.adapter.driver];
        writer.write_record([labels, figures, notes.map(as_text).into()].concat())?;
    }
    Ok(writer.into_inner()?)
}

/// Keeps a spreadsheet from running it as a formula.
fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
