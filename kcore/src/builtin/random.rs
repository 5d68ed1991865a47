//! Pseudorandom numbers, which are not fit for cryptography.

use std::borrow::Cow;

use dashu_int::{IBig, UBig};

use super::{Call, Outcome, Undefined};
use crate::{SymbolId, Value};

/// A number from 0 up to, but not including, `bound`.
pub fn below(call: &mut Call, bound: Cow<IBig>) -> Outcome<UBig> {
    let bound = bound.as_ubig().filter(|bound| !bound.is_zero()).ok_or(Undefined::NotPositive)?;
    let random = &mut call.context.world().random;
    // Two limbs more than the bound has make the remainder's bias too small to observe.
    let limbs: Vec<u64> = (0..bound.as_words().len() + 2).map(|_| random.u64(..)).collect();
    Ok(UBig::from_words(&limbs) % bound)
}

pub fn seed(call: &mut Call, seed: &Value) -> Value {
    call.context.world().random.seed(seed.hash_code());
    Value::constant(SymbolId::EMPTY)
}

/// A UUID of version 4.
pub fn uuid(call: &mut Call) -> Value {
    let bits = call.context.world().random.u128(..) & !(0xf << 76 | 0x3 << 62) | (0x4 << 76 | 0x2 << 62);
    let digits = format!("{bits:032x}");
    Value::string(&[0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
}
