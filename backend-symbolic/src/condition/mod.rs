//! Path conditions, and the questions asked of them.
//!
//! A [`PathCondition`] answers by itself what its literals and intervals settle. A [`Solver`] takes the rest:
//! it cuts the condition down to what bears on the question, tries its cache and its last models, and only
//! then asks Z3. A formula must not depend on the value of an operator outside its domain.

mod candidate;
mod inhabitants;
mod model;
mod oracle;
mod shrink;
mod slice;
mod solver;
#[cfg(test)]
mod tests;

use dashu_int::IBig;
use kcore::SymbolId;
use rustc_hash::FxBuildHasher;

pub(crate) use inhabitants::Inhabitants;

pub use model::Functions;
pub use solver::{Decision, Limits, Pace, Satisfiability, Solver};

use crate::algebra::{Algebra, Bounds};
use crate::term::{Operator, Term};

type Facts<T> = im::GenericHashMap<Term, T, FxBuildHasher, im::shared_ptr::DefaultSharedPtr>;

/// How many monomials of a sum, and how many other sums for each, a comparison takes into account.
const MOST_RELATED: usize = 4;
/// How many levels of a formula [`PathCondition::quick`] looks at.
const DEPTH: u32 = 6;

/// A conjunction of formulas. A clone takes constant time, and shares everything.
#[derive(Clone, Default)]
pub struct PathCondition {
    conjuncts: im::Vector<Term>,
    /// The truth of formulas that are no negations.
    literals: Facts<bool>,
    /// Of sums without a constant, and of single monomials.
    intervals: Facts<Bounds>,
    /// The sums that have an interval, by their monomials, oldest first.
    sums: Facts<im::Vector<Term>>,
    /// Ground terms that others are equal to.
    values: Facts<Term>,
    heads: Facts<SymbolId>,
    contradictory: bool,
}

impl PathCondition {
    /// Oldest first. What followed plainly from earlier ones is left out.
    pub fn conjuncts(&self) -> Vec<Term> {
        self.conjuncts.iter().cloned().collect()
    }

    /// Whether the two have the same conjuncts in the same order.
    pub(crate) fn is_same(&self, other: &PathCondition) -> bool {
        self.conjuncts == other.conjuncts
    }

    /// Whether it is plain, without a solver, that it cannot hold.
    pub fn is_false(&self) -> bool {
        self.contradictory
    }

    pub fn assume(&mut self, algebra: &Algebra, formula: &Term) {
        for conjunct in formula.conjuncts() {
            match self.quick(algebra, conjunct) {
                Some(true) => {}
                Some(false) => {
                    self.contradictory = true;
                    self.conjuncts.push_back(conjunct.clone());
                }
                None => match self.only_alternative(algebra, conjunct) {
                    Some(alternative) => self.assume(algebra, &alternative),
                    None => self.record(algebra, conjunct),
                },
            }
        }
    }

    /// The side of a disjunction that is left when all others are known to be false.
    fn only_alternative(&self, algebra: &Algebra, formula: &Term) -> Option<Term> {
        let (conjunction, false) = formula.polarity() else { return None };
        let parts = conjunction.operands(Operator::And)?;
        let mut open = parts.iter().filter(|part| self.quick(algebra, part) != Some(true));
        open.next().filter(|_| open.next().is_none()).map(|part| algebra.not(part))
    }

    fn record(&mut self, algebra: &Algebra, conjunct: &Term) {
        self.conjuncts.push_back(conjunct.clone());
        let (atom, truth) = conjunct.polarity();
        if let Some((number, limit)) = comparison(atom) {
            let known = self.interval(algebra, number);
            let narrowed = match (atom.operator(), truth) {
                (Operator::AtMost, true) => known.meet(Bounds::at_most(limit)),
                (Operator::AtMost, false) => known.meet(Bounds::at_least(limit + 1)),
                (_, true) => Bounds::point(limit),
                (_, false) => known.without(&limit),
            };
            let is_new = self.intervals.insert(number.clone(), narrowed).is_none();
            if is_new && number.operator() == Operator::Sum {
                for (_, monomial) in number.summands().1.take(MOST_RELATED) {
                    self.sums.entry(monomial.clone()).or_default().push_back(number.clone());
                }
            }
            if atom.operator() == Operator::AtMost {
                return;
            }
        }
        self.literals.insert(atom.clone(), truth);
        if let (Operator::HasHead(head), [subject], true) = (atom.operator(), atom.arguments(), truth) {
            self.heads.insert(subject.clone(), head);
        }
        if let Some((subject, value)) = definition(atom).filter(|_| truth) {
            self.values.insert(subject.clone(), value.clone());
            self.heads.extend(value.head().map(|head| (subject.clone(), head)));
        }
    }

    /// The truth of a formula wherever this condition holds, if that is plain without a solver.
    pub(crate) fn quick(&self, algebra: &Algebra, formula: &Term) -> Option<bool> {
        self.truth(algebra, formula, DEPTH)
    }

    fn truth(&self, algebra: &Algebra, formula: &Term, depth: u32) -> Option<bool> {
        let (atom, positive) = formula.polarity();
        let known = atom.as_bool().or_else(|| self.literals.get(atom).copied());
        known.or_else(|| self.derive(algebra, atom, depth.checked_sub(1)?)).map(|truth| truth == positive)
    }

    fn derive(&self, algebra: &Algebra, atom: &Term, depth: u32) -> Option<bool> {
        if let Some((number, limit)) = comparison(atom) {
            let settles = |interval: &Bounds| match atom.operator() {
                Operator::AtMost => interval.is_at_most(&limit),
                _ => interval.is_equal_to(&limit),
            };
            let plain = self.interval(algebra, number);
            return settles(&plain)
                .or_else(|| settles(&self.related_intervals(algebra, number).fold(plain, Bounds::meet)));
        }
        match (atom.operator(), atom.arguments()) {
            (Operator::And, parts) => {
                let mut truth = Some(true);
                for part in parts {
                    match self.truth(algebra, part, depth) {
                        Some(false) => return Some(false),
                        Some(true) => {}
                        None => truth = None,
                    }
                }
                truth
            }
            (Operator::HasHead(head), [subject]) => Some(self.head(subject)? == head),
            (Operator::HasSort(sort), [subject]) => {
                let signature = algebra.signature();
                Some(signature.is_subsort(signature.symbols[self.head(subject)?].sort, sort))
            }
            (Operator::Equal, [left, right]) => match self.value(left).zip(self.value(right)) {
                Some((left, right)) => Some(left == right),
                None => (self.head(left)? != self.head(right)?).then_some(false),
            },
            _ => None,
        }
    }

    fn value<'t>(&'t self, term: &'t Term) -> Option<&'t Term> {
        if term.is_ground() { Some(term) } else { self.values.get(term) }
    }

    fn head(&self, term: &Term) -> Option<SymbolId> {
        term.head().or_else(|| self.heads.get(term).copied())
    }

    /// That a term has the one value which the newest conjunct, a bound, leaves to it.
    pub(crate) fn last_pinned(&self, algebra: &Algebra) -> Option<Term> {
        let (atom, is_positive) = self.conjuncts.back()?.polarity();
        let (number, limit) = comparison(atom)?;
        let value = match (atom.operator(), is_positive) {
            (Operator::AtMost, true) => limit,
            (Operator::AtMost, false) => limit + 1,
            (_, false) => self.interval(algebra, number).least?,
            (_, true) => return None,
        };
        Some(algebra.equal(number, &Term::int(value))).filter(|it| self.quick(algebra, it) == Some(true))
    }

    /// Where an integer term lies.
    pub(crate) fn interval(&self, algebra: &Algebra, number: &Term) -> Bounds {
        algebra.bounds_given(number, &|part| self.recorded_interval(algebra, part))
    }

    /// That of the term itself, or of the sum that it is a multiple of, but for a constant.
    fn recorded_interval(&self, algebra: &Algebra, number: &Term) -> Option<Bounds> {
        self.intervals.get(number).cloned().or_else(|| {
            let [_, _, first, _, _, ..] = number.operands(Operator::Sum)? else { return None };
            self.sums.get(first)?;
            let (constant, factor, sum) = algebra.primitive(number);
            Some(self.intervals.get(&sum)?.clone().scaled(&factor).plus(Bounds::point(constant)))
        })
    }

    /// Further intervals in which a sum lies, each by taking from it a multiple of one other sum that is bounded. So
    /// `I + 1` is below whatever `N` is below, where `I < N`.
    fn related_intervals(&self, algebra: &Algebra, number: &Term) -> impl Iterator<Item = Bounds> {
        number.summands().1.take(MOST_RELATED).flat_map(move |(coefficient, monomial)| {
            let related =
                self.sums.get(monomial).into_iter().flat_map(|sums| sums.iter().rev().take(MOST_RELATED));
            related.filter(move |sum| *sum != number).filter_map(move |sum| {
                let own = sum.summands().1.find(|(_, other)| *other == monomial)?.0;
                let times = (&coefficient % &own).is_zero().then(|| &coefficient / own)?;
                let rest = algebra.subtract(number, &algebra.multiply(&Term::int(times.clone()), sum));
                Some(self.intervals.get(sum)?.clone().scaled(&times).plus(self.interval(algebra, &rest)))
            })
        })
    }
}

/// The sides of `p <= c` or `p == c` on integers.
fn comparison(atom: &Term) -> Option<(&Term, IBig)> {
    match (atom.operator(), atom.arguments()) {
        (Operator::AtMost | Operator::Equal, [number, limit]) if number.sort() == kcore::SortId::INT => {
            Some((number, limit.as_int()?))
        }
        _ => None,
    }
}

/// The sides of an equation with a ground term, which comes second.
fn definition(atom: &Term) -> Option<(&Term, &Term)> {
    match atom.operands(Operator::Equal)? {
        [subject, value] | [value, subject] if value.is_ground() => Some((subject, value)),
        _ => None,
    }
}
