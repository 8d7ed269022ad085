//! A link's `when`: an expression of Rhai, with operators and nothing else.

use crate::base::WEEKDAYS;
use framefan::{Parameter, ParameterKind};
use jiff::civil::DateTime;
use rhai::{AST, ASTNode, Dynamic, Engine, Expr, Scope};
use std::{collections::BTreeSet, sync::LazyLock};

const LONGEST: usize = 1000;
/// Stands for a dot in a name, which Rhai does not take.
const DOT: &str = "_0dot0_";

const CALENDAR: [&str; 5] = ["clock", "date", "weekday", "hour", "minute"];
pub(super) const BUILT_IN: [&str; 8] = ["time", "ended", "remaining", "clock", "date", "weekday", "hour", "minute"];

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new_raw();
    engine.set_max_expr_depths(128).set_max_operations(10_000).set_max_string_size(4 * Parameter::LONGEST_TEXT);
    engine.register_fn("-", |number: f64| -number).register_fn("-", i64::saturating_neg);
    engine
});

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub tree: AST,
    pub names: BTreeSet<String>,
}

/// What a condition reads. Times are in milliseconds.
pub(super) struct Facts<'a> {
    pub time: u64,
    /// `None` for a clip with no end.
    pub length: Option<u64>,
    pub calendar: &'a dyn Fn() -> DateTime,
    pub state: &'a [Parameter],
}

impl Condition {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("it is past the limit of {LONGEST} characters"));
        }
        let tree = ENGINE.compile_expression(as_rhai(text)).map_err(|error| match error.err_type() {
            rhai::ParseErrorType::ExprTooDeep => {
                "it is past the limit of about 60 operators or brackets within each other".to_owned()
            }
            other => other.to_string().replace(DOT, "."),
        })?;
        let mut names = BTreeSet::new();
        let mut fault = None;
        tree.walk(&mut |path| {
            match path.last() {
                Some(ASTNode::Expr(Expr::FnCall(call, _))) if !call.is_operator_call() => {
                    fault =
                        Some(format!("there are no functions, so '{}' cannot be called", call.name.replace(DOT, ".")));
                }
                Some(ASTNode::Expr(expression)) => names.extend(variable(expression)),
                _ => {}
            }
            true
        });
        fault.map_or(Ok(Self { tree, names }), Err)
    }

    pub(super) fn state_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| !BUILT_IN.contains(name))
    }

    pub(super) fn needs_length(&self) -> bool {
        self.names.contains("ended") || self.names.contains("remaining")
    }

    /// Finds what would make it silently false for a clip with this `state`.
    pub(super) fn check(&self, state: &[Parameter]) -> Result<(), String> {
        let facts = Facts { time: 1000, length: Some(2000), calendar: &|| crate::base::OFFLINE_DATE, state };
        if let Some(name) = self.state_names().find(|name| facts.value(name).is_none()) {
            return Err(format!("'{name}' has several components, and a condition takes single values"));
        }
        let mut fault = None;
        self.tree.walk(&mut |path| {
            let call = match path.last() {
                Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(rhai::Stmt::FnCall(call, _))) => call,
                _ => return true,
            };
            if let ("==" | "!=" | "<" | "<=" | ">" | ">=", [left, right]) = (call.name.as_str(), &call.args[..]) {
                fault = misfit(&call.name, left, right, &facts).or_else(|| misfit(&call.name, right, left, &facts));
            }
            fault.is_none()
        });
        fault.map_or_else(|| self.evaluate(&facts).map(drop), Err)
    }

    pub(super) fn evaluate(&self, facts: &Facts<'_>) -> Result<bool, String> {
        self.evaluate_with(|name| facts.value(name))
    }

    pub(super) fn evaluate_with(&self, value: impl Fn(&str) -> Option<Dynamic>) -> Result<bool, String> {
        let mut scope = Scope::new();
        for name in &self.names {
            scope.push_constant_dynamic(name.replace('.', DOT), value(name).unwrap_or_default());
        }
        let value = ENGINE.eval_ast_with_scope::<Dynamic>(&mut scope, &self.tree);
        let value = value.map_err(|mut error| match *error.clear_position() {
            rhai::EvalAltResult::ErrorFunctionNotFound(..) | rhai::EvalAltResult::ErrorMismatchDataType(..) => {
                "it mixes numbers, text and truth; compare first, as in time >= 3 && !(level > 1)".to_owned()
            }
            _ => error.to_string(),
        })?;
        value.as_bool().map_err(|_| "it must be true or false, as in time >= 3".to_owned())
    }
}

impl Facts<'_> {
    fn value(&self, name: &str) -> Option<Dynamic> {
        let now = CALENDAR.contains(&name).then(self.calendar).unwrap_or_default();
        let seconds = |milliseconds: u64| milliseconds as f64 / 1000.0;
        Some(match name {
            "time" => seconds(self.time).into(),
            "ended" => self.length.is_some_and(|length| self.time >= length).into(),
            // Rhai compares with a relative tolerance, which infinity would defeat.
            "remaining" => seconds(self.length.unwrap_or(u64::MAX).saturating_sub(self.time)).into(),
            "clock" => now.strftime("%H:%M:%S").to_string().into(),
            "date" => now.date().to_string().into(),
            "weekday" => WEEKDAYS[now.weekday().to_monday_zero_offset() as usize].into(),
            "hour" => f64::from(now.hour()).into(),
            "minute" => f64::from(now.minute()).into(),
            _ => {
                let known = self.state.iter().find(|known| known.name == name)?;
                match (known.kind, &known.value[..]) {
                    (ParameterKind::Text, _) => known.text.clone()?.into(),
                    (ParameterKind::Toggle, &[value]) => (value != 0.0).into(),
                    (_, &[value]) => value.into(),
                    _ => return None,
                }
            }
        })
    }
}

/// Text in single quotes needs no escapes in TOML, people write `and`, `or` and `not`, and a layer's state has a dot.
fn as_rhai(text: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    let translate = |piece: &str| {
        let word = piece.trim_end_matches(|letter| !is_in_word(letter));
        let symbol =
            [("and", "&&"), ("or", "||"), ("not", "!")].into_iter().find(|(known, _)| word.eq_ignore_ascii_case(known));
        let dot = if word.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') { DOT } else { "." };
        format!("{}{}", symbol.map_or(word, |(_, symbol)| symbol).replace('.', dot), &piece[word.len()..])
    };
    let mut translated = String::new();
    let mut rest = text;
    loop {
        let (code, quoted) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        translated.extend(code.split_inclusive(|letter| !is_in_word(letter)).map(translate));
        let Some((quote, after)) = quoted.split_at_checked(1) else { return translated };
        let Some((inner, after)) = after.split_once(quote) else { return format!("{translated}\"{after}") };
        translated += &format!("\"{}\"", inner.replace('\\', "\\\\").replace('"', "\\\""));
        rest = after;
    }
}

pub(super) fn variable(expression: &Expr) -> Option<String> {
    if let Expr::Variable(variable, ..) = expression { Some(variable.1.replace(DOT, ".")) } else { None }
}

/// Why comparing the variable `left` with `right` cannot do what its author means.
fn misfit(operator: &str, left: &Expr, right: &Expr, facts: &Facts<'_>) -> Option<String> {
    let name = &*variable(left)?;
    let constant = right.get_literal_value(None);
    let own = facts.value(name)?;
    let other = constant.clone().or_else(|| facts.value(&variable(right)?))?;
    let text = constant.and_then(|constant| constant.into_string().ok());
    let is_written = |is_good: fn(&str) -> bool| text.as_deref().is_none_or(is_good) && other.is_string();
    let is_equality = matches!(operator, "==" | "!=");
    let advice = match name {
        "time" | "remaining" | "clock" if is_equality => "passes by, so use >= or <= with it",
        "clock"
            if !is_written(|text| {
                text == "24:00" || (text.find(':') == Some(2) && text.parse::<jiff::civil::Time>().is_ok())
            }) =>
        {
            "is compared with a time of day in quotes, with two digits for the hour: '08:30'"
        }
        "date" if !is_written(|text| text.parse::<jiff::civil::Date>().is_ok_and(|date| date.to_string() == text)) => {
            "is compared with a date in quotes: '2027-03-01'"
        }
        "weekday" if !is_equality || !is_written(|text| WEEKDAYS.contains(&text)) => {
            "is compared by == or != with 'mon', 'tue', 'wed', 'thu', 'fri', 'sat' or 'sun'"
        }
        _ if own.is_string() && !other.is_string() => "is text, and is compared with text in quotes",
        _ if own.is_bool() && !other.is_bool() => "is true or false",
        _ if own.is_float() && !(other.is_float() || other.is_int()) => "is a number",
        _ => return None,
    };
    Some(format!("'{name}' {advice}"))
}
