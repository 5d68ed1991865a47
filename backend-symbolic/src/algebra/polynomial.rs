//! Sums and products of integers, multiplied out.

use dashu_int::ops::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use kcore::SortId;
use smallvec::SmallVec;

use super::Algebra;
use crate::term::{Operator, Term};

/// A product is multiplied out only if that gives at most this many monomials, of at most this degree.
const MOST_MONOMIALS: usize = 256;
const HIGHEST_DEGREE: usize = 32;

/// A constant plus multiples of terms.
#[derive(Clone, Default)]
pub(super) struct Polynomial {
    pub constant: IBig,
    /// In ascending order, with no coefficient of 0.
    pub monomials: SmallVec<[(Term, IBig); 4]>,
}

impl Polynomial {
    pub fn of(term: &Term) -> Polynomial {
        let (constant, monomials) = term.summands();
        Polynomial {
            constant,
            monomials: monomials.map(|(coefficient, monomial)| (monomial.clone(), coefficient)).collect(),
        }
    }

    pub fn difference(left: &Term, right: &Term) -> Polynomial {
        let mut difference = Polynomial::of(left);
        difference.add(&IBig::NEG_ONE, right);
        difference
    }

    /// Adds `factor` times an integer term.
    pub fn add(&mut self, factor: &IBig, term: &Term) {
        let (constant, monomials) = term.summands();
        self.constant += constant * factor;
        monomials.for_each(|(coefficient, monomial)| self.add_monomial(coefficient * factor, monomial));
    }

    pub fn add_monomial(&mut self, coefficient: IBig, monomial: &Term) {
        match self.monomials.binary_search_by(|(other, _)| other.cmp(monomial)) {
            Ok(index) => {
                self.monomials[index].1 += coefficient;
                if self.monomials[index].1.is_zero() {
                    self.monomials.remove(index);
                }
            }
            Err(_) if coefficient.is_zero() => {}
            Err(index) => self.monomials.insert(index, (monomial.clone(), coefficient)),
        }
    }

    /// Changes every coefficient and the constant.
    pub fn map(mut self, change: impl Fn(&IBig) -> IBig) -> Polynomial {
        self.constant = change(&self.constant);
        self.monomials.retain(|(_, coefficient)| {
            *coefficient = change(coefficient);
            !coefficient.is_zero()
        });
        self
    }

    /// The greatest common divisor of the coefficients, or 0 if there are none.
    pub fn content(&self) -> IBig {
        let magnitudes = self.monomials.iter().map(|(_, coefficient)| coefficient.unsigned_abs());
        magnitudes.reduce(|divisor, magnitude| divisor.gcd(magnitude)).unwrap_or(UBig::ZERO).into()
    }

    /// The quotient by a number other than 0, if it divides the constant and every coefficient.
    pub fn divided_exactly(self, divisor: &IBig) -> Option<Polynomial> {
        let divides = (&self.constant % divisor).is_zero() && (self.content() % divisor).is_zero();
        divides.then(|| self.map(|number| number / divisor))
    }

    pub fn starts_negative(&self) -> bool {
        self.monomials.first().is_some_and(|(_, coefficient)| *coefficient < IBig::ZERO)
    }
}

/// The factors of a monomial.
pub(super) fn factors(monomial: &Term) -> &[Term] {
    monomial.operands(Operator::Product).unwrap_or(std::slice::from_ref(monomial))
}

impl Algebra {
    pub(super) fn sum(&self, polynomial: Polynomial) -> Term {
        match &polynomial.monomials[..] {
            [] => Term::int(polynomial.constant),
            [(monomial, coefficient)] if coefficient.is_one() && polynomial.constant.is_zero() => {
                monomial.clone()
            }
            _ => {
                let mut arguments = SmallVec::<[Term; 9]>::new();
                arguments.push(Term::int(polynomial.constant));
                for (monomial, coefficient) in polynomial.monomials {
                    arguments.extend([Term::int(coefficient), monomial]);
                }
                self.node(Operator::Sum, SortId::INT, &arguments)
            }
        }
    }

    pub fn add(&self, left: &Term, right: &Term) -> Term {
        if let Some((left, right)) = left.as_small_int().zip(right.as_small_int()) {
            return Term::int(left + right);
        }
        let mut sum = Polynomial::of(left);
        sum.add(&IBig::ONE, right);
        self.sum(self.rejoined(sum))
    }

    pub fn subtract(&self, left: &Term, right: &Term) -> Term {
        match left.as_small_int().zip(right.as_small_int()) {
            Some((left, right)) => Term::int(left - right),
            None => self.sum(Polynomial::difference(left, right)),
        }
    }

    /// `(constant, factor, sum)`, where the number is `constant + factor * sum` and comparisons are about that sum.
    pub(crate) fn primitive(&self, number: &Term) -> (IBig, IBig, Term) {
        let mut polynomial = Polynomial::of(number);
        let factor = if polynomial.starts_negative() { -polynomial.content() } else { polynomial.content() };
        let constant = std::mem::take(&mut polynomial.constant);
        let sum = if factor.is_zero() { polynomial } else { polynomial.map(|number| number / &factor) };
        (constant, factor, self.sum(sum))
    }

    pub(super) fn total(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut total = Polynomial::default();
        terms.into_iter().for_each(|term| total.add(&IBig::ONE, &term));
        self.sum(self.rejoined(total))
    }

    pub(super) fn scale(&self, factor: &IBig, term: &Term) -> Term {
        self.sum(Polynomial::of(term).map(|number| number * factor))
    }

    pub fn multiply(&self, left: &Term, right: &Term) -> Term {
        match (left.as_int(), right.as_int()) {
            (Some(factor), _) => return self.scale(&factor, right),
            (_, Some(factor)) => return self.scale(&factor, left),
            _ => {}
        }
        let (one, other) = (Polynomial::of(left), Polynomial::of(right));
        let degree = |polynomial: &Polynomial| {
            polynomial.monomials.iter().map(|(monomial, _)| factors(monomial).len()).max()
        };
        if one.monomials.len() * other.monomials.len() > MOST_MONOMIALS
            || degree(&one).unwrap_or(0) + degree(&other).unwrap_or(0) > HIGHEST_DEGREE
        {
            return self.product([left.clone(), right.clone()]);
        }
        let mut product = Polynomial::default();
        product.add(&one.constant, right);
        for (monomial, coefficient) in &one.monomials {
            product.add_monomial(coefficient * &other.constant, monomial);
            for (other_monomial, other_coefficient) in &other.monomials {
                let joined = self.product(factors(monomial).iter().chain(factors(other_monomial)).cloned());
                product.add_monomial(coefficient * other_coefficient, &joined);
            }
        }
        self.sum(product)
    }

    /// The monomial with these factors.
    pub(super) fn product(&self, factors: impl IntoIterator<Item = Term>) -> Term {
        let mut factors: SmallVec<[Term; 4]> = factors.into_iter().collect();
        factors.sort_unstable();
        match factors.len() {
            0 | 1 => factors.pop().unwrap_or_else(|| Term::int(1)),
            _ => self.node(Operator::Product, SortId::INT, &factors),
        }
    }
}
