//! Byte strings: their lengths, their bytes, and machine integers inside them.

use kcore::builtin::BYTES_LIMIT;
use kcore::value::layout::{BYTE_COUNT_OFFSET, BYTES_OFFSET, HEAD_SHIFT};
use kcore::{Hook, SymbolId};
use kite_runtime::Routine;

use super::Emitter;
use super::builder::{Int, Odds};
use super::builtin::Fast;

impl<'c> Emitter<'c, '_> {
    fn byte_count(&self, bytes: Int<'c>) -> Int<'c> {
        self.b.resize(self.b.load_bits(32, self.object(bytes), BYTE_COUNT_OFFSET as isize), 64, false)
    }

    /// `position` is a small integer. A negative one is not within anything.
    pub fn is_within(&self, bytes: Int<'c>, position: Int<'c>, length: u32) -> Int<'c> {
        let last = self.b.add(self.b.lshr(position, 1), u64::from(length - 1));
        self.b.ult(last, self.byte_count(bytes))
    }

    pub fn byte_address(&self, bytes: Int<'c>, position: Int<'c>) -> Int<'c> {
        self.b.add(self.b.add(self.object(bytes), BYTES_OFFSET as u64), self.b.lshr(position, 1))
    }

    /// Reverses the order of any number of bytes.
    pub fn reversed(&self, bits: Int<'c>) -> Int<'c> {
        let (b, width) = (&self.b, bits.get_type().get_bit_width());
        let whole = width.next_multiple_of(64);
        b.resize(b.lshr(b.swap_bytes(b.resize(bits, whole, false)), u64::from(whole - width)), width, false)
    }

    pub fn load_big_endian(&self, address: Int<'c>, length: u32) -> Int<'c> {
        self.reversed(self.b.load_bits(8 * length, address, 0))
    }

    /// The same bytes, with one owner.
    fn unshared(&self, bytes: Int<'c>) -> Int<'c> {
        let (b, shared) = (&self.b, self.b.block());
        b.require(self.is_counted(bytes), shared, Odds::Likely);
        b.require(b.eq(self.count(self.object(bytes)), 1), shared, Odds::Likely);
        let unique = (b.here(), bytes);
        b.enter(shared);
        b.join(&[unique, (shared, self.routine(Routine::Unshare, &[bytes]))])
    }

    pub fn store_bits(&self, bytes: Int<'c>, position: Int<'c>, bits: Int<'c>) -> Int<'c> {
        let (bytes, width) = (self.unshared(bytes), bits.get_type().get_bit_width().next_multiple_of(8));
        self.b.store(self.byte_address(bytes, position), 0, self.reversed(self.b.resize(bits, width, false)));
        bytes
    }
}

impl<'c> Fast<'_, 'c, '_> {
    /// `to` is the width of the result, if that is unboxed.
    pub fn bytes(&self, hook: Hook, arguments: &[Int<'c>], to: Option<u32>) -> Option<Int<'c>> {
        let (emitter, b) = (self.emitter, &self.emitter.b);
        let require_byte_at = |bytes, position| {
            self.require(emitter.is_small(position));
            self.require(emitter.is_within(bytes, position, 1));
        };
        let require_byte = |byte| self.require(b.eq(b.and(byte, !(0xff << 1)), 0));
        // A negative integer becomes a number that is beyond every limit.
        let number = |integer| {
            self.require(emitter.is_small(integer));
            b.lshr(integer, 1)
        };
        let require_at_most = |number, limit| self.require(b.not(b.ult(limit, number)));
        Some(match (hook, arguments, to) {
            (Hook::BytesLength, &[bytes], None) => b.shl(emitter.byte_count(bytes), 1),
            (Hook::BytesGet, &[bytes, position], None) => {
                require_byte_at(bytes, position);
                b.shl(b.resize(b.load_bits(8, emitter.byte_address(bytes, position), 0), 64, false), 1)
            }
            (Hook::BytesUpdate, &[bytes, position, byte], None) => {
                require_byte_at(bytes, position);
                require_byte(byte);
                emitter.store_bits(bytes, position, b.resize(b.lshr(byte, 1), 8, false))
            }
            (Hook::BytesSubstr, &[bytes, start, end], None) => {
                let (start, end) = (number(start), number(end));
                require_at_most(start, end);
                require_at_most(end, emitter.byte_count(bytes));
                emitter.routine(Routine::Slice, &[bytes, start, end])
            }
            (Hook::BytesPadRight, &[bytes, length, byte], None) => {
                let length = number(length);
                require_at_most(length, b.word(BYTES_LIMIT as u64));
                require_byte(byte);
                emitter.routine(Routine::Pad, &[bytes, length, b.lshr(byte, 1)])
            }
            (Hook::BytesReplaceAt, &[bytes, start, source], None) => {
                self.require(b.eq(emitter.shifted_head(source), u64::from(SymbolId::BYTES.0) << HEAD_SHIFT));
                let start = number(start);
                require_at_most(b.add(start, emitter.byte_count(source)), emitter.byte_count(bytes));
                emitter.routine(Routine::Overwrite, &[bytes, start, source])
            }
            (Hook::MintBytes2MInt, &[bytes], Some(width)) => {
                let length = width.div_ceil(8);
                self.require(b.eq(emitter.byte_count(bytes), u64::from(length)));
                b.resize(
                    emitter.load_big_endian(emitter.byte_address(bytes, b.word(0)), length),
                    width,
                    false,
                )
            }
            _ => return None,
        })
    }
}
