//! The interval in which an integer term lies by its form alone. It is never empty, even for an
//! application outside its domain, so it can be assumed anywhere.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, DivEuclid};
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::{Algebra, application};
use crate::term::{Operator, Term};

/// How many subterms one question may look at.
const EFFORT: u32 = 200;

/// Both ends are included. `None` is no bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub least: Option<IBig>,
    pub greatest: Option<IBig>,
}

impl Bounds {
    fn new(least: IBig, greatest: IBig) -> Bounds {
        Bounds { least: Some(least), greatest: Some(greatest) }
    }

    fn natural(greatest: Option<IBig>) -> Bounds {
        Bounds { least: Some(IBig::ZERO), greatest }
    }

    fn of_bits(bits: usize) -> Bounds {
        Bounds::natural(Some((IBig::ONE << bits) - 1))
    }

    pub fn admit(&self, number: &IBig) -> bool {
        self.least.as_ref().is_none_or(|least| least <= number)
            && self.greatest.as_ref().is_none_or(|greatest| number <= greatest)
    }

    pub(super) fn is_natural(&self) -> bool {
        self.least.as_ref().is_some_and(|least| *least >= IBig::ZERO)
    }

    /// How many bits its values need, if none is negative.
    pub(super) fn bits(&self) -> Option<usize> {
        self.greatest.as_ref().filter(|_| self.is_natural()).map(IBig::bit_len)
    }

    fn magnitude(&self) -> Option<IBig> {
        Some(self.least.clone()?.abs().max(self.greatest.clone()?.abs()))
    }

    /// The image under a function that never falls if `rises`, and otherwise never rises.
    fn map(self, rises: bool, function: impl Fn(IBig) -> IBig) -> Bounds {
        let (one, other) = (self.least.map(&function), self.greatest.map(&function));
        if rises { Bounds { least: one, greatest: other } } else { Bounds { least: other, greatest: one } }
    }

    fn zip(self, other: Bounds, least: fn(IBig, IBig) -> IBig, greatest: fn(IBig, IBig) -> IBig) -> Bounds {
        Bounds {
            least: self.least.zip(other.least).map(|(one, other)| least(one, other)),
            greatest: self.greatest.zip(other.greatest).map(|(one, other)| greatest(one, other)),
        }
    }

    fn times(self, other: Bounds) -> Bounds {
        match (&self.least, &self.greatest, &other.least, &other.greatest) {
            (Some(a), Some(b), Some(c), Some(d)) => {
                let corners = [a * c, a * d, b * c, b * d].into_iter().minmax().into_option();
                corners.map_or_else(Bounds::default, |(least, greatest)| Bounds::new(least, greatest))
            }
            (Some(a), _, Some(c), _) if self.is_natural() && other.is_natural() => {
                Bounds { least: Some(a * c), greatest: None }
            }
            _ => Bounds::default(),
        }
    }
}

/// The lesser of the upper bounds that there are.
fn tightest(one: Option<IBig>, other: Option<IBig>) -> Option<IBig> {
    one.into_iter().chain(other).min()
}

impl Algebra {
    pub fn bounds(&self, term: &Term) -> Bounds {
        Estimate { algebra: self, effort: EFFORT }.of(term)
    }
}

struct Estimate<'a> {
    algebra: &'a Algebra,
    effort: u32,
}

impl Estimate<'_> {
    fn of(&mut self, term: &Term) -> Bounds {
        if let Some(number) = term.as_int() {
            return Bounds::new(number.clone(), number);
        }
        let Some(effort) = self.effort.checked_sub(1) else { return Bounds::default() };
        self.effort = effort;
        match (term.operator(), term.arguments()) {
            (Operator::Sum, _) => {
                let (constant, monomials) = term.summands();
                let mut total = Bounds::new(constant.clone(), constant);
                for (coefficient, monomial) in monomials {
                    let summand = self.of(monomial).map(coefficient > IBig::ZERO, |end| end * &coefficient);
                    total = total.zip(summand, |a, b| a + b, |a, b| a + b);
                    if total == Bounds::default() {
                        break;
                    }
                }
                total
            }
            (Operator::Product, [one, other]) if one == other => {
                Bounds::natural(self.of(one).magnitude().map(|most| most.sqr().into()))
            }
            (Operator::Product, factors) => {
                factors.iter().map(|factor| self.of(factor)).reduce(Bounds::times).unwrap_or_default()
            }
            (Operator::If, [_, then, otherwise]) => self.of(then).zip(self.of(otherwise), Ord::min, Ord::max),
            (Operator::Builtin(hook), arguments) if term.sort() == SortId::INT => {
                self.of_builtin(hook, arguments).unwrap_or_default()
            }
            _ => Bounds::default(),
        }
    }

    fn of_builtin(&mut self, hook: Hook, arguments: &[Term]) -> Option<Bounds> {
        use Hook::*;
        let below = |magnitude: IBig| (magnitude - IBig::ONE).max(IBig::ZERO);
        Some(match (hook, arguments) {
            (IntEmod, [_, divisor]) => Bounds::natural(self.of(divisor).magnitude().map(below)),
            (IntTmod, [number, divisor]) => {
                let (number, most) = (self.of(number), self.of(divisor).magnitude().map(below));
                match number.is_natural() {
                    true => Bounds::natural(tightest(most, number.greatest)),
                    false => Bounds::new(-most.clone()?, most?),
                }
            }
            (IntEdiv | IntTdiv, [number, divisor]) => match divisor
                .as_int()
                .filter(|divisor| !divisor.is_zero())
            {
                Some(divisor) if hook == IntEdiv => {
                    self.of(number).map(divisor > IBig::ZERO, |end| end.div_euclid(&divisor))
                }
                Some(divisor) => self.of(number).map(divisor > IBig::ZERO, |end| end / &divisor),
                None => self.naturals(number, divisor).map(|(number, _)| Bounds::natural(number.greatest))?,
            },
            (IntShr, [number, _]) => {
                Bounds::natural(Some(self.of(number)).filter(Bounds::is_natural)?.greatest)
            }
            (IntShl, [number, _]) => self.of(number).is_natural().then(|| Bounds::natural(None))?,
            (IntPow, [base, _]) => Bounds {
                least: Some(self.of(base).least.filter(|least| *least >= IBig::ZERO)?.min(IBig::ONE)),
                greatest: None,
            },
            (IntAbs, [number]) => Bounds::natural(self.of(number).magnitude()),
            (IntMin, [left, right]) => {
                let (left, right) = (self.of(left), self.of(right));
                Bounds {
                    least: left.least.zip(right.least).map(|(a, b)| a.min(b)),
                    greatest: tightest(left.greatest, right.greatest),
                }
            }
            (IntMax, [left, right]) => {
                let (left, right) = (self.of(left), self.of(right));
                Bounds {
                    least: left.least.max(right.least),
                    greatest: left.greatest.zip(right.greatest).map(|(a, b)| a.max(b)),
                }
            }
            (IntAnd, [left, right]) => {
                let masks = [self.of(left), self.of(right)].into_iter().filter(Bounds::is_natural);
                Bounds::natural(masks.map(|mask| mask.greatest).reduce(tightest)?)
            }
            (IntOr | IntXor, [left, right]) => {
                let (left, right) = self.naturals(left, right)?;
                left.bits()
                    .zip(right.bits())
                    .map_or(Bounds::natural(None), |(one, other)| Bounds::of_bits(one.max(other)))
            }
            (MintUvalue, [word]) => self.of_word(word),
            (MintSvalue, [word]) => {
                let half = IBig::ONE << self.algebra.width(word.sort()).checked_sub(1)?;
                Bounds::new(-&half, half - 1)
            }
            (BytesGet, _) => Bounds::of_bits(8),
            (BytesBytes2int, [bytes, _, signedness]) if self.algebra.is_signed(signedness) == Some(false) => {
                self.algebra.plain().bit_size(bytes).map_or(Bounds::natural(None), Bounds::of_bits)
            }
            (StringOrd, _) => Bounds::natural(Some(u32::from(char::MAX).into())),
            (StringFind | StringRfind | StringFindChar | StringRfindChar, _) => {
                Bounds { least: Some(IBig::NEG_ONE), greatest: None }
            }
            (IntLog2 | IntPowmod | IntBitRange | StringCountAllOccurrences, _)
            | (MapSize | SetSize | ListSize | BytesLength | StringLength, _) => Bounds::natural(None),
            _ => return None,
        })
    }

    fn naturals(&mut self, left: &Term, right: &Term) -> Option<(Bounds, Bounds)> {
        Some((self.of(left), self.of(right))).filter(|(left, right)| left.is_natural() && right.is_natural())
    }

    /// Those of the unsigned value of a machine integer.
    fn of_word(&mut self, word: &Term) -> Bounds {
        let width = self.algebra.width(word.sort());
        let literal = |term: &Term| term.as_literal().map(|value| IBig::from(value.mint_bits()));
        let greatest = application(word).and_then(|application| match application {
            (Hook::MintAnd, [left, right]) => literal(left).or_else(|| literal(right)),
            (Hook::MintUrem, [_, divisor]) => {
                literal(divisor).filter(|divisor| !divisor.is_zero()).map(|divisor| divisor - 1)
            }
            (Hook::MintLshr, [_, bits]) => {
                Bounds::of_bits(
                    width.saturating_sub(usize::try_from(bits.as_int().or_else(|| literal(bits))?).ok()?),
                )
                .greatest
            }
            (Hook::MintBytes2MInt, [bytes]) => {
                Bounds::of_bits(self.algebra.plain().bit_size(bytes)?).greatest
            }
            _ => None,
        });
        Bounds::natural(tightest(greatest, Bounds::of_bits(width).greatest))
    }
}
