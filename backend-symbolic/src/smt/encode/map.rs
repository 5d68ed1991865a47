//! Maps and sets: which keys they have, the value at each, and a size.
//!
//! An operator that builds one has an axiom that gives its entry at a key when the solver meets that key.
//! Where keys clash, which has no value, the first entry is taken.

use std::rc::Rc;

use itertools::Itertools;
use kcore::{Domain, Hook, SortId};
use z3::ast::{Ast, Bool, Dynamic, Int};

use super::{Encoded, Encoder, Traits, is_value};
use crate::smt::universe::{Kind, Universe, count, function, predicate, size};
use crate::term::{Entries, Term};

/// Of a map with more entries than this, only a bound on the size is known.
const LARGE: usize = 1 << 10;

/// With more symbolic keys than this, they are not compared to find the size.
const COMPARED: usize = 32;

/// How many of a query's keys count towards the size of a map.
const COUNTED: usize = 12;

/// Whether a key differs from those before it.
fn is_novel(keys: &[&Dynamic], index: usize) -> Bool {
    Bool::and(&keys[..index].iter().map(|earlier| keys[index].ne(*earlier)).collect_vec())
}

impl Encoded {
    /// That each map whose size a query asks for is at least as large as the keys of the query show.
    pub fn census(universe: &Universe, parts: &[Rc<Encoded>]) -> Option<Encoded> {
        let keys = parts.iter().rev().flat_map(|part| &part.keys).unique().take(COUNTED).collect_vec();
        let bounds = parts.iter().flat_map(|part| &part.counted).unique().map(|map| {
            let present = keys.iter().enumerate().map(|(index, key)| {
                (universe.has_key(map, key) & is_novel(&keys, index)).ite(&count(1), &count(0))
            });
            size(map).ge(Int::add(&present.chain([count(0)]).collect_vec()))
        });
        let bounds = Some(bounds.collect_vec()).filter(|bounds| !bounds.is_empty())?;
        Some(Encoded {
            readings: Vec::new(),
            formula: Bool::and(&bounds),
            keys: Vec::new(),
            counted: Vec::new(),
            traits: Traits::default(),
        })
    }
}

impl Encoder<'_> {
    pub(super) fn map_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        Some(match (hook, term.arguments()) {
            (Hook::MapInKeys | Hook::SetIn, [key, map]) => {
                let (map, key) = (self.boxed(map), self.boxed(key));
                self.has_key(&map, &key).into()
            }
            (Hook::MapLookup, [map, key]) => {
                let (map, key) = (self.boxed(map), self.boxed(key));
                self.has_key(&map, &key);
                let found = self.universe.lookup(&map, &key);
                if term.sort() == SortId::KITEM {
                    return Some(self.sorted(found, SortId::KITEM));
                }
                let value = self.uninterpreted(term);
                let boxed = self.convert(value.clone(), self.kind(term.sort()), Kind::Boxed);
                self.fact(
                    (self.universe.has_key(&map, &key) & self.has_sort(&found, term.sort()))
                        .implies(boxed.eq(found)),
                );
                value
            }
            (Hook::MapSize | Hook::SetSize, [map]) => self.cardinality(map).into(),
            (Hook::MapChoice | Hook::SetChoice, [map]) => {
                let (map, choice) = (self.boxed(map), self.uninterpreted(term));
                let key = self.convert(choice.clone(), self.kind(term.sort()), Kind::Boxed);
                let fact = size(&map).gt(0).implies(self.has_key(&map, &key));
                self.fact(fact);
                choice
            }
            (Hook::MapInclusion | Hook::SetInclusion, [part, whole]) => {
                self.inclusion(hook, part, whole).into()
            }
            (Hook::MapKeys, [map]) => {
                let (set, map) =
                    self.derive(term, [map], |universe, [map], key| (universe.has_key(map, key), None));
                self.fact(size(&set).eq(size(&map[0])));
                set
            }
            (_, [left, right]) => self.combination(term, hook, left, right)?,
            _ => return None,
        })
    }

    fn combination(&mut self, term: &Term, hook: Hook, left: &Term, right: &Term) -> Option<Dynamic> {
        let removes = matches!(hook, Hook::MapRemoveAll | Hook::SetDifference | Hook::MapDifference);
        if !removes && !matches!(hook, Hook::SetIntersection | Hook::MapUpdateAll) {
            return None;
        }
        let (result, [a, b]) = self.derive(term, [left, right], |universe, [a, b], key| {
            let (in_a, in_b) = (universe.has_key(a, key), universe.has_key(b, key));
            let (at_a, at_b) = (universe.lookup(a, key), universe.lookup(b, key));
            match hook {
                Hook::MapRemoveAll => (in_a & !in_b, Some(at_a)),
                Hook::SetDifference => (in_a & !in_b, None),
                Hook::MapDifference => (in_a & !(in_b & at_a.eq(at_b)), Some(at_a)),
                Hook::SetIntersection => (in_a & in_b, None),
                _ => (in_a | &in_b, Some(in_b.ite(&at_b, &at_a))),
            }
        });
        let (own, a, b) = (size(&result), size(&a), size(&b));
        self.fact(match hook {
            _ if removes => own.le(&a) & own.ge(a - b),
            Hook::SetIntersection => own.le(a) & own.le(b),
            _ => own.ge(&a) & own.ge(&b) & own.le(a + b),
        });
        Some(result)
    }

    fn has_key(&mut self, map: &Dynamic, key: &Dynamic) -> Bool {
        if self.enclosing.is_empty() {
            self.keys.push(key.clone());
        }
        let has_key = self.universe.has_key(map, key);
        self.fact(has_key.implies(size(map).gt(0)));
        has_key
    }

    /// A key that shows some statement about these maps to be true, if any does.
    fn witness(&mut self, statement: &str, maps: &[&dyn Ast]) -> Dynamic {
        let key = function(statement, maps, &self.universe.sort(Kind::Boxed));
        self.fact(is_value(&key));
        key
    }

    fn any_key(&self, name: &str) -> Dynamic {
        Dynamic::new_const(name, &self.universe.sort(Kind::Boxed))
    }

    /// `statement` holds at every key, and is instantiated at those that any of `maps` is asked for.
    fn at_every_key(&mut self, maps: &[Dynamic], statement: impl FnOnce(&Universe, &Dynamic) -> Bool) {
        let key = self.any_key("key");
        let triggers = maps.iter().map(|map| self.universe.has_key(map, &key).into()).collect_vec();
        self.axiom(&key, &triggers, &statement(self.universe, &key));
    }

    /// The map whose entry at each key follows from those of `sources`, and those sources.
    fn derive<const N: usize>(
        &mut self,
        term: &Term,
        sources: [&Term; N],
        entry: impl FnOnce(&Universe, &[Dynamic; N], &Dynamic) -> (Bool, Option<Dynamic>),
    ) -> (Dynamic, [Dynamic; N]) {
        let sources = sources.map(|source| self.named(source));
        (self.define_map(term, &sources, |universe, key| entry(universe, &sources, key)), sources)
    }

    fn define_map(
        &mut self,
        term: &Term,
        sources: &[Dynamic],
        entry: impl FnOnce(&Universe, &Dynamic) -> (Bool, Option<Dynamic>),
    ) -> Dynamic {
        let expression = self.uninterpreted(term);
        let map = self.trigger(term, &expression);
        let has_values = self.signature.domain(term.sort()) == Some(Domain::Map);
        self.at_every_key(&[sources, std::slice::from_ref(&map)].concat(), |universe, key| {
            let (is_present, value) = entry(universe, key);
            let has_key = universe.has_key(&map, key).iff(&is_present) & is_present.implies(size(&map).gt(0));
            match value.filter(|_| has_values) {
                Some(value) => has_key & is_present.implies(universe.lookup(&map, key).eq(value)),
                None => has_key,
            }
        });
        map
    }

    pub(super) fn entries(&mut self, term: &Term, entries: &Entries) -> Dynamic {
        if entries.len() > LARGE {
            let map = self.opaque(term, "entries", term.sort());
            self.fact(size(&map).le(count(entries.len())));
            return map;
        }
        let (ground, symbolic): (Vec<_>, Vec<_>) = entries.iter().partition(|(key, _)| key.is_ground());
        let pairs = ground
            .iter()
            .chain(&symbolic)
            .map(|(key, value)| (self.boxed(key), self.boxed(value)))
            .collect_vec();
        let map = self.define_map(term, &[], |_, asked| {
            let is_present = Bool::or(&pairs.iter().map(|(key, _)| asked.eq(key)).collect_vec());
            let choose = |later: Option<Dynamic>, (key, value): &(Dynamic, Dynamic)| {
                Some(later.map_or_else(|| value.clone(), |later| asked.eq(key).ite(value, &later)))
            };
            (is_present, pairs.iter().rfold(None, choose))
        });
        for (key, _) in &pairs {
            let has_key = self.has_key(&map, key);
            self.fact(has_key);
        }
        let keys = pairs.iter().map(|(key, _)| key).collect_vec();
        let novel = (ground.len()..keys.len()).map(|index| is_novel(&keys, index).ite(&count(1), &count(0)));
        self.fact(match symbolic.len() {
            ..=COMPARED => size(&map).eq(Int::add(&novel.chain([count(ground.len())]).collect_vec())),
            _ => size(&map).le(count(pairs.len())),
        });
        map
    }

    pub(super) fn union(&mut self, term: &Term, parts: &[Term]) -> Dynamic {
        let maps = parts.iter().map(|part| self.named(part)).collect_vec();
        let union = self.define_map(term, &maps, |universe, key| {
            let is_present = Bool::or(&maps.iter().map(|map| universe.has_key(map, key)).collect_vec());
            let choose =
                |later: Option<Dynamic>, map| {
                    let value = universe.lookup(map, key);
                    Some(later.map_or_else(
                        || value.clone(),
                        |later| universe.has_key(map, key).ite(&value, &later),
                    ))
                };
            (is_present, maps.iter().rfold(None, choose))
        });
        let total = Int::add(&maps.iter().map(size).collect_vec());
        let are_disjoint =
            maps.iter().tuple_combinations().map(|(a, b)| self.are_disjoint(a, b)).collect_vec();
        self.fact(Bool::and(&are_disjoint).ite(&size(&union).eq(&total), &size(&union).lt(&total)));
        self.frame.facts.extend(maps.iter().map(|map| size(map).le(size(&union))));
        union
    }

    pub(super) fn defined_union(&mut self, term: &Term) -> Option<Dynamic> {
        let [a, b] = term.arguments() else { return None };
        let (a, b) = (self.named(a), self.named(b));
        Some(self.are_disjoint(&a, &b).into())
    }

    fn are_disjoint(&mut self, a: &Dynamic, b: &Dynamic) -> Bool {
        let (are_disjoint, shared) = (predicate("disjoint", &[a, b]), self.witness("shared", &[a, b]));
        let fact = &are_disjoint | self.has_key(a, &shared) & self.has_key(b, &shared);
        self.fact(fact);
        self.at_every_key(&[a.clone(), b.clone()], |universe, key| {
            !(&are_disjoint & universe.has_key(a, key) & universe.has_key(b, key))
        });
        are_disjoint
    }

    fn inclusion(&mut self, hook: Hook, part: &Term, whole: &Term) -> Bool {
        let (part, whole) = (self.named(part), self.named(whole));
        let agrees = |universe: &Universe, key: &Dynamic| {
            let mut is_there = universe.has_key(&whole, key);
            if hook == Hook::MapInclusion {
                is_there &= universe.lookup(&part, key).eq(universe.lookup(&whole, key));
            }
            universe.has_key(&part, key).implies(is_there)
        };
        let (is_included, excess) =
            (predicate("included", &[&part, &whole]), self.witness("excess", &[&part, &whole]));
        self.has_key(&part, &excess);
        self.fact(is_included.ite(&size(&part).le(size(&whole)), &!agrees(self.universe, &excess)));
        self.at_every_key(&[part.clone(), whole.clone()], |universe, key| {
            is_included.implies(agrees(universe, key))
        });
        is_included
    }

    fn cardinality(&mut self, map: &Term) -> Int {
        let map = self.boxed(map);
        let some = self.witness("some", &[&map]);
        let fact = size(&map).gt(0).implies(self.has_key(&map, &some));
        self.fact(fact);
        if self.enclosing.is_empty() {
            self.counted.push(map.clone());
        }
        size(&map)
    }

    /// True of any two maps or sets with one head that differ.
    pub(super) fn maps_differ(&mut self, domain: Domain, a: &Dynamic, b: &Dynamic) -> Bool {
        let key = self.witness("different", &[a, b]);
        let (in_a, in_b) = (self.has_key(a, &key), self.has_key(b, &key));
        let [at_a, at_b] = [a, b].map(|map| self.universe.lookup(map, &key));
        if domain == Domain::Map { in_a.xor(in_b) | in_a & at_a.ne(at_b) } else { in_a.xor(in_b) }
    }
}
