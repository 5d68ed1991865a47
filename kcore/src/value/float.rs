//! Floating-point numbers in IEEE 754's binary32 and binary64, and how K spells them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Value;
use crate::SymbolId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum FloatFormat {
    Binary32,
    #[default]
    Binary64,
}

impl FloatFormat {
    pub fn new(precision: usize, exponent_bits: usize) -> Option<FloatFormat> {
        [FloatFormat::Binary32, FloatFormat::Binary64]
            .into_iter()
            .find(|format| (format.precision(), format.exponent_bits()) == (precision, exponent_bits))
    }

    /// The bits of the significand, the hidden one included.
    pub fn precision(self) -> usize {
        match self {
            FloatFormat::Binary32 => 24,
            FloatFormat::Binary64 => 53,
        }
    }

    pub fn exponent_bits(self) -> usize {
        match self {
            FloatFormat::Binary32 => 8,
            FloatFormat::Binary64 => 11,
        }
    }
}

/// A float as a term: the two zeros differ, and each format has one NaN, which equals itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Float {
    format: FloatFormat,
    /// Those of the `f64` with the same value.
    bits: u64,
}

impl Float {
    /// The float of this format that is nearest to `value`.
    pub fn new(format: FloatFormat, value: f64) -> Float {
        let value = match format {
            _ if value.is_nan() => f64::NAN,
            FloatFormat::Binary32 => f64::from(value as f32),
            FloatFormat::Binary64 => value,
        };
        Float { format, bits: value.to_bits() }
    }

    pub fn format(self) -> FloatFormat {
        self.format
    }

    pub fn value(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FloatError {
    #[error("this is not a floating-point number")]
    Malformed,
    #[error("only floats of the formats `p24x8` (binary32) and `p53x11` (binary64) are supported")]
    UnsupportedFormat,
}

impl FromStr for Float {
    type Err = FloatError;

    /// Reads a token of the sort `Float`, such as `1.5`, `2e3f` or `-Infinityp24x8`.
    fn from_str(text: &str) -> Result<Float, FloatError> {
        let (number, format) = if let Some((number, suffix)) = text.split_once(['p', 'P']) {
            let (precision, exponent_bits) = suffix.split_once(['x', 'X']).ok_or(FloatError::Malformed)?;
            let size = |digits: &str| digits.parse().map_err(|_| FloatError::Malformed);
            let format = FloatFormat::new(size(precision)?, size(exponent_bits)?);
            (number, format.ok_or(FloatError::UnsupportedFormat)?)
        } else if let Some(number) = text.strip_suffix(['f', 'F']) {
            (number, FloatFormat::Binary32)
        } else {
            (text.strip_suffix(['d', 'D']).unwrap_or(text), FloatFormat::Binary64)
        };
        let value = match format {
            FloatFormat::Binary32 => number.parse::<f32>().map(f64::from),
            FloatFormat::Binary64 => number.parse(),
        };
        Ok(Float::new(format, value.map_err(|_| FloatError::Malformed)?))
    }
}

impl fmt::Display for Float {
    /// Writes as many digits as tell apart any two floats of the format.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (decimals, suffix) = match self.format {
            FloatFormat::Binary32 => (8, "f"),
            FloatFormat::Binary64 => (16, ""),
        };
        let value = self.value();
        let text = format!("{value:.decimals$e}");
        match text
            .split_once('e')
            .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
        {
            Some((digits, exponent)) => write!(formatter, "{digits}e{exponent:+03}{suffix}"),
            None => write!(formatter, "{}{suffix}", text.replace("inf", "Infinity")),
        }
    }
}

impl Value {
    pub fn float(head: SymbolId, float: Float) -> Value {
        Value::boxed(head, float)
    }

    pub fn as_float(&self) -> Option<Float> {
        self.unbox().copied()
    }
}
