use crate::*;
use framefan_time::{Cadence, Pacer, Tick, Vblank};
use proptest::prelude::*;

struct Loop {
    pacer: Pacer,
    now: Duration,
}

impl Loop {
    fn new(refresh: Option<&str>, cap: Option<&str>, content: Option<&str>) -> Self {
        let mut pacer = Pacer::new(cap.map(rate), content.map(rate));
        pacer.set_refresh(refresh.map(rate));
        Self { pacer, now: ms(1234.5) }
    }

    /// Runs frames that cost `cost_ms(frame)`, waking up a little late each time. `present_at`
    /// in the result is when each really went out.
    fn run(&mut self, frames: u64, cost_ms: impl Fn(u64) -> f64) -> Vec<Tick> {
        let mut one = |frame| {
            let tick = self.pacer.next_tick(self.now);
            self.pacer.record_cost(ms(cost_ms(frame)));
            self.now = (self.now + ms(cost_ms(frame))).max(tick.present_at) + ms(0.1 * noise(frame));
            Tick { present_at: self.now, ..tick }
        };
        (0..frames).map(&mut one).collect()
    }
}

fn intervals_ms(ticks: &[Tick]) -> Vec<f64> {
    ticks.windows(2).map(|pair| (pair[1].present_at - pair[0].present_at).as_secs_f64() * 1000.0).collect()
}

#[track_caller]
fn assert_even(ticks: &[Tick], period_ms: f64) {
    let intervals = intervals_ms(ticks);
    assert!(intervals.iter().all(|interval| (interval - period_ms).abs() < 0.15), "{intervals:?}");
}

#[test]
fn late_wake_ups_do_not_add_up() {
    let ticks = Loop::new(None, Some("240"), None).run(24_001, |_| 1.0);
    assert!((intervals_ms(&ticks).iter().sum::<f64>() - 100_000.0).abs() < 0.2);
}

#[test]
fn the_refresh_caps_a_higher_fps() {
    assert_even(&Loop::new(Some("60"), Some("240"), None).run(100, |_| 1.0), 16.667);
}

#[test]
fn costs_around_one_refresh_settle_on_two_and_recover() {
    let mut show = Loop::new(Some("60"), None, None);
    assert_even(&show.run(1000, |frame| 14.0 + 6.0 * noise(frame))[30..], 33.333);
    assert_even(&show.run(300, |_| 8.0)[65..], 16.667);
}

#[test]
fn a_lone_spike_does_not_halve_the_rate() {
    let ticks = Loop::new(Some("60"), None, None).run(300, |frame| if frame == 100 { 80.0 } else { 5.0 });
    assert_even(&ticks[102..], 16.667);
}

#[test]
fn without_a_refresh_the_rate_follows_the_cost_steadily() {
    let intervals = intervals_ms(&Loop::new(None, None, None).run(600, |frame| 22.0 + noise(frame))[50..]);
    assert!(intervals.iter().all(|interval| (22.0..24.0).contains(interval)), "{intervals:?}");
}

#[test]
fn without_a_refresh_video_sets_the_tick() {
    assert_even(&Loop::new(None, None, Some("25")).run(100, |_| 1.0), 20.0);
    assert_even(&Loop::new(None, None, Some("25")).run(100, |_| 30.0)[20..], 40.0);
}

#[test]
fn film_under_a_cap_of_its_own_rate_shows_every_frame_in_three_two() {
    let ticks = Loop::new(Some("60"), Some("24"), None).run(2000, |_| 3.0);
    assert!(intervals_ms(&ticks).windows(2).all(|pair| (pair[0] + pair[1] - 83.333).abs() < 0.3));
    let mut film = Cadence::new(rate("24"));
    let frames: Vec<_> = ticks.iter().map(|tick| film.frame_at(tick.time - ticks[0].time, tick.period)).collect();
    assert_eq!(frames, (0..2000).collect::<Vec<_>>());
}

#[test]
fn deadlines_lock_to_a_display_that_runs_off_its_stated_rate() {
    for (stated, real) in [("60", "59.94"), ("59", "59.94"), ("144", "143.9")] {
        let real = rate(real);
        let mut show = Loop::new(Some(stated), None, None);
        for frame in 0..3000 {
            let present_at = show.run(1, |_| 2.0)[0].present_at;
            let vblank = real.time_of(real.frame_at(present_at));
            show.pacer.observe(Vblank { at: vblank + ms(0.2 * noise(frame)) });
            let phase = (present_at - vblank).div_duration_f64(real.period());
            assert!(frame < 200 || (0.08..0.2).contains(&phase), "{stated} Hz, frame {frame}: phase {phase}");
        }
    }
}

/// Each hand-over's phase on a display whose blanks are at multiples of `real`. `report` gives what the
/// window system says at a hand-over, and `flip` when the swapchain got an image back.
fn phases(
    real: &str,
    report: impl Fn(u64, Duration) -> Option<Duration>,
    flip: impl Fn(Duration) -> Option<Duration>,
) -> (Vec<f64>, Vec<Tick>) {
    let real = rate(real);
    let mut show = Loop::new(Some("60"), None, None);
    let mut one = |frame| {
        let tick = show.run(1, |_| 2.0)[0];
        report(frame, tick.present_at).map(|at| show.pacer.observe(Vblank { at }));
        flip(tick.present_at).inspect(|&at| show.pacer.observe_flip(at));
        ((tick.present_at - last_blank(real, tick.present_at)).div_duration_f64(real.period()), tick)
    };
    (0..3000).map(&mut one).unzip()
}

fn last_blank(rate: framefan_time::Rate, now: Duration) -> Duration {
    rate.time_of(rate.frame_at(now))
}

#[test]
fn late_reports_do_not_move_the_deadlines() {
    let lateness = |frame| if noise(frame + 9000) < 0.15 { 7.0 * noise(frame) } else { 0.6 * noise(frame) };
    let (phases, _) = phases("60", |frame, now| Some(last_blank(rate("60"), now) + ms(lateness(frame))), |_| None);
    assert!(phases[200..].iter().all(|phase| (0.11..0.19).contains(phase)), "{phases:?}");
}

#[test]
fn another_monitors_clock_is_not_followed() {
    for other in ["50", "75", "144", "165"] {
        let (_, ticks) = phases("60", |_, now| Some(last_blank(rate(other), now)), |_| None);
        let intervals = intervals_ms(&ticks[200..]);
        assert!(intervals.iter().all(|interval| (interval - 16.667).abs() < 0.15), "{other}: {intervals:?}");
    }
}

#[test]
fn flips_correct_a_clock_that_is_out_of_phase_and_drifts() {
    for offset in [0.0, 1.5, 2.2, 8.3, 13.0] {
        let report = |_, now: Duration| Some(last_blank(rate("60.004"), now - ms(offset)) + ms(offset));
        let (phases, _) = phases("60", report, |now| Some(last_blank(rate("60"), now)));
        assert!(phases[100..].iter().all(|phase| (0.06..0.2).contains(phase)), "{offset}: {phases:?}");
    }
}

#[test]
fn images_that_come_back_whenever_we_present_do_not_drag_the_rate() {
    for delay in [0.5, 4.0, 9.0, 13.0] {
        let report = |_, now| Some(last_blank(rate("60"), now));
        let (phases, ticks) = phases("60", report, |now| Some(now + ms(delay)));
        let lost = (ticks[2999].present_at - ticks[0].present_at).div_duration_f64(rate("60").period()) - 2999.0;
        let astray = phases.iter().filter(|phase| !(0.1..0.16).contains(*phase)).count();
        assert!(lost < 5.0 && astray < 100, "{delay}: {lost} frames lost, {astray} astray");
    }
}

#[test]
fn slow_presenting_starts_sooner_and_gets_a_head_start() {
    let mut show = Loop::new(Some("60"), None, None);
    let period = rate("60").period();
    for (took, phase, head_start) in [(1.0, 0.125, 0.0), (12.0, 0.03, 7.8)] {
        let mut found = 0.0;
        for _ in 0..400 {
            let now = show.run(1, |_| 2.0)[0].present_at;
            show.pacer.record_presenting(ms(took));
            show.pacer.observe(Vblank { at: last_blank(rate("60"), now) });
            found = (now - last_blank(rate("60"), now)).div_duration_f64(period);
        }
        assert!((found - phase).abs() < 0.01 && show.pacer.head_start(period).abs_diff(ms(head_start)) < ms(0.1));
    }
}

#[test]
fn frames_that_nearly_fill_a_refresh_get_back_to_the_full_rate() {
    let mut show = Loop::new(Some("60"), None, None);
    show.run(30, |_| 25.0);
    assert_even(&show.run(200, |frame| 14.8 + 0.5 * noise(frame))[65..], 16.667);
    let ticks = show.run(600, |frame| if frame % 50 < 4 { 18.0 } else { 15.0 });
    assert!(ticks.iter().all(|tick| tick.period == rate("60").period()));
}

#[test]
fn a_long_suspension_is_not_caught_up_in_a_burst() {
    for refresh in [None, Some("60")] {
        let mut show = Loop::new(refresh, None, None);
        show.run(10, |_| 1.0);
        show.now += Duration::from_secs(60);
        assert_even(&show.run(10, |_| 1.0), 16.667);
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn time_never_runs_backwards(
        costs in prop::collection::vec(0.0..120.0, 200),
        refresh in prop::option::of(prop::sample::select(vec!["50", "60", "144"])),
        cap in prop::option::of(prop::sample::select(vec!["1", "24", "59.94", "240"])),
    ) {
        let ticks = Loop::new(refresh, cap, None).run(200, |frame| costs[frame as usize]);
        prop_assert!(ticks.is_sorted_by_key(|tick| tick.time));
        prop_assert!(ticks.iter().all(|tick| tick.time.abs_diff(tick.present_at) < ms(1100.0)));
    }
}
