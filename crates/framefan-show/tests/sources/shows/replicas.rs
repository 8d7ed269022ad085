//! Machines of a cluster, in virtual time: whatever their rates and delays, they come to the same state.

use framefan::{
    AnySource, Rate,
    replica::{Entry, Progress, Run, Snapshot},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use std::{path::Path, time::Duration};

const START: Duration = Duration::from_secs(1_800_000_000);
const SHOW: &str = r#"
version = 2
canvas = "16x16"
state = { level = 0.0, title = "none" }
clips.a = { source = "color:#ff0000", duration = 1.3 }
clips.b = { source = "color:#00ff00", duration = 0.7, keep = true }
clips.c = { duration = 1000, layers = [{ name = "box", source = "color:#0000ff", keyframes = [{ at = 0, rotate = 0 }, { at = 99, rotate = 99 }] }] }
links = [
  { from = "a", to = "b", fade = 0.2 },
  { from = "b", to = "c", when = "level > 0.5 || ended" },
  { from = "*", to = "a", cue = "again", fade = 0.3 },
]
cues = [
  { name = "1", clip = "a", follow = 0.9 },
  { name = "2", clip = "c", wait = 0.4, state = { title = "two" } },
  { name = "3", clip = "b", follow = "end" },
  { name = "4", state = { level = 1 } },
]
"#;

struct Machine {
    run: Run,
    source: AnySource,
    now: Duration,
    snapshots: Vec<Snapshot>,
}

impl Machine {
    fn new(folder: &Path) -> Self {
        Self::of(folder, SHOW)
    }

    fn of(folder: &Path, text: &str) -> Self {
        std::fs::write(folder.join("show.toml"), text).unwrap();
        let source = framefan_show::timeline::Show::load(folder.join("show.toml")).unwrap().play().unwrap();
        Self {
            run: Run::new(START, Rate::DEFAULT, Default::default(), false),
            source,
            now: START,
            snapshots: Vec::new(),
        }
    }

    /// Each entry reaches it `delay` after its time, or with none just before.
    fn play(&mut self, entries: &[Entry], (tick, delay): (Duration, Duration), until: Duration) {
        let mut entries = entries.iter().peekable();
        while self.now < until {
            self.now += tick;
            while let Some(entry) = entries.next_if(|entry| entry.at + delay <= self.now) {
                self.run.push(entry.clone(), Default::default());
            }
            let mut progress = Progress::default();
            let mut step = self.run.advance(self.now, &mut self.source, &mut progress);
            self.source.advance(&mut step).unwrap();
            self.snapshots.extend(progress.snapshot);
        }
    }
}

fn command() -> impl Strategy<Value = Value> {
    let plain = prop::sample::select(vec![
        json!({ "command": "next" }),
        json!({ "command": "next" }),
        json!({ "command": "previous" }),
        json!({ "command": "cancel" }),
        json!({ "command": "cue", "name": "again" }),
        json!({ "command": "go", "name": "b", "fade": 0.5 }),
        json!({ "command": "seek", "value": 0.25 }),
        json!({ "command": "standby", "name": "3" }),
        json!({ "command": "set", "name": "title", "value": "typed" }),
    ]);
    prop_oneof![
        4 => plain,
        1 => any::<bool>().prop_map(|on| json!({ "command": "pause", "value": on })),
        1 => any::<bool>().prop_map(|on| json!({ "command": "blackout", "value": on })),
        1 => (0.5..2.0).prop_map(|rate: f64| json!({ "command": "rate", "value": rate })),
        1 => (0.0..1.0).prop_map(|level: f64| json!({ "command": "set", "name": "level", "value": [level] })),
    ]
}

/// They end with the show running, so that it comes to rest.
fn entries(commands: Vec<(u64, Value)>) -> Vec<Entry> {
    let mut at = START;
    let all = commands.into_iter().chain([(100, json!({ "command": "pause", "value": false }))]);
    let entry = |((gap, command), number)| {
        at += Duration::from_millis(gap);
        Entry { number, at, command: serde_json::from_value(command).unwrap() }
    };
    all.zip(1..).map(entry).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(22), failure_persistence: None, cases: 48, ..Default::default() })]

    #[test]
    fn slow_late_and_restarted_machines_agree(commands in prop::collection::vec((1..900_u64, command()), 1..16), delay in 1..1500_u64) {
        let (folder, entries) = (crate::folder(), entries(commands));
        let end = START + Duration::from_secs((entries.last().unwrap().at - START).as_secs() / 2 * 2 + 12);
        let [mut steady, mut slow, mut late] = [(); 3].map(|()| Machine::new(folder.path()));
        steady.play(&entries, (Duration::from_micros(16_667), Duration::ZERO), end);
        slow.play(&entries, (Duration::from_millis(143), Duration::ZERO), end);
        late.play(&entries, (Duration::from_millis(41), Duration::from_millis(delay)), end);
        let expected = steady.snapshots.last().unwrap();
        prop_assert_eq!(expected.at, end);
        prop_assert_eq!(slow.snapshots.last(), Some(expected));
        prop_assert_eq!(late.snapshots.last(), Some(expected));

        for snapshot in steady.snapshots.iter().take(3) {
            let mut restarted = Machine::new(folder.path());
            restarted.run.adopt(serde_json::from_str(&serde_json::to_string(snapshot).unwrap()).unwrap());
            restarted.now = end - Duration::from_secs(1);
            let after = entries.iter().filter(|entry| entry.number > snapshot.after);
            restarted.play(&Vec::from_iter(after.cloned()), (Duration::from_millis(50), Duration::ZERO), end);
            prop_assert_eq!(restarted.snapshots.last(), Some(expected));
        }
    }
}

#[test]
fn a_snapshot_of_version_1_is_read_whole() {
    let text = r#"{
      "at": {"secs": 1800000010, "nanos": 0}, "after": 64,
      "waiting": [{"number": 64, "at": {"secs": 1800000009, "nanos": 0}, "command": {"command": "set", "name": "title", "value": "timed", "at": 1800000011}}],
      "moment": {
        "time": {"secs": 8, "nanos": 0}, "since": {"secs": 1800000010, "nanos": 0},
        "switches": [{"command": "rate", "value": 2}],
        "glides": [{"name": "level", "from": [0], "to": [0.4], "is_whole": false, "start": {"secs": 8, "nanos": 0}, "span": {"secs": 8, "nanos": 0}, "easing": "linear"}],
        "source": {
          "position": {"clip": "c", "entered": 5000, "at": 250, "hold": null, "carried": [], "kept": {},
                       "state": {"level": {"value": [0], "text": null, "is_set": true}}},
          "cues": {"current": 1, "standby": 2, "waiting": null, "followed_from": null, "followed_clip": null, "left": {}, "pressed": null},
          "due": null, "inner": null
        }
      }
    }"#;
    let folder = crate::folder();
    let mut machine = Machine::new(folder.path());
    machine.run.adopt(serde_json::from_str(text).unwrap());
    machine.now = START + Duration::from_secs(10);
    machine.play(&[], (Duration::from_millis(100), Duration::ZERO), START + Duration::from_secs(12));
    let (timeline, values) = (machine.source.timeline().unwrap(), machine.source.parameters());
    assert_eq!((&*timeline.clip, timeline.clip_time, timeline.standby.as_deref()), ("c", 7.25, Some("3")));
    assert_eq!((&values[0].value[..], values[1].text.as_deref()), (&[0.2][..], Some("timed")));
}

#[test]
fn a_machine_that_was_off_enters_a_scheduled_clip_as_of_its_time() {
    let (folder, zoned) = (
        crate::folder(),
        jiff::Timestamp::from_second(START.as_secs() as i64 + 600).unwrap().to_zoned(jiff::tz::TimeZone::system()),
    );
    let hours =
        [zoned.clone(), zoned + jiff::SignedDuration::from_hours(3)].map(|time| time.strftime("%H:%M").to_string());
    let text = format!(
        "version = 2\nclips.a.source = 'color:#000000'\nclips.b = {{ source = 'color:#ffffff', schedule = '{}' }}",
        hours.join("-")
    );
    let mut machine = Machine::of(folder.path(), &text);
    machine.play(&[], (Duration::from_secs(5000), Duration::ZERO), START + Duration::from_secs(5000));
    let step = machine.run.advance(machine.now, &mut machine.source, &mut Progress::default());
    machine.source.advance(&mut step.offline()).unwrap();
    assert_eq!(
        machine.source.timeline().map(|timeline| (timeline.clip, timeline.entered)),
        Some(("b".to_owned(), 600.0))
    );
}
