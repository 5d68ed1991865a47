//! Path conditions, and the questions asked of them.
//!
//! A [`PathCondition`] answers by itself what its literals and intervals settle. A [`Solver`] takes the rest:
//! it cuts the condition down to what bears on the question, tries its cache and its last models, and only
//! then asks Z3. A formula must not depend on the value of an operator outside its domain.

mod candidate;
mod inhabitants;
mod interval;
mod model;
mod slice;
mod solver;
#[cfg(test)]
mod tests;

use dashu_int::IBig;
use kcore::SymbolId;
use rustc_hash::FxBuildHasher;

pub(crate) use inhabitants::Inhabitants;
pub(crate) use interval::Interval;
pub use model::Functions;
pub use solver::{Decision, Limits, Satisfiability, Solver};

use crate::algebra::Algebra;
use crate::term::{Operator, Term};

type Facts<T> = im::GenericHashMap<Term, T, FxBuildHasher, im::shared_ptr::DefaultSharedPtr>;

/// How many levels of a formula or a number [`PathCondition::quick`] looks at.
const DEPTH: u32 = 6;

/// A conjunction of formulas. A clone takes constant time, and shares everything.
#[derive(Clone, Default)]
pub struct PathCondition {
    conjuncts: im::Vector<Term>,
    /// The truth of formulas that are no negations.
    literals: Facts<bool>,
    /// Of sums without a constant, and of single monomials.
    intervals: Facts<Interval>,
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
                (Operator::AtMost, true) => known.meet(Interval::at_most(limit)),
                (Operator::AtMost, false) => known.meet(Interval::at_least(limit + 1)),
                (_, true) => Interval::point(limit),
                (_, false) => known.without(&limit),
            };
            self.intervals.insert(number.clone(), narrowed);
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
    pub fn quick(&self, algebra: &Algebra, formula: &Term) -> Option<bool> {
        self.truth(algebra, formula, DEPTH)
    }

    fn truth(&self, algebra: &Algebra, formula: &Term, depth: u32) -> Option<bool> {
        let (atom, positive) = formula.polarity();
        let known = atom.as_bool().or_else(|| self.literals.get(atom).copied());
        known.or_else(|| self.derive(algebra, atom, depth.checked_sub(1)?)).map(|truth| truth == positive)
    }

    fn derive(&self, algebra: &Algebra, atom: &Term, depth: u32) -> Option<bool> {
        if let Some((number, limit)) = comparison(atom) {
            let interval = self.interval_within(algebra, number, depth);
            return match atom.operator() {
                Operator::AtMost => interval.is_at_most(&limit),
                _ => interval.is_equal_to(&limit),
            };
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

    /// Where an integer term lies.
    pub(crate) fn interval(&self, algebra: &Algebra, number: &Term) -> Interval {
        self.interval_within(algebra, number, DEPTH)
    }

    fn interval_within(&self, algebra: &Algebra, number: &Term, depth: u32) -> Interval {
        let inner = |term| self.interval_within(algebra, term, depth - 1);
        let derived = match (number.operator(), number.arguments()) {
            (Operator::Variable, _) => Interval::default(),
            (Operator::Sum, _) if depth > 0 => {
                let (constant, summands) = number.summands();
                let scaled = summands.map(|(factor, monomial)| inner(monomial).scaled(&factor));
                scaled.fold(Interval::point(constant), Interval::plus)
            }
            (Operator::Product, factors) if depth > 0 => {
                let product = factors.iter().map(inner).fold(Interval::point(IBig::ONE), Interval::times);
                product.meet(algebra.bounds(number).into())
            }
            _ => algebra.bounds(number).into(),
        };
        match self.intervals.get(number) {
            Some(known) => derived.meet(known.clone()),
            None => derived,
        }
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
