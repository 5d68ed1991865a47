//! Persistent lists: a window into a flat array while short, and a relaxed radix tree beyond. Both are
//! changed in place when unique.

use std::mem;
use std::ops::Range;

use im::shared_ptr::RcK;
use itertools::Either;

use super::Value;
use super::layout::Kind;

pub(super) type Vector = im::GenericVector<Value, RcK>;

/// The most items that a flat list holds.
const FLAT_ITEMS: usize = 32;
/// A long list turns flat again at this length, far enough below the limit not to go back and forth.
const SHRUNK_ITEMS: usize = 8;

collection!(
    /// A sequence of values.
    List of Value, as_list, as_list_mut
);

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

/// The first slot of a flat list, which says which of its slots hold the items.
#[inline]
fn window_slot(window: Range<usize>) -> Value {
    Value::small_int((window.start | window.end << 8) as i64)
}

impl List {
    #[inline]
    pub fn len(&self) -> usize {
        self.long().map_or_else(|| self.window().len(), Vector::len)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&Value> {
        match self.long() {
            Some(vector) => vector.get(index),
            None => self.flat().get(index),
        }
    }

    /// The place of an item, after copying whatever is shared on the way to it.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut Value> {
        if self.long().is_some() {
            return self.long_mut()?.get_mut(index);
        }
        let window = self.window();
        self.0.slots_mut()[window].get_mut(index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator {
        match self.long() {
            Some(vector) => Either::Left(vector.iter()),
            None => Either::Right(self.flat().iter()),
        }
    }

    #[inline]
    pub fn push_front(&mut self, item: Value) {
        let mut window = self.window();
        if window.start <= 1 {
            if let Some(vector) = self.make_room(End::Front) {
                return vector.push_front(item);
            }
            window = self.window();
        }
        let slots = self.0.slots_mut();
        slots[window.start - 1] = item;
        slots[0] = window_slot(window.start - 1..window.end);
    }

    #[inline]
    pub fn push_back(&mut self, item: Value) {
        let mut window = self.window();
        if window.is_empty() || window.end == self.0.slots().len() {
            if let Some(vector) = self.make_room(End::Back) {
                return vector.push_back(item);
            }
            window = self.window();
        }
        let slots = self.0.slots_mut();
        slots[window.end] = item;
        slots[0] = window_slot(window.start..window.end + 1);
    }

    #[inline]
    pub fn pop_front(&mut self) -> Option<Value> {
        self.pop(End::Front)
    }

    #[inline]
    pub fn pop_back(&mut self) -> Option<Value> {
        self.pop(End::Back)
    }

    /// Drops `front` items from the front and `back` from the back, or as many as there are.
    pub fn trim(&mut self, front: usize, back: usize) {
        let kept = self.len().saturating_sub(front).saturating_sub(back);
        if kept == 0 {
            *self = List::new(self.0.head());
        } else if front + back > FLAT_ITEMS
            && let Some(vector) = self.long_mut()
        {
            *vector = vector.split_off(front);
            vector.truncate(kept);
            self.shrink();
        } else {
            (0..front).for_each(|_| drop(self.pop_front()));
            (0..back).for_each(|_| drop(self.pop_back()));
        }
    }

    /// Puts the items of `other`, a list of the same sort, at the back.
    pub fn append(&mut self, mut other: List) {
        if self.len().min(other.len()) > FLAT_ITEMS
            && let (Some(front), Some(back)) = (self.long_mut(), other.long_mut())
        {
            front.append(mem::take(back));
        } else if self.len() <= other.len() {
            self.iter().rev().for_each(|item| other.push_front(item.clone()));
            *self = other;
        } else {
            self.extend(other.iter().cloned());
        }
    }

    /// The items, in runs that lie together in memory.
    pub(super) fn chunks(&self) -> impl Iterator<Item = &[Value]> {
        match self.long() {
            Some(vector) => Either::Left(vector.leaves()),
            None => Either::Right(std::iter::once(self.flat())),
        }
    }

    #[inline]
    fn long(&self) -> Option<&Vector> {
        self.0.unbox()
    }

    #[inline]
    fn long_mut(&mut self) -> Option<&mut Vector> {
        self.0.unbox_mut()
    }

    /// Which slots hold the items. It is `0..0` unless the list is flat.
    #[inline]
    fn window(&self) -> Range<usize> {
        match (self.0.kind(), self.0.slots().first().and_then(Value::as_small_int)) {
            (Some(Kind::FlatList), Some(bounds)) => bounds as usize & 0xff..bounds as usize >> 8,
            _ => 0..0,
        }
    }

    #[inline]
    fn flat(&self) -> &[Value] {
        &self.0.slots()[self.window()]
    }

    /// Returns the list as a vector if it is too long to be flat, and otherwise frees a slot at `end`.
    fn make_room(&mut self, end: End) -> Option<&mut Vector> {
        if self.long().is_none() {
            self.0 = match self.flat() {
                items if items.len() == FLAT_ITEMS => {
                    Value::boxed::<Vector>(self.0.head(), items.iter().cloned().collect())
                }
                _ => self.flattened(end),
            };
        }
        self.long_mut()
    }

    /// A flat copy with room to grow at `end`.
    fn flattened(&self, end: End) -> Value {
        let length = self.len();
        let capacity = (2 * length).clamp(4, FLAT_ITEMS);
        let window = match end {
            End::Front => 1 + capacity - length..1 + capacity,
            End::Back => 1..1 + length,
        };
        let mut flat = Value::with_slots(self.0.head(), Kind::FlatList, 1 + capacity, |_| Value::default());
        let slots = flat.slots_mut();
        match self.long() {
            Some(vector) => {
                slots[window.clone()].iter_mut().zip(vector).for_each(|(slot, item)| *slot = item.clone())
            }
            None => slots[window.clone()].clone_from_slice(self.flat()),
        }
        slots[0] = window_slot(window);
        flat
    }

    /// Turns a long list flat if it has become short.
    fn shrink(&mut self) {
        if self.len() <= SHRUNK_ITEMS {
            self.0 = self.flattened(End::Front);
        }
    }

    #[inline]
    fn pop(&mut self, end: End) -> Option<Value> {
        let mut window = self.window();
        if window.len() <= 1 {
            return self.pop_last_or_long(end);
        }
        let index = match end {
            End::Front => window.next(),
            End::Back => window.next_back(),
        }?;
        let slots = self.0.slots_mut();
        slots[0] = window_slot(window);
        Some(mem::take(&mut slots[index]))
    }

    fn pop_last_or_long(&mut self, end: End) -> Option<Value> {
        let Some(vector) = self.long_mut() else {
            let item = self.flat().first().cloned();
            *self = List::new(self.0.head());
            return item;
        };
        let item = match end {
            End::Front => vector.pop_front(),
            End::Back => vector.pop_back(),
        };
        self.shrink();
        item
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push_back(item));
    }
}
