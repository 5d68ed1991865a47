//! Building maps and sets. One is a union of known entries and of other parts, each of which is unknown,
//! or is known entries or an unknown part from which keys that it may or may not have were removed.
//! An update is a removal and a new entry.

use kcore::{Hook, SortId};

use super::sorts::uncast;
use super::{Algebra, Scope, application};
use crate::term::{Entries, Operator, Term};

/// The known entries of a map or set, and its other parts.
pub(super) fn split(collection: &Term) -> (Option<&Entries>, &[Term]) {
    let parts = collection.operands(Operator::Union).unwrap_or(std::slice::from_ref(collection));
    match parts[0].as_entries() {
        Some(entries) => (Some(entries), &parts[1..]),
        None => (None, parts),
    }
}

pub(super) fn entries(collection: &Term) -> impl Iterator<Item = (&Term, &Term)> {
    split(collection).0.into_iter().flat_map(Entries::iter)
}

/// A part from which keys were removed, and the set of them.
pub(super) fn removal(part: &Term) -> Option<(&Term, &Term)> {
    match application(part)? {
        (Hook::MapRemoveAll | Hook::SetDifference, [base, keys]) => Some((base, keys)),
        _ => None,
    }
}

fn is_empty(collection: &Term) -> bool {
    collection.as_entries().is_some_and(Entries::is_empty)
}

impl Algebra {
    /// That of the values of a map, or of the items of a list.
    pub(super) fn content_sort(&self, collection: SortId) -> SortId {
        self.catalogue.contents.get(&collection).copied().unwrap_or(SortId::KITEM)
    }

    pub(crate) fn table(&self, sort: SortId, entries: Entries) -> Term {
        entries.into_term(self.head_of(sort), sort)
    }

    pub(super) fn singleton(&self, sort: SortId, key: &Term, value: &Term) -> Term {
        self.table(sort, Entries::from_iter([(key, value)]))
    }

    pub(super) fn set<'t>(&self, sort: SortId, elements: impl IntoIterator<Item = &'t Term>) -> Term {
        let mut entries = Entries::default();
        elements.into_iter().for_each(|element| entries.insert(element, &Term::default()));
        self.table(sort, entries)
    }

    /// That of a set of keys of this map or set.
    pub(super) fn key_set_sort(&self, collection: SortId) -> SortId {
        if self.is_set(collection) { collection } else { SortId::SET }
    }

    fn assemble(&self, sort: SortId, entries: Entries, mut others: Vec<Term>) -> Term {
        others.sort_unstable();
        if self.is_set(sort) {
            others.dedup();
        }
        if others.is_empty() || !entries.is_empty() {
            others.insert(0, self.table(sort, entries));
        }
        if others.len() == 1 { others.remove(0) } else { self.node(Operator::Union, sort, &others) }
    }

    fn removed(&self, base: &Term, keys: &Term) -> Term {
        let hook = if self.is_set(base.sort()) { Hook::SetDifference } else { Hook::MapRemoveAll };
        if is_empty(base) || is_empty(keys) {
            base.clone()
        } else {
            self.opaque(hook, base.sort(), [base, keys])
        }
    }
}

impl Scope<'_> {
    /// Of sets, or of maps that share no key.
    pub(crate) fn union<'t>(&self, sort: SortId, collections: impl IntoIterator<Item = &'t Term>) -> Term {
        let (mut known, mut others) = (Entries::default(), Vec::new());
        for (entries, parts) in collections.into_iter().map(split) {
            if let Some(entries) = entries {
                let smaller = if entries.len() > known.len() {
                    &std::mem::replace(&mut known, entries.clone())
                } else {
                    entries
                };
                smaller.iter().for_each(|(key, value)| known.insert(key, value));
            }
            others.extend_from_slice(parts);
        }
        others.iter_mut().for_each(|part| self.put_back(&mut known, part));
        self.assemble(sort, known, others)
    }

    /// An entry that was taken out of an unknown part, and is unchanged, returns to it.
    fn put_back(&self, known: &mut Entries, part: &mut Term) {
        let Some((base, keys)) = removal(part).filter(|(base, _)| base.as_entries().is_none()) else {
            return;
        };
        let Some(mut removed) = keys.as_entries().cloned() else { return };
        for (key, _) in entries(keys) {
            let is_original = |value: &Term| {
                self.is_set(base.sort())
                    || application(uncast(value)) == Some((Hook::MapLookup, &[base.clone(), key.clone()]))
            };
            let is_alone = |removed: &Entries| {
                removed.rivals(key).all(|(other, _)| self.are_equal(key, other).is_false())
            };
            if known.get(key).is_some_and(is_original)
                && is_alone(&removed)
                && self.has_key(base, key).is_true()
            {
                known.remove(key);
                removed.remove(key);
            }
        }
        *part = self.removed(base, &self.table(keys.sort(), removed));
    }

    pub(super) fn are_equal(&self, left: &Term, right: &Term) -> Term {
        let are_words = left.sort() == right.sort() && self.width(left.sort()) > 0;
        let formula = if are_words { self.equal_unwrapped(left, right) } else { self.equal(left, right) };
        formula.as_bool().or_else(|| self.oracle.tells_keys(&formula)).map_or(formula, Term::from)
    }

    /// The key of the known entry that certainly has this one.
    fn certain_key<'t>(&self, known: &'t Entries, key: &'t Term) -> Option<&'t Term> {
        let rivals =
            || known.rivals(key).map(|(other, _)| other).find(|other| self.are_equal(key, other).is_true());
        known.get(key).map(|_| key).or_else(rivals)
    }

    pub(super) fn update(&self, map: &Term, key: &Term, value: &Term) -> Term {
        if let (Some(known), others) = split(map)
            && let Some(key) = self
                .certain_key(known, key)
                .or((others.is_empty() && known.rivals(key).next().is_none()).then_some(key))
        {
            let mut known = known.clone();
            known.insert(key, value);
            return self.assemble(map.sort(), known, others.to_vec());
        }
        self.union(map.sort(), [&self.without(map, key), &self.singleton(map.sort(), key, value)])
    }

    /// A map or set without this key, whether or not it has it.
    pub fn without(&self, collection: &Term, key: &Term) -> Term {
        let sort = collection.sort();
        if let (Some(known), others) = split(collection)
            && !self.is_set(sort)
            && let Some(key) = self.certain_key(known, key)
        {
            let mut known = known.clone();
            known.remove(key);
            return self.assemble(sort, known, others.to_vec());
        }
        self.remove_all(collection, &self.set(self.key_set_sort(sort), [key]))
    }

    /// A map or set without the keys that are in a set.
    pub(super) fn remove_all(&self, collection: &Term, keys: &Term) -> Term {
        let (sort, (known, others)) = (collection.sort(), split(collection));
        let (mut kept, mut doubtful) = (known.cloned().unwrap_or_default(), Entries::default());
        let (named, unnamed) = split(keys);
        let mut named = named.cloned().unwrap_or_default();
        let (fewer, more) = if kept.len() < named.len() { (&kept, &named) } else { (&named, &kept) };
        for key in fewer.keys().filter(|key| more.get(key).is_some()).cloned().collect::<Vec<_>>() {
            kept.remove(&key);
            // A map has a key only once.
            if !self.is_set(sort) {
                named.remove(&key);
            }
        }
        let is_settled =
            unnamed.is_empty() && (named.is_empty() || !kept.has_symbolic_key() && !named.has_symbolic_key());
        let keys = self.assemble(keys.sort(), named, unnamed.to_vec());
        if !is_settled {
            for (key, value) in kept.clone().iter() {
                let is_removed = self.has_key(&keys, key).as_bool();
                if is_removed != Some(false) {
                    kept.remove(key);
                }
                if is_removed.is_none() {
                    doubtful.insert(key, value);
                }
            }
        }
        let mut parts = vec![self.table(sort, kept), self.removed(&self.table(sort, doubtful), &keys)];
        parts.extend(others.iter().map(|part| self.remove_from_part(part, &keys)));
        self.union(sort, &parts)
    }

    fn remove_from_part(&self, part: &Term, keys: &Term) -> Term {
        if is_empty(keys) {
            return part.clone();
        }
        if let Some((base, earlier)) = removal(part) {
            return self.remove_all(base, &self.plain().union(keys.sort(), [earlier, keys]));
        }
        if part
            .operands(Operator::If)
            .is_some_and(|choice| choice[1..].iter().all(|it| it.as_entries().is_some()))
            && let Some(choice) = self.in_branches(part, |branch| self.remove_all(branch, keys))
        {
            return choice;
        }
        let unnamed = split(keys).1;
        if !unnamed.is_empty() && unnamed.contains(&self.keys(keys.sort(), part)) {
            return self.empty(part.sort());
        }
        let relevant = entries(keys).filter(|(key, _)| !self.has_key(part, key).is_false());
        self.removed(part, &self.assemble(keys.sort(), relevant.collect(), unnamed.to_vec()))
    }

    /// The keys of a map, as a set of this sort. A set is its own.
    pub(super) fn keys(&self, sort: SortId, collection: &Term) -> Term {
        if self.is_set(collection.sort()) {
            return collection.clone();
        }
        let others = split(collection).1.iter().map(|part| match removal(part) {
            Some((base, keys)) => self.remove_all(&self.keys(sort, base), keys),
            None => self.opaque(Hook::MapKeys, sort, [part]),
        });
        let parts: Vec<Term> =
            others.chain([self.set(sort, entries(collection).map(|(key, _)| key))]).collect();
        self.union(sort, &parts)
    }

    pub(super) fn intersection(&self, left: &Term, right: &Term) -> Term {
        let sort = left.sort();
        if left == right {
            return left.clone();
        }
        let sides = [(left, right), (right, left)].into_iter();
        match sides
            .filter_map(|(one, other)| Some((one.as_entries()?, other)))
            .min_by_key(|(known, _)| known.len())
        {
            Some((known, other)) => {
                let (mut common, mut doubtful) = (Vec::new(), Vec::new());
                for key in known.keys() {
                    match self.has_key(other, key).as_bool() {
                        Some(true) => common.push(key),
                        Some(false) => {}
                        None => doubtful.push(key),
                    }
                }
                let doubtful = self.set(sort, doubtful);
                let rest = if is_empty(&doubtful) {
                    doubtful
                } else {
                    self.commutative(Hook::SetIntersection, sort, &doubtful, other)
                };
                self.union(sort, [&self.set(sort, common), &rest])
            }
            None => self.commutative(Hook::SetIntersection, sort, left, right),
        }
    }

    /// The set of the items of a list.
    pub(super) fn list_to_set(&self, sort: SortId, list: &Term) -> Term {
        let parts =
            super::concatenation::parts(list).iter().map(|part| match (part.as_items(), application(part)) {
                (Some(items), _) => self.set(sort, items.iter()),
                (_, Some((Hook::SetSet2list | Hook::MapKeysList, [source]))) => self.keys(sort, source),
                _ => self.opaque(Hook::SetList2set, sort, [part]),
            });
        self.union(sort, &parts.collect::<Vec<_>>())
    }
}
