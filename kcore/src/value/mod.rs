//! The one type of run-time data. A [`Value`] is a word: a small integer, an immediate, or a pointer to a
//! reference-counted object that is changed in place when it has one owner. [`layout`] has the details.
//!
//! ```
//! use kcore::value::Map;
//! use kcore::{SymbolId, Value};
//!
//! let mut store = Map::new(SymbolId::MAP);
//! store.insert(Value::string("x"), Value::from(1));
//! let snapshot = store.clone();
//! store.insert(Value::string("x"), Value::from(2));
//! assert_eq!(snapshot.get(&Value::string("x")), Some(&Value::from(1)));
//! ```

/// Declares a type that is a value seen as a collection. Any other value, seen so, is an empty one.
macro_rules! collection {
    ($(#[$meta:meta])* $name:ident of $item:ty, $borrow:ident, $borrow_mut:ident) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(Value);

        impl $name {
            /// The empty collection of the sort with this head. Every operation keeps the head.
            #[inline]
            pub fn new(head: $crate::SymbolId) -> $name {
                $name(Value::constant(head))
            }

            #[inline]
            pub fn from_items(head: $crate::SymbolId, items: impl IntoIterator<Item = $item>) -> $name {
                let mut collection = $name::new(head);
                collection.extend(items);
                collection
            }

            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl From<$name> for Value {
            #[inline]
            fn from(collection: $name) -> Value {
                collection.0
            }
        }

        impl From<Value> for $name {
            #[inline]
            fn from(value: Value) -> $name {
                $name(value)
            }
        }

        impl Value {
            #[inline]
            pub fn $borrow(&self) -> &$name {
                // SAFETY: the collection is a transparent wrapper, and is sound around any value.
                unsafe { &*std::ptr::from_ref(self).cast() }
            }

            #[inline]
            pub fn $borrow_mut(&mut self) -> &mut $name {
                // SAFETY: the collection is a transparent wrapper, and is sound around any value.
                unsafe { &mut *std::ptr::from_mut(self).cast() }
            }
        }
    };
}

mod buffer;
mod characters;
mod codec;
mod compare;
mod float;
mod hash;
mod heap;
mod large_hash;
pub mod layout;
mod leaf;
mod list;
mod map;
mod members;
mod number;
mod object;
mod ownership;
mod store;
#[cfg(test)]
mod tests;
mod token;
mod view;

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

pub use codec::Codec;
pub use float::{Float, FloatError, FloatFormat};
pub use heap::Heap;
use layout::{HEAD_BITS, HEAD_SHIFT, Kind, PAYLOAD_SHIFT, TAG_IMMEDIATE};
pub use list::List;
pub use map::{Entries, Map, Set};
pub use store::{Full, Key, Store};
pub use view::View;

use crate::SymbolId;

/// A ground term. It belongs to the thread that made it. The default value is the integer 0.
#[derive(Default)]
#[repr(transparent)]
pub struct Value(u64, PhantomData<*const ()>);

impl Value {
    #[inline]
    const fn immediate(head: SymbolId, payload: u64) -> Value {
        Value(layout::word(TAG_IMMEDIATE, head, payload), PhantomData)
    }

    /// A constructor without arguments, or the empty collection with this head.
    #[inline]
    pub const fn constant(symbol: SymbolId) -> Value {
        Value::immediate(symbol, 0)
    }

    /// A constructor applied to any number of arguments. No equation is tried.
    #[inline]
    pub fn node(
        symbol: SymbolId,
        fields: impl IntoIterator<Item = Value, IntoIter: ExactSizeIterator>,
    ) -> Value {
        let mut fields = fields.into_iter();
        match fields.len() {
            0 => Value::constant(symbol),
            length => Value::with_slots(symbol, Kind::Node, length, |_| fields.next().unwrap_or_default()),
        }
    }

    /// The value of sort `K` that holds these items.
    pub fn sequence(items: impl IntoIterator<Item = Value, IntoIter: DoubleEndedIterator>) -> Value {
        let then = |rest, item| Value::node(SymbolId::THEN, [item, rest]);
        items.into_iter().rfold(Value::constant(SymbolId::EMPTY), then)
    }

    #[inline]
    pub fn head(&self) -> SymbolId {
        match self.0 & 1 {
            0 => SymbolId::INT,
            _ => SymbolId((self.0 >> HEAD_SHIFT) as u32 & ((1 << HEAD_BITS) - 1)),
        }
    }

    #[inline]
    fn payload(&self) -> u64 {
        self.0 >> PAYLOAD_SHIFT
    }

    /// The arguments of a constructor. Any other value has none.
    #[inline]
    pub fn fields(&self) -> &[Value] {
        if self.kind() == Some(Kind::Node) { self.slots() } else { &[] }
    }

    /// Like [`Value::fields`], but first copies a node that is shared.
    #[inline]
    pub fn fields_mut(&mut self) -> &mut [Value] {
        if self.kind() == Some(Kind::Node) { self.slots_mut() } else { &mut [] }
    }

    /// The item of a sequence of one, and anything else itself.
    pub fn only_item(&self) -> &Value {
        match (self.head(), self.fields()) {
            (SymbolId::THEN, [item, rest]) if rest.head() == SymbolId::EMPTY => item,
            _ => self,
        }
    }

    /// The items of a value of sort `K`.
    pub fn items(&self) -> impl Iterator<Item = &Value> {
        let mut rest = self;
        std::iter::from_fn(move || match (rest.head(), rest.fields()) {
            (SymbolId::THEN, [item, next]) => {
                rest = next;
                Some(item)
            }
            _ => None,
        })
    }

    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self.head() {
            SymbolId::TRUE => Some(true),
            SymbolId::FALSE => Some(false),
            _ => None,
        }
    }

    /// The word, which is valid for as long as this value is.
    #[inline]
    pub const fn raw(&self) -> u64 {
        self.0
    }

    /// The word, which now owns this value's count.
    #[inline]
    pub fn into_raw(self) -> u64 {
        ManuallyDrop::new(self).0
    }

    /// # Safety
    ///
    /// `word` is a value of this thread as [`layout`] describes, and gives up the count that it owns.
    #[inline]
    pub const unsafe fn from_raw(word: u64) -> Value {
        Value(word, PhantomData)
    }

    /// # Safety
    ///
    /// `word` is a value of this thread as [`layout`] describes, and stays alive while it is borrowed.
    #[inline]
    pub const unsafe fn borrow_raw(word: &u64) -> &Value {
        // SAFETY: a value is a transparent wrapper around its word.
        unsafe { &*ptr::from_ref(word).cast() }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value::constant(if truth { SymbolId::TRUE } else { SymbolId::FALSE })
    }
}
