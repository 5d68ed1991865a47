//! Comparing two maps or sets key by key: equality, inclusion and disjointness.

use kcore::{Hook, SortId};

use super::keyed::{entries, removal, split};
use super::{Scope, Selection, application};
use crate::term::{Entries, Term};

impl Scope<'_> {
    pub(super) fn equal_keyed(&self, left: &Term, right: &Term) -> Term {
        if self.is_set(left.sort()) {
            return self.agree(left, right);
        }
        // The parts of a map share no key, so those that both maps have cancel.
        let ((_, lefts), (known, rights)) = (split(left), split(right));
        let shared: Vec<_> =
            entries(left).filter_map(|(key, value)| Some((key, value, known?.get(key)?))).collect();
        let [left, right] = [(left, lefts, rights), (right, rights, lefts)].map(|(map, own, other)| {
            let mut known = split(map).0.cloned().unwrap_or_default();
            shared.iter().for_each(|(key, ..)| known.remove(key));
            let mut own = own.to_vec();
            for part in other {
                own.iter().position(|same| same == part).map(|index| own.remove(index));
            }
            self.union(map.sort(), own.iter().chain([&self.table(map.sort(), known)]))
        });
        let rests = self
            .isolate(&left, &right)
            .or_else(|| self.isolate(&right, &left))
            .unwrap_or_else(|| self.agree(&left, &right));
        self.all(shared.into_iter().map(|(_, one, other)| self.equal(one, other)).chain([rests]))
    }

    /// Solves for the variable of a map that is some entries and a variable.
    fn isolate(&self, map: &Term, other: &Term) -> Option<Term> {
        let (Some(known), [variable]) = split(map) else { return None };
        if variable.as_variable().is_none() || other.contains(variable) || other.as_variable().is_some() {
            return None;
        }
        let rest = self.remove_all(other, &self.set(SortId::SET, known.keys()));
        Some(self.and(&self.has_all(other, known.iter()), &self.equation(variable, &rest)))
    }

    fn has_all<'t>(&self, whole: &Term, entries: impl Iterator<Item = (&'t Term, &'t Term)>) -> Term {
        self.all(entries.map(|(key, value)| self.has_entry(whole, key, value)))
    }

    fn has_entry(&self, collection: &Term, key: &Term, value: &Term) -> Term {
        match self.has_key(collection, key) {
            has_key if has_key.is_false() || self.is_set(collection.sort()) => has_key,
            has_key => self.and(&has_key, &self.equal(&self.lookup(collection, key), value)),
        }
    }

    /// Two collections are equal if they agree on each key that either names, and are equal without those.
    fn agree(&self, left: &Term, right: &Term) -> Term {
        let is_solved =
            |variable: &Term, other: &Term| variable.as_variable().is_some() && !other.contains(variable);
        if left == right || is_solved(left, right) || is_solved(right, left) {
            return self.equation(left, right);
        }
        let keys = self.named_keys(left, right);
        let agreements = entries(&keys).map(|(key, _)| {
            let is_present = self.has_key(left, key);
            let same = || {
                if self.is_set(left.sort()) {
                    self.has_key(right, key)
                } else {
                    self.has_entry(right, key, &self.lookup(left, key))
                }
            };
            self.choose(is_present, same, || self.not(&self.has_key(right, key)))
        });
        let [one, other] = [left, right].map(|side| self.beyond(side, &keys));
        let empty = self.empty(left.sort());
        let rests = match (one == empty, other == empty) {
            (true, false) => self.all(split(&other).1.iter().map(|part| self.is_empty_part(part))),
            (false, true) => self.all(split(&one).1.iter().map(|part| self.is_empty_part(part))),
            _ => self.equation(&one, &other),
        };
        self.all(agreements.chain([rests]))
    }

    fn is_empty_part(&self, part: &Term) -> Term {
        match application(part) {
            Some((Hook::MapKeys, [map])) => self.equal(map, &self.empty(map.sort())),
            Some((Hook::SetIntersection, [left, right]))
                if left.as_entries().or(right.as_entries()).is_some() =>
            {
                self.disjoint(left, right)
            }
            _ => self.equation(part, &self.empty(part.sort())),
        }
    }

    /// The set of the keys that either collection is known to have, may have, or has had removed.
    fn named_keys(&self, left: &Term, right: &Term) -> Term {
        let removals = [left, right].into_iter().flat_map(|side| split(side).1).filter_map(removal);
        let sources = removals.flat_map(<[&Term; 2]>::from).chain([left, right]);
        self.set(self.key_set_sort(left.sort()), sources.flat_map(entries).map(|(key, _)| key))
    }

    /// A collection without some keys, among which are all that it names.
    fn beyond(&self, collection: &Term, keys: &Term) -> Term {
        let unknown = self.each(collection).1.unwrap_or_else(|| self.empty(collection.sort()));
        self.remove_all(&unknown, keys)
    }

    /// Whether `whole` has every entry of `part`.
    pub(super) fn inclusion(&self, part: &Term, whole: &Term) -> Term {
        let (named, unknown) = self.each(part);
        let named = named
            .iter()
            .map(|entry| self.implies(&entry.condition, &self.has_entry(whole, &entry.key, &entry.value)));
        let hook = if self.is_set(part.sort()) { Hook::SetInclusion } else { Hook::MapInclusion };
        let wholes = split(whole).1;
        let unknown = unknown.iter().flat_map(|unknown| split(unknown).1).map(|part| {
            if wholes.contains(part) || removal(part).is_some_and(|(base, _)| wholes.contains(base)) {
                return Term::TRUE;
            }
            let keys = self.named_keys(part, whole);
            let rest = self.beyond(part, &keys);
            if !split(&self.beyond(whole, &keys)).1.contains(&rest) {
                return match whole.as_entries().is_some_and(Entries::is_empty) {
                    true => self.is_empty_part(part),
                    false => self.opaque(hook, SortId::BOOL, [part, whole]),
                };
            }
            self.all(entries(&keys).map(|(key, _)| {
                self.implies(&self.has_key(part, key), &self.has_entry(whole, key, &self.lookup(part, key)))
            }))
        });
        self.all(named.chain(unknown))
    }

    /// Whether two maps, or two sets, have no key in common.
    pub fn disjoint(&self, left: &Term, right: &Term) -> Term {
        let count = |collection: &Term| split(collection).0.map_or(0, Entries::len);
        let (fewer, more) = if count(left) <= count(right) { (left, right) } else { (right, left) };
        let (named, unknown) = match fewer.as_entries() {
            Some(known) => return self.all(known.keys().map(|key| self.not(&self.has_key(more, key)))),
            None => self.each(fewer),
        };
        let is_missing = |entry: &Selection, other| {
            self.implies(&entry.condition, &self.not(&self.has_key(other, &entry.key)))
        };
        let mut conjuncts: Vec<Term> = named.iter().map(|entry| is_missing(entry, more)).collect();
        if let Some(unknown) = &unknown {
            let (named, other) = self.each(more);
            conjuncts.extend(named.iter().map(|entry| is_missing(entry, unknown)));
            for other in other.iter().flat_map(|other| split(other).1) {
                conjuncts.extend(split(unknown).1.iter().map(|part| self.disjoint_parts(part, other)));
            }
        }
        self.all(conjuncts)
    }

    fn disjoint_parts(&self, left: &Term, right: &Term) -> Term {
        let sort = self.key_set_sort(left.sort());
        let formula = |left: &Term, right: &Term| {
            let common = self.intersection(&self.keys(sort, left), &self.keys(sort, right));
            self.settle(self.equation(&common, &self.empty(sort)))
        };
        let excludes = |one: &Term, other: &Term| {
            removal(one).is_some_and(|(_, keys)| split(keys).1.contains(&self.keys(sort, other)))
        };
        let [one, other] = [left, right].map(|part| removal(part).map_or(part, |(base, _)| base));
        let is_certain = excludes(left, other) || excludes(right, one) || formula(one, other).is_true();
        if is_certain { Term::TRUE } else { formula(left, right) }
    }
}
