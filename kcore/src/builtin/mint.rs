//! Machine integers of any width. Each operation is the unbounded one, cut to the width.

use std::borrow::Cow;

use dashu_int::IBig;
use smallvec::{SmallVec, smallvec};

use super::int::{self, nonzero};
use super::{Call, Outcome, Undefined};
use crate::{Domain, SymbolId, SymbolKind, Value};

type Limbs = SmallVec<[u64; 8]>;

/// One sort `MInt{N}`.
#[derive(Clone, Copy)]
struct Format {
    head: SymbolId,
    width: u32,
}

impl Format {
    fn of(call: &Call, head: SymbolId) -> Outcome<Format> {
        match call.context.signature().symbols[head].kind {
            SymbolKind::Head(Domain::MInt { width }) => Ok(Format { head, width }),
            _ => Err(Undefined::IllSorted),
        }
    }

    fn wrap(self, number: IBig) -> Value {
        match number.as_ubig() {
            Some(bits) => Value::mint(self.head, self.width, bits),
            None => Value::mint(self.head, self.width, &int::low_bits(&number, self.width as usize)),
        }
    }
}

/// `number`, cut to the width of the call's result.
pub fn result(call: &Call, number: impl Into<IBig>) -> Outcome {
    Ok(Format::of(call, call.result_head()?)?.wrap(number.into()))
}

pub fn width(call: &Call, word: &Value) -> Outcome<usize> {
    Ok(Format::of(call, word.head())?.width as usize)
}

pub fn unsigned_value(word: &Value) -> IBig {
    word.mint_bits().into()
}

pub fn signed_value(call: &Call, word: &Value) -> Outcome<IBig> {
    Ok(int::signed(word.mint_bits(), width(call, word)?))
}

pub fn from_int(call: &Call, number: Cow<IBig>) -> Outcome {
    result(call, number.into_owned())
}

pub fn resize(call: &Call, word: &Value) -> Outcome {
    result(call, word.mint_bits())
}

pub fn sign_extend(call: &Call, word: &Value) -> Outcome {
    result(call, signed_value(call, word)?)
}

/// Big-endian, in as many bytes as the width needs.
pub fn to_bytes(call: &Call, word: &Value) -> Outcome {
    let length = width(call, word)?.div_ceil(8);
    let mut limbs: Limbs = smallvec![0; length.div_ceil(8)];
    word.copy_limbs(&mut limbs);
    limbs.reverse();
    let parts: SmallVec<[[u8; 8]; 8]> = limbs.into_iter().map(u64::to_be_bytes).collect();
    Ok(Value::bytes(&parts.as_flattened()[8 * parts.len() - length..]))
}

pub fn from_bytes(call: &Call, bytes: &[u8]) -> Outcome {
    let Format { head, width } = Format::of(call, call.result_head()?)?;
    let limb = |part: &[u8]| part.iter().fold(0, |limb, &byte| limb << 8 | u64::from(byte));
    let limbs: Limbs = bytes.rchunks(8).take(width.div_ceil(64) as usize).map(limb).collect();
    Ok(Value::mint_from_limbs(head, width, &limbs))
}

pub fn not(call: &Call, word: &Value) -> Outcome {
    result(call, !unsigned_value(word))
}

pub fn negate(call: &Call, word: &Value) -> Outcome {
    result(call, -unsigned_value(word))
}

/// Defines operations on two words, which are read as unsigned or as signed numbers.
macro_rules! operations {
    (@read unsigned $call:ident $word:ident) => { unsigned_value($word) };
    (@read signed $call:ident $word:ident) => { signed_value($call, $word)? };
    ($($name:ident: $reading:ident |$left:ident, $right:ident| $number:expr;)*) => {$(
        pub fn $name(call: &Call, $left: &Value, $right: &Value) -> Outcome {
            let ($left, $right) = (operations!(@read $reading call $left), operations!(@read $reading call $right));
            result(call, $number)
        }
    )*};
}

operations! {
    add: unsigned |a, b| a + b;
    subtract: unsigned |a, b| a - b;
    multiply: unsigned |a, b| a * b;
    unsigned_quotient: unsigned |a, b| a / nonzero(&b)?;
    unsigned_remainder: unsigned |a, b| a % nonzero(&b)?;
    signed_quotient: signed |a, b| a / nonzero(&b)?;
    signed_remainder: signed |a, b| a % nonzero(&b)?;
    and: unsigned |a, b| a & b;
    or: unsigned |a, b| a | b;
    xor: unsigned |a, b| a ^ b;
    unsigned_minimum: unsigned |a, b| a.min(b);
    unsigned_maximum: unsigned |a, b| a.max(b);
    signed_minimum: signed |a, b| a.min(b);
    signed_maximum: signed |a, b| a.max(b);
}

pub fn power(call: &Call, base: &Value, exponent: &Value) -> Outcome {
    let modulus = IBig::ONE << width(call, base)?;
    let [base, exponent, modulus] = [unsigned_value(base), unsigned_value(exponent), modulus].map(Cow::Owned);
    result(call, int::modular_power(base, exponent, modulus)?)
}

/// A shift by the width or more moves every bit out.
pub fn shift_left(call: &Call, word: &Value, bits: usize) -> Outcome {
    result(call, word.mint_bits() << bits.min(width(call, word)?))
}

pub fn logical_shift_right(call: &Call, word: &Value, bits: usize) -> Outcome {
    result(call, word.mint_bits() >> bits)
}

pub fn arithmetic_shift_right(call: &Call, word: &Value, bits: usize) -> Outcome {
    result(call, int::shift_right(Cow::Owned(signed_value(call, word)?), bits))
}

comparisons!([unsigned_less, unsigned_at_most, unsigned_greater, unsigned_at_least]
    (left: &Value, right: &Value) => left.mint_bits().cmp(&right.mint_bits()));

comparisons!([signed_less, signed_at_most, signed_greater, signed_at_least]
    (call: &Call, left: &Value, right: &Value) => signed_value(call, left)?.cmp(&signed_value(call, right)?));
