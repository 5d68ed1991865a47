//! The interval in which an integer term lies by its form alone. It is never empty, even for an
//! application outside its domain, so it can be assumed anywhere.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid};
use kcore::{Hook, SortId};

use super::word::bits;
use super::{Algebra, Bounds};
use crate::term::{Operator, Term};

/// How many subterms one question may look at.
const EFFORT: u32 = 200;

/// The lesser of the upper bounds that there are.
fn tightest(one: Option<IBig>, other: Option<IBig>) -> Option<IBig> {
    one.into_iter().chain(other).min()
}

/// However it is rounded. It has 0 if the divisor may be 0.
fn quotient(number: Bounds, divisor: Bounds) -> Option<Bounds> {
    if !(number.is_natural() && divisor.is_natural()) {
        return number.magnitude().map(|most| Bounds::new(-&most, most));
    }
    let smallest = divisor.least.filter(|least| *least > IBig::ZERO);
    let least = number.least.zip(divisor.greatest).filter(|_| smallest.is_some());
    Some(Bounds {
        least: Some(
            least.and_then(|(number, by)| (by > IBig::ZERO).then(|| number / by)).unwrap_or_default(),
        ),
        greatest: number.greatest.map(|greatest| greatest / smallest.unwrap_or(IBig::ONE)),
    })
}

impl Algebra {
    pub fn bounds(&self, term: &Term) -> Bounds {
        self.bounds_given(term, &|_| None)
    }

    /// Those that follow where `known` gives further bounds for any of its parts.
    pub fn bounds_given(&self, term: &Term, known: &dyn Fn(&Term) -> Option<Bounds>) -> Bounds {
        Estimate { algebra: self, known, effort: EFFORT }.of(term)
    }
}

struct Estimate<'a> {
    algebra: &'a Algebra,
    known: &'a dyn Fn(&Term) -> Option<Bounds>,
    effort: u32,
}

impl Estimate<'_> {
    fn of(&mut self, term: &Term) -> Bounds {
        if let Some(number) = term.as_int() {
            return Bounds::point(number);
        }
        (self.known)(term).into_iter().fold(self.by_form(term), Bounds::meet)
    }

    fn by_form(&mut self, term: &Term) -> Bounds {
        let Some(effort) = self.effort.checked_sub(1) else { return Bounds::default() };
        self.effort = effort;
        match (term.operator(), term.arguments()) {
            (Operator::Sum, _) => {
                let (constant, monomials) = term.summands();
                let mut total = Bounds::point(constant);
                for (coefficient, monomial) in monomials {
                    total = total.plus(self.of(monomial).scaled(&coefficient));
                    if total == Bounds::default() {
                        break;
                    }
                }
                total
            }
            (Operator::Product, [one, other]) if one == other => {
                let factor = self.of(one);
                factor.clone().times(factor).meet(Bounds::natural(None))
            }
            (Operator::Product, factors) => {
                factors.iter().map(|factor| self.of(factor)).reduce(Bounds::times).unwrap_or_default()
            }
            (Operator::If, [_, then, otherwise]) => self.of(then).hull(self.of(otherwise)),
            (Operator::Builtin(hook), arguments) if term.sort() == SortId::INT => self
                .algebra
                .digest_bounds(term)
                .or_else(|| self.of_builtin(hook, arguments))
                .unwrap_or_default(),
            _ => Bounds::default(),
        }
    }

    fn of_builtin(&mut self, hook: Hook, arguments: &[Term]) -> Option<Bounds> {
        use Hook::*;
        let below = |magnitude: IBig| (magnitude > IBig::ZERO).then(|| magnitude - IBig::ONE);
        Some(match (hook, arguments) {
            (IntEmod, [number, divisor]) => {
                let most = self.of(divisor).magnitude().and_then(below);
                let number = Some(self.of(number)).filter(Bounds::is_natural);
                Bounds::natural(tightest(most, number.and_then(|number| number.greatest)))
            }
            (IntTmod, [number, divisor]) => {
                let (number, most) = (self.of(number), self.of(divisor).magnitude().and_then(below));
                match number.is_natural() {
                    true => Bounds::natural(tightest(most, number.greatest)),
                    false => Bounds::new(-most.clone()?, most?),
                }
            }
            (IntEdiv | IntTdiv, [number, divisor]) => {
                match divisor.as_int().filter(|divisor| !divisor.is_zero()) {
                    Some(divisor) if hook == IntEdiv => {
                        self.of(number).map(divisor > IBig::ZERO, |end| end.div_euclid(&divisor))
                    }
                    Some(divisor) => self.of(number).map(divisor > IBig::ZERO, |end| end / &divisor),
                    None => quotient(self.of(number), self.of(divisor))?,
                }
            }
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
            (BytesGet, _) => Bounds::of_bits(8),
            (BytesBytes2int, [bytes, _, signedness]) if self.algebra.is_signed(signedness) == Some(false) => {
                self.algebra.plain().bit_size(bytes).map_or(Bounds::natural(None), Bounds::of_bits)
            }
            (StringOrd, _) => Bounds::natural(Some(u32::from(char::MAX).into())),
            (StringFind | StringRfind | StringFindChar | StringRfindChar, _) => {
                Bounds { least: Some(IBig::NEG_ONE), greatest: None }
            }
            (IntLog2, [number]) => {
                let greatest = self.of(number).greatest.filter(|greatest| *greatest > IBig::ZERO);
                Bounds::natural(greatest.map(|greatest| (greatest.bit_len() - 1).into()))
            }
            (IntPowmod | IntBitRange | StringCountAllOccurrences, _)
            | (MapSize | SetSize | ListSize | BytesLength | StringLength, _) => Bounds::natural(None),
            _ => return None,
        })
    }

    /// Those of its unsigned value.
    fn of_word(&mut self, word: &Term) -> Bounds {
        let width = self.algebra.width(word.sort());
        let narrower = self.of_word_operation(word, width);
        narrower
            .filter(|it| it.bits().is_some_and(|bits| bits <= width))
            .unwrap_or_else(|| Bounds::of_bits(width))
    }

    /// They count only if they fit the width.
    fn of_word_operation(&mut self, word: &Term, width: usize) -> Option<Bounds> {
        let sort = word.sort();
        let mut operand = |word: &Term| {
            let unsigned = || self.of(&self.algebra.opaque(Hook::MintUvalue, SortId::INT, [word]));
            (word.sort() == sort).then(|| bits(word).map_or_else(unsigned, Bounds::point))
        };
        let (hook, left, right) = match (word.operator(), word.arguments()) {
            (Operator::If, [_, then, otherwise]) => return Some(operand(then)?.hull(operand(otherwise)?)),
            (Operator::Builtin(Hook::MintInteger), [number]) => return Some(self.of(number)),
            (Operator::Builtin(hook @ (Hook::MintShl | Hook::MintLshr | Hook::MintPow)), [left, right]) => {
                (hook, operand(left)?, operand(right)?)
            }
            _ => return None,
        };
        let count = |amount: IBig| usize::try_from(amount.min(width.into())).ok();
        let (least, greatest, fewest, most) =
            (left.least?, left.greatest?, count(right.least?)?, count(right.greatest?)?);
        match hook {
            Hook::MintShl => Some(Bounds::new(least << fewest, greatest << most)),
            Hook::MintLshr => Some(Bounds::new(least >> most, greatest >> fewest)),
            _ => (least > IBig::ZERO && greatest.bit_len() * most <= 2 * width)
                .then(|| Bounds::new(least.pow(fewest), greatest.pow(most))),
        }
    }

    fn naturals(&mut self, left: &Term, right: &Term) -> Option<(Bounds, Bounds)> {
        Some((self.of(left), self.of(right))).filter(|(left, right)| left.is_natural() && right.is_natural())
    }
}
