//! A formula's Büchi automaton, after Couvreur (1999), built only for the letters that occur.
//!
//! A state is a set of obligations, which the rest of the run must all meet. A move also says which `until`s it
//! puts off, and a run is accepted unless it puts one off for ever.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use kcore::Diagnostic;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::formula::{Formula, Letter, Node};

/// The most ways to meet a set of obligations in one state.
pub const MOST_WAYS: usize = 4096;

/// A bit for each of the formula's obligations.
pub type Obligations = u128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Move {
    pub next: Obligations,
    pub postponed: Obligations,
}

pub struct Automaton {
    pub formula: Formula,
    obligations: IndexSet<usize, FxBuildHasher>,
    moves: FxHashMap<(Obligations, Letter), Rc<[Move]>>,
    bytes: usize,
}

impl Automaton {
    pub fn new(formula: &Formula) -> Automaton {
        Automaton {
            formula: formula.clone(),
            obligations: formula.obligations(),
            moves: FxHashMap::default(),
            bytes: 0,
        }
    }

    /// The set that holds just this node, which must be an obligation.
    pub fn only(&self, node: usize) -> Obligations {
        1 << self.obligations.get_index_of(&node).expect("only obligations are deferred")
    }

    pub fn nodes(&self, set: Obligations) -> impl Iterator<Item = usize> {
        self.obligations.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1).map(|(_, &node)| node)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The ways to meet `set` from a state with this letter on, less those that ask more than another.
    pub fn moves(&mut self, set: Obligations, letter: Letter) -> Result<Rc<[Move]>, Diagnostic> {
        if let Some(moves) = self.moves.get(&(set, letter)) {
            return Ok(Rc::clone(moves));
        }
        let ways = self.ways(set, letter)?;
        let moves: Rc<[Move]> =
            self.nodes(set).try_fold(vec![Move::default()], |all, node| both(&all, &ways[node]))?.into();
        self.bytes += size_of::<Move>() * (4 + moves.len());
        self.moves.insert((set, letter), Rc::clone(&moves));
        Ok(moves)
    }

    /// The moves of each node that `set` needs in the present state.
    fn ways(&self, set: Obligations, letter: Letter) -> Result<Vec<Vec<Move>>, Diagnostic> {
        let nodes = &self.formula.nodes;
        let mut is_needed = vec![false; nodes.len()];
        self.nodes(set).for_each(|node| is_needed[node] = true);
        for (position, node) in nodes.iter().enumerate().rev() {
            if let Node::And(a, b) | Node::Or(a, b) | Node::Until(a, b) | Node::Release(a, b) = *node
                && is_needed[position]
            {
                (is_needed[a], is_needed[b]) = (true, true);
            }
        }
        let mut ways: Vec<Vec<Move>> = Vec::new();
        for (position, node) in nodes.iter().enumerate() {
            let free_if = |truth: bool| Vec::from_iter(truth.then(Move::default));
            let deferring = |node| Move { next: self.only(node), postponed: 0 };
            ways.push(match *node {
                _ if !is_needed[position] => Vec::new(),
                Node::Constant(truth) => free_if(truth),
                Node::Is(proposition, truth) => free_if(letter.has(proposition) == truth),
                Node::And(a, b) => both(&ways[a], &ways[b])?,
                Node::Or(a, b) => either(&ways[a], &ways[b])?,
                Node::Next(a) => vec![deferring(a)],
                Node::Until(a, b) => {
                    let later = Move { postponed: self.only(position), ..deferring(position) };
                    either(&ways[b], &both(&ways[a], &[later])?)?
                }
                Node::Release(a, b) => both(&ways[b], &either(&ways[a], &[deferring(position)])?)?,
            });
        }
        Ok(ways)
    }
}

fn both(these: &[Move], those: &[Move]) -> Result<Vec<Move>, Diagnostic> {
    let pairs = these.iter().cartesian_product(those);
    least(pairs.map(|(a, b)| Move { next: a.next | b.next, postponed: a.postponed | b.postponed }))
}

fn either(these: &[Move], those: &[Move]) -> Result<Vec<Move>, Diagnostic> {
    least(these.iter().chain(those).copied())
}

/// Those of the moves that ask for no more than any other does.
pub fn least(moves: impl Iterator<Item = Move>) -> Result<Vec<Move>, Diagnostic> {
    let is_within = |a: &Move, b: &Move| a.next & !b.next == 0 && a.postponed & !b.postponed == 0;
    let mut kept: Vec<Move> = Vec::new();
    for candidate in moves {
        if !kept.iter().any(|other| is_within(other, &candidate)) {
            kept.retain(|other| !is_within(&candidate, other));
            kept.push(candidate);
        }
        if kept.len() > MOST_WAYS {
            return Err(Diagnostic::error(format!(
                "the formula leaves more than {MOST_WAYS} ways open in one state"
            ))
            .note("check its parts one at a time"));
        }
    }
    Ok(kept)
}
