//! Intervals of integers, whose ends may be open.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, DivEuclid};
use itertools::Itertools;

/// Both ends are included. `None` is no bound, so the default is all integers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub least: Option<IBig>,
    pub greatest: Option<IBig>,
}

impl Bounds {
    pub fn new(least: IBig, greatest: IBig) -> Bounds {
        Bounds { least: Some(least), greatest: Some(greatest) }
    }

    pub fn point(number: IBig) -> Bounds {
        Bounds::new(number.clone(), number)
    }

    pub fn at_least(least: IBig) -> Bounds {
        Bounds { least: Some(least), greatest: None }
    }

    pub fn at_most(greatest: IBig) -> Bounds {
        Bounds { least: None, greatest: Some(greatest) }
    }

    pub(super) fn natural(greatest: Option<IBig>) -> Bounds {
        Bounds { least: Some(IBig::ZERO), greatest }
    }

    pub(super) fn of_bits(bits: usize) -> Bounds {
        Bounds::natural(Some((IBig::ONE << bits) - 1))
    }

    pub fn admit(&self, number: &IBig) -> bool {
        self.is_equal_to(number) != Some(false)
    }

    pub(crate) fn is_natural(&self) -> bool {
        self.least.as_ref().is_some_and(|least| *least >= IBig::ZERO)
    }

    /// How many bits its values need, if none is negative.
    pub(crate) fn bits(&self) -> Option<usize> {
        self.greatest.as_ref().filter(|_| self.is_natural()).map(IBig::bit_len)
    }

    pub(super) fn magnitude(&self) -> Option<IBig> {
        Some(self.least.clone()?.abs().max(self.greatest.clone()?.abs()))
    }

    /// The least and the greatest quotient by a positive number, rounded down.
    pub(crate) fn quotients(&self, divisor: &IBig) -> Option<(IBig, IBig)> {
        Some((self.least.as_ref()?.div_euclid(divisor), self.greatest.as_ref()?.div_euclid(divisor)))
    }

    /// Whether all of its numbers are at most `limit`, or none is.
    pub fn is_at_most(&self, limit: &IBig) -> Option<bool> {
        if self.greatest.as_ref().is_some_and(|greatest| greatest <= limit) {
            return Some(true);
        }
        self.least.as_ref().is_some_and(|least| least > limit).then_some(false)
    }

    /// Whether all of its numbers are `number`, or none is.
    pub fn is_equal_to(&self, number: &IBig) -> Option<bool> {
        match (self.is_at_most(&(number - 1)), self.is_at_most(number)) {
            (Some(true), _) | (_, Some(false)) => Some(false),
            (Some(false), Some(true)) => Some(true),
            _ => None,
        }
    }

    pub fn meet(self, other: Bounds) -> Bounds {
        let greatest = self.greatest.into_iter().chain(other.greatest).min();
        Bounds { least: self.least.max(other.least), greatest }
    }

    /// The same, unless `number` is one of its ends.
    pub fn without(self, number: &IBig) -> Bounds {
        let moved = |end: IBig, step: i32| if end == *number { end + step } else { end };
        Bounds {
            least: self.least.map(|end| moved(end, 1)),
            greatest: self.greatest.map(|end| moved(end, -1)),
        }
    }

    /// The image under a function that never falls if `rises`, and otherwise never rises.
    pub(super) fn map(self, rises: bool, function: impl Fn(IBig) -> IBig) -> Bounds {
        let (one, other) = (self.least.map(&function), self.greatest.map(&function));
        if rises { Bounds { least: one, greatest: other } } else { Bounds { least: other, greatest: one } }
    }

    fn zip(self, other: Bounds, least: fn(IBig, IBig) -> IBig, greatest: fn(IBig, IBig) -> IBig) -> Bounds {
        Bounds {
            least: self.least.zip(other.least).map(|(one, other)| least(one, other)),
            greatest: self.greatest.zip(other.greatest).map(|(one, other)| greatest(one, other)),
        }
    }

    /// The least interval that holds both.
    pub(super) fn hull(self, other: Bounds) -> Bounds {
        self.zip(other, Ord::min, Ord::max)
    }

    pub fn plus(self, other: Bounds) -> Bounds {
        self.zip(other, |a, b| a + b, |a, b| a + b)
    }

    pub fn scaled(self, factor: &IBig) -> Bounds {
        if factor.is_one() { self } else { self.map(*factor > IBig::ZERO, |end| end * factor) }
    }

    pub(super) fn times(self, other: Bounds) -> Bounds {
        match (&self.least, &self.greatest, &other.least, &other.greatest) {
            (Some(a), Some(b), Some(c), Some(d)) => {
                let corners = [a * c, a * d, b * c, b * d].into_iter().minmax().into_option();
                corners.map_or_else(Bounds::default, |(least, greatest)| Bounds::new(least, greatest))
            }
            (Some(a), _, Some(c), _) if self.is_natural() && other.is_natural() => Bounds::at_least(a * c),
            _ => Bounds::default(),
        }
    }
}
