//! One thread's way into and out of a [`Store`]. Neither direction recurses.
//!
//! A record is a header with a head and a kind, and then either raw data or the values in the object. A value
//! is any number of wrappers, and then an immediate word or a key. All of these are variable-length numbers.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, slice};

use dashu_int::IBig;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::layout::{HEAD_SHIFT, Kind, TAG_IMMORTAL, TAG_MASK, TAG_RESERVED};
use super::store::Recent;
use super::{Float, FloatFormat, Full, Key, List, Store, Value};
use crate::{Id, SymbolId};

/// No immediate word has either of these tags.
const TAG_KEY: u64 = TAG_RESERVED;
const TAG_WRAPPER: u64 = TAG_IMMORTAL;

/// By their codes in a header. The code after them is for a record that holds just an immediate or a wrapper.
const KINDS: [Kind; 10] = [
    Kind::Node,
    Kind::MapLeaf,
    Kind::MapBranch,
    Kind::FlatList,
    Kind::MInt,
    Kind::BigInt,
    Kind::Float,
    Kind::Bytes,
    Kind::Ascii,
    Kind::Unicode,
];
const KIND_BITS: u32 = 4;

/// Roughly how many bytes of values are remembered, unless one value alone needs more.
const REMEMBERED: usize = 1 << 21;
/// What remembering an object takes, besides its content.
const OVERHEAD: usize = 64;

/// It remembers the objects that it met lately, so a value made from a decoded one is quick to encode.
pub struct Codec {
    store: Arc<Store>,
    recent: Recent,
    values: FxHashMap<Key, Value>,
    /// By their words. `values` and `kept` hold a count on each, so that it is neither changed nor freed.
    keys: FxHashMap<u64, Key>,
    kept: Vec<Value>,
    weight: usize,
    capacity: usize,
    bytes: Vec<u8>,
    tasks: Vec<Task>,
    done: Vec<Value>,
}

enum Task {
    Word(u64),
    /// Makes the object of a record out of the last `count` values.
    Assemble {
        key: Key,
        header: u64,
        count: usize,
    },
}

/// An object whose record is being written from `start` on.
struct Open<'v> {
    object: &'v Value,
    /// The members that are left.
    rest: slice::Iter<'v, Value>,
    /// For a list, how many of its items have been in `rest`.
    items: usize,
    start: usize,
}

impl Codec {
    pub fn new(store: Arc<Store>) -> Codec {
        let (values, keys, kept, bytes, tasks, done) = Default::default();
        Codec {
            store,
            recent: Recent::default(),
            values,
            keys,
            kept,
            weight: 0,
            capacity: REMEMBERED,
            bytes,
            tasks,
            done,
        }
    }

    pub fn encode(&mut self, value: &Value) -> Result<Key, Full> {
        self.bytes.clear();
        let mut outer = SmallVec::<[Open; 8]>::new();
        let mut open = if value.is_pointer() && !self.is_wrapper(value) {
            self.open(value)
        } else {
            put(&mut self.bytes, KINDS.len() as u64);
            Open { object: value, rest: slice::from_ref(value).iter(), items: usize::MAX, start: 0 }
        };
        loop {
            while let Some(member) = open.next() {
                if let Some(object) = self.write(member) {
                    outer.push(mem::replace(&mut open, self.open(object)));
                }
            }
            let Open { object, start, .. } = open;
            let key = self.recent.intern(&self.store, &self.bytes[start..])?;
            let Some(parent) = outer.pop() else { return Ok(key) };
            if !object.is_unique() {
                self.remember(object, key, self.bytes.len() - start);
                self.kept.push(object.clone());
            }
            self.bytes.truncate(start);
            put(&mut self.bytes, tagged(key.0, TAG_KEY));
            open = parent;
        }
    }

    #[inline]
    fn is_wrapper(&self, object: &Value) -> bool {
        self.store.wrappers.contains(object.head().index()) && object.fields().len() == 1
    }

    /// Writes a member, or as much of it as comes before the object that it returns, whose key is not known.
    #[inline]
    fn write<'v>(&mut self, mut member: &'v Value) -> Option<&'v Value> {
        while member.is_pointer() && self.is_wrapper(member) {
            put(&mut self.bytes, tagged(member.head().0, TAG_WRAPPER));
            member = &member.fields()[0];
        }
        let word = match member {
            _ if !member.is_pointer() => member.raw(),
            _ if !member.is_unique()
                && let Some(key) = self.keys.get(&member.raw()) =>
            {
                tagged(key.0, TAG_KEY)
            }
            _ => return Some(member),
        };
        put(&mut self.bytes, word);
        None
    }

    fn open<'v>(&mut self, object: &'v Value) -> Open<'v> {
        // How a list is stored depends on its history, and does not count.
        let kind = object.kind().filter(|&kind| kind != Kind::LongList).unwrap_or(Kind::FlatList);
        let (start, bytes) = (self.bytes.len(), &mut self.bytes);
        let code = KINDS.iter().position(|&other| other == kind).unwrap_or_default();
        put(bytes, u64::from(object.head().0) << KIND_BITS | code as u64);
        if let Some(limbs) = object.limbs() {
            bytes.extend(limbs.iter().flat_map(|limb| limb.to_le_bytes()));
        } else if let Some(number) = object.unbox::<IBig>() {
            bytes.extend(number.to_le_bytes());
        } else if let Some(float) = object.unbox::<Float>() {
            bytes.extend(float.value().to_le_bytes());
            bytes.push((float.format() == FloatFormat::Binary32).into());
        } else if kind.holds_bytes() {
            bytes.extend(object.buffer());
        }
        let (slots, items) = if kind == Kind::FlatList { (&[][..], 0) } else { (object.slots(), usize::MAX) };
        Open { object, rest: slots.iter(), items, start }
    }

    fn remember(&mut self, object: &Value, key: Key, length: usize) {
        self.keys.insert(object.raw(), key);
        self.weight += OVERHEAD + 2 * length;
    }

    /// # Panics
    ///
    /// It may, if the key is not of this store.
    pub fn decode(&mut self, key: Key) -> Value {
        let forgets = self.weight > self.capacity;
        if forgets {
            self.values.clear();
            self.keys.clear();
            self.kept.clear();
            self.weight = 0;
        }
        self.tasks.clear();
        self.done.clear();
        // The last member of a record is done first, and a value before its wrappers.
        self.tasks.push(Task::Word(tagged(key.0, TAG_KEY)));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Word(word) => self.decode_word(word),
                Task::Assemble { key, header, count } => {
                    let start = self.done.len() - count;
                    let object = assemble(header, self.done.drain(start..).rev());
                    self.finish(object, key, size_of::<u32>() * count);
                }
            }
        }
        if forgets {
            self.capacity = REMEMBERED.max(4 * self.weight);
        }
        self.done.pop().unwrap_or_default()
    }

    #[inline]
    fn decode_word(&mut self, word: u64) {
        let number = (word >> HEAD_SHIFT) as u32;
        let value = match word & TAG_MASK {
            TAG_KEY if let Some(value) = self.values.get(&Key(number)) => value.clone(),
            TAG_KEY => return self.read(Key(number)),
            TAG_WRAPPER => Value::node(SymbolId(number), [self.done.pop().unwrap_or_default()]),
            _ => Value(word, PhantomData),
        };
        self.done.push(value);
    }

    fn read(&mut self, key: Key) {
        self.store.read(key, &mut self.bytes);
        let mut rest = &self.bytes[..];
        let header = take(&mut rest);
        let (head, kind) = split(header);
        if let Some(kind) = kind.filter(|kind| !kind.holds_values()) {
            return self.finish(data(head, kind, rest), key, rest.len());
        }
        let (position, mut count) = (self.tasks.len(), 0);
        self.tasks.push(Task::Word(0));
        while !rest.is_empty() {
            let word = take(&mut rest);
            count += usize::from(word & TAG_MASK != TAG_WRAPPER);
            self.tasks.push(Task::Word(word));
        }
        self.tasks[position] = Task::Assemble { key, header, count };
    }

    /// What was asked for is seldom asked for again, and so only its parts are remembered.
    fn finish(&mut self, object: Value, key: Key, length: usize) {
        if !self.tasks.is_empty() {
            self.remember(&object, key, length);
            self.values.insert(key, object.clone());
        }
        self.done.push(object);
    }
}

impl<'v> Open<'v> {
    #[inline]
    fn next(&mut self) -> Option<&'v Value> {
        self.rest.next().or_else(|| {
            let index = self.items;
            self.items = index.checked_add(1)?;
            self.object.as_list().get(index)
        })
    }
}

fn tagged(number: u32, tag: u64) -> u64 {
    u64::from(number) << HEAD_SHIFT | tag
}

fn split(header: u64) -> (SymbolId, Option<Kind>) {
    (SymbolId((header >> KIND_BITS) as u32), KINDS.get(header as usize % (1 << KIND_BITS)).copied())
}

fn assemble(header: u64, mut members: impl ExactSizeIterator<Item = Value>) -> Value {
    match split(header) {
        (head, Some(Kind::FlatList)) => List::from_items(head, members).into(),
        (head, Some(kind)) => {
            Value::with_slots(head, kind, members.len(), |_| members.next().unwrap_or_default())
        }
        (_, None) => members.next().unwrap_or_default(),
    }
}

fn data(head: SymbolId, kind: Kind, bytes: &[u8]) -> Value {
    let (words, rest) = bytes.as_chunks();
    match kind {
        Kind::MInt => Value::with_limbs(head, words.len(), |index| u64::from_le_bytes(words[index])),
        Kind::BigInt => IBig::from_le_bytes(bytes).into(),
        Kind::Float => {
            let format = if rest == [1] { FloatFormat::Binary32 } else { FloatFormat::Binary64 };
            Value::float(head, Float::new(format, f64::from_le_bytes(words[0])))
        }
        Kind::Bytes => Value::bytes(bytes),
        _ => Value::string_with_head(head, &String::from_utf8_lossy(bytes)),
    }
}

/// Seven bits to a byte, least significant first.
#[inline]
fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
fn take(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = bytes.split_off_first() {
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}
