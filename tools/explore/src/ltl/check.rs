//! The model checker. It looks for a violation each time that the explored states have grown fourfold, so it
//! finds a near one even among endlessly many states.

use kcore::{Diagnostic, RuleId};

use super::automaton::Automaton;
use super::formula::{Formula, Letter};
use super::product::{Outcome, Path, violation};
use crate::graph::Graph;
use crate::space::{Counts, Ending, Limits, Space, StateId, Watcher};
use crate::system::System;
use crate::trace::{self, Step};

const FIRST_LOOK: usize = 256;
const GROWTH: usize = 4;

pub struct Checked {
    pub verdict: Verdict,
    pub graph: Option<Graph>,
    pub counts: Counts,
}

pub enum Verdict {
    /// On every run.
    Holds,
    Violated(Counterexample),
    /// No violation was found before exploring stopped.
    Unknown(Ending),
}

pub struct Counterexample {
    /// The steps from the first state.
    pub prefix: Vec<Step>,
    pub sequel: Sequel,
}

/// What follows the prefix of a counterexample.
pub enum Sequel {
    /// It does not matter.
    Anything,
    /// No rule applies.
    Rest,
    /// These steps, for ever.
    Loop(Vec<Step>),
}

/// The system's queries must be the formula's propositions.
pub fn check(
    system: &mut dyn System,
    formula: &Formula,
    wants_graph: bool,
    limits: Limits,
    watcher: Watcher,
) -> Result<Checked, Diagnostic> {
    let (mut space, mut automaton) = (Space::new(system.first(), usize::MAX), Automaton::new(formula));
    let (mut letters, mut next_look) = (Vec::new(), FIRST_LOOK);
    let (verdict, marked) = loop {
        let memory = limits.memory.saturating_sub(size_of_val(&letters[..]));
        let ending =
            explore(system, &mut space, formula, &mut letters, Limits { memory, ..limits }, watcher).err();
        if ending.is_none() && letters.len() < next_look {
            continue;
        }
        next_look = letters.len() * GROWTH;
        let spare = memory.saturating_sub(system.bytes() + space.bytes());
        match (violation(&mut automaton, &space.edges, &letters, spare)?, ending) {
            (Outcome::Prefix(prefix), _) => break violated(system, &space, prefix, Path::new()),
            (Outcome::Lasso(prefix, cycle), _) => break violated(system, &space, prefix, cycle),
            (Outcome::Empty, _) => break (Verdict::Holds, Vec::new()),
            (Outcome::OutOfMemory, _) => break (Verdict::Unknown(Ending::OutOfMemory), Vec::new()),
            (Outcome::Open, Some(ending)) => break (Verdict::Unknown(ending), Vec::new()),
            (Outcome::Open, None) => {}
        }
    };
    Ok(Checked {
        verdict,
        graph: wants_graph.then(|| Graph::new(system, &space, &marked)),
        counts: space.counts(),
    })
}

/// Finds the successors and the letters of one more batch.
fn explore(
    system: &mut dyn System,
    space: &mut Space,
    formula: &Formula,
    letters: &mut Vec<Letter>,
    limits: Limits,
    watcher: Watcher,
) -> Result<(), Ending> {
    let mut batch = space.next_batch(system, limits, watcher)?;
    let (_, ending) = space.expand(system, &batch);
    batch.truncate(space.edges.count() - letters.len());
    let plain = |index: usize| Letter::default().with(Letter::FINAL, space.edges.row(index).is_empty());
    if formula.propositions().is_empty() {
        letters.extend((letters.len()..space.edges.count()).map(plain));
        return ending.map_or(Ok(()), Err);
    }
    let reply = system.matches(&space.keys(&batch));
    for matches in reply.rows.iter() {
        letters
            .push(matches.iter().fold(plain(letters.len()), |letter, &(query, _)| letter.with(query, true)));
    }
    let fault = reply.fault.map(|fault| space.ending(system, fault, batch[reply.rows.count()]));
    fault.or(ending).map_or(Ok(()), Err)
}

/// The verdict, and the states on the way.
fn violated(
    system: &mut dyn System,
    space: &Space,
    mut prefix: Path,
    mut cycle: Path,
) -> (Verdict, Vec<StateId>) {
    let rests = cycle.first().is_some_and(|&(rule, _)| rule == RuleId::NONE);
    prefix.retain(|&(rule, _)| rule != RuleId::NONE);
    if !rests && !cycle.is_empty() {
        tighten(&mut prefix, &mut cycle);
    }
    let mut steps = |start: StateId, path: &Path| {
        trace::steps(system, space.key(start), path.iter().map(|&(rule, state)| (rule, space.key(state))))
    };
    let sequel = match cycle.last() {
        None => Sequel::Anything,
        Some(_) if rests => Sequel::Rest,
        Some(&(_, start)) => Sequel::Loop(steps(start, &cycle)),
    };
    let counterexample = Counterexample { prefix: steps(StateId(0), &prefix), sequel };
    let states = prefix.iter().chain(&cycle).map(|&(_, state)| state);
    (Verdict::Violated(counterexample), states.chain([StateId(0)]).collect())
}

/// Writes the same run with the shortest loop, and the shortest prefix. The automaton may have needed longer ones.
fn tighten(prefix: &mut Path, cycle: &mut Path) {
    let is_period = |&length: &usize| {
        cycle.len().is_multiple_of(length) && cycle[length..] == cycle[..cycle.len() - length]
    };
    cycle.truncate((1..cycle.len()).find(is_period).unwrap_or(cycle.len()));
    let source = |path: &Path, index: usize, first: StateId| {
        index.checked_sub(1).map_or(first, |before| path[before].1)
    };
    let (start, mut shared) = (cycle[cycle.len() - 1].1, 0);
    for (ours, theirs) in (0..prefix.len()).rev().zip((0..cycle.len()).rev().cycle()) {
        if prefix[ours] != cycle[theirs] || source(prefix, ours, StateId(0)) != source(cycle, theirs, start) {
            break;
        }
        shared += 1;
    }
    prefix.truncate(prefix.len() - shared);
    let length = cycle.len();
    cycle.rotate_right(shared % length);
}
