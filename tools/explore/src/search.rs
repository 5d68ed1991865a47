//! Finds the final or reachable states that match a pattern.

use indexmap::IndexMap;
use kcore::value::Key;
use kite_symbolic::rewrite::Answers;
use rustc_hash::FxBuildHasher;

use crate::graph::{Graph, MOST_DRAWN};
use crate::space::{Counts, Ending, Limits, Space, StateId, Watcher};
use crate::system::System;
use crate::trace::Step;

/// What a solution takes in the table, and when it is made ready for printing.
const SOLUTION_BYTES: usize = 256;

/// Which states can be solutions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Those to which no rule applies, and those at the limit on depth.
    #[default]
    Final,
    Reachable,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted {
    pub scope: Scope,
    /// The most solutions.
    pub bound: Option<usize>,
    pub traces: bool,
    pub graph: bool,
}

pub struct Findings {
    /// They are distinct, and the nearest come first.
    pub solutions: Answers,
    /// A shortest way to each solution, if traces were wanted.
    pub traces: Vec<Vec<Step>>,
    pub graph: Option<Graph>,
    pub counts: Counts,
    pub ending: Ending,
}

struct Search<'s> {
    system: &'s mut dyn System,
    space: Space,
    /// Each answer, with the first state that gave it.
    solutions: IndexMap<Key, StateId, FxBuildHasher>,
    bound: usize,
}

pub fn search(system: &mut dyn System, wanted: Wanted, limits: Limits, watcher: Watcher) -> Findings {
    let space = Space::new(system.first(), if wanted.graph { MOST_DRAWN } else { 0 });
    let bound = wanted.bound.unwrap_or(usize::MAX);
    let mut search = Search { system, space, solutions: IndexMap::default(), bound };
    let ending = loop {
        if let Err(ending) = search.advance(wanted.scope, limits, watcher) {
            break ending;
        }
    };
    let Search { system, space, solutions, .. } = search;
    let (answers, states): (Vec<Key>, Vec<StateId>) = solutions.into_iter().unzip();
    Findings {
        solutions: system.answers(&answers),
        traces: states.iter().filter(|_| wanted.traces).map(|&state| space.trace(system, state)).collect(),
        graph: wanted.graph.then(|| Graph::new(system, &space, &states)),
        counts: space.counts(),
        ending,
    }
}

impl Search<'_> {
    /// Works through one batch of states.
    fn advance(&mut self, scope: Scope, limits: Limits, watcher: Watcher) -> Result<(), Ending> {
        self.check_bound()?;
        let memory = limits.memory.saturating_sub(self.solutions.len() * SOLUTION_BYTES);
        let batch = self.space.next_batch(self.system, Limits { memory, ..limits }, watcher)?;
        if limits.depth == Some(self.space.counts().depth) {
            return self.consider(&batch);
        }
        if scope == Scope::Reachable {
            self.consider(&batch)?;
        }
        let (finals, ending) = self.space.expand(self.system, &batch);
        if scope == Scope::Final && !finals.is_empty() {
            self.consider(&finals)?;
        }
        ending.map_or(Ok(()), Err)
    }

    fn consider(&mut self, states: &[StateId]) -> Result<(), Ending> {
        let reply = self.system.matches(&self.space.keys(states));
        for (&state, answers) in states.iter().zip(reply.rows.iter()) {
            for &(_, answer) in answers {
                self.solutions.entry(answer).or_insert(state);
                self.check_bound()?;
            }
        }
        reply
            .fault
            .map_or(Ok(()), |fault| Err(self.space.ending(self.system, fault, states[reply.rows.count()])))
    }

    fn check_bound(&self) -> Result<(), Ending> {
        if self.solutions.len() < self.bound { Ok(()) } else { Err(Ending::Bound) }
    }
}
