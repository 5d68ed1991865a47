//! The order of terms, which makes sums and conjunctions canonical, and a sketch of them for debugging.
//! Neither depends on addresses.

use std::cmp::Ordering;
use std::fmt;

use super::{Operator, Term};

impl Ord for Term {
    /// By hash, and by structure in the rare case that two hashes collide.
    #[inline]
    fn cmp(&self, other: &Term) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.hash_code().cmp(&other.hash_code()).then_with(|| break_tie(self, other))
    }
}

impl PartialOrd for Term {
    #[inline]
    fn partial_cmp(&self, other: &Term) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cold]
fn break_tie<'t>(mut left: &'t Term, mut right: &'t Term) -> Ordering {
    let root = |term: &Term| {
        let bytes = term.as_literal().map(|value| format!("{value:?}"));
        (
            format!("{:?}", term.operator()),
            term.sort(),
            term.as_variable().cloned(),
            bytes,
            term.members().count(),
        )
    };
    loop {
        let ordering = root(left).cmp(&root(right));
        match left.members().zip(right.members()).find(|(one, other)| one != other) {
            Some(pair) if ordering.is_eq() => (left, right) = pair,
            _ => return ordering,
        }
    }
}

/// A term's top few levels, with symbols as numbers.
struct Sketch<'t>(&'t Term, u32);

impl fmt::Debug for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Sketch(self, 10).fmt(formatter)
    }
}

impl fmt::Debug for Sketch<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Sketch(term, levels) = *self;
        let Some(levels) = levels.checked_sub(1) else { return formatter.write_str("..") };
        match (term.operator(), term.as_literal(), term.as_variable(), term.as_bool()) {
            (_, Some(value), ..) => return value.fmt(formatter),
            (_, _, Some(name), _) if name.serial == 0 => return formatter.write_str(&name.text),
            (_, _, Some(name), _) => return write!(formatter, "{}_{}", name.text, name.serial),
            (.., Some(truth)) => return truth.fmt(formatter),
            (Operator::Builtin(hook), ..) => hook.fmt(formatter)?,
            (Operator::Constructor(symbol), ..) => write!(formatter, "#{}", symbol.0)?,
            (operator, ..) => operator.fmt(formatter)?,
        }
        formatter.debug_list().entries(term.members().map(|member| Sketch(member, levels))).finish()
    }
}
