//! What symbols and rules say to the prover alone.
//!
//! Matching logic is lowered to terms of sort `Bool`: `#Equals` to an equality builtin, `#And`, `#Or`, `#Not`
//! and `#Implies` to the builtins of `Bool`, `#Top` and `#Bottom` to `true` and `false`. The `P` of a
//! constrained term `T #And P` joins `requires` or `ensures`, and a step with `#Or` on its right becomes
//! several steps. Only the forms of [`Logic`] are left.

use serde::{Deserialize, Serialize};

use super::VariableId;

/// A symbol of logic. Its kind is that of a partial function without equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Logic {
    /// `#Ceil(Term)`, of sort `Bool`: whether the term has a value. A lemma with this at the root of its left
    /// side says when a call is defined.
    Defined,
    /// `#Exists(Variable, Bool)`. The variable occurs nowhere else in its rule or claim.
    Exists,
    /// `#Forall(Variable, Bool)`, likewise.
    Forall,
    /// A constant without a value, which only an equation or a lemma yields. In a step it is `ensures false`.
    Bottom,
}

/// A function of the standard module `UNIFICATION`. It speaks of the unknowns in a term and not of their values, so
/// only a symbolic run or search can evaluate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unification {
    Unifiable,
    Variables,
    VariablesMap,
    RenameVariables,
    Freeze,
    MetaVariables,
    Thaw,
}

impl Unification {
    /// The function that `hook(name)` means.
    pub fn from_hook(name: &str) -> Option<Unification> {
        Some(match name.strip_prefix("UNIFICATION.")? {
            "unifiable" => Unification::Unifiable,
            "variables" => Unification::Variables,
            "variablesMap" => Unification::VariablesMap,
            "renameVariables" => Unification::RenameVariables,
            "freezeVariables" => Unification::Freeze,
            "metaVariables" => Unification::MetaVariables,
            "rename" => Unification::Thaw,
            _ => return None,
        })
    }
}

/// How a symbol is put to the SMT solver.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Smt {
    /// `smtlib(name)`: as an uninterpreted function.
    Uninterpreted(String),
    /// `smt-hook(text)`: as an operator of the solver, or an expression in `#1`, `#2` and so on.
    Interpreted(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SymbolHints {
    pub logic: Option<Logic>,
    pub unification: Option<Unification>,
    pub smt: Option<Smt>,
    /// Equal results come from equal arguments.
    pub injective: bool,
    /// `no-evaluators`: it is meant to have no equations, so a call that none matches may well have a value.
    pub uninterpreted: bool,
    /// It is expanded before a run starts, so no rule sees it.
    pub is_macro: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RuleHints {
    /// The `?X` of the right side and of `ensures`: new unknowns each time that the rule applies.
    pub existentials: Vec<VariableId>,
    /// The equation or lemma waits until each of these matches a ground value. A rule that waits has not
    /// failed to match, so one of a later priority does not apply in its place.
    pub concrete: Vec<VariableId>,
    /// The equation or lemma applies only if none of these matches a ground value.
    pub symbolic: Vec<VariableId>,
    /// The right side is defined wherever the left is.
    pub preserves_definedness: bool,
    /// The solver may take it as an axiom.
    pub smt_lemma: bool,
    /// It is an assumption, which a proof that applies it must list.
    pub trusted: bool,
}
