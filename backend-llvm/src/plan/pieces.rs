//! Cuts the step tree into pieces, each compiled as a function, since compile time grows faster than
//! the size of a function. Matching changes nothing, so one piece hands over to another with a tail call.

use kcore::matching::{EntryId, Heads, Node, NodeId, OccurrenceId, Selector, Test, Tree};
use kcore::{Id, Table, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// A switch with this many cases becomes a table of pieces.
const TABLE_CASES: usize = 5;
/// A piece is cut short after about this many rules.
const PIECE_RULES: usize = 16;
const DISPATCH_TESTS: usize = 4;
/// Each takes 256 functions to compile.
const MOST_DECODERS: usize = 2;

/// Something that holds whenever a piece is entered.
#[derive(Clone)]
pub enum Fact {
    Head(OccurrenceId, Heads),
    Selected(EntryId),
}

pub struct Pieces {
    /// By the node that each starts at.
    pub starts: FxHashMap<NodeId, Vec<Fact>>,
    /// The switches all of whose targets start pieces.
    pub tables: FxHashSet<NodeId>,
    /// The rules that decode a byte, each with the term that reads it. They start pieces.
    pub decoders: FxHashMap<NodeId, Term>,
}

impl Pieces {
    /// A piece starts at `fetch`, unless that is in a loop.
    pub fn of(tree: &Tree, fetch: Option<NodeId>, decoded_byte: impl Fn(&Term) -> Option<Term>) -> Pieces {
        let fail = NodeId::new(0);
        let decoders = tree.nodes.iter().filter_map(|(id, node)| match node {
            Node::Apply { right, .. } => Some((id, decoded_byte(right)?)),
            _ => None,
        });
        let mut cutter = Cutter {
            tree,
            fetch,
            facts: tree.nodes.ids().map(|_| None).collect(),
            cuts: vec![tree.root, fail],
            tables: Vec::new(),
            decoders: decoders.take(MOST_DECODERS).collect(),
        };
        cutter.chain(tree.root, fail, &mut Vec::new());
        let starts = cutter.cuts.iter().map(|&node| (node, cutter.facts[node].clone().unwrap_or_default()));
        let starts: FxHashMap<NodeId, Vec<Fact>> = starts.collect();
        cutter.decoders.retain(|node, _| starts.contains_key(node));
        Pieces { starts, tables: cutter.tables.into_iter().collect(), decoders: cutter.decoders }
    }

    /// Whether the piece at `start` applies no rule, but only leads to a table by a few tests.
    pub fn dispatches(&self, tree: &Tree, start: NodeId) -> bool {
        let (mut pending, mut tests, mut found) = (vec![start], 0, false);
        while let Some(node) = pending.pop() {
            if self.tables.contains(&node) {
                found = true;
            } else if node == start || !self.starts.contains_key(&node) {
                tests += 1;
                if tests > DISPATCH_TESTS || matches!(tree.nodes[node], Node::Apply { .. } | Node::Next(_)) {
                    return false;
                }
                pending.extend(tree.nodes[node].successors());
            }
        }
        found
    }
}

struct Cutter<'t> {
    tree: &'t Tree,
    fetch: Option<NodeId>,
    facts: Table<NodeId, Option<Vec<Fact>>>,
    cuts: Vec<NodeId>,
    tables: Vec<NodeId>,
    decoders: FxHashMap<NodeId, Term>,
}

impl Cutter<'_> {
    /// Visits the alternatives from `node` until `end`, and returns how many rules they add to the piece.
    fn chain(&mut self, mut node: NodeId, end: NodeId, facts: &mut Vec<Fact>) -> usize {
        let mut rules = 0;
        while node != end {
            self.facts[node] = Some(facts.clone());
            let cuts = self.cuts.len();
            self.cuts.extend(self.fetch.filter(|&fetch| fetch == node));
            let (inside, otherwise) = self.alternative(node, facts);
            rules += inside;
            // What follows pieces is a piece too, or each of them would hold a copy.
            if self.cuts.len() > cuts || (rules >= PIECE_RULES && otherwise != end) {
                self.cuts.push(otherwise);
                rules = 0;
            }
            node = otherwise;
        }
        rules
    }

    fn under(&mut self, fact: Fact, node: NodeId, end: NodeId, facts: &mut Vec<Fact>) -> usize {
        facts.push(fact);
        let rules = self.chain(node, end, facts);
        facts.pop();
        rules
    }

    fn alternative(&mut self, node: NodeId, facts: &mut Vec<Fact>) -> (usize, NodeId) {
        match &self.tree.nodes[node] {
            Node::Switch { on, cases, otherwise } => {
                let rules = (cases.iter())
                    .map(|(heads, target)| {
                        self.under(Fact::Head(*on, heads.clone()), *target, *otherwise, facts)
                    })
                    .sum();
                if cases.len() >= TABLE_CASES {
                    self.tables.push(node);
                    self.cuts.extend(cases.iter().map(|(_, target)| *target).chain([node]));
                }
                (rules, *otherwise)
            }
            Node::Test { test: Test::Select(entry), then, otherwise } => {
                let rules = match self.tree.entries[*entry].selector {
                    Selector::Key(_) => self.under(Fact::Selected(*entry), *then, *otherwise, facts),
                    // A loop's position is a local variable, so its body stays in one piece.
                    Selector::Each(_) => PIECE_RULES,
                    Selector::Focus => {
                        let next = self.next_of(node);
                        self.facts[next] = Some(facts.clone());
                        self.cuts.extend([node, next]);
                        self.under(Fact::Selected(*entry), *then, next, facts)
                    }
                };
                (rules, *otherwise)
            }
            Node::Test { then, otherwise, .. } => (self.chain(*then, *otherwise, facts), *otherwise),
            Node::Apply { otherwise, .. } => {
                self.cuts.extend(self.decoders.contains_key(&node).then_some(node));
                (1, *otherwise)
            }
            Node::Fail | Node::Next(_) => unreachable!("these only end a chain of alternatives"),
        }
    }

    fn next_of(&self, select: NodeId) -> NodeId {
        let next = self.tree.nodes.iter().find(|(_, node)| matches!(node, Node::Next(of) if *of == select));
        next.expect("every loop has a way back").0
    }
}
