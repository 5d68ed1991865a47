//! Rules, claims and contexts.

use kcore::Span;
use serde::{Deserialize, Serialize};

use super::{Attributes, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SentenceKind {
    Rule,
    Claim,
    Context,
    ContextAlias,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sentence {
    pub kind: SentenceKind,
    /// From `[name]:` it has its module, as in `IMP.lookup`, except on a context alias. From the
    /// `label` attribute it is as written.
    pub label: Option<String>,
    pub body: Term,
    pub requires: Option<Term>,
    /// Never on a context or a context alias.
    pub ensures: Option<Term>,
    pub attributes: Attributes,
    /// From the keyword to the attributes.
    pub span: Span,
}

impl Sentence {
    /// Its body, and then its conditions.
    pub fn parts(&self) -> impl Iterator<Item = &Term> {
        [&self.body].into_iter().chain(&self.requires).chain(&self.ensures)
    }
}
