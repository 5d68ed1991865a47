//! Persistent maps and sets: a hash trie that is changed in place wherever it is unique.
//!
//! The shape is canonical. A subtree of at most [`LEAF_ENTRIES`] entries is a leaf, and so is one whose keys
//! share a whole hash; any other is a branch on the next digit of the hash, from the top. So entries always
//! come in the order of their hashes, and equal maps are equal object by object.

use std::{mem, slice};

use smallvec::SmallVec;

use super::Value;
use super::layout::{Kind, LEAF_ENTRIES};
use super::leaf::{self, Tags, is_same_record};
use crate::SymbolId;

const DIGIT_BITS: u32 = 4;
const WAYS: usize = 1 << DIGIT_BITS;
const DIGITS: u32 = u64::BITS / DIGIT_BITS;

collection!(
    /// A map from values to values.
    Map of (Value, Value), as_map, as_map_mut
);

collection!(
    /// A set of values. It is stored as the map from its elements to zero.
    Set of Value, as_set, as_set_mut
);

/// The slot of a branch at `depth` under which a key with this hash belongs.
#[inline]
fn slot_for(hash: u64, depth: u32) -> usize {
    1 + (hash.wrapping_shl(depth * DIGIT_BITS) >> (u64::BITS - DIGIT_BITS)) as usize
}

/// The tag that a key with this hash has in a leaf at `depth`.
#[inline]
fn tag_for(hash: u64, depth: u32) -> u8 {
    leaf::tag(hash.wrapping_shl(depth * DIGIT_BITS))
}

/// The tags of a leaf at `depth` with these entries, if it has any. `hash` gives that of an entry's key.
#[inline]
fn tags_for(depth: u32, entries: &[[Value; 2]], hash: impl Fn(usize) -> u64) -> Option<Tags> {
    (depth > 0 && Tags::suit(entries))
        .then(|| (0..entries.len()).map(|index| tag_for(hash(index), depth)).collect())
}

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        match self.branch() {
            Some(slots) => slots[0].as_small_int().unwrap_or(0) as usize,
            None => self.leaf().len(),
        }
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.get_below(0, key)
    }

    #[inline]
    fn get_below(&self, depth: u32, key: &Value) -> Option<&Value> {
        self.find(depth, || key.hash_code(), key)
    }

    #[inline]
    fn find(&self, mut depth: u32, hash: impl FnOnce() -> u64, key: &Value) -> Option<&Value> {
        let mut map = self;
        let index = if map.branch().is_some() {
            let hash = hash();
            while let Some(slots) = map.branch() {
                map = slots[slot_for(hash, depth)].as_map();
                depth += 1;
            }
            map.position(depth, hash, key)
        } else {
            leaf::position(map.leaf(), key)
        };
        Some(&map.leaf()[index?][1])
    }

    /// Where a key with this hash is in a leaf at `depth`.
    #[inline(always)]
    fn position(&self, depth: u32, hash: u64, key: &Value) -> Option<usize> {
        match self.tags() {
            Some(tags) => tags.position(self.leaf(), key, tag_for(hash, depth)),
            None => leaf::position(self.leaf(), key),
        }
    }

    #[inline]
    pub fn contains(&self, key: &Value) -> bool {
        self.get(key).is_some()
    }

    /// Binds `key`, and returns the value that it had.
    #[inline(always)]
    pub fn insert(&mut self, key: Value, value: Value) -> Option<Value> {
        if !key.is_pointer()
            && let Some(index) = self.leaf().iter().position(|[other, _]| other.raw() == key.raw())
        {
            return Some(self.rebind(index, value));
        }
        self.insert_by_hash(key, value)
    }

    /// Gives an entry of a leaf another value, and returns the old one. A shared leaf is copied in the same pass,
    /// as an environment is at the start of each call.
    #[inline(always)]
    fn rebind(&mut self, entry: usize, mut value: Value) -> Value {
        let place = 2 * entry + 1;
        if self.0.is_unique() {
            return mem::replace(&mut self.0.slots_mut()[place], value);
        }
        let (head, slots) = (self.0.head(), self.0.slots());
        let slot = |index: usize| if index == place { mem::take(&mut value) } else { slots[index].clone() };
        let (old, copy) = (slots[place].clone(), Value::with_slots(head, Kind::MapLeaf, slots.len(), slot));
        self.0 = copy;
        old
    }

    #[inline(never)]
    fn insert_by_hash(&mut self, key: Value, value: Value) -> Option<Value> {
        let hash = key.hash_code();
        // Putting back a record as it was would copy the way to it in a shared map.
        if !self.0.is_unique()
            && !value.fields().is_empty()
            && self.find(0, || hash, &key).is_some_and(|old| is_same_record(old, &value))
        {
            return Some(value);
        }
        self.insert_below(0, hash, key, value)
    }

    /// Unbinds `key`, and returns the value that it had.
    #[inline]
    pub fn remove(&mut self, key: &Value) -> Option<Value> {
        self.remove_below(0, key.hash_code(), key)
    }

    /// The entry that [`Map::iter`] gives at `index`.
    pub fn nth(&self, mut index: usize) -> Option<(&Value, &Value)> {
        let mut map = self;
        while let Some(slots) = map.branch() {
            map = slots[1..].iter().map(Value::as_map).find(|child| {
                let rest = index.checked_sub(child.len());
                index = rest.unwrap_or(index);
                rest.is_none()
            })?;
        }
        map.leaf().get(index).map(|[key, value]| (key, value))
    }

    pub fn iter(&self) -> Entries<'_> {
        let mut entries = Entries { leaf: [].iter(), branches: SmallVec::new() };
        entries.enter(self);
        entries
    }

    pub fn keys(&self) -> impl Iterator<Item = &Value> {
        self.iter().map(|(key, _)| key)
    }

    /// Visits each key that the two maps do not bind to the very same object, with its value in each. What they
    /// share is skipped, so comparing two versions of a map costs as much as what changed.
    pub fn for_each_unshared<'m>(
        &'m self,
        other: &'m Map,
        visit: &mut impl FnMut(&'m Value, Option<&'m Value>, Option<&'m Value>),
    ) {
        self.unshared_below(other, 0, visit);
    }

    fn unshared_below<'m>(
        &'m self,
        other: &'m Map,
        depth: u32,
        visit: &mut impl FnMut(&'m Value, Option<&'m Value>, Option<&'m Value>),
    ) {
        if self.0.raw() == other.0.raw() {
            return;
        }
        if let Some((these, those)) = self.branch().zip(other.branch()) {
            for (this, that) in these[1..].iter().zip(&those[1..]) {
                this.as_map().unshared_below(that.as_map(), depth + 1, visit);
            }
            return;
        }
        for (key, this) in self.iter() {
            let that = other.get_below(depth, key);
            if that.is_none_or(|that| that.raw() != this.raw()) {
                visit(key, Some(this), that);
            }
        }
        for (key, that) in other.iter().filter(|(key, _)| self.get_below(depth, key).is_none()) {
            visit(key, None, Some(that));
        }
    }

    #[inline]
    fn branch(&self) -> Option<&[Value; 1 + WAYS]> {
        if self.0.kind()? == Kind::MapBranch { self.0.slots().first_chunk() } else { None }
    }

    #[inline]
    fn leaf(&self) -> &[[Value; 2]] {
        if self.0.kind() == Some(Kind::MapLeaf) { self.0.slots().as_chunks().0 } else { &[] }
    }

    /// This is a leaf.
    #[inline]
    fn tags(&self) -> Option<Tags> {
        self.0.slots().as_chunks::<2>().1.first().map(Tags::read)
    }

    /// Brings the tags of a leaf up to date, after one entry has come or gone. `edit` does the same to its old ones.
    #[inline]
    fn retag(&mut self, depth: u32, edit: impl FnOnce(Tags) -> Tags) {
        let (leaf, old) = (self.leaf(), self.tags());
        let end = 2 * leaf.len();
        match old {
            Some(old) if Tags::suit(leaf) => self.0.slots_mut()[end] = edit(old).slot(),
            Some(_) => self.0.splice_slots(end, 1, []),
            None => {
                if let Some(tags) = tags_for(depth, leaf, |index| leaf[index][0].hash_code()) {
                    self.0.splice_slots(end, 0, [tags.slot()]);
                }
            }
        }
    }

    fn insert_below(&mut self, depth: u32, hash: u64, key: Value, value: Value) -> Option<Value> {
        if self.branch().is_some() {
            let size = self.len();
            let slots = self.0.slots_mut();
            let old = slots[slot_for(hash, depth)].as_map_mut().insert_below(depth + 1, hash, key, value);
            if old.is_none() {
                slots[0] = Value::small_int(size as i64 + 1);
            }
            return old;
        }
        if let Some(index) = self.position(depth, hash, &key) {
            return Some(self.rebind(index, value));
        }
        self.add_to_leaf(depth, hash, [key, value]);
        None
    }

    fn add_to_leaf(&mut self, depth: u32, hash: u64, mut entry: [Value; 2]) {
        let (head, leaf) = (self.0.head(), self.leaf());
        if leaf.is_empty() {
            *self = Map::spread(head, depth, &[hash], slice::from_mut(&mut entry));
            return;
        }
        let (tags, tag) = (self.tags(), tag_for(hash, depth));
        let precedes =
            |other: &Value| other.hash_code().cmp(&hash).then_with(|| other.order(&entry[0])).is_lt();
        let index = match tags {
            Some(tags) => (0..leaf.len())
                .take_while(|&at| tags.get(at) < tag || (tags.get(at) == tag && precedes(&leaf[at][0])))
                .count(),
            None => leaf.partition_point(|[other, _]| precedes(other)),
        };
        self.0.splice_slots(2 * index, 0, entry);
        if self.len() > LEAF_ENTRIES && depth < DIGITS {
            let entries = self.0.slots_mut().as_chunks_mut::<2>().0;
            let hashes: SmallVec<[u64; 1 + LEAF_ENTRIES]> =
                entries.iter().map(|[key, _]| key.hash_code()).collect();
            *self = Map::spread(head, depth, &hashes, entries);
        } else {
            self.retag(depth, |tags| tags.with(index, tag));
        }
    }

    /// A leaf that takes `entries`, which are in order.
    fn from_entries(head: SymbolId, tags: Option<Tags>, entries: &mut [[Value; 2]]) -> Map {
        match entries.as_flattened_mut() {
            [] => Map::new(head),
            words => {
                let length = words.len() + usize::from(tags.is_some());
                let last = || tags.map(Tags::slot).unwrap_or_default();
                Map(Value::with_slots(head, Kind::MapLeaf, length, |index| {
                    words.get_mut(index).map_or_else(last, mem::take)
                }))
            }
        }
    }

    /// The subtree at `depth` that takes `entries`, which are in order and have these hashes.
    fn spread(head: SymbolId, depth: u32, hashes: &[u64], entries: &mut [[Value; 2]]) -> Map {
        if entries.len() <= LEAF_ENTRIES || depth == DIGITS {
            return Map::from_entries(head, tags_for(depth, entries, |index| hashes[index]), entries);
        }
        let mut end = 0;
        Map(Value::with_slots(head, Kind::MapBranch, 1 + WAYS, |slot| {
            if slot == 0 {
                return Value::from(entries.len());
            }
            let start = end;
            end += hashes[start..].iter().take_while(|hash| slot_for(**hash, depth) == slot).count();
            Map::spread(head, depth + 1, &hashes[start..end], &mut entries[start..end]).0
        }))
    }

    fn remove_below(&mut self, depth: u32, hash: u64, key: &Value) -> Option<Value> {
        let (head, size) = (self.0.head(), self.len());
        if self.branch().is_some() {
            let slots = self.0.slots_mut();
            let old = slots[slot_for(hash, depth)].as_map_mut().remove_below(depth + 1, hash, key)?;
            slots[0] = Value::small_int(size as i64 - 1);
            if size - 1 == LEAF_ENTRIES {
                let mut entries: SmallVec<[[Value; 2]; LEAF_ENTRIES]> =
                    self.iter().map(|(key, value)| [key.clone(), value.clone()]).collect();
                let tags = tags_for(depth, &entries, |index| entries[index][0].hash_code());
                *self = Map::from_entries(head, tags, &mut entries);
            }
            return Some(old);
        }
        let index = self.position(depth, hash, key)?;
        let old = self.leaf()[index][1].clone();
        match size {
            1 => *self = Map::new(head),
            _ => {
                self.0.splice_slots(2 * index, 2, []);
                self.retag(depth, |tags| tags.without(index));
            }
        }
        Some(old)
    }
}

/// The keys and values of a map, in an order that depends only on the keys.
pub struct Entries<'m> {
    leaf: slice::Iter<'m, [Value; 2]>,
    /// The children still to visit, of each branch above the leaf.
    branches: SmallVec<[slice::Iter<'m, Value>; 6]>,
}

impl<'m> Entries<'m> {
    fn enter(&mut self, map: &'m Map) {
        match map.branch() {
            Some(slots) => self.branches.push(slots[1..].iter()),
            None => self.leaf = map.leaf().iter(),
        }
    }
}

impl<'m> Iterator for Entries<'m> {
    type Item = (&'m Value, &'m Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some([key, value]) = self.leaf.next() {
                return Some((key, value));
            }
            match self.branches.last_mut()?.next() {
                Some(child) => self.enter(child.as_map()),
                None => drop(self.branches.pop()),
            }
        }
    }
}

impl Extend<(Value, Value)> for Map {
    fn extend<I: IntoIterator<Item = (Value, Value)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl Set {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.as_map().len()
    }

    #[inline]
    pub fn contains(&self, element: &Value) -> bool {
        self.0.as_map().contains(element)
    }

    /// Adds `element`, and says whether it is new.
    #[inline]
    pub fn insert(&mut self, element: Value) -> bool {
        self.0.as_map_mut().insert(element, Value::default()).is_none()
    }

    /// Takes `element` out, and says whether it was there.
    #[inline]
    pub fn remove(&mut self, element: &Value) -> bool {
        self.0.as_map_mut().remove(element).is_some()
    }

    /// The element that [`Set::iter`] gives at `index`.
    pub fn nth(&self, index: usize) -> Option<&Value> {
        self.0.as_map().nth(index).map(|(element, _)| element)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Value> {
        self.0.as_map().keys()
    }
}

impl Extend<Value> for Set {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, elements: I) {
        for element in elements {
            self.insert(element);
        }
    }
}
