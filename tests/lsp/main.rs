//! Talks to `kite lsp` as an editor does. A place in a file is given as some of its text, with `‸` at the cursor.

mod context;
mod diagnostics;
mod editor;
mod half_typed;
mod protocol;
mod reading;
mod rename;

/// A language in three files, and a specification of it.
const LANGUAGE: [(&str, &str); 4] = [
    ("tally.k", include_str!("tally/tally.k")),
    ("parts/grammar.md", include_str!("tally/parts/grammar.md")),
    ("parts/steps.k", include_str!("tally/parts/steps.k")),
    ("add-spec.k", include_str!("tally/add-spec.k")),
];
