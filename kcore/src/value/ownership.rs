//! Counting references, freeing objects, and making them immortal. None of these recurses.

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::{hint, ptr, slice};

use dashu_int::IBig;

use super::layout::{COUNT_OFFSET, Kind, TAG_COUNTED, TAG_IMMORTAL};
use super::list::Vector;
use super::{Heap, Value};

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        if self.is_counted() {
            // SAFETY: a counted word points to a live header, which only this thread reaches.
            unsafe { (*self.header()).count = (*self.header()).count.strict_add(1) };
        }
        Value(self.0, PhantomData)
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this value is not used again.
        unsafe {
            if self.give_up() {
                Value::destroy(self.0);
            }
        }
    }
}

impl Value {
    /// Gives up this word's count, unless it is the last: then it says so, and the caller frees the object.
    ///
    /// # Safety
    ///
    /// The value is neither used nor dropped afterwards.
    #[inline]
    unsafe fn give_up(&self) -> bool {
        if self.is_unique() {
            return true;
        }
        if self.is_counted() {
            // SAFETY: a counted word points to a live header, which only this thread reaches.
            unsafe { (*self.header()).count -= 1 };
        }
        false
    }

    /// The count of this value's object, or else `spare`. Choosing takes no branch, since which slots of a map's
    /// branch are filled cannot be predicted.
    #[inline]
    pub(super) fn count_or(&self, spare: *mut u32) -> *mut u32 {
        hint::select_unpredictable(
            self.is_counted(),
            self.header().wrapping_byte_add(COUNT_OFFSET).cast(),
            spare,
        )
    }

    /// Frees an object if it is only bits, or a leaf of uncounted words, and says whether it was.
    ///
    /// # Safety
    ///
    /// As for [`Value::destroy`], if it was.
    #[inline]
    unsafe fn free_bits(&self) -> bool {
        // SAFETY: the word points to a live header, and such an object owns nothing but its memory.
        unsafe {
            let length = match (*self.header()).kind() {
                Kind::MInt => (*self.header()).length(),
                Kind::MapLeaf if !self.slots().iter().any(Value::is_counted) => (*self.header()).length(),
                kind if kind.holds_bytes() => self.buffer_length(),
                _ => return false,
            };
            Heap::release(self.header().cast(), 1 + length);
        }
        true
    }

    /// Frees an object, and whatever only it owns.
    ///
    /// # Safety
    ///
    /// `word` is a counted pointer that owns its object's last count, and is not used again.
    pub unsafe fn destroy(word: u64) {
        // SAFETY: the caller gives up the last count, and only one of the two frees the object.
        unsafe {
            if !Value::borrow_raw(&word).free_bits() {
                Value::destroy_owner(word);
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Value::destroy`], and [`Value::free_bits`] has left the object.
    #[inline(never)]
    unsafe fn destroy_owner(word: u64) {
        let heap = Heap::current();
        // SAFETY: only this thread reaches its heap, and no reference into it is held across a call. Every
        // word in `dying` owns its object's last count.
        unsafe {
            let dying = (&raw mut (*heap).dying).cast::<Vec<u64>>();
            if (*heap).deferring {
                return (*dying).push(word);
            }
            let mut next = Some(word);
            while let Some(word) = next.take().or_else(|| (*dying).pop()) {
                let value = ManuallyDrop::new(Value::from_raw(word));
                let (kind, length) = ((*value.header()).kind(), (*value.header()).length());
                if kind.holds_values() {
                    let mut spare = u32::MAX;
                    // The first slot is freed first and the last one last, so a cons-list needs no stack.
                    for slot in slice::from_raw_parts(value.body::<Value>(), length).iter().rev() {
                        if kind != Kind::MapBranch && !slot.is_counted() {
                            continue;
                        }
                        let count = slot.count_or(&raw mut spare);
                        if *count > 1 {
                            *count -= 1;
                        } else if !slot.free_bits()
                            && let Some(later) = next.replace(slot.0)
                        {
                            (*dying).push(later);
                        }
                    }
                } else if kind == Kind::BigInt {
                    ptr::drop_in_place(value.body::<IBig>());
                } else if kind == Kind::LongList {
                    (*heap).deferring = true;
                    ptr::drop_in_place(value.body::<Vector>());
                    (*heap).deferring = false;
                }
                Heap::release(value.header().cast(), 1 + length);
            }
        }
    }

    /// Makes this value and everything in it immortal: never counted, changed or freed. The counts that
    /// the words owned are never given up, so an owner elsewhere never finds a frozen object unique.
    pub fn freeze(mut self) -> Value {
        let mut pending = vec![&raw mut self];
        while let Some(place) = pending.pop() {
            // SAFETY: each place is `self` or lies in an object that is already immortal. Its word is
            // replaced by one for an equal value, and the old word stays valid for ever.
            unsafe {
                if !(*place).is_counted() {
                    continue;
                }
                // A vector shares its chunks behind counts of its own, so its items are frozen in a copy.
                if let Some(vector) = (*place).unbox::<Vector>() {
                    mem::forget(place.replace(Value::boxed((*place).head(), vector.clone())));
                    let items = (*(*place).body::<Vector>()).iter_mut();
                    pending.extend(items.map(ptr::from_mut));
                }
                (*place).0 ^= TAG_COUNTED ^ TAG_IMMORTAL;
                pending.extend((0..(*place).slots().len()).map(|index| (*place).body::<Value>().add(index)));
            }
        }
        self
    }
}
