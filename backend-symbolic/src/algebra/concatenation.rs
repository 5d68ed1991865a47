//! What lists, strings and byte strings have in common: concatenation, size and equality.

use std::collections::VecDeque;

use kcore::{Domain, Hook, SortId, Value};

use super::indexing::{Layer, Window, repetition};
use super::{Scope, application, digest_size};
use crate::term::{Items, Operator, Term};

/// Whether every item, character or byte has its own place in the term.
pub(super) fn is_explicit(part: &Term) -> bool {
    matches!(part.operator(), Operator::Literal | Operator::Items(_))
}

fn is_empty(part: &Term) -> bool {
    let is_blank =
        |value: &Value| value.as_bytes().is_some_and(<[u8]>::is_empty) || value.as_str() == Some("");
    part.as_items().is_some_and(Items::is_empty) || part.as_literal().is_some_and(is_blank)
}

/// What a term is the concatenation of.
pub(super) fn parts(term: &Term) -> &[Term] {
    match term.operands(Operator::Concat) {
        Some(parts) => parts,
        None if is_empty(term) => &[],
        None => std::slice::from_ref(term),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Front,
    Back,
}

impl Scope<'_> {
    pub(super) fn list(&self, sort: SortId, items: impl IntoIterator<Item = Term>) -> Term {
        items.into_iter().collect::<Items>().into_term(self.head_of(sort), sort)
    }

    pub fn concatenate<'t>(&self, sort: SortId, terms: impl IntoIterator<Item = &'t Term>) -> Term {
        let mut joined = Vec::<Term>::new();
        terms.into_iter().for_each(|term| self.extend(&mut joined, term));
        match joined.len() {
            0 | 1 => joined.pop().unwrap_or_else(|| self.empty(sort)),
            _ => self.node(Operator::Concat, sort, &joined),
        }
    }

    fn extend(&self, joined: &mut Vec<Term>, term: &Term) {
        for part in parts(term) {
            match joined.last().and_then(|last| self.merged(term.sort(), last, part)) {
                // Only a single part is merged further, so that this ends.
                Some(merged) if parts(&merged).len() > 1 => {
                    joined.pop();
                    joined.extend_from_slice(parts(&merged));
                }
                Some(merged) => {
                    joined.pop();
                    self.extend(joined, &merged);
                }
                None => joined.push(part.clone()),
            }
        }
    }

    /// Two neighbours as one, if both are explicit, repeat the same, or are adjoining slices of one term.
    fn merged(&self, sort: SortId, front: &Term, back: &Term) -> Option<Term> {
        if let Some((front, back)) = front.as_items().zip(back.as_items()) {
            return Some(front.joined(back).into_term(self.head_of(sort), sort));
        }
        if let Some((front, back)) = front.as_literal().zip(back.as_literal()) {
            let joined =
                self.run_hook(self.concatenation_hook(sort), sort, &mut [front.clone(), back.clone()]);
            return Some(self.value(&joined.ok()?));
        }
        if let Some(((count, content), (more, same))) = repetition(front).zip(repetition(back)) {
            return (content == same).then(|| self.repeat(sort, &self.add(count, more), content));
        }
        let (front, back) = (self.window(front)?, self.window(back)?);
        (front.base == back.base && front.end == back.start)
            .then(|| self.slice(front.base, &front.start, &back.end))
    }

    pub(super) fn concatenation_hook(&self, sort: SortId) -> Hook {
        match self.domain(sort) {
            Some(Domain::Map) => Hook::MapConcat,
            Some(Domain::Set) => Hook::SetConcat,
            Some(Domain::List) => Hook::ListConcat,
            Some(Domain::Bytes) => Hook::BytesConcat,
            _ => Hook::StringConcat,
        }
    }

    /// Of a map, set, list, string or byte string.
    pub fn size(&self, mut collection: &Term) -> Term {
        let hook = match self.domain(collection.sort()) {
            Some(Domain::Map | Domain::Set) => return self.cardinality(collection),
            Some(Domain::Bytes) => Hook::BytesLength,
            Some(Domain::String) => Hook::StringLength,
            _ => Hook::ListSize,
        };
        while let Some(base) = Layer::base(collection) {
            collection = base;
        }
        if let Some(items) = collection.as_items() {
            return Term::int(items.len());
        }
        if let Some(parts) = collection.operands(Operator::Concat) {
            return self.total(parts.iter().map(|part| self.size(part)));
        }
        if let Some(Window { start, end, .. }) = self.window(collection) {
            return self.subtract(&end, &start);
        }
        if let Some((count, _)) = repetition(collection) {
            return count.clone();
        }
        match application(collection) {
            Some((Hook::BytesInt2bytes, [length, ..])) => length.clone(),
            Some((Hook::MintMInt2bytes, [word])) => Term::int(self.width(word.sort()).div_ceil(8)),
            Some((Hook::StringChr, _)) => Term::int(1),
            Some((hook, _)) if let Some(size) = digest_size(hook) => Term::int(size),
            Some((Hook::BytesBytes2hex, [bytes])) => self.scale(&2.into(), &self.size(bytes)),
            Some((
                Hook::BytesReverse
                | Hook::BytesBytes2string
                | Hook::MapKeysList
                | Hook::MapValues
                | Hook::SetSet2list,
                [source],
            )) => self.size(source),
            _ => (self.in_branches(collection, |branch| self.size(branch)))
                .unwrap_or_else(|| self.compute(hook, SortId::INT, [collection])),
        }
    }

    /// Whether it has exactly, or else at least, this size.
    pub fn has_size(&self, collection: &Term, size: u32, exact: bool) -> Term {
        match (size, exact, collection.head()) {
            (0, true, None) => self.equal(collection, &self.empty(collection.sort())),
            (_, true, _) => self.equal(&self.size(collection), &Term::int(size)),
            (_, false, _) => self.at_most(&Term::int(size), &self.size(collection)),
        }
    }

    /// Pairs off parts of the same size from both ends, as long as that is possible.
    pub(super) fn equal_concatenations(&self, left: &Term, right: &Term) -> Term {
        let sort = left.sort();
        if self.equal(&self.size(left), &self.size(right)).is_false() {
            return Term::FALSE;
        }
        if let Some(formula) = self.equal_encodings(left, right).or_else(|| self.equal_encodings(right, left))
        {
            return formula;
        }
        if let Some((left, right)) = left.as_items().zip(right.as_items()) {
            return self.all(left.iter().zip(right.iter()).map(|(one, other)| self.equal(one, other)));
        }
        let mut sides = [left, right].map(|side| parts(side).iter().cloned().collect::<VecDeque<_>>());
        let mut conjuncts = Vec::new();
        if sides.iter().any(|side| side.len() > 1) {
            for end in [End::Front, End::Back] {
                while let Some(formula) = self.pair_off(&mut sides, end) {
                    conjuncts.push(formula);
                }
            }
        }
        let [one, other] = sides.each_ref().map(|side| self.concatenate(sort, side));
        conjuncts.push(if sides.iter().any(VecDeque::is_empty) {
            self.all(sides.iter().flatten().map(|part| self.is_void(part)))
        } else if conjuncts.is_empty() {
            self.equation(left, right)
        } else {
            self.equal(&one, &other)
        });
        self.all(conjuncts)
    }

    fn is_void(&self, part: &Term) -> Term {
        let size = self.size(part);
        match application(&size) {
            Some((_, [measured])) if measured == part => self.equation(part, &self.empty(part.sort())),
            _ => self.equal(&size, &Term::int(0)),
        }
    }

    /// Takes equally much from one end of both sides, and says that the two pieces are equal.
    fn pair_off(&self, sides: &mut [VecDeque<Term>; 2], end: End) -> Option<Term> {
        let peek =
            |side: &VecDeque<Term>| if end == End::Front { side.front() } else { side.back() }.cloned();
        let mut pieces = [peek(&sides[0])?, peek(&sides[1])?];
        let sizes = pieces.each_ref().map(|piece| self.size(piece));
        let excess = self.subtract(&sizes[0], &sizes[1]).as_small_int()?;
        let longer = usize::from(excess < 0);
        let can_cut = is_explicit(&pieces[longer]) || self.holds_number(&pieces[longer]);
        if excess != 0 && !(can_cut && sizes[1 - longer].as_small_int()? > 0) {
            return None;
        }
        for side in sides.iter_mut() {
            if end == End::Front {
                side.pop_front()
            } else {
                side.pop_back()
            };
        }
        if excess != 0 {
            let cut = if end == End::Front { sizes[1 - longer].clone() } else { Term::int(excess.abs()) };
            let (front, back) = (
                self.slice(&pieces[longer], &Term::int(0), &cut),
                self.slice(&pieces[longer], &cut, &sizes[longer]),
            );
            if end == End::Front {
                pieces[longer] = front;
                sides[longer].push_front(back);
            } else {
                pieces[longer] = back;
                sides[longer].push_back(front);
            }
        }
        Some(self.equal(&pieces[0], &pieces[1]))
    }

    pub(super) fn is_in_list(&self, item: &Term, list: &Term) -> Term {
        self.any(parts(list).iter().map(|part| match (part.as_items(), application(part)) {
            (Some(items), _) => self.any(items.iter().map(|other| self.equal(item, other))),
            (_, Some((Hook::MapKeysList | Hook::SetSet2list, [source]))) => self.has_key(source, item),
            _ => self.opaque(Hook::ListIn, SortId::BOOL, [item, part]),
        }))
    }
}
