//! The end of a branch: a state from which no step leads on must be impossible, or in the target.

use std::rc::Rc;

use kcore::ClaimKind;

use super::End;
use super::goal::{Demand, Goal};
use super::search::{MOST_CASES, Prover};
use crate::rewrite::{Event, Halting, State, Successor};
use crate::term::Term;

/// How often the end of a branch may be split by the cases of a recursive function, which never run out.
const MOST_RECURSIVE_CASES: u32 = 3;

impl Prover<'_> {
    /// Closes a goal that no step leads on from, or splits it, or fails.
    pub(super) fn conclude(&mut self, goal: &mut Goal) -> Halting<()> {
        self.rewriter.solver.round = goal.round;
        let result = self.conclude_in_round(goal);
        self.rewriter.solver.round = 0;
        result
    }

    fn conclude_in_round(&mut self, goal: &mut Goal) -> Halting<()> {
        let unsettled = self.rewriter.solver.unsettled();
        if self.set_aside_accepted(goal)? {
            self.close(goal, End::Target);
            return Ok(());
        }
        if self.untangle(goal)? {
            return Ok(());
        }
        let mut state = goal.state.clone();
        self.recall_rounds(&mut state);
        self.rewriter.enter(&state.path);
        self.rewriter.refresh(&mut state)?;
        let mut successors = Vec::new();
        self.rewriter.settle(Event::Case, state, &mut successors);
        if successors.iter().any(Successor::is_undefined) && matches!(goal.demand, Demand::Arrive) {
            self.open_cases(goal, successors);
            return Ok(());
        }
        let mut latest = goal.clone();
        if let [Successor { event: Event::Case, state }] = &successors[..] {
            latest.state = state.clone();
        }
        if successors.is_empty() || self.is_impossible(&latest.state)? {
            self.close(goal, End::Empty);
            return Ok(());
        }
        if matches!(goal.demand, Demand::Arrive) && self.set_aside_arrived(&mut latest)? {
            self.close(goal, End::Target);
            return Ok(());
        }
        let counterexample = self.counterexample(&latest)?;
        // The report reads best before anything is substituted.
        let shown = if goal.unshown.is_empty() { &latest } else { &*goal };
        let whole = goal.whole.clone().unwrap_or_else(|| Rc::new(shown.clone()));
        if counterexample.is_none() && goal.history.cases < MOST_CASES {
            let mut waiting = latest.unshown.clone();
            waiting.extend(latest.state.unsettled.iter().chain([&latest.state.term]).cloned());
            self.rewriter.enter(&latest.state.path);
            let recursive = goal.history.cases - whole.history.cases < MOST_RECURSIVE_CASES;
            if let Some(formula) = self.rewriter.case(&waiting, recursive)? {
                let cases = self.rewriter.split(&latest.state, &formula)?;
                self.open_cases(&Goal { whole: Some(whole), round: 0, ..latest }, cases);
                return Ok(());
            }
        }
        let may_settle = self.rewriter.solver.unsettled() > unsettled && self.failure.is_none();
        if counterexample.is_none() && may_settle && goal.round < self.rewriter.limits.solver_rounds {
            // The other goals come first, since one of them may have a counterexample that is easy to find.
            let queue =
                if self.claim.kind == ClaimKind::OnePath { &mut self.agenda } else { &mut self.deferred };
            queue.push(Goal { round: goal.round + 1, ..goal.clone() });
            return Ok(());
        }
        self.close(goal, End::Failed);
        self.fail(&whole, counterexample)
    }

    fn is_impossible(&mut self, state: &State) -> Halting<bool> {
        if !self.rewriter.may_hold(&state.path) {
            return Ok(true);
        }
        let defined = self.rewriter.with_definitions(state, &Term::TRUE)?;
        Ok(defined.is_some_and(|path| !self.rewriter.may_hold(&path)))
    }
}
