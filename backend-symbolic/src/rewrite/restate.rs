//! Other forms of a path condition, for questions of hard arithmetic.

use itertools::Itertools;
use kcore::Hook;

use super::Rewriter;
use crate::condition::{Pace, PathCondition};
use crate::smt::is_nonlinear;
use crate::term::{Operator, Term};

/// The parts of these formulas that are wanted, but for those under a quantifier or in a call.
fn parts(formulas: &[Term], is_wanted: impl Fn(&Term) -> bool) -> Vec<&Term> {
    let mut found = Vec::new();
    for formula in formulas {
        formula.visit(|term| {
            found.extend(is_wanted(term).then_some(term));
            !term.is_ground() && !matches!(term.operator(), Operator::Call(_))
        });
    }
    found.into_iter().unique().collect()
}

impl PathCondition {
    pub fn is_nonlinear(&self) -> bool {
        !parts(&self.conjuncts(), is_nonlinear).is_empty()
    }
}

impl Rewriter<'_> {
    /// The same condition, with each conjunct built again under the smaller ones. So a sum that has since been found
    /// not to wrap around loses its remainder.
    pub fn restated(&mut self, path: &PathCondition) -> PathCondition {
        let (pace, mut restated) =
            (std::mem::replace(&mut self.solver.pace, Pace::Hasty), PathCondition::default());
        for conjunct in path.conjuncts().into_iter().sorted_by_key(Term::size) {
            let simpler = {
                let oracle = restated.thorough_oracle(&self.algebra, &mut self.solver);
                conjunct.fold(
                    |term| {
                        (term.is_ground() || matches!(term.operator(), Operator::Call(_)))
                            .then(|| term.clone())
                    },
                    |term, members| {
                        let term = self.algebra.under(&oracle).rebuild(term, members);
                        let is_formula = term.sort() == kcore::SortId::BOOL;
                        is_formula
                            .then(|| restated.quick(&self.algebra, &term))
                            .flatten()
                            .map_or(term, Term::from)
                    },
                )
            };
            restated.assume(&self.algebra, &simpler);
        }
        self.solver.pace = pace;
        restated
    }

    /// An open equation of a variable, such as that two keys are one, on which a product in the condition depends.
    pub(crate) fn aliasing(&self, path: &PathCondition) -> Option<Term> {
        let conjuncts = path
            .conjuncts()
            .into_iter()
            .filter(|it| !parts(std::slice::from_ref(it), is_nonlinear).is_empty());
        let conjuncts = conjuncts.collect_vec();
        let choices = parts(&conjuncts, |term| term.operator() == Operator::If);
        let is_simple = |side: &Term| side.is_ground() || side.as_variable().is_some();
        let mut conditions = choices.into_iter().map(|choice| &choice.arguments()[0]);
        let is_open = |condition: &&Term| {
            condition.operands(Operator::Equal).is_some_and(|sides| sides.iter().all(is_simple))
                && path.quick(&self.algebra, condition).is_none()
        };
        conditions.find(is_open).cloned()
    }

    /// A case of the condition in which values are easier to find: each map has the keys that are looked up in it.
    pub fn with_all_keys(&mut self, path: &PathCondition) -> PathCondition {
        let (conjuncts, mut case) = (path.conjuncts(), path.clone());
        let is_presence = |term: &Term| {
            matches!(term.operator(), Operator::Builtin(Hook::MapInKeys) | Operator::HasSort(_))
        };
        for atom in parts(&conjuncts, is_presence) {
            if case.quick(&self.algebra, atom).is_none() {
                case.assume(&self.algebra, atom);
            }
        }
        self.restated(&case)
    }
}
