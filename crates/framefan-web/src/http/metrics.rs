//! Prometheus's text format.

use super::Site;
use axum::{extract::State, http::header, response::IntoResponse};
use framefan::{ClusterState, Figures, HealthState, NodeState, Spread, Stats};
use framefan_show::{StreamState, StreamStatus};
use prometheus_client::{
    encoding::prometheus_text,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};
use std::{
    collections::HashSet,
    sync::{Arc, atomic::AtomicU64},
};

/// A name after `framefan_`, and its help. Those that end in `_total` are counters.
type Metric = (&'static str, &'static str);
type Labels = Vec<(&'static str, String)>;
type Reading<T> = fn(&T) -> f64;

const FOR_EACH_OUTPUT: [(Metric, Reading<Figures>); 7] = [
    (("output_fps", "New pictures a second in the latest 200 ms."), |figures| figures.fps_now),
    (("output_fps_mean", "New pictures a second since the warm-up."), |figures| figures.fps_mean),
    (("output_fps_p10", "The rate that nine samples in ten reached."), |figures| figures.fps_p10),
    (("output_stall_ratio", "The share of samples with no new picture for 0.5 s."), |figures| figures.stall_share),
    (("output_interval_p99_seconds", "The 99th percentile between pictures."), |figures| p99(figures.interval_ms)),
    (("output_pictures_total", "New pictures displayed."), |figures| figures.pictures as f64),
    (("output_skips_total", "Pictures that were due and never displayed."), |figures| figures.skips as f64),
];

const FOR_EACH_NODE: [(Metric, Reading<NodeState>); 6] = [
    (("node_up", "1 if it has been heard from in the last 5 s."), |node| node.is_up.into()),
    (("node_fps", "New pictures a second on its slowest output."), |node| node.fps),
    (("node_clock_offset_seconds", "How far its clock is ahead of the cluster's."), |node| node.offset),
    (("node_clock_uncertainty_seconds", "By how much that may be wrong."), |node| node.uncertainty),
    (("node_late_commands_total", "Commands that reached it after their time."), |node| node.late_commands as f64),
    (("node_errors", "Problems that it has now."), |node| node.errors.len() as f64),
];

struct Exposition(Registry);

pub(super) async fn serve(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let state = site.engine.state();
    let traffic = &site.traffic;
    let mut text = Exposition::new();
    text.single(("healthy", "1 unless something is failing."), state.health.failure().is_none().into());
    let entries = state
        .health
        .entries
        .iter()
        .map(|entry| (labels(&[("subject", &entry.subject.to_string()), ("name", &entry.name)]), entry));
    let level = |state| match state {
        HealthState::Ok => 0.0,
        HealthState::Warning => 1.0,
        _ => 2.0,
    };
    text.family(
        ("health_state", "0 if it is well, 1 for a warning and 2 if it is failing."),
        entries.clone().map(|(labels, entry)| (labels, level(entry.state))),
    );
    text.family(
        ("health_since_seconds", "When it came into that state, since 1970."),
        entries.map(|(labels, entry)| (labels, entry.since)),
    );
    text.single(
        ("cues_waiting", "Cues that wait."),
        state.timeline.as_ref().map_or(0, |timeline| timeline.waiting.len()) as f64,
    );
    text.single(("frozen", "1 while all outputs hold their picture."), state.frozen.into());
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
    text.stats(&site.engine.stats());
    state.cluster.iter().for_each(|cluster| text.cluster(cluster));
    text.streams(&framefan_show::streams());
    text.single(("stream_sizes", "Distinct sizes and formats now streamed."), site.audience.encoders.count() as f64);
    for (family, counter) in [
        (("stream_frames_encoded_total", "Frames made ready for pages."), &traffic.frames_encoded),
        (("stream_frames_sent_total", "Frames sent to pages."), &traffic.frames_sent),
        (("http_refused_total", "Requests and connections refused."), &traffic.http_refused),
        (("osc_accepted_total", "OSC messages carried out or scheduled."), &traffic.osc_accepted),
        (("osc_refused_total", "OSC messages and packets refused."), &traffic.osc_refused),
    ] {
        text.single(family, counter.total());
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text.finish())
}

impl Exposition {
    fn new() -> Self {
        Self(Registry::with_prefix("framefan"))
    }

    fn finish(self) -> String {
        let mut text = String::new();
        prometheus_text::encode(&mut text, &self.0).ok();
        text
    }

    fn stats(&mut self, stats: &Stats) {
        self.single(("frames_rendered_total", "Pictures made."), stats.frames_rendered as f64);
        self.single(("render_p99_seconds", "The 99th percentile of making a picture."), p99(stats.render_ms));
        let ticks = stats.smoothing.iter().flat_map(|smoothing| {
            [("main", smoothing.main), ("generated", smoothing.generated), ("repeated", smoothing.repeated)]
        });
        let ticks = ticks.map(|(kind, count)| (labels(&[("kind", kind)]), count as f64));
        self.family(("smoothing_ticks_total", "Ticks, by the frame that they got."), ticks);

        let names = unique(stats.outputs.iter().map(|output| &output.name));
        let outputs: Vec<_> =
            names.zip(&stats.outputs).map(|(name, output)| (labels(&[("output", &name)]), &output.figures)).collect();
        for (family, read) in FOR_EACH_OUTPUT {
            self.family(family, outputs.iter().map(|(labels, figures)| (labels.clone(), read(figures))));
        }
    }

    fn cluster(&mut self, cluster: &ClusterState) {
        self.single(
            ("cluster_connected", "1 while this node hears the cluster's server."),
            cluster.is_connected.into(),
        );
        let others = cluster.nodes.iter().filter(|node| node.name != cluster.node.name);
        let nodes: Vec<_> = [&cluster.node].into_iter().chain(others).collect();
        for (family, read) in FOR_EACH_NODE {
            self.family(family, nodes.iter().map(|node| (labels(&[("node", &node.name)]), read(node))));
        }
        let info = |node: &&NodeState| {
            let [show, version, clip] =
                [&node.show, &node.version, &node.clip].map(|text| text.as_deref().unwrap_or_default());
            (labels(&[("node", &node.name), ("show", show), ("version", version), ("clip", clip)]), 1.0)
        };
        self.family(("node_info", "A node's show, its version and its clip."), nodes.iter().map(info));
    }

    fn streams(&mut self, streams: &[StreamStatus]) {
        let named = unique(streams.iter().map(|stream| &stream.name)).zip(streams);
        let states = named.flat_map(|(name, stream)| {
            StreamState::ALL.iter().map(move |&state| {
                (labels(&[("stream", &name), ("state", &state.to_string())]), (stream.state == state).into())
            })
        });
        self.family(("live_stream_state", "1 for the state that a live stream is in."), states);
    }

    fn single(&mut self, metric: Metric, value: f64) {
        self.family(metric, [(Labels::new(), value)]);
    }

    /// The library puts back the suffix and the full stop.
    fn family(&mut self, (name, help): Metric, series: impl IntoIterator<Item = (Labels, f64)>) {
        let help = help.trim_end_matches('.');
        if let Some(name) = name.strip_suffix("_total") {
            let family = Family::<Labels, Counter>::default();
            series.into_iter().for_each(|(labels, value)| _ = family.get_or_create(&labels).inc_by(value as u64));
            self.0.register(name, help, family);
        } else {
            let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
            series.into_iter().for_each(|(labels, value)| _ = family.get_or_create(&labels).set(value));
            self.0.register(name, help, family);
        }
    }
}

/// Two series with the same labels would fail the whole scrape.
fn unique<'a>(names: impl Iterator<Item = &'a String>) -> impl Iterator<Item = String> {
    let mut taken = HashSet::new();
    names.filter_map(move |name| {
        [name.clone()]
            .into_iter()
            .chain((2..).map(|copy| format!("{name} ({copy})")))
            .find(|candidate| taken.insert(candidate.clone()))
    })
}

fn p99(milliseconds: Spread) -> f64 {
    milliseconds.p99 / 1000.0
}

fn labels(pairs: &[(&'static str, &str)]) -> Labels {
    pairs.iter().map(|&(name, value)| (name, value.replace(|c: char| c.is_control() && c != '\n', " "))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn any_name_stays_one_quoted_value(name in r#"[a"\\\n{},= 幕]{0,12}"#) {
            // JSON has the same three escapes.
            let mut text = Exposition::new();
            text.family(("clip", "A clip."), [(labels(&[("name", &name)]), 1.0)]);
            let text = text.finish();
            let written = text.lines().find_map(|line| line.strip_prefix("framefan_clip{name=")?.rsplit_once('}')).unwrap().0;
            prop_assert_eq!(serde_json::from_str::<String>(written).unwrap(), name);
        }
    }

    #[test]
    fn outputs_of_one_name_get_series_of_their_own() {
        let stats = serde_json::json!({ "outputs": [{ "name": "a", "skips": 1 }, { "name": "a", "skips": 2 }] });
        let mut text = Exposition::new();
        text.stats(&serde_json::from_value(stats).unwrap());
        let text = text.finish();
        for series in [r#"{output="a"} 1"#, r#"{output="a (2)"} 2"#] {
            assert!(text.contains(&format!("framefan_output_skips_total{series}")), "{text}");
        }
    }
}
