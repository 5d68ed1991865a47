//! Claims: what a specification asks the prover to show about a theory.

use serde::{Deserialize, Serialize};

use super::{Term, Variable, VariableId};
use crate::{Span, Table, id};

id!(pub ClaimId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClaimKind {
    /// Every path from the left that ends passes through a target. Both are whole configurations.
    AllPath,
    /// Some path from the left never ends, or passes through a target.
    OnePath,
    /// The left is a call, and equals a target with no step taken.
    Functional,
}

/// For all values of its variables that meet `requires`, `left` reaches one of `targets`.
///
/// Its terms may call functions anywhere, and hold no [`Term::As`]. A cell that the claim does not mention
/// is one variable on both sides, except the counter behind fresh values: if a step can change that, it
/// ends as an existential.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// No other claim has it. It is the label if there is one, and else counts the unlabelled claims of the
    /// module, as in `SUM-SPEC.#2`.
    pub name: String,
    /// With its module, as in `SUM-SPEC.loop`. A claim with `#Or` on its left is several of one label.
    pub label: Option<String>,
    pub span: Span,
    pub kind: ClaimKind,
    /// It is marked `circularity`.
    pub circularity: bool,
    /// It is assumed, and never proved.
    pub trusted: bool,
    /// What `depends` names. They may form cycles.
    pub depends: Vec<ClaimId>,
    pub left: Term,
    pub requires: Option<Term>,
    /// One for each side of an `#Or`, and none for `#Bottom`.
    pub targets: Vec<Target>,
    pub variables: Table<VariableId, Variable>,
    /// The variables that a target may choose. They are in neither `left` nor `requires`.
    pub existentials: Vec<VariableId>,
    /// A digest of this claim, of all that it `depends` on, and of the theory with its lemmas. Positions,
    /// comments and other claims do not enter it.
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub right: Term,
    pub ensures: Option<Term>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(pub [u8; 32]);

impl Claim {
    /// Whether `name` is this claim's name or label, with or without the module.
    pub fn answers_to(&self, name: &str) -> bool {
        let mut names = [&self.name].into_iter().chain(&self.label);
        names.any(|own| own == name || own.split_once('.').is_some_and(|(_, short)| short == name))
    }
}

/// The first state of a symbolic run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenState {
    /// A call of the theory's initializer.
    pub term: Term,
    pub requires: Option<Term>,
    pub variables: Table<VariableId, Variable>,
}
