//! Warnings about what is allowed but probably not meant, and shows in the definition as it was written. One
//! file for each. Those that need a solver are in the symbolic backend.

mod endless;
mod narrowed_variables;
mod never_cooled;
mod unused_symbols;
mod unused_variables;

use kcore::{Diagnostic, Sources, Span};

use crate::Input;
use crate::definition::{Definition, Scope, Sentence, Term};

struct Subject<'d> {
    definition: &'d Definition,
    scope: &'d Scope,
    sources: &'d Sources,
    inputs: &'d [Input],
}

/// The findings in the user's own files, for a definition without errors.
pub(crate) fn lint(
    definition: &Definition,
    scope: &Scope,
    sources: &Sources,
    inputs: &[Input],
) -> Vec<Diagnostic> {
    let subject = Subject { definition, scope, sources, inputs };
    let mut findings = [unused_symbols::check(&subject), never_cooled::check(&subject)].concat();
    for sentence in subject.sentences().filter(|sentence| subject.is_own(sentence.span)) {
        findings.extend(unused_variables::check(&subject, sentence));
        findings.extend(narrowed_variables::check(&subject, sentence));
        findings.extend(endless::check(&subject, sentence));
    }
    findings
}

impl<'d> Subject<'d> {
    /// Whether a place is in a file on disk, and not in one that is built in.
    fn is_own(&self, span: Span) -> bool {
        self.inputs.iter().any(|input| input.file == Some(span.file))
    }

    fn sentences(&self) -> impl Iterator<Item = &'d Sentence> {
        self.scope.modules.iter().flat_map(|&module| &self.definition.modules[module].sentences)
    }
}

/// Every term in a sentence.
fn terms(sentence: &Sentence) -> Vec<&Term> {
    let mut terms = Vec::new();
    for part in sentence.parts() {
        part.walk(&mut |term| terms.push(term));
    }
    terms
}
