//! Edits among cues, in virtual time.

use super::*;
use crate::timeline::{Clip, Link, Show, problems::Problems};
use framefan::{OutcomeState, Pixels};
use proptest::{prelude::*, test_runner::RngSeed};

const PERIOD: Duration = Duration::from_millis(100);

/// One pixel, whose red tells the clip and whose green its time.
struct Lamp(u8);

impl Source for Lamp {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((1, 1)).keeps_state(true)
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        Pixels::from_rgba((1, 1), vec![self.0, step.time().div_duration_f64(PERIOD) as u8, 0, 255]).map(Picture::Pixels)
    }
}

fn show() -> Show {
    let clips = [("a", 0), ("b", 100), ("c", 200)].into_iter();
    let show = clips.fold(Show::new().canvas((1, 1)), |show, (name, red)| {
        show.clip(name, Clip::from_fn(move || Ok(Lamp(red))).state("level", 0.0))
    });
    show.link(Link::new("a", "b").cue("go").fade(0.8))
        .link(Link::new("b", "c").cue("go").fade(0.3))
        .link(Link::new("c", "a").when("time >= 1.25 || level > 0").fade(0.5))
        .link(Link::new("*", "a").cue("home"))
}

struct TestPlayer(Player, u32);

impl TestPlayer {
    fn new(show: &Show) -> Self {
        let player = Player::new(plan(show), None);
        player.view.mixes_on_cpu.store(true, std::sync::atomic::Ordering::Relaxed);
        Self(player, 0)
    }

    fn step(&self) -> Step {
        Step::new(self.1.into(), PERIOD * self.1, PERIOD).offline()
    }

    fn cue(&mut self, name: &str) -> CommandHandle {
        let handle = CommandHandle::default();
        self.0.submit_cue(name, PERIOD * self.1, handle.clone());
        handle
    }

    fn save(&mut self, show: &Show) {
        self.0.take_edit(plan(show), &self.step());
    }

    fn frames(&mut self, count: usize) -> Vec<(Vec<u8>, Timeline)> {
        let frame = |_| {
            let Picture::Pixels(pixels) = self.0.advance(&mut self.step()).unwrap() else { panic!("no picture") };
            self.1 += 1;
            (pixels.to_rgb(), self.0.timeline().unwrap())
        };
        (0..count).map(frame).collect()
    }

    fn pictures(&mut self, count: usize) -> Vec<Vec<u8>> {
        self.frames(count).into_iter().map(|(picture, _)| picture).collect()
    }
}

fn plan(show: &Show) -> Arc<Plan> {
    let mut problems = Problems::default();
    let plan = Plan::new(show, Openers(&[]), &mut problems);
    assert!(problems.0.is_empty(), "{problems:?}");
    Arc::new(plan)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 40, ..Default::default() })]

    /// Some 2,000 saves in all.
    #[test]
    fn saves_that_change_nothing_at_any_moments_among_any_cues_change_no_frame(script in prop::collection::vec((0..12u8, any::<bool>()), 100)) {
        let show = show();
        let [mut quiet, mut saved] = [(); 2].map(|()| TestPlayer::new(&show));
        for (event, saves) in script {
            for player in [&mut quiet, &mut saved] {
                match event {
                    0..=2 => drop(player.cue("go")),
                    3 => drop(player.cue("home")),
                    4 | 5 => player.0.set("level", &[f64::from(event - 4)]),
                    _ => {}
                }
            }
            if saves {
                saved.save(&show);
            }
            prop_assert_eq!(quiet.frames(1), saved.frames(1));
        }
    }
}

#[test]
fn a_fade_and_a_waiting_cue_outlast_an_edit_that_renumbers_and_renames() {
    let before = show();
    let mut after = before.clone();
    let renamed = after.clips.remove("b").unwrap();
    after = after.clip("z", renamed).clip("0", Clip::from_fn(|| Ok(Lamp(1))));
    after.links.reverse();
    after.links[2].from = vec!["z".into()];
    after.links[3] = Link::new("a", "z").cue("go").fade(5.0);
    let [quiet, edited] = [&before, &after].map(|edit| {
        let mut player = TestPlayer::new(&before);
        let [_, second] = [player.cue("go"), player.cue("go")];
        assert_eq!(player.frames(3)[2].1.waiting, ["go"]);
        player.save(edit);
        (player.pictures(20), second.outcome().state)
    });
    assert_eq!((&edited.0, edited.1), (&quiet.0, OutcomeState::Applied));
}

#[test]
fn a_clip_that_is_removed_on_air_plays_until_it_is_left() {
    let before = show();
    let mut after = before.clone();
    after.clips.remove("a");
    after.start = Some("c".into());
    after.links.clear();
    let [quiet, edited] = [&before, &after].map(|edit| {
        let mut player = TestPlayer::new(&before);
        player.frames(2);
        for _ in 0..2 {
            player.save(edit);
        }
        let mut pictures = player.pictures(5);
        player.cue("go");
        pictures.extend(player.pictures(12));
        (pictures, player.0.timeline().unwrap().graph.clips.len())
    });
    assert_eq!(edited, (quiet.0, 2));
}

#[test]
fn a_cue_tells_whether_it_is_applied_waits_or_is_refused_and_why() {
    let mut player = TestPlayer::new(&show());
    let handles: Vec<_> = ["home", "go"].into_iter().chain(["go"; 63]).map(|name| player.cue(name)).collect();
    player.frames(1);
    let told = |index: usize| handles[index].outcome().to_string();
    assert_eq!(
        [0, 1, 2, 64].map(told),
        [
            " is refused: no link with it leaves clip 'a'",
            " is applied",
            " waits: a transition, or the hold after it, has yet to end",
            " is refused: 64 cues are waiting already"
        ]
    );
    player.0.cancel_cues();
    assert_eq!(told(2), " is refused: it was cancelled");
    assert!(player.frames(30).iter().all(|(_, timeline)| timeline.clip == "b" && timeline.waiting.is_empty()));
}
