//! The heads that a path has passed, as a stack. Coming back to one forgets all that were met since, so the place
//! that is met twice is the head of the loop, and each run of an inner loop starts afresh.

use std::fmt;
use std::rc::Rc;

use kcore::RuleId;
use rustc_hash::FxBuildHasher;

use crate::proof::{Counts, SegmentId};
use crate::rewrite::State;

/// Heads beyond so many are not followed.
const MOST_HEADS: usize = 1 << 14;

#[derive(Clone, Default)]
pub struct Trail {
    pub(super) heads: im::Vector<Rc<Head>>,
    /// Where each place was last put. It may have been forgotten since.
    positions: im::GenericHashMap<u64, usize, FxBuildHasher, im::shared_ptr::DefaultSharedPtr>,
    /// How many steps the path had taken at the last head.
    pub(super) steps: u64,
}

#[derive(Clone)]
pub(super) struct Head {
    pub place: u64,
    /// The first few visits, from when the path began to split in the loop.
    pub visits: Vec<Rc<Visit>>,
    /// How many rounds it has made since the first of them.
    pub rounds: usize,
    /// The rule that the path took at its first split after the last visit, if that came before another head.
    pub taken: Option<RuleId>,
    /// The attempt at induction that starts here, by its depth.
    pub cut: Option<usize>,
}

pub(super) struct Visit {
    pub state: State,
    pub segment: SegmentId,
    pub steps: u64,
    pub splits: u32,
    /// How many attempts at induction were under way.
    pub scope: usize,
    /// How far the whole proof had got.
    pub effort: Counts,
}

impl Trail {
    pub(super) fn position(&self, place: u64) -> Option<usize> {
        let position = *self.positions.get(&place)?;
        self.heads.get(position).filter(|head| head.place == place).map(|_| position)
    }

    pub(super) fn push(&mut self, place: u64, visit: Visit) {
        if self.heads.len() < MOST_HEADS {
            self.positions.insert(place, self.heads.len());
            self.heads.push_back(Rc::new(Head {
                place,
                visits: vec![Rc::new(visit)],
                rounds: 0,
                taken: None,
                cut: None,
            }));
        }
    }

    /// Forgets the heads after this one.
    pub(super) fn return_to(&mut self, position: usize) -> &mut Head {
        self.heads.truncate(position + 1);
        let head = Rc::make_mut(&mut self.heads[position]);
        head.taken = None;
        head
    }

    /// Notes the rule that the path has taken at a split. If it is the first split since the last head, that
    /// head's place is returned.
    pub(super) fn take(&mut self, rule: RuleId) -> Option<u64> {
        let head = Rc::make_mut(self.heads.back_mut().filter(|head| head.taken.is_none())?);
        head.taken = Some(rule);
        Some(head.place)
    }

    /// The ways that the path has gone since it was at this position.
    pub(super) fn turns(&self, position: usize) -> Vec<Turn> {
        let heads = self.heads.iter().skip(position);
        heads.filter_map(|head| Some(Turn { place: head.place, rule: head.taken? })).collect()
    }

    pub(super) fn last_turn(&self) -> Option<Turn> {
        self.heads.back().and_then(|head| Some(Turn { place: head.place, rule: head.taken? }))
    }
}

/// The rule that a path took at the first split after a place.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub place: u64,
    pub rule: RuleId,
}

impl fmt::Debug for Trail {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.heads.iter().map(|head| head.place)).finish()
    }
}
