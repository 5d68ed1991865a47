//! Writes maps, sets and lists: element by element, or as updates of an unknown map.

use std::cmp::Reverse;

use itertools::Itertools;
use kcore::{Domain, Hook, SortId};

use super::{LONGEST_CHAIN, Surface, Writer, pending};
use crate::algebra::keyed::{entries, removal, split};
use crate::term::Term;

impl Writer<'_> {
    pub(super) fn collection(&self, term: &Term) -> Surface {
        let sort = term.sort();
        let (unit, element) = match self.algebra.domain(sort) {
            Some(Domain::Map) => (Hook::MapUnit, Hook::MapElement),
            Some(Domain::Set) => (Hook::SetUnit, Hook::SetElement),
            _ => (Hook::ListUnit, Hook::ListElement),
        };
        let mut elements: Vec<Vec<&Term>> = match term.as_entries() {
            Some(entries) => {
                entries.iter().map(|(key, value)| [key, value][..element.arity()].to_vec()).collect()
            }
            None => term.members().map(|item| vec![item]).collect(),
        };
        if term.as_entries().is_some() {
            let text = |key: &Term| {
                Some(kcore::print::brief(
                    self.algebra.signature(),
                    &key.to_value().filter(|_| key.sort() != SortId::INT)?,
                ))
            };
            elements.sort_by_cached_key(|element| {
                (!element[0].is_ground(), element[0].as_int(), text(element[0]), element[0].as_variable())
            });
        }
        match elements.is_empty() {
            true => self.builtin(unit, sort, Vec::new()),
            false => {
                let elements =
                    elements.into_iter().map(|arguments| self.builtin(element, sort, pending(arguments)));
                self.chain(self.algebra.plain().concatenation_hook(sort), sort, elements.collect())
            }
        }
    }

    /// A map as updates of another, if it is what they would give.
    pub(super) fn update(&self, map: &Term) -> Option<Surface> {
        let ((known, parts), scope) = (split(map), self.algebra.plain());
        let (hidden, bases): (Vec<_>, Vec<_>) = parts
            .iter()
            .map(removal)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .partition(|(base, _)| base.as_entries().is_some());
        let [(base, _)] = bases[..] else { return None };
        // An entry that more keys may hide was made earlier.
        let hidden = hidden.into_iter().sorted_by_key(|(_, keys)| Reverse(entries(keys).count()));
        let updates = hidden
            .flat_map(|(doubtful, _)| entries(doubtful))
            .chain(known?.iter())
            .take(LONGEST_CHAIN)
            .collect_vec();
        let is_beside = parts.len() == 1
            && removal(&parts[0])?.1.as_entries()?.keys().eq(updates.iter().map(|(key, _)| *key));
        let is_same =
            || updates.iter().fold(base.clone(), |map, (key, value)| scope.update(&map, key, value)) == *map;
        (!self.algebra.is_set(map.sort()) && (is_beside || is_same())).then(|| {
            updates.iter().fold(Surface::Pending(base.clone()), |updated, (key, value)| {
                self.builtin(
                    Hook::MapUpdate,
                    map.sort(),
                    std::iter::once(updated).chain(pending([*key, *value])).collect(),
                )
            })
        })
    }
}
