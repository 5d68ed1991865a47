//! Where a claim, a lemma or a rule is written.

use std::fmt;

use serde::Serialize;

use crate::{Sources, Span};

/// How much of a sentence is quoted, in characters.
const QUOTED: usize = 80;

/// A line of a file. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// As diagnostics name it.
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// A rule or a claim of the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Sentence {
    /// With its module.
    pub label: Option<String>,
    /// Where it starts.
    #[serde(flatten)]
    pub place: Place,
    /// The start of its text, on one line.
    pub text: String,
}

impl Place {
    pub fn new(sources: &Sources, span: Span) -> Place {
        let file = &sources[span.file];
        let before = file.text.bytes().take(span.start as usize);
        Place { file: file.name.clone(), line: 1 + before.filter(|&byte| byte == b'\n').count() }
    }
}

impl Sentence {
    pub fn new(sources: &Sources, span: Span, label: Option<&str>) -> Sentence {
        let written = sources[span.file].text.get(span.range()).unwrap_or_default();
        let mut text = Vec::from_iter(written.split_whitespace()).join(" ");
        if let Some((end, _)) = text.char_indices().nth(QUOTED) {
            text.replace_range(end.., "…");
        }
        Sentence { label: label.map(str::to_owned), place: Place::new(sources, span), text }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// Its label and place, or else its place and text.
impl fmt::Display for Sentence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.label {
            Some(label) => write!(formatter, "{label} ({})", self.place),
            None => write!(formatter, "{}  {}", self.place, self.text),
        }
    }
}
