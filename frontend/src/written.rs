//! A definition as a reader meets it: each file's declarations in their order, with every module parsed,
//! whether or not the main one imports it.

use std::path::Path;

use kcore::{Diagnostic, FileId, Span, Table};
use rayon::prelude::*;

use crate::definition::{Definition, Term};
use crate::grammar::sentences::Purpose;
use crate::load::{Spec, parse_module, parse_tolerating, with_deep_stacks};
use crate::outer;
use crate::recovery::Doubts;
use crate::sentence::{Narrowing, SentenceParser};
use crate::{Options, Parsed, Tolerance};

pub use crate::files::Outline;
pub use crate::outer::{Entry, ast};

pub struct Written {
    pub parsed: Parsed,
    /// The `requires` and modules of each file, those of the other backend included.
    pub entries: Table<FileId, Vec<Entry>>,
}

/// Reads a definition, and a file of claims with its module if one is given. A sentence that nothing imports
/// is left out in silence if it does not parse.
pub fn parse_written(path: &Path, spec: Option<(&Path, Option<&str>)>, options: &Options) -> Written {
    Written::new(parse_imported(path, spec, options, Tolerance::Strict))
}

/// The first half of [`parse_written`], which parses only the modules that are imported.
pub fn parse_imported(
    path: &Path,
    spec: Option<(&Path, Option<&str>)>,
    options: &Options,
    tolerance: Tolerance,
) -> Parsed {
    parse_tolerating(path, spec.map(|(path, module)| Spec { path, module }), options, tolerance)
}

impl Written {
    /// The second half of [`parse_written`].
    pub fn new(mut parsed: Parsed) -> Written {
        let entries = parsed.code.iter().map(|(file, code)| outer::parse_leniently(file, code)).collect();
        if let Some(definition) = &mut parsed.definition {
            parsed.diagnostics.extend(with_deep_stacks(|| parse_unused(definition, &entries)).err());
        }
        Written { parsed, entries }
    }
}

fn parse_unused(definition: &mut Definition, entries: &Table<FileId, Vec<Entry>>) {
    let unparsed = entries.values().flatten().filter_map(|entry| {
        let Entry::Module(written) = entry else { return None };
        let id = definition.find_module(&written.name.text)?;
        let module = &definition.modules[id];
        (module.span == written.span && module.sentences.is_empty()).then_some((id, written))
    });
    let unparsed: Vec<_> = unparsed.collect();
    let parsed: Vec<_> = unparsed
        .into_par_iter()
        .map(|(id, written)| (id, parse_module(definition, id, written, &Doubts::default()).0))
        .collect();
    for (id, sentences) in parsed {
        definition.modules[id].sentences = sentences;
    }
}

/// Parses each text, which stands at its span, as a term in a rule of the main module.
pub fn parse_terms(definition: &Definition, texts: &[(&str, Span)]) -> Result<Vec<Term>, Vec<Diagnostic>> {
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let parse_all = || {
        let parser = SentenceParser::new(definition, definition.main_module, Purpose::Patterns)?;
        let parse = |&(text, span): &(&str, Span)| {
            let clauses = parser.parse(text, span, Narrowing::ForFunctions)?;
            match clauses.requires.or(clauses.ensures) {
                Some(clause) => Err(Diagnostic::error("a term cannot have a condition").at(clause.span)),
                None => Ok(clauses.body),
            }
        };
        Ok(texts.par_iter().map(parse).collect::<Vec<_>>())
    };
    let outcomes = with_deep_stacks(parse_all).flatten().map_err(|error| vec![error])?;
    let (terms, errors): (_, Vec<_>) = itertools::Itertools::partition_result(outcomes.into_iter());
    if errors.is_empty() { Ok(terms) } else { Err(errors) }
}
