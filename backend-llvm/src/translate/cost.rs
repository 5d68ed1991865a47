//! Estimates how much code a tree would leave, given what is known of its subjects.

use std::collections::BTreeSet;

use kcore::matching::{Node, NodeId, OccurrenceId, Selector, Test};
use kcore::{SymbolId, Term};

use super::partial::Form;
use super::{Scope, Translator};

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Roughly, instructions.
    pub size: usize,
    /// The rules that might apply.
    pub leaves: usize,
}

impl Translator<'_> {
    /// The cost of the tree from `start` up to the nodes at which it `stops`, unless that is over `limit`.
    pub fn cost(
        &mut self,
        scope: &Scope,
        start: NodeId,
        limit: usize,
        stops: impl Fn(NodeId) -> bool,
    ) -> Option<Cost> {
        let (mut cost, mut pending) = (Cost::default(), BTreeSet::from([start]));
        while let Some(id) = pending.pop_last() {
            if id != start && stops(id) {
                continue;
            }
            let node = &scope.tree.nodes[id];
            let mut next = node.successors();
            match node {
                Node::Switch { .. } => {
                    next = self.feasible(scope, id);
                    cost.size += next.len().saturating_sub(1);
                }
                Node::Test { test, then, otherwise } => match self.foresee(test, scope) {
                    Some(passes) => next = vec![if passes { *then } else { *otherwise }],
                    None => cost.size += self.test_size(test, scope),
                },
                Node::Apply { right, .. } => {
                    next.clear();
                    cost = Cost { size: cost.size + self.term_size(right), leaves: cost.leaves + 1 };
                }
                Node::Fail | Node::Next(_) => {}
            }
            if cost.size > limit {
                return None;
            }
            pending.extend(next);
        }
        Some(cost)
    }

    /// The targets of a switch that what is known allows.
    pub fn feasible(&mut self, scope: &Scope, switch: NodeId) -> Vec<NodeId> {
        let node = &scope.tree.nodes[switch];
        let Node::Switch { on, cases, otherwise } = node else { return node.successors() };
        let Some(mut possible) = self.peek(*on, scope).map(|on| self.heads(on)) else {
            return node.successors();
        };
        let mut targets = Vec::new();
        for (heads, target) in cases {
            if !heads.is_disjoint(&possible) {
                targets.push(*target);
                possible = possible.difference(heads);
            }
        }
        targets.extend((!possible.is_empty()).then_some(*otherwise));
        targets
    }

    fn foresee(&mut self, test: &Test, scope: &Scope) -> Option<bool> {
        let mut ground = |at: OccurrenceId| self.peek(at, scope).and_then(|partial| self.ground(partial));
        match test {
            Test::Equal(at, literal @ Term::Literal(_)) => Some(ground(*at)? == *literal),
            Test::Equal(at, Term::Variable(other))
                if self.peek(*at, scope)? == self.peek(*other, scope)? =>
            {
                Some(true)
            }
            Test::Holds(_, condition) => {
                self.foresee_value(condition, scope).map(|truth| truth == Term::constant(SymbolId::TRUE))
            }
            Test::Select(entry) if scope.tree.entries[*entry].selector == Selector::Focus => {
                let collection = self.peek(scope.tree.entries[*entry].collection, scope)?;
                let Form::Focused { present, .. } = *self.form(collection) else { return None };
                self.as_constant(present).map(|truth| truth == SymbolId::TRUE)
            }
            _ => None,
        }
    }

    /// The value of a term of builtins and known values.
    fn foresee_value(&mut self, term: &Term, scope: &Scope) -> Option<Term> {
        match term {
            Term::Variable(at) | Term::As(_, at) => {
                self.peek(*at, scope).and_then(|partial| self.ground(partial))
            }
            Term::Literal(_) => Some(term.clone()),
            Term::Apply(symbol, arguments) => {
                let arguments: Option<Vec<Term>> =
                    arguments.iter().map(|argument| self.foresee_value(argument, scope)).collect();
                kite_runtime::fold(&self.plan.theory.signature, *symbol, &arguments?)
            }
        }
    }

    fn test_size(&self, test: &Test, scope: &Scope) -> usize {
        match test {
            Test::Holds(_, term) | Test::Equal(_, term) => 1 + self.term_size(term),
            Test::Select(entry) if matches!(scope.tree.entries[*entry].selector, Selector::Each(_)) => 12,
            Test::Select(_) => 4,
            Test::Distinct(..) | Test::Size { .. } => 1,
        }
    }

    /// Cells cost nothing, since they are not built.
    fn term_size(&self, term: &Term) -> usize {
        let mut size = 1;
        term.walk(&mut |part| match part {
            Term::Apply(symbol, arguments) if !arguments.is_empty() && !self.plan.cells.contains(*symbol) => {
                size += if self.plan.theory.signature.symbols[*symbol].is_head() { 1 } else { 2 };
            }
            _ => {}
        });
        size
    }
}
