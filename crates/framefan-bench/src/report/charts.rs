//! The page's pictures, as SVG. They hold only numbers; the page has the words.

use anyhow::Result;
use plotters::prelude::*;

const COLOURS: [u32; 18] = [
    0x111111, 0x1565c0, 0x7fb5f0, 0x2e7d32, 0x8fce91, 0xc62828, 0xf09a9a, 0x6a1b9a, 0xc77fd9, 0x00838f, 0x5d4037,
    0xb08e80, 0x283593, 0x9e9d24, 0xef6c00, 0xf2c037, 0x78909c, 0xd81b8c,
];

pub(super) fn colour(index: usize) -> u32 {
    COLOURS[index % COLOURS.len()]
}

fn pen(index: usize) -> RGBColor {
    let [_, red, green, blue] = colour(index).to_be_bytes();
    RGBColor(red, green, blue)
}

/// Each line has its colour's index, and a rate for some of the `counts` of windows.
pub(super) fn curves(counts: &[usize], lines: &[(usize, Vec<(i32, f64)>)], cap: f64) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (540, 300)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(14)
        .x_label_area_size(36)
        .y_label_area_size(44)
        .build_cartesian_2d(0..(counts.len() as i32 - 1).max(1), 0.0..cap.clamp(1.0, 1000.0) * 1.05)?;
    let count = |place: &i32| counts.get(*place as usize).map(usize::to_string).unwrap_or_default();
    let whole = |rate: &f64| format!("{rate:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(("sans-serif", 15));
    mesh.x_label_formatter(&count)
        .y_label_formatter(&whole)
        .x_desc("windows, or the wall's tiles")
        .y_desc("fps")
        .draw()?;
    for (index, points) in lines {
        let style = pen(*index).filled().stroke_width(2);
        chart.draw_series(
            LineSeries::new(points.iter().map(|&(place, rate)| (place, rate.clamp(0.0, 1000.0))), style).point_size(3),
        )?;
    }
    drop((chart, area));
    Ok(svg)
}

/// The time from each picture to the next, over the seconds of a run.
pub(super) fn frame_times(index: usize, intervals_ms: &[f64], top_ms: f64) -> Result<String> {
    let mut svg = String::new();
    let mut seconds = 0.0;
    let top_ms = top_ms.clamp(1.0, 1e6);
    let point = |interval: &f64| {
        seconds += interval.clamp(0.0, 1e6) / 1000.0;
        (seconds, interval.clamp(0.0, top_ms))
    };
    let points: Vec<_> = intervals_ms.iter().map(point).collect();
    let area = SVGBackend::with_string(&mut svg, (260, 130)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .x_label_area_size(18)
        .y_label_area_size(36)
        .build_cartesian_2d(0.0..seconds.max(1.0), 0.0..top_ms)?;
    let whole = |value: &f64| format!("{value:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(("sans-serif", 14));
    mesh.x_labels(4).y_labels(4).y_label_formatter(&whole).draw()?;
    chart.draw_series(LineSeries::new(points, pen(index)))?;
    drop((chart, area));
    Ok(svg)
}
