//! The terms of sentences. They have no brackets and no ambiguity, their lists end in terminators, and
//! record patterns and label applications are plain applications.

use kcore::Span;
use serde::{Deserialize, Serialize};

use super::{CellId, ProductionId, SortId};

/// A sentence that is written with more than [`Term::DEPTH_LIMIT`] levels of nesting is refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub kind: TermKind,
    /// The term's own sort, at or below the one that its place wants. For a form that takes its sort from
    /// its parts, such as a rewrite, it is their least upper bound, or the place's sort if there is none.
    pub sort: SortId,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TermKind {
    /// The term's sort is the variable's, the same at each occurrence. Among cells it may be `Bag`.
    Variable(Variable),
    /// As written, with any quotes and escapes. `$PGM` is a token of sort `KConfigVar`, always under
    /// a semantic cast to the sort of its value.
    Token(String),
    Apply {
        production: ProductionId,
        /// One for each parameter of the production: a sort, or the width of an `MInt`.
        parameters: Vec<SortId>,
        arguments: Vec<Term>,
    },
    /// `A ~> B ~> C`, flattened. `.K` is the empty one.
    Sequence(Vec<Term>),
    Rewrite(Box<Term>, Box<Term>),
    /// `Pattern #as Name`. That the second is a variable, perhaps under a cast, is not checked.
    As(Box<Term>, Box<Term>),
    /// A cast to the term's sort.
    Cast(Cast, Box<Term>),
    /// `#let pattern = argument #in body` and `#fun(pattern => body)(argument)`.
    Let {
        pattern: Box<Term>,
        argument: Box<Term>,
        body: Box<Term>,
    },
    /// `#fun(function)(argument)`, where the function has its rewrites inside it.
    Fun {
        function: Box<Term>,
        argument: Box<Term>,
    },
    /// `pattern :=K subject`, or `:/=K` if negated.
    Matches {
        negated: bool,
        pattern: Box<Term>,
        subject: Box<Term>,
    },
    /// A parent's content is any term of sort `Bag`.
    Cell {
        cell: CellId,
        dots_before: bool,
        content: Box<Term>,
        dots_after: bool,
    },
    /// Cells side by side, flattened. `.Bag` is the empty one.
    Cells(Vec<Term>),
    /// `[[ function ]] cells`
    WithConfiguration {
        function: Box<Term>,
        cells: Box<Term>,
    },
    Logic(Connective, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    /// As written, with any `!`, `?` or `@`. An argument that a record pattern leaves out is `_`.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Plain,
    /// `!X`
    Fresh,
    /// `?X`
    Existential,
    /// `@X`
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cast {
    /// `T:Sort`
    Semantic,
    /// `T::Sort` and `{T}::Sort`
    Strict,
    /// `{T}:>Sort`
    Projection,
}

/// The connectives of matching logic. A quantifier's first argument is its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Connective {
    Top,
    Bottom,
    Not,
    And,
    Or,
    Implies,
    Equals,
    Ceil,
    Floor,
    Exists,
    Forall,
    AlwaysGlobally,
    WeakExistsFinally,
    WeakAlwaysFinally,
}

impl Variable {
    pub fn kind(&self) -> VariableKind {
        match self.name.as_bytes().first() {
            Some(b'!') => VariableKind::Fresh,
            Some(b'?') => VariableKind::Existential,
            Some(b'@') => VariableKind::Set,
            _ => VariableKind::Plain,
        }
    }

    /// Whether each occurrence is a variable of its own: `_`, `!_`, `?_` and `@_`.
    pub fn is_anonymous(&self) -> bool {
        matches!(self.name.as_str(), "_" | "!_" | "?_" | "@_")
    }
}

impl Term {
    pub const DEPTH_LIMIT: usize = 4000;

    pub fn subterms(&self) -> Vec<&Term> {
        match &self.kind {
            TermKind::Variable(_) | TermKind::Token(_) => Vec::new(),
            TermKind::Apply { arguments: terms, .. }
            | TermKind::Sequence(terms)
            | TermKind::Cells(terms)
            | TermKind::Logic(_, terms) => terms.iter().collect(),
            TermKind::Cast(_, term) | TermKind::Cell { content: term, .. } => vec![term],
            TermKind::Rewrite(first, second)
            | TermKind::As(first, second)
            | TermKind::Fun { function: first, argument: second }
            | TermKind::Matches { pattern: first, subject: second, .. }
            | TermKind::WithConfiguration { function: first, cells: second } => vec![first, second],
            TermKind::Let { pattern, argument, body } => vec![pattern, argument, body],
        }
    }

    /// Calls `visit` on this term and then on each subterm, left to right.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        for subterm in self.subterms() {
            subterm.walk(visit);
        }
    }
}
