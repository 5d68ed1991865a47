//! A search in haste follows both sides of a branch without asking the solver, since most of them soon end well.
//!
//! It pays for a question only after as much work in steps, and is careful again in a loop. A path that cannot be
//! taken is thereby followed further, and is still ruled out before it counts as a failure.

use super::End;
use super::goal::{Demand, Goal};
use super::search::Prover;
use crate::condition::Pace;
use crate::rewrite::Halting;

/// About as many as take the time of one linear question.
pub(super) const STEPS_PER_CHECK: u64 = 12_000;
/// How often the end of a path may be split by whether two keys are equal.
const MOST_ALIASES: u32 = 5;

impl Prover<'_> {
    pub(super) fn set_pace(&mut self, goal: &Goal) {
        let is_stepping = matches!(goal.demand, Demand::Reach) && !self.induction.is_under_way();
        self.rewriter.solver.pace = match self.judge.as_ref().filter(|judge| judge.is_hasty()) {
            Some(_) if is_stepping && !goal.history.is_careful => Pace::Hasty,
            Some(judge) if judge.expects_refutation() => Pace::Hopeful,
            Some(_) => Pace::LinearFirst,
            None => Pace::Careful,
        };
    }

    /// Closes a goal that is about to split, if a check is due and rules it out. The next one is then checked too.
    pub(super) fn prune(&mut self, goal: &Goal) -> bool {
        if self.rewriter.solver.pace != Pace::Hasty || self.counts.steps < self.next_check {
            return false;
        }
        if self.rewriter.may_hold(&goal.state.path) {
            self.next_check = self.counts.steps + STEPS_PER_CHECK;
            return false;
        }
        self.close(goal, End::Empty);
        true
    }

    /// Prepares the end of a path with products for the solver. It says whether the goal is dealt with: ruled out by
    /// what is linear, or split by whether two keys are equal.
    pub(super) fn untangle(&mut self, goal: &mut Goal) -> Halting<bool> {
        if self.rewriter.solver.pace == Pace::Careful || goal.round > 0 || !goal.state.path.is_nonlinear() {
            return Ok(false);
        }
        let pace = std::mem::replace(&mut self.rewriter.solver.pace, Pace::Hasty);
        let is_possible = self.rewriter.may_hold(&goal.state.path);
        let aliasing = self
            .rewriter
            .aliasing(&goal.state.path)
            .filter(|_| is_possible && goal.history.cases < MOST_ALIASES);
        let cases = aliasing.map(|formula| self.rewriter.split(&goal.state, &formula)).transpose();
        self.rewriter.solver.pace = pace;
        match cases? {
            Some(cases) => self.open_cases(goal, cases),
            None if is_possible => {
                goal.state.path = self.rewriter.restated(&goal.state.path);
                return Ok(false);
            }
            None => self.close(goal, End::Empty),
        }
        Ok(true)
    }

    /// Ends the haste on a path that has split on its way round a loop, and closes it if it is ruled out.
    pub(super) fn slow_down(&mut self, goal: &mut Goal) -> bool {
        if self.rewriter.solver.pace != Pace::Hasty {
            return false;
        }
        goal.history.is_careful = true;
        self.set_pace(goal);
        let is_impossible = !self.rewriter.may_hold(&goal.state.path);
        if is_impossible {
            self.close(goal, End::Empty);
        }
        is_impossible
    }
}
