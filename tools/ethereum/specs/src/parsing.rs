//! What the parsers of the languages share.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Span};
use lalrpop_util::ParseError;

/// `own` explains an error that an action of the grammar gave.
pub fn syntax_error<T, E>(
    error: ParseError<usize, T, E>,
    file: FileId,
    text: &str,
    own: impl FnOnce(E) -> Diagnostic,
) -> Diagnostic {
    let (range, expected) = match error {
        ParseError::User { error } => return own(error),
        ParseError::UnrecognizedToken { token, expected } => (token.0..token.2, expected),
        ParseError::UnrecognizedEof { location, expected } => (location..location, expected),
        _ => (text.len()..text.len(), Vec::new()),
    };
    let found = if range.is_empty() { "end".to_owned() } else { format!("`{}`", &text[range.clone()]) };
    let shown = |it: &String| if it.contains(' ') { it.replace('"', "") } else { it.replace('"', "`") };
    (Diagnostic::error(format!("unexpected {found}")).at(Span::new(file, range)))
        .note(format!("expected {}", expected.iter().map(shown).format(", ")))
}
