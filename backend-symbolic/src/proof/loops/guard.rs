//! The comparisons that a path has passed, and those among them that tighten by a constant in each round.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::SortId;
use rustc_hash::FxHashSet;

use crate::algebra::Algebra;
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// How many of the comparisons of one round are looked at.
const MOST_COMPARISONS: usize = 32;

/// Round `j`, counted from 0, is made only if `excess + step * j <= 0`.
#[derive(Clone)]
pub struct Guard {
    pub excess: Term,
    pub step: IBig,
}

impl Guard {
    /// Those that the last two of some rounds share. `paths` are the path conditions of the visits between them.
    pub fn of(algebra: &Algebra, paths: &[&PathCondition]) -> Vec<Guard> {
        let [.., first, second, third] = paths else { return Vec::new() };
        let (earlier, later) = (excesses(algebra, first, second), excesses(algebra, second, third));
        let guard = |last: &Term| {
            let steps = earlier.iter().filter_map(|excess| algebra.subtract(last, excess).as_int());
            let step = steps.filter(|step| *step > IBig::ZERO).min()?;
            Some(Guard { excess: algebra.subtract(last, &Term::int(&step * (paths.len() - 2))), step })
        };
        later.iter().filter_map(guard).collect()
    }

    pub fn allows(&self, algebra: &Algebra, round: &Term) -> Term {
        let advance = algebra.multiply(&Term::int(self.step.clone()), round);
        algebra.at_most(&algebra.add(&self.excess, &advance), &Term::int(0))
    }

    /// The same guard, if rounds are counted from the next.
    pub fn later(&self, algebra: &Algebra) -> Guard {
        Guard { excess: algebra.add(&self.excess, &Term::int(self.step.clone())), step: self.step.clone() }
    }
}

/// The conjuncts of `later` that `earlier` lacks.
pub fn news(earlier: &PathCondition, later: &PathCondition) -> Vec<Term> {
    let known: FxHashSet<Term> = earlier.conjuncts().into_iter().collect();
    later.conjuncts().into_iter().filter(|conjunct| !known.contains(conjunct)).collect()
}

/// For each comparison that is new in `later`, a term that it shows not to be positive.
pub fn excesses(algebra: &Algebra, earlier: &PathCondition, later: &PathCondition) -> Vec<Term> {
    let excess = |conjunct: &Term| {
        let (atom, is_positive) = conjunct.polarity();
        let [number, limit] = atom.arguments() else { return None };
        let beyond = || algebra.subtract(number, limit);
        let below = || algebra.subtract(&Term::int(1), &beyond());
        match (atom.operator(), is_positive) {
            (Operator::AtMost, true) => Some(beyond()),
            (Operator::AtMost, false) => Some(below()),
            (Operator::Equal, false) if number.sort() == SortId::INT && limit.sort() == SortId::INT => {
                let is_less = later.quick(algebra, &algebra.at_most(number, limit))?;
                Some(if is_less { algebra.add(&beyond(), &Term::int(1)) } else { below() })
            }
            _ => None,
        }
    };
    news(earlier, later).iter().filter_map(excess).unique().take(MOST_COMPARISONS).collect()
}
