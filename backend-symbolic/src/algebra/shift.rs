//! Shifts and powers of words by amounts that are not known.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use kcore::Hook;

use super::bits::{is_power_of_two, low_zeros};
use super::word::bits;
use super::{Scope, application};
use crate::term::Term;

/// The amount, if the word is 1 shifted to the left by it.
fn single_bit(word: &Term) -> Option<&Term> {
    match application(word)? {
        (Hook::MintShl, [one, amount]) if bits(one) == Some(IBig::ONE) => Some(amount),
        _ => None,
    }
}

impl Scope<'_> {
    /// A power of two is a shift, and so is a product with one and a quotient by one.
    pub(super) fn as_shift(&self, hook: Hook, left: &Term, right: &Term) -> Option<Term> {
        let sort = left.sort();
        let shift =
            |hook, word: &Term, amount: &Term| self.builtin(hook, sort, &[word.clone(), amount.clone()]).term;
        match hook {
            Hook::MintPow => {
                let step = bits(left).filter(is_power_of_two)?.bit_len() - 1;
                let amount = self.scale(&step.into(), &self.unsigned(right));
                let fits = self.range(&amount).bits().is_some_and(|bits| bits <= self.width(sort));
                fits.then(|| shift(Hook::MintShl, &self.word(sort, IBig::ONE), &self.wrapped(sort, &amount)))
            }
            Hook::MintUdiv => Some(shift(Hook::MintLshr, left, single_bit(right)?)),
            Hook::MintMul => [(left, right), (right, left)]
                .into_iter()
                .find_map(|(word, power)| Some(shift(Hook::MintShl, word, single_bit(power)?))),
            _ => None,
        }
    }

    /// The unsigned value of a shift, or of a power of a literal, as a choice with a branch for each amount.
    /// `None` if there would be more than `most`.
    pub(crate) fn by_amounts(&self, term: &Term, most: usize) -> Option<Term> {
        let (hook, [word, amount]) = application(term)? else { return None };
        // All amounts from the width on give one result, but for the powers of an odd number.
        let saturates = match hook {
            Hook::MintShl | Hook::MintLshr | Hook::MintAshr => true,
            Hook::MintPow => !bits(word)?.bit(0),
            _ => return None,
        };
        (amount.sort() == term.sort()).then_some(())?;
        let (number, width) = (self.unsigned(amount), self.width(term.sort()));
        let stride = 1 << low_zeros(&self.number(amount)).unwrap_or(0).min(width.ilog2() as usize);
        let range = self.range(&number);
        let [least, greatest] = [range.least?, range.greatest?]
            .map(|end| usize::try_from(if saturates { end.min(width.into()) } else { end }).ok());
        let (least, greatest) = (least?.checked_next_multiple_of(stride)?, greatest?);
        (greatest.saturating_sub(least) / stride < most).then_some(())?;
        let value = |count: usize| {
            self.unsigned(&self.rebuild(term, &[word.clone(), self.word(term.sort(), count.into())]))
        };
        Some((least..greatest).step_by(stride).rev().fold(value(greatest), |otherwise, count| {
            self.if_then_else(&self.equal(&number, &Term::int(count)), &value(count), &otherwise)
        }))
    }
}
