//! What the figures say, in words.

use super::{
    results::{Case, Run},
    setup::{Kind, Setup},
};
use clap::ValueEnum;
use std::collections::BTreeMap;

/// A difference under this share of the better figure is a tie.
const TIE: f64 = 0.2;

/// A scene's cases with one number of windows, those that ran.
pub(super) type Heat<'a> = Vec<&'a Case>;

pub(super) fn heats(cases: &[Case]) -> BTreeMap<(&str, usize), Heat<'_>> {
    let mut heats = BTreeMap::<_, Heat<'_>>::new();
    for case in cases.iter().filter(|case| !case.runs.is_empty()) {
        heats.entry((case.scene.as_str(), case.windows)).or_default().push(case);
    }
    heats
}

fn is_ahead(a: &Case, b: &Case, figure: fn(&Run) -> f64) -> bool {
    let [ours, theirs] = [a, b].map(|case| case.mean(figure).unwrap_or(0.0));
    ours - theirs >= TIE * ours && ours - theirs > a.spread(figure).max(b.spread(figure))
}

/// Those that no other beats on the mean rate, and of them, none on the worst 10%.
pub(super) fn leaders<'a>(heat: &[&'a Case]) -> Heat<'a> {
    let unbeaten = |cases: &[&'a Case], figure| -> Heat<'a> {
        cases.iter().copied().filter(|case| !cases.iter().any(|other| is_ahead(other, case, figure))).collect()
    };
    unbeaten(&unbeaten(heat, |run| run.fps_mean), |run| run.fps_p10)
}

fn kind(case: &Case) -> Option<Kind> {
    Setup::from_str(&case.setup, false).ok().map(Setup::kind)
}

fn fps(case: &Case) -> f64 {
    case.mean(|run| run.fps_mean).unwrap_or(0.0)
}

/// For each question and scene, the answer at the most windows that it was put at.
pub(super) fn recommend(cases: &[Case]) -> Vec<String> {
    type Entrants = fn(Kind) -> bool;
    let questions: [(&str, Entrants); 4] = [
        ("Architecture", |kind| matches!(kind, Kind::OneProcess | Kind::Shared { .. })),
        ("Between processes", |kind| matches!(kind, Kind::Shared { .. })),
        ("Shell", |kind| !matches!(kind, Kind::Shared { .. } | Kind::Peer)),
        ("Against peers", |kind| matches!(kind, Kind::OneProcess | Kind::Peer)),
    ];
    let heats = heats(cases);
    let mut lines = Vec::new();
    for (question, takes_part) in questions {
        let mut by_scene = BTreeMap::new();
        for (&(scene, windows), heat) in &heats {
            let field: Heat<'_> = heat.iter().copied().filter(|case| kind(case).is_some_and(takes_part)).collect();
            if field.len() > 1 {
                by_scene.insert(scene, format!("{question}, {scene} x{windows}: {}", answer(&field)));
            }
        }
        lines.extend(by_scene.into_values());
    }
    lines
}

fn answer(field: &[&Case]) -> String {
    let mut best = leaders(field);
    let cpu = |case: &Case| case.mean(|run| run.cpu_percent).unwrap_or(0.0);
    // CPU for each picture, so that doing less does not look thrifty.
    best.sort_by(|a, b| (cpu(a) * fps(b)).total_cmp(&(cpu(b) * fps(a))));
    let described = |case: &Case| {
        format!("{} ({:.1} fps, worst 10% {:.0})", case.setup, fps(case), case.mean(|run| run.fps_p10).unwrap_or(0.0))
    };
    let Some((choice, tied)) = best.split_first() else { return String::new() };
    let mut text = format!("use {}.", described(choice));
    if !tied.is_empty() {
        let names: Vec<_> = tied.iter().map(|case| case.setup.as_str()).collect();
        text += &format!(" It ties with {}, and takes the least CPU for a picture.", names.join(", "));
    }
    let beaten = field.iter().filter(|case| best.iter().all(|leader| leader.setup != case.setup));
    if let Some(next) = beaten.max_by(|a, b| fps(a).total_cmp(&fps(b))) {
        text += &format!(" Next is {}.", described(next));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn case(setup: &str, rates: [f64; 2], fps_p10: f64, cpu_percent: f64) -> Case {
        let runs = rates.map(|fps_mean| Run { fps_mean, fps_p10, cpu_percent, ..Run::default() }).to_vec();
        Case { setup: setup.into(), scene: "clock".into(), windows: 20, runs, not_run: None }
    }

    #[test]
    fn small_differences_and_those_within_the_spread_are_ties() {
        let best = case("windows", [60.0; 2], 50.0, 0.0);
        for (rates, worst, is_tie) in
            [([49.0; 2], 45.0, true), ([47.0; 2], 45.0, false), ([30.0, 56.0], 45.0, true), ([60.0; 2], 20.0, false)]
        {
            assert_eq!(leaders(&[&best, &case("shm", rates, worst, 0.0)]).len() == 2, is_tie, "{rates:?}");
        }
    }

    #[test]
    fn the_recommendation_follows_the_data() {
        let cases = [
            case("windows", [55.0; 2], 50.0, 90.0),
            case("shm", [20.0; 2], 5.0, 10.0),
            case("gpu", [60.0; 2], 50.0, 70.0),
        ];
        let lines = recommend(&cases);
        assert_eq!(lines.len(), 2);
        assert!(lines[0].starts_with("Architecture, clock x20: use gpu (60.0 fps"), "{lines:?}");
        assert!(lines[0].contains("ties with windows") && lines[0].contains("Next is shm"), "{lines:?}");
    }
}
