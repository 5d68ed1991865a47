//! What the search does at the head of a loop: it closes a round, tries an induction, lets other paths have a turn,
//! or goes on unrolling.

use std::rc::Rc;
use std::time::Instant;

use kcore::RuleId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{Attempt, Cut, Failed, Miss, Request};
use super::guard::Guard;
use super::trail::Visit;
use super::{LoopReport, Loops};
use crate::proof::goal::Goal;
use crate::proof::search::Prover;
use crate::proof::{End, SegmentId};
use crate::rewrite::{Halt, Halting, Limit, Rewriter, State};
use crate::term::Term;

/// A loop whose guards allow so many rounds is *open*, and is tried at once.
const HORIZON: i64 = 16;
/// One that splits at its head, on something that is no progression, is tried at this visit. No later one is kept.
const MOST_VISITS: usize = 8;
/// Any other is tried only after so many rounds. With no such guard, its paths must have asked the solver so much.
const MANY_ROUNDS: usize = 12;
const MOST_QUERIES: u64 = 64;
/// Otherwise a path must have split so often in it, or its paths have taken so many steps.
const MOST_SPLITS: u32 = 128;
const MOST_STEPS: u64 = 2_000_000;
/// How many attempts may fail at one place, and how many may be under way.
const MOST_FAILURES: u32 = 4;
const DEEPEST: usize = 64;
/// How many rounds of open loops are unrolled, on all paths together, once no invariant has been found.
const MOST_UNROLLED: u32 = 4096;
/// Those paths make one round each in turn. But for the first few of each so many rounds, one goes on alone.
const HEAD_START: u32 = 8;
const PERIOD: u32 = 32;

#[derive(Default)]
pub struct Induction<'a> {
    loops: Option<&'a dyn Loops>,
    /// One for each attempt that is under way.
    pub(super) cuts: Vec<Cut>,
    /// An attempt for whose sake those inside its loop are being given up.
    pub(super) request: Option<Request>,
    /// Of the outermost attempt.
    pub(super) deadline: Option<Instant>,
    pub(super) searches: u32,
    /// The rule that has led round a loop, by the place before its split.
    stays: FxHashMap<u64, RuleId>,
    failures: FxHashMap<u64, u32>,
    /// The first visits from which an attempt has failed, by segment and step.
    tried: FxHashSet<(SegmentId, u64)>,
    /// The places of the open loops that are being unrolled.
    open: FxHashSet<u64>,
    unrolled: u32,
    pub report: LoopReport,
}

impl<'a> Induction<'a> {
    pub fn new(loops: Option<&'a dyn Loops>) -> Induction<'a> {
        Induction { loops, ..Induction::default() }
    }

    /// Whether the goals on the agenda may stand for states that no run reaches.
    pub fn is_under_way(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// Notes that a goal cannot be closed, and says whether that is only the failure of a hypothesis.
    pub fn takes_blame(&mut self, goal: &Goal) -> bool {
        let Some(cut) = self.cuts.last_mut() else { return false };
        let miss = || Miss { goal: goal.clone(), is_short: Term::TRUE, hints: Vec::new() };
        cut.setback.get_or_insert_with(|| Failed(Some(Box::new(miss()))));
        true
    }

    pub fn is_head(&self, rule: RuleId) -> bool {
        self.loops.is_some_and(|loops| loops.is_head(rule))
    }
}

impl Prover<'_> {
    /// Notes the ways that a split has gone, which are on the agenda from `start` on. One that is known to stay in a
    /// loop is taken first: if an induction then succeeds, the others need not be followed.
    pub(in crate::proof) fn after_split(&mut self, start: usize) {
        let opened = &mut self.agenda[start..];
        if self.induction.loops.is_none() || opened.len() < 2 {
            return;
        }
        let mut staying = None;
        for (index, goal) in opened.iter_mut().enumerate() {
            let Some(rule) = goal.history.just_applied() else { continue };
            let place = goal.history.heads.take(rule);
            staying = staying
                .or(place.filter(|place| self.induction.stays.get(place) == Some(&rule)).map(|_| index));
            pin(&mut self.rewriter, &mut goal.state);
        }
        if let Some(index) = staying {
            opened[index..].rotate_left(1);
        }
    }

    /// Adds what the hypotheses under way say of the earlier rounds that a state is about.
    pub(in crate::proof) fn recall_rounds(&mut self, state: &mut State) {
        for cut in &self.induction.cuts {
            let instances = cut.universals.instances(&mut self.rewriter, state);
            if !instances.is_true() {
                self.rewriter.restrict(state, &instances);
            }
        }
    }

    /// Whether the goal is at the head of a loop, and is dealt with.
    #[inline]
    pub(in crate::proof) fn at_head(&mut self, goal: &mut Goal) -> Halting<bool> {
        match (self.induction.loops, goal.history.just_applied()) {
            (Some(loops), Some(rule))
                if loops.is_head(rule) && goal.history.steps > goal.history.heads.steps =>
            {
                self.visit_head(loops, goal)
            }
            _ => Ok(false),
        }
    }

    fn visit_head(&mut self, loops: &dyn Loops, goal: &mut Goal) -> Halting<bool> {
        let effort = self.counts();
        let (place, history) = (loops.place(&self.rewriter, &goal.state.term), &mut goal.history);
        history.heads.steps = history.steps;
        let visit = Visit {
            state: goal.state.clone(),
            segment: history.segment,
            steps: history.steps,
            splits: history.depth,
            scope: self.induction.cuts.len(),
            effort,
        };
        let Some(position) = history.heads.position(place) else {
            history.heads.push(place, visit);
            return Ok(false);
        };
        let has_split = history.heads.heads[position].visits.last().is_none_or(|it| it.splits < visit.splits);
        if has_split && self.slow_down(goal) {
            return Ok(true);
        }
        let history = &mut goal.history;
        let turns = history.heads.turns(position);
        let head = history.heads.return_to(position);
        if let Some(cut) = head.cut {
            self.recall_rounds(&mut goal.state);
            self.induction.cuts[cut].arrivals.push(goal.state.clone());
            self.close(goal, End::Empty);
            return Ok(true);
        }
        if head.visits.len() < MOST_VISITS {
            // One round may be known to be made. After more, the loop is not one on unknowns so far.
            if let [.., earlier, _] = &head.visits[..]
                && earlier.splits == visit.splits
            {
                head.visits.drain(..head.visits.len() - 1);
            }
            head.visits.push(Rc::new(visit));
            head.rounds = head.visits.len() - 1;
        } else {
            head.rounds += 1;
        }
        let rounds = head.rounds;
        let visits = head.visits.clone();
        let may_try = !history.may_merge
            && self.induction.cuts.len() < DEEPEST
            && self.induction.failures.get(&place).is_none_or(|failures| *failures < MOST_FAILURES)
            && !self.induction.tried.contains(&(visits[0].segment, visits[0].steps));
        if may_try && visits.len() <= 3 {
            self.induction.stays.extend(turns.iter().map(|turn| (turn.place, turn.rule)));
        }
        let is_in_vain = self.induction.cuts.last().is_some_and(|cut| cut.setback.is_some());
        if is_in_vain && visits.len() > 2 {
            return Ok(true);
        }
        if may_try && visits.len() > 2 {
            let request = Request {
                history: history.clone(),
                position,
                visits,
                guards: Vec::new(),
                stay: turns.first().copied(),
                is_open: false,
            };
            if let Some(request) = self.due(request, goal, rounds) {
                self.induction.request = Some(request);
                if self.serve_requests(loops)? {
                    return Ok(true);
                }
            }
        }
        self.take_turns(place, goal)
    }

    /// `None` if unrolling may still be quicker.
    fn due(&mut self, mut request: Request, goal: &Goal, rounds: usize) -> Option<Request> {
        let (algebra, visits, now) = (self.rewriter.algebra.clone(), &request.visits, self.counts());
        let (first, place) = (&visits[0], request.history.heads.heads[request.position].place);
        let is_long = rounds >= MANY_ROUNDS
            && (goal.history.depth >= first.splits + MOST_SPLITS
                || now.steps >= first.effort.steps + MOST_STEPS);
        let is_costly =
            rounds >= MANY_ROUNDS && now.solver_queries >= first.effort.solver_queries + MOST_QUERIES;
        if !is_long && !is_costly && rounds >= MOST_VISITS {
            return None;
        }
        request.guards =
            Guard::of(&algebra, &visits.iter().map(|visit| &visit.state.path).collect::<Vec<_>>());
        let far = algebra.all(request.guards.iter().map(|guard| guard.allows(&algebra, &Term::int(HORIZON))));
        self.rewriter.enter(&goal.state.path);
        request.is_open = !request.guards.is_empty() && !self.rewriter.entails(&algebra.not(&far));
        let splits_at_head =
            request.stay.is_some_and(|turn| turn.place == place) && visits.len() == MOST_VISITS;
        let is_irregular = request.guards.is_empty() && (splits_at_head || is_costly);
        (request.is_open || is_irregular || is_long).then_some(request)
    }

    /// Makes the attempts that are asked for, and says whether the goal that is being pursued is dealt with.
    fn serve_requests(&mut self, loops: &dyn Loops) -> Halting<bool> {
        let scope = self.induction.cuts.len();
        while let Some(request) = self.induction.request.take_if(|request| request.visits[0].scope == scope) {
            match self.attempt(loops, &request)? {
                Attempt::Proved(segment) => {
                    self.drop_goals_after(segment);
                    return Ok(true);
                }
                Attempt::Failed(failed) => return self.give_up(loops, &request, failed),
                Attempt::Postponed => {}
            }
        }
        Ok(self.induction.request.is_some())
    }

    fn drop_goals_after(&mut self, segment: SegmentId) {
        let graph = &self.graph;
        let is_elsewhere = |goal: &Goal| {
            let ancestors = std::iter::successors(Some(goal.history.segment), |&own| graph[own].parent);
            ancestors.take_while(|&own| own >= segment).all(|own| own != segment)
        };
        self.agenda.retain(is_elsewhere);
        self.deferred.retain(is_elsewhere);
    }

    fn give_up(&mut self, loops: &dyn Loops, request: &Request, Failed(miss): Failed) -> Halting<bool> {
        let (induction, entry) = (&mut self.induction, &request.visits[0]);
        let place = request.history.heads.heads[request.position].place;
        *induction.failures.entry(place).or_default() += if request.is_open { 1 } else { MOST_FAILURES };
        induction.tried.insert((entry.segment, entry.steps));
        induction.stays.clear();
        match induction.cuts.last_mut() {
            // Unrolling would not end, and the hypothesis around this one may be the one that is too weak.
            Some(cut) if request.is_open => {
                cut.setback.get_or_insert(Failed(miss));
                return Ok(true);
            }
            Some(_) => return Ok(false),
            None => {}
        }
        induction.report.unrolled.insert(loops.describe(&self.rewriter, &entry.state.term));
        induction.open.extend(request.is_open.then_some(place));
        // No run need reach the state, but one from its model may well fail too.
        let Some(Miss { goal, is_short, hints }) = miss.map(|miss| *miss) else { return Ok(false) };
        for hint in hints.into_iter().chain([Term::TRUE]) {
            let mut guided = goal.clone();
            self.rewriter.restrict(&mut guided.state, &self.rewriter.algebra.and(&hint, &is_short));
            if let Some(witness) = self.counterexample_near(&guided)? {
                self.fail(&goal, Some(witness))?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the goal waits, since unrolling one path to the limit would hide the failures of others.
    fn take_turns(&mut self, place: u64, goal: &Goal) -> Halting<bool> {
        let induction = &mut self.induction;
        if induction.is_under_way() || !induction.open.contains(&place) {
            return Ok(false);
        }
        induction.unrolled += 1;
        if induction.unrolled > MOST_UNROLLED {
            return Err(Halt::Limit(Limit::Depth));
        }
        if induction.unrolled % PERIOD < HEAD_START {
            return Ok(false);
        }
        self.deferred.push(goal.clone());
        Ok(true)
    }
}

/// Where a loop ends, its count is both at least and at most its bound. As an equation, that puts one in the place of
/// the other, and so leaves less for the solver to do in what follows.
fn pin(rewriter: &mut Rewriter, state: &mut State) {
    let Some(equation) = state.path.last_pinned(&rewriter.algebra) else { return };
    let mut pinned = state.clone();
    rewriter.enter(&state.path);
    if rewriter.assume(&mut pinned, &equation).is_ok() && rewriter.obligations.is_empty() {
        *state = pinned;
    }
}
