//! Checks that what a rule matches is a pattern: no function stands in it, except to compute a key.

use kcore::{Diagnostic, Hook, RuleKind, Signature, SortId, SymbolKind};

use crate::lower::draft::{Head, Node, Outcome, Sides, Variables};

pub(crate) fn patterns(signature: &Signature, rule: &Sides, kind: RuleKind) -> Outcome {
    let below_root =
        if kind == RuleKind::Step { std::slice::from_ref(&rule.left) } else { &rule.left.children };
    below_root.iter().chain(&rule.cells).try_for_each(|node| check(signature, node, &rule.variables))
}

fn check(signature: &Signature, node: &Node, variables: &Variables) -> Outcome {
    let mut matched = &node.children[..];
    match node.symbol().map(|symbol| &signature.symbols[symbol]) {
        Some(symbol) => match symbol.kind {
            SymbolKind::Builtin(Hook::MapElement | Hook::SetElement) => matched = &matched[1..],
            SymbolKind::Builtin(Hook::MapConcat | Hook::SetConcat | Hook::ListConcat) => one_rest(node)?,
            SymbolKind::Builtin(hook) if builds_collection(hook) => {}
            SymbolKind::Builtin(_) | SymbolKind::Function { .. } => {
                return Err(Diagnostic::error(format!("the function `{}` cannot be matched", symbol.name))
                    .at(node.span)
                    .note("match a variable here, and compare it in `requires`")
                    .note("if this rule is a lemma, mark it `[simplification]`"));
            }
            _ => {}
        },
        None if node.head == Head::Sequence => rest_is_last(node, variables)?,
        None => {}
    }
    matched.iter().try_for_each(|child| check(signature, child, variables))
}

pub(super) fn builds_collection(hook: Hook) -> bool {
    use Hook::*;
    matches!(hook, MapUnit | MapElement | MapConcat | SetUnit | SetElement | SetConcat)
        || matches!(hook, ListUnit | ListElement | ListConcat | ListPush)
}

/// A collection can be matched with only one variable for the rest of it.
fn one_rest(concatenation: &Node) -> Outcome {
    let operands = concatenation.clone().flatten(&concatenation.head);
    match operands.iter().filter(|operand| operand.as_variable().is_some()).collect::<Vec<_>>()[..] {
        [first, second, ..] => {
            Err(Diagnostic::error("only one variable or `...` can match the rest of a collection")
                .at(second.span)
                .label(first.span, "this matches the rest already"))
        }
        _ => Ok(()),
    }
}

fn rest_is_last(sequence: &Node, variables: &Variables) -> Outcome {
    let items = sequence.clone().flatten(&Head::Sequence);
    let is_sequence =
        |item: &&Node| item.mention().is_some_and(|variable| variables[variable].sort == SortId::K);
    items.iter().rev().skip(1).find(is_sequence).map_or(Ok(()), |item| {
        Err(Diagnostic::error(
            "only the end of a sequence can be matched by a variable of sort `K`, or by `...`",
        )
        .at(item.span)
        .note("a variable of sort `KItem` matches one item anywhere"))
    })
}
