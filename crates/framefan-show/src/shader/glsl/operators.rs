//! Rewrites the operators and conversions that naga lacks as calls of functions in the preludes.

use super::{
    mend::{ASSIGNMENTS, is_numeric, is_one_expression},
    operands::{
        LONGEST_REPEATED, UNARY, declared, ends_value, filled, mentions, take_left, take_right, take_value,
        variable_start,
    },
};
use crate::shader::lex::{Token, extent};

const PRODUCT: usize = UNARY - 1;
/// naga has them only for vectors.
const GEOMETRY: [&str; 5] = ["dot", "faceforward", "normalize", "reflect", "refract"];
const CONDITIONS: [&str; 17] =
    ["<", ">", "<=", ">=", "==", "!=", "&&", "||", "^^", "!", "true", "false", "bool", "any", "all", "isnan", "isinf"];

/// naga makes one number of a bool where a vector is asked for, and may not even fail for it.
pub(super) fn spread_bools(code: &[Token]) -> Vec<Token> {
    let is_bool_type = |token: &Token| token.is_any(&["bool", "bvec2", "bvec3", "bvec4"]);
    let bools = declared(code, is_bool_type);
    let is_bool = |token: &Token| token.is_any(&CONDITIONS) || is_bool_type(token) || bools.contains(&token.text);
    let mut output = Vec::new();
    let mut closers = Vec::new();
    for (index, token) in code.iter().enumerate() {
        output.push(token.clone());
        output.extend(closers.pop_if(|at| *at == index).map(|_| token.clone()));
        let spreads = token.is("(")
            && index > 0
            && is_numeric(&code[index - 1])
            && code[index - 1].text.ends_with(['2', '3', '4']);
        let rest = &code[index + 1..];
        if spreads && is_one_expression(rest) {
            let argument = &rest[..extent(rest.iter(), 1, |_| false)];
            if mentions(argument, is_bool) {
                output.extend(filled(token, "ff_number(", &[]));
                closers.push(index + 1 + argument.len());
            }
        }
    }
    output
}

/// `%` between a vector and a number, `-` of what is unsigned, and constants that are infinite or overflow.
pub(super) fn arithmetic(code: &[Token]) -> Vec<Token> {
    let is_unsigned_type = |token: &Token| token.is_any(&["uint", "uvec2", "uvec3", "uvec4"]);
    let is_whole_vector = |token: &Token| token.text.starts_with("ivec") || token.text.starts_with("uvec");
    let unsigned = declared(code, is_unsigned_type);
    let vectors = declared(code, is_whole_vector);
    let own_functions = declared(code, is_numeric);
    let is_unsigned = |token: &Token| {
        is_unsigned_type(token)
            || unsigned.contains(&token.text)
            || (!token.is_name() && token.text.ends_with(['u', 'U']))
    };
    // What is left alone can stay a constant.
    let may_be_vector = |token: &Token| {
        is_whole_vector(token)
            || vectors.contains(&token.text)
            || token.text.contains("BitsTo")
            || token.is("ff_textureSize")
    };

    let mut output = Vec::<Token>::new();
    let mut rest = code;
    // For each call that is open, how many tokens are left where it ends.
    let mut closers = Vec::new();
    while let Some(token) = rest.split_off_first() {
        let mut after = rest;
        let number = |token: &Token| {
            token
                .text
                .trim_end_matches(['f', 'F'])
                .parse::<f32>()
                .ok()
                .filter(|_| !token.is_name() && token.text.contains(['.', 'e', 'E']))
        };
        let follows = |sign| output.last().is_some_and(|last| last.is(sign));
        match &*token.text {
            "%" => {
                let left = take_left(&mut output, PRODUCT);
                let right = take_right(&mut after, PRODUCT);
                let is_rewritten = left.iter().chain(right).any(may_be_vector);
                output.extend(filled(token, if is_rewritten { "ff_remainder(@," } else { "@ %" }, &[&left]));
                closers.extend(is_rewritten.then_some(after.len()));
            }
            "%=" if is_repeatable(&output) => {
                let variable = output[variable_start(&output)..].to_vec();
                take_value(&mut after);
                output.extend(filled(token, "= ff_remainder(@,", &[&variable]));
                closers.push(after.len());
            }
            "-" if !output.last().is_some_and(ends_value) && mentions(take_right(&mut after, UNARY), is_unsigned) => {
                output.extend(filled(token, "ff_negated(", &[]));
                closers.push(after.len());
            }
            "31" if follows("<<") => output.extend(filled(token, "ff_number(31)", &[])),
            _ if follows("/") && number(token) == Some(0.0) => output.extend(filled(token, "ff_number(0.0)", &[])),
            _ if number(token).is_some_and(f32::is_infinite) => output.push(token.renamed("3.4028234e38")),
            text if token.is_any(&GEOMETRY) && !own_functions.contains(text) => {
                output.push(token.renamed(&format!("ff_{text}")))
            }
            _ => output.push(token.clone()),
        }
        while closers.pop_if(|left| *left >= rest.len()).is_some() {
            output.push(token.renamed(")"));
        }
    }
    output
}

/// Stores to a part of a part of a vector, or to a part of a matrix's column.
pub(super) fn swizzles(code: &[Token], is_field: impl Fn(&Token) -> bool) -> Vec<Token> {
    let picks = |token: &Token| -> Option<Vec<usize>> {
        let of_set = |set: &str| token.text.chars().map(|letter| set.find(letter)).collect();
        ["xyzw", "rgba", "stpq"].into_iter().find_map(of_set).filter(|_| !is_field(token))
    };
    let mut output = Vec::<Token>::new();
    let mut rest = code;
    while let Some(token) = rest.split_off_first() {
        if token.is_any(&[".", "["]) {
            drop_brackets(&mut output);
        }
        let (picked, length) = match rest {
            [name, ..] if token.is(".") => (picks(name), 1),
            [index, close, ..] if token.is("[") && close.is("]") => {
                (index.text.parse().ok().map(|index| vec![index]), 2)
            }
            _ => (None, 0),
        };
        let outer = if let [.., dot, name] = &output[..] {
            picks(name).filter(|outer| dot.is(".") && outer.len() > 1)
        } else {
            None
        };
        let composed = picked.as_ref().zip(outer).and_then(|(picked, outer)| {
            picked.iter().map(|&pick| outer.get(pick).map(|&at| b"xyzw"[at] as char)).collect::<Option<String>>()
        });
        if let Some(composed) = composed {
            output.truncate(output.len() - 2);
            rest = &rest[length..];
            output.extend(filled(token, &format!(". {composed}"), &[]));
        } else {
            output.push(token.clone());
        }
    }
    columns(&output, picks)
}

fn is_repeatable(before: &[Token]) -> bool {
    before.len() - variable_start(before) <= LONGEST_REPEATED
}

/// `(v.xy)` is `v.xy`.
fn drop_brackets(output: &mut Vec<Token>) {
    while let [inside @ .., close] = &output[..]
        && close.is(")")
        && let start = variable_start(inside)
        && let [.., before, open] = &inside[..start]
        && open.is("(")
        && inside[start].is_name()
        && !(before.is_name() && ends_value(before))
    {
        output.pop();
        output.remove(start - 1);
    }
}

fn columns(code: &[Token], picks: impl Fn(&Token) -> Option<Vec<usize>>) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    let mut rest = code;
    let mut closers = Vec::new();
    while let Some(token) = rest.split_off_first() {
        let picked =
            rest.first().filter(|_| token.is(".") && output.last().is_some_and(|last| last.is("]"))).and_then(&picks);
        match (picked.as_deref(), rest) {
            (Some([index]), _) => {
                output.extend(filled(token, &format!("[{index}]"), &[]));
                rest = &rest[1..];
            }
            (Some(picked), [name, assignment, after @ ..])
                if assignment.is_any(&ASSIGNMENTS) && is_repeatable(&output) =>
            {
                let column = output[variable_start(&output)..].to_vec();
                let indices: Vec<_> = picked.iter().map(usize::to_string).collect();
                output.extend(filled(
                    token,
                    &format!("= ff_with(@, ivec{}({}),", picked.len(), indices.join(",")),
                    &[&column],
                ));
                let operator = assignment.text.trim_end_matches('=');
                if !operator.is_empty() {
                    output.extend(filled(token, &format!("@.{} {operator}", name.text), &[&column]));
                }
                output.push(token.renamed("("));
                rest = after;
                closers.push(after.len() - take_value(&mut { after }).len());
            }
            _ => output.push(token.clone()),
        }
        while closers.pop_if(|left| *left >= rest.len()).is_some() {
            output.extend(filled(token, "))", &[]));
        }
    }
    output
}
