//! The hypothesis of an induction, and the check that a state is an instance of it.
//!
//! It says that for all values of its variables that meet its conditions, and all values of the others that meet the
//! path condition of the first visit, its term leads to the target. A state that has come from that visit still meets
//! that path condition. So it is an instance if, for some values of the variables, the term is that of the state and
//! the conditions hold. How those values were found does not matter.

use dashu_int::IBig;
use dashu_int::ops::RemEuclid;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::candidate::Candidate;
use super::site::Site;
use super::template::{Holes, has_root};
use crate::algebra::{Algebra, Bounds, Substitution};
use crate::rewrite::{Rewriter, State};
use crate::term::{Operator, Term};

pub struct Hypothesis {
    pub term: Term,
    pub holes: Holes,
    pub conditions: Vec<Candidate>,
}

/// The values of a hypothesis's variables at the start of a path and at its end. Each also gives what the other
/// variables have been narrowed to.
pub struct Round {
    pub before: Substitution,
    pub after: Substitution,
}

/// A part of a byte string.
#[derive(Clone, PartialEq)]
pub struct Range {
    pub start: Term,
    pub end: Term,
}

impl Hypothesis {
    /// The most general state that meets it, and the values that its equations give to some of its variables.
    pub fn state(&self, rewriter: &mut Rewriter, entry: &State) -> (State, Substitution) {
        let (algebra, mut solved) = (rewriter.algebra.clone(), Substitution::default());
        for condition in &self.conditions {
            let equation = algebra.plain().substitute(&condition.formula(&algebra), &solved);
            let is_wanted = |variable: &Term| {
                condition.solves.as_ref() == Some(variable) && self.holes.variables.contains(variable)
            };
            if let Some((variable, value)) = algebra.solve(&equation, is_wanted) {
                let one = [(variable, value)].into_iter().collect();
                solved.values_mut().for_each(|other| *other = algebra.plain().substitute(other, &one));
                solved.extend(one);
            }
        }
        let mut state = entry.clone();
        let conditions = self.conditions.iter().map(|condition| condition.formula(&algebra));
        // The first restriction gives the state a version of its own, whether or not there are others.
        for formula in [Term::TRUE].into_iter().chain(conditions).chain(self.holes.domain.iter().cloned()) {
            rewriter.restrict(&mut state, &algebra.plain().substitute(&formula, &solved));
        }
        // A number that an equation does not give, such as half of a square, is at least bounded by it.
        for condition in &self.conditions {
            let equation = algebra.plain().substitute(&condition.formula(&algebra), &solved);
            if let (Some(variable), Some([sum, value])) =
                (&condition.solves, equation.operands(Operator::Equal))
                && let Some((factor, _)) = sum.summands().1.find(|(_, monomial)| *monomial == variable)
            {
                let multiple = algebra.multiply(&Term::int(factor), variable);
                let rest = algebra.subtract(value, &algebra.subtract(sum, &multiple));
                let Bounds { least, greatest } = state.path.interval(&algebra, &rest);
                let lower = least.map(|least| algebra.at_most(&Term::int(least), &multiple));
                let upper = greatest.map(|greatest| algebra.at_most(&multiple, &Term::int(greatest)));
                rewriter.restrict(&mut state, &algebra.all(lower.into_iter().chain(upper)));
            }
        }
        state.term = Site::new(rewriter, entry, &state).instance(&self.term, &solved);
        (state, solved)
    }

    /// Whether `term` is its own, for the values at the end of the round.
    pub fn fits(&self, site: &mut Site, round: &Round, term: &Term) -> bool {
        let signature = site.rewriter.signature();
        let is_sorted =
            |(variable, value): (&Term, &Term)| signature.is_subsort(value.sort(), variable.sort());
        let is_own = |variable: &Term| self.holes.variables.contains(variable);
        let keeps_others = site
            .narrowing
            .iter()
            .all(|(it, value)| is_own(it) || round.after.get(it) == Some(value))
            && round.after.keys().all(|variable| is_own(variable) || site.narrowing.contains_key(variable));
        if !keeps_others || !round.after.iter().all(is_sorted) {
            return false;
        }
        let is_defined = self.holes.domain.iter().all(|condition| {
            let condition = site.instance(condition, &round.after);
            site.entails(&condition)
        });
        is_defined && {
            let expected = site.instance(&self.term, &round.after);
            are_same(site, &expected, term)
        }
    }
}

fn are_same(site: &mut Site, left: &Term, right: &Term) -> bool {
    let mut pending = vec![(left, right)];
    while let Some((left, right)) = pending.pop() {
        let is_built = matches!(
            left.operator(),
            Operator::Constructor(_)
                | Operator::Entries(_)
                | Operator::Items(_)
                | Operator::Union
                | Operator::Builtin(Hook::MapRemoveAll)
        );
        if left == right {
            continue;
        } else if is_built && has_root(left, right) {
            pending.extend(left.members().zip(right.members()));
        } else if left.sort() == SortId::BYTES && right.sort() == SortId::BYTES {
            if differences(site, left, right).is_none_or(|ranges| !ranges.is_empty()) {
                return false;
            }
        } else if !site.are_equal(left, right) {
            return false;
        }
    }
    true
}

/// Ascending ranges outside which two byte strings are certainly the same. `None` unless their sizes are.
pub fn differences(site: &mut Site, left: &Term, right: &Term) -> Option<Vec<Range>> {
    let algebra = site.algebra();
    let size = algebra.plain().size(left);
    if left == right {
        return Some(Vec::new());
    }
    site.are_equal(&size, &algebra.plain().size(right)).then_some(())?;
    let mut chain = vec![Term::int(0), size];
    for edge in edges(&algebra, right).into_iter().chain(edges(&algebra, left)).unique() {
        let after = chain.partition_point(|known| site.is_at_most(known, &edge));
        let is_between = (1..chain.len()).contains(&after)
            && chain[after - 1] != edge
            && site.is_at_most(&chain[after - 1], &edge)
            && site.is_at_most(&edge, &chain[after]);
        if is_between {
            chain.insert(after, edge);
        }
    }
    let ranges = chain.into_iter().tuple_windows().map(|(start, end)| Range { start, end });
    Some(ranges.flat_map(|range| differences_within(site, left, right, range)).collect())
}

fn differences_within(site: &mut Site, left: &Term, right: &Term, range: Range) -> Vec<Range> {
    let algebra = site.algebra();
    let [Some(one), Some(other)] = [left, right].map(|bytes| site.slice(bytes, &range.start, &range.end))
    else {
        return vec![range];
    };
    if one == other {
        return Vec::new();
    }
    let size = site.word().map_or(1, |(_, size)| size);
    if let [Some(one), Some(other)] = [&one, &other].map(|bytes| bytes.as_literal()?.as_bytes()) {
        // Whole words, as far as they lie in the range.
        let skew = usize::try_from(range.start.summands().0.rem_euclid(IBig::from(size))).unwrap_or(0);
        let words = (0..one.len()).filter(|&at| one.get(at) != other.get(at)).map(|at| (at + skew) / size);
        let edge = |word: usize| {
            algebra.add(&range.start, &Term::int((word * size).saturating_sub(skew).min(one.len())))
        };
        return words.dedup().map(|word| Range { start: edge(word), end: edge(word + 1) }).collect();
    }
    let length = algebra.subtract(&range.end, &range.start);
    let is_same = match length.as_small_int() {
        Some(length) => length <= size as i64 && site.are_equal(&one, &other),
        None => site.are_equal(&range.start, &range.end),
    };
    if is_same { Vec::new() } else { vec![range] }
}

/// The offsets at which the writes and the parts of a byte string start and end, the latest writes first.
pub fn edges(algebra: &Algebra, bytes: &Term) -> Vec<Term> {
    let (mut pending, mut edges) = (std::collections::VecDeque::from([(Term::int(0), bytes)]), Vec::new());
    while let Some((mut offset, bytes)) = pending.pop_front() {
        match (bytes.operator(), bytes.arguments()) {
            (Operator::Builtin(Hook::BytesReplaceAt), [base, start, source]) => {
                let start = algebra.add(&offset, start);
                edges.extend([start.clone(), algebra.add(&start, &algebra.plain().size(source))]);
                pending.push_front((offset, base));
                pending.push_back((start, source));
            }
            (Operator::Concat, parts) => {
                for part in parts {
                    pending.push_back((offset.clone(), part));
                    offset = algebra.add(&offset, &algebra.plain().size(part));
                    edges.push(offset.clone());
                }
            }
            _ => {}
        }
    }
    edges
}
