//! naga passes a part of a variable to an `out` parameter in a way that its own backends cannot write.

use naga::{Block, Expression, Function, Handle, LocalVariable, Module, Range, Span, Statement, Type, TypeInner};

/// For each function, the type that each of its arguments points to.
type Pointees = Vec<Vec<Option<Handle<Type>>>>;

/// Passes each such part through a variable of its own.
pub(super) fn copy_parts(module: &mut Module) {
    let pointee = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner {
        TypeInner::Pointer { base, .. } => Some(base),
        _ => None,
    };
    let pointees: Pointees =
        module.functions.iter().map(|(_, function)| function.arguments.iter().map(pointee).collect()).collect();
    for (_, function) in module.functions.iter_mut() {
        let mut body = std::mem::take(&mut function.body);
        copy_in_block(&mut body, function, &pointees);
        function.body = body;
    }
}

fn copy_in_block(block: &mut Block, caller: &mut Function, pointees: &Pointees) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        let mut copies = Vec::new();
        match &mut statement {
            Statement::Block(inner) => copy_in_block(inner, caller, pointees),
            Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                [a, b].into_iter().for_each(|inner| copy_in_block(inner, caller, pointees));
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| copy_in_block(&mut case.body, caller, pointees))
            }
            Statement::Call { function, arguments, .. } => {
                for (argument, &pointee) in arguments.iter_mut().zip(&pointees[function.index()]) {
                    let is_part = matches!(
                        caller.expressions[*argument],
                        Expression::Access { .. } | Expression::AccessIndex { .. }
                    );
                    let Some(ty) = pointee.filter(|_| is_part) else { continue };
                    let variable = caller.local_variables.append(LocalVariable { name: None, ty, init: None }, span);
                    let own = caller.expressions.append(Expression::LocalVariable(variable), span);
                    copies.push((std::mem::replace(argument, own), own));
                }
            }
            _ => {}
        }
        copies.iter().for_each(|&(part, own)| copy(block, caller, part, own, span));
        block.push(statement, span);
        copies.iter().for_each(|&(part, own)| copy(block, caller, own, part, span));
    }
}

fn copy(block: &mut Block, function: &mut Function, from: Handle<Expression>, to: Handle<Expression>, span: Span) {
    let value = function.expressions.append(Expression::Load { pointer: from }, span);
    block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
    block.push(Statement::Store { pointer: to, value }, span);
}
