//! Whether conditions can hold at all. It tries the values around each one that they compare with.

use super::condition::{Condition, variable};
use crate::base::WEEKDAYS;
use jiff::{
    SignedDuration,
    civil::{Date, Time},
};
use rhai::{ASTNode, Dynamic, Expr, Stmt};
use std::collections::BTreeMap;

const MOST_TRIALS: usize = 2000;

/// Whether `holds` can be true while `fails` is false. Where that cannot be told, it can.
pub(super) fn is_possible(holds: Option<&Condition>, fails: Option<&Condition>) -> bool {
    let mut compared = BTreeMap::<String, Vec<Dynamic>>::new();
    if !holds.iter().chain(&fails).all(|condition| note_comparisons(condition, &mut compared)) {
        return true;
    }
    let choices: Vec<_> = compared.iter().map(|(name, constants)| (name, values(name, constants))).collect();
    let trials = choices.iter().fold(1, |trials: usize, (_, values)| trials.saturating_mul(values.len()));
    trials > MOST_TRIALS
        || (0..trials).any(|mut trial: usize| {
            let mut chosen = BTreeMap::<&str, &Dynamic>::new();
            for (name, values) in &choices {
                chosen.insert(name.as_str(), &values[trial % values.len()]);
                trial /= values.len();
            }
            let can_be = |condition: &Condition, truth: bool| {
                condition.evaluate_with(|name| chosen.get(name).map(|&value| value.clone())) != Ok(!truth)
            };
            holds.is_none_or(|condition| can_be(condition, true))
                && fails.is_none_or(|condition| can_be(condition, false))
        })
}

/// Returns false if it does more than compare names with constants.
fn note_comparisons(condition: &Condition, compared: &mut BTreeMap<String, Vec<Dynamic>>) -> bool {
    condition.names.iter().for_each(|name| _ = compared.entry(name.clone()).or_default());
    condition.tree.walk(&mut |path| {
        let Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) = path.last() else {
            return true;
        };
        let ("==" | "!=" | "<" | "<=" | ">" | ">=", [left, right]) = (call.name.as_str(), &call.args[..]) else {
            return call.name == "!";
        };
        let pair = |name, constant: &Expr| variable(name).zip(constant.get_literal_value(None));
        pair(left, right)
            .or_else(|| pair(right, left))
            .map(|(name, constant)| compared.entry(name).or_default().push(constant))
            .is_some()
    })
}

/// One from each stretch that the constants divide the name's values into.
fn values(name: &str, constants: &[Dynamic]) -> Vec<Dynamic> {
    let texts = || constants.iter().map(ToString::to_string);
    let mut numbers: Vec<_> = constants
        .iter()
        .filter_map(|constant| constant.as_float().or(constant.as_int().map(|whole| whole as f64)).ok())
        .collect();
    numbers.sort_by(f64::total_cmp);
    match name {
        "weekday" => WEEKDAYS.map(Dynamic::from).into(),
        "hour" | "minute" => {
            let around = numbers.iter().flat_map(|number| [number.floor(), number.floor() + 1.0]).chain([0.0]);
            around
                .filter(|number| (0.0..if name == "hour" { 24.0 } else { 60.0 }).contains(number))
                .map(Dynamic::from)
                .collect()
        }
        "clock" => {
            let around = texts()
                .filter_map(|text| text.parse::<Time>().ok())
                .flat_map(|time| [time, time.wrapping_add(SignedDuration::from_secs(1))]);
            around.chain([Time::MIN]).map(|time| time.strftime("%H:%M:%S").to_string().into()).collect()
        }
        "date" => {
            let around = texts()
                .filter_map(|text| text.parse::<Date>().ok())
                .flat_map(|date| [date, date.tomorrow().unwrap_or(date)]);
            around.chain([Date::ZERO]).map(|date| date.to_string().into()).collect()
        }
        _ if constants.iter().any(Dynamic::is_string) => {
            texts().flat_map(|text| [format!("{text}\0"), text]).chain([String::new()]).map(Dynamic::from).collect()
        }
        _ if numbers.is_empty() => vec![true.into(), false.into()],
        _ => {
            let between = numbers.array_windows().map(|&[a, b]| a.midpoint(b));
            let all = [f64::from(f32::MIN), 0.0, f64::from(f32::MAX)]
                .into_iter()
                .chain(numbers.iter().copied())
                .chain(between);
            all.filter(|&number| number >= 0.0 || !["time", "remaining"].contains(&name)).map(Dynamic::from).collect()
        }
    }
}
