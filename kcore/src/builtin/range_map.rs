//! Maps from half-open ranges. One is stored as a list of ranges and values in turn, in order, with no two
//! ranges that overlap and none that touch and have equal values. So equal maps are equal lists.

use std::cmp::Ordering;
use std::ops::Range;

use super::call::Argument;
use super::{Call, Outcome, Undefined, require};
use crate::value::{List, Set};
use crate::{SymbolId, Value};

/// An end of a range. Integers are ordered by value and come first; strings are ordered by their characters.
#[derive(Clone, Copy, PartialEq)]
struct Key<'v>(&'v Value);

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(match (self.0.as_int(), other.0.as_int()) {
            (None, None) => self.0.order(other.0),
            (left, right) => (left.is_none(), left).cmp(&(right.is_none(), right)),
        })
    }
}

/// A term `[start, end)`.
#[derive(Clone, Copy)]
pub struct Interval<'v> {
    head: SymbolId,
    start: Key<'v>,
    end: Key<'v>,
}

impl<'v> Argument<'v> for Interval<'v> {
    fn read(value: &'v Value) -> Outcome<Interval<'v>> {
        let [start, end] = value.fields() else { return Err(Undefined::IllSorted) };
        Ok(Interval { head: value.head(), start: Key(start), end: Key(end) })
    }
}

impl<'v> Interval<'v> {
    fn term(self) -> Value {
        Value::node(self.head, [self.start.0.clone(), self.end.0.clone()])
    }

    fn is_empty(self) -> bool {
        self.start >= self.end
    }

    fn within(self, other: Interval<'v>) -> Interval<'v> {
        let start = if self.start < other.start { other.start } else { self.start };
        Interval { start, end: if self.end > other.end { other.end } else { self.end }, ..self }
    }
}

type Entry<'v> = (Interval<'v>, &'v Value);

fn entry(map: &List, index: usize) -> Outcome<Entry<'_>> {
    let (range, value) = map.get(2 * index).zip(map.get(2 * index + 1)).ok_or(Undefined::IllSorted)?;
    Ok((Interval::read(range)?, value))
}

fn entries(map: &List, indices: Range<usize>) -> Outcome<Vec<Entry<'_>>> {
    indices.map(|index| entry(map, index)).collect()
}

/// How many ranges pass a test that holds of those at the front only.
fn count_while(map: &List, test: impl Fn(Interval) -> bool) -> Outcome<usize> {
    let (mut low, mut high) = (0, size(map));
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if test(entry(map, middle)?.0) { (middle + 1, high) } else { (low, middle) };
    }
    Ok(low)
}

/// The parts of the entries that lie within `range`.
fn parts<'v>(map: &'v List, range: Interval<'v>) -> Outcome<Vec<Entry<'v>>> {
    let first = count_while(map, |other| other.end <= range.start)?;
    let overlapping = entries(map, first..count_while(map, |other| other.start < range.end)?)?;
    Ok(overlapping.into_iter().map(|(other, value)| (other.within(range), value)).collect())
}

/// `map` with `value`, or with nothing, at every key in `range`.
fn assign(map: &List, range: Interval, value: Option<&Value>) -> Outcome<List> {
    if range.is_empty() {
        return require(value.is_none(), Undefined::EmptyRange).map(|()| map.clone());
    }
    let first = count_while(map, |other| other.end < range.start)?;
    let last = count_while(map, |other| other.start <= range.end)?;
    let (mut range, mut before, mut after) = (range, None, None);
    if first < last {
        let ((lowest, low), (highest, high)) = (entry(map, first)?, entry(map, last - 1)?);
        before = Some((Interval { end: range.start, ..lowest }, low)).filter(|(part, _)| !part.is_empty());
        after = Some((Interval { start: range.end, ..highest }, high)).filter(|(part, _)| !part.is_empty());
    }
    range.start = before.take_if(|(_, low)| Some(*low) == value).map_or(range.start, |(part, _)| part.start);
    range.end = after.take_if(|(_, high)| Some(*high) == value).map_or(range.end, |(part, _)| part.end);

    let (mut front, mut back) = (map.clone(), map.clone());
    front.trim(0, map.len() - 2 * first);
    back.trim(2 * last, 0);
    let middle = [before, value.map(|value| (range, value)), after].into_iter().flatten();
    front.extend(middle.flat_map(|(range, value)| [range.term(), value.clone()]));
    front.append(back);
    Ok(front)
}

fn find<'v>(map: &'v List, key: &Value) -> Outcome<Option<Entry<'v>>> {
    let index = count_while(map, |range| range.end <= Key(key))?;
    let next = (index < size(map)).then(|| entry(map, index)).transpose()?;
    Ok(next.filter(|(range, _)| range.start <= Key(key)))
}

pub fn element(call: &Call, range: Interval, value: &Value) -> Outcome<List> {
    update(&List::new(call.result_head()?), range, value)
}

pub fn concatenate(one: &List, other: &List) -> Outcome<List> {
    let (larger, smaller) = if one.len() < other.len() { (other, one) } else { (one, other) };
    for (range, _) in entries(smaller, 0..size(smaller))? {
        require(parts(larger, range)?.is_empty(), Undefined::RepeatedKey)?;
    }
    update_all(larger, smaller)
}

pub fn lookup(map: &List, key: &Value) -> Outcome {
    Ok(find(map, key)?.ok_or(Undefined::MissingKey)?.1.clone())
}

pub fn lookup_or(map: &List, key: &Value, default: &Value) -> Outcome {
    Ok(find(map, key)?.map_or(default, |(_, value)| value).clone())
}

pub fn range_of(map: &List, key: &Value) -> Outcome {
    Ok(find(map, key)?.ok_or(Undefined::MissingKey)?.0.term())
}

pub fn has_key(key: &Value, map: &List) -> Outcome<bool> {
    Ok(find(map, key)?.is_some())
}

pub fn update(map: &List, range: Interval, value: &Value) -> Outcome<List> {
    assign(map, range, Some(value))
}

pub fn remove(map: &List, range: Interval) -> Outcome<List> {
    assign(map, range, None)
}

pub fn update_all(map: &List, changes: &List) -> Outcome<List> {
    let changes = entries(changes, 0..size(changes))?;
    changes.into_iter().try_fold(map.clone(), |map, (range, value)| update(&map, range, value))
}

pub fn remove_all(map: &List, ranges: &Set) -> Outcome<List> {
    ranges.iter().try_fold(map.clone(), |map, range| remove(&map, Interval::read(range)?))
}

pub fn difference(map: &List, other: &List) -> Outcome<List> {
    let mut left = map.clone();
    for (range, value) in entries(other, 0..size(other))? {
        for (part, _) in parts(map, range)?.into_iter().filter(|(_, held)| *held == value) {
            left = remove(&left, part)?;
        }
    }
    Ok(left)
}

pub fn is_included(map: &List, other: &List) -> Outcome<bool> {
    Ok(difference(map, other)?.is_empty())
}

pub fn keys(call: &Call, map: &List) -> Outcome<Set> {
    Ok(Set::from_items(call.result_head()?, map.iter().step_by(2).cloned()))
}

pub fn key_list(call: &Call, map: &List) -> Outcome<List> {
    Ok(List::from_items(call.result_head()?, map.iter().step_by(2).cloned()))
}

pub fn values(call: &Call, map: &List) -> Outcome<List> {
    Ok(List::from_items(call.result_head()?, map.iter().skip(1).step_by(2).cloned()))
}

pub fn size(map: &List) -> usize {
    map.len() / 2
}

/// The least key.
pub fn choose(map: &List) -> Outcome {
    require(!map.is_empty(), Undefined::Empty)?;
    Ok(entry(map, 0)?.0.start.0.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_changes_give_the_one_form_of_what_an_array_would_hold() {
        let mut random = fastrand::Rng::with_seed(1);
        let term = |range: &Range<usize>| Value::node(SymbolId(20), [range.start.into(), range.end.into()]);
        let (mut map, mut array) = (List::new(SymbolId(21)), [None; 200]);
        for _ in 0..2000 {
            let start = random.usize(..195);
            let range = start..start + random.usize(1..6);
            let value = Some(random.usize(..4)).filter(|&value| value > 0);
            let (written, stored) = (term(&range), value.map(Value::from));
            map = assign(&map, Interval::read(&written).unwrap(), stored.as_ref()).unwrap();
            array[range].fill(value);

            let (mut expected, mut start) = (List::new(SymbolId(21)), 0);
            for run in array.chunk_by(|one, next| one == next) {
                expected.extend(
                    run[0].into_iter().flat_map(|value| [term(&(start..start + run.len())), value.into()]),
                );
                start += run.len();
            }
            assert_eq!(map, expected);
            let key = random.usize(..200);
            assert_eq!(lookup(&map, &key.into()).ok(), array[key].map(Value::from));
        }
    }
}
