use crate::*;
use framefan_time::{Meter, Tally};

fn show(meter: &mut Meter, content: Rate, frames: std::ops::Range<u64>) {
    for frame in frames {
        meter.shown(content.time_of(frame) + ms(1.0), rate("60").period());
    }
}

#[test]
fn a_freeze_shows_in_every_figure() {
    let mut meter = Meter::new(Duration::ZERO, None);
    show(&mut meter, rate("60"), 0..240);
    show(&mut meter, rate("60"), 360..600);
    let figures = meter.tally(ms(10_000.0)).figures();
    assert_eq!((figures.fps_mean, figures.fps_p10, figures.fps_now), (48.0, 0.0, 60.0));
    assert_eq!((figures.samples, figures.pictures, figures.repeats), (50, 480, 120));
    assert_eq!(figures.stall_share, 8.0 / 50.0);
    assert!((figures.interval_ms.p99 - 16.667).abs() < 0.02);
    assert!((figures.interval_ms.max - 2016.667).abs() < 0.002);
}

#[test]
fn samples_are_capped_at_the_refresh_rate() {
    let mut meter = Meter::new(Duration::ZERO, Some(rate("60")));
    show(&mut meter, rate("240"), 0..240);
    assert_eq!(meter.tally(ms(1000.0)).figures().fps_mean, 60.0);
}

#[test]
fn only_the_sampling_window_counts() {
    let mut meter = Meter::new(Duration::ZERO, None);
    show(&mut meter, rate("5"), 0..10);
    meter.skipped(7);
    meter.restart(ms(2000.0));
    show(&mut meter, rate("60"), 110..180);
    let figures = meter.tally(ms(3100.0)).figures();
    assert_eq!((figures.fps_mean, figures.fps_p10, figures.pictures, figures.skips), (60.0, 60.0, 60, 0));
}

#[test]
fn a_week_without_a_picture_is_counted() {
    let figures = Meter::new(Duration::ZERO, None).tally(Duration::from_secs(604_800)).figures();
    assert_eq!((figures.samples, figures.fps_mean), (3_024_000, 0.0));
    assert!(figures.stall_share > 0.9999);
}

#[test]
fn overall_figures_pool_the_samples_of_all_outputs() {
    let mut overall = Tally::default();
    for hz in [60, 60, 60, 20] {
        let mut meter = Meter::new(Duration::ZERO, None);
        show(&mut meter, Rate::new(hz, 1).unwrap(), 0..hz.into());
        overall.merge(&meter.tally(ms(1000.0)));
    }
    let figures = overall.figures();
    assert_eq!((figures.fps_mean, figures.fps_p10, figures.fps_now), (50.0, 20.0, 50.0));
}

#[test]
fn a_pause_is_no_stall_and_no_late_frame() {
    let mut meter = Meter::new(ms(0.0), None);
    let play = |meter: &mut Meter, from: u32| {
        (0..100).for_each(|frame| meter.shown(ms(f64::from(from + frame * 10)), ms(10.0)))
    };
    play(&mut meter, 0);
    meter.rest(ms(1000.0), true);
    assert_eq!(meter.tally(ms(5000.0)).figures().stall_share, 0.0);
    meter.rest(ms(9000.0), false);
    play(&mut meter, 9000);
    let figures = meter.tally(ms(10_000.0)).figures();
    assert_eq!((figures.fps_p10.round(), figures.stall_share, figures.repeats), (100.0, 0.0, 0));
    assert!(meter.recent_ms().iter().all(|&interval| interval < 11.0));
}
