//! Machine integers, as the integers from 0 up to their modulus.

use kcore::Hook;
use z3::ast::{Bool, Dynamic, Int};

use super::Encoder;
use super::integer::{signed, truncated_quotient, truncated_remainder, two_to};
use crate::smt::universe::Kind;
use crate::term::Term;

impl Encoder<'_> {
    pub(super) fn width(&self, word: &Term) -> Option<u32> {
        match self.kind(word.sort()) {
            Kind::Word { width, .. } => Some(width),
            _ => None,
        }
    }

    fn signed(&mut self, word: &Term) -> Option<Int> {
        Some(signed(&self.number(word), &two_to(self.width(word)?)))
    }

    pub(super) fn word_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        Some(match (hook, term.arguments()) {
            (Hook::MintUvalue, [word]) => self.number(word).into(),
            (Hook::MintSvalue, [word]) => self.signed(word)?.into(),
            (Hook::MintUlt, [a, b]) => self.number(a).lt(self.number(b)).into(),
            (Hook::MintSlt, [a, b]) => self.signed(a)?.lt(self.signed(b)?).into(),
            (_, [a]) => self.unary(hook, a, self.width(term)?)?.into(),
            (_, [a, b]) if self.width(a) == self.width(term) => {
                let (is_defined, value) = self.binary(hook, a, b, self.width(term)?)?;
                self.partial(term, is_defined, value)
            }
            _ => return None,
        })
    }

    fn unary(&mut self, hook: Hook, a: &Term, width: u32) -> Option<Int> {
        let modulus = two_to(width);
        Some(match hook {
            Hook::MintRound if self.width(a)? <= width => self.number(a),
            Hook::MintInteger | Hook::MintRound => self.number(a).modulo(modulus),
            Hook::MintSext => self.signed(a)?.modulo(modulus),
            Hook::MintNot if self.width(a)? == width => modulus - 1 - self.number(a),
            Hook::MintNeg if self.width(a)? == width => unsigned(&-self.number(a), &modulus),
            _ => return None,
        })
    }

    /// Where it is defined, and its value there.
    fn binary(&mut self, hook: Hook, left: &Term, right: &Term, width: u32) -> Option<(Bool, Int)> {
        if matches!(hook, Hook::MintShl | Hook::MintLshr | Hook::MintAshr) {
            return Some((self.number(right).ge(0), self.shift(hook, left, right, width)?));
        }
        self.width(right).filter(|other| *other == width)?;
        let (modulus, [a, b]) = (two_to(width), self.numbers([left, right]));
        let value = match hook {
            Hook::MintAdd => unsigned(&(&a + &b - &modulus), &modulus),
            Hook::MintSub => unsigned(&(&a - &b), &modulus),
            Hook::MintMul => (&a * &b).modulo(&modulus),
            Hook::MintPow => self.power(left, right).modulo(&modulus),
            Hook::MintAnd | Hook::MintOr | Hook::MintXor => self.bitwise(hook, left, right, Some(width)),
            Hook::MintUdiv => {
                self.fact(b.ne(0).implies(a.div(&b).ge(0) & a.div(&b).le(&a)));
                a.div(&b)
            }
            Hook::MintUrem => a.modulo(&b),
            Hook::MintSdiv => {
                unsigned(&truncated_quotient(&self.signed(left)?, &self.signed(right)?), &modulus)
            }
            Hook::MintSrem => {
                unsigned(&truncated_remainder(&self.signed(left)?, &self.signed(right)?), &modulus)
            }
            _ => return None,
        };
        let divides = matches!(hook, Hook::MintUdiv | Hook::MintUrem | Hook::MintSdiv | Hook::MintSrem);
        Some((if divides { b.ne(0) } else { Bool::from_bool(true) }, value))
    }

    fn shift(&mut self, hook: Hook, word: &Term, bits: &Term, width: u32) -> Option<Int> {
        let (modulus, scale, zero) = (two_to(width), self.power_of_two(bits), Int::from(0));
        let (shifted, emptied) = match hook {
            Hook::MintShl => ((self.number(word) * scale).modulo(modulus), zero),
            Hook::MintLshr => (self.number(word).div(scale), zero),
            _ => {
                let number = self.signed(word)?;
                (unsigned(&number.div(scale), &modulus), number.lt(0).ite(&(modulus - 1), &zero))
            }
        };
        Some(self.number(bits).lt(width).ite(&shifted, &emptied))
    }
}

/// The word for a number from `-modulus` up to `modulus`.
fn unsigned(number: &Int, modulus: &Int) -> Int {
    number.lt(0).ite(&(number + modulus), number)
}
