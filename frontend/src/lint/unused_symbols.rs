//! A production that nothing mentions, and that is not just data for programs to write.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Span};
use rustc_hash::FxHashSet;

use super::{Subject, terms};
use crate::definition::{
    Content, Key, Production, ProductionId, Role, Sentence, SentenceKind, SortId, Term, TermKind,
};

/// With one of these, a production says that it is unused, or has a use or a name outside the rules.
const EXCUSES: [Key; 10] = [
    Key::Unused,
    Key::Symbol,
    Key::Klabel,
    Key::Overload,
    Key::Hook,
    Key::Smtlib,
    Key::SmtHook,
    Key::NoEvaluators,
    Key::FreshGenerator,
    Key::Hybrid,
];

pub(super) fn check(subject: &Subject) -> Vec<Diagnostic> {
    let Subject { definition, scope, .. } = subject;
    let (mentioned, executed) = (mentioned(subject), executed(subject));
    let in_programs = definition.imported([definition.syntax_module]);
    let is_result =
        |sort| definition.sorts.find("KResult").is_some_and(|result| scope.is_subsort(sort, result));
    let unread = unread_text(subject);
    let check = |&id: &ProductionId| {
        let production: &Production = &definition.productions[id];
        let (attributes, word) = (&production.attributes, production.keyword()?);
        if production.role != Role::Operator
            || mentioned.contains(&id)
            || !subject.is_own(production.span)
            || EXCUSES.iter().any(|&key| attributes.has(key))
            || unread.iter().any(|text| text.contains(word))
        {
            return None;
        }
        let is_defined = attributes.is_function_or_macro();
        let consequence = match in_programs.contains(&production.module) && !is_defined {
            true if is_result(production.sort) || !executed.contains(&production.sort) => return None,
            true => "it has no rule, unlike others of its sort",
            false => "no rule, context or configuration mentions it",
        };
        let warning = Diagnostic::warning(format!("the symbol `{word}` is not used"))
            .label(production.span, consequence);
        Some(warning.note("if that is meant, mark it `[unused]`"))
    };
    scope.productions.iter().filter_map(check).collect()
}

/// The productions that any term applies.
fn mentioned(subject: &Subject) -> FxHashSet<ProductionId> {
    let productions = &subject.definition.productions;
    let mut all = subject.sentences().flat_map(terms).collect_vec();
    for cell in subject.definition.cells.values() {
        if let Content::Leaf { initial, .. } = &cell.content {
            initial.walk(&mut |term| all.push(term));
        }
    }
    let applied = |term: &Term| {
        let TermKind::Apply { production, .. } = term.kind else { return None };
        Some(if let Role::Field { record, .. } = productions[production].role { record } else { production })
    };
    all.into_iter().filter_map(applied).collect()
}

/// The sorts of the constructors that steps take from the front of the computation. Macros, equations and rewrites
/// inside a term or in other cells only work on data.
fn executed(subject: &Subject) -> FxHashSet<SortId> {
    let (definition, mut computations) = (subject.definition, Vec::new());
    let is_step = |sentence: &&Sentence| {
        sentence.kind == SentenceKind::Rule
            && ![Key::Anywhere, Key::Simplification].iter().any(|&key| sentence.attributes.has(key))
    };
    for sentence in subject.sentences().filter(is_step) {
        computations.push(&sentence.body);
        sentence.body.walk(&mut |term| match &term.kind {
            TermKind::Cell { cell, content, .. } if definition.cells[*cell].attributes.has(Key::Maincell) => {
                computations.push(content)
            }
            _ => {}
        });
    }
    let fronts = computations.into_iter().filter_map(front).map(|id| &definition.productions[id]);
    let constructors = fronts.filter(|it| !it.attributes.is_function_or_macro());
    constructors.map(|production| production.sort).collect()
}

fn front(term: &Term) -> Option<ProductionId> {
    match &term.kind {
        TermKind::Apply { production, .. } => Some(*production),
        TermKind::Sequence(items) => front(items.first()?),
        TermKind::Rewrite(left, _) => front(left),
        _ => None,
    }
}

/// The code of the modules that take no part, such as those of the other backend, which may use a symbol.
fn unread_text<'d>(subject: &Subject<'d>) -> Vec<&'d str> {
    let Subject { definition, scope, sources, .. } = subject;
    let modules = scope.modules.iter().map(|&module| definition.modules[module].span);
    let read = modules.chain(definition.prose.iter().copied()).sorted().collect_vec();
    let gaps = |file: FileId| {
        let (text, mut from, mut gaps) = (&sources[file].text, 0, Vec::new());
        for span in read
            .iter()
            .copied()
            .filter(|span| span.file == file)
            .chain([Span::new(file, text.len()..text.len())])
        {
            gaps.extend(text.get(from..span.start as usize).filter(|gap| gap.contains("rule")));
            from = from.max(span.end as usize);
        }
        gaps
    };
    subject.inputs.iter().filter_map(|input| input.file).flat_map(gaps).collect()
}
