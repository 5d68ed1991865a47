//! Values in one canonical encoding that all threads share. Each distinct object is stored once, as a record
//! that names the objects in it by number, so storing a value costs as much as what is new in it.
//!
//! ```
//! use std::sync::Arc;
//!
//! use kcore::Value;
//! use kcore::value::{Codec, Store};
//!
//! let store = Arc::new(Store::new([], usize::MAX));
//! let words = || Value::sequence([Value::string("one"), Value::from(2)]);
//! let key = Codec::new(store.clone()).encode(&words()).unwrap();
//! std::thread::spawn(move || assert_eq!(Codec::new(store).decode(key), words())).join().unwrap();
//! ```

use std::hash::BuildHasher;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use fixedbitset::FixedBitSet;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Id, SymbolId, id};

const SHARDS: usize = 64;
/// How many records a thread keeps copies of, and how long they can be.
const RECENT: usize = 1 << 13;
const SHORT: usize = 59;

id!(
    /// Two keys of one store are equal just when their values are. Keys are small, so they can index an array.
    pub Key
);

/// The store has reached its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

pub struct Store {
    shards: Vec<Padded>,
    pub(super) wrappers: FixedBitSet,
    bytes: AtomicUsize,
    limit: usize,
}

/// Keeps each lock on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Padded(Mutex<Shard>);

#[derive(Default)]
struct Shard {
    table: HashTable<u32>,
    records: Records,
}

#[derive(Default)]
struct Records {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

/// One thread's copies of the short records that it met last. Most that a search meets it has met lately, and
/// finding one here takes no lock and reads one cache line.
pub(super) struct Recent(Vec<Line>);

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line {
    key: Key,
    /// No record is empty.
    length: u8,
    bytes: [u8; SHORT],
}

impl Default for Recent {
    fn default() -> Recent {
        Recent(vec![Line { key: Key(0), length: 0, bytes: [0; SHORT] }; RECENT])
    }
}

impl Recent {
    /// `store` must always be the same one.
    #[inline]
    pub(super) fn intern(&mut self, store: &Store, record: &[u8]) -> Result<Key, Full> {
        let hash = FxBuildHasher.hash_one(record);
        let line = &mut self.0[hash as usize % RECENT];
        if line.bytes[..line.length.into()] == *record {
            return Ok(line.key);
        }
        let key = store.intern(record, hash)?;
        if let Some(copy) = line.bytes.get_mut(..record.len()) {
            copy.copy_from_slice(record);
            (line.key, line.length) = (key, record.len() as u8);
        }
        Ok(key)
    }
}

impl Store {
    /// It takes nothing new once it holds `limit` bytes. The constructors in `wrappers` have one argument and
    /// are seldom nested, as cells are, so they get no records of their own.
    pub fn new(wrappers: impl IntoIterator<Item = SymbolId>, limit: usize) -> Store {
        Store {
            shards: (0..SHARDS).map(|_| Padded::default()).collect(),
            wrappers: wrappers.into_iter().map(Id::index).collect(),
            bytes: AtomicUsize::new(0),
            limit,
        }
    }

    /// How much memory it takes.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    fn intern(&self, record: &[u8], hash: u64) -> Result<Key, Full> {
        // The table uses the lowest and the highest bits.
        let number = (hash >> 40) as usize % SHARDS;
        let key = |index: usize| u32::try_from(index * SHARDS + number).map(Key).map_err(|_| Full);
        let shard = &mut *self.shard(number);
        if let Some(&index) = shard.table.find(hash, |&index| shard.records.get(index) == record) {
            return key(index as usize);
        }
        let (before, Shard { table, records }) = (shard.bytes(), &mut *shard);
        let (index, end) = (records.ends.len(), records.bytes.len() + record.len());
        let (key, end) = (key(index)?, u32::try_from(end).map_err(|_| Full)?);
        if self.bytes() + record.len() > self.limit {
            return Err(Full);
        }
        append(&mut records.bytes, record);
        append(&mut records.ends, &[end]);
        table.insert_unique(hash, index as u32, |&index| FxBuildHasher.hash_one(records.get(index)));
        if shard.bytes() > before {
            self.bytes.fetch_add(shard.bytes() - before, Relaxed);
        }
        Ok(key)
    }

    /// Replaces the content of `record`.
    pub(super) fn read(&self, key: Key, record: &mut Vec<u8>) {
        record.clear();
        record.extend(self.shard(key.index() % SHARDS).records.get(key.0 / SHARDS as u32));
    }

    fn shard(&self, number: usize) -> MutexGuard<'_, Shard> {
        self.shards[number].0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Grows by a quarter at a time. All shards grow at about the same time, so doubling would waste much.
fn append<T: Copy>(vector: &mut Vec<T>, items: &[T]) {
    if vector.capacity() - vector.len() < items.len() {
        vector.reserve_exact(items.len() + vector.len() / 4);
    }
    vector.extend_from_slice(items);
}

impl Shard {
    fn bytes(&self) -> usize {
        let Records { bytes, ends } = &self.records;
        self.table.allocation_size() + bytes.capacity() + ends.capacity() * size_of::<u32>()
    }
}

impl Records {
    #[inline]
    fn get(&self, index: u32) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start as usize..self.ends[index as usize] as usize]
    }
}
