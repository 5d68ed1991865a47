//! Unbounded integers. Each operation tries machine arithmetic first, and borrows big operands.

use std::borrow::Cow;
use std::cmp::Ordering;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{Abs, BitTest, DivEuclid, PowerOfTwo, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::call::Argument;
use super::undefined::INT_BITS_LIMIT;
use super::{Outcome, Undefined, require};
use crate::Value;

/// `small` may decline, and `big` then decides.
#[inline]
fn arithmetic(
    left: &Value,
    right: &Value,
    small: impl FnOnce(i64, i64) -> Option<i64>,
    big: impl FnOnce(&IBig, &IBig) -> Outcome<IBig>,
) -> Outcome {
    if let Some(result) = left.as_small_int().zip(right.as_small_int()).and_then(|(a, b)| small(a, b)) {
        return Ok(result.into());
    }
    Ok(big(&*Cow::read(left)?, &*Cow::read(right)?)?.into())
}

pub fn nonzero(divisor: &IBig) -> Outcome<&IBig> {
    if divisor.is_zero() { Err(Undefined::DivisionByZero) } else { Ok(divisor) }
}

fn require_bits(bits: usize) -> Outcome<()> {
    require(bits <= INT_BITS_LIMIT, Undefined::IntTooLarge)
}

#[inline]
pub fn add(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_add, |a, b| Ok(a + b))
}

#[inline]
pub fn subtract(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_sub, |a, b| Ok(a - b))
}

#[inline]
pub fn multiply(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_mul, |a, b| require_bits(a.bit_len() + b.bit_len()).map(|()| a * b))
}

#[inline]
pub fn truncated_quotient(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_div, |a, b| Ok(a / nonzero(b)?))
}

#[inline]
pub fn truncated_remainder(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_rem, |a, b| Ok(a % nonzero(b)?))
}

#[inline]
pub fn euclidean_quotient(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, i64::checked_div_euclid, |a, b| Ok(a.div_euclid(nonzero(b)?)))
}

#[inline]
pub fn euclidean_remainder(left: &Value, right: &Value) -> Outcome {
    // Definitions wrap their words this way, so a power of two is worth not dividing by.
    arithmetic(left, right, i64::checked_rem_euclid, |a, b| match b.as_ubig() {
        Some(modulus) if modulus.is_power_of_two() => Ok(low_bits(a, modulus.bit_len() - 1).into()),
        _ => Ok(a.rem_euclid(nonzero(b)?).into()),
    })
}

#[inline]
pub fn and(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, |a, b| Some(a & b), |a, b| Ok(a & b))
}

#[inline]
pub fn or(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, |a, b| Some(a | b), |a, b| Ok(a | b))
}

#[inline]
pub fn xor(left: &Value, right: &Value) -> Outcome {
    arithmetic(left, right, |a, b| Some(a ^ b), |a, b| Ok(a ^ b))
}

#[inline]
pub fn compare(left: &Value, right: &Value) -> Outcome<Ordering> {
    match (left.as_small_int(), right.as_small_int()) {
        (Some(left), Some(right)) => Ok(left.cmp(&right)),
        _ => Ok(Cow::<IBig>::read(left)?.cmp(&Cow::read(right)?)),
    }
}

comparisons!([less, at_most, greater, at_least] (left: &Value, right: &Value) => compare(left, right)?);

pub fn minimum(left: &Value, right: &Value) -> Outcome {
    Ok(if at_most(left, right)? { left } else { right }.clone())
}

pub fn maximum(left: &Value, right: &Value) -> Outcome {
    Ok(if at_least(left, right)? { left } else { right }.clone())
}

pub fn divides(divisor: &Value, number: &Value) -> Outcome<bool> {
    Ok(truncated_remainder(number, divisor)?.as_small_int() == Some(0))
}

pub fn absolute(number: Cow<IBig>) -> IBig {
    number.into_owned().abs()
}

pub fn not(number: Cow<IBig>) -> IBig {
    !&*number
}

pub fn log2(number: Cow<IBig>) -> Outcome<usize> {
    require(*number > IBig::ZERO, Undefined::NotPositive)?;
    Ok(number.bit_len() - 1)
}

pub fn power(base: Cow<IBig>, exponent: Cow<IBig>) -> Outcome<IBig> {
    require(*exponent >= IBig::ZERO, Undefined::Negative)?;
    // The powers of 0, 1 and -1 repeat, so any exponent will do for them.
    if (IBig::NEG_ONE..=IBig::ONE).contains(&*base) && !exponent.is_zero() {
        return Ok(base.pow(if exponent.bit(0) { 1 } else { 2 }));
    }
    let exponent = usize::try_from(&*exponent).unwrap_or(usize::MAX);
    require_bits(base.bit_len().saturating_sub(1).saturating_mul(exponent))?;
    Ok(base.pow(exponent))
}

/// The result is never negative. A negative exponent is a power of the inverse.
pub fn modular_power(base: Cow<IBig>, exponent: Cow<IBig>, modulus: Cow<IBig>) -> Outcome<UBig> {
    let modulus = nonzero(&modulus)?.unsigned_abs();
    if modulus.is_one() {
        return Ok(UBig::ZERO);
    }
    let ring = ConstDivisor::new(modulus);
    let mut base = ring.reduce(base.into_owned());
    if *exponent < IBig::ZERO {
        base = base.inv().ok_or(Undefined::NoInverse)?;
    }
    Ok(base.pow(&(&*exponent).unsigned_abs()).residue())
}

pub fn shift_left(number: &Value, bits: usize) -> Outcome {
    match number.as_small_int() {
        Some(0) => Ok(Value::from(0)),
        Some(small) if bits < 64 && small << bits >> bits == small => Ok(Value::from(small << bits)),
        _ => {
            let number = Cow::<IBig>::read(number)?;
            require_bits(number.bit_len().saturating_add(bits))?;
            Ok((&*number << bits).into())
        }
    }
}

/// Rounds down.
pub fn shift_right(number: Cow<IBig>, bits: usize) -> IBig {
    // The complement of a negative number is not negative, and has the same bits flipped.
    if *number < IBig::ZERO { !(!&*number >> bits) } else { &*number >> bits }
}

/// The low `width` bits of a number in two's complement, read as unsigned.
pub fn low_bits(number: &IBig, width: usize) -> UBig {
    let mut bits = number.unsigned_abs();
    bits.clear_high_bits(width);
    if *number < IBig::ZERO && !bits.is_zero() { (UBig::ONE << width) - bits } else { bits }
}

/// The number that `width` bits stand for in two's complement.
pub fn signed(bits: UBig, width: usize) -> IBig {
    if width > 0 && bits.bit(width - 1) { IBig::from(bits) - (IBig::ONE << width) } else { bits.into() }
}

pub fn bit_range(number: Cow<IBig>, start: usize, width: usize) -> Outcome<UBig> {
    if *number < IBig::ZERO {
        require_bits(width)?;
    }
    Ok(low_bits(&shift_right(number, start), width))
}

pub fn signed_bit_range(number: Cow<IBig>, start: usize, width: usize) -> Outcome<IBig> {
    // Above the number's own bits there are only copies of its sign.
    let width = width.min(number.bit_len() + 1);
    Ok(signed(bit_range(number, start, width)?, width))
}
