//! Floating-point arithmetic. A binary32 operation is done in binary64 and rounded again, which for the
//! four basic operations and the square root gives the correctly rounded result.

use std::borrow::Cow;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::call::Argument;
use super::{Call, Outcome, Undefined, require};
use crate::value::{Float, FloatError, FloatFormat};
use crate::{SymbolId, Value};

#[derive(Clone, Copy)]
pub struct Operand {
    head: SymbolId,
    format: FloatFormat,
    value: f64,
}

impl Argument<'_> for Operand {
    fn read(value: &Value) -> Outcome<Operand> {
        let float = value.as_float().ok_or(Undefined::IllSorted)?;
        Ok(Operand { head: value.head(), format: float.format(), value: float.value() })
    }
}

impl Operand {
    /// `value`, in this operand's format.
    fn like(self, value: f64) -> Value {
        Value::float(self.head, Float::new(self.format, value))
    }
}

/// The float of the given format that `value` computes for that format.
fn make(
    call: &Call,
    precision: usize,
    exponent_bits: usize,
    value: impl FnOnce(FloatFormat) -> f64,
) -> Outcome {
    let format = FloatFormat::new(precision, exponent_bits).ok_or(Undefined::UnsupportedFloatFormat)?;
    Ok(Value::float(call.result_head()?, Float::new(format, value(format))))
}

pub fn precision(float: Operand) -> usize {
    float.format.precision()
}

pub fn exponent_bits(float: Operand) -> usize {
    float.format.exponent_bits()
}

/// The exponent field, less its bias.
pub fn exponent(float: Operand) -> i32 {
    match float.format {
        FloatFormat::Binary32 => ((float.value as f32).to_bits() >> 23 & 0xff) as i32 - 127,
        FloatFormat::Binary64 => (float.value.to_bits() >> 52 & 0x7ff) as i32 - 1023,
    }
}

pub fn is_negative(float: Operand) -> bool {
    float.value.is_sign_negative()
}

pub fn is_nan(float: Operand) -> bool {
    float.value.is_nan()
}

pub fn is_infinite(float: Operand) -> bool {
    float.value.is_infinite()
}

pub fn largest(call: &Call, precision: usize, exponent_bits: usize) -> Outcome {
    make(call, precision, exponent_bits, |format| match format {
        FloatFormat::Binary32 => f32::MAX.into(),
        FloatFormat::Binary64 => f64::MAX,
    })
}

/// The smallest that is above zero.
pub fn smallest(call: &Call, precision: usize, exponent_bits: usize) -> Outcome {
    make(call, precision, exponent_bits, |format| match format {
        FloatFormat::Binary32 => 0f32.next_up().into(),
        FloatFormat::Binary64 => 0f64.next_up(),
    })
}

pub fn round(call: &Call, float: Operand, precision: usize, exponent_bits: usize) -> Outcome {
    make(call, precision, exponent_bits, |_| float.value)
}

pub fn from_int(call: &Call, number: Cow<IBig>, precision: usize, exponent_bits: usize) -> Outcome {
    make(call, precision, exponent_bits, |format| match format {
        FloatFormat::Binary32 => number.to_f32().value().into(),
        FloatFormat::Binary64 => number.to_f64().value(),
    })
}

pub fn from_fraction(
    call: &Call,
    top: Cow<IBig>,
    bottom: Cow<IBig>,
    precision: usize,
    exponent_bits: usize,
) -> Outcome {
    require(!bottom.is_zero(), Undefined::DivisionByZero)?;
    let fraction = RBig::from_parts_signed(top.into_owned(), bottom.into_owned());
    make(call, precision, exponent_bits, |format| match format {
        FloatFormat::Binary32 => fraction.to_f32().value().into(),
        FloatFormat::Binary64 => fraction.to_f64().value(),
    })
}

pub fn to_int(float: Operand) -> Outcome<IBig> {
    IBig::try_from(float.value.round_ties_even()).map_err(|_| Undefined::NotFinite)
}

pub fn to_string(float: Operand) -> Value {
    Value::string(&Float::new(float.format, float.value).to_string())
}

pub fn from_string(call: &Call, text: &str) -> Outcome {
    match text.parse() {
        Ok(float) => Ok(Value::float(call.result_head()?, float)),
        Err(FloatError::Malformed) => Err(Undefined::Malformed),
        Err(FloatError::UnsupportedFormat) => Err(Undefined::UnsupportedFloatFormat),
    }
}

pub fn root(float: Operand, degree: usize) -> Value {
    let value = float.value;
    float.like(match degree {
        0 => f64::NAN,
        2 => value.sqrt(),
        3 => value.cbrt(),
        _ if degree % 2 == 1 => value.abs().powf(1.0 / degree as f64).copysign(value),
        _ if value < 0.0 => f64::NAN,
        _ => value.powf(1.0 / degree as f64),
    })
}

macro_rules! unary {
    ($($name:ident: $operation:expr;)*) => {$(
        pub fn $name(float: Operand) -> Value {
            float.like($operation(float.value))
        }
    )*};
}

unary! {
    negate: std::ops::Neg::neg;
    absolute: f64::abs;
    floor: f64::floor;
    ceiling: f64::ceil;
    truncate: f64::trunc;
    square_root: f64::sqrt;
    exp: f64::exp;
    log: f64::ln;
    sin: f64::sin;
    cos: f64::cos;
    tan: f64::tan;
    asin: f64::asin;
    acos: f64::acos;
    atan: f64::atan;
}

macro_rules! binary {
    ($($name:ident: |$left:ident, $right:ident| $value:expr;)*) => {$(
        pub fn $name(left: Operand, right: Operand) -> Outcome {
            require(left.format == right.format, Undefined::MixedFloatFormats)?;
            let ($left, $right) = (left.value, right.value);
            Ok(left.like($value))
        }
    )*};
}

binary! {
    add: |a, b| a + b;
    subtract: |a, b| a - b;
    multiply: |a, b| a * b;
    divide: |a, b| a / b;
    remainder: |a, b| a % b;
    power: |a, b| a.powf(b);
    atan2: |a, b| a.atan2(b);
    // These skip a NaN, and put -0 below 0.
    minimum: |a, b| if a == b && a.is_sign_negative() || a < b || b.is_nan() { a } else { b };
    maximum: |a, b| if a == b && a.is_sign_positive() || a > b || b.is_nan() { a } else { b };
}

pub fn equal(left: Operand, right: Operand) -> bool {
    left.value == right.value
}

pub fn unequal(left: Operand, right: Operand) -> bool {
    left.value != right.value
}

comparisons!([less, at_most, greater, at_least]
    (left: Operand, right: Operand) => left.value.partial_cmp(&right.value));
