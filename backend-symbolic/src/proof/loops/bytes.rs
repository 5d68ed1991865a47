//! The template of a byte string whose size stays the same: that of the first visit, with words and regions
//! written over it. A region may grow with each visit, as the one that a loop copies to or clears does.

use dashu_int::IBig;
use dashu_int::ops::RemEuclid;
use itertools::Itertools;
use kcore::Hook;

use super::hypothesis::{Range, differences, edges};
use super::site::Site;
use super::template::{Holes, Number, Position, Surroundings};
use crate::algebra::{Algebra, Substitution};
use crate::term::{Operator, Term};

/// A change of at most so many words at a fixed place is a number for each.
const MOST_WORDS: i64 = 8;
/// The greatest constant that is worth having as the end of a region.
const FARTHEST: i64 = 1 << 20;

pub struct Layout {
    original: Term,
    name: String,
    /// Each with its offset.
    words: Vec<(Term, Number)>,
    regions: Vec<Region>,
}

/// Its ends are terms over the variables of the first visit, and the count of visits.
struct Region {
    range: Range,
    content: Content,
}

enum Content {
    /// The bytes of this string from an offset on.
    Copy(Term, Term),
    Repeated(u8),
    /// The start of a variable.
    Unknown(Term),
}

impl Layout {
    pub fn of(bytes: &Term, position: &Position) -> Layout {
        Layout { original: bytes.clone(), name: position.label(), words: Vec::new(), regions: Vec::new() }
    }

    pub fn has_size_of(&self, site: &mut Site, bytes: &Term) -> bool {
        let algebra = site.algebra();
        let own = algebra.plain().size(&site.narrowed(&self.original));
        bytes.sort() == self.original.sort() && site.are_equal(&own, &algebra.plain().size(bytes))
    }

    pub fn build(&self, site: &mut Site, holes: &mut Holes) -> Term {
        let (algebra, sort) = (site.algebra(), self.original.sort());
        let mut writes = Vec::new();
        for (offset, number) in &self.words {
            let word = number.build(&algebra, holes);
            writes.push((offset, algebra.plain().builtin(Hook::MintMInt2bytes, sort, &[word]).term));
        }
        let mut apply = |holes: &mut Holes, hook, arguments: &[Term]| {
            let oracle = site.path.thorough_oracle(&algebra, &mut site.rewriter.solver);
            let result = algebra.under(&oracle).builtin(hook, sort, arguments);
            holes.domain.push(result.defined);
            result.term
        };
        for Region { range, content } in &self.regions {
            let size = algebra.subtract(&range.end, &range.start);
            holes.domain.push(algebra.at_most(&range.start, &range.end));
            let (source, from) = match content {
                Content::Repeated(byte) => {
                    writes.push((&range.start, algebra.plain().repeat(sort, &size, &Term::int(*byte))));
                    continue;
                }
                Content::Copy(source, from) => (source, from.clone()),
                Content::Unknown(variable) => {
                    holes.variables.push(variable.clone());
                    (variable, Term::int(0))
                }
            };
            let to = algebra.add(&from, &size);
            writes.push((&range.start, apply(holes, Hook::BytesSubstr, &[source.clone(), from, to])));
        }
        writes.into_iter().fold(self.original.clone(), |bytes, (offset, source)| {
            apply(holes, Hook::BytesReplaceAt, &[bytes, offset.clone(), source])
        })
    }

    /// `values` gives the count of visits.
    pub fn read(&self, site: &mut Site, bytes: &Term, values: &mut Substitution) {
        let algebra = site.algebra();
        for (offset, Number { variable, sort }) in &self.words {
            let start = site.narrowed(offset);
            let end = algebra.add(&start, &Term::int(algebra.width(*sort) / 8));
            if let Some(slice) = site.slice(bytes, &start, &end) {
                values.insert(variable.clone(), site.apply(Hook::MintBytes2MInt, *sort, &[slice]));
            }
        }
        for Region { range, content } in &self.regions {
            let [start, end] =
                [&range.start, &range.end].map(|edge| algebra.plain().substitute(edge, values));
            if let Content::Unknown(variable) = content {
                values.extend(site.slice(bytes, &start, &end).map(|slice| (variable.clone(), slice)));
            }
        }
    }

    /// Makes holes of the words that two successive rounds have both changed. What else they change may be moving,
    /// and is left for a general round to show.
    pub fn learn_from_samples(&mut self, site: &mut Site, around: &Surroundings, visits: [&Term; 3]) {
        let algebra = site.algebra();
        let [first, second] = [0, 1].map(|round| {
            let changes = differences(site, visits[round], visits[round + 1]).unwrap_or_default();
            joined(changes.iter().map(|range| rounded(site, range)).collect(), &algebra)
        });
        for range in second.iter().filter(|range| range.is_fixed(around)) {
            if first.iter().any(|earlier| earlier.contains(site, range)) {
                self.add_words(site, range, visits[2]);
            }
        }
    }

    /// Makes room for `bytes`, in which the holes have these values. `first` has those of the first visit.
    /// Returns whether anything changed.
    pub fn widen(
        &mut self,
        site: &mut Site,
        around: &Surroundings,
        expected: &Term,
        bytes: &Term,
        first: &Substitution,
    ) -> bool {
        let algebra = site.algebra();
        let changes = joined(differences(site, expected, bytes).unwrap_or_default(), &algebra);
        for range in &changes {
            let words = rounded(site, range);
            if range.is_fixed(around) && self.add_words(site, &words, bytes) {
                continue;
            }
            if !self.add_growing(site, around, range, bytes) {
                let whole = self.enclosing(site, around, range, first);
                self.add_unknown(site, whole);
            }
        }
        !changes.is_empty()
    }

    /// False if the range is too long for that.
    fn add_words(&mut self, site: &mut Site, range: &Range, bytes: &Term) -> bool {
        let algebra = site.algebra();
        let Some((sort, size)) = site.word() else { return false };
        let length = algebra.subtract(&range.end, &range.start).as_small_int();
        let Some(count) = length.map(|length| length / size as i64).filter(|count| *count <= MOST_WORDS)
        else {
            return false;
        };
        for index in 0..count {
            let start = algebra.add(&range.start, &Term::int(index * size as i64));
            let word = Range { end: algebra.add(&start, &Term::int(size)), start };
            let Some(content) = site.slice(bytes, &word.start, &word.end) else { return false };
            let is_number = matches!(content.operator(), Operator::Literal | Operator::Builtin(_));
            if is_number && self.words.iter().all(|(offset, _)| *offset != word.start) {
                let name = format!("{}[{}]", self.name, algebra.show(&word.start));
                self.words.push((word.start, Number::new(&algebra, &name, sort)));
            } else {
                self.add_unknown(site, word);
            }
        }
        true
    }

    /// If each round writes next to where the last one did, the region is all that they have written. The second
    /// time that it is found to differ, its content is unknown.
    fn add_growing(&mut self, site: &mut Site, around: &Surroundings, range: &Range, bytes: &Term) -> bool {
        let (algebra, count) = (site.algebra(), &around.count);
        let at = |term: &Term, value: Term| {
            algebra.plain().substitute(term, &[(count.clone(), value)].into_iter().collect())
        };
        let next = |term: &Term| at(term, algebra.add(count, &Term::int(1)));
        let first = |term: &Term| at(term, Term::int(0));
        let (is_rising, is_falling) = (next(&range.start) == range.end, next(&range.end) == range.start);
        let whole = match (is_rising, is_falling) {
            (true, _) => Range { start: first(&range.start), end: range.start.clone() },
            (_, true) => Range { start: range.end.clone(), end: first(&range.end) },
            _ => return false,
        };
        if !around.is_fixed(&first(&range.start)) || !around.is_fixed(&first(&range.end)) {
            return false;
        }
        let unknown = Content::Unknown(algebra.fresh(&self.name, self.original.sort()));
        if let Some(region) = self.regions.iter_mut().find(|region| region.range == whole) {
            return !matches!(std::mem::replace(&mut region.content, unknown), Content::Unknown(_));
        }
        let written = site.slice(bytes, &range.start, &range.end);
        let literal = written.as_ref().and_then(|written| written.as_literal()?.as_bytes());
        let window =
            written.as_ref().and_then(|written| written.operands(Operator::Builtin(Hook::BytesSubstr)));
        let content = match (literal.and_then(|bytes| bytes.iter().all_equal_value().ok()), window) {
            (Some(byte), _) => Content::Repeated(*byte),
            (_, Some([source, from, to]))
                if is_rising
                    && next(from) == *to
                    && around.is_fixed(source)
                    && around.is_fixed(&first(from)) =>
            {
                Content::Copy(source.clone(), first(from))
            }
            _ => unknown,
        };
        self.regions.push(Region { range: whole, content });
        true
    }

    /// A short fixed range that holds `range` in every round.
    fn enclosing(
        &self,
        site: &mut Site,
        around: &Surroundings,
        range: &Range,
        first: &Substitution,
    ) -> Range {
        let algebra = site.algebra();
        let size = algebra.plain().size(&self.original);
        let lowest = site.path.interval(&algebra, &range.start).least;
        let highest = site.path.interval(&algebra, &range.end).greatest;
        let constants = [lowest, highest].into_iter().flatten().filter(|it| *it <= IBig::from(FARTHEST));
        let at_first = [&range.start, &range.end].map(|edge| algebra.plain().substitute(edge, first));
        let candidates =
            at_first.into_iter().chain(edges(&algebra, &self.original)).chain(constants.map(Term::int));
        let mut whole = Range { start: Term::int(0), end: size };
        for edge in candidates.filter(|edge| around.is_fixed(edge)) {
            let now = site.narrowed(&edge);
            if site.is_at_most(&whole.start, &edge) && site.is_at_most(&now, &range.start) {
                whole.start = edge;
            } else if site.is_at_most(&edge, &whole.end) && site.is_at_most(&range.end, &now) {
                whole.end = edge;
            }
        }
        whole
    }

    fn add_unknown(&mut self, site: &mut Site, range: Range) {
        let algebra = site.algebra();
        self.words.retain(|(start, number)| {
            let end = algebra.add(start, &Term::int(algebra.width(number.sort) / 8));
            !range.contains(site, &Range { start: start.clone(), end })
        });
        self.regions.retain(|region| !range.contains(site, &region.range));
        let content = Content::Unknown(algebra.fresh(&self.name, self.original.sort()));
        self.regions.push(Region { range, content });
    }
}

impl Range {
    fn is_fixed(&self, around: &Surroundings) -> bool {
        around.is_fixed(&self.start) && around.is_fixed(&self.end)
    }

    fn contains(&self, site: &mut Site, other: &Range) -> bool {
        site.is_at_most(&self.start, &other.start) && site.is_at_most(&other.end, &self.end)
    }
}

/// The whole words that hold a range, if what is unknown of its ends is a multiple of their size.
fn rounded(site: &Site, range: &Range) -> Range {
    let algebra = site.algebra();
    let size = IBig::from(site.word().map_or(1, |(_, size)| size));
    let before = IBig::from(range.start.summands().0.rem_euclid(&size));
    let after = IBig::from((-range.end.summands().0).rem_euclid(&size));
    Range {
        start: algebra.subtract(&range.start, &Term::int(before)),
        end: algebra.add(&range.end, &Term::int(after)),
    }
}

/// Ascending ranges, with those that meet as one.
fn joined(ranges: Vec<Range>, algebra: &Algebra) -> Vec<Range> {
    let join = |front: Range, back: Range| match algebra.at_most(&back.start, &front.end).is_true() {
        true => Ok(Range { start: front.start, end: back.end }),
        false => Err((front, back)),
    };
    ranges.into_iter().coalesce(join).collect()
}
