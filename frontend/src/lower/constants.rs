//! Evaluates the builtins that a rule applies to literals. As in K, one that has no value is an error.

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, Hook, Signature, SymbolId, Value};

use super::draft::{Draft, Head, Node, Outcome};

/// A greater power or shift is left for the run that needs it.
const LARGEST_EXPONENT: i64 = 1 << 12;

pub fn fold(signature: &Signature, rule: &mut Draft) -> Outcome {
    in_results(signature, &mut rule.body)?;
    rule.requires.iter_mut().chain(&mut rule.ensures).try_for_each(|condition| evaluate(signature, condition))
}

fn in_results(signature: &Signature, node: &mut Node) -> Outcome {
    match node.head {
        Head::Rewrite => evaluate(signature, &mut node.children[1]),
        _ => node.children.iter_mut().try_for_each(|child| in_results(signature, child)),
    }
}

fn evaluate(signature: &Signature, node: &mut Node) -> Outcome {
    node.children.iter_mut().try_for_each(|child| evaluate(signature, child))?;
    let Some((symbol, hook)) = node.symbol().and_then(|id| Some((id, signature.symbols[id].hook()?))) else {
        return Ok(());
    };
    let is_folded = hook.is_pure()
        && ["BOOL.", "INT.", "FLOAT.", "STRING."].iter().any(|family| hook.name().starts_with(family));
    if !is_folded {
        return Ok(());
    }
    let Some(mut arguments) = node.children.iter().map(constant).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    let is_small =
        |exponent: &Value| exponent.as_small_int().is_some_and(|exponent| exponent <= LARGEST_EXPONENT);
    if matches!(hook, Hook::IntPow | Hook::IntShl) && !is_small(&arguments[1]) {
        return Ok(());
    }
    let value = hook.call(&mut Standalone { signature, world: World::sealed() }, symbol, &mut arguments);
    let value =
        value.map_err(|reason| Diagnostic::error(format!("this has no value: {reason}")).at(node.span))?;
    *node = Node::new(
        value.to_literal(signature).map_or(Head::Symbol(value.head()), Head::Literal),
        [],
        node.span,
    );
    Ok(())
}

fn constant(node: &Node) -> Option<Value> {
    match &node.head {
        Head::Literal(literal) => Some(Value::from_literal(literal)),
        Head::Symbol(truth @ (SymbolId::TRUE | SymbolId::FALSE)) => Some(Value::constant(*truth)),
        _ => None,
    }
}
