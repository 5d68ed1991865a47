//! Why a builtin has no value, and the sizes that builtins refuse to exceed.

use crate::Value;
use crate::value::FloatError;

pub(super) const INT_BITS_LIMIT: usize = 1 << 28;
/// The most bytes that a builtin puts in a string.
pub const BYTES_LIMIT: usize = 1 << 30;
/// The most items that a builtin puts in a list.
pub const LIST_LIMIT: usize = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("division by zero")]
    DivisionByZero,
    #[error("the map has no such key")]
    MissingKey,
    #[error("both maps have the same key")]
    RepeatedKey,
    #[error("the collection is empty")]
    Empty,
    #[error("the range is empty")]
    EmptyRange,
    #[error("the term has a part that JSON cannot hold")]
    NotJson,
    #[error("an index is out of range")]
    IndexOutOfRange,
    #[error("an index, length or exponent is negative")]
    Negative,
    #[error("the number is not positive")]
    NotPositive,
    #[error("the base has no inverse for this modulus")]
    NoInverse,
    #[error("the number does not fit in a byte")]
    NotAByte,
    #[error("this is not one Unicode character")]
    NotACharacter,
    #[error("the base is not between 2 and 36")]
    UnsupportedBase,
    #[error("the text is not written as a value of the result's sort")]
    Malformed,
    #[error("the encoding is not one of UTF-8, UTF-16LE, UTF-16BE, UTF-32LE and UTF-32BE")]
    UnknownEncoding,
    #[error("the bytes are not text in this encoding")]
    InvalidEncoding,
    #[error("an argument does not have the length that this primitive takes")]
    WrongLength,
    #[error("a coordinate, scalar or key is outside its range")]
    OutsideField,
    #[error("the point is not on the curve")]
    NotOnCurve,
    #[error("the float is not finite")]
    NotFinite,
    #[error("the floats have different precisions; convert one with `roundFloat`")]
    MixedFloatFormats,
    #[error("{}", FloatError::UnsupportedFormat)]
    UnsupportedFloatFormat,
    #[error("only a variable, which is a token, can be substituted for")]
    NotAVariable,
    #[error("the result would have more than {INT_BITS_LIMIT} bits")]
    IntTooLarge,
    #[error("the result would have more than {BYTES_LIMIT} bytes")]
    TooManyBytes,
    #[error("the result would have more than {LIST_LIMIT} items")]
    ListTooLong,
    #[error("files, processes and the environment are out of reach here")]
    Sealed,
    #[error(
        "the definition lacks a symbol that the result is made of; import the module that declares the hook"
    )]
    MissingSymbol,
    #[error("the sorts of the arguments or of the result are not those of this hook")]
    IllSorted,
    #[error("the result would put a term where its sort does not fit")]
    IllSortedResult,
    /// [`Context::apply`](super::Context::apply) failed, and knows why.
    #[error("an equation failed while the result was being built")]
    Equation,
}

pub(super) type Outcome<T = Value> = Result<T, Undefined>;

#[inline]
pub(super) fn require(condition: bool, otherwise: Undefined) -> Outcome<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}
