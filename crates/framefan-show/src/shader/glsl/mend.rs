//! Rewrites what browsers and OpenGL drivers accept into what naga does, with the same meaning.

use crate::shader::files::{Checked, Problem};
use crate::shader::lex::{Token, extent, generated, split_commas};
use std::{collections::HashSet, rc::Rc};

const DROPPED: [&str; 9] =
    ["highp", "mediump", "lowp", "invariant", "flat", "smooth", "centroid", "noperspective", "precise"];
/// Keywords to naga, but free in the GLSL that shaders are written in.
const RESERVED: [&str; 10] =
    ["buffer", "shared", "sample", "restrict", "readonly", "writeonly", "layout", "sampler", "double", "main"];
/// An image is its number, so that it can be passed around. The prelude has these functions.
const SAMPLERS: [&str; 4] = ["sampler2D", "sampler2DRect", "sampler3D", "samplerCube"];
const PRELUDE_FUNCTIONS: [(&[&str], &str); 18] = [
    (&["texture", "texture2D", "textureCube"], "ff_texture"),
    (&["textureLod", "texture2DLod", "texture2DLodEXT", "textureCubeLod"], "ff_textureLod"),
    (&["textureGrad", "texture2DGradEXT"], "ff_textureGrad"),
    (&["texture2DRect"], "ff_texturePixel"),
    (&["textureOffset"], "ff_textureOffset"),
    (&["textureLodOffset"], "ff_textureLodOffset"),
    (&["textureProj", "texture2DProj"], "ff_textureProj"),
    (&["textureProjLod", "texture2DProjLod"], "ff_textureProjLod"),
    (&["textureProjOffset"], "ff_textureProjOffset"),
    (&["textureProjGrad"], "ff_textureProjGrad"),
    (&["textureGradOffset"], "ff_textureGradOffset"),
    (&["outerProduct"], "ff_outerProduct"),
    (&["texelFetch"], "ff_texelFetch"),
    (&["texelFetchOffset"], "ff_texelFetchOffset"),
    (&["textureSize"], "ff_textureSize"),
    (&["matrixCompMult"], "ff_matrixCompMult"),
    (&["pow"], "ff_pow"),
    (&["modf"], "ff_modf"),
];
/// Built in since GLSL 1.30, so older shaders bring their own.
const NEWER_BUILTINS: [&str; 16] = [
    "round",
    "roundEven",
    "trunc",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
    "inverse",
    "transpose",
    "determinant",
    "isnan",
    "isinf",
    "fma",
    "ff_outerProduct",
];
pub(super) const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="];

/// What can be decided from a word and its neighbours.
pub(super) fn words(tokens: Vec<Token>) -> Checked<Vec<Token>> {
    let mut output = Vec::<Token>::new();
    let mut rest = &tokens[..];

    while let Some(token) = rest.split_off_first() {
        let next = rest.first();
        let is_call = next.is_some_and(|next| next.is("("));
        let qualifies = next.is_some_and(Token::is_name);
        let replacement = PRELUDE_FUNCTIONS.iter().find(|(names, _)| is_call && token.is_any(names));
        match &*token.text {
            text if !text.is_ascii() || ["#", "$", "@", "\\", "\"", "'", "`"].contains(&text) => {
                return Err(Problem::at(token.place, format!("'{text}' cannot stand in GLSL outside a comment")));
            }
            "precision" if qualifies => rest = &rest[extent(rest.iter(), 1, |token| token.is(";"))..],
            "layout" if is_call => rest = rest.get(extent(rest[1..].iter(), 1, |_| false) + 2..).unwrap_or_default(),
            "const" if output.last().is_some_and(|last| last.is_any(&["(", ",", "in"])) => {}
            "gl_FragCoord" | "gl_FragColor" => output.push(token.renamed(&token.text.replace("gl_", "ff_"))),
            // The last pass is drawn upside down, as OpenGL sees it.
            "dFdy" if is_call => output.push(token.renamed("ff_dFdy")),
            // naga cannot make one from a single vec4, and the argument's type is not known here.
            "mat2" | "mat2x2" if is_call && is_one_expression(&rest[1..]) => output.push(token.renamed("ff_mat2")),
            _ if qualifies && token.is_any(&DROPPED) => {}
            text if token.is_any(&RESERVED) || token.is_any(&DROPPED) => {
                output.push(token.renamed(&format!("ff_{text}")))
            }
            _ if token.is_any(&SAMPLERS) && !output.last().is_some_and(|last| last.is("uniform")) => {
                output.push(token.renamed("int"))
            }
            _ => output.push(replacement.map_or(token.clone(), |(_, ours)| token.renamed(ours))),
        }
    }
    Ok(output)
}

pub(super) fn is_one_expression(arguments: &[Token]) -> bool {
    arguments.get(extent(arguments.iter(), 1, |token| token.is(","))).is_some_and(|end| end.is(")"))
}

pub(super) fn shadowed_builtins(code: Vec<Token>, functions: &HashSet<Rc<str>>) -> Vec<Token> {
    let is_shadowed = |token: &Token| token.is_any(&NEWER_BUILTINS) && functions.contains(&token.text);
    code.into_iter()
        .map(|token| if is_shadowed(&token) { token.renamed(&format!("ff_own_{}", token.text)) } else { token })
        .collect()
}

pub(super) fn function(tokens: &[Token], functions: &HashSet<Rc<str>>) -> Vec<Token> {
    let Some(body) = tokens.iter().position(|token| token.is("{")) else { return tokens.to_vec() };
    let (head, body) = tokens.split_at(body + 1);
    let mut output = named_parameters(head);
    let parameters = head.iter().position(|token| token.is("(")).and_then(|open| head.get(open + 1..head.len() - 2));
    for parameter in split_commas(parameters.unwrap_or_default()) {
        if let [out, type_name, name] = parameter
            && out.is("out")
            && is_numeric(type_name)
        {
            output.extend(generated(&format!("{} = {}(0);", name.text, type_name.text)));
        }
    }
    let result = head.iter().position(|token| token.is("(")).and_then(|open| head.get(open.checked_sub(2)?));
    output.extend(short_circuit(
        &zeroed(&returning(body, result.filter(|result| result.is_name() && !result.is("void")))),
        functions,
    ));
    output
}

/// naga overlooks a function with a parameter that has no name.
fn named_parameters(head: &[Token]) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    for token in head {
        if token.is_any(&[",", ")"]) && output.last().is_some_and(is_numeric) {
            output.push(token.renamed(&format!("ff_unnamed{}", output.len())));
        }
        output.push(token.clone());
    }
    output
}

/// Drivers convert an integer result to a float, and let a function end without one.
fn returning(body: &[Token], result: Option<&Token>) -> Vec<Token> {
    let (Some(result), Some((close, mut rest))) = (result, body.split_last()) else { return body.to_vec() };
    let mut output = Vec::new();
    while let Some(token) = rest.split_off_first() {
        if !(token.is("return") && result.is_any(&["float", "vec2", "vec3", "vec4"])) {
            output.push(token.clone());
            continue;
        }
        let value = rest.split_off(..extent(rest.iter(), 1, |token| token.is(";"))).unwrap_or_default();
        let at_return = |text: &str| generated(text).into_iter().map(|ours| token.renamed(&ours.text));
        output.extend(
            at_return(&format!("{{ {} ff_result = (", result.text)).chain(value.iter().cloned()).chain(at_return(")")),
        );
        output.extend(rest.split_off_first().cloned().into_iter().chain(at_return("return ff_result; }")));
    }
    output.extend(
        generated(&format!("{} ff_nothing; return ff_nothing;", result.text)).into_iter().chain([close.clone()]),
    );
    output
}

/// Fills in each `[]` from the constructor that follows it.
pub(super) fn array_lengths(tokens: &[Token]) -> Vec<Token> {
    let mut output = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        output.push(token.clone());
        if token.is("[") && tokens.get(index + 1).is_some_and(|next| next.is("]")) {
            let declaration = tokens[index..].iter().take(12).take_while(|token| !token.is(";"));
            let Some(open) = declaration.into_iter().position(|token| token.is_any(&["(", "{"])) else { continue };
            let elements = &tokens[index + open + 1..];
            output.push(
                token.renamed(&split_commas(&elements[..extent(elements.iter(), 1, |_| false)]).count().to_string()),
            );
        }
    }
    output
}

/// naga gives an array's length to the names that follow it too, as in `float a[2], b`.
pub(super) fn arrays_apart(tokens: &[Token]) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    let mut rest = tokens;
    while let Some(token) = rest.first() {
        let words = rest.iter().take_while(|token| token.is_name()).count();
        let declares = words > 1
            && output.last().is_none_or(|last| last.is_any(&[";", "{", "}"]))
            && !token.is_any(&["return", "else", "do", "struct"]);
        let list = if declares {
            &rest[words - 1..][..extent(rest[words - 1..].iter(), 1, |token| token.is_any(&[";", "{"]))]
        } else {
            &[]
        };
        let declarators: Vec<_> = split_commas(list).collect();
        if declarators.len() > 1
            && declarators.iter().any(|declarator| declarator.get(1).is_some_and(|next| next.is("[")))
        {
            let apart: Vec<_> =
                declarators.iter().map(|declarator| [&rest[..words - 1], declarator].concat()).collect();
            output.extend(apart.join(&token.renamed(";")));
            rest = &rest[words - 1 + list.len()..];
        } else {
            output.extend_from_slice(rest.split_off(..words.max(1)).unwrap_or_default());
        }
    }
    output
}

/// Splits a global's initialisers off, as assignments. naga can run little outside a function.
pub(super) fn deferred(declaration: &[Token]) -> (Vec<Token>, Vec<Token>) {
    let mut declared = Vec::new();
    let mut assignments = Vec::new();
    let Some((end, declarators)) = declaration.split_last() else { return Default::default() };
    for declarator in split_commas(declarators) {
        let (left, right) = declarator.split_at(extent(declarator.iter(), 1, |token| token.is("=")));
        // An array's length may follow the name.
        let name = left.iter().rev().nth(extent(left.iter().rev(), -1, Token::is_name));
        assignments.extend(name.into_iter().chain(right).chain([end]).filter(|_| !right.is_empty()).cloned());
        declared.extend(left.iter().cloned().chain([end.renamed(",")]));
    }
    declared.pop();
    declared.push(end.clone());
    (declared, assignments)
}

pub(super) fn is_numeric(type_name: &Token) -> bool {
    let shape = type_name.text.trim_start_matches(['i', 'u', 'b']);
    type_name.is_any(&["float", "int", "uint", "bool"])
        || ["vec2", "vec3", "vec4", "mat2", "mat3", "mat4"].contains(&shape)
}

/// Browsers start a variable at zero each time that its declaration is reached, as in a loop.
fn zeroed(body: &[Token]) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    let mut rest = body;
    while let Some(token) = rest.split_off_first() {
        output.push(token.clone());
        let kept = if token.is("struct") { rest.iter().position(|token| token.is("}")).unwrap_or(0) } else { 0 };
        output.extend_from_slice(rest.split_off(..kept).unwrap_or_default());
        if is_numeric(token) && rest.first().is_some_and(Token::is_name) {
            let declarators = rest.split_off(..extent(rest.iter(), 1, |token| token.is(";"))).unwrap_or_default();
            for declarator in split_commas(declarators) {
                output.extend_from_slice(declarator);
                output.extend(generated(&if declarator.len() == 1 {
                    format!("= {}(0),", token.text)
                } else {
                    ",".to_owned()
                }));
            }
            output.pop();
        }
    }
    output
}

/// naga evaluates both sides of `&&` and `||`, but only one branch of `?:`.
fn short_circuit(body: &[Token], functions: &HashSet<Rc<str>>) -> Vec<Token> {
    let mut output = Vec::<Token>::new();
    let mut closers = Vec::new();
    for (index, token) in body.iter().enumerate() {
        while let Some((_, closer)) = closers.pop_if(|(at, _)| *at == index) {
            output.extend(generated(closer));
        }
        let is_and = token.is("&&");
        let is_looser = |other: &Token| {
            other.is_any(&[",", ";", "?", ":", "return", "else", "do", "}"])
                || other.is_any(&ASSIGNMENTS)
                || (is_and && other.is_any(&["||", "^^"]))
        };
        let right = if is_and || token.is("||") {
            extent(body[index + 1..].iter(), 1, |other| is_looser(other) || other.text == token.text)
        } else {
            0
        };
        let acts = |other: &Token| {
            other.is_any(&["++", "--"]) || other.is_any(&ASSIGNMENTS) || functions.contains(&other.text)
        };
        if !body[index + 1..][..right].iter().any(acts) {
            output.push(token.clone());
            continue;
        }
        let mut start = output.len() - extent(output.iter().rev(), -1, is_looser);
        while output.get(start).is_some_and(|first| first.is_any(&["if", "for", "while"])) && start + 2 < output.len() {
            start += 3 + extent(output[start + 2..].iter(), 1, |_| false);
        }
        output.insert(start.min(output.len()), token.renamed("("));
        output.extend(generated(if is_and { "? (" } else { "? true : (" }));
        closers.push((index + 1 + right, if is_and { ") : false)" } else { "))" }));
    }
    output
}
