//! Other forms of a path condition, for questions of hard arithmetic.

use itertools::Itertools;
use kcore::Hook;

use super::Rewriter;
use crate::algebra::Substitution;
use crate::condition::{Pace, PathCondition};
use crate::smt::is_nonlinear;
use crate::term::{Operator, Term};

/// How often dropping remainders may show that further ones can go.
const MOST_NESTED: usize = 8;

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
    /// The same condition, without the remainders of the sums that it shows not to wrap around.
    pub fn restated(&mut self, path: &PathCondition) -> PathCondition {
        let pace = std::mem::replace(&mut self.solver.pace, Pace::Hasty);
        let mut restated = self.rebuilt(path.conjuncts());
        for _ in 0..MOST_NESTED {
            let Some(conjuncts) = self.unwrapped(&restated) else { break };
            restated = self.rebuilt(conjuncts);
        }
        self.solver.pace = pace;
        restated
    }

    /// The conjuncts with each remainder that is certainly its own dividend replaced by that, and the bounds which
    /// say so. `None` if there is no such remainder.
    fn unwrapped(&mut self, path: &PathCondition) -> Option<Vec<Term>> {
        let (algebra, conjuncts) = (&self.algebra, path.conjuncts());
        let (mut dividends, mut bounds) = (Substitution::default(), Vec::new());
        for remainder in parts(&conjuncts, |term| term.operator() == Operator::Builtin(Hook::IntEmod)) {
            let [number, modulus] = remainder.arguments() else { continue };
            let fits = algebra.and(&algebra.at_most(&Term::int(0), number), &algebra.less(number, modulus));
            // A mask on a plain word has nothing to do with arithmetic.
            let is_computed =
                matches!(number.operator(), Operator::Sum | Operator::Product) || is_nonlinear(number);
            if is_computed && modulus.is_ground() && self.solver.entails(path, &fits) {
                dividends.insert(remainder.clone(), number.clone());
                bounds.push(fits);
            }
        }
        let replace = |formula: &Term| algebra.plain().substitute(formula, &dividends);
        (!bounds.is_empty() && !path.is_false())
            .then(|| bounds.iter().chain(&conjuncts).map(replace).collect())
    }

    /// Builds each again, under the smaller ones.
    fn rebuilt(&self, conjuncts: Vec<Term>) -> PathCondition {
        let mut restated = PathCondition::default();
        for conjunct in conjuncts.into_iter().sorted_by_key(Term::size) {
            let simpler = {
                let oracle = restated.oracle(&self.algebra);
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
        restated
    }

    /// An open equation of a variable, such as that two keys are one, on which a product in the condition depends.
    pub(crate) fn aliasing(&self, path: &PathCondition) -> Option<Term> {
        let products = parts(&path.conjuncts(), is_nonlinear).into_iter().cloned().collect_vec();
        let choices = parts(&products, |term| term.operator() == Operator::If);
        let is_simple = |side: &Term| {
            let inner = side.operands(Operator::Builtin(Hook::MintUvalue)).map_or(side, |word| &word[0]);
            side.is_ground() || inner.as_variable().is_some()
        };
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
