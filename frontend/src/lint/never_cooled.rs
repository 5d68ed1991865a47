//! A strict argument or a `HOLE` whose sort has no results, so that what is heated from it never comes back.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::{Subject, terms};
use crate::check::root;
use crate::definition::{Attributes, Key, Production, Role, SentenceKind, SortId, TermKind};

pub(super) fn check(subject: &Subject) -> Vec<Diagnostic> {
    let productions = subject.scope.productions.iter().map(|&id| &subject.definition.productions[id]);
    let strict = productions
        .flat_map(|each| strict_sorts(each).into_iter().map(|sort| (sort, &each.attributes, each.span)));
    let contexts = subject.sentences().filter(|sentence| sentence.kind == SentenceKind::Context);
    let holes = contexts.filter_map(|context| {
        let is_hole =
            |kind: &TermKind| matches!(kind, TermKind::Variable(variable) if variable.name == "HOLE");
        let hole = terms(context).into_iter().find(|term| is_hole(&term.kind))?;
        Some((hole.sort, &context.attributes, context.span))
    });
    let own = strict.chain(holes).filter(|&(.., span)| subject.is_own(span));
    let places =
        own.filter_map(|(sort, attributes, span)| Some(((sort, result_sort(subject, attributes)?), span)));
    let by_sort = places.into_group_map().into_iter().sorted();
    by_sort.filter_map(|((sort, result), spans)| warn(subject, sort, result, &spans)).collect()
}

/// The sorts of the arguments that a production evaluates first, unless a context alias has a say in how.
fn strict_sorts(production: &Production) -> Vec<SortId> {
    let attributes = &production.attributes;
    let key =
        [Key::Strict, Key::Seqstrict].into_iter().find(|&key| attributes.has(key) && !attributes.is_macro());
    let positions = key
        .and_then(|key| attributes.list(key).map(|text| text.parse().ok()).collect::<Option<Vec<usize>>>());
    let Some(positions) = positions else { return Vec::new() };
    let strict = (1..)
        .zip(production.arguments())
        .filter(|(number, _)| positions.is_empty() || positions.contains(number));
    strict.map(|(_, sort)| sort).unique().collect()
}

fn result_sort(subject: &Subject, attributes: &Attributes) -> Option<SortId> {
    subject.definition.sorts.find(attributes.argument(Key::Result).unwrap_or("KResult"))
}

fn warn(subject: &Subject, sort: SortId, result: SortId, spans: &[Span]) -> Option<Diagnostic> {
    let Subject { definition, scope, .. } = subject;
    let productions = || scope.productions.iter().map(|&id| &definition.productions[id]);
    let is_shared = |&other: &SortId| scope.is_subsort(other, sort) && scope.is_subsort(other, result);
    let is_hybrid = |each: &Production| each.attributes.has(Key::Hybrid) && scope.is_subsort(each.sort, sort);
    let [sort_name, result_name] = [sort, result].map(|sort| &definition.sorts[sort].name);
    // A rule of the predicate can make a result of anything.
    let is_predicate =
        |each: &Production| each.role == Role::Predicate(result) || each.label == format!("is{result_name}");
    let mut defined = subject.sentences().filter_map(|sentence| root(&sentence.body));
    if !scope.sorts.contains(&result)
        || sort == SortId::K
        || scope.sorts.iter().any(is_shared)
        || productions().any(is_hybrid)
        || defined.any(|id| is_predicate(&definition.productions[id]))
    {
        return None;
    }
    let mut warning =
        Diagnostic::warning(format!("a strict argument of sort `{sort_name}` can never be cooled"));
    warning = warning.label(
        spans[0],
        format!("it is evaluated until it is a `{result_name}`, and no `{sort_name}` is one"),
    );
    if spans.len() > 1 {
        warning = warning
            .note(format!("the same holds in {} more of the productions and contexts", spans.len() - 1));
    }
    let advice = format!(
        "give the two a common subsort, as in `syntax {result_name} ::= Value` and `syntax {sort_name} ::= Value`"
    );
    Some(warning.note(advice).note("or list only the arguments that are to be evaluated, as in `strict(1)`"))
}
