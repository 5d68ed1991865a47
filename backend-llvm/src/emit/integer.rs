//! Integers to and from up to eight bytes, which are held as bits in big-endian order.

use kite_runtime::Routine;

use super::Emitter;
use super::builder::{Int, Odds};
use crate::ir::Encoding;

impl<'c> Emitter<'c, '_> {
    fn in_order(&self, bits: Int<'c>, encoding: Encoding) -> Int<'c> {
        if encoding.is_big_endian { bits } else { self.reversed(bits) }
    }

    pub fn decode(&self, bits: Int<'c>, encoding: Encoding) -> Int<'c> {
        let (b, signed) = (&self.b, encoding.is_signed);
        let word = b.resize(self.in_order(bits, encoding), 64, signed);
        if bits.get_type().get_bit_width() < 64 {
            return b.shl(word, 1);
        }
        let fits = b.eq(b.resize(b.resize(word, if signed { 63 } else { 62 }, false), 64, signed), word);
        b.choose(
            fits,
            Odds::Likely,
            || b.shl(word, 1),
            || self.routine(Routine::Integer, &[word, b.word(signed.into())]),
        )
    }

    /// The low `width` bits of `integer`, in two's complement.
    pub fn encode(&self, integer: Int<'c>, width: u32, encoding: Encoding) -> Int<'c> {
        let b = &self.b;
        let large = || self.routine(Routine::LowWord, &[integer]);
        let word = b.choose(self.is_small(integer), Odds::Likely, || b.ashr(integer, 1), large);
        self.in_order(b.resize(word, width, false), encoding)
    }
}
