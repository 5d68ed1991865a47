//! Which entry of a collection of threads has the focus.
//!
//! It stays on one entry until that is stuck or has had its share of steps, and then goes round the others.
//! The choice depends only on the steps taken, so a run is repeatable whichever code runs it.

use kcore::value::Map;
use kcore::value::layout::TAG_IMMORTAL;
use kcore::{SymbolId, Value};

use crate::store::Store;
use crate::{Focus, Layout, Place, Register, Representation};

/// The steps after which a thread that could go on makes way, so that one that spins cannot starve the rest.
const SHARE: u64 = 10_000;

/// All that decides, besides the configuration, which entry steps next.
#[derive(Clone)]
pub struct Schedule {
    /// The key that the entry with the focus had when it was last in its collection.
    focused: Option<Value>,
    /// Where the last round of the entries ended, and the next starts.
    cursor: usize,
    priorities: Vec<Priority>,
    search: Option<Search>,
    /// In a map, the entry that could go on when each was last stuck. Threads tend to hand over in the same
    /// order each time, so trying that one first saves going round all that are waiting.
    heirs: Map,
    /// The steps taken of this share, and its size, which doubles whenever no other entry could use a turn.
    share: (u64, u64),
    /// The entry that has just had to make way.
    preempted: Option<Value>,
    marks: Marks,
}

/// What tells the focus from the other entries of a set at a glance, as a thread's number does.
#[derive(Clone, Default)]
struct Marks {
    /// Slots of the focus by their offsets, each with an immediate that none of `others` has there.
    slots: Vec<(usize, u64)>,
    others: Value,
    /// The steps that they have not settled, since they were found.
    misses: usize,
}

/// What is known of the rules of one priority. An entry that failed them all without a look outside itself
/// will go on failing them until it changes.
#[derive(Clone)]
struct Priority {
    id: usize,
    /// Has the keys of the other entries that might match. `None` stands for all of them.
    candidates: Option<Map>,
    excludes_focus: bool,
}

/// A round of the candidates for one priority.
#[derive(Clone)]
struct Search {
    candidates: Map,
    tried: usize,
    /// The entry that was stuck.
    origin: Value,
}

impl Default for Schedule {
    fn default() -> Self {
        Schedule {
            focused: None,
            cursor: 0,
            priorities: Vec::new(),
            search: None,
            heirs: Map::new(SymbolId::MAP),
            share: (0, SHARE),
            preempted: None,
            marks: Marks::default(),
        }
    }
}

impl Schedule {
    /// Any entry may have changed.
    pub(crate) fn forget(&mut self) {
        self.priorities.clear();
    }

    fn priority(&mut self, id: usize) -> &mut Priority {
        let index = self.priorities.iter().position(|priority| priority.id == id).unwrap_or_else(|| {
            self.priorities.push(Priority { id, candidates: None, excludes_focus: false });
            self.priorities.len() - 1
        });
        &mut self.priorities[index]
    }
}

fn key_at(cursor: usize, map: &Map) -> Option<Value> {
    Some(map.nth(cursor.checked_rem(map.len())?)?.0.clone())
}

fn next_key(cursor: &mut usize, map: &Map) -> Option<Value> {
    *cursor = (*cursor + 1).checked_rem(map.len())?;
    key_at(*cursor, map)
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
        *focused = focused.take().or_else(|| key_at(*cursor, &map));
        let entry = focused
            .clone()
            .and_then(|key| map.remove(&key).map(|value| if focus.is_set { key } else { value }));
        self.put_slot(focus.present, entry.is_some().into());
        self.put_slot(focus.others, map.into());
        if let Some(entry) = entry {
            self.put(layout, &focus.entry, entry);
        }
    }

    /// Replaces the whole collection.
    pub fn refocus(&mut self, layout: &Layout, map: Value) {
        if let Some(focus) = layout.focus() {
            self.schedule.forget();
            self.take_map(layout, focus);
            self.put_map(layout, focus, map.into());
        }
    }

    /// Gives the focus to the entry that `choose` picks, given the key of the one that has it, and returns that key.
    fn hand_over(
        &mut self,
        layout: &Layout,
        focus: &Focus,
        choose: impl FnOnce(&mut Schedule, &Value) -> Option<Value>,
    ) -> Value {
        let (map, schedule) = (self.take_map(layout, focus), &mut self.schedule);
        let old = schedule.focused.take().unwrap_or_default();
        let new = choose(schedule, &old).unwrap_or_else(|| old.clone());
        for Priority { candidates, excludes_focus, .. } in &mut schedule.priorities {
            if let Some(candidates) = candidates {
                candidates.extend((!*excludes_focus).then(|| (old.clone(), Value::default())));
                *excludes_focus = candidates.remove(&new).is_none();
            }
        }
        schedule.focused = Some(new);
        self.put_map(layout, focus, map);
        old
    }

    /// Follows each counted step.
    pub fn schedule(&mut self, layout: &Layout) {
        *self.register(Register::LookedOutside) = 0;
        let (Some(focus), schedule) = (layout.focus(), &mut self.schedule) else { return };
        schedule.priorities.iter_mut().for_each(|priority| priority.excludes_focus = false);
        if let Some(search) = schedule.search.take().filter(|_| !focus.is_set) {
            schedule.heirs.extend(schedule.focused.clone().map(|heir| (search.origin, heir)));
        }
        if let Some(preempted) = schedule.preempted.take() {
            schedule.share.1 =
                if schedule.focused == Some(preempted) { schedule.share.1.saturating_mul(2) } else { SHARE };
        }
        if self.others(focus).is_empty() {
            return;
        }
        if focus.is_set && !self.is_marked(focus) {
            self.deduplicate(layout, focus);
        }
        let (steps, share) = &mut self.schedule.share;
        *steps = (*steps + 1) % *share;
        if *steps == 0 {
            let others = self.others(focus).clone();
            self.schedule.preempted =
                Some(self.hand_over(layout, focus, |schedule, _| next_key(&mut schedule.cursor, &others)));
        }
    }

    /// Whether the focus plainly differs from every other entry. Looking for marks costs as much as the steps before it.
    fn is_marked(&mut self, focus: &Focus) -> bool {
        // SAFETY: each offset is that of a slot.
        let holds = |&(offset, word): &(usize, u64)| unsafe { *self.word(offset) } == word;
        let Marks { slots, others, misses } = &self.schedule.marks;
        if holds(&(focus.others.offset, others.raw())) && slots.iter().any(holds) {
            return true;
        }
        let others = self.others(focus);
        if *misses < others.len() {
            self.schedule.marks.misses += 1;
        } else {
            let slots = self.marks(&focus.entry, &others.keys().collect::<Vec<_>>());
            self.schedule.marks = Marks { slots, others: others.clone().into(), misses: 0 };
        }
        false
    }

    /// `others` are what the other entries have in this place.
    fn marks(&self, place: &Place, others: &[&Value]) -> Vec<(usize, u64)> {
        match place {
            Place::Slot(slot) if slot.representation == Representation::Value => {
                // SAFETY: a slot is in the state.
                let word = unsafe { *self.word(slot.offset) };
                let is_immediate = word & TAG_IMMORTAL != TAG_IMMORTAL;
                let is_mark = is_immediate && others.iter().all(|other| other.raw() != word);
                Vec::from_iter(is_mark.then_some((slot.offset, word)))
            }
            Place::Cell { arguments, .. } => {
                let fields =
                    |index: usize| others.iter().map(|other| &other.fields()[index]).collect::<Vec<_>>();
                arguments
                    .iter()
                    .enumerate()
                    .flat_map(|(index, place)| self.marks(place, &fields(index)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Removes from a set the entry that the focus has become equal to, if there is one.
    fn deduplicate(&mut self, layout: &Layout, focus: &Focus) {
        let (entry, mut others) = (self.take(layout, &focus.entry), Map::from(self.take_slot(focus.others)));
        if others.contains(&entry) {
            others.remove(&entry);
            self.schedule.forget();
        }
        self.put_slot(focus.others, others.into());
        self.put(layout, &focus.entry, entry);
    }

    /// No rule of this priority applies to the focus. Moves it to another entry that they might apply to, if
    /// one is left; otherwise it goes back to where it was.
    pub fn rotate(&mut self, layout: &Layout, priority: usize) -> bool {
        let Some(focus) = layout.focus() else { return false };
        self.schedule.priority(priority).excludes_focus =
            std::mem::take(self.register(Register::LookedOutside)) == 0;
        let Some(mut search) = self.schedule.search.take() else {
            let known = self.schedule.priority(priority).candidates.take();
            let candidates = known.unwrap_or_else(|| self.others(focus).clone());
            self.schedule.priority(priority).candidates = Some(candidates.clone());
            if candidates.is_empty() {
                return false;
            }
            let origin = self.hand_over(layout, focus, |schedule, stuck| {
                let heir = schedule.heirs.get(stuck).filter(|heir| candidates.contains(heir)).cloned();
                heir.or_else(|| key_at(schedule.cursor, &candidates))
            });
            self.schedule.search = Some(Search { candidates, tried: 0, origin });
            return true;
        };
        // The first try may have been the heir, so a whole round follows it.
        if search.tried == search.candidates.len() {
            self.hand_over(layout, focus, |_, _| Some(search.origin));
            return false;
        }
        search.tried += 1;
        self.hand_over(layout, focus, |schedule, _| next_key(&mut schedule.cursor, &search.candidates));
        self.schedule.search = Some(search);
        true
    }
}
