//! The known entries of a map or set, and the known items of a list. Both are persistent, and keep their
//! hash up to date, so that a change to a large one costs little.

use std::cell::Cell;
use std::num::Wrapping;
use std::ops::Bound;

use kcore::{SortId, SymbolId, Value};

use super::node::{Body, Header, mix};
use super::{Flags, Operator, Term};

/// The base of the polynomial that hashes a list, and its inverse modulo 2^64.
const BASE: Wrapping<u64> = Wrapping(0x9e37_79b9_7f4a_7c15);
const INVERSE: Wrapping<u64> = Wrapping(0xf1de_83e1_9937_733d);
const _: () = assert!(BASE.0.wrapping_mul(INVERSE.0) == 1);

thread_local! {
    static SLOTS: Cell<usize> = const { Cell::new(0) };
}

/// How many entries and items this thread stores. Those that collections share count once.
pub(super) fn live_slots() -> usize {
    SLOTS.get()
}

/// A stored value or item, which counts towards [`live_slots`].
#[derive(PartialEq)]
struct Slot(Term);

impl Slot {
    fn new(term: &Term) -> Slot {
        SLOTS.set(SLOTS.get() + 1);
        Slot(term.clone())
    }
}

impl Clone for Slot {
    fn clone(&self) -> Slot {
        Slot::new(&self.0)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        SLOTS.set(SLOTS.get() - 1);
    }
}

/// The total size of the members, and how many have each flag.
#[derive(Clone, Copy, Default, PartialEq)]
struct Census {
    size: i64,
    flags: [i64; Flags::COUNT],
}

impl Census {
    fn count(&mut self, member: &Term, times: i64) {
        self.size += times * i64::from(member.size());
        for (bit, count) in self.flags.iter_mut().enumerate() {
            *count += times * i64::from(member.flags().0 >> bit & 1);
        }
    }

    fn header(&self, operator: Operator, sort: SortId, hash: Wrapping<u64>) -> Header {
        let flags = self.flags.iter().rfold(0, |flags, count| flags << 1 | u8::from(*count > 0));
        let size = u32::try_from(self.size + 1).unwrap_or(u32::MAX);
        Header { operator, sort, hash: mix(mix(hash.0, sort.0.into()), 0), size, flags: Flags(flags) }
    }
}

/// Ground keys come first, in the order that a [`Value`] keeps them in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Ground(u64, Term),
    /// Below every symbolic key. It is never stored.
    Boundary,
    Symbolic(Term),
}

impl Key {
    fn new(term: &Term) -> Key {
        let rank = term.as_literal().map(Value::hash_code).or_else(|| Some(term.to_value()?.hash_code()));
        rank.map_or_else(|| Key::Symbolic(term.clone()), |rank| Key::Ground(rank, term.clone()))
    }

    fn term(&self) -> Option<&Term> {
        match self {
            Key::Ground(_, term) | Key::Symbolic(term) => Some(term),
            Key::Boundary => None,
        }
    }
}

/// Keys with their values, looked up by identity. The keys of a map have different values wherever the map
/// is defined. The elements of a set may turn out equal, and each has the value 0.
#[derive(Clone, Default, PartialEq)]
pub struct Entries {
    hash: Wrapping<u64>,
    census: Census,
    map: im::OrdMap<Key, Slot>,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.map.len()
    }

    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    pub fn get(&self, key: &Term) -> Option<&Term> {
        self.map.get(&Key::new(key)).map(|value| &value.0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Term, &Term)> {
        self.map.iter().filter_map(|(key, value)| Some((key.term()?, &value.0)))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Term> {
        self.iter().map(|(key, _)| key)
    }

    pub fn has_symbolic_key(&self) -> bool {
        matches!(self.map.get_max(), Some((Key::Symbolic(_), _)))
    }

    /// The entries whose keys are not `key` itself, and yet may have its value.
    pub(crate) fn rivals<'e>(&'e self, key: &'e Term) -> impl Iterator<Item = (&'e Term, &'e Term)> {
        let from = if key.is_ground() { Bound::Included(Key::Boundary) } else { Bound::Unbounded };
        let rivals =
            (!key.is_ground() || self.has_symbolic_key()).then(|| self.map.range((from, Bound::Unbounded)));
        rivals
            .into_iter()
            .flatten()
            .filter_map(move |(other, value)| Some((other.term().filter(|other| *other != key)?, &value.0)))
    }

    pub(crate) fn insert(&mut self, key: &Term, value: &Term) {
        if let Some(old) = self.map.insert(Key::new(key), Slot::new(value)) {
            self.count(key, &old.0, -1);
        }
        self.count(key, value, 1);
    }

    pub(crate) fn remove(&mut self, key: &Term) {
        if let Some(old) = self.map.remove(&Key::new(key)) {
            self.count(key, &old.0, -1);
        }
    }

    fn count(&mut self, key: &Term, value: &Term, times: i64) {
        self.hash += mix(mix(key.hash_code(), value.hash_code()), 0).wrapping_mul(times as u64);
        self.census.count(key, times);
        self.census.count(value, times);
    }

    pub(crate) fn into_term(self, head: SymbolId, sort: SortId) -> Term {
        Term::intern(
            self.census.header(Operator::Entries(head), sort, self.hash),
            Body::Entries(Box::new(self)),
        )
    }
}

impl<'t> FromIterator<(&'t Term, &'t Term)> for Entries {
    fn from_iter<Pairs: IntoIterator<Item = (&'t Term, &'t Term)>>(pairs: Pairs) -> Entries {
        let mut entries = Entries::default();
        pairs.into_iter().for_each(|(key, value)| entries.insert(key, value));
        entries
    }
}

/// The items of a list.
#[derive(Clone, Default, PartialEq)]
pub struct Items {
    /// The sum of each item's hash times `BASE` to the power of its index.
    hash: Wrapping<u64>,
    census: Census,
    vector: im::Vector<Slot>,
}

fn power(base: Wrapping<u64>, exponent: usize) -> Wrapping<u64> {
    Wrapping(base.0.wrapping_pow(exponent as u32))
}

impl Items {
    pub fn len(&self) -> usize {
        self.vector.len()
    }

    pub fn is_empty(&self) -> bool {
        self.vector.is_empty()
    }

    pub fn get(&self, index: usize) -> Option<&Term> {
        self.vector.get(index).map(|item| &item.0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Term> + ExactSizeIterator {
        self.vector.iter().map(|item| &item.0)
    }

    fn count(&mut self, index: usize, item: &Term, times: i64) {
        self.hash += power(BASE, index) * Wrapping(item.hash_code().wrapping_mul(times as u64));
        self.census.count(item, times);
    }

    fn push_back(&mut self, item: &Term) {
        self.count(self.len(), item, 1);
        self.vector.push_back(Slot::new(item));
    }

    fn push_front(&mut self, item: &Term) {
        self.hash *= BASE;
        self.count(0, item, 1);
        self.vector.push_front(Slot::new(item));
    }

    /// It takes as long as the shorter of the two is.
    pub(crate) fn joined(&self, back: &Items) -> Items {
        let mut joined = if self.len() < back.len() { back } else { self }.clone();
        if self.len() < back.len() {
            self.iter().rev().for_each(|item| joined.push_front(item));
        } else {
            back.iter().for_each(|item| joined.push_back(item));
        }
        joined
    }

    /// The items from `start` up to `end`, which are in range.
    pub(crate) fn slice(&self, start: usize, end: usize) -> Items {
        if 2 * (end - start) < self.len() {
            return (start..end).filter_map(|index| self.get(index)).cloned().collect();
        }
        let mut slice = self.clone();
        for index in (end..self.len()).rev() {
            slice.vector.pop_back().inspect(|item| slice.count(index, &item.0, -1));
        }
        for _ in 0..start {
            slice.vector.pop_front().inspect(|item| slice.count(0, &item.0, -1));
            slice.hash *= INVERSE;
        }
        slice
    }

    /// `index` is in range.
    pub(crate) fn set(&mut self, index: usize, item: &Term) {
        let old = self.vector.set(index, Slot::new(item));
        self.count(index, &old.0, -1);
        self.count(index, item, 1);
    }

    pub(crate) fn into_term(self, head: SymbolId, sort: SortId) -> Term {
        Term::intern(self.census.header(Operator::Items(head), sort, self.hash), Body::Items(Box::new(self)))
    }
}

impl FromIterator<Term> for Items {
    fn from_iter<Terms: IntoIterator<Item = Term>>(terms: Terms) -> Items {
        let mut items = Items::default();
        terms.into_iter().for_each(|item| items.push_back(&item));
        items
    }
}
