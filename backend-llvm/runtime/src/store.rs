//! A configuration spread over the places of a [`Layout`], and its way to and from a value.

use kcore::value::Map;
use kcore::{Id, Table, Value};

use crate::stack::Array;
use crate::{Focus, Layout, Place, Register, Representation, Slot, StackId};

/// # Safety
///
/// `place` holds something in this representation.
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
pub(crate) unsafe fn write(place: *mut u64, representation: Representation, value: Value) {
    // SAFETY: the caller vouches for the room.
    unsafe {
        if representation == Representation::Value {
            return place.write(value.into_raw());
        }
        let bits = value.mint_bits();
        (0..representation.words())
            .for_each(|index| place.add(index).write(bits.as_words().get(index).copied().unwrap_or(0)));
    }
}

/// The memory that generated code works on. Outside that code, every slot holds something in its
/// representation, and every stack's items end at its [`Register::Top`].
pub(crate) struct Store {
    /// Registers and then slots, from a leaked box.
    pub words: *mut [u64],
    arrays: Table<StackId, Vec<u64>>,
    /// The position of the focus in its map, as far as rotation is concerned.
    cursor: usize,
    /// The key of the entry that last had the focus.
    focused: Option<Value>,
}

impl Store {
    pub fn new(layout: &Layout) -> Store {
        let words = Box::into_raw(vec![0; layout.words].into_boxed_slice());
        let mut store = Store {
            words,
            arrays: layout.stacks.ids().map(|_| Vec::new()).collect(),
            cursor: 0,
            focused: None,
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
    fn word(&self, offset: usize) -> *mut u64 {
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

    fn take_slot(&mut self, slot: Slot) -> Value {
        // SAFETY: a slot holds something in its representation.
        unsafe { take(self.word(slot.offset), slot.representation) }
    }

    fn put_slot(&mut self, slot: Slot, value: Value) {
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

    fn take_map(&mut self, layout: &Layout, focus: &Focus) -> Map {
        let mut map = Map::from(self.take_slot(focus.others));
        if self.take_slot(focus.present).as_bool() == Some(true) {
            let entry = self.take(layout, &focus.entry);
            let key = if focus.is_set {
                Some(&entry)
            } else {
                entry.fields().first().and_then(|cell| cell.fields().first())
            };
            self.focused = key.cloned();
            map.extend(
                self.focused.clone().map(|key| (key, if focus.is_set { Value::default() } else { entry })),
            );
        }
        map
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

    /// The focus stays on the entry that had it, if that is still there.
    fn put_map(&mut self, layout: &Layout, focus: &Focus, mut map: Map) {
        let at_cursor = || Some(map.nth(self.cursor.checked_rem(map.len())?)?.0.clone());
        let key = self.focused.take().filter(|key| map.contains(key)).or_else(at_cursor);
        let entry = key.and_then(|key| map.remove(&key).map(|value| if focus.is_set { key } else { value }));
        self.put_slot(focus.present, entry.is_some().into());
        self.put_slot(focus.others, map.into());
        if let Some(entry) = entry {
            self.put(layout, &focus.entry, entry);
        }
    }

    pub fn refocus(&mut self, layout: &Layout, map: Value) {
        if let Some(focus) = layout.focus() {
            self.take_map(layout, focus);
            self.put_map(layout, focus, map.into());
        }
    }

    /// Removes from a set the entry that the focus has become equal to, if there is one.
    pub fn deduplicate(&mut self, layout: &Layout) {
        let Some(focus) = layout.focus() else { return };
        let (entry, mut others) = (self.take(layout, &focus.entry), Map::from(self.take_slot(focus.others)));
        if others.contains(&entry) {
            others.remove(&entry);
        }
        self.put_slot(focus.others, others.into());
        self.put(layout, &focus.entry, entry);
    }

    /// Moves the focus to the next entry, unless every entry has had it since the last step.
    pub fn rotate(&mut self, layout: &Layout) -> bool {
        let Some(focus) = layout.focus() else { return false };
        let map = self.take_map(layout, focus);
        let rotations = self.register(Register::Rotations);
        let moves = *rotations < map.len() as u64;
        *rotations = if moves { *rotations + 1 } else { 0 };
        if moves {
            (self.cursor, self.focused) = ((self.cursor + 1) % map.len(), None);
        }
        self.put_map(layout, focus, map);
        moves
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // SAFETY: the box was leaked by `new`, and nothing points into it any more.
        drop(unsafe { Box::from_raw(self.words) });
    }
}
