//! Sequences of sort `K`, in which an unknown part may stand anywhere. Appends nest to the right, so the
//! front of one is always unknown.

use std::collections::VecDeque;

use kcore::{Hook, SortId, SymbolId};

use super::Algebra;
use crate::term::{Operator, Term};

/// The items of a sequence, and its unknown parts, which alone are of sort `K`.
fn parts(sequence: &Term) -> impl Iterator<Item = &Term> {
    let mut rest = Some(sequence);
    std::iter::from_fn(move || {
        let sequence = rest.take()?;
        match (sequence.operator(), sequence.arguments()) {
            (Operator::Constructor(SymbolId::EMPTY), _) => None,
            (Operator::Constructor(SymbolId::THEN) | Operator::Builtin(Hook::KAppend), [first, others]) => {
                rest = Some(others);
                Some(first)
            }
            _ => Some(sequence),
        }
    })
}

fn is_item(part: &Term) -> bool {
    part.sort() != SortId::K
}

pub(super) fn has_item(sequence: &Term) -> bool {
    parts(sequence).any(is_item)
}

impl Algebra {
    pub fn append(&self, front: &Term, back: &Term) -> Term {
        if *back == Term::EMPTY {
            return front.clone();
        }
        self.prepend(parts(front).collect::<Vec<_>>().into_iter(), back)
    }

    fn prepend<'t>(&self, parts: impl DoubleEndedIterator<Item = &'t Term>, back: &Term) -> Term {
        parts.rfold(back.clone(), |rest, part| match is_item(part) {
            true => self.construct(SymbolId::THEN, &[part.clone(), rest]),
            false if rest == Term::EMPTY => part.clone(),
            false => self.opaque(Hook::KAppend, SortId::K, [part, &rest]),
        })
    }

    /// Pairs off what the two have at their fronts and at their backs.
    pub(super) fn equal_sequences(&self, left: &Term, right: &Term) -> Term {
        let [mut left, mut right] = [left, right].map(|sequence| parts(sequence).collect::<VecDeque<_>>());
        let pair_off = |one: &Term, other: &Term| one == other || is_item(one) && is_item(other);
        let mut pairs = Vec::new();
        while left.front().zip(right.front()).is_some_and(|(one, other)| pair_off(one, other)) {
            pairs.extend(left.pop_front().zip(right.pop_front()));
        }
        while left.back().zip(right.back()).is_some_and(|(one, other)| pair_off(one, other)) {
            pairs.extend(left.pop_back().zip(right.pop_back()));
        }
        let middles = if left.is_empty() || right.is_empty() {
            let is_empty =
                |part: &Term| if is_item(part) { Term::FALSE } else { self.equation(part, &Term::EMPTY) };
            self.all(left.into_iter().chain(right).map(is_empty))
        } else {
            let [left, right] = [left, right].map(|parts| self.prepend(parts.into_iter(), &Term::EMPTY));
            self.equation(&left, &right)
        };
        self.all(pairs.into_iter().map(|(one, other)| self.equal(one, other)).chain([middles]))
    }
}
