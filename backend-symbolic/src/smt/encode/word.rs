//! Machine integers, as the integers from 0 up to their modulus. The algebra leaves only a few operations on them.

use dashu_int::IBig;
use kcore::Hook;
use z3::ast::{Dynamic, Int};

use super::Encoder;
use super::integer::{signed, two_to};
use crate::smt::universe::Kind;
use crate::term::Term;

/// A shift is a choice if it has at most this many amounts, as one by whole bytes has.
const AMOUNTS: usize = 33;

impl Encoder<'_> {
    pub(super) fn width(&self, word: &Term) -> Option<u32> {
        match self.kind(word.sort()) {
            Kind::Word { width, .. } => Some(width),
            _ => None,
        }
    }

    pub(super) fn word_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        if let Some(choice) = self.algebra.plain().by_amounts(term, AMOUNTS) {
            self.traits.bitwise = true;
            return Some(self.number(&choice).into());
        }
        Some(match (hook, term.arguments()) {
            (Hook::MintUvalue, [word]) => self.number(word).into(),
            (Hook::MintInteger, [number]) => {
                self.remainder(number, &(IBig::ONE << self.width(term)? as usize)).into()
            }
            (Hook::MintPow, [base, exponent]) => {
                self.power(base, exponent).modulo(two_to(self.width(term)?)).into()
            }
            (Hook::MintShl | Hook::MintLshr | Hook::MintAshr, [word, bits]) => {
                let (is_defined, shifted) = (self.number(bits).ge(0), self.shift(hook, word, bits)?);
                self.partial(term, is_defined, shifted)
            }
            _ => return None,
        })
    }

    fn shift(&mut self, hook: Hook, word: &Term, bits: &Term) -> Option<Int> {
        let (width, number) = (self.width(word)?, self.number(word));
        let (modulus, scale, zero) = (two_to(width), self.power_of_two(bits), Int::from(0));
        let (shifted, emptied) = match hook {
            Hook::MintShl => ((number * scale).modulo(modulus), zero),
            Hook::MintLshr => (number.div(scale), zero),
            _ => {
                let number = signed(&number, &modulus);
                (number.div(scale).modulo(&modulus), number.lt(0).ite(&(modulus - 1), &zero))
            }
        };
        Some(self.number(bits).lt(width).ite(&shifted, &emptied))
    }
}
