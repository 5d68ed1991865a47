//! Proofs of claims: a search over symbolic steps, in which every branch must reach the target, be covered
//! by a claim, or be impossible.
//!
//! A claim is assumed only after a real step, so a circular proof is an induction on the length of a run.

mod abbreviation;
mod agenda;
mod checkpoint;
mod choice;
mod conclude;
mod cover;
mod doubt;
mod frame;
mod goal;
mod graph;
mod haste;
mod judged;
mod loops;
mod outcome;
mod refute;
mod report;
mod search;
mod target;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use kcore::replay::Replay;
use kcore::{Claim, ClaimId, ClaimKind, Fingerprint, Rule, Table, Target};

pub use checkpoint::Checkpoint;
pub use graph::{End, Graph, Origin, Segment, SegmentId};
pub use judged::{Judge, judged_claim, prove_from};
pub use loops::{CutPoints, Invariant, LoopReport, Loops, Suggestion};
pub use outcome::{Counterexample, Counts, Failure, Outcome, Reason, Used, Verdict};

use crate::rewrite::{Lemmas, Limit, Limits, Rules, State};
use search::Prover;

/// How often a path may split in a second attempt, which lacks the claims that may be its invariants.
const SECOND_DEPTH: u32 = 40;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// K's reading: a path on which something has no value, and a precondition that cannot hold, are proved.
    pub assume_defined: bool,
    pub limits: Limits,
}

pub struct Task<'a> {
    pub claims: &'a Table<ClaimId, Claim>,
    pub claim: ClaimId,
    /// The claims that may be used, which may include `claim` itself.
    pub assumed: &'a [ClaimId],
    pub options: &'a Options,
    /// It must come from the same task on the same theory.
    pub resume: Option<&'a Checkpoint>,
    /// Where to look for the invariants of loops, if an all-path claim is to be proved by induction over them.
    pub loops: Option<&'a dyn Loops>,
}

/// Hears from a proof every few steps, on the thread that proves.
pub trait Observer {
    fn progress(&mut self, counts: &Counts) -> Control;

    /// Answers [`Control::Save`], unless the proof is at a point that it cannot be resumed from.
    fn save(&mut self, checkpoint: Checkpoint);

    /// A flag that ends the proof as interrupted, even in the middle of a solver query.
    fn interrupt(&self) -> Option<Arc<AtomicBool>> {
        None
    }

    /// Is told of every state, for a debugger's sake.
    fn hear(&mut self, _news: News) {}

    /// Otherwise steps are fused, and it does not hear of the states that they pass over.
    fn needs_every_state(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub enum News<'s> {
    /// The next state of a segment, and how it follows from the one before.
    Reached(SegmentId, Origin, &'s State),
    /// The state that the attempt's [`Failure`] describes, unless a later one follows.
    Failed(SegmentId, &'s State),
    /// Another attempt begins.
    Retried,
    /// The outcome is that of the attempt before this one.
    Withdrawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Continue,
    Save,
}

impl Observer for () {
    fn progress(&mut self, _: &Counts) -> Control {
        Control::Continue
    }

    fn save(&mut self, _: Checkpoint) {}

    fn needs_every_state(&self) -> bool {
        false
    }
}

/// Tries to prove one claim, on this thread. If that fails after using claims that it neither names nor
/// trusts, it is tried again without them.
pub fn prove(rules: &Rules, task: Task, replay: &mut dyn Replay, observer: &mut dyn Observer) -> Outcome {
    let start = Instant::now();
    let first = Prover::new(rules, &task, Lemmas::All, Some(&mut *replay), &mut *observer).prove(task.resume);
    // A claim that was not asked for may say less than the steps that it stood for, or be false.
    let is_asked_for = |other: &ClaimId| {
        *other == task.claim || task.claims[*other].trusted || task.claims[task.claim].depends.contains(other)
    };
    if !matches!(first.verdict, Verdict::Stuck | Verdict::Unknown)
        || first.used.claims.iter().all(is_asked_for)
    {
        return first;
    }
    let assumed: Vec<ClaimId> = task.assumed.iter().copied().filter(is_asked_for).collect();
    let mut options = *task.options;
    options.limits.time = options.limits.time.map(|time| time.saturating_sub(start.elapsed()));
    options.limits.depth = options.limits.depth.min(SECOND_DEPTH);
    let task = Task { assumed: &assumed, options: &options, ..task };
    observer.hear(News::Retried);
    let second = Prover::new(rules, &task, Lemmas::All, Some(replay), &mut *observer).prove(None);
    match second.verdict {
        Verdict::Proved | Verdict::Refuted | Verdict::Stuck | Verdict::Bounded(Limit::Interrupted) => second,
        _ => {
            observer.hear(News::Withdrawn);
            first
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Equality {
    Valid,
    /// On these values of its variables, the equations alone give the two sides different values.
    Differ(Vec<(String, kcore::Term)>),
    Unknown,
}

/// Whether the sides of a rule are equal wherever its condition holds and its left side has a value. No lemma is used.
pub(crate) fn compare_sides(rules: &Rules, rule: &Rule, limits: &Limits) -> Equality {
    let mut claims = Table::default();
    let claim = claims.push(Claim {
        name: String::new(),
        label: None,
        span: rule.span,
        kind: ClaimKind::Functional,
        circularity: false,
        trusted: false,
        depends: Vec::new(),
        left: rule.left.clone(),
        requires: rule.requires.clone(),
        targets: vec![Target { right: rule.right.clone(), ensures: rule.ensures.clone() }],
        variables: rule.variables.clone(),
        existentials: rule.hints.existentials.clone(),
        fingerprint: Fingerprint::default(),
    });
    let options = &Options { assume_defined: true, limits: *limits };
    let task = Task { claims: &claims, claim, assumed: &[], options, resume: None, loops: None };
    let outcome = Prover::new(rules, &task, Lemmas::None, None, &mut ()).prove(None);
    match (outcome.verdict, outcome.failure.and_then(|failure| failure.counterexample)) {
        (Verdict::Proved, _) => Equality::Valid,
        (_, Some(counterexample)) => Equality::Differ(counterexample.model),
        _ => Equality::Unknown,
    }
}
