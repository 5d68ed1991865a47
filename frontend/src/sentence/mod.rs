//! The text of a sentence to sorted terms, in four steps.
//!
//! The forest becomes a graph of [`choices`]. [`inference`] finds the largest sorts for its variables that
//! leave some reading well sorted. [`selection`] picks one such reading, and [`elaboration`] makes terms of it.
//! If any of that fails, [`causes`] looks for the reason.

mod causes;
mod choices;
mod elaboration;
mod habits;
mod imports;
mod inference;
mod lattice;
mod mismatch;
mod names;
mod reading;
mod selection;
mod tags;
#[cfg(test)]
mod tests;
mod widening;

use std::sync::OnceLock;

use kcore::{Diagnostic, Span};

use crate::definition::{Definition, Form, ModuleId, Term, TermKind};
use crate::grammar::sentences::{self, Operands, Purpose, SentenceGrammar};
pub use causes::Cause;
use choices::Choices;
pub use habits::stem;
use inference::Model;
use lattice::Lattice;

pub struct SentenceParser<'d> {
    definition: &'d Definition,
    module: ModuleId,
    /// The modules that it is taken to import, though it does not.
    added: Vec<ModuleId>,
    purpose: Purpose,
    grammar: SentenceGrammar,
    lattice: Lattice,
    /// The grammar with operands of any sort. It is made when the first sentence fails to parse.
    lenient: OnceLock<Option<SentenceGrammar>>,
}

/// The text of a sentence.
#[derive(Clone, Copy)]
pub struct Written<'t> {
    pub text: &'t str,
    pub span: Span,
    pub narrowing: Narrowing,
}

pub struct Clauses {
    pub body: Term,
    pub requires: Option<Term>,
    pub ensures: Option<Term>,
}

/// When the right side of a rewrite at the top may not have a larger sort than the left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Narrowing {
    /// If the left side applies a function or a macro.
    ForFunctions,
    Always,
}

impl<'d> SentenceParser<'d> {
    pub fn new(definition: &'d Definition, module: ModuleId, purpose: Purpose) -> Result<Self, Diagnostic> {
        Self::with_imports(definition, module, purpose, Vec::new())
    }

    fn with_imports(
        definition: &'d Definition,
        module: ModuleId,
        purpose: Purpose,
        added: Vec<ModuleId>,
    ) -> Result<Self, Diagnostic> {
        let grammar = sentences::generate(definition, module, &added, purpose, Operands::OfTheirSort)?;
        let lattice = Lattice::new(definition, &grammar);
        Ok(SentenceParser { definition, module, added, purpose, grammar, lattice, lenient: OnceLock::new() })
    }

    /// The ways to sort the variables. There are none if no reading is well sorted.
    fn models(&self, choices: &mut Choices, narrowing: Narrowing) -> Result<Vec<Model>, Diagnostic> {
        widening::forbid(self.definition, choices, narrowing);
        let models = inference::models(&self.lattice, choices)?;
        if !models.is_empty() {
            return Ok(models);
        }
        choices.loosen_annotations();
        inference::models(&self.lattice, choices)
    }

    /// Parses a sentence. An error says what went wrong, and [`SentenceParser::causes`] may find why.
    pub fn read(&self, Written { text, span, narrowing }: Written) -> Result<Clauses, Diagnostic> {
        let forest = self.grammar.parser.parse(self.grammar.start, text, span)?;
        let mut choices = reading::read(self, &self.grammar, &forest)??;
        let models = self.models(&mut choices, narrowing)?;
        if models.is_empty() {
            return Err(mismatch::explain(self, &choices));
        }
        let (tree, model) = selection::select(self, &forest, &choices, &models)?;
        let sentence = elaboration::elaborate(self, &choices, model, &tree)?;
        let TermKind::Apply { production, arguments, .. } = sentence.kind else {
            return Ok(Clauses { body: sentence, requires: None, ensures: None });
        };
        let (has_requires, has_ensures) = match self.definition.productions[production].form() {
            Some(Form::Sentence { requires, ensures }) => (requires, ensures),
            _ => (false, false),
        };
        let mut clauses = arguments;
        let ensures = clauses.pop_if(|_| has_ensures);
        let requires = clauses.pop_if(|_| has_requires);
        let body = clauses.pop().ok_or_else(|| Diagnostic::error("this sentence has no body").at(span))?;
        Ok(Clauses { body, requires, ensures })
    }
}
