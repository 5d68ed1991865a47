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
mod specification;

use kcore::{Diagnostic, Span};

pub(crate) use bindings::{bindings, claim_bindings};
pub(crate) use patterns::patterns;
pub(crate) use rule_attributes::root;

use crate::Input;
use crate::definition::{Definition, Scope};

/// The faults in productions.
pub(crate) fn syntax(definition: &Definition, scope: &Scope, inputs: &[Input]) -> Vec<Diagnostic> {
    let mut errors = productions::check(definition, scope);
    errors.extend(
        scope.productions.iter().filter_map(|&id| formats::check(definition, &definition.productions[id])),
    );
    errors.extend(specification::syntax(definition, inputs));
    errors.extend(labels::symbols(definition, scope));
    errors
}

/// The faults in rules, claims and contexts, each with the span of its sentence.
pub(crate) fn sentences(definition: &Definition, scope: &Scope, inputs: &[Input]) -> Vec<(Span, Diagnostic)> {
    let sentences: Vec<_> =
        scope.modules.iter().flat_map(|&module| &definition.modules[module].sentences).collect();
    let mut errors = labels::sentences(&sentences);
    errors.extend(rule_attributes::across_functions(definition, &sentences));
    errors.extend(specification::sentences(definition, inputs));
    for sentence in sentences {
        let found = rewrites::check(sentence).into_iter().chain(bindings::underscores(sentence));
        errors.extend(
            found.chain(rule_attributes::check(definition, sentence)).map(|error| (sentence.span, error)),
        );
    }
    errors
}
