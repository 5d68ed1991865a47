//! A branch that is still to be closed.

use std::rc::Rc;

use kcore::{ClaimId, RuleId};
use serde::{Deserialize, Serialize};

use super::SegmentId;
use super::loops::Trail;
use crate::rewrite::{Obligation, State};
use crate::term::Term;

/// How many of the last rules a report shows.
const LAST_RULES: usize = 6;

#[derive(Clone)]
pub struct Goal {
    pub state: State,
    pub demand: Demand,
    pub history: History,
    /// What the state lacked to be in the target, if it has been restricted to where it does lack that.
    pub unshown: Vec<Term>,
    /// The end of a branch of which this is one case, which is what a report shows.
    pub whole: Option<Rc<Goal>>,
    /// The solver's [round](crate::condition::Solver::round) for closing it.
    pub round: u32,
}

impl Goal {
    pub fn new(state: State, demand: Demand, history: History) -> Goal {
        Goal { state, demand, history, unshown: Vec::new(), whole: None, round: 0 }
    }
}

/// What has to be shown of a state.
#[derive(Clone)]
pub enum Demand {
    /// That it leads to the target.
    Reach,
    /// That it is in the target, since it leads nowhere.
    Arrive,
    /// That it is impossible, since this fails in it.
    Exclude(Obligation),
}

/// How a state was reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub segment: SegmentId,
    pub steps: u64,
    /// The last rules applied, as a ring that `steps` indexes.
    ring: [RuleId; LAST_RULES],
    /// How often the path has split on a condition.
    pub depth: u32,
    /// The claims that have been applied since the last step.
    pub covers: Vec<ClaimId>,
    /// How often it has split by the cases of a call since the last step.
    pub cases: u32,
    /// Whether some other branch took another rule from the same state, and so may meet this one.
    pub may_merge: bool,
    /// Whether it is past [haste](super::haste).
    #[serde(skip)]
    pub is_careful: bool,
    /// The heads of loops that it has passed.
    #[serde(skip)]
    pub heads: Trail,
}

impl History {
    pub fn new(segment: SegmentId) -> History {
        History {
            segment,
            steps: 0,
            ring: [RuleId::NONE; LAST_RULES],
            depth: 0,
            covers: Vec::new(),
            cases: 0,
            may_merge: false,
            is_careful: false,
            heads: Trail::default(),
        }
    }

    #[inline]
    pub fn record(&mut self, rule: RuleId) {
        self.ring[self.steps as usize % LAST_RULES] = rule;
        self.steps += 1;
        self.covers.clear();
        self.cases = 0;
    }

    /// The rule that gave the state, if nothing has happened to it since.
    #[inline]
    pub fn just_applied(&self) -> Option<RuleId> {
        let last = self.steps.checked_sub(1).filter(|_| self.covers.is_empty() && self.cases == 0)?;
        Some(self.ring[last as usize % LAST_RULES])
    }

    /// The latest last.
    pub fn last_rules(&self) -> Vec<RuleId> {
        let first = self.steps.saturating_sub(LAST_RULES as u64);
        (first..self.steps).map(|step| self.ring[step as usize % LAST_RULES]).collect()
    }
}
