use super::files::Place;
use std::rc::Rc;

const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub text: Rc<str>,
    /// `None` if we wrote it.
    pub(super) place: Option<Place>,
    pub starts_line: bool,
    pub follows_space: bool,
}

impl Token {
    pub(crate) fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub(crate) fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    pub(crate) fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// How it changes the depth of brackets of any kind.
    pub(crate) fn nesting(&self) -> i32 {
        i32::from(self.is_any(&["(", "[", "{"])) - i32::from(self.is_any(&[")", "]", "}"]))
    }

    pub(crate) fn renamed(&self, text: &str) -> Self {
        Self { text: text.into(), ..self.clone() }
    }
}

pub(crate) fn generated(text: &str) -> Vec<Token> {
    lex(text, None)
}

/// A character that GLSL does not know is a token too, and an error only if it is compiled.
pub(crate) fn lex(text: &str, file: Option<usize>) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text;
    let mut starts_line = true;
    let mut follows_space = false;
    while let Some(first) = rest.chars().next() {
        let skipped = match first {
            '\\' if rest[1..].starts_with('\n') => 2,
            '/' if rest.starts_with("//") => {
                rest.match_indices('\n').map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len())
            }
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |at| at + 4),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => 0,
        };
        if skipped > 0 {
            rest = &rest[skipped..];
            starts_line = starts_line || first == '\n';
            follows_space = true;
            continue;
        }
        let is_number = rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
        let continues = |&(at, c): &(usize, char)| {
            let in_exponent = || "+-".contains(c) && rest[..at].ends_with(['e', 'E']) && !rest.starts_with("0x");
            c.is_ascii_alphanumeric() || c == '_' || (is_number && (c == '.' || in_exponent()))
        };
        let length = match rest.char_indices().take_while(continues).count() {
            0 => OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator))
                .map_or(first.len_utf8(), |operator| operator.len()),
            length => length,
        };
        let place = file.map(|file| Place { file, offset: text.len() - rest.len() });
        tokens.push(Token { text: rest[..length].into(), place, starts_line, follows_space });
        rest = &rest[length..];
        starts_line = false;
        follows_space = false;
    }
    tokens
}

/// Splits at the commas outside brackets.
pub(crate) fn split_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(",")
    })
}

/// The index of the first token that is outside brackets and `stops`, or that closes an outer one.
pub(crate) fn extent<'a>(
    tokens: impl Iterator<Item = &'a Token>,
    direction: i32,
    stops: impl Fn(&Token) -> bool,
) -> usize {
    let mut depth = 0;
    let goes_on = |token: &&Token| {
        let stopped = depth == 0 && stops(token);
        depth += direction * token.nesting();
        !stopped && depth >= 0
    };
    tokens.take_while(goes_on).count()
}
