//! Quotients and remainders, truncating and Euclidean, and powers.

use dashu_int::IBig;
use dashu_int::ops::{Abs, Gcd};
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::logic::is_table;
use super::polynomial::{Polynomial, factors};
use super::{Scope, application};
use crate::term::Term;

/// A power with at most this exponent is a product.
const HIGHEST_POWER: i64 = 8;

/// The two arguments, if `term` applies `hook` to a term and a positive literal.
pub(super) fn by_positive(term: &Term, hook: Hook) -> Option<(&Term, IBig)> {
    match application(term)? {
        (applied, [number, divisor]) if applied == hook => {
            Some((number, divisor.as_int().filter(|divisor| *divisor > IBig::ZERO)?))
        }
        _ => None,
    }
}

impl Scope<'_> {
    /// `hook` is one of the two quotients or of the two remainders.
    pub(super) fn divide(&self, hook: Hook, number: &Term, divisor: &Term) -> Term {
        let is_quotient = matches!(hook, Hook::IntTdiv | Hook::IntEdiv);
        match (hook, divisor.as_int()) {
            (_, Some(zero)) if zero.is_zero() => return self.opaque(hook, SortId::INT, [number, divisor]),
            (Hook::IntEdiv, Some(divisor)) => {
                return self.scale(&divisor.signum(), &self.floor(number, &divisor.abs()));
            }
            (Hook::IntEmod, Some(divisor)) => return self.modulo(number, &divisor.abs()),
            _ => {}
        }
        if let Some(quotient) = self.exact_quotient(number, divisor) {
            return if is_quotient { quotient } else { Term::int(0) };
        }
        let is_reduced = matches!(application(number), Some((inner, [_, same])) if inner == hook && same == divisor && !is_quotient);
        if is_reduced || self.is_below(number, divisor) {
            return if is_quotient { Term::int(0) } else { number.clone() };
        }
        self.compute(hook, SortId::INT, [number, divisor])
    }

    /// Whether `0 <= number < limit`.
    pub(super) fn is_below(&self, number: &Term, limit: &Term) -> bool {
        self.is_at_most(&Term::int(0), number) && self.holds(self.less(number, limit))
    }

    /// The polynomial that gives `number` when multiplied by `divisor`, in the simple cases.
    pub(super) fn exact_quotient(&self, number: &Term, divisor: &Term) -> Option<Term> {
        let (dividend, by) = (Polynomial::of(number), Polynomial::of(divisor));
        let Some((leading, coefficient)) = by.monomials.first() else {
            return Some(self.sum(dividend.divided_exactly(&by.constant)?));
        };
        let mut quotient = Polynomial::default();
        for (monomial, multiple) in &dividend.monomials {
            let mut rest = factors(monomial).to_vec();
            let mut remove =
                |factor| rest.iter().position(|other| other == factor).map(|index| rest.remove(index));
            if factors(leading).iter().all(|factor| remove(factor).is_some()) {
                quotient.add(&(multiple / coefficient), &self.product(rest));
            }
        }
        Some(self.sum(quotient)).filter(|quotient| self.multiply(quotient, divisor) == *number)
    }

    /// The quotient by a positive number, rounded down.
    pub(super) fn floor(&self, number: &Term, divisor: &IBig) -> Term {
        if let Some(byte) = self.first_byte(number, divisor) {
            return byte;
        }
        let (whole, rest) = split(Polynomial::of(number), divisor);
        let (rest, divisor) = self.without_low_digits(rest, divisor);
        let fraction = self.block(&rest, &divisor).map(Term::int).unwrap_or_else(|| {
            let is_multiple = |(_, modulus): &(&Term, IBig)| (modulus % &divisor).is_zero();
            if let Some((inner, modulus)) = by_positive(&rest, Hook::IntEmod).filter(is_multiple) {
                return self.modulo(&self.floor(inner, &divisor), &(modulus / &divisor));
            }
            let (rest, inner) = by_positive(&rest, Hook::IntEdiv).unwrap_or((&rest, IBig::ONE));
            self.opaque(Hook::IntEdiv, SortId::INT, [rest, &Term::int(inner * &divisor)])
        });
        self.add(&self.sum(whole), &fraction)
    }

    /// A number and a divisor with the same quotient, without the summands that are too small to change it.
    fn without_low_digits(&self, number: Polynomial, divisor: &IBig) -> (Term, IBig) {
        let coefficients = number.monomials.iter().map(|(_, coefficient)| coefficient.clone());
        let units = coefficients.chain([number.content()]).map(|multiple| IBig::from(multiple.gcd(divisor)));
        let shortened =
            units.filter(|unit| !unit.is_one()).sorted().dedup().collect_vec().into_iter().rev().find_map(
                |unit| {
                    let (high, low) = split(number.clone(), &unit);
                    let carry = self.block(&self.sum(low), &unit)?;
                    Some((self.add(&self.sum(high), &Term::int(carry)), divisor / unit))
                },
            );
        shortened.unwrap_or_else(|| (self.sum(number), divisor.clone()))
    }

    /// The remainder by a positive number that is not negative.
    pub(super) fn modulo(&self, number: &Term, modulus: &IBig) -> Term {
        let within_block =
            |number: &Term| Some(self.subtract(number, &Term::int(self.block(number, modulus)? * modulus)));
        within_block(number).unwrap_or_else(|| {
            let rest = self.sum(split(Polynomial::of(number), modulus).1);
            let reduced = self.congruent(&rest, modulus);
            let simpler =
                [&rest, &reduced].into_iter().filter(|other| *other != number).find_map(within_block);
            let by_cases = || self.in_table(&reduced, &|value| self.modulo(value, modulus));
            simpler.or_else(by_cases).unwrap_or_else(|| {
                self.opaque(Hook::IntEmod, SortId::INT, [&reduced, &Term::int(modulus.clone())])
            })
        })
    }

    /// Applies `operation` to each value of a number whose only monomial is a table.
    fn in_table(&self, number: &Term, operation: &dyn Fn(&Term) -> Term) -> Option<Term> {
        let (constant, summands) = number.summands();
        let (coefficient, table) = summands.exactly_one().ok().filter(|(_, table)| is_table(table))?;
        let constant = Term::int(constant);
        Some(self.in_leaves(table, &|leaf| operation(&self.add(&self.scale(&coefficient, leaf), &constant))))
    }

    /// A term with the same remainder, without the multiples and inner remainders that do not change it.
    pub(super) fn congruent(&self, number: &Term, modulus: &IBig) -> Term {
        let (constant, monomials) = number.summands();
        let mut result = Polynomial { constant, ..Polynomial::default() };
        for (coefficient, monomial) in monomials {
            let inner = by_positive(monomial, Hook::IntEmod)
                .filter(|(_, inner)| (inner * &coefficient % modulus).is_zero());
            result.add(&coefficient, inner.map_or(monomial, |(number, _)| number));
        }
        self.sum(split(result, modulus).1)
    }

    /// The quotient by a positive number, if it is the same for every value.
    fn block(&self, number: &Term, divisor: &IBig) -> Option<IBig> {
        match self.range(number).quotients(divisor) {
            Some((least, greatest)) if least == greatest => Some(least),
            _ => self.is_below(number, &Term::int(divisor.clone())).then_some(IBig::ZERO),
        }
    }

    pub(super) fn power(&self, base: &Term, exponent: &Term) -> Term {
        let offset =
            i64::try_from(exponent.summands().0).ok().filter(|offset| (1..=HIGHEST_POWER).contains(offset));
        if exponent.as_small_int() == Some(0) || base.as_small_int() == Some(1) {
            return Term::int(1);
        }
        if let Some(offset) = offset {
            let rest = self.subtract(exponent, &Term::int(offset));
            if self.is_at_most(&Term::int(0), &rest) {
                return (0..offset).fold(self.power(base, &rest), |product, _| self.multiply(&product, base));
            }
        }
        self.compute(Hook::IntPow, SortId::INT, [base, exponent])
    }
}

/// `(whole, rest)`, such that the polynomial is `whole * divisor + rest`.
fn split(mut rest: Polynomial, divisor: &IBig) -> (Polynomial, Polynomial) {
    let mut whole = Polynomial { constant: &rest.constant / divisor, ..Polynomial::default() };
    rest.constant %= divisor;
    rest.monomials.retain(|(monomial, coefficient)| {
        let is_multiple = (&*coefficient % divisor).is_zero();
        if is_multiple {
            whole.add_monomial(&*coefficient / divisor, monomial);
        }
        !is_multiple
    });
    (whole, rest)
}
