//! One attempt at induction: a search from each hypothesis in turn, with an agenda of its own.

use std::mem;
use std::rc::Rc;
use std::time::Instant;

use super::guard::Guard;
use super::hypothesis::Hypothesis;
use super::inference::{Finding, Inference, describe};
use super::refine::Setback;
use super::trail::{Turn, Visit};
use super::universal::Universals;
use super::{Invariant, Loops};
use crate::algebra::Substitution;
use crate::proof::goal::{Demand, Goal, History};
use crate::proof::search::Prover;
use crate::proof::{Counts, End, News, Origin, Segment, SegmentId};
use crate::rewrite::{Halt, Halting, Limit, State};
use crate::term::Term;

/// How many hypotheses one attempt tries, and how many an attempt and all those inside it do.
const MOST_HYPOTHESES: usize = 24;
const MOST_SEARCHES: u32 = 400;
/// How many branches the body of a loop may have.
const MOST_BRANCHES: u64 = 4096;
/// A path that has not come back after so many steps more than a few known rounds take has probably left the loop.
const SPARE_STEPS: u64 = 20_000;

/// A loop that may end by itself gets about as much effort as unrolling it has had, and so many questions more.
const SPARE_QUERIES: u64 = 200;

/// Asks for an attempt at a loop that has been unrolled far enough.
pub struct Request {
    /// That of the last visit.
    pub history: History,
    /// Where the loop's head is in the path's [`Trail`](super::Trail).
    pub position: usize,
    pub visits: Vec<Rc<Visit>>,
    pub guards: Vec<Guard>,
    /// The way that stays in the loop, at the split that seems to decide that.
    pub stay: Option<Turn>,
    /// Whether unrolling it seems never to end.
    pub is_open: bool,
}

/// What the search from a hypothesis has come across.
pub struct Cut {
    pub universals: Universals,
    pub arrivals: Vec<State>,
    pub setback: Option<Failed>,
}

/// An attempt has failed. It holds the path that could not be closed, if that is the reason.
pub struct Failed(pub Option<Box<Miss>>);

pub struct Miss {
    pub goal: Goal,
    /// That the loops on the way to it make few enough rounds to be replayed.
    pub is_short: Term,
    /// Conditions on the inputs under which a late round of one of them does what the early ones do not.
    pub hints: Vec<Term>,
}

pub enum Attempt {
    /// Every path from this segment's end is dealt with.
    Proved(SegmentId),
    Failed(Failed),
    /// A loop around this one is to be tried first.
    Postponed,
}

enum Search {
    Closed,
    Broken,
    Failed(Failed),
    Postponed,
}

impl Prover<'_> {
    pub(super) fn attempt(&mut self, loops: &dyn Loops, request: &Request) -> Halting<Attempt> {
        let (now, before, rounds) =
            (self.counts(), request.visits[0].effort, self.rewriter.limits.solver_rounds);
        let budget = (!request.is_open).then(|| Counts {
            steps: 2 * now.steps - before.steps + SPARE_STEPS,
            solver_queries: 2 * now.solver_queries - before.solver_queries + SPARE_QUERIES,
            ..now
        });
        if !request.is_open {
            self.rewriter.limits.solver_rounds = 0;
        }
        let attempt = self.try_hypotheses(loops, request, budget);
        self.rewriter.limits.solver_rounds = rounds;
        attempt
    }

    fn is_beyond(&self, budget: Option<Counts>) -> bool {
        let now = self.counts();
        budget.is_some_and(|budget| now.steps > budget.steps || now.solver_queries > budget.solver_queries)
    }

    fn try_hypotheses(
        &mut self,
        loops: &dyn Loops,
        request: &Request,
        budget: Option<Counts>,
    ) -> Halting<Attempt> {
        if self.induction.cuts.is_empty() {
            // The other half of the time is for unrolling, which may yet find a counterexample.
            let time = self.rewriter.remaining_limits().time;
            self.induction.deadline = time.and_then(|time| Instant::now().checked_add(time / 2));
            self.induction.searches = 0;
        }
        let (entry, mut inference) = self.first_inference(request);
        for _ in 0..MOST_HYPOTHESES {
            self.induction.searches += 1;
            let Some(hypothesis) = inference.hypothesis(&mut self.rewriter) else { break };
            let (start, solved) = hypothesis.state(&mut self.rewriter, &entry.state);
            let goal = self.general_goal(request, entry, start.clone());
            let mut body =
                Body { request, inference: &mut inference, hypothesis: &hypothesis, solved: &solved, budget };
            match self.search_from(goal, &mut body)? {
                Search::Closed => {
                    let place = loops.describe(&self.rewriter, &entry.state.term);
                    let conditions = describe(loops, &self.rewriter.algebra, &hypothesis);
                    self.induction.report.invariants.insert(Invariant { place, conditions });
                    return Ok(Attempt::Proved(entry.segment));
                }
                Search::Broken => {}
                Search::Failed(Failed(Some(mut miss))) => {
                    let setback = Setback {
                        hypothesis: &hypothesis,
                        solved: &solved,
                        start: &start,
                        failed: &miss.goal.state,
                    };
                    if self.is_beyond(budget) || !inference.refine(&mut self.rewriter, loops, &setback) {
                        self.induction.report.refused.append(&mut inference.refused);
                        inference.guide(&mut self.rewriter, &mut miss);
                        return Ok(Attempt::Failed(Failed(Some(miss))));
                    }
                }
                Search::Failed(_) => break,
                Search::Postponed => return Ok(Attempt::Postponed),
            }
        }
        Ok(Attempt::Failed(Failed(None)))
    }

    /// The first round often gives a map the keys that it then keeps, and is then better left unrolled.
    fn first_inference<'v>(&mut self, request: &'v Request) -> (&'v Visit, Inference) {
        let (visits, rewriter) = (&request.visits, &mut self.rewriter);
        let states: Vec<&State> = visits.iter().take(4).map(|visit| &visit.state).collect();
        let whole = Inference::new(rewriter, &states, request.guards.clone());
        let losses = whole.losses(rewriter);
        if losses > 0 && visits[1].scope == visits[0].scope {
            let guards = request.guards.iter().map(|guard| guard.later(&rewriter.algebra)).collect();
            let peeled = Inference::new(rewriter, &states[1..], guards);
            if peeled.losses(rewriter) < losses {
                return (&visits[1], peeled);
            }
        }
        (&visits[0], whole)
    }

    fn general_goal(&mut self, request: &Request, entry: &Visit, state: State) -> Goal {
        let segment =
            Segment { parent: Some(entry.segment), origin: Origin::Invariant, steps: 0, end: End::Open };
        let mut history = request.history.clone();
        (history.segment, history.depth) = (self.graph.push(segment), entry.splits);
        history.heads.return_to(request.position).cut = Some(self.induction.cuts.len());
        self.observer.hear(News::Reached(history.segment, Origin::Invariant, &state));
        Goal::new(state, Demand::Reach, history)
    }

    /// Unless it closes every path, it leaves the proof as it was.
    fn search_from(&mut self, goal: Goal, body: &mut Body) -> Halting<Search> {
        let outer = (mem::replace(&mut self.agenda, vec![goal]), mem::take(&mut self.deferred));
        let arrivals: Vec<usize> = self.induction.cuts.iter().map(|cut| cut.arrivals.len()).collect();
        let report = self.induction.report.clone();
        let universals =
            body.inference.universals_among(&self.rewriter.algebra, &body.hypothesis.conditions, body.solved);
        self.induction.cuts.push(Cut { universals, arrivals: Vec::new(), setback: None });
        let search = stacker::maybe_grow(1 << 21, 1 << 24, || self.explore(body));
        self.induction.cuts.pop();
        (self.agenda, self.deferred) = outer;
        if !matches!(search, Ok(Search::Closed)) {
            self.induction
                .cuts
                .iter_mut()
                .zip(arrivals)
                .for_each(|(cut, count)| cut.arrivals.truncate(count));
            self.induction.report = report;
        }
        match search {
            Err(Halt::Limit(Limit::Depth | Limit::Recursion) | Halt::Refused(_) | Halt::Diverges(_)) => {
                Ok(Search::Failed(Failed(None)))
            }
            other => other,
        }
    }

    /// The paths that seem to leave the loop wait until the others have kept the hypothesis.
    fn explore(&mut self, body: &mut Body) -> Halting<Search> {
        let (mut waiting, branches) = (Some(Vec::new()), self.counts.branches);
        loop {
            let is_spent = self.induction.searches > MOST_SEARCHES
                || self.induction.deadline.is_some_and(|deadline| Instant::now() >= deadline)
                || waiting.is_some()
                    && (self.counts.branches > branches + MOST_BRANCHES || self.is_beyond(body.budget));
            if self.induction.request.is_some() {
                return Ok(Search::Postponed);
            } else if is_spent {
                return Ok(Search::Failed(Failed(None)));
            }
            let has_failed = waiting.is_none() && self.innermost_cut().setback.is_some();
            match (self.next_goal(), &mut waiting) {
                // What is left is of use only if it comes back after all.
                (Some(goal), None) if has_failed && body.is_far_from(&goal) => {}
                (Some(goal), Some(waiting)) if body.seems_left_by(&goal) => waiting.push(goal),
                (Some(mut goal), _) => {
                    self.pursue(&mut goal)?;
                    self.keep_doubts(&goal);
                }
                (None, _) => {
                    let cut = self.innermost_cut();
                    let (arrivals, setback) = (mem::take(&mut cut.arrivals), cut.setback.take());
                    let finding =
                        body.inference.absorb(&mut self.rewriter, body.hypothesis, body.solved, arrivals);
                    match (finding, setback, waiting.take()) {
                        (Finding::Broken, ..) => return Ok(Search::Broken),
                        (Finding::Hopeless, ..) => return Ok(Search::Failed(Failed(None))),
                        (Finding::Kept, Some(failed), _) => return Ok(Search::Failed(failed)),
                        (Finding::Kept, None, Some(rest)) => self.agenda = rest,
                        (Finding::Kept, None, None) => return Ok(Search::Closed),
                    }
                }
            }
        }
    }

    fn innermost_cut(&mut self) -> &mut Cut {
        self.induction.cuts.last_mut().expect("a search from a hypothesis has a cut")
    }
}

struct Body<'b> {
    request: &'b Request,
    inference: &'b mut Inference,
    hypothesis: &'b Hypothesis,
    solved: &'b Substitution,
    /// For the rounds of the loop, and not for what follows them.
    budget: Option<Counts>,
}

impl Body<'_> {
    fn seems_left_by(&self, goal: &Goal) -> bool {
        let turns = goal.history.heads.last_turn().zip(self.request.stay);
        self.is_far_from(goal)
            || turns.is_some_and(|(turn, stay)| turn.place == stay.place && turn.rule != stay.rule)
    }

    fn is_far_from(&self, goal: &Goal) -> bool {
        let Request { history, visits, .. } = self.request;
        !matches!(goal.demand, Demand::Reach)
            || goal.history.steps > history.steps + 2 * (history.steps - visits[0].steps) + SPARE_STEPS
    }
}
