//! What came of proving, as plain data with every term in the definition's own syntax. It serialises to
//! what `kite prove --json` prints.

use std::fmt;

use kcore::ClaimId;
use kite_symbolic::proof;
use serde::{Deserialize, Serialize};

use super::{Counts, Invariant, Place, Sentence};
use crate::{Diagnostic, Explanation};

/// The verdicts on a set of claims. It displays as the report that `kite prove` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Proofs {
    /// In source order, and without those that are trusted.
    pub claims: Vec<ClaimReport>,
    /// The wall-clock time for all of them.
    pub seconds: f64,
    /// About saved proofs that could not be read or written.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

impl Proofs {
    /// Whether every verdict is [`Verdict::Proved`].
    pub fn all_proved(&self) -> bool {
        self.claims.iter().all(|claim| claim.verdict == Verdict::Proved)
    }
}

/// The verdict on one claim, with its grounds.
#[derive(Clone, Debug, Serialize)]
pub struct ClaimReport {
    /// Its label with its module, or else its number there, as in `SUM-SPEC.#1`.
    pub name: String,
    /// Where it starts.
    #[serde(flatten)]
    pub place: Place,
    /// Whether it holds.
    pub verdict: Verdict,
    /// Whether the work was done now, or saved earlier.
    pub origin: Origin,
    /// What the proof took on trust, itself or through the proofs of other claims.
    pub trust: Trust,
    /// Those that were inferred for loops, unless the proof was saved earlier.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub invariants: Vec<Invariant>,
    /// Why it is not proved.
    pub failure: Option<Failure>,
    /// The size of the proof.
    #[serde(flatten)]
    pub counts: Counts,
    /// The wall-clock time spent on it now.
    pub seconds: f64,
    #[serde(skip)]
    pub(super) id: ClaimId,
    /// The claims that its own proof applied.
    #[serde(skip)]
    pub(super) used: Vec<ClaimId>,
}

/// Only [`Verdict::Proved`] says that a claim holds, and only [`Verdict::Refuted`] that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It holds, if what the proof took on trust does.
    Proved,
    /// A run on the interpreter contradicts it.
    Refuted,
    /// The proof cannot go on, and no counterexample was found.
    Stuck,
    /// The proof reached a limit, or was interrupted.
    Bounded,
    /// The solver could not tell, or the claim needs something that is not supported.
    Unknown,
    /// Its precondition cannot hold, so it says nothing.
    Vacuous,
}

/// How much of a proof was found in [`Plan::save`](super::Plan::save).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// None of it.
    Fresh,
    /// A part.
    Resumed,
    /// All of it.
    Saved,
}

/// What a proof relies on and does not show.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trust {
    /// The `simplification` rules that it applied.
    pub lemmas: Vec<Sentence>,
    /// The `trusted` claims that it applied.
    pub claims: Vec<Sentence>,
    /// The `trusted` rules that it applied.
    pub rules: Vec<Sentence>,
    /// The hashes whose digests it took to lie far apart, and so never to collide.
    pub ideal_hashes: Vec<Sentence>,
    /// The functions whose unevaluated calls it took to have a value.
    pub assumed_defined: Vec<Sentence>,
}

/// Where a proof stopped.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Failure {
    /// In a sentence.
    pub reason: String,
    /// A run that contradicts the claim.
    pub counterexample: Option<Counterexample>,
    /// What is known of the variables on this branch.
    pub path_condition: Vec<String>,
    /// The cells in which the state is not the target.
    pub differences: Vec<Difference>,
    /// Why no rule goes on from the state, if work is left there.
    pub why: Explanation,
    /// The conditions that could not be shown.
    pub unshown: Vec<String>,
    /// The last few rules applied, the latest last.
    pub last_rules: Vec<Sentence>,
}

/// Values for a claim's variables, and what the interpreter does with them.
#[derive(Clone, Debug, Serialize)]
pub struct Counterexample {
    /// They meet the precondition.
    pub values: Vec<Binding>,
    /// How many rules the run applies.
    pub steps: u64,
    /// The cells in which its last configuration is not the target.
    pub differences: Vec<Difference>,
    /// Why its next step fails, if it ends that way.
    pub error: Option<String>,
}

/// A variable with a value.
#[derive(Clone, Debug, Serialize)]
pub struct Binding {
    /// As it is written.
    pub name: String,
    /// In the definition's syntax.
    pub value: String,
}

/// The part of a cell's content that is not as a claim wants it.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The cell's name. A functional claim has none.
    pub cell: Option<String>,
    /// What the state holds.
    pub reached: String,
    /// What the target holds.
    pub wanted: String,
}

impl From<proof::Verdict> for Verdict {
    fn from(verdict: proof::Verdict) -> Verdict {
        match verdict {
            proof::Verdict::Proved => Verdict::Proved,
            proof::Verdict::Refuted => Verdict::Refuted,
            proof::Verdict::Stuck => Verdict::Stuck,
            proof::Verdict::Bounded(_) => Verdict::Bounded,
            proof::Verdict::Unknown => Verdict::Unknown,
            proof::Verdict::Vacuous => Verdict::Vacuous,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} = {}", self.name, self.value)
    }
}
