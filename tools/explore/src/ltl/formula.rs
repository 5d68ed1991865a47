//! A formula and its negation, in negation normal form, as one table in which parts come before wholes.

use indexmap::IndexSet;
use kcore::Proposition;
use rustc_hash::FxBuildHasher;

/// What is true in one state: bit `n` is the formula's proposition `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Letter(pub u64);

impl Letter {
    /// The bit of the proposition `final`, which is true where no rule applies.
    pub const FINAL: usize = 63;

    #[must_use]
    pub fn with(self, proposition: usize, truth: bool) -> Letter {
        Letter(self.0 | u64::from(truth) << proposition)
    }

    pub(super) fn has(self, proposition: usize) -> bool {
        self.0 >> proposition & 1 == 1
    }
}

/// Operands are positions in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(bool),
    /// That a proposition has this value.
    Is(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// The positions of a subformula and of its negation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pair {
    pub holds: usize,
    pub fails: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub(super) nodes: IndexSet<Node, FxBuildHasher>,
    pub(super) root: Pair,
    pub(super) propositions: Vec<Proposition>,
}

impl Pair {
    pub fn negated(self) -> Pair {
        Pair { holds: self.fails, fails: self.holds }
    }
}

impl Formula {
    /// In the order of their bits in a [`Letter`].
    pub fn propositions(&self) -> &[Proposition] {
        &self.propositions
    }

    pub fn mentions_final(&self) -> bool {
        self.nodes.contains(&Node::Is(Letter::FINAL, true))
    }

    fn pair(&mut self, holds: Node, fails: Node) -> Pair {
        Pair { holds: self.nodes.insert_full(holds).0, fails: self.nodes.insert_full(fails).0 }
    }

    pub(super) fn constant(&mut self, truth: bool) -> Pair {
        self.pair(Node::Constant(truth), Node::Constant(!truth))
    }

    pub(super) fn proposition(&mut self, bit: usize) -> Pair {
        self.pair(Node::Is(bit, true), Node::Is(bit, false))
    }

    pub(super) fn and(&mut self, a: Pair, b: Pair) -> Pair {
        self.pair(Node::And(a.holds, b.holds), Node::Or(a.fails, b.fails))
    }

    pub(super) fn or(&mut self, a: Pair, b: Pair) -> Pair {
        self.and(a.negated(), b.negated()).negated()
    }

    pub(super) fn next(&mut self, a: Pair) -> Pair {
        self.pair(Node::Next(a.holds), Node::Next(a.fails))
    }

    pub(super) fn until(&mut self, a: Pair, b: Pair) -> Pair {
        self.pair(Node::Until(a.holds, b.holds), Node::Release(a.fails, b.fails))
    }

    pub(super) fn release(&mut self, a: Pair, b: Pair) -> Pair {
        self.until(a.negated(), b.negated()).negated()
    }

    pub(super) fn eventually(&mut self, a: Pair) -> Pair {
        let anything = self.constant(true);
        self.until(anything, a)
    }

    pub(super) fn always(&mut self, a: Pair) -> Pair {
        self.eventually(a.negated()).negated()
    }

    /// The nodes that the rest of a run can be asked to satisfy.
    pub(super) fn obligations(&self) -> IndexSet<usize, FxBuildHasher> {
        let deferred = self.nodes.iter().enumerate().filter_map(|(position, node)| match *node {
            Node::Next(operand) => Some(operand),
            Node::Until(..) | Node::Release(..) => Some(position),
            _ => None,
        });
        [self.root.holds, self.root.fails].into_iter().chain(deferred).collect()
    }

    /// The value of each node on the run that repeats one letter for ever.
    pub(super) fn values_at_rest(&self, letter: Letter) -> Vec<bool> {
        let mut values = Vec::new();
        for node in &self.nodes {
            values.push(match *node {
                Node::Constant(truth) => truth,
                Node::Is(proposition, truth) => letter.has(proposition) == truth,
                Node::And(a, b) => values[a] && values[b],
                Node::Or(a, b) => values[a] || values[b],
                Node::Next(last) | Node::Until(_, last) | Node::Release(_, last) => values[last],
            });
        }
        values
    }
}
