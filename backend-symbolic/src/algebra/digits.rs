//! A number that has been cut into digits, as into the words of a message, is put together again when they are added.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::Hook;

use super::Algebra;
use super::division::by_positive;
use super::polynomial::Polynomial;
use crate::term::{Operator, Term};

/// No longer sum is searched.
const MOST_DIGITS: usize = 64;

/// `whole divInt unit modInt base`, or without a base all that is above the unit.
struct Digit<'t> {
    whole: &'t Term,
    unit: IBig,
    base: Option<IBig>,
}

impl Digit<'_> {
    fn of(term: &Term) -> Digit<'_> {
        let (term, base) =
            by_positive(term, Hook::IntEmod).map_or((term, None), |(term, base)| (term, Some(base)));
        let (whole, unit) = by_positive(term, Hook::IntEdiv).unwrap_or((term, IBig::ONE));
        Digit { whole, unit, base }
    }
}

impl Algebra {
    /// The same sum, with neighbouring digits as one.
    pub(super) fn rejoined(&self, mut sum: Polynomial) -> Polynomial {
        while let Some((places, weight, joined)) = self.neighbours(&sum) {
            for place in places.into_iter().sorted().rev() {
                sum.monomials.remove(place);
            }
            sum.add(&weight, &joined);
        }
        sum
    }

    /// The places of two digits, the weight of the lower, and the number that they make.
    fn neighbours(&self, sum: &Polynomial) -> Option<([usize; 2], IBig, Term)> {
        let is_remainder =
            |(monomial, _): &(Term, IBig)| monomial.operator() == Operator::Builtin(Hook::IntEmod);
        ((2..=MOST_DIGITS).contains(&sum.monomials.len()) && sum.monomials.iter().any(is_remainder))
            .then_some(())?;
        let digits =
            sum.monomials.iter().map(|(monomial, weight)| (Digit::of(monomial), weight)).collect_vec();
        digits.iter().enumerate().find_map(|(lower, (low, weight))| {
            let base = low.base.as_ref().filter(|base| !base.is_one())?;
            let (higher, (high, _)) = digits.iter().find_position(|(high, own)| {
                high.whole == low.whole && high.unit == &low.unit * base && **own == *weight * base
            })?;
            let (scope, above) = (self.plain(), &sum.monomials[lower].0.arguments()[0]);
            let joined =
                high.base.as_ref().map_or_else(|| above.clone(), |more| scope.modulo(above, &(base * more)));
            Some(([lower, higher], (*weight).clone(), joined))
        })
    }
}
