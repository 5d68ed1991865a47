//! A variable that a sentence mentions only once, which is often a misspelling of another name.

use itertools::Itertools;
use kcore::Diagnostic;

use super::{Subject, terms};
use crate::definition::{Key, Sentence, TermKind, VariableKind};
use crate::spelling;

/// The names that have a meaning of their own.
const SPECIAL: [&str; 3] = ["HOLE", "HERE", "THIS_CONFIGURATION"];

pub(super) fn check(subject: &Subject, sentence: &Sentence) -> Vec<Diagnostic> {
    let mentions = terms(sentence).into_iter().filter_map(|term| match &term.kind {
        TermKind::Variable(variable) if variable.kind() == VariableKind::Plain => {
            Some((variable.name.as_str(), term.span))
        }
        _ => None,
    });
    let mentions = mentions.collect_vec();
    let counts = mentions.iter().counts_by(|(name, _)| *name);
    let is_listed = |name: &str| {
        let keys = [Key::Concrete, Key::Symbolic, Key::UnboundVariables];
        keys.into_iter().any(|key| sentence.attributes.list(key).contains(&name))
    };
    let unused = mentions.iter().filter(|(name, _)| {
        counts[name] == 1 && !name.starts_with(['_', '$']) && !SPECIAL.contains(name) && !is_listed(name)
    });
    let warn = |&(name, span): &(&str, _)| {
        let mut warning = Diagnostic::warning(format!("the variable `{name}` is not used")).at(span);
        let productions = subject.scope.productions.iter().map(|&id| &subject.definition.productions[id]);
        let constants = productions.filter(|each| each.items.len() == 1).filter_map(|each| each.keyword());
        let mut constants = constants.filter(|constant| {
            name.len() > 2 && spelling::distance(name, constant).is_some_and(|slips| slips <= 2)
        });
        if let Some(constant) = constants.next() {
            warning = warning.note(format!("it matches anything: did you mean `{constant}`?"));
        }
        warning.note(format!("if it is only there to be matched, write `_` or `_{name}`"))
    };
    unused.map(warn).collect()
}
