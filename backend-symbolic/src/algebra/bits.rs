//! The bitwise operations of integers. With a literal count or mask they become arithmetic.

use dashu_int::IBig;
use dashu_int::ops::PowerOfTwo;
use kcore::{Hook, SortId};

use super::Scope;
use super::division::by_positive;
use super::polynomial::Polynomial;
use crate::term::{Operator, Term};

/// No larger power of two is ever computed.
pub(super) const MOST_BITS: usize = 1 << 16;

/// A literal that is a modest number of bits.
pub(super) fn count(term: &Term) -> Option<usize> {
    usize::try_from(term.as_small_int()?).ok().filter(|bits| *bits <= MOST_BITS)
}

pub(super) fn two_to(bits: usize) -> IBig {
    IBig::ONE << bits
}

fn is_power_of_two(number: &IBig) -> bool {
    number.as_ubig().is_some_and(PowerOfTwo::is_power_of_two)
}

/// How many of the low bits of every value are 0, if any are.
fn low_zeros(number: &Term) -> Option<usize> {
    let sum = Polynomial::of(number);
    (sum.content() | sum.constant).trailing_zeros().filter(|bits| *bits > 0)
}

/// The result, if `combined` applies the same operation to `operand` already.
fn absorbed(hook: Hook, combined: &Term, operand: &Term) -> Option<Term> {
    let [left, right] = combined.operands(Operator::Builtin(hook))? else { return None };
    let other = [(left, right), (right, left)].into_iter().find(|(same, _)| *same == operand)?.1;
    Some(if hook == Hook::IntXor { other } else { combined }.clone())
}

impl Scope<'_> {
    /// `None` if the application stays as it is.
    pub(super) fn bitwise(&self, hook: Hook, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let range = |number, start| Some(self.floor(number, &two_to(count(start)?)));
        Some(match (hook, arguments) {
            (IntNot, [number]) => self.subtract(&Term::int(-1), number),
            (IntShl | IntShr, [zero, _]) if zero.as_small_int() == Some(0) => zero.clone(),
            (IntShl, [number, bits]) => self.scale(&two_to(count(bits)?), number),
            (IntShr, [number, bits]) => range(number, bits)?,
            (IntBitRange, [number, start, width]) => {
                self.modulo(&range(number, start)?, &two_to(count(width)?))
            }
            (IntSignExtendBitRange, [number, start, width]) => {
                self.signed(&range(number, start)?, count(width)?)
            }
            (IntAnd | IntOr, [left, right]) if left == right => left.clone(),
            (IntXor, [left, right]) if left == right => Term::int(0),
            (IntAnd | IntOr | IntXor, [left, right])
                if let Some(simpler) =
                    absorbed(hook, left, right).or_else(|| absorbed(hook, right, left)) =>
            {
                simpler
            }
            (IntAnd | IntOr | IntXor, [left, right]) => (self.masked(hook, left, right))
                .or_else(|| self.masked(hook, right, left))
                .unwrap_or_else(|| self.commutative(hook, SortId::INT, left, right)),
            _ => return None,
        })
    }

    /// Arguments on which a shift or a mask would have become this arithmetic.
    pub(super) fn preimages(&self, hook: Hook, term: &Term) -> Vec<[Term; 2]> {
        let by_power_of_two = |hook| by_positive(term, hook).filter(|(_, divisor)| is_power_of_two(divisor));
        match hook {
            Hook::IntShr if let Some((number, divisor)) = by_power_of_two(Hook::IntEdiv) => {
                vec![[number.clone(), Term::int(divisor.trailing_zeros().unwrap_or(0))]]
            }
            Hook::IntShl if let Some(bits) = low_zeros(term).filter(|_| !term.is_ground()) => {
                vec![[self.floor(term, &two_to(bits)), Term::int(bits)]]
            }
            Hook::IntAnd if let Some((number, modulus)) = by_power_of_two(Hook::IntEmod) => {
                let mask = Term::int(modulus - IBig::ONE);
                vec![[number.clone(), mask.clone()], [mask, number.clone()]]
            }
            _ => Vec::new(),
        }
    }

    /// What the low `width` bits of a number stand for in two's complement.
    pub(super) fn signed(&self, number: &Term, width: usize) -> Term {
        let half = Term::int(two_to(width) >> 1);
        self.subtract(&self.modulo(&self.add(number, &half), &two_to(width)), &half)
    }

    /// Each of the three operations is arithmetic once the bits that both have are.
    fn masked(&self, hook: Hook, number: &Term, mask: &Term) -> Option<Term> {
        let common = self.common_bits(number, mask)?;
        let times = match hook {
            Hook::IntAnd => return Some(common),
            Hook::IntOr => IBig::NEG_ONE,
            _ => IBig::from(-2),
        };
        Some(self.total([number.clone(), mask.clone(), self.scale(&times, &common)]))
    }

    /// `number & mask`, if the mask is one run of bits, or lies wholly below the bits of the number.
    fn common_bits(&self, number: &Term, mask: &Term) -> Option<Term> {
        let is_below = |bits| self.is_below(mask, &Term::int(two_to(bits)));
        if low_zeros(number).is_some_and(is_below) {
            return Some(Term::int(0));
        }
        let mask = mask.as_int()?;
        let lowest = two_to(mask.trailing_zeros()?);
        let kept = match mask + &lowest {
            above if above.is_zero() => number.clone(),
            above if is_power_of_two(&above) => self.modulo(number, &above),
            _ => return None,
        };
        Some(self.subtract(&kept, &self.modulo(number, &lowest)))
    }
}
