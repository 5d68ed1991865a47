//! Which entry of a collection of threads has the focus.
//!
//! It stays on one entry until that is stuck or has had its share of steps, and then goes round the others.
//! The choice depends only on the steps taken, so a run is repeatable whichever code runs it.

use kcore::value::Map;
use kcore::{SymbolId, Value};

use crate::store::Store;
use crate::{Focus, Layout};

/// The steps after which a thread that could go on makes way, so that one that spins cannot starve the rest.
const SHARE: u32 = 10_000;

pub(crate) struct Schedule {
    /// The position of the entry that last took the focus over.
    cursor: usize,
    /// The key of the entry that last had the focus.
    focused: Option<Value>,
    /// How often the focus has moved since the last step.
    rotations: usize,
    /// The steps of this share.
    steps: u32,
    /// The key of the entry that was stuck when the focus began to move.
    stuck: Option<Value>,
    /// In a map, the entry that could go on when each was last stuck. Threads tend to hand over in the same
    /// order each time, so trying that one first saves going round all that are waiting.
    heirs: Map,
}

impl Default for Schedule {
    fn default() -> Self {
        Schedule {
            cursor: 0,
            focused: None,
            rotations: 0,
            steps: 0,
            stuck: None,
            heirs: Map::new(SymbolId::MAP),
        }
    }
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
            let (key, value) = match entry.fields().first().and_then(|cell| cell.fields().first()) {
                Some(key) if !focus.is_set => (key.clone(), entry),
                _ => (entry, Value::default()),
            };
            self.schedule.focused = Some(key.clone());
            map.insert(key, value);
        }
        map
    }

    /// The focus stays on the entry that had it, if that is still there.
    pub fn put_map(&mut self, layout: &Layout, focus: &Focus, mut map: Map) {
        let Schedule { cursor, focused, heirs, .. } = &mut self.schedule;
        if let Some(gone) = focused.take_if(|key| !map.contains(key)) {
            heirs.remove(&gone);
        }
        let key = focused.take().or_else(|| Some(map.nth(cursor.checked_rem(map.len())?)?.0.clone()));
        *focused = key.clone().filter(|_| !focus.is_set);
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
        let schedule = &mut self.schedule;
        schedule.rotations = 0;
        if let Some(stuck) = schedule.stuck.take() {
            schedule.heirs.extend(schedule.focused.clone().map(|heir| (stuck, heir)));
        }
        let Some(focus) = layout.focus().filter(|focus| !self.others(focus).is_empty()) else { return };
        self.schedule.steps = (self.schedule.steps + 1) % SHARE;
        if self.schedule.steps == 0 {
            let map = self.take_map(layout, focus);
            self.move_on(layout, focus, map);
        } else if focus.is_set {
            // The step may have made the focus equal to another entry.
            let entry = self.take(layout, &focus.entry);
            let mut others = Map::from(self.take_slot(focus.others));
            if others.contains(&entry) {
                others.remove(&entry);
            }
            self.put_slot(focus.others, others.into());
            self.put(layout, &focus.entry, entry);
        }
    }

    /// Moves the focus to another entry, unless every entry has had it since the last step.
    pub fn rotate(&mut self, layout: &Layout) -> bool {
        let Some(focus) = layout.focus() else { return false };
        // The first move may be to the heir, and a whole round follows it.
        if self.schedule.rotations > self.others(focus).len() + 1 {
            (self.schedule.rotations, self.schedule.stuck) = (0, None);
            return false;
        }
        let (map, schedule) = (self.take_map(layout, focus), &mut self.schedule);
        schedule.rotations += 1;
        if schedule.rotations == 1 && !focus.is_set {
            schedule.stuck = schedule.focused.take();
            schedule.focused = schedule.stuck.as_ref().and_then(|stuck| schedule.heirs.get(stuck)).cloned();
            self.put_map(layout, focus, map);
        } else {
            self.move_on(layout, focus, map);
        }
        true
    }

    fn move_on(&mut self, layout: &Layout, focus: &Focus, map: Map) {
        (self.schedule.cursor, self.schedule.focused) = ((self.schedule.cursor + 1) % map.len(), None);
        self.put_map(layout, focus, map);
    }
}
