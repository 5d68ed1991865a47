//! The search for a proof: takes each open goal as far as it goes without a choice, and opens what follows.

use std::mem;

use kcore::replay::Replay;
use kcore::{Claim, ClaimId, ClaimKind, Hook, RuleId, RuleKind, Table, VariableId};
use rustc_hash::FxHashSet;

use super::choice::Choice;
use super::cover::{Cover, can_use};
use super::frame::frames;
use super::goal::{Demand, Goal, History};
use super::loops::Induction;
use super::{
    Checkpoint, Control, Counts, End, Failure, Graph, Judge, News, Observer, Origin, Outcome, Segment,
    SegmentId, Task, Used, Verdict,
};
use crate::rewrite::{
    Doubt, Event, Fusion, Halt, Halting, Lemmas, Limit, Purpose, Rewriter, Rules, State, Step, Successor,
};
use crate::term::Term;

const STEPS_PER_REPORT: u64 = 256;
/// How often a state may be split by the cases of its calls without a step between.
pub const MOST_CASES: u32 = 12;
/// The same, in looking for a case in which the precondition holds.
const PRECONDITION_CASES: u32 = 4;
/// After a failure without a counterexample, how many more goals are looked at for one that has.
const SECOND_CHANCES: u32 = 32;

pub struct Prover<'a> {
    pub(super) rewriter: Rewriter<'a>,
    pub(super) claims: &'a Table<ClaimId, Claim>,
    pub(super) claim: &'a Claim,
    pub(super) assumed: Vec<ClaimId>,
    pub(super) frames: Vec<VariableId>,
    pub(super) replay: Option<&'a mut dyn Replay>,
    /// What stands in for the claim's targets, and for the search for a counterexample.
    pub(super) judge: Option<&'a mut dyn Judge>,
    pub(super) observer: &'a mut dyn Observer,
    fusion: Option<Fusion<'a>>,
    /// The next goal is the last.
    pub(super) agenda: Vec<Goal>,
    /// Goals that wait until the agenda is empty.
    pub(super) deferred: Vec<Goal>,
    pub(super) choices: Vec<Choice>,
    pub(super) induction: Induction<'a>,
    /// Calls that were taken to have values, each with a goal in which it was made.
    pub(super) doubts: Vec<(Goal, Doubt)>,
    /// States that a step has produced, with their versions.
    pub(super) visited: FxHashSet<(Term, u64)>,
    pub(super) graph: Graph,
    pub(super) counts: Counts,
    /// The count of steps at which a search in haste next asks the solver.
    pub(super) next_check: u64,
    pub(super) used: Used,
    pub(super) failure: Option<(Verdict, Failure)>,
}

impl<'a> Prover<'a> {
    pub fn new(
        rules: &'a Rules<'a>,
        task: &Task<'a>,
        lemmas: Lemmas,
        replay: Option<&'a mut (dyn Replay + '_)>,
        observer: &'a mut dyn Observer,
    ) -> Prover<'a> {
        let Task { claims, claim, assumed, options, .. } = *task;
        let claim = &claims[claim];
        let mut rewriter = Rewriter::new(rules, Purpose::Proof, lemmas, &options.limits);
        rewriter.assume_defined = options.assume_defined;
        rewriter.needs_successor = claim.kind == ClaimKind::OnePath && !options.assume_defined;
        // An all-path claim holds of a state that vanishes, which has no path at all.
        let may_vanish = rewriter.needs_successor
            && rules.theory.rules.values().any(|rule| rule.kind == RuleKind::Step && rule.ensures.is_some());
        let is_usable =
            |other: &Claim| can_use(claim, other) && !(may_vanish && other.kind == ClaimKind::AllPath);
        Prover {
            assumed: assumed.iter().copied().filter(|&other| is_usable(&claims[other])).collect(),
            replay: replay.map(|replay| replay as &mut dyn Replay),
            induction: Induction::new(task.loops.filter(|_| claim.kind == ClaimKind::AllPath)),
            ..Prover::with(rewriter, claims, claim, observer)
        }
    }

    /// One that assumes no claim.
    pub(super) fn with(
        mut rewriter: Rewriter<'a>,
        claims: &'a Table<ClaimId, Claim>,
        claim: &'a Claim,
        observer: &'a mut dyn Observer,
    ) -> Prover<'a> {
        rewriter.solver.stop_on(observer.interrupt());
        Prover {
            rewriter,
            claims,
            claim,
            assumed: Vec::new(),
            frames: frames(claim),
            replay: None,
            judge: None,
            fusion: None,
            observer,
            agenda: Vec::new(),
            deferred: Vec::new(),
            choices: Vec::new(),
            induction: Induction::default(),
            doubts: Vec::new(),
            visited: FxHashSet::default(),
            graph: Graph::default(),
            counts: Counts::default(),
            next_check: super::haste::STEPS_PER_CHECK,
            used: Used::default(),
            failure: None,
        }
    }

    pub fn prove(mut self, resume: Option<&Checkpoint>) -> Outcome {
        if resume.and_then(|checkpoint| self.resume(checkpoint)).is_none() {
            let segment = self.first_segment();
            let state = State::new(Term::EMPTY, self.rewriter.variables(&self.claim.variables));
            let mut goal = Goal::new(state, Demand::Reach, History::new(segment));
            match self.start(&mut goal) {
                Ok(true) => self.keep_doubts(&goal),
                Ok(false) if self.rewriter.assume_defined => self.close(&goal, End::Empty),
                Ok(false) => return self.outcome(Verdict::Vacuous, None),
                Err(halt) => return self.halted(&goal, halt, None),
            }
        }
        self.search()
    }

    pub(super) fn first_segment(&mut self) -> SegmentId {
        self.counts.branches = 1;
        self.graph.push(Segment { parent: None, origin: Origin::Start, steps: 0, end: End::Open })
    }

    /// Pursues the goals on the agenda. A judge hears of every path, since a later one may still refute the claim.
    pub(super) fn search(mut self) -> Outcome {
        let sides = self.claim.targets.iter().map(|target| &target.right);
        let stops = sides.chain(self.assumed.iter().map(|&claim| &self.claims[claim].left));
        let summarised = self.judge.as_ref().and_then(|judge| judge.summarised_rule());
        let rules = self.rewriter.rules.theory.rules.ids();
        let last_rules = rules.filter(|&rule| self.induction.is_head(rule)).chain(summarised).collect();
        self.fusion = (!self.observer.needs_every_state()).then(|| Fusion::new(stops.collect(), last_rules));
        let mut chances = if self.judge.is_some() { u32::MAX } else { SECOND_CHANCES };
        while let Some(mut goal) = self.next_goal() {
            if let Err(halt) = self.pursue(&mut goal) {
                let is_local =
                    matches!(halt, Halt::Limit(Limit::Depth | Limit::Recursion) | Halt::Refused(_));
                if self.judge.is_some() && matches!(halt, Halt::Limit(Limit::Depth)) {
                    self.note_halt(&goal, halt);
                } else if !is_local || !self.backtrack() {
                    let checkpoint = self.checkpoint(&goal);
                    return self.halted(&goal, halt, checkpoint);
                }
            }
            self.keep_doubts(&goal);
            if let Some((verdict, _)) = self.failure {
                chances -= 1;
                if verdict == Verdict::Refuted || chances == 0 || self.claim.kind == ClaimKind::OnePath {
                    break;
                }
            }
        }
        self.drop_total_functions();
        if !self.rewriter.assume_defined && self.claim.kind != ClaimKind::OnePath {
            // Where this is cut short, the functions are listed all the same.
            _ = self.test_doubts();
        }
        self.outcome(Verdict::Proved, None)
    }

    /// Opens the claim's left side, and says whether its precondition may hold.
    fn start(&mut self, goal: &mut Goal) -> Halting<bool> {
        let (rewriter, state) = (&mut self.rewriter, &mut goal.state);
        let requires = rewriter.condition(self.claim.requires.as_ref(), &state.values)?;
        rewriter.path.assume(&rewriter.algebra, &requires);
        state.term = rewriter.build(&self.claim.left, &state.values[..])?;
        // That the keys of a map differ, and the elements of a set, is part of what a pattern says.
        let matched = rewriter.implied_by_claim(self.claim, &state.values)?;
        let symbols = &rewriter.signature().symbols;
        let implied = rewriter.obligations.extract_if(.., |it| {
            it.rule == RuleId::NONE && symbols[it.symbol].hook() == Some(Hook::MapConcat)
        });
        let precondition =
            rewriter.algebra.all(implied.map(|obligation| obligation.condition).chain([requires, matched]));
        rewriter.assume(state, &precondition)?;
        self.observer.hear(News::Reached(goal.history.segment, Origin::Start, state));
        let obligations = mem::take(&mut rewriter.obligations);
        if !rewriter.may_hold_by_cases(&State { term: Term::EMPTY, ..state.clone() }, PRECONDITION_CASES)? {
            return Ok(false);
        }
        rewriter.obligations = obligations;
        let event = if self.claim.kind == ClaimKind::Functional { Event::Stuck } else { Event::Case };
        let mut successors = Vec::new();
        rewriter.settle(event, state.clone(), &mut successors);
        self.open(&goal.history, successors, None);
        Ok(true)
    }

    /// If it halts, `goal` is still to be closed, and nothing that follows from it is on the agenda.
    pub(super) fn pursue(&mut self, goal: &mut Goal) -> Halting<()> {
        self.check_in(goal)?;
        self.set_pace(goal);
        match goal.demand {
            Demand::Reach => self.advance(goal),
            Demand::Arrive | Demand::Exclude(_) => self.conclude(goal),
        }
    }

    fn check_in(&mut self, goal: &Goal) -> Halting<()> {
        let limits = &self.rewriter.limits;
        let exceeded = [
            (self.counts.steps > limits.steps, Limit::Steps),
            (self.counts.branches > limits.branches, Limit::Branches),
            (goal.history.depth > limits.depth, Limit::Depth),
        ];
        if let Some((_, limit)) = exceeded.into_iter().find(|(is_exceeded, _)| *is_exceeded) {
            return Err(Halt::Limit(limit));
        }
        self.rewriter.check_limits()?;
        let counts = Counts { open: self.counts().open + 1, ..self.counts() };
        if self.observer.progress(&counts) == Control::Save
            && let Some(checkpoint) = self.checkpoint(goal)
        {
            self.observer.save(checkpoint);
        }
        Ok(())
    }

    fn advance(&mut self, goal: &mut Goal) -> Halting<()> {
        let bindings = self.bindings(&goal.state);
        // A state of this run of steps, moved on at each power of two, which a cycle must come back to.
        let (mut landmark, mut steps) = (goal.state.term.clone(), 0_u64);
        loop {
            if self.is_near_target(&goal.state.term, &bindings) && self.set_aside_arrived(goal)? {
                self.close(goal, End::Target);
                return Ok(());
            }
            if self.at_head(goal)? || self.skip_ahead(goal) {
                return Ok(());
            }
            if let Some(Cover { claim, covered, remainder }) = self.cover(goal)? {
                goal.history.covers.push(claim);
                self.open(&goal.history, covered.into_iter().chain(remainder).collect(), Some(claim));
                return Ok(());
            }
            let fusion = self.fusion.as_mut().filter(|_| !goal.history.may_merge);
            let fused =
                fusion.map(|fusion| fusion.advance(&mut self.rewriter, &mut goal.state)).transpose()?;
            if let Some(rules) = fused.flatten() {
                self.note_steps(goal, &rules);
            } else {
                let assumed_defined = self.rewriter.assumed_defined.clone();
                match self.rewriter.step(&mut goal.state, goal.history.cases < MOST_CASES)? {
                    Step::Moved(rule) => self.note_steps(goal, &[rule]),
                    Step::Branched(successors) if self.enters_frame(&goal.state, &successors) => {
                        self.rewriter.assumed_defined = assumed_defined;
                        goal.demand = Demand::Arrive;
                        return self.conclude(goal);
                    }
                    Step::Branched(successors) => return self.branch(goal, successors),
                }
            }
            steps += 1;
            if goal.state.term == landmark || (goal.history.may_merge && !self.visit(&goal.state)) {
                self.close(goal, End::Empty);
                return Ok(());
            }
            if steps.is_power_of_two() {
                landmark = goal.state.term.clone();
            }
            if steps.is_multiple_of(STEPS_PER_REPORT) {
                self.check_in(goal)?;
            }
        }
    }

    fn note_steps(&mut self, goal: &mut Goal, rules: &[RuleId]) {
        rules.iter().for_each(|&rule| goal.history.record(rule));
        if let Some(&last) = rules.last() {
            self.observer.hear(News::Reached(goal.history.segment, Origin::Rule(last), &goal.state));
        }
        goal.unshown.clear();
        self.graph[goal.history.segment].steps += rules.len() as u64;
        self.counts.steps += rules.len() as u64;
    }

    fn branch(&mut self, goal: &Goal, successors: Vec<Successor>) -> Halting<()> {
        if self.claim.kind == ClaimKind::OnePath {
            return self.choose(goal, successors);
        }
        if successors.len() > 1 && self.prune(goal) {
            return Ok(());
        }
        let unguarded = successors.iter().filter(|successor| successor.state.version == goal.state.version);
        let mut history = goal.history.clone();
        history.may_merge |= unguarded.count() > 1;
        let start = self.agenda.len();
        self.open(&history, successors, None);
        for opened in
            self.agenda.iter_mut().skip(start).filter(|opened| opened.history.steps == history.steps)
        {
            opened.unshown.clone_from(&goal.unshown);
        }
        self.after_split(start);
        Ok(())
    }
}
