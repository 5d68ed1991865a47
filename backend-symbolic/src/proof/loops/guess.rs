//! The candidates that are tried for every loop: equations, and bounds that are cheap to check.

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;
use itertools::Itertools;
use kcore::Hook;

use super::candidate::{Candidate, Wording};
use super::equations::{change, conserved};
use super::hypothesis::Round;
use super::inference::Inference;
use super::site::Site;
use super::template::{Holes, Number};
use crate::rewrite::Rewriter;
use crate::term::{Operator, Term};

impl Inference {
    /// The equations come first.
    pub fn guesses(&self, rewriter: &mut Rewriter, holes: &Holes) -> Vec<Candidate> {
        let rounds =
            &(0..self.arrivals.len()).map(|index| self.round(rewriter, holes, index).1).collect_vec();
        let entry = &mut Site::new(rewriter, &self.entry, &self.entry);
        let (algebra, zero) = (entry.algebra(), Term::int(0));
        let mut candidates = Vec::new();
        for (number, polynomial) in conserved(&algebra, &self.around, holes, rounds) {
            let equation = algebra.equal(&polynomial, &algebra.plain().substitute(&polynomial, &self.first));
            candidates
                .extend(Candidate::new(entry, equation, Wording::Formula).map(|it| it.solving(&number)));
        }
        let mut formulas = vec![(algebra.at_most(&zero, &self.around.count), Wording::Silent)];
        formulas.extend(self.bounds_on_count(entry));
        for Number { variable, sort } in &holes.numbers {
            if algebra.width(*sort) > 0 {
                let limit = Term::int(IBig::ONE << algebra.width(*sort));
                let range = [algebra.at_most(&zero, variable), algebra.less(variable, &limit)];
                formulas.extend(range.map(|formula| (formula, Wording::Silent)));
            }
            if candidates.iter().all(|candidate| candidate.solves.as_ref() != Some(variable)) {
                let drift = self.drift(entry, holes, rounds, variable);
                formulas.extend(drift.into_iter().map(|formula| (formula, Wording::Silent)));
            }
        }
        for (presence, numbers) in &holes.optional {
            let are_zero = algebra.all(numbers.iter().map(|number| algebra.equal(&number.variable, &zero)));
            formulas.push((algebra.or(presence, &are_zero), Wording::Silent));
        }
        candidates.extend(
            formulas.into_iter().filter_map(|(formula, wording)| Candidate::new(entry, formula, wording)),
        );
        candidates
    }

    /// That the guards allowed the last round, and the greatest count that they allow.
    fn bounds_on_count(&self, entry: &mut Site) -> Vec<(Term, Wording)> {
        let (algebra, count, zero) = (entry.algebra(), &self.around.count, Term::int(0));
        let mut formulas = Vec::new();
        for guard in self.guards.iter().filter(|guard| self.around.is_fixed(&guard.excess)) {
            let allowed = guard.allows(&algebra, &algebra.subtract(count, &Term::int(1)));
            formulas.push(match entry.entails(&guard.allows(&algebra, &Term::int(-1))) {
                true => (allowed, Wording::Formula),
                false => (algebra.or(&algebra.at_most(count, &zero), &allowed), Wording::Formula),
            });
            if let Some(least) = entry.path.interval(&algebra, &guard.excess).least {
                let most = ((-least).div_euclid(&guard.step) + IBig::ONE).max(IBig::ZERO);
                formulas.push((algebra.at_most(count, &Term::int(most)), Wording::Silent));
            }
        }
        formulas
    }

    /// That a number only rises or only falls, and by no more in each round than the form of its changes allows.
    fn drift(&self, entry: &Site, holes: &Holes, rounds: &[Round], number: &Term) -> Vec<Term> {
        let (algebra, count) = (entry.algebra(), &self.around.count);
        let moved = algebra.subtract(number, &self.first[number]);
        let mut formulas =
            vec![algebra.at_most(&Term::int(0), &moved), algebra.at_most(&moved, &Term::int(0))];
        let general = rounds.iter().zip(&self.arrivals).skip(self.samples);
        let steps = general
            .map(|(round, it)| it.state.path.interval(&algebra, &change(&algebra, holes, round, number)));
        let steps = steps.collect_vec();
        let least = steps.iter().map(|step| step.least.clone()).min().flatten();
        let greatest = steps.iter().map(|step| step.greatest.clone()).collect::<Option<Vec<_>>>();
        // A step that may be as large as a word bounds nothing.
        let limit =
            holes.numbers.iter().find(|it| it.variable == *number).map_or(0, |it| algebra.width(it.sort));
        let is_telling = |step: &IBig| limit == 0 || (step * step) < IBig::ONE << (2 * limit - 2);
        let total = |step: IBig| algebra.multiply(&Term::int(step), count);
        formulas.extend(least.filter(is_telling).map(|step| algebra.at_most(&total(step), &moved)));
        let greatest = greatest.and_then(|steps| steps.into_iter().max()).filter(is_telling);
        formulas.extend(greatest.map(|step| algebra.at_most(&moved, &total(step))));
        formulas
    }

    /// That the remainders which a round has left in its numbers, or in its conditions, change nothing.
    pub fn absence_of_wrapping(&self, entry: &mut Site, holes: &Holes, terms: &[Term]) -> Vec<Candidate> {
        let (algebra, mut formulas) = (entry.algebra(), Vec::new());
        let is_hole = |term: &Term| holes.variables.contains(term);
        for term in terms {
            term.visit(|part| {
                if let Some([number, modulus]) = part.operands(Operator::Builtin(Hook::IntEmod))
                    && modulus.as_int().is_some_and(|modulus| modulus >= IBig::from(256))
                    && number.summands().1.any(|(_, monomial)| is_hole(monomial))
                    && number
                        .summands()
                        .1
                        .all(|(_, monomial)| is_hole(monomial) || self.around.is_fixed(monomial))
                {
                    formulas.extend([algebra.at_most(&Term::int(0), number), algebra.less(number, modulus)]);
                }
                term.has_variable()
            });
        }
        formulas
            .into_iter()
            .unique()
            .filter_map(|formula| Candidate::new(entry, formula, Wording::Silent))
            .collect()
    }
}
