//! The static checks that need more than the grammar: one file for each family.
//!
//! [`syntax`] and [`sentences`] look at the definition as it was written. [`patterns`] and [`bindings`]
//! look at each rule once its macros, lambdas and cells are lowered.

mod bindings;
mod formats;
mod labels;
mod patterns;
mod productions;
mod rewrites;
mod rule_attributes;

use kcore::{Diagnostic, Span};

pub(crate) use bindings::bindings;
pub(crate) use patterns::patterns;

use crate::definition::{Definition, Scope};

/// The faults in productions.
pub(crate) fn syntax(definition: &Definition, scope: &Scope) -> Vec<Diagnostic> {
    let mut errors = productions::check(definition, scope);
    errors.extend(
        scope.productions.iter().filter_map(|&id| formats::check(definition, &definition.productions[id])),
    );
    errors.extend(labels::symbols(definition, scope));
    errors
}

/// The faults in rules, claims and contexts, each with the span of its sentence.
pub(crate) fn sentences(definition: &Definition, scope: &Scope) -> Vec<(Span, Diagnostic)> {
    let sentences: Vec<_> =
        scope.modules.iter().flat_map(|&module| &definition.modules[module].sentences).collect();
    let mut errors = labels::sentences(&sentences);
    errors.extend(rule_attributes::across_functions(definition, &sentences));
    for sentence in sentences {
        let found = rewrites::check(sentence).into_iter().chain(bindings::underscores(sentence));
        errors.extend(
            found.chain(rule_attributes::check(definition, sentence)).map(|error| (sentence.span, error)),
        );
    }
    errors
}
