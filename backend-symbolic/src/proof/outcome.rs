//! What a proof attempt comes to, as plain data that can be printed, saved and sent between threads.

use std::collections::BTreeSet;

use kcore::{ClaimId, RuleId, Signature, SymbolId, Table, Term, Variable, VariableId};
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Graph, LoopReport};
use crate::rewrite::Limit;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub used: Used,
    pub loops: LoopReport,
    pub counts: Counts,
    /// The branch that decided the verdict, unless that is `Proved` or `Vacuous`.
    pub failure: Option<Failure>,
    pub graph: Graph,
    /// Where to go on from, if the observer or a limit on the whole proof stopped it.
    pub checkpoint: Option<Checkpoint>,
    /// A sentence on each installed solver that failed, and was ignored.
    pub warnings: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// The claim holds, provided that those in [`Used::claims`] do.
    Proved,
    /// A run on the interpreter contradicts the claim.
    Refuted,
    /// A branch ends outside the target, but no run was found that does.
    Stuck,
    Bounded(Limit),
    /// The solver could not tell, or something is not supported.
    Unknown,
    /// The precondition cannot hold.
    Vacuous,
}

/// What a proof relies on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Used {
    /// With the rules that are marked `trusted`.
    pub lemmas: BTreeSet<RuleId>,
    /// Trusted or not, and the claim itself if it served as a circularity.
    pub claims: BTreeSet<ClaimId>,
    /// Functions that are not `total`, and whose unevaluated calls were taken to have a value.
    pub assumed_defined: BTreeSet<SymbolId>,
    /// Hashes of unknown bytes, which were taken to be free of collisions and near misses.
    pub ideal_hashes: BTreeSet<SymbolId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub steps: u64,
    /// The branches that have been opened, the first one included.
    pub branches: u64,
    /// The branches that are still to be closed.
    pub open: u64,
    pub solver_queries: u64,
}

/// A branch that could not be closed. Its terms are printed with `signature` and `variables`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub reason: Reason,
    pub signature: Signature,
    pub variables: Table<VariableId, Variable>,
    /// A whole configuration, or the left side of a functional claim.
    pub state: Term,
    /// The nearest of the claim's right sides, with the values that matching gave its `?` variables.
    pub target: Term,
    pub path_condition: Vec<Term>,
    /// The conditions that could not be shown. It is empty if the state does not have the target's shape.
    pub unshown: Vec<Term>,
    /// The last few rules applied, the latest last.
    pub last_rules: Vec<RuleId>,
    pub counterexample: Option<Counterexample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reason {
    /// No rule applies, and the state is not in the target.
    NoRuleApplies,
    /// The two sides of a functional claim were not shown to be equal.
    SidesDiffer,
    /// This call may have no value. `rule` is [`RuleId::NONE`] if the claim itself makes it.
    Undefined {
        call: Term,
        rule: RuleId,
    },
    Limit(Limit),
    /// A sentence on what the prover cannot do.
    Unsupported(String),
}

/// A run that contradicts a claim.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    /// The values of the claim's variables, by name. An unnamed one is left out if it has the plainest value of its sort.
    pub model: Vec<(String, Term)>,
    /// The last configuration of the run, or the value of a functional claim's left side.
    pub end: Term,
    /// What the claim wants in its place. Only its `?` variables are left open.
    pub target: Term,
    pub steps: u64,
    /// Why the next step fails, if the run ends that way and not for want of a rule.
    pub error: Option<String>,
}
