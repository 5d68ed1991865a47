//! The messages for what cannot stand where it does in the outer syntax.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::ast::Bubble;
use crate::parser::quote;
use crate::spelling::{self, alternatives};

const KEYWORDS: [&str; 9] =
    ["claim", "configuration", "context", "endmodule", "imports", "module", "requires", "rule", "syntax"];

/// The keyword that a word at the start of a line is, or is meant to be.
pub fn keyword_like(word: &str) -> Option<&'static str> {
    KEYWORDS.into_iter().find(|&keyword| keyword == word).or_else(|| spelling::nearest(word, KEYWORDS))
}

/// The error, without its place, for a word like a keyword that starts a line inside a module.
pub fn misspelt_keyword(word: &str) -> Option<Diagnostic> {
    Some(match keyword_like(word)? {
        keyword if keyword != word => Diagnostic::error(format!("{} is not a keyword", quote(word)))
            .note(format!("did you mean `{keyword}`?")),
        "imports" => Diagnostic::error("`imports` must come before the sentences of its module")
            .note("move it up, to just after the module's name"),
        "module" => Diagnostic::error("`endmodule` is missing before this module"),
        "requires" => Diagnostic::error("`requires` for a file must stand outside every module")
            .note("move it to the top of the file"),
        _ => return None,
    })
}

/// The error for a misspelt `syntax`, whose productions have become a part of the sentence before them.
pub fn swallowed_syntax(bubble: &Bubble) -> Option<Diagnostic> {
    let mut start = bubble.text_span.start as usize;
    bubble.text.contains("::=").then_some(())?;
    bubble.text.split_inclusive('\n').find_map(|line| {
        let indent = start + line.len() - line.trim_start().len();
        start += line.len();
        let (word, _sort, "::=") = line.split_whitespace().next_tuple()? else { return None };
        let error = misspelt_keyword(word).filter(|_| keyword_like(word) == Some("syntax"))?;
        (indent > bubble.text_span.start as usize)
            .then(|| error.at(Span::new(bubble.span.file, indent..indent + word.len())))
    })
}

/// The error for the token at `span`, which is empty at the end of the file. `expected` has the parser's names.
pub fn unexpected(code: &str, span: Span, expected: &[String]) -> Diagnostic {
    let word = code[span.range()].split_whitespace().next();
    let expects = |name: &str| expected.iter().any(|other| other.trim_matches('"') == name);
    let line = &code[code[..span.start as usize].rfind('\n').map_or(0, |end| end + 1)..];
    let first = line.split_whitespace().next().unwrap_or_default();
    let cause = match word {
        None if expects("endmodule") => {
            Some(Diagnostic::error("`endmodule` is missing at the end of the file"))
        }
        Some("imports" | "module" | "requires") if expects("endmodule") => word.and_then(misspelt_keyword),
        Some(word) if expects("module") && KEYWORDS.contains(&word) => Some(
            Diagnostic::error(format!("`{word}` must stand inside a module"))
                .note("a module starts with `module NAME`, and ends with `endmodule`"),
        ),
        Some(_) if KEYWORDS.iter().any(|keyword| spelling::distance(first, keyword) == Some(0)) => {
            misspelt_keyword(first)
        }
        _ => None,
    };
    if let Some(cause) = cause {
        return cause.at(span);
    }
    let names = expected.iter().filter(|name| !(name.contains("List") && expects("a_sort")));
    let names = names.map(|name| name.replace('"', "`").replace('_', " ")).collect_vec();
    let error = Diagnostic::error(format!("unexpected {}", word.map_or("end of file".to_owned(), quote)));
    let error = error.label(span, format!("expected {}", alternatives(names, usize::MAX)));
    let follows_attributes = code[..span.start as usize].trim_end().ends_with(']');
    match word {
        Some(word) if word.starts_with('[') && follows_attributes => {
            error.note("attributes go in one list, as in `[left, strict]`")
        }
        Some(_) if expects("|") && expects(">") && !expects("a_string") => {
            error.note("`|` separates productions")
        }
        Some(_) if line.contains(" = ") || line.contains(" := ") => error.note("productions follow `::=`"),
        _ => error,
    }
}
