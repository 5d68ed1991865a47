//! The template of a map: entries under fixed keys, some of which it may lack, and the rest.

use kcore::{Hook, SortId};

use super::shortened;
use super::site::Site;
use super::template::{Holes, Position, Shape, Surroundings};
use crate::algebra::Substitution;
use crate::term::{Entries, Operator, Term};

/// With more entries than this that may be missing, the rest of the map is unknown.
const MOST_OPTIONAL: usize = 16;
/// How much of a key goes into the name of a hole.
const LONGEST_KEY: usize = 10;

pub struct Table {
    original: Term,
    entries: Vec<Entry>,
    rest: Rest,
}

struct Entry {
    key: Term,
    value: Shape,
    /// The variable that says whether the map has it, unless it always does.
    presence: Option<Term>,
}

enum Rest {
    Parts(Vec<Part>),
    /// A variable, less the keys of the entries.
    Unknown(Term),
}

enum Part {
    Kept(Term),
    /// Known entries, from which a set of keys that may be among theirs is removed.
    Doubtful(Table, Term),
}

/// A map as the algebra keeps it.
struct Pieces<'t> {
    known: Option<&'t Entries>,
    /// An entry, and the condition under which it is there.
    optional: Vec<(&'t Term, &'t Term, &'t Term)>,
    others: Vec<&'t Term>,
}

impl<'t> Pieces<'t> {
    fn of(map: &'t Term) -> Pieces<'t> {
        let mut pieces = Pieces { known: None, optional: Vec::new(), others: Vec::new() };
        for part in map.operands(Operator::Union).unwrap_or(std::slice::from_ref(map)) {
            match (part.as_entries(), optional_entry(part)) {
                (Some(entries), _) => pieces.known = Some(entries),
                (_, Some(entry)) => pieces.optional.push(entry),
                _ => pieces.others.push(part),
            }
        }
        pieces
    }

    /// The value under this very key, and where it is there.
    fn get(&self, key: &Term) -> Option<(&'t Term, Term)> {
        let certain = self.known.and_then(|known| known.get(key)).map(|value| (value, Term::TRUE));
        let optional = || self.optional.iter().find(|(other, ..)| *other == key);
        certain.or_else(|| optional().map(|(_, value, presence)| (*value, (*presence).clone())))
    }

    /// The entries from which these keys are removed.
    fn doubtful(&self, keys: &Term) -> Option<&'t Term> {
        self.others
            .iter()
            .filter_map(|part| doubtful(part))
            .find(|(_, own)| *own == keys)
            .map(|(base, _)| base)
    }
}

fn optional_entry(part: &Term) -> Option<(&Term, &Term, &Term)> {
    let [presence, then, otherwise] = part.operands(Operator::If)? else { return None };
    let entries = then.as_entries().filter(|entries| entries.len() == 1)?;
    let (key, value) = entries.iter().next()?;
    otherwise.as_entries()?.is_empty().then_some((key, value, presence))
}

fn doubtful(part: &Term) -> Option<(&Term, &Term)> {
    match part.operands(Operator::Builtin(Hook::MapRemoveAll))? {
        [base, keys] if base.as_entries().is_some() => Some((base, keys)),
        _ => None,
    }
}

fn named(site: &Site, position: &Position, key: &Term) -> Position {
    let key = shortened(&site.rewriter.algebra.show(key), LONGEST_KEY);
    position.child(format!("{}[{key}]", position.label()), SortId::KITEM)
}

impl Table {
    pub fn of(map: &Term) -> Table {
        let pieces = Pieces::of(map);
        let entry = |(key, value): (&Term, &Term)| Entry {
            key: key.clone(),
            value: Shape::Kept(value.clone()),
            presence: None,
        };
        let part = |part: &&Term| match doubtful(part) {
            Some((base, keys)) => Part::Doubtful(Table::of(base), keys.clone()),
            None => Part::Kept((*part).clone()),
        };
        let mut entries: Vec<_> = pieces.known.into_iter().flat_map(Entries::iter).map(entry).collect();
        // Those that an earlier loop has left in doubt.
        entries.extend(pieces.optional.iter().map(|&(key, value, presence)| Entry {
            presence: Some(presence.clone()),
            ..entry((key, value))
        }));
        Table { original: map.clone(), entries, rest: Rest::Parts(pieces.others.iter().map(part).collect()) }
    }

    pub fn sort(&self) -> SortId {
        self.original.sort()
    }

    pub fn widen(&mut self, site: &mut Site, around: &Surroundings, position: &Position, map: &Term) -> bool {
        let (pieces, algebra) = (Pieces::of(map), site.algebra());
        let (mut is_wider, mut is_lost) = (false, false);
        self.entries.retain_mut(|entry| {
            let key = site.narrowed(&entry.key);
            let presence = match pieces.get(&key) {
                Some((value, presence)) => {
                    if !matches!(&entry.value, Shape::Kept(kept) if kept == value) {
                        is_wider |= entry.value.widen(site, around, &named(site, position, &key), value);
                    }
                    presence
                }
                None if site.has_key(map, &key).is_false() => Term::FALSE,
                None => {
                    is_lost = true;
                    return false;
                }
            };
            let known = entry.presence.clone().unwrap_or(Term::TRUE);
            if around.is_fixed(&known) && site.narrowed(&known) != presence {
                let name = format!("has({})", named(site, position, &key).label());
                (entry.presence, is_wider) = (Some(algebra.fresh(&name, SortId::BOOL)), true);
            }
            true
        });
        if matches!(self.rest, Rest::Unknown(_)) {
            return is_wider || is_lost;
        }
        let grown = self.add_entries(site, around, position, &pieces).filter(|_| !is_lost);
        match grown.and_then(|grown| Some(grown | self.widen_parts(site, around, position, &pieces)?)) {
            Some(grown) => is_wider || grown,
            None => {
                self.rest = Rest::Unknown(algebra.fresh(&position.label(), self.sort()));
                true
            }
        }
    }

    /// Whether there are new entries. `None` if one of them is not certainly new, or its key may vary.
    fn add_entries(
        &mut self,
        site: &mut Site,
        around: &Surroundings,
        position: &Position,
        pieces: &Pieces,
    ) -> Option<bool> {
        let (algebra, original) = (site.algebra(), site.narrowed(&self.original));
        let own: rustc_hash::FxHashSet<Term> =
            self.entries.iter().map(|entry| site.narrowed(&entry.key)).collect();
        let optional = pieces.optional.iter().map(|&(key, value, _)| (key, value));
        let all = pieces.known.into_iter().flat_map(Entries::iter).chain(optional);
        let (mut is_wider, mut is_complete) = (false, true);
        for (key, value) in all.filter(|(key, _)| !own.contains(key)) {
            let has_room = self.entries.iter().filter(|it| it.presence.is_some()).count() < MOST_OPTIONAL;
            if !(has_room && around.is_fixed(key) && site.has_key(&original, key).is_false()) {
                is_complete = false;
                continue;
            }
            let position = named(site, position, key);
            let presence = Some(algebra.fresh(&format!("has({})", position.label()), SortId::BOOL));
            let value = Shape::hole(&algebra, &position, value.sort());
            self.entries.push(Entry { key: key.clone(), value, presence });
            is_wider = true;
        }
        is_complete.then_some(is_wider)
    }

    /// `None` if the map has other parts.
    fn widen_parts(
        &mut self,
        site: &mut Site,
        around: &Surroundings,
        position: &Position,
        pieces: &Pieces,
    ) -> Option<bool> {
        let Rest::Parts(parts) = &mut self.rest else { return Some(false) };
        let mut is_wider = false;
        (parts.len() == pieces.others.len()).then_some(())?;
        for part in parts {
            match part {
                Part::Kept(kept) => pieces.others.contains(&&site.narrowed(kept)).then_some(())?,
                Part::Doubtful(table, keys) => {
                    let (base, count) = (pieces.doubtful(&site.narrowed(keys))?, table.entries.len());
                    is_wider |= table.widen(site, around, position, base);
                    (table.entries.len() == count && table.is_plain()).then_some(())?;
                }
            }
        }
        Some(is_wider)
    }

    fn is_plain(&self) -> bool {
        matches!(self.rest, Rest::Parts(_)) && self.entries.iter().all(|entry| entry.presence.is_none())
    }

    pub fn build(&self, site: &mut Site, holes: &mut Holes) -> Term {
        let (algebra, sort) = (site.algebra(), self.sort());
        let apply = |hook, sort, arguments: &[Term]| algebra.plain().builtin(hook, sort, arguments).term;
        let mut parts = Vec::new();
        match &self.rest {
            Rest::Unknown(variable) => {
                holes.variables.push(variable.clone());
                let keys = self.entries.iter().map(|entry| &entry.key);
                parts.push(keys.fold(variable.clone(), |rest, key| algebra.plain().without(&rest, key)));
            }
            Rest::Parts(own) => parts.extend(own.iter().map(|part| match part {
                Part::Kept(part) => part.clone(),
                Part::Doubtful(table, keys) => {
                    apply(Hook::MapRemoveAll, sort, &[table.build(site, holes), keys.clone()])
                }
            })),
        }
        let (optional, certain): (Vec<_>, Vec<_>) = self.entries.iter().partition(|it| it.presence.is_some());
        for Entry { key, value, .. } in certain {
            parts.push(apply(Hook::MapElement, sort, &[key.clone(), value.build(site, holes)]));
        }
        let mut map = algebra.plain().union(sort, &parts);
        let nothing = algebra.plain().union(sort, []);
        for Entry { key, value, presence } in optional {
            let (presence, first) = (presence.clone().unwrap_or(Term::TRUE), holes.numbers.len());
            let entry = apply(Hook::MapElement, sort, &[key.clone(), value.build(site, holes)]);
            holes.optional.push((presence.clone(), holes.numbers[first..].to_vec()));
            holes.domain.push(algebra.not(&algebra.and(&presence, &algebra.plain().has_key(&map, key))));
            map = algebra.plain().union(sort, [&map, &algebra.if_then_else(&presence, &entry, &nothing)]);
            if !self.original.contains(&presence) {
                holes.variables.push(presence);
            }
        }
        map
    }

    /// Reads its own holes, and returns the shapes of its values with what stands in their places.
    pub fn read(&self, site: &Site, map: &Term, values: &mut Substitution) -> Vec<(&Shape, Term)> {
        let (pieces, mut inner) = (Pieces::of(map), Vec::new());
        for Entry { key, value, presence } in &self.entries {
            let found = pieces.get(&site.narrowed(key));
            if let Some(variable) = presence.as_ref().filter(|presence| !self.original.contains(presence)) {
                values
                    .insert(variable.clone(), found.as_ref().map_or(Term::FALSE, |(_, there)| there.clone()));
            }
            inner.extend(found.map(|(term, _)| (value, term.clone())));
        }
        match &self.rest {
            Rest::Unknown(variable) => _ = values.insert(variable.clone(), map.clone()),
            Rest::Parts(parts) => {
                for part in parts {
                    if let Part::Doubtful(table, keys) = part
                        && let Some(base) = pieces.doubtful(&site.narrowed(keys))
                    {
                        inner.extend(table.read(site, base, values));
                    }
                }
            }
        }
        inner
    }

    /// The shapes of its entries' values, with what stands in their places.
    pub fn values(&mut self, site: &Site, map: &Term) -> Vec<(&mut Shape, Term)> {
        let pieces = Pieces::of(map);
        let entries = self.entries.iter_mut();
        entries
            .filter_map(|it| Some((&mut it.value, pieces.get(&site.narrowed(&it.key))?.0.clone())))
            .collect()
    }
}
