//! Checks that each label names one sentence, and each symbol one production.

use kcore::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::definition::{Definition, Item, Role, Scope, Sentence, SentenceKind};

pub(super) fn sentences(sentences: &[&Sentence]) -> Vec<(Span, Diagnostic)> {
    let (mut seen, mut errors) = (FxHashMap::default(), Vec::new());
    for sentence in sentences.iter().filter(|sentence| sentence.kind != SentenceKind::ContextAlias) {
        let (Some(label), span) = (&sentence.label, sentence.span) else { continue };
        if label.contains(|letter: char| letter.is_whitespace() || letter == '`') {
            errors.push((span, Diagnostic::error("a label cannot have spaces or backticks").at(span)));
        }
        let suffixes: &[&str] =
            if sentence.kind == SentenceKind::Context { &["", "-heat", "-cool"] } else { &[""] };
        for label in suffixes.iter().map(|suffix| format!("{label}{suffix}")) {
            if let Some(first) = seen.insert(label.clone(), span) {
                let error = Diagnostic::error(format!("two sentences have the label `{label}`"));
                errors.push((span, error.at(first).label(span, "this is the other")));
                break;
            }
        }
    }
    errors
}

pub(super) fn symbols(definition: &Definition, scope: &Scope) -> Vec<Diagnostic> {
    let (mut seen, mut errors) = (FxHashMap::default(), Vec::new());
    for production in scope.productions.iter().map(|&id| &definition.productions[id]) {
        if !matches!(production.role, Role::Operator | Role::ListCons { .. } | Role::ListTerminator { .. })
            || production.label.is_empty()
        {
            continue;
        }
        if let Some(first) = seen.insert(&production.label, production.span) {
            let error = Diagnostic::error(format!("two productions have the symbol `{}`", production.label));
            errors.push(error.at(production.span).label(first, "this is the other"));
        }
        if let Some(Item::Terminal(name)) = production.items.first()
            && let Some(sort) = name.strip_prefix("is").and_then(|sort| definition.sorts.find(sort))
            && scope.sorts.contains(&sort)
            && production.is_prefix()
            && production.items.get(1) == Some(&Item::Terminal("(".into()))
        {
            let error = Diagnostic::error(format!("`{name}` is already the predicate of a sort"));
            errors
                .push(error.at(production.span).note("rules can use it, and add to it, with no declaration"));
        }
    }
    errors
}
