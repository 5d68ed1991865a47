//! What a specification must satisfy by itself: its cases, the types of its variables, its postconditions and its
//! invariants.

use super::Checked;
use super::expressions::{Frame, Sight, Term};
use super::shape::Shape;
use super::state::Lowering;
use super::syntax::{self, Time, Transition};
use super::transitions::{Outcome, Run};
use crate::form::Expression;

impl Lowering<'_, '_> {
    /// Wherever the call succeeds, exactly one case applies.
    pub fn check_cases(&mut self, run: &Run) -> Checked<()> {
        let mut earlier = Expression::Truth(false);
        self.out.assume(run.iff.clone());
        for Outcome { condition, span, .. } in self.outcomes(run)? {
            let is_alone = earlier.clone().and(condition.clone()).negated();
            self.assert(is_alone, "this case overlaps an earlier one".to_owned(), span);
            earlier = self.out.keep(earlier.or(condition));
        }
        self.assert(earlier, "no case applies".to_owned(), run.transition.name.span);
        Ok(())
    }

    pub fn check_updates(&mut self, run: &Run, shapes: &[Shape]) -> Checked<()> {
        self.out.assume(run.iff.clone());
        for outcome in self.outcomes(run)? {
            self.effect = outcome.effect;
            self.when(outcome.condition, |this| this.assert_duties(shapes, outcome.span));
        }
        Ok(())
    }

    pub fn check_ensures(&mut self, run: &Run) -> Checked<()> {
        self.assert_after(run, &run.frame.seeing(Sight::Timed(None)), &run.transition.ensures)
    }

    /// In an invariant, the parameters and the environment are those that the constructor had.
    pub fn check_invariants(&mut self, run: &Run, constructor: &Transition) -> Checked<()> {
        let frame = if run.transition.is_constructor() {
            let plain = |(name, term): &(String, Term)| (name.clone(), Term::Value(self.plain(term.clone())));
            Frame { arguments: run.frame.arguments.iter().map(plain).collect(), ..run.frame.clone() }
        } else {
            let frame =
                self.frame(constructor, 0, &[], "the constructor's ").seeing(Sight::Fixed(Time::Before));
            let hold = self.conjunction(&frame, &constructor.invariants)?;
            self.out.assume(hold);
            frame
        };
        self.assert_after(run, &frame.seeing(Sight::Fixed(Time::After)), &constructor.invariants)
    }

    fn assert_after(&mut self, run: &Run, frame: &Frame, formulas: &[syntax::Expression]) -> Checked<()> {
        self.out.assume(run.iff.clone());
        for outcome in self.outcomes(run)? {
            self.effect = outcome.effect;
            for formula in formulas {
                let holds = outcome.condition.clone().implies(self.formula(frame, formula)?);
                let complaint = format!("this is false after `{}`", run.transition.name.text);
                self.assert(holds, complaint, formula.span);
            }
        }
        Ok(())
    }
}
