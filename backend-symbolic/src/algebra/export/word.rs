//! Arithmetic on the unsigned values of words, written as the operations on words that it came from.

use dashu_int::IBig;
use kcore::{Hook, SortId};

use super::{Surface, Writer, pending};
use crate::algebra::bits::two_to;
use crate::algebra::division::by_positive;
use crate::algebra::polynomial::factors;
use crate::term::{Operator, Term};

/// The word of which a term is the unsigned value.
fn source(number: &Term) -> Option<&Term> {
    number.operands(Operator::Builtin(Hook::MintUvalue))?.first()
}

impl Writer<'_> {
    /// `Int2MInt` of a polynomial, if it is over words of its own sort.
    pub(super) fn word_arithmetic(&self, sort: SortId, number: &Term) -> Option<Surface> {
        if let Some(word) = source(number) {
            return Some(self.builtin(Hook::MintRound, sort, pending([word])));
        }
        if let Some(bytes) = self.algebra.big_endian_source(number) {
            return Some(self.builtin(Hook::MintBytes2MInt, sort, pending([bytes])));
        }
        let is_word = |factor: &Term| source(factor).is_some_and(|word| word.sort() == sort);
        number.summands().1.all(|(_, monomial)| factors(monomial).iter().all(is_word)).then_some(())?;
        let monomial = |monomial: &Term| {
            self.chain(Hook::MintMul, sort, pending(factors(monomial).iter().filter_map(source)))
        };
        let literal = |number: IBig| Surface::Pending(self.algebra.word(sort, number));
        Some(self.polynomial(number, sort, [Hook::MintAdd, Hook::MintSub, Hook::MintMul], monomial, literal))
    }

    /// A comparison of integers as one of words, if each side is the value of a word of one sort.
    pub(super) fn word_comparison(&self, hook: Hook, sides: [&Term; 2]) -> Option<Surface> {
        use Hook::*;
        let sort = sides.iter().find_map(|side| source(side))?.sort();
        let modulus = two_to(self.algebra.width(sort));
        let word = |side: &Term| {
            let is_word = source(side).is_some_and(|word| word.sort() == sort)
                || side.as_int().is_some_and(|number| (IBig::ZERO..modulus.clone()).contains(&number))
                || by_positive(side, IntEmod).is_some_and(|(_, own)| own == modulus);
            is_word.then(|| Surface::Pending(self.algebra.plain().wrapped(sort, side)))
        };
        let hooks = [IntEq, IntNe, IntLt, IntLe, IntGt, IntGe].into_iter();
        let (_, hook) =
            hooks.zip([MintEq, MintNe, MintUlt, MintUle, MintUgt, MintUge]).find(|(own, _)| *own == hook)?;
        Some(self.builtin(hook, SortId::BOOL, vec![word(sides[0])?, word(sides[1])?]))
    }
}
