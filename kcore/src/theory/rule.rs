//! Rules: steps of the configuration, and equations.

use serde::{Deserialize, Serialize};

use super::{RuleHints, SortId, SymbolId, Term};
use crate::{Span, Table, id};

id!(pub RuleId);
id!(
    /// Local to one rule.
    pub VariableId
);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// In a pattern, the variable matches the values of this sort and its subsorts.
    pub sort: SortId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RuleKind {
    /// Both sides are whole configurations. A cell that the rule leaves alone is one variable on both.
    Step,
    /// The left side applies this function or `anywhere` symbol.
    Equation(SymbolId),
    /// A lemma for the prover. Runs do not use it. Its left side may hold calls at any depth, and one marked
    /// `comm` is here in both orders.
    Simplification,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub kind: RuleKind,
    /// Below its head, it holds only constructors, `anywhere` symbols, literals, variables, [`Term::As`]
    /// and the unit, element and concatenation symbols of collections. The keys of a map and the elements
    /// of a set may be any term whose variables the rest of the pattern binds. A variable may repeat.
    pub left: Term,
    pub requires: Option<Term>,
    pub right: Term,
    pub ensures: Option<Term>,
    pub variables: Table<VariableId, Variable>,
    /// Smaller goes first.
    pub priority: u32,
    /// With its module, as in `IMP.lookup`.
    pub label: Option<String>,
    /// The sentence that this rule is, or was generated from.
    pub span: Span,
    pub hints: RuleHints,
}

impl Rule {
    pub const DEFAULT_PRIORITY: u32 = 50;
    pub const OWISE_PRIORITY: u32 = 200;
}

/// Something that is true or false of a configuration, as the user wrote it. It is lowered to a [`Query`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Proposition {
    /// The left side of a rule, with any `requires`.
    Pattern(String),
    /// A term of sort `Bool`, whose functions may read cells.
    Condition(String),
}

/// A pattern to look for in a configuration, as `--pattern` gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    /// A whole configuration, like the left side of a step.
    pub pattern: Term,
    pub requires: Option<Term>,
    pub variables: Table<VariableId, Variable>,
    /// The variables whose values make up an answer.
    pub reported: Vec<VariableId>,
    /// Those that stand for a variable of a symbolic run's [first state](super::OpenState), each with that one.
    pub inputs: Vec<(VariableId, VariableId)>,
}
