//! The bitwise operations of integers. With a literal count or mask, or on operands whose bits do not meet, they
//! become arithmetic.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, PowerOfTwo};
use kcore::{Hook, SortId};

use super::Scope;
use super::division::by_positive;
use super::logic::is_table;
use super::polynomial::Polynomial;
use crate::term::{Operator, Term};

/// No larger power of two is ever computed.
pub(super) const MOST_BITS: usize = 1 << 16;
/// A mask with more runs of ones than this is left to bit-vectors.
const MOST_RUNS: usize = 4;
/// No larger operand is copied into the branches of a choice.
const LARGEST_SELECTED: u32 = 200;

/// A literal that is a modest number of bits.
pub(super) fn count(term: &Term) -> Option<usize> {
    usize::try_from(term.as_small_int()?).ok().filter(|bits| *bits <= MOST_BITS)
}

pub(super) fn two_to(bits: usize) -> IBig {
    IBig::ONE << bits
}

pub(super) fn is_power_of_two(number: &IBig) -> bool {
    number.as_ubig().is_some_and(PowerOfTwo::is_power_of_two)
}

/// How many of the low bits of every value are 0, if any are.
pub(super) fn low_zeros(number: &Term) -> Option<usize> {
    let sum = Polynomial::of(number);
    (sum.content() | sum.constant).trailing_zeros().filter(|bits| *bits > 0)
}

/// Where each run of ones starts, and where it ends if it does.
pub(crate) fn runs(mask: &IBig) -> impl Iterator<Item = (usize, Option<usize>)> + use<> {
    let mut rest = mask.clone();
    std::iter::from_fn(move || {
        let start = rest.trailing_zeros()?;
        let carried = &rest + two_to(start);
        rest &= &carried;
        Some((start, carried.trailing_zeros()))
    })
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
            (IntAnd | IntOr | IntXor, [left, right]) => self.combine_bits(hook, left, right),
            _ => return None,
        })
    }

    /// `and`, `or` or `xor`.
    fn combine_bits(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        if left == right {
            return if hook == Hook::IntXor { Term::int(0) } else { left.clone() };
        }
        let either_way = |simplify: &dyn Fn(&Term, &Term) -> Option<Term>| {
            simplify(left, right).or_else(|| simplify(right, left))
        };
        let by_cases = |table: &Term, other: &Term| {
            (is_table(table) && (other.is_ground() || is_table(other)))
                .then(|| self.in_leaves(table, &|leaf| self.combine_bits(hook, leaf, other)))
        };
        // Code without jumps selects with a mask or a product that is 0 in one case.
        let by_selection = |choice: &Term, other: &Term| {
            (other.size() <= LARGEST_SELECTED && other.operator() != Operator::If)
                .then(|| self.in_known_branches(choice, |branch| self.combine_bits(hook, branch, other)))?
        };
        let by_bit = |bit: &Term, other: &Term| {
            (hook == Hook::IntAnd && self.range(bit).bits() == Some(1)).then(|| {
                let zero = Term::int(0);
                self.if_then_else(&self.equal(bit, &zero), &zero, &self.modulo(other, &two_to(1)))
            })
        };
        let apart = || {
            let are_apart = (self.possible_bits(left) & self.possible_bits(right)).is_zero();
            are_apart.then(|| if hook == Hook::IntAnd { Term::int(0) } else { self.add(left, right) })
        };
        (left.is_ground() && right.is_ground())
            .then(|| self.compute(hook, SortId::INT, [left, right]))
            .or_else(|| either_way(&|one, other| absorbed(hook, one, other)))
            .or_else(|| either_way(&by_cases))
            .or_else(apart)
            .or_else(|| either_way(&|number, mask| self.masked(hook, number, &mask.as_int()?)))
            .or_else(|| either_way(&by_selection))
            .or_else(|| either_way(&by_bit))
            .unwrap_or_else(|| self.commutative(hook, SortId::INT, left, right))
    }

    /// A mask that has every bit that any value has.
    fn possible_bits(&self, number: &Term) -> IBig {
        let span = |number: &Term| {
            let above = self.range(number).bits().map_or(IBig::ZERO, two_to);
            (above - IBig::ONE) & -two_to(low_zeros(number).unwrap_or(0))
        };
        // Summands whose bits do not meet are added without a carry.
        let (constant, mut summands) = number.summands();
        let fields = summands.try_fold(constant, |bits, (coefficient, monomial)| {
            let own = span(&self.scale(&coefficient, monomial));
            (&bits & &own).is_zero().then(|| bits | own)
        });
        fields.unwrap_or(IBig::NEG_ONE) & span(number)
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

    /// Each of the three operations is arithmetic on the bits of the number within the mask and outside it.
    fn masked(&self, hook: Hook, number: &Term, mask: &IBig) -> Option<Term> {
        let outside = || Some(self.add(&self.within(number, &!mask)?, &Term::int(mask.clone())));
        match hook {
            Hook::IntAnd => self.within(number, mask),
            Hook::IntOr => outside(),
            _ => Some(self.subtract(&outside()?, &self.within(number, mask)?)),
        }
    }

    /// `number & mask`, if the mask is a few runs of ones.
    fn within(&self, number: &Term, mask: &IBig) -> Option<Term> {
        let possible = self.possible_bits(number);
        if (&possible & !mask).is_zero() {
            return Some(number.clone());
        }
        let field = |(start, end): (usize, Option<usize>)| {
            let high = self.floor(number, &two_to(start));
            self.scale(
                &two_to(start),
                &end.map_or(high.clone(), |end| self.modulo(&high, &two_to(end - start))),
            )
        };
        let is_simple = |mask: &&IBig| mask.bit_len() <= MOST_BITS && runs(mask).nth(MOST_RUNS).is_none();
        Some(self.total(runs([mask, &(mask & possible)].into_iter().find(is_simple)?).map(field)))
    }
}
