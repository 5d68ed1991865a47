//! A variable that matches less than its annotation says, because another use of it needs a smaller sort.

use itertools::Itertools;
use kcore::Diagnostic;

use super::{Subject, terms};
use crate::definition::{Cast, Sentence, Term, TermKind};

pub(super) fn check(subject: &Subject, sentence: &Sentence) -> Vec<Diagnostic> {
    let narrowed = terms(sentence).into_iter().filter_map(|term| {
        let TermKind::Cast(Cast::Semantic, inner) = &term.kind else { return None };
        let TermKind::Variable(variable) = &inner.kind else { return None };
        (inner.sort != term.sort).then_some((&variable.name, inner.sort, term))
    });
    let warn = |(name, sort, term): (_, _, &Term)| {
        let [found, written] = [sort, term.sort].map(|sort| &subject.definition.sorts[sort].name);
        Diagnostic::warning(format!("`{name}` matches only terms of sort `{found}`"))
            .label(term.span, format!("it is declared as `{written}`, but another use of it needs `{found}`"))
            .note(format!("if that is meant, write `{name}:{found}`"))
    };
    narrowed.unique_by(|&(name, ..)| name).map(warn).collect()
}
