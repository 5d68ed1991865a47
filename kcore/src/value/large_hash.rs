//! Hashing a large value from the hashes of its parts, which each thread remembers. So a key that is much like an
//! earlier one costs only what is new in it, and a part that occurs many times is read once.
//!
//! An object has no room for its hash. The table owns a count of each object that it knows, which keeps that from
//! being changed or freed, and from time to time it lets go of those that nothing else owns.

use std::cell::RefCell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Value;
use super::hash::mix;
use super::layout::Kind;

/// An object is remembered if hashing it again would read this many words.
const WORTH_REMEMBERING: usize = 48;
/// The fewest words that are hashed between one sweep and the next.
const SWEEP_AFTER: usize = 1 << 14;

#[derive(Default)]
struct Remembered {
    /// By each object's word. A part comes before all that hold it.
    entries: IndexMap<u64, Entry, FxBuildHasher>,
    /// The words of all entries, and of those that the last sweep kept.
    words: usize,
    kept_words: usize,
}

struct Entry {
    value: Value,
    hash: u64,
    /// How many were read for it, outside other entries.
    words: usize,
}

enum Task<'v> {
    Enter(&'v Value),
    /// With the state of its parent's hash, and the words read before it.
    Leave(&'v Value, u64, usize),
}

thread_local! {
    static REMEMBERED: RefCell<Remembered> = RefCell::default();
}

#[cold]
pub(super) fn hash(value: &Value) -> u64 {
    REMEMBERED.with_borrow_mut(|remembered| {
        if remembered.words > SWEEP_AFTER + 2 * remembered.kept_words {
            remembered.sweep();
        }
        remembered.hash(value)
    })
}

/// Whether nothing owns a value but its one holder, once the table has let go of what it can.
#[cfg(test)]
pub(super) fn is_released(value: &Value) -> bool {
    REMEMBERED.with_borrow_mut(Remembered::sweep);
    value.is_unique()
}

impl Remembered {
    fn hash(&mut self, root: &Value) -> u64 {
        let (mut tasks, mut state, mut read) = (vec![Task::Enter(root)], 0, 0);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(value) if let Some(hash) = self.known(value) => state = mix(state, hash),
                Task::Enter(value) => {
                    tasks.push(Task::Leave(value, state, read));
                    (state, read) = (mix(0, value.head().0.into()), read + value.own_words());
                    let start = tasks.len();
                    match value.kind() {
                        Some(Kind::FlatList | Kind::LongList) => {
                            tasks.extend(value.as_list().iter().map(Task::Enter))
                        }
                        Some(kind) if kind > Kind::LongList => state = value.hash_data(state),
                        _ => tasks.extend(value.slots().iter().map(Task::Enter)),
                    }
                    tasks[start..].reverse();
                }
                Task::Leave(value, outer, before) => {
                    let (hash, words) = (mix(state, 1), read - before);
                    if words >= WORTH_REMEMBERING {
                        self.entries.insert(value.raw(), Entry { value: value.clone(), hash, words });
                        (self.words, read) = (self.words + words, before);
                    }
                    state = mix(outer, hash);
                }
            }
        }
        state
    }

    fn known(&self, value: &Value) -> Option<u64> {
        if !value.is_pointer() {
            return Some(value.hash_code());
        }
        (!value.is_unique()).then(|| self.entries.get(&value.raw()).map(|entry| entry.hash))?
    }

    /// Letting go of an object may leave its parts with no other owner, so they come after it.
    fn sweep(&mut self) {
        let entries = std::mem::take(&mut self.entries).into_iter().rev();
        self.entries = entries.filter(|(_, entry)| !entry.value.is_unique()).collect();
        self.entries.reverse();
        self.words = self.entries.values().map(|entry| entry.words).sum();
        self.kept_words = self.words;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SymbolId;
    use crate::value::List;

    fn chain(end: Value, length: usize) -> Value {
        (0..length).fold(end, |rest, item| Value::node(SymbolId::THEN, [item.into(), rest]))
    }

    #[test]
    fn a_hash_depends_on_all_of_the_content_and_on_nothing_else() {
        let tail = chain(1.into(), 500);
        tail.hash_code();
        let (partly_known, new) = (chain(tail, 100), chain(chain(1.into(), 500), 100));
        let hash = partly_known.hash_code();
        assert_eq!((new.hash_code(), new.clone().freeze().hash_code()), (hash, hash));
        assert_ne!(chain(chain(2.into(), 500), 100).hash_code(), hash);
    }

    #[test]
    fn a_value_that_is_changed_gets_a_new_hash() {
        let list = |length: usize| List::from_items(SymbolId::LIST, (0..length).map(Value::from));
        let mut changed = Value::from(list(300));
        let before = changed.hash_code();
        changed.as_list_mut().push_back(300.into());
        assert_ne!(changed.hash_code(), before);
        assert_eq!(changed.hash_code(), Value::from(list(301)).hash_code());
    }

    #[test]
    fn what_nothing_else_owns_is_freed() {
        let witness = Value::string("held by a key that is dropped");
        chain(witness.clone(), 1000).hash_code();
        assert!(!witness.is_unique());
        for _ in 0..SWEEP_AFTER / 1000 {
            chain(0.into(), 1000).hash_code();
        }
        assert!(witness.is_unique());
    }
}
