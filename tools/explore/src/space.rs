//! The states found so far, numbered breadth first, with the step by which each was first reached.

use std::ops::{ControlFlow, Range};

use kcore::value::Key;
use kcore::{Diagnostic, Id, RuleId, Table, id};
use serde::Serialize;

use crate::system::{Fault, Rows, System};
use crate::trace::{self, Step};

/// How many states are expanded between two looks at the limits.
const BATCH: usize = 4096;
const UNSEEN: StateId = StateId(u32::MAX);

id!(pub StateId);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most steps from the first state.
    pub depth: Option<u64>,
    /// In bytes, for the states and for what is known of them.
    pub memory: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub states: usize,
    pub transitions: u64,
    /// How far from the first state the last that was looked at lies.
    pub depth: u64,
}

/// It is told of progress, and can interrupt.
pub type Watcher<'w> = &'w mut dyn FnMut(Counts) -> ControlFlow<()>;

/// Why exploring stopped.
#[derive(Clone, Debug)]
pub enum Ending {
    /// Every reachable state has been seen.
    Exhausted,
    /// Every state within the depth has been seen, and some lie at it.
    Depth,
    /// As many solutions as were wanted have been found.
    Bound,
    OutOfMemory,
    Interrupted,
    /// Something has no value in the state that these steps lead to.
    Failed(Diagnostic, Vec<Step>),
}

struct State {
    key: Key,
    parent: StateId,
    rule: RuleId,
}

pub struct Space {
    states: Table<StateId, State>,
    /// By key.
    numbers: Vec<StateId>,
    /// The steps from the first states, up to `most_with_edges` of them.
    pub edges: Rows<(RuleId, StateId)>,
    most_with_edges: usize,
    /// The states at the present depth that have not been in a batch.
    level: Range<usize>,
    depth: u64,
    transitions: u64,
}

impl Space {
    pub fn new(first: Key, most_with_edges: usize) -> Space {
        let (states, numbers, edges) = Default::default();
        let mut space =
            Space { states, numbers, edges, most_with_edges, level: 0..1, depth: 0, transitions: 0 };
        space.number(first, UNSEEN, RuleId::NONE);
        space
    }

    pub fn counts(&self) -> Counts {
        Counts { states: self.states.len(), transitions: self.transitions, depth: self.depth }
    }

    pub fn bytes(&self) -> usize {
        self.states.len() * size_of::<State>() + size_of_val(&self.numbers[..]) + self.edges.bytes()
    }

    pub fn key(&self, state: StateId) -> Key {
        self.states[state].key
    }

    pub fn keys(&self, states: &[StateId]) -> Vec<Key> {
        states.iter().map(|&state| self.key(state)).collect()
    }

    /// The next states to look at, which are all at the depth of [`Space::counts`].
    pub fn next_batch(
        &mut self,
        system: &dyn System,
        limits: Limits,
        watcher: Watcher,
    ) -> Result<Vec<StateId>, Ending> {
        if self.level.is_empty() {
            if limits.depth == Some(self.depth) {
                return Err(Ending::Depth);
            }
            if self.level.end == self.states.len() {
                return Err(Ending::Exhausted);
            }
            (self.level, self.depth) = (self.level.end..self.states.len(), self.depth + 1);
        }
        if system.bytes() + self.bytes() > limits.memory {
            return Err(Ending::OutOfMemory);
        }
        if watcher(self.counts()).is_break() {
            return Err(Ending::Interrupted);
        }
        Ok(self.level.by_ref().take(BATCH).map(StateId::new).collect())
    }

    /// Adds the successors of a batch. It returns the states that have none, and the ending if a fault cut it short.
    pub fn expand(&mut self, system: &mut dyn System, batch: &[StateId]) -> (Vec<StateId>, Option<Ending>) {
        let (reply, mut finals) = (system.successors(&self.keys(batch)), Vec::new());
        for (&state, steps) in batch.iter().zip(reply.rows.iter()) {
            steps.iter().for_each(|&(rule, successor)| self.number(successor, state, rule));
            if state.index() < self.most_with_edges {
                self.edges
                    .push(steps.iter().map(|&(rule, successor)| (rule, self.numbers[successor.index()])));
            }
            self.transitions += steps.len() as u64;
            finals.extend(steps.is_empty().then_some(state));
        }
        (finals, reply.fault.map(|fault| self.ending(system, fault, batch[reply.rows.count()])))
    }

    pub fn ending(&self, system: &mut dyn System, fault: Fault, state: StateId) -> Ending {
        match fault {
            Fault::OutOfMemory => Ending::OutOfMemory,
            Fault::Error(error) => Ending::Failed(error, self.trace(system, state)),
        }
    }

    #[inline]
    fn number(&mut self, key: Key, parent: StateId, rule: RuleId) {
        if key.index() >= self.numbers.len() {
            self.numbers.resize(key.index() + 1, UNSEEN);
        }
        if self.numbers[key.index()] == UNSEEN {
            self.numbers[key.index()] = self.states.push(State { key, parent, rule });
        }
    }

    /// A shortest way to a state.
    pub fn trace(&self, system: &mut dyn System, mut state: StateId) -> Vec<Step> {
        let mut path = Vec::new();
        while let State { key, parent, rule } = self.states[state]
            && parent != UNSEEN
        {
            path.push((rule, key));
            state = parent;
        }
        trace::steps(system, self.key(state), path.into_iter().rev())
    }
}
