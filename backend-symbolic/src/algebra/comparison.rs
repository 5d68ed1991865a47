//! Comparisons of integers. Those that say the same of one polynomial share an atom, or its negation.

use std::mem;

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::division::by_positive;
use super::polynomial::Polynomial;
use super::{Algebra, Scope, application};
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
        if bounds.least.is_some_and(|least| least > limit) {
            Term::FALSE
        } else if bounds.greatest.is_some_and(|greatest| greatest <= limit) {
            Term::TRUE
        } else {
            self.node(Operator::AtMost, SortId::BOOL, &[term, Term::int(limit)])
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
        match self.displaced_digests_meet(&polynomial) {
            Some(demand) => self.and(&demand, &self.plain_equation(polynomial)),
            None => self.plain_equation(polynomial),
        }
    }

    fn plain_equation(&self, polynomial: Polynomial) -> Term {
        let divisor = if polynomial.starts_negative() { -polynomial.content() } else { polynomial.content() };
        let Some(mut polynomial) = polynomial.divided_exactly(&divisor) else { return Term::FALSE };
        let value = -mem::take(&mut polynomial.constant);
        let term = self.sum(polynomial);
        match self.bounds(&term).admit(&value) {
            true => self.node(Operator::Equal, SortId::BOOL, &[term, Term::int(value)]),
            false => Term::FALSE,
        }
    }

    /// Tests each branch, if the only monomial is an if-then-else with a literal branch.
    fn by_cases(&self, polynomial: &Polynomial, test: fn(&Algebra, Polynomial) -> Term) -> Option<Term> {
        let [(choice, _)] = &polynomial.monomials[..] else { return None };
        self.in_known_branches(choice, |branch| test(self, replaced(polynomial, 0, branch)))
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
