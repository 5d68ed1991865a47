//! The slow side of a stack: growing it, and moving items between its array and its base.
//!
//! A capture copies the array into a list. If that was more than a few items, the next step moves them
//! to the base for good, so each item is copied a bounded number of times however often it is captured.

use kcore::value::layout::{self, HEAD_SHIFT, PAYLOAD_SHIFT, TAG_MASK};
use kcore::{SymbolId, Value};

use crate::store::{read, take, write};
use crate::{DEEPEST_ASSUMED, FRAME_TAG, Register, Representation, STACK_SLACK, Stack, StackId};

/// One stack of one state. Its methods are unsafe because each relies on `top` being an address in the
/// array, with a valid item at every position from the bottom up to there.
pub(crate) struct Array<'s> {
    pub stack: &'s Stack,
    pub id: StackId,
    pub registers: *mut u64,
    pub memory: &'s mut Vec<u64>,
}

pub(crate) type Top = *mut u64;

/// The head and the fields of the flat frame at `item`, if it is one.
///
/// # Safety
///
/// `item` is an item of a stack of values, and stays as it is while the fields are used.
unsafe fn frame<'f>(item: *mut u64) -> Option<(SymbolId, &'f mut [Value])> {
    // SAFETY: a frame's header is followed by as many values as it says.
    unsafe {
        let header = *item;
        let head = SymbolId((header >> HEAD_SHIFT) as u32 % SymbolId::LIMIT as u32);
        (header & TAG_MASK == FRAME_TAG).then(|| {
            (head, std::slice::from_raw_parts_mut(item.add(1).cast(), (header >> PAYLOAD_SHIFT) as usize))
        })
    }
}

/// # Safety
///
/// `item` is an item of a stack of values.
pub(crate) unsafe fn copy_item(item: *mut u64) -> Value {
    // SAFETY: an item is a frame or a value.
    unsafe {
        frame(item).map_or_else(
            || Value::borrow_raw(&*item).clone(),
            |(head, fields)| Value::node(head, fields.iter().cloned()),
        )
    }
}

/// # Safety
///
/// `item` is an item of a stack of values, and is not used again.
pub(crate) unsafe fn take_item(item: *mut u64) -> Value {
    // SAFETY: an item is a frame or a value.
    unsafe {
        frame(item).map_or_else(
            || Value::from_raw(*item),
            |(head, fields)| Value::node(head, fields.iter_mut().map(std::mem::take)),
        )
    }
}

/// Writes `value` as a flat frame.
///
/// # Safety
///
/// `item` has room for a header and the fields.
pub(crate) unsafe fn spread(item: *mut u64, value: &Value) {
    let header = layout::word(FRAME_TAG, value.head(), value.fields().len() as u64);
    for (index, word) in
        [header].into_iter().chain(value.fields().iter().map(|field| field.clone().into_raw())).enumerate()
    {
        // SAFETY: the caller vouches for the room.
        unsafe { item.add(index).write(word) };
    }
}

/// Evaluates `$body` with a representation that is a constant where it is a usual one, so that its loops are tight.
macro_rules! with_known {
    ($representation:ident = $actual:expr, $body:expr) => {
        match $actual {
            Representation::Bits { head, width: 256 } => {
                let $representation = Representation::Bits { head, width: 256 };
                $body
            }
            $representation => $body,
        }
    };
}

impl Array<'_> {
    fn register(&self, register: fn(StackId) -> Register) -> *mut u64 {
        self.registers.wrapping_add(register(self.id).offset())
    }

    fn base(&mut self) -> &mut Value {
        // SAFETY: the register is part of the state, and always holds a value.
        unsafe { &mut *self.register(Register::Base).cast() }
    }

    pub fn top(&self) -> Top {
        // SAFETY: the register is part of the state.
        unsafe { *self.register(Register::Top) as Top }
    }

    pub fn set(&mut self, register: fn(StackId) -> Register, address: *mut u64) {
        // SAFETY: the register is part of the state.
        unsafe { *self.register(register) = address as u64 };
    }

    fn count(&self, top: Top) -> usize {
        (top as usize - self.memory.as_ptr() as usize) / size_of::<u64>() / self.stack.stride
    }

    fn at(&mut self, index: usize) -> *mut u64 {
        self.memory.as_mut_ptr().wrapping_add(index * self.stack.stride)
    }

    /// How many items are worth copying at a capture, or bringing in at a refill.
    fn few(&self) -> usize {
        self.stack.depth + 4
    }

    /// Makes sure that `count` items end below the limit, keeping the first `kept`.
    pub fn reserve(&mut self, kept: usize, count: usize) {
        let stride = self.stack.stride;
        if self.memory.capacity() < (count + 1 + STACK_SLACK) * stride {
            // SAFETY: the first `kept` items have been written.
            unsafe { self.memory.set_len(kept * stride) };
            self.memory.reserve((2 * count + 1 + STACK_SLACK - kept) * stride);
        }
        let (bottom, limit) = (self.at(0), self.at(self.memory.capacity() / stride - STACK_SLACK));
        self.set(Register::Bottom, bottom);
        self.set(Register::Limit, limit);
    }

    #[inline(always)]
    unsafe fn put(&mut self, index: usize, representation: Representation, value: Value) {
        let item = self.at(index);
        // SAFETY: the caller has reserved the item, and the stride has room for every flat constructor.
        unsafe {
            if representation == Representation::Value && self.stack.flat.binary_search(&value.head()).is_ok()
            {
                spread(item, &value);
            } else {
                write(item, representation, value);
            }
        }
    }

    /// `rest` with the first `count` items in front of it, which are moved or copied.
    unsafe fn list(&mut self, count: usize, mut rest: Value, moved: bool) -> Value {
        let (cons, has_frames) = (self.stack.cons, !self.stack.flat.is_empty());
        with_known!(
            representation = self.stack.representation,
            for index in 0..count {
                let item = self.at(index);
                // SAFETY: the caller vouches for the items. Only a stack of values has flat constructors.
                let item = unsafe {
                    match (has_frames && representation == Representation::Value, moved) {
                        (false, true) => take(item, representation),
                        (false, false) => read(item, representation),
                        (true, true) => take_item(item),
                        (true, false) => copy_item(item),
                    }
                };
                rest = Value::node(cons, [item, rest]);
            }
        );
        rest
    }

    /// The list from `top` down.
    pub unsafe fn capture(&mut self, top: Top) -> Value {
        let (count, base) = (self.count(top), self.base().clone());
        if count > 2 * self.few() {
            self.set(Register::Limit, std::ptr::null_mut());
        }
        // SAFETY: the items are below the top.
        unsafe { self.list(count, base, false) }
    }

    /// Empties the stack, and returns its list.
    pub unsafe fn drain(&mut self, top: Top) -> Value {
        let (count, base) = (self.count(top), std::mem::take(self.base()));
        self.reserve(count, 0);
        let bottom = self.at(0);
        self.set(Register::Top, bottom);
        // SAFETY: the items are below the old top, and above the new one.
        unsafe { self.list(count, base, true) }
    }

    /// Makes room, after moving all but the items that rules look at to the base if a capture asked for that.
    pub unsafe fn settle(&mut self, top: Top) -> Top {
        let mut count = self.count(top);
        // SAFETY: the register is part of the state. The moved items are below the top, and the others
        // take their place.
        unsafe {
            if *self.register(Register::Limit) == 0 {
                let (moved, base) = (count.saturating_sub(self.stack.depth), std::mem::take(self.base()));
                *self.base() = self.list(moved, base, true);
                count -= moved;
                self.at(0).copy_from(self.at(moved), count * self.stack.stride);
            }
        }
        self.reserve(count, count);
        self.at(count)
    }

    /// Brings items from the base into the array, until it has as many as rules look at.
    pub unsafe fn refill(&mut self, top: Top) -> Top {
        let wanted = if self.count(top) < self.stack.depth { self.few() } else { 0 };
        // SAFETY: the caller vouches for the top.
        unsafe { self.fill(top, wanted) }
    }

    /// Makes room, and brings in as many items as speculative code may assume. It says whether either was needed.
    pub unsafe fn restock(&mut self) -> bool {
        let (top, cons) = (self.top(), self.stack.cons);
        // SAFETY: the register is part of the state.
        let is_full = top as u64 >= unsafe { *self.register(Register::Limit) };
        let is_short = self.count(top) < DEEPEST_ASSUMED && self.base().head() == cons;
        if is_full || is_short {
            // SAFETY: the items end at the top, which each of these keeps true.
            let top = unsafe {
                let top = self.settle(top);
                self.fill(top, DEEPEST_ASSUMED)
            };
            self.set(Register::Top, top);
        }
        is_full || is_short
    }

    /// Brings items from the base into the array, until it has `enough`.
    unsafe fn fill(&mut self, top: Top, enough: usize) -> Top {
        let (count, cons, mut rest) = (self.count(top), self.stack.cons, std::mem::take(self.base()));
        let cells =
            std::iter::successors(Some(&rest), |list| list.fields().get(1).filter(|_| list.head() == cons));
        let added = cells.take(enough.saturating_sub(count) + 1).count() - 1;
        self.reserve(count, count + added);
        // SAFETY: there is room for the items to move up, and the gap below them is then filled.
        unsafe {
            self.at(added).copy_from(self.at(0), count * self.stack.stride);
            with_known!(
                representation = self.stack.representation,
                for index in (0..added).rev() {
                    let item;
                    [item, rest] = rest.into_fields().expect("so many cells have been counted");
                    self.put(index, representation, item);
                }
            );
        }
        *self.base() = rest;
        self.at(count + added)
    }

    /// Replaces everything with `list`.
    pub unsafe fn reset(&mut self, top: Top, list: Value) -> Top {
        // SAFETY: the items are below the top, and then the array is empty.
        unsafe {
            *self.base() = list;
            let bottom = self.at(0);
            if self.stack.representation != Representation::Value {
                // Speculative code would soon ask for so many, and bits are cheap to bring in.
                return self.fill(bottom, self.few().max(DEEPEST_ASSUMED));
            }
            (0..self.count(top)).for_each(|index| drop_item(self.at(index)));
            self.refill(bottom)
        }
    }

    /// Puts a sequence in front.
    pub unsafe fn push_all(&mut self, top: Top, sequence: &Value) -> Top {
        let (count, added) = (self.count(top), sequence.items().count());
        self.reserve(count, count + added);
        for (item, index) in sequence.items().zip((count..count + added).rev()) {
            // SAFETY: the item has just been reserved.
            unsafe { self.put(index, self.stack.representation, item.clone()) };
        }
        self.at(count + added)
    }
}

/// # Safety
///
/// `item` is an item of a stack of values, and is not used again.
pub(crate) unsafe fn drop_item(item: *mut u64) {
    // SAFETY: an item is a frame or a value.
    unsafe {
        frame(item)
            .map_or_else(|| drop(Value::from_raw(*item)), |(_, fields)| std::ptr::drop_in_place(fields))
    }
}
