//! The parts of the subject that a tree's tests name. Below a term whose head is only supposed, they are
//! selectors of it.

use kcore::matching::{EntryId, Heads, Occurrence, OccurrenceId};
use kcore::{Id, SortId};

use super::{RECENT, Walk};
use crate::algebra::Selection;
use crate::rewrite::Rewriter;
use crate::rewrite::build::Environment;
use crate::term::{Operator, Term};

impl Rewriter<'_> {
    /// A field of `term`, where its head is one of `heads`.
    pub(in crate::rewrite) fn field(&self, term: &Term, heads: &Heads, index: usize) -> Term {
        match term.operator() {
            Operator::Constructor(_) => term.arguments().get(index).cloned(),
            Operator::Call(symbol) if self.algebra.is_only_overloaded(symbol) => {
                term.arguments().get(index).cloned()
            }
            _ => self.algebra.heads(term).intersection(heads).iter().fold(None, |others, head| {
                let field = self.algebra.field(term, head, index);
                Some(others.map_or(field.clone(), |others| {
                    self.algebra.if_then_else(&self.algebra.has_head(term, head), &field, &others)
                }))
            }),
        }
        .unwrap_or_default()
    }
}

impl Environment for Walk<'_, '_> {
    #[inline]
    fn value(&self, rewriter: &Rewriter, occurrence: OccurrenceId) -> Term {
        self.peek(occurrence).cloned().unwrap_or_else(|| self.compute(rewriter, occurrence))
    }
}

impl<'w> Walk<'w, '_> {
    /// An occurrence that is there to be pointed at.
    #[inline]
    pub(super) fn peek(&self, occurrence: OccurrenceId) -> Option<&Term> {
        self.fixed(occurrence).or_else(|| self.in_selection(occurrence))
    }

    /// An occurrence that only constructors lie above.
    #[inline]
    fn fixed(&self, occurrence: OccurrenceId) -> Option<&'w Term> {
        match self.recent[occurrence.index() % RECENT].get() {
            Some((known, term)) if known == occurrence => Some(term),
            _ => self.locate(occurrence),
        }
    }

    fn locate(&self, occurrence: OccurrenceId) -> Option<&'w Term> {
        let term = match self.program.tree.occurrences[occurrence] {
            Occurrence::Subject(index) => self.subjects.get(index)?,
            Occurrence::Field { of, index, .. } => self.fixed(of)?.plain_field(index)?,
            _ => return None,
        };
        self.recent[occurrence.index() % RECENT].set(Some((occurrence, term)));
        Some(term)
    }

    fn in_selection(&self, occurrence: OccurrenceId) -> Option<&Term> {
        match self.program.tree.occurrences[occurrence] {
            Occurrence::Field { of, index, .. } => self.in_selection(of)?.plain_field(index),
            Occurrence::Key(entry) => Some(&self.selection(entry)?.key),
            Occurrence::Value(entry) => Some(&self.selection(entry)?.value),
            _ => None,
        }
    }

    fn selection(&self, entry: EntryId) -> Option<&Selection> {
        self.selected.iter().rfind(|(other, _)| *other == entry).map(|(_, selection)| selection)
    }

    /// The heads that an occurrence can have here, by its place and by the switches on it.
    fn heads(&self, rewriter: &Rewriter, occurrence: OccurrenceId) -> Heads {
        let supposed = self.supposed.iter().filter(|(other, _)| *other == occurrence);
        let placed = rewriter.rules.heads.of(self.sort(rewriter, occurrence));
        supposed.fold(placed.clone(), |heads, (_, narrower)| heads.intersection(narrower))
    }

    /// The sort of an occurrence's place.
    fn sort(&self, rewriter: &Rewriter, occurrence: OccurrenceId) -> SortId {
        match self.program.tree.occurrences[occurrence] {
            Occurrence::Field { sort, .. } => sort,
            Occurrence::Subject(index) => self.subjects[index].sort(),
            Occurrence::Key(entry) | Occurrence::Value(entry) => {
                let collection = self.value(rewriter, self.program.tree.entries[entry].collection).sort();
                let (key, value) = rewriter.rules.theory.entry_sorts(collection);
                if self.program.tree.occurrences[occurrence] == Occurrence::Key(entry) { key } else { value }
            }
            Occurrence::Item { .. } | Occurrence::Middle { .. } | Occurrence::Without { .. } => SortId::KITEM,
        }
    }

    /// An occurrence that has to be built.
    fn compute(&self, rewriter: &Rewriter, occurrence: OccurrenceId) -> Term {
        let oracle = rewriter.path.oracle(&rewriter.algebra);
        let scope = rewriter.algebra.under(&oracle);
        match self.program.tree.occurrences[occurrence] {
            Occurrence::Field { of, index, .. } => {
                let parent = self.value(rewriter, of);
                rewriter.field(&parent, &self.heads(rewriter, of), index)
            }
            Occurrence::Item { list, index } => scope.item(&self.value(rewriter, list), index),
            Occurrence::Middle { list, front, back } => {
                scope.middle(&self.value(rewriter, list), front, back)
            }
            Occurrence::Without { collection, entry } => {
                let collection = self.value(rewriter, collection);
                self.selection(entry)
                    .map_or(collection.clone(), |found| scope.without(&collection, &found.key))
            }
            Occurrence::Subject(_) | Occurrence::Key(_) | Occurrence::Value(_) => Term::default(),
        }
    }
}
