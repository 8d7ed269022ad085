//! Rewrites what naga lacks for structs and arrays.

use super::{
    mend::is_numeric,
    operands::{LONGEST_REPEATED, declared, filled, mentions, take_left, take_right},
};
use crate::shader::{
    arithmetic::LEVELS,
    lex::{Token, extent, split_commas},
};
use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

/// Whole arrays are compared one element at a time.
const LONGEST_COMPARED: usize = 256;
/// In tokens. Constants that are made of each other could double it with every line.
const LONGEST_CONSTANT: usize = 1000;

struct Struct<'a> {
    name: &'a Token,
    /// The index of the semicolon after it.
    end: usize,
    is_global: bool,
    /// Each as it would be declared alone, with its name.
    fields: Vec<(Vec<Token>, &'a Token)>,
}

fn structs(code: &[Token]) -> Vec<Struct<'_>> {
    let mut depth = 0;
    let found = code.iter().enumerate().filter_map(|(index, token)| {
        depth += token.nesting();
        let [name, _, body @ ..] =
            code.get(index + 1..).filter(|rest| token.is("struct") && rest.get(1).is_some_and(|open| open.is("{")))?
        else {
            return None;
        };
        let members =
            body[..extent(body.iter(), 1, |_| false)].split(|token| token.is(";")).filter(|member| member.len() > 1);
        let fields = members.flat_map(|member| {
            let (kind, declarators) = member.split_at(1 + extent(member[1..].iter(), 1, Token::is_name));
            split_commas(declarators)
                .filter_map(move |declarator| Some(([kind, declarator].concat(), declarator.first()?)))
        });
        Some(Struct {
            name,
            end: index + extent(code[index..].iter(), 1, |token| token.is(";")),
            is_global: depth == 0,
            fields: fields.collect(),
        })
    });
    found.collect()
}

pub(super) fn field_names(code: &[Token]) -> HashSet<Rc<str>> {
    structs(code).iter().flat_map(|one| &one.fields).map(|(_, name)| name.text.clone()).collect()
}

impl Struct<'_> {
    fn has_array(&self) -> bool {
        self.fields.iter().any(|(declaration, _)| declaration.len() > 2)
    }

    /// Its `==`, and its constructor.
    fn functions(&self) -> Vec<Token> {
        let each = |statement: &str| -> String {
            let for_field = |(declaration, name): &(Vec<Token>, &Token)| match declaration.len() {
                2 => statement.replace('$', &name.text),
                _ => format!(
                    "for (int ff_i = 0; ff_i < ff_a.{}.length(); ff_i++) {}",
                    name.text,
                    statement.replace('$', &format!("{}[ff_i]", name.text))
                ),
            };
            self.fields.iter().map(for_field).collect()
        };
        let name = &self.name.text;
        let parameters = self
            .fields
            .iter()
            .map(|(declaration, _)| &declaration[..])
            .collect::<Vec<_>>()
            .join(&self.name.renamed(","));
        let text = format!(
            "bool ff_equal({name} ff_a, {name} ff_b) {{ {} return true; }} {name} ff_new_{name}(@) {{ {name} ff_a; {} return ff_a; }}",
            each("if (!ff_equal(ff_a.$, ff_b.$)) return false;"),
            each("ff_a.$ = $;"),
        );
        filled(self.name, &text, &[&parameters])
    }
}

/// `==` and `!=` on structs and arrays, and making a struct that holds an array.
pub(super) fn comparisons(code: &[Token]) -> Vec<Token> {
    let structs: Vec<_> = structs(code).into_iter().filter(|one| one.is_global).collect();
    let is_struct = |token: &Token| structs.iter().any(|one| one.name.text == token.text);
    let mut of_struct_type = declared(code, is_struct);
    // Those that are declared with the struct.
    let closings = structs.iter().flat_map(|one| code[..one.end].iter().rev().take_while(|token| !token.is("}")));
    of_struct_type.extend(closings.filter(|token| token.is_name()).map(|token| token.text.clone()));
    let lengths = array_lengths(code, |token| is_numeric(token) || is_struct(token));
    let level = 1 + LEVELS.iter().position(|level| level.contains(&"==")).unwrap_or_default();

    let mut output = Vec::new();
    let mut rest = code;
    while let Some(token) = rest.split_off_first() {
        if token.is_any(&["==", "!="]) {
            let left = take_left(&mut output, level);
            let mut after = rest;
            let right = take_right(&mut after, level);
            let last =
                |operand: &[Token]| operand.iter().rev().nth(extent(operand.iter().rev(), -1, Token::is_name)).cloned();
            let is_one = |operand: &&[Token]| {
                last(operand).is_some_and(|name| is_struct(&name) || of_struct_type.contains(&name.text))
            };
            let length = [&left[..], right].map(|operand| operand.last().and_then(|name| lengths.get(&name.text)));
            let not = if token.is("!=") { "!" } else { "" };
            if let [Some(&length), Some(_)] = length
                && left.len() + right.len() <= LONGEST_REPEATED
            {
                let elements: Vec<_> = (0..length).map(|index| format!("ff_equal(@[{index}], @[{index}])")).collect();
                output.extend(filled(
                    token,
                    &format!("{not}({})", elements.join("&&")),
                    &[&left[..], right].repeat(length),
                ));
            } else if [&left[..], right].iter().all(is_one)
                && !mentions(&left, |token| token.is_any(&["+", "-", "*", "/"]))
            {
                output.extend(filled(token, &format!("{not}ff_equal(@, @)"), &[&left, right]));
            } else {
                output.extend(left.into_iter().chain([token.clone()]));
                continue;
            }
            rest = after;
        } else {
            output.push(token.clone());
        }
        output.extend(structs.iter().filter(|one| one.end + 1 + rest.len() == code.len()).flat_map(Struct::functions));
    }
    for index in 1..output.len() {
        let name = &output[index - 1];
        if output[index].is("(") && structs.iter().any(|one| one.name.text == name.text && one.has_array()) {
            output[index - 1] = name.renamed(&format!("ff_new_{}", name.text));
        }
    }
    output
}

/// By name, of the arrays whose length is written as a number.
fn array_lengths(code: &[Token], is_type: impl Fn(&Token) -> bool) -> HashMap<Rc<str>, usize> {
    let names = declared(code, &is_type);
    let declarations = code.array_windows().filter_map(|[before, a, b, c, d]| match (a.is("["), b.is("[")) {
        (true, _) if is_type(before) && d.is_name() => Some((d, b)),
        (_, true) if (is_type(before) || before.is(",")) && names.contains(&a.text) && d.is("]") => Some((a, c)),
        _ => None,
    });
    let mut lengths = HashMap::new();
    for (name, length) in declarations {
        if let Some(length) = length.text.parse().ok().filter(|length| (1..=LONGEST_COMPARED).contains(length)) {
            lengths.entry(name.text.clone()).or_insert(length);
        }
    }
    lengths
}

/// naga knows a function's own constants neither in an array's length nor in a `case`.
pub(super) fn local_constants(code: &[Token]) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    // With the depth of the block that declares each.
    let mut constants = Vec::<(i32, &Token, Vec<Token>)>::new();
    let mut depth = 0;
    let mut needed_until = 0;
    for (index, token) in code.iter().enumerate() {
        depth += token.nesting();
        constants.retain(|(declared_at, ..)| *declared_at <= depth);
        let rest = &code[index + 1..];
        let declares = matches!(&output[..], [.., kind, name] if is_numeric(name) || (kind.is_name() && name.is_name() && !kind.is("return")));
        if token.is("case") || (token.is("[") && declares) {
            needed_until = index + 1 + extent(rest.iter(), 1, |token| token.is(":"));
        }
        output.extend(if index < needed_until { expanded(&constants, token) } else { vec![token.clone()] });
        if let [kind, list @ ..] = rest
            && depth > 0
            && token.is("const")
            && kind.is_any(&["int", "uint"])
        {
            let declarators = split_commas(&list[..extent(list.iter(), 1, |token| token.is(";"))]);
            for declarator in declarators {
                if let [name, equals, value @ ..] = declarator
                    && equals.is("=")
                {
                    let value =
                        value.iter().flat_map(|token| expanded(&constants, token)).take(LONGEST_CONSTANT).collect();
                    constants.push((depth, name, value));
                }
            }
        }
    }
    output
}

fn expanded(constants: &[(i32, &Token, Vec<Token>)], token: &Token) -> Vec<Token> {
    let known = constants.iter().rfind(|(_, name, _)| name.text == token.text);
    known.map_or_else(|| vec![token.clone()], |(.., value)| filled(token, "(@)", &[value]))
}
