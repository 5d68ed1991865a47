//! What the algebra may ask of a path condition while it builds a term.

use std::cell::RefCell;

use super::{Pace, PathCondition, Solver};
use crate::algebra::{Algebra, Bounds, Oracle};
use crate::term::Term;

struct Knowledge<'k> {
    algebra: &'k Algebra,
    condition: &'k PathCondition,
    solver: Option<RefCell<&'k mut Solver>>,
}

impl Oracle for Knowledge<'_> {
    fn decide(&self, formula: &Term) -> Option<bool> {
        match &self.solver {
            Some(solver) => solver.borrow_mut().decide(self.condition, formula).certain(),
            None => self.glance(formula),
        }
    }

    fn glance(&self, formula: &Term) -> Option<bool> {
        self.condition.quick(self.algebra, formula)
    }

    fn tells_keys(&self, formula: &Term) -> Option<bool> {
        let is_hasty = self.solver.as_ref().is_some_and(|solver| solver.borrow().pace == Pace::Hasty);
        if is_hasty { self.glance(formula) } else { self.decide(formula) }
    }

    fn bounds(&self, number: &Term) -> Option<Bounds> {
        Some(self.condition.interval(self.algebra, number))
    }
}

impl PathCondition {
    /// It knows what is plain without a solver.
    pub fn oracle<'k>(&'k self, algebra: &'k Algebra) -> impl Oracle {
        Knowledge { algebra, condition: self, solver: None }
    }

    pub(crate) fn thorough_oracle<'k>(&'k self, algebra: &'k Algebra, solver: &'k mut Solver) -> impl Oracle {
        Knowledge { algebra, condition: self, solver: Some(RefCell::new(solver)) }
    }
}
