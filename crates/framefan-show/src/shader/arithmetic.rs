//! The expressions of `#if` and of ISF buffer sizes.

use super::lex::Token;

const DEEPEST: u32 = 100;
/// From the loosest to the tightest.
pub(super) const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(crate) struct Arithmetic<'a> {
    pub rest: &'a [Token],
    /// Whether division truncates.
    pub whole: bool,
    pub variable: &'a dyn Fn(&str) -> Option<f64>,
}

impl Arithmetic<'_> {
    /// `None` if it is malformed, or names something unknown.
    pub(super) fn evaluate(mut self) -> Option<f64> {
        self.binary(0, 0).filter(|_| self.rest.is_empty())
    }

    fn take(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let found = choices.iter().copied().find(|choice| self.rest.first().is_some_and(|token| token.is(choice)))?;
        self.rest = &self.rest[1..];
        Some(found)
    }

    fn binary(&mut self, level: usize, depth: u32) -> Option<f64> {
        let Some(operators) = LEVELS.get(level) else { return self.unary(depth) };
        let mut a = self.binary(level + 1, depth)?;
        while let Some(operator) = self.take(operators) {
            let b = self.binary(level + 1, depth)?;
            let i = a as i64;
            let j = b as i64;
            a = match operator {
                "||" => (a != 0.0 || b != 0.0).into(),
                "&&" => (a != 0.0 && b != 0.0).into(),
                "|" => (i | j) as f64,
                "^" => (i ^ j) as f64,
                "&" => (i & j) as f64,
                "==" => (a == b).into(),
                "!=" => (a != b).into(),
                "<" => (a < b).into(),
                ">" => (a > b).into(),
                "<=" => (a <= b).into(),
                ">=" => (a >= b).into(),
                "<<" => i.wrapping_shl(j as u32) as f64,
                ">>" => i.wrapping_shr(j as u32) as f64,
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" if self.whole => (a / b).trunc(),
                "/" => a / b,
                _ => a % b,
            };
        }
        Some(a)
    }

    fn unary(&mut self, depth: u32) -> Option<f64> {
        let depth = Some(depth + 1).filter(|&depth| depth < DEEPEST)?;
        let token = self.rest.split_off_first()?;
        match &*token.text {
            "-" => self.unary(depth).map(|value| -value),
            "+" | "$" => self.unary(depth),
            "!" => self.unary(depth).map(|value| (value == 0.0).into()),
            "~" => self.unary(depth).map(|value| !(value as i64) as f64),
            "(" => self.binary(0, depth).filter(|_| self.take(&[")"]).is_some()),
            name if token.is_name() && self.take(&["("]).is_some() => {
                let mut arguments = vec![self.binary(0, depth)?];
                while self.take(&[",", ")"])? == "," {
                    arguments.push(self.binary(0, depth)?);
                }
                call(name, &arguments)
            }
            name if token.is_name() => (self.variable)(name),
            number => match number.to_ascii_lowercase().trim_end_matches('u') {
                hex if hex.starts_with("0x") => i64::from_str_radix(&hex[2..], 16).ok().map(|value| value as f64),
                decimal => decimal.parse().ok(),
            },
        }
    }
}

fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("floor", [a]) => a.floor(),
        ("ceil", [a]) => a.ceil(),
        ("round", [a]) => a.round(),
        ("abs", [a]) => a.abs(),
        ("sqrt", [a]) => a.sqrt(),
        ("pow", [a, b]) => a.powf(*b),
        ("mod", [a, b]) => a % b,
        ("min", _) => arguments.iter().copied().reduce(f64::min)?,
        ("max", _) => arguments.iter().copied().reduce(f64::max)?,
        _ => return None,
    })
}
