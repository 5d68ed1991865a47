//! Values and the heap, as `kcore::value::layout` describes them.

use kcore::SymbolId;
use kcore::value::layout::{
    self, ALIGNMENT_SHIFT, FIELDS_OFFSET, HEAD_BITS, HEAD_SHIFT, IMMEDIATE_MINT_WIDTH, Kind, PAYLOAD_SHIFT,
    SIZE_CLASSES, TAG_COUNTED, TAG_IMMEDIATE, TAG_IMMORTAL, TAG_MASK,
};
use kite_runtime::{Register, Representation, Routine};

use super::builder::{Int, Odds};
use super::{Emitter, WORD};
use crate::ir::Var;

/// The offset of a field from its object.
pub fn field(index: usize) -> isize {
    FIELDS_OFFSET as isize + index as isize * WORD
}

impl<'c> Emitter<'c, '_> {
    pub fn is_small(&self, value: Int<'c>) -> Int<'c> {
        self.b.eq(self.b.and(value, 1), 0)
    }

    pub fn is_pointer(&self, value: Int<'c>) -> Int<'c> {
        self.b.eq(self.b.and(value, TAG_IMMORTAL), TAG_IMMORTAL)
    }

    pub fn is_counted(&self, value: Int<'c>) -> Int<'c> {
        self.b.eq(self.b.and(value, TAG_MASK), TAG_COUNTED)
    }

    /// The head of any value, shifted as it is in a word.
    pub fn shifted_head(&self, value: Int<'c>) -> Int<'c> {
        let b = &self.b;
        b.select(self.is_small(value), b.word(0), b.and(value, ((1 << HEAD_BITS) - 1) << HEAD_SHIFT))
    }

    pub fn object(&self, value: Int<'c>) -> Int<'c> {
        self.b.shl(self.b.lshr(value, u64::from(PAYLOAD_SHIFT)), u64::from(ALIGNMENT_SHIFT))
    }

    fn pointer_to(&self, object: Int<'c>, head: SymbolId) -> Int<'c> {
        self.b.or(
            self.b.shl(object, u64::from(PAYLOAD_SHIFT - ALIGNMENT_SHIFT)),
            layout::word(TAG_COUNTED, head, 0),
        )
    }

    pub fn count(&self, object: Int<'c>) -> Int<'c> {
        self.b.load_bits(32, object, 0)
    }

    pub fn retain(&self, value: Int<'c>) {
        if self.saves_room() {
            self.routine(Routine::Retain, &[value]);
            return;
        }
        self.b.when(self.is_counted(value), Odds::Unknown, || {
            let object = self.object(value);
            self.b.store(object, 0, self.b.add(self.count(object), 1));
        });
    }

    pub fn release(&self, value: Int<'c>) {
        if self.saves_room() {
            self.routine(Routine::Release, &[value]);
            return;
        }
        self.give_up(value, || self.routine(Routine::Release, &[value]), || {});
    }

    /// Gives up a reference. If it was the last, runs `last` instead and returns its result; otherwise null.
    fn give_up(&self, value: Int<'c>, last: impl FnOnce() -> Int<'c>, shared: impl FnOnce()) -> Int<'c> {
        let b = &self.b;
        let counted = || {
            let object = self.object(value);
            let count = self.count(object);
            b.choose(b.eq(count, 1), Odds::Unknown, last, || {
                b.store(object, 0, b.sub(count, 1));
                shared();
                b.word(0)
            })
        };
        b.choose(self.is_counted(value), Odds::Unknown, counted, || b.word(0))
    }

    /// The fields of an immortal node are immortal, so that case has nothing to do.
    pub fn dismantle(&self, node: Int<'c>, arity: usize, kept: &[(usize, Var)], reused: bool) -> Int<'c> {
        let retain_kept = || kept.iter().for_each(|&(_, var)| self.retain(self.get(var)));
        if self.saves_room() || arity + 1 >= SIZE_CLASSES {
            retain_kept();
            self.release(node);
            return self.b.word(0);
        }
        let take_apart = || {
            let object = self.object(node);
            for index in (0..arity).filter(|index| kept.iter().all(|(other, _)| other != index)) {
                self.release(self.b.load(object, field(index)));
            }
            if !reused {
                let (heap, list) = (self.register(Register::Heap), (arity + 1) as isize * WORD);
                self.b.store(object, 0, self.b.load(heap, list));
                self.b.store(heap, list, object);
            }
            object
        };
        self.give_up(node, take_apart, retain_kept)
    }

    /// An object with one owner and `length` words to fill.
    fn allocate(&self, kind: Kind, length: usize) -> Int<'c> {
        let b = &self.b;
        let from_runtime = || self.routine(Routine::Allocate, &[b.word(1 + length as u64)]);
        let object = if self.saves_room() || length + 1 >= SIZE_CLASSES {
            from_runtime()
        } else {
            let (heap, list) = (self.register(Register::Heap), (length + 1) as isize * WORD);
            let first = b.load(heap, list);
            let pop = || {
                b.store(heap, list, b.load(first, 0));
                first
            };
            b.choose(b.ne(first, 0), Odds::Likely, pop, from_runtime)
        };
        b.store(object, 0, b.word(u64::from(layout::shape(kind, length)) << 32 | 1));
        object
    }

    pub fn construct(&self, symbol: SymbolId, fields: &[Int<'c>], cell: Option<Int<'c>>) -> Int<'c> {
        let (b, allocate) = (&self.b, || self.allocate(Kind::Node, fields.len()));
        let object = match cell.filter(|cell| !cell.is_const()) {
            Some(cell) => b.choose(b.ne(cell, 0), Odds::Unknown, || cell, allocate),
            None => allocate(),
        };
        fields.iter().enumerate().for_each(|(index, &value)| b.store(object, field(index), value));
        self.pointer_to(object, symbol)
    }

    /// The value that `var` holds, which is a new one if it holds bits.
    pub fn boxed(&self, var: Var) -> Int<'c> {
        let (b, value, representation) = (&self.b, self.get(var), self.representation(var));
        let Representation::Bits { head, width } = representation else { return value };
        let limbs = b.resize(value, 64 * representation.words() as u32, false);
        if width <= IMMEDIATE_MINT_WIDTH {
            return b.or(b.shl(limbs, u64::from(PAYLOAD_SHIFT)), layout::word(TAG_IMMEDIATE, head, 0));
        }
        let object = self.allocate(Kind::MInt, representation.words());
        b.store(object, field(0), limbs);
        self.pointer_to(object, head)
    }

    pub fn unbox(&self, value: Int<'c>, width: u32) -> Int<'c> {
        if width <= IMMEDIATE_MINT_WIDTH {
            return self.b.resize(self.b.lshr(value, u64::from(PAYLOAD_SHIFT)), width, false);
        }
        self.b.load_bits(width, self.object(value), field(0))
    }
}
