//! The shape of a proof. A run of steps is one node, so its size follows the branches and not the steps.

use kcore::{ClaimId, RuleId, Table, id};
use serde::{Deserialize, Serialize};

id!(pub SegmentId);

/// The first segment starts at the claim's left side.
pub type Graph = Table<SegmentId, Segment>;

/// A run of steps without a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub parent: Option<SegmentId>,
    pub origin: Origin,
    pub steps: u64,
    pub end: End,
}

/// How a segment follows from the end of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Start,
    Rule(RuleId),
    /// A claim covers the state, and stands for the steps to its right side.
    Cover(ClaimId),
    /// The same state under a further condition.
    Case,
    /// A state of the parent at the head of a loop, generalised to every later visit.
    Invariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Open,
    /// The segments whose parent this is go on from it.
    Split,
    Target,
    /// Nothing is left to show: no state satisfies the path condition, or the state has been met before.
    Empty,
    Failed,
}
