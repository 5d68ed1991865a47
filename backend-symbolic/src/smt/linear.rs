//! A query with an unknown in place of each product and quotient of unknowns. A model of the query gives one of that,
//! so `unsat` carries over.

use kcore::{Hook, SortId};
use z3::SatResult;

use super::problem::within;
use super::{Assertion, Session};
use crate::algebra::Substitution;
use crate::term::{Operator, Term};

pub(crate) fn is_nonlinear(term: &Term) -> bool {
    use Hook::{IntEdiv, IntEmod, IntTdiv, IntTmod};
    match (term.operator(), term.arguments()) {
        (Operator::Product, _) => true,
        (Operator::Builtin(IntTdiv | IntTmod | IntEdiv | IntEmod), [_, divisor]) => !divisor.is_ground(),
        _ => false,
    }
}

impl Session {
    /// The query has no quantifier.
    pub(super) fn refutes_linearly(&mut self, assertions: &[Assertion]) -> bool {
        let formulas = assertions.iter().filter_map(Assertion::formula);
        let linear: Vec<_> = formulas.map(|formula| Assertion::Holds(self.linear(formula))).collect();
        let parts = self.encode(&linear);
        let answer =
            self.with_asserted(&parts, |solver| Some(solver.check()).filter(|it| *it != SatResult::Unknown));
        answer == Some(SatResult::Unsat)
    }

    fn linear(&mut self, formula: &Term) -> Term {
        if let Some(known) = self.linear_forms.get(formula) {
            return known.clone();
        }
        let (algebra, mut names, mut bounds) = (&self.algebra, Substitution::default(), Vec::new());
        formula.visit(|term| {
            if !is_nonlinear(term) {
                return !term.is_ground();
            }
            let unused = self.linear_forms.len();
            // No variable of a definition has such a name.
            let fresh = || Term::variable(&format!("#product{unused}"), SortId::INT);
            let name = self.linear_forms.entry(term.clone()).or_insert_with(fresh);
            bounds.push(within(algebra, name, algebra.bounds(term)));
            names.insert(term.clone(), name.clone());
            false
        });
        let linear = algebra.all(bounds.into_iter().chain([algebra.plain().substitute(formula, &names)]));
        self.linear_forms.insert(formula.clone(), linear.clone());
        linear
    }
}
