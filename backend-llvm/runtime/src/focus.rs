//! Which entry of a collection of threads has the focus.
//!
//! It stays on one entry until that is stuck or has had its share of steps, and then goes round the others.
//! The choice depends only on the steps taken, so a run is repeatable whichever code runs it.

use kcore::Value;
use kcore::value::Map;

use crate::store::Store;
use crate::{Focus, Layout};

/// The steps after which a thread that could go on makes way, so that one that spins cannot starve the rest.
const SHARE: u32 = 10_000;

#[derive(Default)]
pub(crate) struct Schedule {
    /// The position of the entry that last took the focus over.
    cursor: usize,
    /// The key of the entry that last had the focus.
    focused: Option<Value>,
    /// How often the focus has moved since the last step.
    rotations: usize,
    /// The steps of this share.
    steps: u32,
}

impl Store {
    pub fn others(&self, focus: &Focus) -> &Map {
        // SAFETY: a slot for a collection holds a value.
        unsafe { Value::borrow_raw(&*self.word(focus.others.offset)) }.as_map()
    }

    pub fn take_map(&mut self, layout: &Layout, focus: &Focus) -> Map {
        let mut map = Map::from(self.take_slot(focus.others));
        if self.take_slot(focus.present).as_bool() == Some(true) {
            let entry = self.take(layout, &focus.entry);
            let key = if focus.is_set {
                Some(&entry)
            } else {
                entry.fields().first().and_then(|cell| cell.fields().first())
            };
            self.schedule.focused = key.cloned();
            map.extend(
                self.schedule
                    .focused
                    .clone()
                    .map(|key| (key, if focus.is_set { Value::default() } else { entry })),
            );
        }
        map
    }

    /// The focus stays on the entry that had it, if that is still there.
    pub fn put_map(&mut self, layout: &Layout, focus: &Focus, mut map: Map) {
        let at_cursor = || Some(map.nth(self.schedule.cursor.checked_rem(map.len())?)?.0.clone());
        let key = self.schedule.focused.take().filter(|key| map.contains(key)).or_else(at_cursor);
        let entry = key.and_then(|key| map.remove(&key).map(|value| if focus.is_set { key } else { value }));
        self.put_slot(focus.present, entry.is_some().into());
        self.put_slot(focus.others, map.into());
        if let Some(entry) = entry {
            self.put(layout, &focus.entry, entry);
        }
    }

    pub fn refocus(&mut self, layout: &Layout, map: Value) {
        if let Some(focus) = layout.focus() {
            self.take_map(layout, focus);
            self.put_map(layout, focus, map.into());
        }
    }

    /// Follows each counted step.
    pub fn schedule(&mut self, layout: &Layout) {
        self.schedule.rotations = 0;
        let Some(focus) = layout.focus().filter(|focus| !self.others(focus).is_empty()) else { return };
        self.schedule.steps = (self.schedule.steps + 1) % SHARE;
        if self.schedule.steps == 0 {
            let map = self.take_map(layout, focus);
            self.move_on(layout, focus, map);
        } else if focus.is_set {
            // The step may have made the focus equal to another entry.
            let (entry, mut others) =
                (self.take(layout, &focus.entry), Map::from(self.take_slot(focus.others)));
            if others.contains(&entry) {
                others.remove(&entry);
            }
            self.put_slot(focus.others, others.into());
            self.put(layout, &focus.entry, entry);
        }
    }

    /// Moves the focus to the next entry, unless every entry has had it since the last step.
    pub fn rotate(&mut self, layout: &Layout) -> bool {
        let Some(focus) = layout.focus() else { return false };
        let moves = self.schedule.rotations <= self.others(focus).len();
        self.schedule.rotations = if moves { self.schedule.rotations + 1 } else { 0 };
        if moves {
            let map = self.take_map(layout, focus);
            self.move_on(layout, focus, map);
        }
        moves
    }

    fn move_on(&mut self, layout: &Layout, focus: &Focus, map: Map) {
        (self.schedule.cursor, self.schedule.focused) = ((self.schedule.cursor + 1) % map.len(), None);
        self.put_map(layout, focus, map);
    }
}
