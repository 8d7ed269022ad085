use crate::seeded;
use framefan_time::{Conditions, Passage, Sequencer, Visit};
use proptest::prelude::*;

/// Each link holds once its clip's own time has reached a threshold.
#[derive(Clone, Default)]
struct Thresholds {
    after: Vec<u64>,
    is_unknown: bool,
    fired: Vec<(usize, Visit)>,
}

impl Conditions for Thresholds {
    fn holds(&mut self, link: usize, visit: Visit, time: u64) -> Option<bool> {
        (!self.is_unknown || self.after[link] == 0).then(|| time - visit.entered + visit.at >= self.after[link])
    }

    fn fired(&mut self, link: usize, entered: Visit) {
        self.fired.push((link, entered));
    }

    fn fingerprint(&self) -> u64 {
        0
    }
}

fn link(from: usize, to: usize, fade: u64) -> Passage {
    Passage { from: Some(vec![from]), to, fade, hold: fade / 2, ..Passage::default() }
}

fn start(links: &[(Passage, u64)]) -> (Sequencer, Thresholds) {
    let (links, after) = links.iter().cloned().unzip();
    (Sequencer::new(links, Visit::default(), 0), Thresholds { after, ..Thresholds::default() })
}

fn any_links(cues: bool) -> impl Strategy<Value = Vec<(Passage, u64)>> {
    let times = (0..900u64, 0..600u64, 0..300u64, 0..3000u64);
    let one = (prop::option::weighted(0.8, 0..4usize), 0..4usize, times, prop::option::of(0..2usize)).prop_map(
        move |(from, to, (at, fade, hold, after), cue)| {
            (Passage { from: from.map(|from| vec![from]), to, at, fade, hold, cue: cue.filter(|_| cues) }, after)
        },
    );
    prop::collection::vec(one, 1..8)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_link_fires_in_a_transition_or_its_hold(
        links in any_links(true),
        steps in prop::collection::vec((1..400u64, prop::option::weighted(0.2, 0..2usize)), 1..100),
    ) {
        let (mut sequencer, mut world) = start(&links);
        let mut now = 0;
        for (step, cue) in steps {
            now += step;
            cue.map(|cue| sequencer.cue(cue, now));
            prop_assert!(sequencer.advance(now, &mut world));
            prop_assert!(sequencer.current().entered <= now);
        }
        for pair in world.fired.windows(2) {
            let earlier = &links[pair[0].0].0;
            let later = &links[pair[1].0].0;
            prop_assert!(pair[1].1.entered >= pair[0].1.entered + earlier.fade + earlier.hold);
            prop_assert!(later.leaves(earlier.to));
        }
    }

    #[test]
    fn it_does_what_looking_at_every_millisecond_would(links in any_links(false), period in 1..700usize) {
        let (mut sequencer, mut world) = start(&links);
        for now in (0..8000).step_by(period).chain([8000]) {
            sequencer.advance(now, &mut world);
        }
        let mut visit = Visit::default();
        let mut free_at = 0;
        let mut expected = Vec::new();
        for now in 1..=8000 {
            let holds = |(link, after): &(Passage, u64)| link.leaves(visit.clip) && now - visit.entered + visit.at >= *after;
            if let Some(first) = links.iter().position(holds).filter(|_| now >= free_at) {
                let Passage { to, at, fade, hold, .. } = links[first].0;
                visit = Visit { clip: to, entered: now, at };
                free_at = now + fade + hold;
                expected.push((first, visit));
            }
        }
        prop_assert_eq!(world.fired, expected);
    }

    #[test]
    fn a_late_starter_is_where_the_others_are(links in any_links(false), late in 0..300_000u64) {
        let (mut early, mut world) = start(&links);
        let (mut joiner, mut its_world) = start(&links);
        for now in (0..late).step_by(997).chain([late]) {
            early.advance(now, &mut world);
        }
        while !joiner.advance(late, &mut its_world) {}
        prop_assert_eq!((joiner.current(), joiner.transition()), (early.current(), early.transition()));
    }
}

#[test]
fn a_year_of_a_loop_is_skipped_not_played() {
    let (mut sequencer, mut world) = start(&[(link(0, 1, 500), 3000), (link(1, 0, 500), 7000)]);
    let year = 365 * 86_400_000;
    assert!(sequencer.advance(year + 3200, &mut world));
    assert_eq!(sequencer.current(), Visit { clip: 1, entered: year + 3000, at: 0 });
    assert_eq!(sequencer.transition(), Some((0, Visit { clip: 0, entered: year, at: 0 })));
    assert!(world.fired.len() < 20);
}

#[test]
fn a_cue_in_a_transition_is_kept_until_the_hold_ends() {
    let (mut sequencer, mut world) = start(&[(link(0, 1, 400), 1000), (Passage { cue: Some(0), ..link(1, 2, 0) }, 0)]);
    sequencer.advance(1100, &mut world);
    sequencer.cue(0, 1100);
    sequencer.advance(1599, &mut world);
    assert_eq!(sequencer.current().clip, 1);
    sequencer.advance(1616, &mut world);
    assert_eq!(sequencer.current(), Visit { clip: 2, entered: 1600, at: 0 });
}

#[test]
fn a_cue_that_no_link_takes_is_forgotten() {
    let (mut sequencer, mut world) = start(&[(link(0, 1, 0), 1000), (Passage { cue: Some(0), ..link(1, 2, 0) }, 0)]);
    sequencer.cue(0, 500);
    sequencer.advance(5000, &mut world);
    assert_eq!(sequencer.current().clip, 1);
}

#[test]
fn an_unknown_length_holds_the_timeline_but_not_a_cue() {
    let (mut sequencer, mut world) = start(&[(link(0, 1, 0), 1000), (Passage { cue: Some(0), ..link(0, 2, 0) }, 0)]);
    world.is_unknown = true;
    assert!(!sequencer.advance(2000, &mut world));
    let mut cued = sequencer.clone();
    let mut its_world = world.clone();
    cued.cue(0, 2000);
    cued.advance(2000, &mut its_world);
    assert_eq!(cued.current().clip, 2);

    world.is_unknown = false;
    sequencer.advance(2016, &mut world);
    assert_eq!(sequencer.current(), Visit { clip: 1, entered: 1000, at: 0 });
}
