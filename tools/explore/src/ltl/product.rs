//! The states explored so far, paired with those of the automaton of a formula's negation. A path that this
//! accepts is a real run that violates the formula, however little has been explored.

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexSet;
use kcore::{Diagnostic, Id, RuleId};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::automaton::{Automaton, Move, Obligations};
use super::components::components;
use super::formula::Letter;
use crate::space::StateId;
use crate::system::Rows;

/// What a node takes in all the tables together.
const NODE_BYTES: usize = 128;

/// Steps, each with the state that it leads to. [`RuleId::NONE`] is that of staying in a final state.
pub type Path = Vec<(RuleId, StateId)>;

pub enum Outcome {
    /// No run violates the formula.
    Empty,
    /// None has been found, but some go on into states that are not explored.
    Open,
    OutOfMemory,
    /// Every run that starts so violates the formula.
    Prefix(Path),
    /// A way to a state, and a loop from there.
    Lasso(Path, Path),
}

#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    rule: RuleId,
    to: u32,
    postponed: Obligations,
}

struct Product<'s> {
    steps: &'s Rows<(RuleId, StateId)>,
    /// A state, and what the run must meet from there on. They are numbered breadth first.
    nodes: IndexSet<(StateId, Obligations), FxBuildHasher>,
    parents: Vec<(u32, RuleId)>,
    /// Of the nodes that have been visited. One whose state is not explored has none.
    moves: Vec<Option<Rc<[Move]>>>,
}

/// A state is explored if it has a letter.
pub fn violation(
    automaton: &mut Automaton,
    steps: &Rows<(RuleId, StateId)>,
    letters: &[Letter],
    memory: usize,
) -> Result<Outcome, Diagnostic> {
    let first = (StateId(0), automaton.only(automaton.formula.root.fails));
    let mut product = Product {
        steps,
        nodes: IndexSet::from_iter([first]),
        parents: vec![(0, RuleId::NONE)],
        moves: Vec::new(),
    };
    let mut outcome = Outcome::Empty;
    while let Some(&(state, obligations)) = product.nodes.get_index(product.moves.len()) {
        if product.nodes.len() * NODE_BYTES + automaton.bytes() > memory
            || product.nodes.len() > i32::MAX as usize
        {
            outcome = Outcome::OutOfMemory;
            break;
        }
        let node = product.moves.len() as u32;
        let moves =
            letters.get(state.index()).map(|&letter| automaton.moves(obligations, letter)).transpose()?;
        match &moves {
            None => outcome = Outcome::Open,
            Some(moves) if moves.iter().any(|way| way.next == 0) => {
                return Ok(Outcome::Prefix(product.way_to(node)));
            }
            Some(moves) => product.extend(node, state, moves),
        }
        product.moves.push(moves);
    }
    Ok(product.lasso().unwrap_or(outcome))
}

/// The steps from an explored state, of which there is at least one.
fn steps_from(steps: &Rows<(RuleId, StateId)>, state: StateId) -> impl Iterator<Item = (RuleId, StateId)> {
    let row = steps.row(state.index());
    row.iter().copied().chain(row.is_empty().then_some((RuleId::NONE, state)))
}

impl Product<'_> {
    fn extend(&mut self, node: u32, state: StateId, moves: &[Move]) {
        for way in moves {
            for (rule, successor) in steps_from(self.steps, state) {
                if self.nodes.insert((successor, way.next)) {
                    self.parents.push((node, rule));
                }
            }
        }
    }

    fn state(&self, node: u32) -> StateId {
        self.nodes[node as usize].0
    }

    fn edges(&self, from: u32) -> impl Iterator<Item = Edge> {
        let moves = self.moves.get(from as usize).and_then(Option::as_deref).unwrap_or_default();
        moves.iter().flat_map(move |way| {
            steps_from(self.steps, self.state(from)).filter_map(move |(rule, successor)| {
                let to = self.nodes.get_index_of(&(successor, way.next))? as u32;
                Some(Edge { from, rule, to, postponed: way.postponed })
            })
        })
    }

    fn way_to(&self, mut node: u32) -> Path {
        let mut path = Vec::new();
        while node != 0 {
            let (parent, rule) = self.parents[node as usize];
            path.push((rule, self.state(node)));
            node = parent;
        }
        path.reverse();
        path
    }

    /// A loop in the nearest component in which nothing need be put off for ever.
    fn lasso(&self) -> Option<Outcome> {
        let count = self.nodes.len();
        let component =
            components(count, |node, pending| pending.extend(self.edges(node).map(|edge| edge.to)));
        let inner = |node: u32| {
            self.edges(node).filter(|edge| component[edge.from as usize] == component[edge.to as usize])
        };
        let mut always_postponed = vec![Obligations::MAX; count];
        for edge in (0..count as u32).flat_map(inner) {
            always_postponed[component[edge.from as usize] as usize] &= edge.postponed;
        }
        let entry = component.iter().position(|&number| always_postponed[number as usize] == 0)? as u32;
        // Some bit is no obligation, so the first round takes an edge even if there is nothing to meet.
        let (mut unmet, mut at, mut cycle) = (Obligations::MAX, entry, Path::new());
        while unmet != 0 || at != entry {
            let is_goal =
                |edge: &Edge| if unmet == 0 { edge.to == entry } else { unmet & !edge.postponed != 0 };
            for edge in nearest(at, inner, is_goal).expect("a component is strongly connected") {
                (unmet, at) = (unmet & edge.postponed, edge.to);
                cycle.push((edge.rule, self.state(edge.to)));
            }
        }
        Some(Outcome::Lasso(self.way_to(entry), cycle))
    }
}

/// A shortest path that ends with an edge which is a goal.
fn nearest<Edges: Iterator<Item = Edge>>(
    start: u32,
    edges: impl Fn(u32) -> Edges,
    is_goal: impl Fn(&Edge) -> bool,
) -> Option<Vec<Edge>> {
    let (mut arrivals, mut queue) = (FxHashMap::<u32, Edge>::default(), VecDeque::from([start]));
    while let Some(node) = queue.pop_front() {
        for edge in edges(node) {
            if is_goal(&edge) {
                let mut path = Vec::from_iter(std::iter::successors(Some(edge), |edge| {
                    arrivals.get(&edge.from).copied()
                }));
                path.reverse();
                return Some(path);
            }
            if edge.to != start && !arrivals.contains_key(&edge.to) {
                arrivals.insert(edge.to, edge);
                queue.push_back(edge.to);
            }
        }
    }
    None
}
