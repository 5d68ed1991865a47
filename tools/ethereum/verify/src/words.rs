//! Words of 256 bits as symbolic terms, and the numbers and bytes that they stand for.

use std::ops::Range;

use alloy_primitives::U256;
use dashu_int::IBig;
use kcore::{Hook, SortId};
use kite_ethereum::Quantity;
use kite_symbolic::algebra::Algebra;
use kite_symbolic::term::Term;

/// The bytes in a word.
pub const WORD: usize = 32;

pub fn two_to(power: usize) -> Term {
    Term::int(IBig::ONE << power)
}

pub fn integer(word: U256) -> IBig {
    Quantity::from(word).0.into()
}

/// The value of a word or an address.
pub fn unsigned(algebra: &Algebra, word: &Term) -> Term {
    algebra.plain().builtin(Hook::MintUvalue, SortId::INT, std::slice::from_ref(word)).term
}

/// From the most significant.
pub fn to_bytes(algebra: &Algebra, word: &Term) -> Term {
    algebra.plain().builtin(Hook::MintMInt2bytes, SortId::BYTES, std::slice::from_ref(word)).term
}

pub fn slice(algebra: &Algebra, bytes: &Term, range: Range<usize>) -> Term {
    let arguments = [bytes.clone(), Term::int(range.start), Term::int(range.end)];
    algebra.plain().builtin(Hook::BytesSubstr, SortId::BYTES, &arguments).term
}
