//! Reading and writing by position in lists, strings and byte strings.
//!
//! A write at a known place splits a concatenation. Any other is a layer over what was there, and a read
//! goes down through the layers that the oracle shows it to miss. Positions are taken to be in range.

use kcore::{Domain, Hook, SortId};

use super::concatenation::{is_explicit, parts};
use super::{Scope, application};
use crate::term::{Operator, Term};

/// A symbolic index into at most this many known items is a chain of if-then-elses.
const MOST_CASES: usize = 64;
/// A list or byte string of at most this many copies is written out.
const MOST_COPIES: i64 = 1 << 20;

/// A slice that stays as it is.
pub(super) struct Window<'t> {
    pub base: &'t Term,
    pub start: Term,
    pub end: Term,
}

/// A write that stays as it is.
pub(super) struct Layer<'t> {
    pub base: &'t Term,
    pub start: &'t Term,
    pub end: Term,
    pub source: Term,
}

impl Layer<'_> {
    pub fn base(term: &Term) -> Option<&Term> {
        match application(term)? {
            (Hook::BytesReplaceAt | Hook::ListUpdate | Hook::ListUpdateAll, [base, ..]) => Some(base),
            _ => None,
        }
    }
}

/// The count and the content of a run of equal bytes or items.
pub(super) fn repetition(term: &Term) -> Option<(&Term, &Term)> {
    match application(term)? {
        (Hook::BytesPadRight, [base, count, content]) if parts(base).is_empty() => Some((count, content)),
        (Hook::ListMake, [count, content]) => Some((count, content)),
        _ => None,
    }
}

fn position(term: &Term) -> Option<usize> {
    term.as_small_int()?.try_into().ok()
}

impl Scope<'_> {
    pub(super) fn window<'t>(&self, term: &'t Term) -> Option<Window<'t>> {
        let (hook @ (Hook::BytesSubstr | Hook::StringSubstr | Hook::ListRange), [base, start, end]) =
            application(term)?
        else {
            return None;
        };
        let end = if hook == Hook::ListRange { self.subtract(&self.size(base), end) } else { end.clone() };
        Some(Window { base, start: start.clone(), end })
    }

    pub(super) fn layer<'t>(&self, term: &'t Term) -> Option<Layer<'t>> {
        let (base, (hook, [_, start, source])) = (Layer::base(term)?, application(term)?) else {
            return None;
        };
        let source =
            if hook == Hook::ListUpdate { self.list(term.sort(), [source.clone()]) } else { source.clone() };
        Some(Layer { base, start, end: self.add(start, &self.size(&source)), source })
    }

    /// `count` copies of a byte or an item.
    pub fn repeat(&self, sort: SortId, count: &Term, content: &Term) -> Term {
        match (self.domain(sort), count.as_small_int()) {
            (_, Some(0)) => self.empty(sort),
            (Some(Domain::Bytes), Some(..=MOST_COPIES)) => {
                self.compute(Hook::BytesPadRight, sort, [&self.empty(sort), count, content])
            }
            (Some(Domain::Bytes), _) => {
                self.opaque(Hook::BytesPadRight, sort, [&self.empty(sort), count, content])
            }
            (_, Some(count @ 1..=MOST_COPIES)) => {
                self.list(sort, std::iter::repeat_n(content.clone(), count as usize))
            }
            _ => self.compute(Hook::ListMake, sort, [count, content]),
        }
    }

    /// What lies from `start` up to `end`.
    pub(super) fn slice(&self, mut term: &Term, start: &Term, end: &Term) -> Term {
        let sort = term.sort();
        if start == end {
            return self.empty(sort);
        }
        while let Some(layer) = self.layer(term) {
            if !self.misses(&layer, start, end) {
                if let Some(slice) = self.slice_of_layer(&layer, start, end) {
                    return slice;
                }
                break;
            }
            term = layer.base;
        }
        if position(start) == Some(0) && self.is_at_most(&self.size(term), end) {
            return term.clone();
        }
        if let (Some(items), Some(start), Some(end)) = (term.as_items(), position(start), position(end))
            && start <= end
            && end <= items.len()
        {
            return items.slice(start, end).into_term(self.head_of(sort), sort);
        }
        if let Some(window) = self.window(term) {
            return self.slice(window.base, &self.add(&window.start, start), &self.add(&window.start, end));
        }
        match (term.operands(Operator::Concat), repetition(term)) {
            (Some(parts), _) => (self.slice_of_parts(sort, parts, start, end))
                .unwrap_or_else(|[some, from, to]| self.opaque_slice(&some, &from, &to)),
            (_, Some((_, content))) => self.repeat(sort, &self.subtract(end, start), content),
            _ => self.opaque_slice(term, start, end),
        }
    }

    /// Whether a slice lies beside the write, even if it is not known on which side.
    fn misses(&self, layer: &Layer, start: &Term, end: &Term) -> bool {
        let sides = [(end, layer.start), (&layer.end, start)].into_iter();
        self.holds(self.any(sides.map(|(before, after)| self.settle(self.at_most(before, after)))))
    }

    fn opaque_slice(&self, term: &Term, start: &Term, end: &Term) -> Term {
        match self.domain(term.sort()) {
            Some(Domain::Bytes) => (self.sole_byte(term).filter(|_| !start.is_ground() || !end.is_ground()))
                .map(|byte| self.repeat(term.sort(), &self.subtract(end, start), &byte))
                .or_else(|| self.slice_by_cases(term, start, end))
                .unwrap_or_else(|| self.compute(Hook::BytesSubstr, term.sort(), [term, start, end])),
            Some(Domain::String) => self.compute(Hook::StringSubstr, term.sort(), [term, start, end]),
            _ => self.opaque(
                Hook::ListRange,
                term.sort(),
                [term, start, &self.subtract(&self.size(term), end)],
            ),
        }
    }

    /// A slice that is known to meet the write, if it is also known which ends of the write it covers.
    fn slice_of_layer(&self, layer: &Layer, start: &Term, end: &Term) -> Option<Term> {
        // Where the two are equal, either answer will do.
        let order = |one, other| {
            self.settle(self.at_most(one, other))
                .as_bool()
                .or_else(|| self.is_at_most(other, one).then_some(false))
        };
        let (starts_within, ends_within) = (order(layer.start, start)?, order(end, &layer.end)?);
        let (from, to) =
            (if starts_within { start } else { layer.start }, if ends_within { end } else { &layer.end });
        (starts_within == ends_within || self.is_at_most(from, to)).then(|| {
            let written =
                self.slice(&layer.source, &self.subtract(from, layer.start), &self.subtract(to, layer.start));
            self.concatenate(
                written.sort(),
                [&self.slice(layer.base, start, from), &written, &self.slice(layer.base, to, end)],
            )
        })
    }

    /// Where each part starts, and then where the last ends.
    pub(super) fn offsets(&self, parts: &[Term]) -> Vec<Term> {
        let mut offsets = vec![Term::int(0)];
        for (index, part) in parts.iter().enumerate() {
            offsets.push(self.add(&offsets[index], &self.size(part)));
        }
        offsets
    }

    /// If it is not known in which parts it starts and ends, the error has those that it may reach, and its ends in them.
    fn slice_of_parts(
        &self,
        sort: SortId,
        parts: &[Term],
        start: &Term,
        end: &Term,
    ) -> Result<Term, [Term; 3]> {
        let offsets = self.offsets(parts);
        let first = (1..parts.len()).rfind(|&index| self.is_at_most(&offsets[index], start)).unwrap_or(0);
        let last = (first..parts.len() - 1)
            .find(|&index| self.is_at_most(end, &offsets[index + 1]))
            .unwrap_or(parts.len() - 1);
        let (from, to) = (self.subtract(start, &offsets[first]), self.subtract(end, &offsets[first]));
        if first == last {
            return Ok(self.slice(&parts[first], &from, &to));
        }
        let starts_in_first = position(&from) == Some(0) || self.is_at_most(start, &offsets[first + 1]);
        if !starts_in_first || !(*end == offsets[last + 1] || self.is_at_most(&offsets[last], end)) {
            return Err([self.node(Operator::Concat, sort, &parts[first..=last]), from, to]);
        }
        let front = self.slice(&parts[first], &from, &self.size(&parts[first]));
        let back = self.slice(&parts[last], &Term::int(0), &self.subtract(end, &offsets[last]));
        Ok(self.concatenate(sort, [&front].into_iter().chain(&parts[first + 1..last]).chain([&back])))
    }

    /// A list or byte string with `source` written over it from `start` on.
    pub(super) fn overwrite(&self, mut term: &Term, start: &Term, source: &Term) -> Term {
        let (sort, end) = (term.sort(), self.add(start, &self.size(source)));
        if *start == end {
            return term.clone();
        }
        if let (Some(items), Some(start), Some(source)) =
            (term.as_items(), position(start), source.as_items())
            && start + source.len() <= items.len()
        {
            let mut items = items.clone();
            source.iter().enumerate().for_each(|(offset, item)| items.set(start + offset, item));
            return items.into_term(self.head_of(sort), sort);
        }
        while let Some(hidden) = self.layer(term).filter(|layer| layer.start == start && layer.end == end) {
            term = hidden.base;
        }
        let is_list = self.domain(sort) == Some(Domain::List);
        if (position(start).is_some() || !is_list)
            && Layer::base(term).is_none()
            && let Some(back) = self.clean_slice(term, &end, &self.size(term))
            && let Some(front) = self.clean_slice(term, &Term::int(0), start)
        {
            return self.concatenate(sort, [&front, source, &back]);
        }
        match source.as_items().filter(|items| items.len() == 1).and_then(|items| items.get(0)) {
            Some(item) => self.opaque(Hook::ListUpdate, sort, [term, start, item]),
            None => self.opaque(
                if is_list { Hook::ListUpdateAll } else { Hook::BytesReplaceAt },
                sort,
                [term, start, source],
            ),
        }
    }

    /// A slice whose ends fall between parts, or at a known place in one, or in unknown bytes.
    fn clean_slice(&self, term: &Term, start: &Term, end: &Term) -> Option<Term> {
        let slice = match term.operands(Operator::Concat) {
            Some(parts) if start != end => self.slice_of_parts(term.sort(), parts, start, end).ok()?,
            _ => self.slice(term, start, end),
        };
        let is_plain = |base: &Term| {
            term.sort() == SortId::BYTES
                && !is_explicit(base)
                && base.operator() != Operator::Concat
                && Layer::base(base).is_none()
        };
        let is_clean = |edge: &Term| {
            parts(term).contains(edge) || self.window(edge).is_none_or(|window| is_plain(window.base))
        };
        parts(&slice).first().into_iter().chain(parts(&slice).last()).all(is_clean).then_some(slice)
    }

    /// The item or byte at an index that is not negative.
    pub(super) fn get(&self, term: &Term, index: &Term) -> Term {
        let (mut term, mut cases) = (term, Vec::new());
        let mut found = None;
        while let Some(layer) = self.layer(term).filter(|_| found.is_none()) {
            let is_hit = self.settle(match self.subtract(&layer.end, layer.start).as_small_int() {
                Some(1) => self.equal(index, layer.start),
                _ => self.and(
                    &self.settle(self.at_most(layer.start, index)),
                    &self.settle(self.less(index, &layer.end)),
                ),
            });
            let written = || self.get(&layer.source, &self.subtract(index, layer.start));
            match is_hit.as_bool() {
                Some(true) => found = Some(written()),
                Some(false) => {}
                None => cases.push((is_hit, written())),
            }
            term = layer.base;
        }
        self.first_case(cases, found.unwrap_or_else(|| self.get_below_layers(term, index)))
    }

    fn get_below_layers(&self, term: &Term, index: &Term) -> Term {
        if let Some(items) = term.as_items() {
            if let Some(item) = position(index).and_then(|index| items.get(index)) {
                return item.clone();
            }
            if let Some(last) =
                items.iter().next_back().filter(|_| !index.is_ground() && items.len() <= MOST_CASES)
            {
                let is_at = |place| self.settle(self.equal(index, &Term::int(place)));
                let cases = items
                    .iter()
                    .take(items.len() - 1)
                    .enumerate()
                    .map(|(place, item)| (is_at(place), item.clone()));
                return self.first_case(cases.collect(), last.clone());
            }
        }
        if let Some(parts) = term.operands(Operator::Concat) {
            let (offsets, mut cases) = (self.offsets(parts), Vec::new());
            for (place, part) in parts.iter().enumerate() {
                let is_before_next = if place + 1 == parts.len() {
                    Term::TRUE
                } else {
                    self.settle(self.less(index, &offsets[place + 1]))
                };
                let content = || self.get(part, &self.subtract(index, &offsets[place]));
                match is_before_next.as_bool() {
                    Some(true) => return self.first_case(cases, content()),
                    Some(false) => {}
                    None => cases.push((is_before_next, content())),
                }
            }
        }
        match (self.window(term), repetition(term), self.domain(term.sort())) {
            (Some(window), ..) => self.get(window.base, &self.add(&window.start, index)),
            (_, Some((_, content)), _) => content.clone(),
            (.., Some(Domain::Bytes)) => self.byte(term, index),
            _ => self.opaque(Hook::ListGet, self.content_sort(term.sort()), [term, index]),
        }
    }

    /// The value of the first case whose condition holds.
    pub(super) fn first_case(&self, cases: Vec<(Term, Term)>, otherwise: Term) -> Term {
        cases
            .iter()
            .rfold(otherwise, |otherwise, (condition, then)| self.if_then_else(condition, then, &otherwise))
    }

    /// A negative index counts from the end.
    pub(super) fn get_from_either_end(&self, list: &Term, index: &Term) -> Term {
        let is_natural = self.settle(self.at_most(&Term::int(0), index));
        let is_unknown = matches!(
            list.operator(),
            Operator::Variable | Operator::Call(_) | Operator::Field(..) | Operator::Cast
        );
        if is_unknown && is_natural.as_bool().is_none() {
            return self.opaque(Hook::ListGet, self.content_sort(list.sort()), [list, index]);
        }
        let from_end = || self.add(&self.size(list), index);
        self.get(list, &self.choose(is_natural, || index.clone(), from_end))
    }

    /// Right where the list is long enough. A negative index counts from the end.
    pub fn item(&self, list: &Term, index: i32) -> Term {
        self.get_from_either_end(list, &Term::int(index))
    }

    /// A list without its first and last few items. Right where it is long enough.
    pub fn middle(&self, list: &Term, front: u32, back: u32) -> Term {
        self.slice(list, &Term::int(front), &self.subtract(&self.size(list), &Term::int(back)))
    }
}
