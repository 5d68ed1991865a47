//! The trees that give every successor of a configuration, and where they are cut into functions.
//!
//! Each priority has a tree of its own, so that no test of a rule is made once a better rule has applied.
//! Every leaf goes on to the next alternative, so a part of a tree is a procedure that returns.

use std::collections::BTreeSet;

use kcore::matching::{Node, NodeId, Pattern, Test, Tree, top_sort};
use kcore::{Diagnostic, Id, RuleKind};
use rustc_hash::FxHashMap;

use super::{Fact, Pieces, Plan};

/// A function holds about this many rules.
const PART_RULES: usize = 12;
/// So many calls are as much code as a rule.
const CALLS_PER_RULE: usize = 8;

/// The step rules of one priority.
pub struct Choices {
    pub tree: Tree,
    /// For the node that starts each function, the node before which it returns.
    pub ends: FxHashMap<NodeId, NodeId>,
    /// What holds at those starts. The ends are listed too, so that no run of tests is merged across one.
    pub pieces: Pieces,
}

impl Plan<'_> {
    /// Best priority first.
    pub fn choices(&mut self) -> Result<Vec<Choices>, Diagnostic> {
        let theory = self.theory;
        let steps = || theory.rules.iter().filter(|(_, rule)| rule.kind == RuleKind::Step);
        let mut levels = Vec::new();
        for priority in steps().map(|(_, rule)| rule.priority).collect::<BTreeSet<_>>() {
            let patterns = (steps().filter(|(_, rule)| rule.priority == priority))
                .map(|(id, rule)| Pattern::of(id, rule, std::slice::from_ref(&rule.left)));
            let tree = Tree::new(theory, &self.heads, &[top_sort(theory)], None, patterns)?;
            self.reach(self.called_in(&tree))?;
            levels.push(Choices::of(tree));
        }
        Ok(levels)
    }
}

impl Choices {
    fn of(tree: Tree) -> Choices {
        let (ends, starts, facts) = Default::default();
        let mut cutter = Cutter { tree: &tree, ends, starts, facts };
        cutter.chain(tree.root, NodeId::new(0));
        cutter.cut(tree.root, NodeId::new(0));
        let Cutter { ends, starts, .. } = cutter;
        let (tables, decoders) = Default::default();
        Choices { tree, ends, pieces: Pieces { starts, tables, decoders } }
    }
}

struct Cutter<'t> {
    tree: &'t Tree,
    ends: FxHashMap<NodeId, NodeId>,
    starts: FxHashMap<NodeId, Vec<Fact>>,
    /// What holds at the node being visited.
    facts: Vec<Fact>,
}

impl Cutter<'_> {
    fn cut(&mut self, start: NodeId, end: NodeId) {
        self.ends.insert(start, end);
        self.starts.insert(start, self.facts.clone());
        self.starts.entry(end).or_default();
    }

    /// Visits the alternatives from `node` until `end`, and returns how many rules they add to the function.
    fn chain(&mut self, mut node: NodeId, end: NodeId) -> usize {
        let mut alternatives = Vec::new();
        while node != end {
            let (rules, otherwise) = self.alternative(node);
            alternatives.push((node, rules));
            node = otherwise;
        }
        let mut rest = 0;
        for (node, rules) in alternatives.into_iter().rev() {
            rest += rules;
            if rest >= PART_RULES {
                self.cut(node, end);
                rest = 1;
            }
        }
        rest
    }

    fn under<T>(&mut self, fact: Fact, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.facts.push(fact);
        let result = visit(self);
        self.facts.pop();
        result
    }

    fn alternative(&mut self, node: NodeId) -> (usize, NodeId) {
        let tree = self.tree;
        match tree.nodes[node] {
            Node::Switch { on, ref cases, otherwise } => {
                let cases = || cases.iter().map(|(heads, target)| (Fact::Head(on, heads.clone()), *target));
                let visit = |(fact, target)| self.under(fact, |this| this.chain(target, otherwise));
                let rules: usize = cases().map(visit).sum();
                if rules <= 2 * PART_RULES {
                    return (rules, otherwise);
                }
                cases().for_each(|(fact, target)| self.under(fact, |this| this.cut(target, otherwise)));
                (cases().count().div_ceil(CALLS_PER_RULE), otherwise)
            }
            Node::Test { test: Test::Select(entry), then, otherwise } => {
                // The alternatives in a loop end at its way back.
                let mut end = then;
                while end != otherwise && !matches!(tree.nodes[end], Node::Next(_)) {
                    end = tree.nodes[end].successors().pop().unwrap_or(otherwise);
                }
                (self.under(Fact::Selected(entry), |this| this.chain(then, end)), otherwise)
            }
            Node::Test { then, otherwise, .. } => (self.chain(then, otherwise), otherwise),
            Node::Apply { otherwise, .. } => (1, otherwise),
            Node::Fail | Node::Next(_) => unreachable!("these only end a chain of alternatives"),
        }
    }
}
