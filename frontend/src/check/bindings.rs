//! Checks that each variable has a value where it is used, and that one marked unused is not used.

use kcore::{Diagnostic, Piece, RuleKind, Signature, SymbolKind, VariableId};
use rustc_hash::FxHashSet;

use crate::definition::{Sentence, TermKind};
use crate::lower::draft::{Node, Outcome, Sides};
use crate::{Backend, spelling};

/// A prover may leave a variable open: one that starts with `?`, or that only a condition describes.
pub(crate) fn bindings(signature: &Signature, rule: &Sides, kind: RuleKind, backend: Backend) -> Outcome {
    let (mut bound, mut keys) = (FxHashSet::default(), Vec::new());
    let below_root = rule.left.children.iter().chain(&rule.cells);
    below_root.for_each(|pattern| bind(signature, pattern, &mut bound, &mut keys));
    bound.extend(rule.left.mention());
    if kind == RuleKind::Simplification {
        bound.extend(rule.patterns().flat_map(Node::nodes).filter_map(Node::mention));
    }
    if backend == Backend::Symbolic {
        bound.extend(rule.requires.iter().flat_map(Node::nodes).filter_map(Node::mention));
        bound.extend(
            rule.variables.iter().filter(|(_, variable)| variable.name.starts_with('?')).map(|(id, _)| id),
        );
    }
    let uses = || keys.iter().copied().chain(rule.expressions()).flat_map(Node::nodes);
    let is_quantifier = |node: &&Node| {
        node.symbol()
            .map(|symbol| &signature.symbols[symbol])
            .is_some_and(|symbol| symbol.binder && !symbol.is_head())
    };
    bound.extend(uses().filter(is_quantifier).filter_map(|quantifier| quantifier.children[0].as_variable()));

    let unbound = uses().find_map(|node| Some((node, node.as_variable().filter(|id| !bound.contains(id))?)));
    let Some((node, variable)) = unbound else { return Ok(()) };
    let name = &rule.variables[variable].name;
    Err(match name.starts_with('?') {
        true => Diagnostic::error(format!("a run cannot choose a value for `{name}`"))
            .at(node.span)
            .note("a variable that starts with `?` needs the symbolic backend"),
        false => {
            let variables = bound.iter().map(|&id| rule.variables[id].name.as_str());
            let words =
                signature.symbols.values().filter_map(|symbol| match symbol.notation.layout.first()? {
                    Piece::Text(text) => text.split([' ', '(']).next(),
                    _ => None,
                });
            let words =
                words.filter(|word| word.starts_with(char::is_uppercase)).chain(["true", "false", "$PGM"]);
            let known = variables.filter(|name| !name.starts_with('#')).chain(words);
            let advice = "a variable gets its value by being matched, on the left of `=>`";
            spelling::suggest(
                Diagnostic::error(format!("`{name}` has no value here")).at(node.span),
                name,
                known,
                advice,
            )
        }
    })
}

/// The left side of a claim is a term, so all its variables have values, as those of a lemma do.
pub(crate) fn claim_bindings(signature: &Signature, claim: &Sides) -> Outcome {
    bindings(signature, claim, RuleKind::Simplification, Backend::Symbolic)
        .map_err(|error| error.note("to claim that some value exists, start its name with `?`"))
}

/// Finds the variables that `pattern` binds, and the calls in it, which only use theirs.
fn bind<'n>(
    signature: &Signature,
    pattern: &'n Node,
    bound: &mut FxHashSet<VariableId>,
    calls: &mut Vec<&'n Node>,
) {
    let is_call = pattern.symbol().is_some_and(|symbol| match signature.symbols[symbol].kind {
        SymbolKind::Builtin(hook) => !super::patterns::builds_collection(hook),
        kind => matches!(kind, SymbolKind::Function { .. }),
    });
    if is_call {
        return calls.push(pattern);
    }
    bound.extend(pattern.mention());
    pattern.children.iter().for_each(|child| bind(signature, child, bound, calls));
}

/// A name such as `_X` says that the variable is mentioned only once.
pub(super) fn underscores(sentence: &Sentence) -> Vec<Diagnostic> {
    let (mut seen, mut errors) = (FxHashSet::default(), Vec::new());
    for part in sentence.parts() {
        part.walk(&mut |term| {
            if let TermKind::Variable(variable) = &term.kind
                && variable.name.trim_start_matches(['?', '!', '@']).starts_with('_')
                && !variable.is_anonymous()
                && !seen.insert(&variable.name)
            {
                let error =
                    Diagnostic::error(format!("`{}` is marked as unused, but is used here", variable.name));
                errors.push(error.at(term.span).note("remove the `_` from its name"));
            }
        });
    }
    errors
}
