//! Where the parts of an expression begin and end, and what its names were declared as.

use super::mend::ASSIGNMENTS;
use crate::shader::{
    arithmetic::LEVELS,
    lex::{Token, extent, generated, split_commas},
};
use std::{collections::HashSet, rc::Rc};

const KEYWORDS: [&str; 7] = ["return", "else", "do", "case", "if", "for", "while"];
/// An operand of more tokens is not written twice, since each level of brackets could double it.
pub(super) const LONGEST_REPEATED: usize = 200;
/// Tighter than any operator with two operands.
pub(super) const UNARY: usize = LEVELS.len() + 1;

/// Fills each `@` of `pattern` with the next of `parts`. What it adds has the place of `at`.
pub(super) fn filled(at: &Token, pattern: &str, parts: &[&[Token]]) -> Vec<Token> {
    let mut parts = parts.iter();
    let fill = |token: Token| {
        if token.is("@") {
            parts.next().map_or(Vec::new(), |part| part.to_vec())
        } else {
            vec![at.renamed(&token.text)]
        }
    };
    generated(pattern).into_iter().flat_map(fill).collect()
}

pub(super) fn ends_value(token: &Token) -> bool {
    let is_word = token.text.contains(|c: char| c.is_ascii_alphanumeric() || c == '_');
    token.is_any(&[")", "]", "++", "--"]) || (is_word && !token.is_any(&KEYWORDS))
}

/// How tightly the token at `index` binds, if it stands between two operands or two expressions.
pub(super) fn binding(tokens: &[Token], index: usize) -> Option<usize> {
    let token = &tokens[index];
    if token.is_any(&[",", ";", "?", ":", "^^", "{", "}"]) || token.is_any(&ASSIGNMENTS) || token.is_any(&KEYWORDS) {
        return Some(0);
    }
    LEVELS
        .iter()
        .position(|level| token.is_any(level))
        .filter(|_| index > 0 && ends_value(&tokens[index - 1]))
        .map(|level| level + 1)
}

/// Takes the left operand of an operator of `level` off the end of `before`.
pub(super) fn take_left(before: &mut Vec<Token>, level: usize) -> Vec<Token> {
    let length = reach(before, (0..before.len()).rev(), -1, level);
    before.split_off(before.len() - length)
}

/// Takes the right operand of an operator of `level` off the start of `after`.
pub(super) fn take_right<'a>(after: &mut &'a [Token], level: usize) -> &'a [Token] {
    let length = reach(after, 0..after.len(), 1, level + 1);
    after.split_off(..length).unwrap_or_default()
}

/// Takes what an assignment stores off the start of `after`.
pub(super) fn take_value<'a>(after: &mut &'a [Token]) -> &'a [Token] {
    after.split_off(..extent(after.iter(), 1, |token| token.is_any(&[",", ";"]))).unwrap_or_default()
}

fn reach(tokens: &[Token], indices: impl Iterator<Item = usize>, direction: i32, level: usize) -> usize {
    let mut depth = 0;
    let goes_on = |&index: &usize| {
        let stops = depth == 0 && binding(tokens, index).is_some_and(|binding| binding < level);
        depth += direction * tokens[index].nesting();
        !stops && depth >= 0
    };
    indices.take_while(goes_on).count()
}

/// Where the variable with its fields and indices begins, with which `tokens` end.
pub(super) fn variable_start(tokens: &[Token]) -> usize {
    let mut end = tokens.len();
    loop {
        end = match &tokens[..end] {
            [rest @ .., last] if last.is("]") => {
                rest.len().saturating_sub(extent(rest.iter().rev(), -1, |_| false) + 1)
            }
            [rest @ .., dot, _] if dot.is(".") => rest.len(),
            _ => return end.saturating_sub(1),
        };
    }
}

/// The variables, fields and functions of these types, in any scope.
pub(super) fn declared(code: &[Token], is_type: impl Fn(&Token) -> bool) -> HashSet<Rc<str>> {
    let lists =
        (1..code.len()).filter(|&index| is_type(&code[index - 1]) && !code[index].is("(")).map(|index| &code[index..]);
    let declarators =
        lists.flat_map(|list| split_commas(&list[..extent(list.iter(), 1, |token| token.is_any(&[";", "{"]))]));
    let names = declarators.filter_map(|declarator| {
        let at = extent(declarator.iter(), 1, Token::is_name);
        // With another name after it, it is the next parameter's type.
        declarator.get(at).filter(|_| !declarator.get(at + 1).is_some_and(Token::is_name))
    });
    names.map(|name| name.text.clone()).collect()
}

/// Whether it has such a token, outside the arguments of calls and indices.
pub(super) fn mentions(expression: &[Token], is_one: impl Fn(&Token) -> bool) -> bool {
    let inner = &expression[expression.iter().take_while(|token| token.is("(")).count()..];
    [expression, inner].iter().any(|tokens| tokens.get(extent(tokens.iter(), 1, &is_one)).is_some_and(&is_one))
}
