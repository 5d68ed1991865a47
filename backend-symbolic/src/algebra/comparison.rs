//! Comparisons of integers. Those that say the same of one polynomial share an atom, or its negation.

use std::mem;

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::bits::is_power_of_two;
use super::division::by_positive;
use super::polynomial::Polynomial;
use super::{Algebra, Bounds, Scope, application};
use crate::term::{Operator, Term};

/// A comparison looks into a minimum or maximum of less than this size.
const SMALL_EXTREMUM: u32 = 200;

impl Algebra {
    pub fn at_most(&self, left: &Term, right: &Term) -> Term {
        match left.as_small_int().zip(right.as_small_int()) {
            Some((left, right)) => Term::from(left <= right),
            None => self.is_not_positive(Polynomial::difference(left, right)),
        }
    }

    pub fn less(&self, left: &Term, right: &Term) -> Term {
        self.not(&self.at_most(right, left))
    }

    /// `least <= term <= greatest`
    pub(super) fn between(&self, least: &Term, term: &Term, greatest: &Term) -> Term {
        self.and(&self.at_most(least, term), &self.at_most(term, greatest))
    }

    fn is_not_positive(&self, mut polynomial: Polynomial) -> Term {
        if polynomial.monomials.is_empty() {
            return Term::from(polynomial.constant <= IBig::ZERO);
        }
        if polynomial.starts_negative() {
            let mut opposite = polynomial.map(|number| -number);
            opposite.constant += 1;
            return self.not(&self.is_not_positive(opposite));
        }
        if let Some(formula) = (self.by_cases(&polynomial, Algebra::is_not_positive))
            .or_else(|| self.by_extremum(&polynomial))
            .or_else(|| self.by_wrapping(&polynomial))
        {
            return formula;
        }
        let content = polynomial.content();
        let limit = (-mem::take(&mut polynomial.constant)).div_euclid(&content);
        let term = self.sum(polynomial.map(|coefficient| coefficient / &content));
        let bounds = self.bounds(&term);
        (bounds.is_at_most(&limit).map(Term::from))
            .or_else(|| self.operands_at_most(&term, &limit))
            .unwrap_or_else(|| self.node(Operator::AtMost, SortId::BOOL, &[term, Term::int(limit)]))
    }

    /// `term <= limit`, said of the operands of a quotient by a literal or of an `or`.
    fn operands_at_most(&self, term: &Term, limit: &IBig) -> Option<Term> {
        let above = limit + IBig::ONE;
        if let Some((number, divisor)) = by_positive(term, Hook::IntEdiv) {
            return Some(self.less(number, &Term::int(above * divisor)));
        }
        let operands = term.operands(Operator::Builtin(Hook::IntOr))?;
        (is_power_of_two(&above) && operands.iter().all(|operand| self.bounds(operand).is_natural())).then(
            || self.all(operands.iter().map(|operand| self.at_most(operand, &Term::int(limit.clone())))),
        )
    }

    /// `term == value`, said of the operands where that is simpler.
    fn operands_give(&self, term: &Term, bounds: &Bounds, value: &IBig) -> Option<Term> {
        let is_zero = |operand| self.equal_integers(operand, &Term::int(0));
        let (value, is_end) = (
            Term::int(value.clone()),
            [&bounds.least, &bounds.greatest].map(|end| end.as_ref() == Some(value)),
        );
        match (term.operator(), term.arguments(), value.as_small_int()) {
            (Operator::Builtin(Hook::IntXor), [left, right], Some(0)) => {
                Some(self.equal_integers(left, right))
            }
            (Operator::Builtin(Hook::IntOr), operands, Some(0)) => {
                Some(self.all(operands.iter().map(is_zero)))
            }
            (Operator::Product, factors, Some(0)) => Some(self.any(factors.iter().map(is_zero))),
            _ => (is_end.contains(&true) && by_positive(term, Hook::IntEdiv).is_some())
                .then(|| self.between(&value, term, &value)),
        }
    }

    pub(super) fn equal_integers(&self, left: &Term, right: &Term) -> Term {
        self.is_zero(Polynomial::difference(left, right))
    }

    fn is_zero(&self, polynomial: Polynomial) -> Term {
        if polynomial.monomials.is_empty() {
            return Term::from(polynomial.constant.is_zero());
        }
        if let Some(formula) = self
            .by_cases(&polynomial, Algebra::is_zero)
            .or_else(|| self.digests_meet(&polynomial))
            .or_else(|| self.is_own_remainder(&polynomial))
        {
            return formula;
        }
        match self.derived_digests_meet(&polynomial) {
            Some(demand) => self.and(&demand, &self.plain_equation(polynomial)),
            None => self.plain_equation(polynomial),
        }
    }

    fn plain_equation(&self, polynomial: Polynomial) -> Term {
        let divisor = if polynomial.starts_negative() { -polynomial.content() } else { polynomial.content() };
        let Some(mut polynomial) = polynomial.divided_exactly(&divisor) else { return Term::FALSE };
        let value = -mem::take(&mut polynomial.constant);
        let term = self.sum(polynomial);
        let bounds = self.bounds(&term);
        if !bounds.admit(&value) {
            return Term::FALSE;
        }
        self.operands_give(&term, &bounds, &value)
            .unwrap_or_else(|| self.node(Operator::Equal, SortId::BOOL, &[term, Term::int(value)]))
    }

    /// Tests each branch of the only if-then-else, if one of them leaves a constant.
    fn by_cases(&self, polynomial: &Polynomial, test: fn(&Algebra, Polynomial) -> Term) -> Option<Term> {
        let monomials = polynomial.monomials.iter().map(|(monomial, _)| monomial).enumerate();
        let (index, choice) = monomials.filter(|(_, it)| it.operator() == Operator::If).exactly_one().ok()?;
        let with = |branch: &Term| replaced(polynomial, index, branch);
        choice.arguments()[1..].iter().find(|branch| with(branch).monomials.is_empty())?;
        self.in_branches(choice, |branch| test(self, with(branch)))
    }

    /// Code finds out whether a sum has wrapped around by comparing its remainder with a summand. Such a comparison
    /// is settled on both sides of the point at which the sum wraps, so it says which side the sum is on.
    fn by_wrapping(&self, polynomial: &Polynomial) -> Option<Term> {
        let remainders = polynomial.monomials.iter().enumerate();
        let remainders = remainders
            .filter_map(|(index, (monomial, _))| Some((index, by_positive(monomial, Hook::IntEmod)?)));
        let (index, (number, modulus)) = remainders.exactly_one().ok()?;
        let (below, above) =
            self.bounds(number).quotients(&modulus).filter(|(below, above)| below + 1 == *above)?;
        let [if_below, if_above] = [below, above.clone()].map(|quotient| {
            let unwrapped =
                replaced(polynomial, index, &self.subtract(number, &Term::int(quotient * &modulus)));
            self.bounds(&self.sum(unwrapped)).is_at_most(&IBig::ZERO)
        });
        let (if_below, if_above) = (if_below?.into(), if_above?.into());
        Some(self.if_then_else(&self.less(number, &Term::int(above * modulus)), &if_below, &if_above))
    }

    /// Code finds out whether a number is in range by comparing it with its remainder.
    fn is_own_remainder(&self, difference: &Polynomial) -> Option<Term> {
        difference.monomials.iter().enumerate().find_map(|(index, (monomial, _))| {
            let (number, modulus) = by_positive(monomial, Hook::IntEmod)?;
            let rest = replaced(difference, index, number);
            (rest.monomials.is_empty() && rest.constant.is_zero())
                .then(|| self.between(&Term::int(0), number, &Term::int(modulus - 1)))
        })
    }

    /// A maximum is at least each of its arguments, and a minimum at most. That may settle the comparison.
    fn by_extremum(&self, polynomial: &Polynomial) -> Option<Term> {
        let mut extrema =
            polynomial.monomials.iter().enumerate().filter_map(|(index, (monomial, coefficient))| {
                let (hook @ (Hook::IntMin | Hook::IntMax), arguments) = application(monomial)? else {
                    return None;
                };
                Some((index, arguments, (hook == Hook::IntMin) == (*coefficient > IBig::ZERO)))
            });
        let (index, arguments, truth) = extrema.next()?;
        let settles =
            |argument| self.is_not_positive(replaced(polynomial, index, argument)) == Term::from(truth);
        let is_small = extrema.next().is_none() && polynomial.monomials[index].0.size() < SMALL_EXTREMUM;
        (is_small && arguments.iter().any(settles)).then(|| truth.into())
    }
}

fn replaced(polynomial: &Polynomial, index: usize, replacement: &Term) -> Polynomial {
    let mut result = polynomial.clone();
    let (_, coefficient) = result.monomials.remove(index);
    result.add(&coefficient, replacement);
    result
}

impl Scope<'_> {
    /// `hook` is [`Hook::IntMin`] or [`Hook::IntMax`].
    pub(super) fn extremum(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        let pick =
            |lesser: &Term, greater: &Term| if hook == Hook::IntMin { lesser } else { greater }.clone();
        match self.settle(self.at_most(left, right)).as_bool() {
            Some(true) => pick(left, right),
            None if !self.is_at_most(right, left) => self.commutative(hook, SortId::INT, left, right),
            _ => pick(right, left),
        }
    }

    pub(super) fn absolute(&self, number: &Term) -> Term {
        let (zero, opposite) = (Term::int(0), self.scale(&IBig::NEG_ONE, number));
        if self.is_at_most(&zero, number) {
            number.clone()
        } else if self.is_at_most(number, &zero) {
            opposite
        } else {
            let is_negated = Polynomial::of(number).starts_negative();
            self.opaque(Hook::IntAbs, SortId::INT, [if is_negated { &opposite } else { number }])
        }
    }
}
