//! Looks for a better reason than an unexpected token why a sentence does not parse.

use kcore::{Diagnostic, Span};

use super::{SentenceParser, inference, mismatch, reading};
use crate::definition::Role;
use crate::grammar::sentences::{self, Operands, Purpose};

/// `unexpected` is what the parser said of `text`, which stands at `span`.
pub fn explain(parser: &SentenceParser, text: &str, span: Span, unexpected: Diagnostic) -> Diagnostic {
    let fault = unexpected.labels.first().map_or(0, |label| (label.span.start - span.start) as usize);
    let located = |(start, end, error): (usize, usize, Diagnostic)| {
        error.at(Span::new(span.file, span.start as usize + start..span.start as usize + end))
    };
    let unknown = unknown_cell(parser, text, fault).or_else(|| unknown_sort(parser, text, fault));
    unknown.map(located).or_else(|| wrong_sort(parser, text, span)).unwrap_or(unexpected)
}

/// The name after the last `sign` at or before `fault`, if the fault is in it or just after, and where
/// the two start and end.
fn name_after<'t>(
    text: &'t str,
    fault: usize,
    sign: char,
    inner: &[char],
) -> Option<(usize, &'t str, usize)> {
    let start = if text[fault..].starts_with(sign) { fault } else { text[..fault].rfind(sign)? };
    let rest = text[start + 1..].trim_start_matches(inner);
    let name = rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '-').next()?;
    let end = text.len() - rest.len() + name.len();
    (fault <= end && name.starts_with(char::is_alphabetic)).then_some((start, name, end))
}

fn unknown_cell(parser: &SentenceParser, text: &str, fault: usize) -> Option<(usize, usize, Diagnostic)> {
    let (start, name, end) = name_after(text, fault, '<', &['/'])?;
    let SentenceParser { definition, grammar, purpose, .. } = parser;
    let is_it = |&id: &_| matches!(definition.productions[id].role, Role::Cell(cell) if definition.cells[cell].name == name);
    let is_unknown = *purpose != Purpose::Configurations
        && text[end..].starts_with('>')
        && !grammar.scope.productions.iter().any(is_it);
    let error = Diagnostic::error(format!("this module has no cell `<{name}>`"));
    is_unknown.then(|| {
        (start, end + 1, error.note("declare it in a `configuration`, or import the module that does"))
    })
}

fn unknown_sort(parser: &SentenceParser, text: &str, fault: usize) -> Option<(usize, usize, Diagnostic)> {
    let (start, name, end) = name_after(text, fault, ':', &[':', '>'])?;
    let is_known = |sort| parser.grammar.scope.sorts.contains(&sort);
    let is_unknown = name.starts_with(char::is_uppercase)
        && fault < end
        && !parser.definition.sorts.find(name).is_some_and(is_known);
    let error = Diagnostic::error(format!("this module has no sort `{name}`"));
    is_unknown.then(|| {
        (start, end, error.note("declare it with `syntax`, or import a module that makes it public"))
    })
}

/// Parses the text again with operands of any sort, and lets inference say which one does not fit.
fn wrong_sort(parser: &SentenceParser, text: &str, span: Span) -> Option<Diagnostic> {
    let generate =
        || sentences::generate(parser.definition, parser.module, parser.purpose, Operands::OfAnySort).ok();
    let grammar = parser.lenient.get_or_init(generate).as_ref()?;
    let forest = grammar.parser.parse(grammar.start, text, span).ok()?;
    let choices = reading::read(parser, grammar, &forest).ok()?;
    inference::models(&parser.lattice, &choices).ok()?.is_empty().then(|| mismatch::explain(parser, &choices))
}
