//! Heap objects: making, reading and copying them. The rest of the module builds on these in safe code.

use std::mem::{self, ManuallyDrop};
use std::{ptr, slice};

use dashu_int::IBig;

use super::layout::{self, ALIGNMENT_SHIFT, Kind, LENGTH_SHIFT, TAG_COUNTED, TAG_IMMORTAL};
use super::list::Vector;
use super::{Float, Heap, Value};
use crate::SymbolId;

#[repr(C)]
pub(super) struct Header {
    pub count: u32,
    shape: u32,
}

impl Header {
    #[inline]
    pub fn kind(&self) -> Kind {
        // SAFETY: every shape is made by `layout::shape` from a `Kind`.
        unsafe { mem::transmute(self.shape as u8) }
    }

    /// The number of words after the header.
    #[inline]
    pub fn length(&self) -> usize {
        (self.shape >> LENGTH_SHIFT) as usize
    }
}

/// A Rust value that is the whole content of the objects of one kind.
pub(super) trait Boxed: Clone {
    const KIND: Kind;
}

impl Boxed for IBig {
    const KIND: Kind = Kind::BigInt;
}

impl Boxed for Float {
    const KIND: Kind = Kind::Float;
}

impl Boxed for Vector {
    const KIND: Kind = Kind::LongList;
}

impl Value {
    /// A new object of `words` words, header included, and the address just after its header.
    ///
    /// # Safety
    ///
    /// The caller fills the object as `shape` says before it takes the value out of its wrapper.
    #[inline]
    pub(super) unsafe fn allocate<T>(
        head: SymbolId,
        shape: u32,
        words: usize,
    ) -> (ManuallyDrop<Value>, *mut T) {
        let header = Heap::allocate(words).cast::<Header>();
        // SAFETY: the memory is fresh, and the word owns the one count.
        unsafe {
            header.write(Header { count: 1, shape });
            let word = layout::word(TAG_COUNTED, head, header as u64 >> ALIGNMENT_SHIFT);
            (ManuallyDrop::new(Value::from_raw(word)), header.add(1).cast())
        }
    }

    /// A new object of a kind that holds values or limbs, which `word` gives one by one.
    #[inline]
    fn build<T>(head: SymbolId, kind: Kind, length: usize, mut word: impl FnMut(usize) -> T) -> Value {
        const { assert!(size_of::<T>() == size_of::<u64>()) };
        assert!(length >> (u32::BITS - LENGTH_SHIFT) == 0, "an object's length fits its shape");
        // SAFETY: all `length` words are written. If `word` panics, the object only leaks.
        unsafe {
            let (value, words) = Value::allocate::<T>(head, layout::shape(kind, length), 1 + length);
            for index in 0..length {
                words.add(index).write(word(index));
            }
            ManuallyDrop::into_inner(value)
        }
    }

    #[inline]
    pub(super) fn with_slots(
        head: SymbolId,
        kind: Kind,
        length: usize,
        slot: impl FnMut(usize) -> Value,
    ) -> Value {
        assert!(kind.holds_values());
        Value::build(head, kind, length, slot)
    }

    #[inline]
    pub(super) fn with_limbs(head: SymbolId, length: usize, limb: impl FnMut(usize) -> u64) -> Value {
        Value::build(head, Kind::MInt, length, limb)
    }

    #[inline]
    pub(super) fn boxed<T: Boxed>(head: SymbolId, content: T) -> Value {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let length = size_of::<T>().div_ceil(size_of::<u64>());
        // SAFETY: the object has room for a `T`, suitably aligned, and is given one.
        unsafe {
            let (value, place) = Value::allocate::<T>(head, layout::shape(T::KIND, length), 1 + length);
            place.write(content);
            ManuallyDrop::into_inner(value)
        }
    }

    #[inline]
    pub(super) fn is_pointer(&self) -> bool {
        self.raw() & TAG_IMMORTAL == TAG_IMMORTAL
    }

    #[inline]
    pub(super) fn is_counted(&self) -> bool {
        self.raw() & TAG_COUNTED == TAG_COUNTED
    }

    /// Whether this is the only owner of a heap object, which may therefore be changed in place.
    #[inline]
    pub fn is_unique(&self) -> bool {
        // SAFETY: a counted word points to a live header.
        self.is_counted() && unsafe { (*self.header()).count == 1 }
    }

    /// Meaningful only for a pointer.
    #[inline]
    pub(super) fn header(&self) -> *mut Header {
        (self.payload() << ALIGNMENT_SHIFT) as *mut Header
    }

    /// The address just after the header. Meaningful only for a pointer.
    #[inline]
    pub(super) fn body<T>(&self) -> *mut T {
        self.header().wrapping_add(1).cast()
    }

    #[inline]
    pub(super) fn kind(&self) -> Option<Kind> {
        // SAFETY: a pointer points to a live header.
        self.is_pointer().then(|| unsafe { (*self.header()).kind() })
    }

    /// The words of an object that holds only values. Anything else has none.
    #[inline]
    pub(super) fn slots(&self) -> &[Value] {
        if !self.kind().is_some_and(Kind::holds_values) {
            return &[];
        }
        // SAFETY: the kind says that the words are values, and `self` keeps the object alive.
        unsafe { slice::from_raw_parts(self.body(), (*self.header()).length()) }
    }

    /// Like [`Value::slots`], but first copies an object that is shared.
    #[inline]
    pub(super) fn slots_mut(&mut self) -> &mut [Value] {
        let Some(kind) = self.kind().filter(|kind| kind.holds_values()) else { return &mut [] };
        if !self.is_unique() {
            self.copy_slots(kind);
        }
        // SAFETY: as in `slots`, and nothing else reaches a unique object.
        unsafe { slice::from_raw_parts_mut(self.body(), (*self.header()).length()) }
    }

    #[inline(never)]
    fn copy_slots(&mut self, kind: Kind) {
        let (slots, mut spare) = (self.slots(), 0);
        *self = Value::with_slots(self.head(), kind, slots.len(), |index| {
            if kind != Kind::MapBranch {
                return slots[index].clone();
            }
            let count = slots[index].count_or(&raw mut spare);
            // SAFETY: the count is that of a live object, or the spare one, and the new word owns what is added.
            unsafe {
                *count = (*count).strict_add(1);
                Value::from_raw(slots[index].raw())
            }
        });
    }

    /// The arguments of a constructor that has `N`, which are moved out of a unique node.
    #[inline]
    pub fn into_fields<const N: usize>(self) -> Option<[Value; N]> {
        let fields: &[Value; N] = self.fields().try_into().ok()?;
        if N == 0 || !self.is_unique() {
            return Some(fields.clone());
        }
        // SAFETY: the copies take over the counts of a unique node, of which only the memory remains to be freed.
        unsafe {
            let fields = ptr::read(fields);
            Heap::release(ManuallyDrop::new(self).header().cast(), 1 + N);
            Some(fields)
        }
    }

    /// Like [`Value::copy_limbs`], and gives the value up.
    #[inline]
    pub fn move_limbs(self, into: &mut [u64]) {
        match self.limbs() {
            Some(limbs) if limbs.len() == into.len() && self.is_unique() => {
                into.copy_from_slice(limbs);
                // SAFETY: the object is unique, has this size, and owns nothing but its memory.
                unsafe { Heap::release(ManuallyDrop::new(self).header().cast(), 1 + into.len()) }
            }
            _ => self.copy_limbs(into),
        }
    }

    /// Moves the slots to a new object, with `removed` of them from `start` on replaced by `inserted`.
    pub(super) fn splice_slots<const N: usize>(
        &mut self,
        start: usize,
        removed: usize,
        inserted: [Value; N],
    ) {
        let Some(kind) = self.kind().filter(|kind| kind.holds_values()) else { return };
        let (old, is_unique) = (self.slots(), self.is_unique());
        let (before, gone, after) = (&old[..start], &old[start..start + removed], &old[start + removed..]);
        let length = before.len() + N + after.len();
        // SAFETY: all `length` new slots are written. Those that are copied take over the counts of a unique
        // object, of which only the other slots and the memory remain to be freed; otherwise they are
        // counted anew.
        unsafe {
            let (value, new) = Value::allocate::<Value>(self.head(), layout::shape(kind, length), 1 + length);
            ptr::copy_nonoverlapping(before.as_ptr(), new, start);
            new.add(start).cast::<[Value; N]>().write(inserted);
            ptr::copy_nonoverlapping(after.as_ptr(), new.add(start + N), after.len());
            if is_unique {
                gone.iter().for_each(|slot| drop(ptr::read(slot)));
                Heap::release(self.header().cast(), 1 + old.len());
                ptr::write(self, ManuallyDrop::into_inner(value));
            } else {
                before.iter().chain(after).for_each(|slot| mem::forget(slot.clone()));
                *self = ManuallyDrop::into_inner(value);
            }
        }
    }

    #[inline]
    pub(super) fn limbs(&self) -> Option<&[u64]> {
        // SAFETY: the kind says that the words are limbs, and `self` keeps the object alive.
        (self.kind()? == Kind::MInt)
            .then(|| unsafe { slice::from_raw_parts(self.body(), (*self.header()).length()) })
    }

    #[inline]
    pub(super) fn unbox<T: Boxed>(&self) -> Option<&T> {
        // SAFETY: objects of this kind are made only by `boxed::<T>`, and `self` keeps this one alive.
        (self.kind()? == T::KIND).then(|| unsafe { &*self.body() })
    }

    /// Like [`Value::unbox`], but first copies an object that is shared.
    #[inline]
    pub(super) fn unbox_mut<T: Boxed>(&mut self) -> Option<&mut T> {
        let content = self.unbox::<T>()?;
        if !self.is_unique() {
            *self = Value::boxed(self.head(), content.clone());
        }
        // SAFETY: as in `unbox`, and nothing else reaches a unique object.
        Some(unsafe { &mut *self.body() })
    }
}
