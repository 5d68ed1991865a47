//! Matching products, conjunctions, collections and concatenations, by handing their parts to the pattern's.

use kcore::{Domain, SortId};

use super::{EFFORT, Goal, Search, Ways, only_if, pairwise};
use crate::algebra::Substitution;
use crate::algebra::concatenation::parts;
use crate::algebra::keyed::{entries, removal, split};
use crate::term::{Operator, Term};

/// A list pattern is tried only on a list with at most this many known items.
const MOST_ITEMS: usize = 256;

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

impl Search<'_> {
    /// The single entries and the other parts of a map or set.
    pub(super) fn pieces(&self, collection: &Term) -> Vec<Term> {
        let singletons =
            entries(collection).map(|(key, value)| self.scope.singleton(collection.sort(), key, value));
        singletons.chain(split(collection).1.iter().cloned()).collect()
    }

    /// Each pattern but the last takes one operand, and the last takes all that are left.
    pub(super) fn share(
        &self,
        operator: Operator,
        sort: SortId,
        patterns: &[Term],
        subjects: &[Term],
        bound: &Substitution,
    ) -> Ways {
        let is_absorbing = |pattern: &Term| {
            (pattern.as_variable().is_some() && !bound.contains_key(pattern), pattern.as_entries().is_none())
        };
        let Some((index, pattern)) =
            patterns.iter().enumerate().min_by_key(|(_, pattern)| is_absorbing(pattern))
        else {
            return only_if(subjects.is_empty());
        };
        if patterns.len() == 1 && pattern.as_entries().is_none() {
            let rest = match operator {
                Operator::Union => self.scope.union(sort, subjects),
                _ if subjects.is_empty() => return Vec::new(),
                Operator::And => self.scope.all(subjects.iter().cloned()),
                _ => subjects
                    .iter()
                    .fold(Term::int(1), |product, factor| self.scope.multiply(&product, factor)),
            };
            return vec![
                self.before_removal(pattern, &rest, bound).unwrap_or_else(|| pairwise([pattern], [&rest])),
            ];
        }
        let way = |(place, subject): (usize, &Term)| {
            let mut goals = vec![Goal::Share {
                operator,
                sort,
                patterns: without(patterns, index),
                subjects: without(subjects, place),
            }];
            goals.extend(match pattern.as_entries() {
                Some(_) => subject.as_entries().map(|_| pairwise(pattern.members(), subject.members()))?,
                None => pairwise([pattern], [subject]),
            });
            Some(goals)
        };
        subjects.iter().enumerate().take(EFFORT as usize).filter_map(way).collect()
    }

    /// For the rest of an update `M[K <- V]`: proposes as `M` the subject from which `K` is not removed.
    fn before_removal(&self, pattern: &Term, subject: &Term, bound: &Substitution) -> Option<Vec<Goal>> {
        let (base, keys) = removal(pattern).filter(|(_, keys)| self.is_bound(keys, bound))?;
        let keys = self.scope.substitute(keys, bound);
        let mut restored = self.scope.table(subject.sort(), split(subject).0.cloned().unwrap_or_default());
        for part in split(subject).1 {
            let part = match removal(part).and_then(|(base, removed)| Some((base, removed.as_entries()?))) {
                Some((base, removed)) => {
                    let others = removed.keys().filter(|key| entries(&keys).all(|(other, _)| other != *key));
                    self.scope.remove_all(base, &self.scope.set(keys.sort(), others))
                }
                None => part.clone(),
            };
            let is_joinable =
                self.scope.is_set(part.sort()) || self.scope.holds(self.scope.disjoint(&restored, &part));
            restored = is_joinable.then(|| self.scope.union(subject.sort(), [&restored, &part]))?;
        }
        Some(pairwise([base], [&restored]))
    }

    /// The parts of a concatenation, with each known item on its own.
    pub(super) fn segments(&self, term: &Term) -> Option<Vec<Term>> {
        let mut segments = Vec::new();
        for part in parts(term) {
            match part.as_items() {
                Some(items) if items.len() > MOST_ITEMS => return None,
                Some(items) => {
                    segments.extend(items.iter().map(|item| self.scope.list(term.sort(), [item.clone()])))
                }
                None => segments.push(part.clone()),
            }
        }
        Some(segments)
    }

    /// A variable takes any run of parts, and anything else one. Only in a list can a run be empty.
    pub(super) fn divide(&self, sort: SortId, patterns: &[Term], subjects: &[Term]) -> Ways {
        let Some((pattern, patterns)) = patterns.split_first() else { return only_if(subjects.is_empty()) };
        let shortest = usize::from(
            self.scope.domain(sort) != Some(Domain::List)
                || patterns.iter().any(|next| next.as_variable().is_some()),
        );
        let lengths = match pattern.as_variable() {
            Some(_) if patterns.is_empty() => subjects.len().max(shortest)..=subjects.len(),
            Some(_) => shortest..=subjects.len(),
            None => 1..=subjects.len().min(1),
        };
        let way = |length: usize| {
            let (taken, mut subjects) =
                (self.scope.concatenate(sort, &subjects[..length]), subjects[length..].to_vec());
            let own = match (pattern.as_items(), pattern.as_literal().zip(taken.as_literal())) {
                (Some(_), _) => taken.as_items().map(|_| pairwise(pattern.members(), taken.members()))?,
                (_, Some(_))
                    if self.scope.is_at_most(&self.scope.size(pattern), &self.scope.size(&taken)) =>
                {
                    let cut = self.scope.size(pattern);
                    subjects.splice(
                        ..0,
                        parts(&self.scope.slice(&taken, &cut, &self.scope.size(&taken))).iter().cloned(),
                    );
                    pairwise([pattern], [&self.scope.slice(&taken, &Term::int(0), &cut)])
                }
                _ => pairwise([pattern], [&taken]),
            };
            Some([vec![Goal::Divide { sort, patterns: patterns.to_vec(), subjects }], own].concat())
        };
        lengths.filter_map(way).collect()
    }
}
