//! K's outer syntax, which is the same for every definition: modules, `syntax` and attributes.

pub mod ast;
mod cursor;
mod lexer;
mod misplaced;
mod salvage;

use std::convert::Infallible;

use kcore::{Diagnostic, FileId, Span};
use lalrpop_util::{ErrorRecovery, ParseError, lalrpop_mod};

pub use cursor::string_length;
pub use misplaced::{keyword_like, misspelt_keyword};
pub use salvage::{Salvage, salvage};

lalrpop_mod!(grammar, "/outer/grammar.rs");

/// What the parser has recovered from.
type Faults<'s> = Vec<ErrorRecovery<usize, lexer::Token<'s>, Infallible>>;

pub enum Entry {
    Requires(ast::Name),
    Module(ast::Module),
}

/// Parses as much of `code` as it can, and reports the rest.
pub fn parse(file: FileId, code: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Entry> {
    parse_tokens(file, code, lexer::tokenize(file, code, diagnostics), diagnostics)
}

/// Parses as much as it can in silence, and keeps a module that lacks its `endmodule`.
pub fn parse_leniently(file: FileId, code: &str) -> Vec<Entry> {
    let (mut tokens, mut is_open) = (Vec::new(), false);
    for (start, token, end) in lexer::tokenize(file, code, &mut Vec::new()) {
        if matches!(token, lexer::Token::Module | lexer::Token::EndModule) {
            let opens = matches!(token, lexer::Token::Module);
            tokens.extend((is_open && opens).then_some((start, lexer::Token::EndModule, start)));
            is_open = opens;
        }
        tokens.push((start, token, end));
    }
    tokens.extend(is_open.then_some((code.len(), lexer::Token::EndModule, code.len())));
    parse_tokens(file, code, tokens, &mut Vec::new())
}

fn parse_tokens(
    file: FileId,
    code: &str,
    tokens: Vec<lexer::Spanned>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Entry> {
    let mut recovered = Vec::new();
    let result = grammar::FileParser::new().parse(file, &mut recovered, tokens.into_iter().map(Ok));
    let (entries, last) = result.map_or_else(|fault| (Vec::new(), Some(fault)), |entries| (entries, None));
    for fault in recovered.into_iter().map(|recovery| recovery.error).chain(last) {
        let (range, expected) = match fault {
            ParseError::UnrecognizedToken { token: (_, lexer::Token::Fault, _), .. } => continue,
            ParseError::UnrecognizedToken { token: (start, _, end), expected } => (start..end, expected),
            ParseError::ExtraToken { token: (start, _, end) } => (start..end, Vec::new()),
            ParseError::UnrecognizedEof { location, expected } => (location..location, expected),
            ParseError::InvalidToken { location } => (location..location, Vec::new()),
        };
        diagnostics.push(misplaced::unexpected(code, Span::new(file, range), &expected));
    }
    entries
}
