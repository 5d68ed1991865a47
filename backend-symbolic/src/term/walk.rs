//! Walks over a term that do not recurse, and that visit what is shared once.

use itertools::{Either, Itertools};
use kcore::Value;
use kcore::value::{List, Map};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Operator, Term};

/// A term of at most this size is quicker to walk again than to remember.
const SMALL: u32 = 2;
/// A term of more than this size keeps its value, so that a key much like an earlier one costs only what is new in it.
const LARGE: u32 = 16;

impl Term {
    /// The terms directly inside: arguments, items, or keys and values in turn.
    pub fn members(&self) -> impl Iterator<Item = &Term> {
        let members: Box<dyn Iterator<Item = &Term>> = match (self.as_entries(), self.as_items()) {
            (Some(entries), _) => Box::new(entries.iter().flat_map(<[&Term; 2]>::from)),
            (_, Some(items)) => Box::new(items.iter()),
            _ => return Either::Left(self.arguments().iter()),
        };
        Either::Right(members)
    }

    /// Calls `enter` once on this term and on each distinct subterm, parents first and from left to right.
    /// It skips the members of those for which `enter` is false.
    pub fn visit<'t>(&'t self, mut enter: impl FnMut(&'t Term) -> bool) {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![self]);
        while let Some(term) = pending.pop() {
            if seen.insert(term) && enter(term) {
                let start = pending.len();
                pending.extend(term.members());
                pending[start..].reverse();
            }
        }
    }

    /// Computes a result from those of the members, bottom up. Where `shortcut` gives one, the members are
    /// not visited.
    pub fn fold<'t, T: Clone + Default>(
        &'t self,
        mut shortcut: impl FnMut(&'t Term) -> Option<T>,
        mut combine: impl FnMut(&'t Term, &mut [T]) -> T,
    ) -> T {
        if let Some(result) = shortcut(self) {
            return result;
        }
        let mut known = FxHashMap::<&Term, T>::default();
        let (mut pending, mut done) = (vec![(self, self.members(), 0)], Vec::new());
        while let Some((term, members, start)) = pending.last_mut() {
            if let Some(member) = members.next() {
                match known.get(member).cloned().or_else(|| shortcut(member)) {
                    Some(result) => done.push(result),
                    None => pending.push((member, member.members(), done.len())),
                }
                continue;
            }
            let (term, start) = (*term, *start);
            let result = combine(term, &mut done[start..]);
            pending.pop();
            if !pending.is_empty() && (term.size() > SMALL || !term.is_ground()) {
                known.insert(term, result.clone());
            }
            done.truncate(start);
            done.push(result);
        }
        done.pop().unwrap_or_default()
    }

    /// Its variables, each once, from left to right.
    pub fn variables(&self) -> Vec<Term> {
        let mut variables = Vec::new();
        self.visit(|term| {
            variables.extend(term.as_variable().map(|_| term.clone()));
            term.has_variable()
        });
        variables
    }

    /// Whether `part` is this term or occurs in it.
    pub fn contains(&self, part: &Term) -> bool {
        let mut found = false;
        self.visit(|term| {
            found |= term == part;
            !found && term.size() >= part.size() && (term.has_variable() || !part.has_variable())
        });
        found
    }

    /// `None` unless it is ground.
    pub fn to_value(&self) -> Option<Value> {
        let leaf = |term: &Term| match term.operator() {
            Operator::Constructor(symbol) if term.arguments().is_empty() => Some(Value::constant(symbol)),
            _ => term.as_literal().cloned().or_else(|| term.kept_value()),
        };
        let combine = |term: &Term, members: &mut [Value]| {
            let value = term.assemble(members.iter_mut().map(std::mem::take)).unwrap_or_default();
            if term.size() > LARGE {
                term.keep_value(&value);
            }
            value
        };
        self.is_ground().then(|| self.fold(leaf, combine))
    }

    /// The value of a constructor or of a known collection whose members have these values.
    pub(crate) fn assemble(&self, members: impl ExactSizeIterator<Item = Value>) -> Option<Value> {
        match self.operator() {
            Operator::Constructor(symbol) => Some(Value::node(symbol, members)),
            Operator::Entries(head) => Some(Map::from_items(head, members.tuples()).into()),
            Operator::Items(head) => Some(List::from_items(head, members).into()),
            _ => None,
        }
    }
}
