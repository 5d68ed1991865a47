//! Checks that the attributes of a rule make sense together, and with those of its function's other rules.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use crate::definition::{Definition, Key, ProductionId, Sentence, SentenceKind, Term, TermKind};

/// The pairs that no rule can have.
const EXCLUSIVE: [(Key, Key); 5] = [
    (Key::Simplification, Key::Owise),
    (Key::Simplification, Key::Priority),
    (Key::Simplification, Key::Anywhere),
    (Key::Anywhere, Key::Symbolic),
    (Key::Heat, Key::Cool),
];

pub(super) fn check(definition: &Definition, rule: &Sentence) -> Vec<Diagnostic> {
    let (attributes, mut errors) = (&rule.attributes, Vec::new());
    let mut error = |message: String, key| {
        errors
            .extend(attributes.get(key).map(|given| Diagnostic::error(message).at(rule.span).at(given.span)))
    };
    for (one, other) in EXCLUSIVE.into_iter().filter(|&(one, _)| attributes.has(one)) {
        error(format!("a rule cannot be both `{}` and `{}`", one.name(), other.name()), other);
    }
    if !attributes.has(Key::Simplification) {
        error("only a simplification rule can be `syntactic`".into(), Key::Syntactic);
    }
    if function_of(definition, &rule.body).is_none() {
        error("only the rule of a function can be `non-executable`".into(), Key::NonExecutable);
    }
    let everywhere = |key| attributes.argument(key) == Some("");
    let shared = attributes.list(Key::Concrete).any(|name| attributes.list(Key::Symbolic).contains(&name));
    if attributes.has(Key::Concrete) && (everywhere(Key::Concrete) || everywhere(Key::Symbolic) || shared) {
        error("a variable cannot be both `concrete` and `symbolic`".into(), Key::Symbolic);
    }
    if attributes.has(Key::SmtLemma) {
        rule.body.walk(&mut |term| errors.extend(unknown_to_solver(definition, term)));
    }
    errors
}

fn unknown_to_solver(definition: &Definition, term: &Term) -> Option<Diagnostic> {
    let TermKind::Apply { production, .. } = term.kind else { return None };
    let production = &definition.productions[production];
    let is_known =
        [Key::Smtlib, Key::SmtHook, Key::Hook].into_iter().any(|key| production.attributes.has(key));
    (!is_known && !production.attributes.is_macro()).then(|| {
        Diagnostic::error("an `smt-lemma` can only use symbols that the solver knows")
            .at(term.span)
            .label(production.span, "give this an `smtlib` or `smt-hook` attribute")
    })
}

/// Outside lemmas, `concrete` and `symbolic` must hold for the whole of every rule of a function.
pub(super) fn across_functions(definition: &Definition, sentences: &[&Sentence]) -> Vec<(Span, Diagnostic)> {
    let rules = sentences
        .iter()
        .filter(|rule| rule.kind == SentenceKind::Rule && !rule.attributes.has(Key::Simplification));
    let functions =
        rules.filter_map(|rule| Some((function_of(definition, &rule.body)?, rule))).into_group_map();
    let mut errors = Vec::new();
    for (rules, key) in functions.values().cartesian_product([Key::Concrete, Key::Symbolic]) {
        if let Some(other) = rules.iter().find(|rule| rule.attributes.argument(key) != Some("")) {
            for rule in rules.iter().filter(|rule| rule.attributes.has(key)) {
                let message =
                    format!("either all the rules of a function are wholly `{}`, or none is", key.name());
                let error = Diagnostic::error(message).at(rule.span).label(other.span, "this one is not");
                errors.push((rule.span, error.note("if this rule is a lemma, mark it `[simplification]`")));
            }
        }
    }
    errors
}

/// The function that a rule with this body is an equation of.
fn function_of(definition: &Definition, body: &Term) -> Option<ProductionId> {
    root(body).filter(|&production| definition.productions[production].attributes.has(Key::Function))
}

/// The production at the root of the left side of `body`.
pub(crate) fn root(body: &Term) -> Option<ProductionId> {
    match &body.kind {
        TermKind::Rewrite(inner, _)
        | TermKind::WithConfiguration { function: inner, .. }
        | TermKind::Cast(_, inner) => root(inner),
        TermKind::Apply { production, .. } => Some(*production),
        _ => None,
    }
}
