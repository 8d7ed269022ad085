//! Macros and conditionals. naga's own preprocessor has no bound on expansion and no `##`, and
//! the rewriting has to see the code after expansion.

use crate::shader::lex::{Token, generated, split_commas};
use crate::shader::{
    arithmetic::Arithmetic,
    files::{Checked, Problem},
};
use std::{
    collections::{HashMap, VecDeque},
    rc::Rc,
};

const MOST_EXPANDED_TOKENS: usize = 2_000_000;
const DEEPEST_ARGUMENT: u32 = 100;

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

/// The expansion of the macro that `End` names is over.
enum Pending {
    Token(Token),
    End(Rc<str>),
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Awaited,
    Past,
}

#[derive(Default)]
struct Preprocessor {
    macros: HashMap<Rc<str>, Rc<Macro>>,
    expanding: Vec<Rc<str>>,
    expanded: usize,
}

pub(crate) fn preprocess(tokens: &[Token]) -> Checked<Vec<Token>> {
    let mut state = Preprocessor::default();
    let mut branches = Vec::<(Branch, &Token)>::new();
    let mut plain = Vec::new();
    let mut output = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let live = branches.last().is_none_or(|(branch, _)| *branch == Branch::Taken);
        let [hash, directive, rest @ ..] = line else {
            plain.extend(line.iter().filter(|token| live && !token.is("#")).cloned());
            continue;
        };
        let fail = |message: &str| Problem::at(directive.place, message);
        match &*directive.text {
            _ if !hash.is("#") => plain.extend(line.iter().filter(|_| live).cloned()),
            "if" | "ifdef" | "ifndef" if !live => branches.push((Branch::Past, directive)),
            "if" | "ifdef" | "ifndef" => branches.push((state.decide(directive, rest)?, directive)),
            "elif" | "else" => {
                let (branch, _) = branches.last_mut().ok_or_else(|| fail("there is no #if before this"))?;
                *branch = if *branch == Branch::Awaited { state.decide(directive, rest)? } else { Branch::Past };
            }
            "endif" => drop(branches.pop().ok_or_else(|| fail("there is no #if before this"))?),
            _ if !live => {}
            "define" | "undef" => {
                output.extend(state.expand(std::mem::take(&mut plain), 0)?);
                let (name, rest) =
                    rest.split_first().filter(|(name, _)| name.is_name()).ok_or_else(|| fail("a name must follow"))?;
                state.macros.remove(&name.text);
                state.macros.extend(directive.is("define").then(|| (name.text.clone(), Rc::new(Macro::new(rest)))));
            }
            "version" | "extension" | "pragma" | "line" => {}
            "error" => return Err(fail(&Vec::from_iter(line.iter().map(|token| &*token.text)).join(" "))),
            "include" => return Err(fail("#include is not supported; paste the code in")),
            other => return Err(fail(&format!("#{other} is not a directive"))),
        }
    }
    if let Some((_, directive)) = branches.last() {
        return Err(Problem::at(directive.place, "this has no #endif"));
    }
    output.extend(state.expand(plain, 0)?);
    Ok(output)
}

impl Macro {
    fn new(rest: &[Token]) -> Self {
        let close = rest.iter().position(|token| token.is(")")).filter(|_| rest[0].is("(") && !rest[0].follows_space);
        let names = |close: usize| {
            rest[..close].iter().filter(|token| token.is_name()).map(|token| token.text.clone()).collect()
        };
        Self { parameters: close.map(names), body: rest[close.map_or(0, |close| close + 1)..].to_vec() }
    }
}

impl Preprocessor {
    fn decide(&mut self, directive: &Token, mut rest: &[Token]) -> Checked<Branch> {
        let is_defined = |name: Option<&Token>| name.is_some_and(|name| self.macros.contains_key(&name.text));
        let holds = match &*directive.text {
            "else" => true,
            "ifdef" | "ifndef" => is_defined(rest.first()) == directive.is("ifdef"),
            _ => {
                let mut condition = Vec::new();
                while let Some(token) = rest.split_off_first() {
                    if token.is("defined") {
                        let bracketed = rest.first().is_some_and(|next| next.is("("));
                        condition.push(token.renamed(if is_defined(rest.get(usize::from(bracketed))) {
                            "1"
                        } else {
                            "0"
                        }));
                        rest = rest.get(if bracketed { 3.. } else { 1.. }).unwrap_or_default();
                    } else {
                        condition.push(token.clone());
                    }
                }
                let value = Arithmetic {
                    rest: &self.expand(condition, 0)?,
                    whole: true,
                    variable: &|name| Some((name == "true").into()),
                }
                .evaluate();
                value.ok_or_else(|| Problem::at(directive.place, "this condition is malformed"))? != 0.0
            }
        };
        Ok(if holds { Branch::Taken } else { Branch::Awaited })
    }

    fn next(&mut self, pending: &mut VecDeque<Pending>) -> Option<Token> {
        loop {
            match pending.pop_front()? {
                Pending::Token(token) => return Some(token),
                Pending::End(name) => self.expanding.retain(|other| *other != name),
            }
        }
    }

    fn expand(&mut self, tokens: Vec<Token>, depth: u32) -> Checked<Vec<Token>> {
        let mut pending = VecDeque::from_iter(tokens.into_iter().map(Pending::Token));
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut pending) {
            let is_called = || {
                pending.iter().find_map(|next| if let Pending::Token(next) = next { Some(next.is("(")) } else { None })
                    == Some(true)
            };
            let found = self
                .macros
                .get(&token.text)
                .filter(|found| !self.expanding.contains(&token.text) && (found.parameters.is_none() || is_called()));
            let Some(found) = found.cloned() else {
                output.push(token);
                continue;
            };
            let mut call = Vec::new();
            let mut open = 0;
            while found.parameters.is_some() && (call.is_empty() || open > 0) {
                let next = self
                    .next(&mut pending)
                    .ok_or_else(|| Problem::at(token.place, "this macro's bracket is never closed"))?;
                open += i32::from(next.is("(")) - i32::from(next.is(")"));
                call.push(next);
            }
            let body =
                self.substitute(&token, &found, call.get(1..call.len().saturating_sub(1)).unwrap_or_default(), depth)?;
            pending.push_front(Pending::End(token.text.clone()));
            body.into_iter().rev().for_each(|token| pending.push_front(Pending::Token(token)));
            self.expanding.push(token.text);
        }
        Ok(output)
    }

    fn substitute(&mut self, name: &Token, found: &Macro, arguments: &[Token], depth: u32) -> Checked<Vec<Token>> {
        let parameters = found.parameters.as_deref().unwrap_or_default();
        let arguments = Vec::from_iter(split_commas(arguments));
        if arguments.len() != parameters.len().max(1) {
            return Err(Problem::at(name.place, format!("{} takes {} arguments", name.text, parameters.len())));
        }
        let mut body: Vec<Token> = Vec::new();
        for (index, token) in found.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let is_paste = |index: usize| found.body.get(index).is_some_and(|token| token.is("##"));
            let joins_last = is_paste(index.wrapping_sub(1));
            if self.expanded > MOST_EXPANDED_TOKENS
                || depth > DEEPEST_ARGUMENT
                || self.expanding.len() > DEEPEST_ARGUMENT as usize
            {
                let limits = format!("{MOST_EXPANDED_TOKENS} tokens or {DEEPEST_ARGUMENT} levels");
                return Err(Problem::at(name.place, format!("macros expand past the limit of {limits}")));
            }
            let mut part = match parameters.iter().position(|parameter| *parameter == token.text) {
                Some(argument) if joins_last || is_paste(index + 1) => arguments[argument].to_vec(),
                Some(argument) => self.expand(arguments[argument].to_vec(), depth + 1)?,
                None => vec![Token { place: token.place.or(name.place), ..token.clone() }],
            };
            if let Some((last, first)) = body.last_mut().zip(part.first()).filter(|_| joins_last) {
                let joined = format!("{}{}", last.text, first.text);
                self.expanded += joined.len();
                *last = generated(&joined).first().map_or(last.clone(), |pasted| last.renamed(&pasted.text));
                part.remove(0);
            }
            self.expanded += part.len() + 1;
            body.extend(part);
        }
        Ok(body)
    }
}
