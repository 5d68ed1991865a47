//! Polynomials as linear arithmetic over the rationals, with a variable for each monomial.
//!
//! All that is kept of the integers is that none lies between two neighbours. The simplex method then always ends
//! soon, where a search for integers among 256-bit coefficients does not. A model means nothing.

use dashu_int::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use z3::SatResult;
use z3::ast::{Ast, Bool, Real};

use super::encode::grow;
use super::incremental_solver;
use super::universe::numeral;
use crate::term::{Operator, Term};

/// How many facts are added in a round, and how many rounds there are at most.
const BATCH: usize = 16;
const ROUNDS: usize = 24;

/// Whether `formulas` and `facts` contradict one another. A fact is added only once a model breaks it.
pub(super) fn refute(formulas: &[Term], facts: &[Term], resources: u32) -> bool {
    let mut relaxation = Relaxation::default();
    let solver = incremental_solver(resources / 4);
    formulas.iter().for_each(|formula| solver.assert(relaxation.truth(formula, true)));
    let mut waiting = facts.iter().collect_vec();
    for _ in 0..ROUNDS {
        let model = match solver.check() {
            SatResult::Sat => solver.get_model(),
            result => return result == SatResult::Unsat,
        };
        let mut is_broken = |fact: &mut &Term| {
            let truth = model.as_ref().and_then(|model| model.eval(&relaxation.truth(fact, true), true));
            truth.and_then(|truth| truth.as_bool()) == Some(false)
        };
        let broken = waiting.extract_if(.., &mut is_broken).take(BATCH).collect_vec();
        if broken.is_empty() {
            break;
        }
        broken.into_iter().for_each(|fact| solver.assert(relaxation.truth(fact, true)));
    }
    false
}

#[derive(Default)]
struct Relaxation {
    truths: FxHashMap<(Term, bool), Bool>,
    monomials: FxHashMap<Term, Real>,
}

impl Relaxation {
    /// What follows if the formula has this truth.
    fn truth(&mut self, formula: &Term, truth: bool) -> Bool {
        if let Some(known) = self.truths.get(&(formula.clone(), truth)) {
            return known.clone();
        }
        let consequence = grow(|| self.consequence(formula, truth));
        self.truths.insert((formula.clone(), truth), consequence.clone());
        consequence
    }

    fn consequence(&mut self, formula: &Term, truth: bool) -> Bool {
        match (formula.operator(), formula.arguments()) {
            (Operator::Not, [negated]) => self.truth(negated, !truth),
            (Operator::And, parts) => {
                let parts = parts.iter().map(|part| self.truth(part, truth)).collect_vec();
                if truth { Bool::and(&parts) } else { Bool::or(&parts) }
            }
            (operator @ (Operator::AtMost | Operator::Equal), [number, limit])
                if let Some(limit) = limit.as_int() =>
            {
                let number = self.number(number);
                let above = || number.ge(rational(&(&limit + IBig::ONE)));
                match (operator, truth) {
                    (Operator::AtMost, true) => number.le(rational(&limit)),
                    (Operator::AtMost, false) => above(),
                    (_, true) => number.le(rational(&limit)) & number.ge(rational(&limit)),
                    (_, false) => above() | number.le(rational(&(&limit - IBig::ONE))),
                }
            }
            (Operator::Equal, [left, right]) => {
                self.truth(left, true) & self.truth(right, truth)
                    | self.truth(left, false) & self.truth(right, !truth)
            }
            _ if !truth => !self.truth(formula, true),
            _ => formula.as_bool().map_or_else(|| Bool::fresh_const("formula"), Bool::from_bool),
        }
    }

    fn number(&mut self, number: &Term) -> Real {
        let (constant, summands) = number.summands();
        let scaled = summands.map(|(factor, monomial)| {
            rational(&factor)
                * &*self.monomials.entry(monomial.clone()).or_insert_with(|| Real::fresh_const("monomial"))
        });
        Real::add(&scaled.chain([rational(&constant)]).collect_vec())
    }
}

fn rational(number: &IBig) -> Real {
    Real::from_int(&numeral(number)).simplify()
}
