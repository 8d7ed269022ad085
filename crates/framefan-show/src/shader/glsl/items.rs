//! The top level of a shader: what it declares, and in what order naga can take it.

use super::mend;
use crate::shader::files::{Checked, Problem};
use crate::shader::lex::{Token, generated, split_commas};
use std::{collections::HashSet, rc::Rc};

const DEEPEST_NESTING: i32 = 200;
const LONGEST_STATEMENT: usize = 20_000;

/// A uniform, or a value passed between stages.
#[derive(Clone)]
pub(crate) struct Declared {
    pub type_name: Rc<str>,
    pub name: Token,
    /// What follows the name: an array's length or an initialiser.
    pub rest: Vec<Token>,
}

/// A shader's code, mended, with its uniforms taken out and its inputs and outputs made plain globals.
#[derive(Default)]
pub(crate) struct Unit {
    /// Each item, and whether it declares globals.
    items: Vec<(Vec<Token>, bool)>,
    pub uniforms: Vec<Declared>,
    pub varyings: Vec<Declared>,
    /// Those of `varyings` that were declared `out`.
    pub outputs: Vec<Declared>,
    pub functions: HashSet<Rc<str>>,
}

struct Function<'a> {
    name: Rc<str>,
    tokens: &'a [Token],
}

impl Unit {
    pub(crate) fn new(preprocessed: Vec<Token>) -> Checked<Self> {
        let tokens = mend::arrays_apart(&mend::array_lengths(&mend::words(preprocessed)?));
        let mut unit = Self::default();
        let mut functions = Vec::new();
        let mut has_prototypes = false;
        let items = split(&tokens)?;
        unit.functions = items.iter().filter_map(|item| function_name(item)).collect();
        for item in items {
            match (function_name(item), item) {
                (Some(_), [.., last]) if last.is(";") => has_prototypes = true,
                (Some(name), _) if has_prototypes => functions.push(Function { name, tokens: item }),
                (Some(_), _) => unit.items.push((mend::function(item, &unit.functions), false)),
                (_, [first, type_name, names @ .., _]) if first.is_any(&["uniform", "varying", "in", "out"]) => {
                    let declared = split_commas(names).filter_map(<[Token]>::split_first);
                    let declared = declared.map(|(name, rest)| Declared {
                        type_name: type_name.text.clone(),
                        name: name.clone(),
                        rest: rest.to_vec(),
                    });
                    if first.is("uniform") {
                        unit.uniforms.extend(declared);
                        continue;
                    }
                    let declared: Vec<_> = declared.collect();
                    unit.outputs.extend(declared.iter().filter(|_| first.is("out")).cloned());
                    unit.varyings.extend(declared);
                    unit.items.push((item[1..].to_vec(), true));
                }
                (_, [_semicolon]) => {}
                _ => unit.items.push((item.to_vec(), true)),
            }
        }
        unit.append_callees_first(&functions);

        Ok(unit)
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.items.iter().flat_map(|(tokens, _)| tokens).any(|token| token.is(name))
    }

    /// The whole code, and after `opening` the function that sets its globals. naga works out
    /// constants itself and knows fewer functions than a GPU, so it may help not to `keep_constants`.
    pub(super) fn code(&self, opening: &str, keep_constants: bool) -> Vec<Token> {
        let mut code = Vec::new();
        let mut globals = generated(opening);
        for (tokens, is_global) in &self.items {
            let is_kept = |index: usize| {
                // A whole number may be an array's length, unless it overflows.
                let statement = || tokens[index..].iter().take_while(|token| !token.is(";"));
                keep_constants
                    || !tokens[index].is("const")
                    || (tokens.get(index + 1).is_some_and(|next| next.is_any(&["int", "uint"]))
                        && !(statement().any(|token| token.is("<<")) && statement().any(|token| token.is("31"))))
            };
            let tokens: Vec<_> =
                (0..tokens.len()).filter(|&index| is_kept(index)).map(|index| tokens[index].clone()).collect();
            let (declared, assignments) =
                if *is_global && !tokens[0].is("const") { mend::deferred(&tokens) } else { (tokens, Vec::new()) };
            code.extend(declared);
            globals.extend(assignments);
        }
        code.extend(globals.into_iter().chain(generated("}")));
        mend::shadowed_builtins(code, &self.functions)
    }

    /// naga takes no call to a function that is defined further down.
    fn append_callees_first(&mut self, functions: &[Function<'_>]) {
        let callees: Vec<HashSet<_>> = functions
            .iter()
            .map(|function| {
                function.tokens.windows(2).filter(|pair| pair[1].is("(")).map(|pair| &pair[0].text).collect()
            })
            .collect();
        let mut visited = vec![false; functions.len()];
        let mut stack: Vec<_> = (0..functions.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, callees_done)) = stack.pop() {
            if callees_done {
                self.items.push((mend::function(functions[index].tokens, &self.functions), false));
            } else if !std::mem::replace(&mut visited[index], true) {
                stack.push((index, true));
                // Among overloads, only an earlier one is taken to be a callee.
                let is_callee = |&other: &usize| {
                    callees[index].contains(&functions[other].name)
                        && (functions[other].name != functions[index].name || other < index)
                };
                stack.extend(
                    (0..functions.len())
                        .rev()
                        .filter(|&other| !visited[other])
                        .filter(is_callee)
                        .map(|other| (other, false)),
                );
            }
        }
    }
}

fn function_name(item: &[Token]) -> Option<Rc<str>> {
    let open =
        item.iter().position(|token| token.is_any(&["(", "=", "{"])).filter(|&open| open >= 2 && item[open].is("("))?;
    Some(item[open - 1].text.clone()).filter(|_| item[open - 1].is_name())
}

/// Also bounds what would overflow the compiler's stack.
fn split(tokens: &[Token]) -> Checked<Vec<&[Token]>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut open = Vec::new();
    let mut statement_start = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.nesting() {
            1 => open.push(token),
            -1 if open.pop().is_none() => return Err(Problem::at(token.place, "this bracket closes nothing")),
            _ => {}
        }
        if token.is_any(&[";", ","]) {
            statement_start = index;
        }
        if open.len() as i32 > DEEPEST_NESTING || index - statement_start > LONGEST_STATEMENT {
            let limits = format!("{DEEPEST_NESTING} levels of brackets or {LONGEST_STATEMENT} tokens");
            return Err(Problem::at(token.place, format!("this expression is past the limit of {limits}")));
        }
        if open.is_empty() && (token.is(";") || (token.is("}") && function_name(&tokens[start..=index]).is_some())) {
            items.push(&tokens[start..=index]);
            start = index + 1;
        }
    }
    match (open.last(), tokens[start..].last()) {
        (Some(bracket), _) => Err(Problem::at(bracket.place, "this bracket is never closed")),
        (_, Some(last)) => Err(Problem::at(last.place, "a semicolon is missing after this")),
        _ => Ok(items),
    }
}
