//! A configuration spread over the places of a [`Layout`], and its way to and from a value.

use kcore::{Id, Table, Value};

use crate::focus::Schedule;
use crate::stack::Array;
use crate::{Layout, Place, Register, Representation, Slot, StackId};

/// # Safety
///
/// `place` holds something in this representation.
#[inline(always)]
pub(crate) unsafe fn read(place: *mut u64, representation: Representation) -> Value {
    // SAFETY: the caller vouches for the words.
    unsafe {
        match representation {
            Representation::Bits { head, width } => {
                Value::mint_from_limbs(head, width, std::slice::from_raw_parts(place, representation.words()))
            }
            _ => Value::borrow_raw(&*place).clone(),
        }
    }
}

/// Leaves zero behind.
///
/// # Safety
///
/// `place` holds something in this representation.
#[inline(always)]
pub(crate) unsafe fn take(place: *mut u64, representation: Representation) -> Value {
    // SAFETY: the caller vouches for the words.
    unsafe {
        if representation == Representation::Value {
            Value::from_raw(place.replace(0))
        } else {
            read(place, representation)
        }
    }
}

/// # Safety
///
/// `place` has room for this representation, and owns nothing.
#[inline(always)]
pub(crate) unsafe fn write(place: *mut u64, representation: Representation, value: Value) {
    // SAFETY: the caller vouches for the room.
    unsafe {
        if representation == Representation::Value {
            return place.write(value.into_raw());
        }
        value.move_limbs(std::slice::from_raw_parts_mut(place, representation.words()));
    }
}

/// The memory that generated code works on. Outside that code, every slot holds something in its
/// representation, and every stack's items end at its [`Register::Top`].
pub(crate) struct Store {
    /// Registers and then slots, from a leaked box.
    pub words: *mut [u64],
    arrays: Table<StackId, Vec<u64>>,
    pub schedule: Schedule,
}

impl Store {
    pub fn new(layout: &Layout) -> Store {
        let words = Box::into_raw(vec![0; layout.words].into_boxed_slice());
        let mut store = Store {
            words,
            arrays: layout.stacks.ids().map(|_| Vec::new()).collect(),
            schedule: Schedule::default(),
        };
        for id in layout.stacks.ids() {
            let mut array = store.array(layout, id);
            array.reserve(0, 0);
            let bottom = array.memory.as_mut_ptr();
            array.set(Register::Top, bottom);
        }
        store
    }

    #[inline]
    pub fn word(&self, offset: usize) -> *mut u64 {
        self.words.cast::<u64>().wrapping_add(offset)
    }

    #[inline]
    pub fn register(&mut self, register: Register) -> &mut u64 {
        // SAFETY: every layout starts with the registers.
        unsafe { &mut *self.word(register.offset()) }
    }

    pub fn array<'s>(&'s mut self, layout: &'s Layout, id: StackId) -> Array<'s> {
        Array { stack: &layout.stacks[id], id, registers: self.word(0), memory: &mut self.arrays[id] }
    }

    pub fn array_at<'s>(&'s mut self, layout: &'s Layout, index: usize) -> Array<'s> {
        self.array(layout, StackId::new(index))
    }

    pub fn take_slot(&mut self, slot: Slot) -> Value {
        // SAFETY: a slot holds something in its representation.
        unsafe { take(self.word(slot.offset), slot.representation) }
    }

    pub fn put_slot(&mut self, slot: Slot, value: Value) {
        drop(self.take_slot(slot));
        // SAFETY: the slot has just been emptied.
        unsafe { write(self.word(slot.offset), slot.representation, value) }
    }

    /// Empties a place, and returns what it held.
    pub fn take(&mut self, layout: &Layout, place: &Place) -> Value {
        match place {
            Place::Slot(slot) => self.take_slot(*slot),
            Place::Stack(id) => {
                let mut array = self.array(layout, *id);
                // SAFETY: the items end at the top.
                unsafe { array.drain(array.top()) }
            }
            Place::Cell { symbol, arguments } => {
                Value::node(*symbol, arguments.iter().map(|place| self.take(layout, place)))
            }
            Place::Focus(focus) => self.take_map(layout, focus).into(),
        }
    }

    /// Fills a place that is empty. A value of the wrong shape leaves it partly filled, so callers check.
    pub fn put(&mut self, layout: &Layout, place: &Place, value: Value) {
        match place {
            Place::Slot(slot) => self.put_slot(*slot, value),
            Place::Stack(id) => {
                let mut array = self.array(layout, *id);
                // SAFETY: the items end at the top.
                let top = unsafe { array.reset(array.top(), value) };
                array.set(Register::Top, top);
            }
            Place::Cell { arguments, .. } => {
                arguments
                    .iter()
                    .zip(value.fields())
                    .for_each(|(place, field)| self.put(layout, place, field.clone()));
            }
            Place::Focus(focus) => self.put_map(layout, focus, value.into()),
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // SAFETY: the box was leaked by `new`, and nothing points into it any more.
        drop(unsafe { Box::from_raw(self.words) });
    }
}
