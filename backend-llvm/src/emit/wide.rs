//! Shifts, division and powers of machine integers. The runtime does what the processor cannot, on bare limbs.

use inkwell::values::InstructionOpcode as Opcode;
use kcore::Hook;
use kite_runtime::{Routine, Wide};

use super::WORD;
use super::builder::{Int, Odds};
use super::builtin::Fast;

/// Two of the widest operands.
pub const OPERAND_WORDS: usize = 16;

impl<'c> Fast<'_, 'c, '_> {
    /// A wide word moves by whole limbs first. LLVM would shift it through memory, and stall on reading it back.
    pub fn shift(&self, opcode: Opcode, x: Int<'c>, distance: Int<'c>) -> Int<'c> {
        let (b, width) = (&self.emitter.b, x.get_type().get_bit_width());
        let by = |x: Int<'c>, bits: u32| b.binary(opcode, x, x.get_type().const_int(bits.into(), false));
        let within = || {
            let short = b.resize(distance, 64, false);
            let limbs = (6..u32::BITS).map(|power| 1 << power).take_while(|&bits| bits < width);
            let moved =
                limbs.fold(x, |x, bits| b.select(b.eq(b.and(short, u64::from(bits)), 0), x, by(x, bits)));
            b.binary(opcode, moved, b.resize(b.and(short, 63), width, false))
        };
        let beyond = || if opcode == Opcode::AShr { by(x, width - 1) } else { x.get_type().const_zero() };
        b.choose(b.ult(distance, u64::from(width)), Odds::Likely, within, beyond)
    }

    pub fn divide(&self, hook: Hook, x: Int<'c>, y: Int<'c>) -> Int<'c> {
        let b = &self.emitter.b;
        self.require(b.ne(y, 0));
        let negated_if =
            |sign: Int<'c>, n: Int<'c>| b.select(b.slt(sign, 0), b.sub(n.get_type().const_zero(), n), n);
        let on_magnitudes = |operation| self.unsigned(operation, negated_if(x, x), negated_if(y, y));
        match hook {
            Hook::MintUdiv => self.unsigned(Wide::Quotient, x, y),
            Hook::MintUrem => self.unsigned(Wide::Remainder, x, y),
            Hook::MintSdiv => negated_if(b.xor(x, y), on_magnitudes(Wide::Quotient)),
            _ => negated_if(x, on_magnitudes(Wide::Remainder)),
        }
    }

    fn unsigned(&self, operation: Wide, x: Int<'c>, y: Int<'c>) -> Int<'c> {
        let (b, width) = (&self.emitter.b, x.get_type().get_bit_width());
        let opcode = if operation == Wide::Quotient { Opcode::UDiv } else { Opcode::URem };
        let narrow =
            || b.resize(b.binary(opcode, b.resize(x, 64, false), b.resize(y, 64, false)), width, false);
        if width <= 64 {
            return narrow();
        }
        b.choose(b.eq(b.lshr(b.or(x, y), 64), 0), Odds::Unknown, narrow, || self.wide(operation, x, y))
    }

    pub fn wide(&self, operation: Wide, x: Int<'c>, y: Int<'c>) -> Int<'c> {
        let (b, width) = (&self.emitter.b, x.get_type().get_bit_width());
        let limbs = self.emitter.limbs.expect("only optimised code has fast paths");
        let words = width.next_multiple_of(256) / 64;
        b.store(limbs, 0, b.resize(x, 64 * words, false));
        b.store(limbs, words as isize * WORD, b.resize(y, 64 * words, false));
        let routine = if words == 4 { Routine::Arithmetic256 } else { Routine::Arithmetic512 };
        self.emitter.routine(routine, &[b.word(operation as u64), limbs]);
        b.load_bits(width, limbs, 0)
    }
}
