//! Checks that the modules which only a specification imports leave the language as it is. They may add
//! claims, lemmas, tokens, functions and macros of their own, and rules marked `trusted`, which a report lists.

use kcore::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::rule_attributes::root;
use crate::Input;
use crate::definition::{
    Definition, Key, Module, ModuleId, Production, Role, Sentence, SentenceKind, SortId,
};

const ADVICE: &str =
    "move it into the definition, or give `--definition` a file whose main module imports it";

/// The user's modules that the spec module imports and the main module does not.
fn added(definition: &Definition, inputs: &[Input]) -> Vec<ModuleId> {
    let defining = definition.imported([definition.main_module]);
    let is_users =
        |id: &ModuleId| inputs.iter().any(|input| input.file == Some(definition.modules[*id].span.file));
    let imported = definition.imported(definition.spec_module).into_iter();
    imported.filter(|id| !defining.contains(id)).filter(is_users).collect()
}

/// The faults in syntax.
pub(super) fn syntax(definition: &Definition, inputs: &[Input]) -> Vec<Diagnostic> {
    let mut added = added(definition, inputs);
    let of_programs = definition.imported([definition.syntax_module]);
    added.retain(|id| !of_programs.contains(id));
    let others = definition.imported(definition.roots()).into_iter().filter(|id| !added.contains(id));
    let known: FxHashSet<SortId> =
        others.flat_map(|id| sorts(definition, &definition.modules[id])).map(|(sort, _)| sort).collect();
    let mut errors = Vec::new();
    for module in added.iter().map(|&id| &definition.modules[id]) {
        let is_new = |sort: SortId| !known.contains(&sort) && definition.sorts.width(sort).is_none();
        let new_sorts = sorts(definition, module).filter(|&(sort, _)| is_new(sort));
        let productions = module.productions.iter().map(|&id| &definition.productions[id]);
        let others = productions.filter(|production| !is_new(production.sort));
        let faults = others.filter_map(|production| Some((forbidden(production)?, production.span)));
        errors.extend(new_sorts.map(|(_, span)| ("a sort", span)).chain(faults).map(|(what, span)| {
            Diagnostic::error(format!("a specification cannot declare {what}"))
                .at(span)
                .note("it can add tokens, functions and macros to the sorts of the definition")
                .note(ADVICE)
        }));
    }
    errors
}

/// The sorts that `module` declares, or gives a constructor or a subsort.
fn sorts<'d>(definition: &'d Definition, module: &'d Module) -> impl Iterator<Item = (SortId, Span)> {
    let productions = module.productions.iter().map(|&id| &definition.productions[id]);
    let written = productions.filter(|production| {
        production.parameters == 0
            && !matches!(production.role, Role::Predicate(_) | Role::Projection(_) | Role::Field { .. })
    });
    let declared = module.sorts.iter().map(|declaration| (declaration.sort, declaration.span));
    declared.chain(written.map(|production| (production.sort, production.span)))
}

fn forbidden(production: &Production) -> Option<&'static str> {
    let attributes = &production.attributes;
    let changes_steps = [Key::Strict, Key::Seqstrict, Key::Hybrid, Key::FreshGenerator];
    match production.role {
        _ if changes_steps.into_iter().any(|key| attributes.has(key)) => {
            Some("how the language is evaluated")
        }
        Role::Operator if attributes.is_function_or_macro() => None,
        Role::Operator | Role::ListCons { .. } => Some("a constructor"),
        Role::Subsort => Some("a subsort"),
        _ => None,
    }
}

/// The faults in sentences, each with the span of its sentence.
pub(super) fn sentences(definition: &Definition, inputs: &[Input]) -> Vec<(Span, Diagnostic)> {
    let added = added(definition, inputs);
    let is_allowed = |sentence: &&Sentence| match sentence.kind {
        SentenceKind::Claim => true,
        SentenceKind::Rule => {
            sentence.attributes.has(Key::Simplification)
                || sentence.attributes.has(Key::Trusted)
                    && root(&sentence.body).is_none_or(|id| !definition.productions[id].attributes.is_macro())
                || root(&sentence.body).is_some_and(|id| {
                    let production = &definition.productions[id];
                    production.role == Role::Operator
                        && added.contains(&production.module)
                        && production.attributes.is_function_or_macro()
                })
        }
        SentenceKind::Context | SentenceKind::ContextAlias => false,
    };
    let sentences = added.iter().flat_map(|&id| &definition.modules[id].sentences);
    let refuse = |sentence: &Sentence| {
        let error = Diagnostic::error("a specification cannot add a rule to the language")
            .at(sentence.span)
            .note("to prove it, write `claim`; to assume it of a function, mark it `[simplification]`");
        (sentence.span, error.note(format!("or {ADVICE}")))
    };
    sentences.filter(|sentence| !is_allowed(sentence)).map(refuse).collect()
}
