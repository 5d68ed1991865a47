//! Inlines the lookup and the update of a small map under a key that is just a word: an environment.

use kcore::value::layout::{Kind, LENGTH_SHIFT, SHAPE_OFFSET};
use kite_runtime::Routine;

use super::builder::{Block, Int, Odds};
use super::memory::field;
use super::{Emitter, WORD};

impl<'c> Emitter<'c, '_> {
    pub fn collection_routine(&self, routine: Routine, arguments: &[Int<'c>]) -> Int<'c> {
        if self.saves_room() || !matches!(routine, Routine::Lookup | Routine::Update) {
            return self.routine(routine, arguments);
        }
        let (b, general, map) = (&self.b, self.b.block(), arguments[0]);
        let fast = if let [_, key, value] = *arguments {
            b.require(self.is_counted(map), general, Odds::Unknown);
            b.require(b.eq(self.count(self.object(map)), 1), general, Odds::Unknown);
            let entry = self.scan(map, key, general);
            let old = b.load(entry, WORD);
            b.store(entry, WORD, value);
            self.release(old);
            map
        } else {
            b.require(self.is_pointer(map), general, Odds::Likely);
            b.load(self.scan(map, arguments[1], general), WORD)
        };
        let fast = (b.here(), fast);
        b.enter(general);
        b.join(&[fast, (general, self.routine(routine, arguments))])
    }

    /// The address of the entry with the very word `key`, which is no pointer, in a map that is one leaf.
    fn scan(&self, map: Int<'c>, key: Int<'c>, general: Block<'c>) -> Int<'c> {
        let (b, object) = (&self.b, self.object(map));
        let shape = b.resize(b.load_bits(32, object, SHAPE_OFFSET as isize), 64, false);
        b.require(b.eq(b.and(shape, (1 << LENGTH_SHIFT) - 1), Kind::MapLeaf as u64), general, Odds::Likely);
        b.require(b.not(self.is_pointer(key)), general, Odds::Likely);
        let first = b.add(object, field(0) as u64);
        let end = b.add(first, b.mul(b.lshr(shape, u64::from(LENGTH_SHIFT)), WORD as u64));
        let (before, head, found) = (b.here(), b.block(), b.block());
        b.jump(head);
        b.enter(head);
        let phi = b.phi(first.get_type());
        let entry = phi.as_basic_value().into_int_value();
        b.require(b.ne(b.load(entry, 0), key), found, Odds::Unknown);
        let next = b.add(entry, 2 * WORD as u64);
        phi.add_incoming(&[(&first, before), (&next, b.here())]);
        b.branch(b.ult(next, end), head, general, Odds::Likely);
        b.enter(found);
        entry
    }
}
