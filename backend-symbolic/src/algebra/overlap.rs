//! Numbers that are read from unknown bytes. A solver sees each as a function of its place alone, which takes no
//! quantifier, and is told here how those that overlap are related.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::bits::{count, two_to};
use super::{Algebra, Scope, application};
use crate::term::{Operator, Term};

/// The most bytes in such a number.
const WIDEST: usize = 32;
/// How many facts one question gets. Any that are left out only make a wrong model possible.
const MOST_FACTS: usize = 512;

/// So many bytes of a variable, from some place on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Excerpt {
    pub source: Term,
    pub start: Term,
    pub size: usize,
}

impl Algebra {
    /// What a slice is, if it is short and of a variable.
    pub(crate) fn excerpt(&self, bytes: &Term) -> Option<Excerpt> {
        let [source, start, end] = bytes.operands(Operator::Builtin(Hook::BytesSubstr))? else { return None };
        source.as_variable()?;
        let size = count(&self.subtract(end, start)).filter(|size| (1..=WIDEST).contains(size))?;
        Some(Excerpt { source: source.clone(), start: start.clone(), size })
    }

    /// The excerpt of which a term is the big-endian value.
    pub(crate) fn excerpt_in(&self, number: &Term) -> Option<Excerpt> {
        match application(number)? {
            (Hook::BytesGet, [source, start]) => source.as_variable().map(|_| Excerpt {
                source: source.clone(),
                start: start.clone(),
                size: 1,
            }),
            _ => self.excerpt(self.big_endian_source(number)?),
        }
    }

    /// That the numbers which these formulas read agree wherever they overlap.
    pub fn overlap_facts<'t>(&self, formulas: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
        let mut reads = Vec::new();
        for formula in formulas {
            formula.visit(|term| {
                reads.extend(self.excerpt_in(term).map(|excerpt| (excerpt, term.clone())));
                !term.is_ground()
            });
        }
        let reads =
            reads.into_iter().unique().sorted_by_key(|(excerpt, _)| WIDEST - excerpt.size).collect_vec();
        let wide = reads.iter().enumerate().take_while(|(_, (excerpt, _))| excerpt.size > 1);
        let pairs = wide.flat_map(|(index, one)| reads[index + 1..].iter().map(move |other| (one, other)));
        let facts = pairs.filter(|(one, other)| one.0.source == other.0.source).flat_map(|(one, other)| {
            let distance = self.subtract(&other.0.start, &one.0.start);
            let distances = match distance.as_small_int() {
                Some(known) => known..known + 1,
                None if other.0.size == 1 => 0..one.0.size as i64,
                None => 0..i64::from(other.0.size < one.0.size),
            };
            distances.filter_map(move |at| {
                Some(self.implies(&self.equal(&distance, &Term::int(at)), &self.agreement(one, other, at)?))
            })
        });
        facts.take(MOST_FACTS).collect()
    }

    /// What holds if the second starts so far after the first. `None` if they then do not overlap.
    fn agreement(&self, one: &(Excerpt, Term), other: &(Excerpt, Term), distance: i64) -> Option<Term> {
        let (from, to) = (distance.max(0), (distance + other.0.size as i64).min(one.0.size as i64));
        let length = usize::try_from(to - from).ok().filter(|length| *length > 0)?;
        let scope = self.plain();
        // These are written as they stand, since their normal forms may be other excerpts.
        let digits = |(excerpt, number): &(Excerpt, Term), end: i64| {
            let unit = two_to(8 * (excerpt.size - end as usize));
            let high = if unit.is_one() {
                number.clone()
            } else {
                self.opaque(Hook::IntEdiv, SortId::INT, [number, &Term::int(unit)])
            };
            scope.modulo(&high, &two_to(8 * length))
        };
        let is_in_range = |Excerpt { source, start, size }: &Excerpt| {
            self.between(&Term::int(0), start, &self.subtract(&scope.size(source), &Term::int(*size)))
        };
        let are_there = self.and(&is_in_range(&one.0), &is_in_range(&other.0));
        Some(self.implies(&are_there, &self.equal(&digits(one, to), &digits(other, to - distance))))
    }
}

impl Scope<'_> {
    /// A quotient that keeps only the first byte of what was read. It is how code reads one byte.
    pub(super) fn first_byte(&self, number: &Term, divisor: &IBig) -> Option<Term> {
        if *divisor != two_to(8 * (WIDEST - 1)) {
            return None;
        }
        let excerpt = |number| self.excerpt_in(number).filter(|excerpt| excerpt.size == WIDEST);
        if let Some(Excerpt { source, start, .. }) = excerpt(number) {
            return Some(self.get(&source, &start));
        }
        let (mut cases, mut rest) = (Vec::new(), number);
        while let Some([condition, then, otherwise]) = rest.operands(Operator::If) {
            cases.push((condition, then));
            rest = otherwise;
        }
        let is_read = |number| {
            excerpt(number).is_some() || number.operator() == Operator::Sum && number.summands().1.count() > 8
        };
        if cases.is_empty() || !cases.iter().map(|(_, then)| *then).chain([rest]).any(is_read) {
            return None;
        }
        let cases = cases.into_iter().map(|(condition, then)| (condition.clone(), self.floor(then, divisor)));
        Some(self.first_case(cases.collect(), self.floor(rest, divisor)))
    }
}
