//! A rule such as `A + B => A + B`, whose author meant the builtin `+Int` on the right.

use itertools::Itertools;
use kcore::Diagnostic;

use super::{Subject, terms};
use crate::definition::{Item, Sentence, SentenceKind, Term, TermKind};
use crate::sentence::stem;

pub(super) fn check(subject: &Subject, sentence: &Sentence) -> Option<Diagnostic> {
    let rewrites = terms(sentence).into_iter().filter_map(|term| match &term.kind {
        TermKind::Rewrite(left, right) => Some((left, right)),
        _ => None,
    });
    let (left, right) = rewrites.exactly_one().ok().filter(|_| sentence.kind == SentenceKind::Rule)?;
    let TermKind::Apply { production, .. } = right.kind else { return None };
    let written = subject.definition.productions[production].keyword().filter(|_| is_same(left, right))?;
    let builtins = ["Int", "Bool"].map(|sort| format!("{}{sort}", stem(written)));
    let builtin = builtins.into_iter().find(|builtin| {
        let terminal = Item::Terminal(builtin.clone());
        subject.definition.productions.values().any(|production| production.items.contains(&terminal))
    })?;
    let warning =
        Diagnostic::warning("this rule rewrites a term to itself, so a run that takes it never ends");
    Some(
        warning
            .label(right.span, format!("this `{written}` is the language's own"))
            .note(format!("did you mean `{builtin}`?")),
    )
}

/// Whether two terms differ only in their annotations.
fn is_same(first: &Term, second: &Term) -> bool {
    match (&first.kind, &second.kind) {
        (TermKind::Cast(_, inner), _) => is_same(inner, second),
        (_, TermKind::Cast(_, inner)) => is_same(first, inner),
        (
            TermKind::Apply { production, arguments, .. },
            TermKind::Apply { production: other, arguments: others, .. },
        ) => {
            production == other && arguments.iter().zip(others).all(|(first, second)| is_same(first, second))
        }
        (TermKind::Variable(_) | TermKind::Token(_), _) => first.kind == second.kind,
        _ => false,
    }
}
