//! Asking about maps and sets: which keys they have, with which values, and how many.

use kcore::{Hook, SortId};

use super::keyed::{entries, removal, split};
use super::{Scope, Substitution, application};
use crate::term::{Entries, Operator, Term};

/// Where `condition` holds, the collection has this entry. In a set, `value` is 0.
#[derive(Clone, Debug)]
pub struct Selection {
    pub condition: Term,
    pub key: Term,
    pub value: Term,
}

impl Selection {
    fn new(condition: Term, key: &Term, value: &Term) -> Selection {
        Selection { condition, key: key.clone(), value: value.clone() }
    }
}

impl Scope<'_> {
    /// Of a map or set.
    pub fn has_key(&self, collection: &Term, key: &Term) -> Term {
        let (known, others) = split(collection);
        if known.is_some_and(|known| known.get(key).is_some()) {
            return Term::TRUE;
        }
        let rivals = known
            .into_iter()
            .flat_map(|known| known.rivals(key))
            .map(|(other, _)| self.are_equal(key, other));
        self.any(rivals.chain(others.iter().map(|part| self.part_has_key(part, key))))
    }

    fn part_has_key(&self, part: &Term, key: &Term) -> Term {
        if let Some((base, keys)) = removal(part) {
            return self.and(&self.not(&self.has_key(keys, key)), &self.has_key(base, key));
        }
        match application(part) {
            Some((Hook::MapKeys, [map])) => self.has_key(map, key),
            Some((Hook::SetIntersection, [left, right])) => {
                self.and(&self.has_key(left, key), &self.has_key(right, key))
            }
            Some((Hook::SetList2set, [list])) => self.is_in_list(key, list),
            _ => self.in_branches(part, |branch| self.has_key(branch, key)).unwrap_or_else(|| {
                let hook = if self.is_set(part.sort()) { Hook::SetIn } else { Hook::MapInKeys };
                let is_there = self.opaque(hook, SortId::BOOL, [key, part]);
                self.oracle.glance(&is_there).map_or(is_there, Term::from)
            }),
        }
    }

    /// Right where the map has the key.
    pub fn lookup(&self, map: &Term, key: &Term) -> Term {
        if let Some(value) = split(map).0.and_then(|known| known.get(key)) {
            return value.clone();
        }
        let mut selections = self.select(map, key);
        match selections.pop() {
            Some(last) => self.first_case(
                selections.into_iter().map(|one| (one.condition, one.value)).collect(),
                last.value,
            ),
            None => self.unknown_value(map, key),
        }
    }

    /// A later case leaves out that the earlier ones fail, so an entry of an unknown map is the same term whichever
    /// updates lie over it.
    pub(super) fn lookup_or(&self, map: &Term, key: &Term, default: &Term) -> Term {
        if let Some(choice) = self.in_branches(map, |branch| self.lookup_or(branch, key, default)) {
            return choice;
        }
        let mut cases = Vec::<(Term, Term)>::new();
        for Selection { condition, value, .. } in self.select(map, key) {
            let excluded = self.all(cases.iter().map(|(earlier, _)| self.not(earlier)));
            let open = condition.conjuncts().iter().filter(|part| !excluded.conjuncts().contains(part));
            cases.push((self.all(open.cloned()), self.record_under(&condition, value)));
        }
        self.first_case(cases, default.clone())
    }

    /// A record that was changed under an unknown key is a choice among all that it could have been. Where `condition`
    /// gives the key a value it is one of them, and the fields that did not change are then the same in both cases of the lookup.
    fn record_under(&self, condition: &Term, value: Term) -> Term {
        if value.is_ground() || self.signature().domain(value.sort()).is_some() {
            return value;
        }
        let binding = |part: &Term| match part.operands(Operator::Equal)? {
            [unknown, known] | [known, unknown] if known.is_ground() => {
                Some((unknown.clone(), known.clone()))
            }
            _ => None,
        };
        let bindings: Substitution = condition.conjuncts().iter().filter_map(binding).collect();
        if bindings.is_empty() { value } else { self.substitute(&value, &bindings) }
    }

    fn unknown_value(&self, map: &Term, key: &Term) -> Term {
        self.opaque(Hook::MapLookup, self.content_sort(map.sort()), [map, key])
    }

    /// The places where `key` may be, with disjoint conditions: known entries, and then unknown parts. It is
    /// absent where none holds. A certain hit is one selection with the condition `true`.
    pub fn select(&self, collection: &Term, key: &Term) -> Vec<Selection> {
        let (known, others) = split(collection);
        if let Some(value) = known.and_then(|known| known.get(key)) {
            return vec![Selection::new(Term::TRUE, key, value)];
        }
        let mut selections = Vec::new();
        if self.is_set(collection.sort()) {
            selections.push(Selection::new(self.has_key(collection, key), key, &Term::default()));
        } else {
            let rivals = known.into_iter().flat_map(|known| known.rivals(key));
            selections.extend(
                rivals.map(|(other, value)| Selection::new(self.are_equal(key, other), other, value)),
            );
            let is_named = |part: &&Term| removal(part).is_some_and(|(base, _)| base.as_entries().is_some());
            let (named, unknown): (Vec<_>, Vec<_>) = others.iter().partition(is_named);
            selections
                .extend(named.into_iter().chain(unknown).flat_map(|part| self.select_in_part(part, key)));
        }
        let is_certain = selections.iter().any(|selection| selection.condition.is_true());
        selections.retain(|selection| selection.condition.as_bool().unwrap_or(!is_certain));
        selections
    }

    fn select_in_part(&self, part: &Term, key: &Term) -> Vec<Selection> {
        let Some((base, keys)) = removal(part) else {
            let value = self
                .in_branches(part, |branch| self.lookup(branch, key))
                .unwrap_or_else(|| self.unknown_value(part, key));
            return vec![Selection::new(self.part_has_key(part, key), key, &value)];
        };
        let is_kept = self.not(&self.has_key(keys, key));
        let restrict = |selection: Selection| Selection {
            condition: self.and(&is_kept, &selection.condition),
            ..selection
        };
        self.select(base, key).into_iter().map(restrict).collect()
    }

    /// The entries that can be named, with ground keys in the order of a run, and a collection that holds all
    /// the others.
    pub fn each(&self, collection: &Term) -> (Vec<Selection>, Option<Term>) {
        let mut selections: Vec<_> =
            entries(collection).map(|(key, value)| Selection::new(Term::TRUE, key, value)).collect();
        let mut unknown = Vec::new();
        for part in split(collection).1 {
            match removal(part).and_then(|(base, keys)| Some((base.as_entries()?, keys))) {
                Some((doubtful, keys)) => selections.extend(
                    doubtful
                        .iter()
                        .map(|(key, value)| Selection::new(self.not(&self.has_key(keys, key)), key, value)),
                ),
                None => unknown.push(part),
            }
        }
        selections.retain(|selection| !selection.condition.is_false());
        (selections, (!unknown.is_empty()).then(|| self.union(collection.sort(), unknown)))
    }

    pub(super) fn cardinality(&self, collection: &Term) -> Term {
        let (sort, (known, others)) = (collection.sort(), split(collection));
        let is_set = self.is_set(sort);
        let named = known.map(|known| match is_set && (known.has_symbolic_key() || !others.is_empty()) {
            true => self.count_distinct(known, |key| {
                self.not(&self.any(others.iter().map(|part| self.part_has_key(part, key))))
            }),
            false => Term::int(known.len()),
        });
        let mut pairs = others
            .iter()
            .enumerate()
            .flat_map(|(index, one)| others[..index].iter().map(move |other| (one, other)));
        if is_set && !pairs.all(|(one, other)| self.holds(self.disjoint(one, other))) {
            return self.total(named.into_iter().chain([self.opaque(
                Hook::SetSize,
                SortId::INT,
                [&self.union(sort, others)],
            )]));
        }
        self.total(named.into_iter().chain(others.iter().map(|part| self.part_size(part))))
    }

    fn part_size(&self, part: &Term) -> Term {
        let named = |one: &Term, other: &Term| {
            Some(self.count_distinct(one.as_entries()?, |key| self.has_key(other, key)))
        };
        let size = match application(part) {
            Some((Hook::MapRemoveAll | Hook::SetDifference, [base, keys])) => named(keys, base)
                .or_else(|| named(base, keys))
                .map(|removed| self.subtract(&self.size(base), &removed)),
            Some((Hook::SetIntersection, [left, right])) => named(left, right).or_else(|| named(right, left)),
            Some((Hook::MapKeys, [map])) => Some(self.size(map)),
            _ => self.in_branches(part, |branch| self.size(branch)),
        };
        let hook = if self.is_set(part.sort()) { Hook::SetSize } else { Hook::MapSize };
        size.unwrap_or_else(|| self.opaque(hook, SortId::INT, [part]))
    }

    /// How many different values the keys that count have.
    fn count_distinct(&self, known: &Entries, counts: impl Fn(&Term) -> Term) -> Term {
        let (one, zero) = (Term::int(1), Term::int(0));
        self.total(known.keys().enumerate().map(|(index, key)| {
            // Ground keys come first, and differ from each other.
            let earlier = known.keys().take(if key.is_ground() { 0 } else { index });
            let is_new = self.all(earlier.map(|other| self.not(&self.are_equal(key, other))));
            self.if_then_else(&self.and(&is_new, &counts(key)), &one, &zero)
        }))
    }

    /// The entries in the order of a run, if that is known.
    pub(super) fn in_order<'t>(&self, collection: &'t Term) -> Option<&'t Entries> {
        collection.as_entries().filter(|known| known.len() == 1 || !known.has_symbolic_key())
    }
}
