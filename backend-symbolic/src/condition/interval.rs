//! Intervals of integers, whose ends may be open.

use dashu_int::IBig;
use itertools::Itertools;

use crate::algebra::Bounds;

/// The default is all integers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interval {
    pub least: Option<IBig>,
    pub greatest: Option<IBig>,
}

impl From<Bounds> for Interval {
    fn from(Bounds { least, greatest }: Bounds) -> Interval {
        Interval { least, greatest }
    }
}

impl Interval {
    pub fn point(number: IBig) -> Interval {
        Interval { least: Some(number.clone()), greatest: Some(number) }
    }

    pub fn at_least(least: IBig) -> Interval {
        Interval { least: Some(least), greatest: None }
    }

    pub fn at_most(greatest: IBig) -> Interval {
        Interval { least: None, greatest: Some(greatest) }
    }

    pub fn meet(self, other: Interval) -> Interval {
        let greatest = self.greatest.into_iter().chain(other.greatest).min();
        Interval { least: self.least.max(other.least), greatest }
    }

    /// The same, unless `number` is one of its ends.
    pub fn without(self, number: &IBig) -> Interval {
        let moved = |end: IBig, step: i32| if end == *number { end + step } else { end };
        Interval {
            least: self.least.map(|end| moved(end, 1)),
            greatest: self.greatest.map(|end| moved(end, -1)),
        }
    }

    pub fn plus(self, other: Interval) -> Interval {
        let sum = |left: Option<IBig>, right: Option<IBig>| Some(left? + right?);
        Interval { least: sum(self.least, other.least), greatest: sum(self.greatest, other.greatest) }
    }

    pub fn scaled(self, factor: &IBig) -> Interval {
        let [least, greatest] = [self.least, self.greatest].map(|end| Some(end? * factor));
        if *factor < IBig::ZERO {
            Interval { least: greatest, greatest: least }
        } else {
            Interval { least, greatest }
        }
    }

    pub fn times(self, other: Interval) -> Interval {
        match (self.least, self.greatest, other.least, other.greatest) {
            (Some(a), Some(b), Some(c), Some(d)) => {
                let corners = [&a * &c, &a * &d, &b * &c, &b * &d];
                let (least, greatest) = corners.into_iter().minmax().into_option().unzip();
                Interval { least, greatest }
            }
            (Some(a), _, Some(c), _) if a >= IBig::ZERO && c >= IBig::ZERO => Interval::at_least(a * c),
            _ => Interval::default(),
        }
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
}
