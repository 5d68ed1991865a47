//! A finished attempt at a claim, as a tree of numbered branches whose states can be looked at.

mod graph;
mod page;
mod trace;

use itertools::Itertools;
use kcore::{Claim, ClaimId, Sources, Table, id};
use kite_symbolic::proof::{End, Origin, Outcome, SegmentId, Verdict};
use kite_symbolic::rewrite::{Probe, State};
use kite_symbolic::term::Term;

pub use page::Page;
pub use trace::Recorder;

use crate::spelling::Speller;
use crate::text::{Text, Tone, counted};
use crate::view::source;
use crate::why::{self, Explanation, Question};
use trace::Leg;

id!(
    /// Branches are numbered in the order in which an outline lists them. People count them from 1.
    pub BranchId
);

/// What the prover's report says of the claim.
pub struct Summary {
    pub claim: ClaimId,
    pub verdict: String,
    pub tone: Tone,
    /// The lines below the verdict.
    pub details: Vec<String>,
}

/// A run of steps without a choice.
pub struct Branch {
    pub parent: Option<BranchId>,
    pub children: Vec<BranchId>,
    /// How many moves come before its first, on the path from the start.
    pub start: u64,
    pub leg: Leg,
    pub end: End,
}

pub struct Proof<'r> {
    pub(crate) claims: &'r Table<ClaimId, Claim>,
    pub(crate) summary: Summary,
    pub(crate) probe: Probe<'r>,
    /// Empty if the claim's left side could not be built.
    pub(crate) branches: Table<BranchId, Branch>,
    /// The one that decided the verdict.
    pub(crate) failed: Option<BranchId>,
    verdict: Verdict,
}

impl BranchId {
    pub const ROOT: BranchId = BranchId(0);

    pub fn number(self) -> u32 {
        self.0 + 1
    }
}

impl<'r> Proof<'r> {
    /// `recorder` has heard every step of the attempt that `outcome` came from.
    pub fn new(
        claims: &'r Table<ClaimId, Claim>,
        summary: Summary,
        probe: Probe<'r>,
        outcome: &Outcome,
        recorder: Recorder,
    ) -> Proof<'r> {
        let (graph, mut trace) = (&outcome.graph, recorder.trace);
        let mut below = graph.iter().filter_map(|(id, segment)| Some((segment.parent?, id))).into_group_map();
        let (mut branches, mut failed) = (Table::<BranchId, Branch>::default(), None);
        let mut pending: Vec<(SegmentId, Option<BranchId>)> =
            Vec::from_iter(graph.ids().next().map(|root| (root, None)));
        while let Some((segment, parent)) = pending.pop() {
            let Some(leg) = trace.legs.remove(&segment) else { continue };
            let start =
                parent.map_or(0, |parent| branches[parent].start + branches[parent].leg.moves.len() as u64);
            let id =
                branches.push(Branch { parent, children: Vec::new(), start, leg, end: graph[segment].end });
            parent.into_iter().for_each(|parent| branches[parent].children.push(id));
            failed = failed.or(trace.failed.as_ref().filter(|(at, _)| *at == segment).map(|_| id));
            pending.extend(below.remove(&segment).into_iter().flatten().map(|child| (child, Some(id))));
        }
        Proof { claims, summary, probe, branches, failed, verdict: outcome.verdict }
    }

    pub(crate) fn claim(&self) -> &'r Claim {
        &self.claims[self.summary.claim]
    }

    /// From the first branch down to this one.
    pub(crate) fn ancestry(&self, branch: BranchId) -> Vec<BranchId> {
        let mut path = std::iter::successors(Some(branch), |&it| self.branches[it].parent).collect_vec();
        path.reverse();
        path
    }

    /// A whole path through `branch`: the one that fails, if that goes there.
    pub(crate) fn path_through(&self, branch: BranchId) -> Vec<BranchId> {
        let failing = self.failed.map(|failed| self.ancestry(failed)).filter(|path| path.contains(&branch));
        let mut path = failing.unwrap_or_else(|| self.ancestry(branch));
        loop {
            let children = &self.branches[path[path.len() - 1]].children;
            let has_failed = |child: &&BranchId| {
                self.branches[**child].end == End::Failed && self.verdict != Verdict::Proved
            };
            let Some(&child) = children.iter().find(has_failed).or(children.first()) else { return path };
            path.push(child);
        }
    }

    /// The branches that leave this one, and those that leave its nearest few ancestors.
    pub(crate) fn around(&self, branch: BranchId, ancestors: usize) -> impl Iterator<Item = BranchId> {
        let path = self.ancestry(branch).into_iter().rev().take(ancestors.saturating_add(1));
        path.flat_map(|branch| self.branches[branch].children.iter().copied())
    }

    pub(crate) fn path_condition(&self, state: &State) -> Vec<Term> {
        self.probe.path_condition(state, &self.claim().variables)
    }

    /// The conjuncts that `after` has and `before` lacks.
    pub(crate) fn assumptions(&self, before: Option<&State>, after: &State) -> Vec<Term> {
        let known = before.map(|before| self.path_condition(before)).unwrap_or_default();
        self.path_condition(after).into_iter().filter(|conjunct| !known.contains(conjunct)).collect()
    }

    /// What sets a branch apart from its siblings: a claim, a condition, or else a rule.
    pub(crate) fn guard(&self, id: BranchId, speller: &Speller, sources: &Sources) -> String {
        let branch = &self.branches[id];
        let before = branch.parent.map(|parent| &self.branches[parent].leg.last);
        let condition = self.assumptions(before, branch.leg.first());
        match (branch.leg.moves[0], condition.iter().map(|conjunct| speller.term(conjunct)).join(" andBool "))
        {
            (origin, none) if none.is_empty() => self.describe(origin, sources),
            (origin @ Origin::Cover(_), condition) => {
                format!("{}, if {condition}", self.describe(origin, sources))
            }
            (_, condition) => condition,
        }
    }

    pub(crate) fn describe(&self, origin: Origin, sources: &Sources) -> String {
        let theory = self.probe.theory();
        match origin {
            Origin::Start => "the claim's left side".into(),
            Origin::Rule(rule) => source::title(theory, sources, &theory.rules[rule]),
            Origin::Cover(claim) => format!("by the claim {}", self.claims[claim].name),
            Origin::Case => "a case of the same state".into(),
            Origin::Invariant => "any round of the loop".into(),
        }
    }

    /// How many rules a branch applies, in words.
    pub(crate) fn length(&self, id: BranchId) -> String {
        counted(self.branches[id].leg.moves.iter().filter(|it| matches!(it, Origin::Rule(_))).count(), "rule")
    }

    /// What becomes of a branch.
    pub(crate) fn ending(&self, id: BranchId) -> (Tone, &'static str) {
        let branch = &self.branches[id];
        match branch.end {
            _ if branch.children.len() > 1 => (Tone::Faint, "splits"),
            _ if !branch.children.is_empty() => (Tone::Faint, "goes on"),
            End::Target => (Tone::Good, "reaches the target"),
            End::Empty => (Tone::Good, "is impossible or met before"),
            _ if self.verdict == Verdict::Vacuous => (Tone::Doubtful, "is impossible"),
            _ if self.verdict == Verdict::Proved => (Tone::Faint, "gives way to another choice"),
            End::Failed => (Tone::Bad, "fails"),
            End::Open | End::Split => (Tone::Doubtful, "is left open"),
        }
    }

    /// The prover's reasons for its verdict.
    pub(crate) fn details(&self) -> Text {
        let mut text = Text::default();
        self.summary.details.iter().for_each(|line| _ = text.line(0).add(Tone::Plain, line));
        text
    }

    pub(crate) fn explain(
        &mut self,
        speller: &Speller,
        sources: &Sources,
        state: &State,
        question: Question,
    ) -> Explanation {
        why::explain(&mut self.probe, speller, sources, state, question)
    }
}
