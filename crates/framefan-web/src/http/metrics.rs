//! Prometheus's text format.

use super::Site;
use axum::{extract::State, http::header, response::IntoResponse};
use framefan::{Figures, Spread, Stats};
use std::{collections::HashSet, fmt::Write, sync::Arc};

/// A name after `framefan_`, and its help. Those that end in `_total` are counters.
type Family = (&'static str, &'static str);
type Reading = fn(&Figures) -> f64;

const FOR_EACH_OUTPUT: [(Family, Reading); 7] = [
    (("output_fps", "New pictures a second in the latest 200 ms."), |figures| figures.fps_now),
    (("output_fps_mean", "New pictures a second since the warm-up."), |figures| figures.fps_mean),
    (("output_fps_p10", "The rate that nine samples in ten reached."), |figures| figures.fps_p10),
    (("output_stall_ratio", "The share of samples with no new picture for 0.5 s."), |figures| figures.stall_share),
    (("output_interval_p99_seconds", "The 99th percentile between pictures."), |figures| p99(figures.interval_ms)),
    (("output_pictures_total", "New pictures displayed."), |figures| figures.pictures as f64),
    (("output_skips_total", "Pictures that were due and never displayed."), |figures| figures.skips as f64),
];

#[derive(Default)]
struct Exposition(String);

pub(super) async fn serve(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let (state, traffic, mut text) = (site.engine.state(), &site.traffic, Exposition::default());
    text.single(("healthy", "1 unless the source or the GPU is failing."), site.failure().is_none().into());
    text.single(("show_time_seconds", "The show's time."), state.time);
    text.single(("paused", "1 while the show's time stands still."), state.paused.into());
    text.single(("blackout", "1 while the outputs are black."), state.blackout.into());
    let clip = state.timeline.iter().map(|timeline| (labels(&[("clip", &timeline.clip)]), 1.0));
    text.family(("clip_info", "The timeline's current clip."), clip);
    let components = state.parameters.iter().flat_map(|parameter| {
        let named = |index: usize| labels(&[("name", &parameter.name), ("component", &index.to_string())]);
        parameter.value.iter().enumerate().map(move |(index, &value)| (named(index), value))
    });
    text.family(("parameter", "A component of a parameter's value."), components);
    text.stats(&site.stats());
    text.single(("stream_sizes", "Distinct sizes and formats now streamed."), site.audience.feeds.count() as f64);
    for (family, counter) in [
        (("stream_frames_encoded_total", "Frames made ready for pages."), &traffic.frames_encoded),
        (("stream_frames_sent_total", "Frames sent to pages."), &traffic.frames_sent),
        (("http_refused_total", "Requests and connections refused."), &traffic.http_refused),
        (("osc_accepted_total", "OSC messages carried out or scheduled."), &traffic.osc_accepted),
        (("osc_refused_total", "OSC messages and packets refused."), &traffic.osc_refused),
    ] {
        text.single(family, counter.total());
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text.0)
}

impl Exposition {
    fn stats(&mut self, stats: &Stats) {
        self.single(("frames_rendered_total", "Pictures made."), stats.frames_rendered as f64);
        self.single(("render_p99_seconds", "The 99th percentile of making a picture."), p99(stats.render_ms));
        let ticks = stats.smoothing.iter().flat_map(|smoothing| {
            [("main", smoothing.main), ("generated", smoothing.generated), ("repeated", smoothing.repeated)]
        });
        let ticks = ticks.map(|(kind, count)| (labels(&[("kind", kind)]), count as f64));
        self.family(("smoothing_ticks_total", "Ticks, by the frame that they got."), ticks);

        // Two series with the same labels would fail the whole scrape.
        let mut taken = HashSet::new();
        let mut unique = |name: &String| {
            let mut candidates = [name.clone()].into_iter().chain((2..).map(|copy| format!("{name} ({copy})")));
            labels(&[("output", &candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default())])
        };
        let outputs: Vec<_> = stats.outputs.iter().map(|output| (unique(&output.name), &output.figures)).collect();
        for (family, read) in FOR_EACH_OUTPUT {
            self.family(family, outputs.iter().map(|(labels, figures)| (labels.clone(), read(figures))));
        }
    }

    fn single(&mut self, family: Family, value: f64) {
        self.family(family, [(String::new(), value)]);
    }

    fn family(&mut self, (name, help): Family, series: impl IntoIterator<Item = (String, f64)>) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        writeln!(self.0, "# HELP framefan_{name} {help}\n# TYPE framefan_{name} {kind}").ok();
        for (labels, value) in series {
            writeln!(self.0, "framefan_{name}{labels} {value}").ok();
        }
    }
}

fn p99(milliseconds: Spread) -> f64 {
    milliseconds.p99 / 1000.0
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let escaped =
        |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace(char::is_control, " ");
    let pairs: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect();
    format!("{{{}}}", pairs.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_stays_one_quoted_value(name in r#"[a"\\\n{},= 幕]{0,12}"#) {
            // JSON has the same three escapes.
            let written = labels(&[("clip", &name)]);
            prop_assert_eq!(serde_json::from_str::<String>(&written["{clip=".len()..written.len() - 1]).unwrap(), name);
        }
    }

    #[test]
    fn outputs_of_one_name_get_series_of_their_own() {
        let stats = serde_json::json!({ "outputs": [{ "name": "a", "skips": 1 }, { "name": "a", "skips": 2 }] });
        let mut text = Exposition::default();
        text.stats(&serde_json::from_value(stats).unwrap());
        assert!(text.0.ends_with("{output=\"a\"} 1\nframefan_output_skips_total{output=\"a (2)\"} 2\n"), "{}", text.0);
    }
}
