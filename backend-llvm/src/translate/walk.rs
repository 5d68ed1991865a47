//! Runs the tests of a decision tree. What happens at its leaves is up to the caller.

use std::collections::BTreeMap;

use kcore::matching::{EntryId, Node, NodeId, Occurrence, OccurrenceId, Selector, Test};
use kcore::{Domain, SortId, SymbolId, SymbolKind, Term};
use kite_runtime::{ABSENT, Representation, Routine};
use rustc_hash::FxHashMap;

use super::branch::Outcome;
use super::force::small_word;
use super::partial::Form;
use super::{Edge, Partial, Scope, Translator};
use crate::ir::{BlockId, Comparison, Constant, Exit, Op, Var};
use crate::plan::Pieces;

/// The nodes that have been reached and not yet translated. The greatest goes first, which is after all
/// that lead to it.
#[derive(Default)]
pub struct Walk<'p> {
    /// Where the tree is cut, if it is.
    pub pieces: Option<&'p Pieces>,
    /// For the tests that one switch on literals stands for, what follows the last of them.
    skips: FxHashMap<NodeId, NodeId>,
    pending: BTreeMap<NodeId, Vec<Edge>>,
    /// The head and the counter of each loop over a collection.
    loops: FxHashMap<NodeId, (BlockId, Var)>,
}

impl Walk<'_> {
    pub fn reach(&mut self, node: NodeId, edges: impl IntoIterator<Item = Edge>) {
        let node = self.skips.get(&node).copied().unwrap_or(node);
        for edge in edges {
            self.pending.entry(node).or_default().push(edge);
        }
    }
}

impl<'p> Translator<'p> {
    pub fn start_walk(&mut self, node: NodeId) -> Walk<'p> {
        let mut walk = Walk::default();
        walk.reach(node, [self.leave()]);
        walk
    }

    pub fn next_node(&mut self, walk: &mut Walk) -> Option<NodeId> {
        let (node, edges) = walk.pending.pop_last()?;
        self.merge(edges)?;
        Some(node)
    }

    /// Translates a node that is neither a leaf nor the failure.
    pub fn advance(&mut self, walk: &mut Walk, node: NodeId, scope: &mut Scope<'p>) {
        match &scope.tree.nodes[node] {
            Node::Switch { on, cases, .. } => {
                let on = self.occurrence(*on, scope);
                self.expect_item(on);
                let edges = self.switch(on, cases.iter().map(|(heads, _)| heads));
                for (target, edge) in scope.tree.nodes[node].successors().into_iter().zip(edges) {
                    walk.reach(target, edge);
                }
            }
            Node::Test { test: Test::Equal(on, _), .. }
                if self.switch_on_integers(walk, node, *on, scope).is_some() => {}
            Node::Test { test, then, otherwise } => {
                let (passed, failed) = self.test(test, node, walk, scope).unwrap_or_default();
                walk.reach(*then, passed);
                walk.reach(*otherwise, failed);
            }
            Node::Next(select) => {
                let (head, counter) = walk.loops[select];
                let next = self.raw(Op::Add(counter, 1));
                self.exit(Exit::Jump(head, vec![next]));
            }
            Node::Apply { .. } | Node::Fail => {}
        }
    }

    /// Translates as one switch the tests from `node` on that compare `on` with different small integers, if
    /// there are several.
    fn switch_on_integers(
        &mut self,
        walk: &mut Walk,
        mut node: NodeId,
        on: OccurrenceId,
        scope: &Scope,
    ) -> Option<()> {
        let (mut tests, first) = (BTreeMap::new(), node);
        while let Node::Test { test: Test::Equal(at, Term::Literal(literal)), then, otherwise } =
            &scope.tree.nodes[node]
            && *at == on
            // Another node on the way there may lead to this test, and must not skip it.
            && walk.pending.range(node..first).next().is_none()
            && let Some(word) = small_word(literal).filter(|word| !tests.contains_key(word))
            && (tests.is_empty() || walk.pieces.is_none_or(|pieces| !pieces.starts.contains_key(&node)))
        {
            tests.insert(word, (node, *then));
            node = *otherwise;
        }
        let on = self.occurrence(on, scope);
        if tests.len() < 2 {
            return None;
        }
        walk.skips.extend(tests.values().map(|&(test, _)| (test, node)));
        if let Form::Literal(literal) = self.form(on) {
            let target =
                small_word(literal).and_then(|word| tests.get(&word)).map_or(node, |&(_, then)| then);
            walk.reach(target, [self.leave()]);
            return Some(());
        }
        let (on, mut cases) = (self.boxed(on), Vec::new());
        for (word, (_, then)) in tests {
            let edge = self.fork();
            cases.push((word, edge.block));
            walk.reach(then, [edge]);
        }
        let otherwise = self.fork();
        self.exit(Exit::Select { on, cases, otherwise: otherwise.block });
        walk.reach(node, [otherwise]);
        Some(())
    }

    fn test(&mut self, test: &Test, node: NodeId, walk: &mut Walk, scope: &mut Scope<'p>) -> Option<Outcome> {
        Some(match test {
            Test::Equal(occurrence, term) => {
                let (actual, expected) = (self.occurrence(*occurrence, scope), self.value(term, scope)?);
                self.equal(actual, expected)
            }
            Test::Distinct(a, b) => {
                let (a, b) = (self.occurrence(*a, scope), self.occurrence(*b, scope));
                let (same, distinct) = self.equal(a, b);
                (distinct, same)
            }
            Test::Size { collection, size, exact } => {
                let collection = self.occurrence(*collection, scope);
                self.has_size(collection, *size, *exact)
            }
            Test::Holds(rule, condition) => {
                let outer = std::mem::replace(&mut scope.rule, *rule);
                let outcome = self.condition(condition, scope);
                scope.rule = outer;
                outcome
            }
            Test::Select(entry) if matches!(scope.tree.entries[*entry].selector, Selector::Each(_)) => {
                self.each(*entry, node, walk, scope)
            }
            Test::Select(entry) => {
                let value = self.select(*entry, scope)?;
                let collection = self.occurrence(scope.tree.entries[*entry].collection, scope);
                match (&scope.tree.entries[*entry].selector, self.form(collection)) {
                    (Selector::Focus, &Form::Focused { present, .. }) => {
                        self.split(present, self.plan.heads.only(SymbolId::TRUE))
                    }
                    _ => self.is_present(value),
                }
            }
        })
    }

    fn has_size(&mut self, collection: Partial, size: u32, exact: bool) -> Outcome {
        let (below, at_least) = match (size, exact) {
            (0, true) => return self.is_empty(collection),
            (1, false) => self.is_empty(collection),
            _ => {
                let operands = [self.size(collection), self.number(size.into())];
                if exact {
                    return self.compare(Comparison::Same, operands);
                }
                self.compare(Comparison::Below, operands)
            }
        };
        (at_least, below)
    }

    fn size(&mut self, collection: Partial) -> Var {
        let kind = self.heads(collection).single().map(|head| self.plan.theory.signature.symbols[head].kind);
        let routine =
            if kind == Some(SymbolKind::Head(Domain::List)) { Routine::ListSize } else { Routine::MapSize };
        let collection = self.boxed(collection);
        self.raw(Op::Routine(routine, vec![collection]))
    }

    /// Binds an entry that is found by its key or is the focus, and returns its value. Whether it is
    /// there at all remains to be tested.
    pub fn select(&mut self, id: EntryId, scope: &mut Scope<'p>) -> Option<Partial> {
        let entry = &scope.tree.entries[id];
        let collection = self.occurrence(entry.collection, scope);
        let (key, value) = match (&entry.selector, self.form(collection)) {
            (Selector::Key(key), _) => {
                let key = self.value(key, scope)?;
                (key, self.lookup(collection, key))
            }
            (_, &Form::Focused { entry, .. }) => (self.key_of(entry), entry),
            _ => unreachable!("a step is only translated on a state that has its focus"),
        };
        scope.entries.insert(id, (key, value));
        Some(value)
    }

    pub fn lookup(&mut self, map: Partial, key: Partial) -> Partial {
        let (_, sort) = self.entry_sorts(map);
        let (mut map, mut older) = (map, map);
        while let Form::Updated { map: inner, key: other, value } = *self.form(older)
            && self.is_fixed_key(key)
        {
            if other == key {
                return value;
            }
            // The older map is not read once it has been updated, or that would have had to copy it.
            map = if map == older && !self.is_built(map) { inner } else { map };
            older = inner;
        }
        match (self.entry_of_part(map, key), self.heads(map).single()) {
            (Some(Some(value)), _) => return value,
            (Some(None), Some(head)) => map = self.constant(head),
            _ => {}
        }
        self.partial(Form::Lookup { map, key, sort })
    }

    pub fn is_present(&mut self, lookup: Partial) -> Outcome {
        if matches!(*self.form(lookup), Form::Lookup { map, .. } if self.as_constant(map).is_some()) {
            return self.decided(false);
        }
        if self.known.present.contains(&lookup) || !matches!(self.form(lookup), Form::Lookup { .. }) {
            return self.decided(true);
        }
        let absent = self.uncounted(Representation::Value, Op::Constant(Constant::Word(ABSENT)));
        let operands = [self.natural(lookup), absent];
        let (missing, mut found) = self.compare(Comparison::Same, operands);
        found.iter_mut().for_each(|edge| _ = edge.known.present.insert(lookup));
        (found, missing)
    }

    fn each(&mut self, id: EntryId, node: NodeId, walk: &mut Walk, scope: &mut Scope<'p>) -> Outcome {
        let collection = self.occurrence(scope.tree.entries[id].collection, scope);
        if self.as_constant(collection).is_some() {
            return self.decided(false);
        }
        let (var, size, zero) = (self.boxed(collection), self.size(collection), self.number(0));
        let (head, counters) = self.start_loop(&[zero]);
        walk.loops.insert(node, (head, counters[0]));
        let (more, done) = self.compare(Comparison::Below, [counters[0], size]);
        self.merge(more);
        let key = self.entry_part(Routine::KeyAt, &[var, counters[0]], self.entry_sorts(collection).0);
        let value = self.entry_part(Routine::ValueAt, &[var, counters[0]], self.entry_sorts(collection).1);
        scope.entries.insert(id, (key, value));
        (vec![self.leave()], done)
    }

    fn entry_part(&mut self, routine: Routine, arguments: &[Var], sort: SortId) -> Partial {
        let heads = self.plan.heads.of(sort);
        let var = self.routine(routine, arguments, heads);
        self.dynamic(var, heads)
    }

    pub fn entry_sorts(&self, collection: Partial) -> (SortId, SortId) {
        let theory = self.plan.theory;
        theory.entry_sorts(
            self.heads(collection).single().map_or(SortId::MAP, |head| theory.signature.symbols[head].sort),
        )
    }

    pub fn occurrence(&mut self, id: OccurrenceId, scope: &Scope) -> Partial {
        self.peek(id, scope).expect("an entry is selected before its parts are used")
    }

    /// What an occurrence stands for, unless it lies in an entry that has not been selected.
    pub fn peek(&mut self, id: OccurrenceId, scope: &Scope) -> Option<Partial> {
        let form = match scope.tree.occurrences[id] {
            Occurrence::Subject(index) => return Some(scope.subjects[index]),
            Occurrence::Key(entry) => return Some(scope.entries.get(&entry)?.0),
            Occurrence::Value(entry) => return Some(scope.entries.get(&entry)?.1),
            Occurrence::Field { of, index, arity, sort } => {
                let of = self.peek(of, scope)?;
                return Some(self.field(of, index, arity, sort));
            }
            Occurrence::Item { list, index } => Form::Element { list: self.peek(list, scope)?, index },
            Occurrence::Middle { list, front, back } => {
                Form::Middle { list: self.peek(list, scope)?, front, back }
            }
            Occurrence::Without { collection, entry } => {
                let &(key, value) = scope.entries.get(&entry)?;
                Form::Without { collection: self.peek(collection, scope)?, key, value }
            }
        };
        Some(self.partial(form))
    }

    /// Loads the parts that a right side uses, before it runs. The values that they were parts of can then
    /// be released at once, which leaves the parts uniquely owned.
    pub fn pin(&mut self, right: &Term, scope: &Scope) {
        right.walk(&mut |term| {
            if let Term::Variable(occurrence) = term {
                let partial = self.occurrence(*occurrence, scope);
                let is_part = match *self.form(partial) {
                    Form::Field { .. } | Form::Element { .. } | Form::Lookup { .. } => true,
                    // Were it first loaded in a branch, the state would still own it there.
                    Form::Slot(slot) => self.changes_in_place(slot.sort),
                    _ => false,
                };
                if is_part {
                    self.boxed(partial);
                }
            }
        });
    }
}
