//! Unbounded integers and machine integers.

use std::borrow::Cow;
use std::marker::PhantomData;

use dashu_int::{IBig, UBig};

use super::Value;
use super::layout::{IMMEDIATE_MINT_WIDTH, SMALL_INT_MAX, SMALL_INT_MIN};
use crate::SymbolId;

impl Value {
    /// `number` must be in the small range.
    #[inline]
    pub(super) const fn small_int(number: i64) -> Value {
        Value((number << 1) as u64, PhantomData)
    }

    #[inline]
    pub fn as_small_int(&self) -> Option<i64> {
        (self.0 & 1 == 0).then_some(self.0 as i64 >> 1)
    }

    /// An integer of any size. A big one is borrowed, and a small one needs no allocation.
    #[inline]
    pub fn as_int(&self) -> Option<Cow<'_, IBig>> {
        match self.as_small_int() {
            Some(number) => Some(Cow::Owned(number.into())),
            None => self.unbox().map(Cow::Borrowed),
        }
    }

    /// The low `width` bits of `bits`, as a machine integer with this head.
    pub fn mint(head: SymbolId, width: u32, bits: &UBig) -> Value {
        Value::mint_from_limbs(head, width, bits.as_words())
    }

    /// Like [`Value::mint`], from any number of limbs, least significant first.
    #[inline]
    pub fn mint_from_limbs(head: SymbolId, width: u32, limbs: &[u64]) -> Value {
        if limbs.len() * u64::BITS as usize == width as usize {
            return Value::with_limbs(head, limbs.len(), |index| limbs[index]);
        }
        let limb = |index: usize| {
            let excess = (u64::BITS * (index as u32 + 1)).saturating_sub(width);
            limbs.get(index).map_or(0, |limb| limb & u64::MAX.unbounded_shr(excess))
        };
        if width <= IMMEDIATE_MINT_WIDTH {
            Value::immediate(head, limb(0))
        } else {
            Value::with_limbs(head, width.div_ceil(u64::BITS) as usize, limb)
        }
    }

    /// Copies out the limbs of a value that is known to be a machine integer with so many.
    #[inline]
    pub fn copy_limbs(&self, into: &mut [u64]) {
        let immediate = [self.payload()];
        into.iter_mut().zip(self.limbs().unwrap_or(&immediate)).for_each(|(into, limb)| *into = *limb);
    }

    /// The bits of a value that is known to be a machine integer.
    pub fn mint_bits(&self) -> UBig {
        self.limbs().map_or_else(|| self.payload().into(), UBig::from_words)
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(number: i64) -> Value {
        match number {
            SMALL_INT_MIN..=SMALL_INT_MAX => Value::small_int(number),
            _ => Value::boxed(SymbolId::INT, IBig::from(number)),
        }
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(number: i32) -> Value {
        Value::small_int(number.into())
    }
}

impl From<usize> for Value {
    #[inline]
    fn from(number: usize) -> Value {
        i64::try_from(number).map_or_else(|_| IBig::from(number).into(), Value::from)
    }
}

impl From<IBig> for Value {
    #[inline]
    fn from(number: IBig) -> Value {
        match number.as_sign_words() {
            (_, []) => Value::small_int(0),
            (sign, &[word]) if word <= SMALL_INT_MIN.unsigned_abs() => Value::from(sign * word as i64),
            _ => Value::boxed(SymbolId::INT, number),
        }
    }
}

impl From<UBig> for Value {
    #[inline]
    fn from(number: UBig) -> Value {
        IBig::from(number).into()
    }
}
