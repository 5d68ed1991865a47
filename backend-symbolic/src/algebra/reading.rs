//! Reads a known number of bytes from a place that is not known, or that may lie in any of several writes.
//!
//! Such a slice would be opaque. Here it becomes numbers that are conditional terms: over the few places where it can
//! start, or else over the writes and parts that it can lie within, and as a last resort over those of each byte.

use dashu_int::IBig;
use dashu_int::ops::RemEuclid;

use super::bits::{count, two_to};
use super::indexing::Layer;
use super::polynomial::Polynomial;
use super::{Bounds, Oracle, Scope};
use crate::term::{Operator, Term};

/// The most bytes that are read as one number, and in all.
const CHUNK: usize = 32;
const LONGEST: usize = 32 * CHUNK;
/// The most places that are gone through one by one.
const MOST_PLACES: usize = 256;

/// Asks the solver nothing.
struct Hasty<'o>(&'o dyn Oracle);

impl Oracle for Hasty<'_> {
    fn decide(&self, formula: &Term) -> Option<bool> {
        self.0.glance(formula)
    }

    fn bounds(&self, number: &Term) -> Option<Bounds> {
        self.0.bounds(number)
    }
}

impl Scope<'_> {
    /// `None` if the size is not known, or the byte string has no structure to go into.
    pub(super) fn slice_by_cases(&self, bytes: &Term, start: &Term, end: &Term) -> Option<Term> {
        let size = count(&self.subtract(end, start)).filter(|size| *size <= LONGEST)?;
        let has_parts = bytes.operator() == Operator::Concat || Layer::base(bytes).is_some();
        let is_known = bytes.operator() == Operator::Literal || self.holds_number(bytes);
        if !has_parts && (!is_known || start.is_ground()) {
            return None;
        }
        let order = self.catalogue.big_endian?;
        let chunks = (0..size).step_by(CHUNK).map(|offset| {
            let size = CHUNK.min(size - offset);
            let number = self.number_at(bytes, &self.add(start, &Term::int(offset)), size)?;
            Some(self.encode(bytes.sort(), &Term::int(size), &number, &self.construct(order, &[])))
        });
        Some(self.concatenate(bytes.sort(), &chunks.collect::<Option<Vec<_>>>()?))
    }

    /// The big-endian value of so many bytes. Right where they are in range.
    fn number_at(&self, bytes: &Term, start: &Term, size: usize) -> Option<Term> {
        let end = self.add(start, &Term::int(size));
        if let Some(places) = self.places(bytes, start, size) {
            let case = |place: IBig| {
                let (from, to) = (Term::int(place.clone()), Term::int(place + size));
                Some((self.equal(start, &from), self.big_endian(&self.slice(bytes, &from, &to))?))
            };
            let mut cases = places.into_iter().map(case).collect::<Option<Vec<_>>>()?;
            // With no place at all, it is out of range.
            let last = cases.pop().map_or_else(Term::default, |(_, number)| number);
            return Some(self.first_case(cases, last));
        }
        if let Some(Layer { base, start: from, end: to, source }) = self.layer(bytes) {
            let within = self.lies_within((start, &end), (from, &to));
            let beside =
                self.any([self.at_most(&end, from), self.at_most(&to, start), self.equal(from, &to)]);
            let below = || self.big_endian(&self.slice(base, start, &end));
            let otherwise =
                if self.are_aligned(start, size, [from, &to]) || self.holds(self.or(&within, &beside)) {
                    below()?
                } else {
                    self.if_then_else(&beside, &below()?, &self.bytewise(bytes, start, size))
                };
            return self.where_within(within, &source, &self.subtract(start, from), size, otherwise);
        }
        let Some(parts) = bytes.operands(Operator::Concat) else {
            return Some(self.bytewise(bytes, start, size));
        };
        let offsets = self.offsets(parts);
        let within: Vec<Term> =
            offsets.windows(2).map(|edges| self.lies_within((start, &end), (&edges[0], &edges[1]))).collect();
        let inner = &offsets[1..parts.len()];
        let is_covered = self.are_aligned(start, size, inner) || self.holds(self.any(within.iter().cloned()));
        let straddling = if is_covered { Term::default() } else { self.bytewise(bytes, start, size) };
        let mut cases = parts.iter().zip(&offsets).zip(within).rev();
        cases.try_fold(straddling, |otherwise, ((part, offset), within)| {
            self.where_within(within, part, &self.subtract(start, offset), size, otherwise)
        })
    }

    /// The values that an unknown start can have, if they are few.
    fn places(&self, bytes: &Term, start: &Term, size: usize) -> Option<Vec<IBig>> {
        let polynomial = Polynomial::of(start);
        let stride = Some(polynomial.content()).filter(|stride| !stride.is_zero())?;
        let last = self.range(&self.size(bytes)).greatest.map(|length| length - size);
        let bounds = self.range(start).meet(Bounds { least: Some(IBig::ZERO), greatest: last });
        let (least, greatest) = bounds.least.zip(bounds.greatest)?;
        let first = &least + IBig::from((polynomial.constant - &least).rem_euclid(&stride));
        let places = std::iter::successors(Some(first), |place| Some(place + &stride));
        let places: Vec<IBig> = places.take_while(|place| *place <= greatest).take(MOST_PLACES + 1).collect();
        (places.len() <= MOST_PLACES).then_some(places)
    }

    fn lies_within(&self, (start, end): (&Term, &Term), (from, to): (&Term, &Term)) -> Term {
        if self.subtract(end, start) == self.subtract(to, from) {
            return self.settle(self.equal(start, from));
        }
        self.and(&self.settle(self.at_most(from, start)), &self.settle(self.at_most(end, to)))
    }

    /// Whether none of these edges can fall inside what is read.
    fn are_aligned<'t>(&self, start: &Term, size: usize, edges: impl IntoIterator<Item = &'t Term>) -> bool {
        edges
            .into_iter()
            .all(|edge| Polynomial::difference(edge, start).divided_exactly(&size.into()).is_some())
    }

    /// What is read from `part` where a condition says that it lies within that.
    fn where_within(
        &self,
        within: Term,
        part: &Term,
        start: &Term,
        size: usize,
        otherwise: Term,
    ) -> Option<Term> {
        if within.is_false() {
            return Some(otherwise);
        }
        let is_whole = count(&self.size(part)) == Some(size);
        let slice =
            if is_whole { part.clone() } else { self.slice(part, start, &self.add(start, &Term::int(size))) };
        Some(self.if_then_else(&within, &self.big_endian(&slice)?, &otherwise))
    }

    /// Right where the bytes are in range.
    pub(super) fn bytewise(&self, bytes: &Term, start: &Term, size: usize) -> Term {
        let oracle = Hasty(self.oracle);
        let scope = self.algebra.under(&oracle);
        self.total((0..size).map(|index| {
            let byte = scope.get(bytes, &self.add(start, &Term::int(index)));
            self.scale(&two_to(8 * (size - 1 - index)), &byte)
        }))
    }

    /// The value of a short byte string whose size is known, though those of its parts are not.
    pub(super) fn short_number(&self, bytes: &Term) -> Option<Term> {
        let size =
            count(&self.size(bytes)).filter(|size| *size <= CHUNK && bytes.operator() == Operator::Concat)?;
        Some(self.bytewise(bytes, &Term::int(0), size))
    }

    /// The byte that a literal holds throughout.
    pub(super) fn sole_byte(&self, bytes: &Term) -> Option<Term> {
        let (first, others) = bytes.as_literal()?.as_bytes()?.split_first()?;
        others.iter().all(|other| other == first).then(|| Term::int(*first))
    }
}
