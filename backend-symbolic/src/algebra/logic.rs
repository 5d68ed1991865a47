//! Formulas, as conjunctions and negations, and if-then-else.

use kcore::SortId;
use smallvec::SmallVec;

use super::Algebra;
use super::overflow::positive_product;
use crate::term::{Operator, Term};

/// An operation moves into the branches of an if-then-else that has at most this many.
const MOST_BRANCHES: usize = 64;
/// The operation may walk each branch as a tree, so they must not be larger than this either.
const LARGEST_BRANCH: u32 = 1 << 13;
/// The most values that a table has.
const MOST_TABULATED: usize = 4;
/// Unit resolution looks all through a disjunction of at most this size.
const LARGEST_RESOLVED: u32 = 1 << 10;

impl Algebra {
    pub fn not(&self, formula: &Term) -> Term {
        match (formula.as_bool(), formula.polarity()) {
            (Some(truth), _) => Term::from(!truth),
            (_, (atom, false)) => atom.clone(),
            _ => self.node(Operator::Not, SortId::BOOL, std::slice::from_ref(formula)),
        }
    }

    #[inline]
    pub fn and(&self, left: &Term, right: &Term) -> Term {
        match (left.is_true(), right.is_true()) {
            (true, _) => right.clone(),
            (_, true) => left.clone(),
            _ => self.all([left.clone(), right.clone()]),
        }
    }

    pub fn or(&self, left: &Term, right: &Term) -> Term {
        self.any([left.clone(), right.clone()])
    }

    pub fn implies(&self, premise: &Term, conclusion: &Term) -> Term {
        self.or(&self.not(premise), conclusion)
    }

    pub fn any(&self, formulas: impl IntoIterator<Item = Term>) -> Term {
        self.not(&self.all(formulas.into_iter().map(|formula| self.not(&formula))))
    }

    pub fn all(&self, formulas: impl IntoIterator<Item = Term>) -> Term {
        let mut conjuncts = SmallVec::<[Term; 4]>::new();
        for formula in formulas {
            if formula.is_false() {
                return formula;
            }
            conjuncts.extend(formula.conjuncts().iter().cloned());
        }
        if conjuncts.len() <= 1 { conjuncts.pop().unwrap_or(Term::TRUE) } else { self.conjunction(conjuncts) }
    }

    fn conjunction(&self, mut conjuncts: SmallVec<[Term; 4]>) -> Term {
        conjuncts.sort_unstable();
        conjuncts.dedup();
        let products: Vec<Term> = conjuncts.iter().filter_map(positive_product).cloned().collect();
        let is_given = |formula: &Term| conjuncts.binary_search(formula).is_ok();
        for (index, conjunct) in conjuncts.iter().enumerate() {
            let (denied, false) = conjunct.polarity() else { continue };
            if denied.conjuncts().iter().all(is_given) {
                return Term::FALSE;
            }
            if products.iter().any(|product| self.annuls(denied, product)) {
                conjuncts.remove(index);
                return self.all(conjuncts);
            }
            // Unit resolution: a disjunction loses what its neighbours refute, and goes if they imply it.
            let Some(parts) = denied.operands(Operator::And) else { continue };
            let replacement = if parts.iter().any(|part| is_given(&self.not(part))) {
                Term::TRUE
            } else if parts.iter().any(is_given) {
                self.not(&self.all(parts.iter().filter(|part| !is_given(part)).cloned().collect::<Vec<_>>()))
            } else if let Some(simpler) = self.resolved_inside(denied, &is_given) {
                self.not(&simpler)
            } else {
                continue;
            };
            conjuncts[index] = replacement;
            return self.all(conjuncts);
        }
        match &conjuncts[..] {
            [only] => only.clone(),
            _ => self.node(Operator::And, SortId::BOOL, &conjuncts),
        }
    }

    /// A small conjunction without the formulas inside it, at any depth, that are given or refuted. `None` if it has none.
    fn resolved_inside(&self, formula: &Term, is_given: &dyn Fn(&Term) -> bool) -> Option<Term> {
        let parts = formula.operands(Operator::And).filter(|_| formula.size() <= LARGEST_RESOLVED)?;
        let resolved = |part: &Term| match part.polarity() {
            _ if is_given(part) => Some(Term::TRUE),
            _ if is_given(&self.not(part)) => Some(Term::FALSE),
            (inner, false) => self.resolved_inside(inner, is_given).map(|inner| self.not(&inner)),
            _ => None,
        };
        let changes: Vec<Option<Term>> = parts.iter().map(resolved).collect();
        changes.iter().any(Option::is_some).then(|| {
            self.all(
                changes
                    .into_iter()
                    .zip(parts)
                    .map(|(new, old)| new.unwrap_or_else(|| old.clone()))
                    .collect::<Vec<_>>(),
            )
        })
    }

    pub fn if_then_else(&self, condition: &Term, then: &Term, otherwise: &Term) -> Term {
        if let Some(truth) = condition.as_bool() {
            return if truth { then } else { otherwise }.clone();
        }
        let (condition, then, otherwise) = match condition.polarity() {
            (atom, true) => (atom, then, otherwise),
            (atom, false) => (atom, otherwise, then),
        };
        let (then, otherwise) = (branch(then, condition, 1), branch(otherwise, condition, 2));
        if then == otherwise {
            return then.clone();
        }
        if let Some(joined) = self.joined_choice(condition, then, otherwise) {
            return joined;
        }
        let sort = match (then.sort(), otherwise.sort()) {
            (SortId::BOOL, SortId::BOOL) => return self.formula_by_cases(condition, then, otherwise),
            (lesser, greater) if self.signature().is_subsort(lesser, greater) => greater,
            (greater, lesser) if self.signature().is_subsort(lesser, greater) => greater,
            (one, other) => self.least_common_supersort(one, other),
        };
        self.node(Operator::If, sort, &[condition.clone(), then.clone(), otherwise.clone()])
    }

    /// Nested choices between the same two values, or that fall back on the same value, are one choice.
    fn joined_choice(&self, condition: &Term, then: &Term, otherwise: &Term) -> Option<Term> {
        if let Some([test, value, same]) = then.operands(Operator::If)
            && same == otherwise
            && same.is_ground()
        {
            return Some(self.if_then_else(&self.and(condition, test), value, otherwise));
        }
        let is_pair = |choice: &&[Term]| choice[1..].iter().all(Term::is_ground);
        let [one, other] = [then, otherwise].map(|branch| branch.operands(Operator::If).filter(is_pair));
        let [_, first, second] = one.or(other)? else { return None };
        let is_first = |branch: &Term| match branch.operands(Operator::If) {
            Some([test, a, b]) if (a, b) == (first, second) => Some(test.clone()),
            Some([test, a, b]) if (b, a) == (first, second) => Some(self.not(test)),
            _ => (branch == first || branch == second).then(|| Term::from(branch == first)),
        };
        let test = self.if_then_else(condition, &is_first(then)?, &is_first(otherwise)?);
        Some(self.if_then_else(&test, first, second))
    }

    /// Applies `operation` to each value of a [table](is_table).
    pub(super) fn in_leaves(&self, table: &Term, operation: &dyn Fn(&Term) -> Term) -> Term {
        match table.operands(Operator::If) {
            Some([condition, then, otherwise]) => self.if_then_else(
                condition,
                &self.in_leaves(then, operation),
                &self.in_leaves(otherwise, operation),
            ),
            _ => operation(table),
        }
    }

    fn formula_by_cases(&self, condition: &Term, then: &Term, otherwise: &Term) -> Term {
        match (then.as_bool(), otherwise.as_bool()) {
            (Some(true), _) => self.or(condition, otherwise),
            (_, Some(true)) => self.implies(condition, then),
            _ => self.and(&self.implies(condition, then), &self.or(condition, otherwise)),
        }
    }

    /// Applies `operation` to both branches, if `term` is an if-then-else of modest size.
    pub(super) fn in_branches(&self, term: &Term, operation: impl Fn(&Term) -> Term) -> Option<Term> {
        let [condition, then, otherwise] = modest_choice(term)?;
        Some(self.if_then_else(condition, &operation(then), &operation(otherwise)))
    }

    /// Like [`Algebra::in_branches`], where that is likely to decide something: a branch has a known head.
    pub(super) fn in_known_branches(&self, term: &Term, operation: impl Fn(&Term) -> Term) -> Option<Term> {
        term.operands(Operator::If)?[1..].iter().find_map(Term::head)?;
        self.in_branches(term, operation)
    }
}

/// Whether a term is a choice among a few values.
pub(super) fn is_table(term: &Term) -> bool {
    let mut pending = SmallVec::<[&Term; 8]>::from_slice(&[term]);
    for _ in 0..2 * MOST_TABULATED {
        let Some(next) = pending.pop() else { return !term.is_ground() };
        match next.operands(Operator::If) {
            Some(choice) => pending.extend(&choice[1..]),
            None if next.is_ground() => {}
            None => return false,
        }
    }
    false
}

/// The condition and branches of an if-then-else of modest size.
pub(crate) fn modest_choice(term: &Term) -> Option<&[Term; 3]> {
    let choice: &[Term; 3] = term.operands(Operator::If)?.try_into().ok()?;
    choice[1..].iter().all(|branch| branch.size() <= LARGEST_BRANCH).then_some(())?;
    let mut pending = SmallVec::<[&Term; 8]>::from_slice(&[term]);
    for _ in 0..2 * MOST_BRANCHES {
        let Some(next) = pending.pop() else { return Some(choice) };
        pending.extend(next.operands(Operator::If).into_iter().flat_map(|choice| &choice[1..]));
    }
    None
}

/// What `term` is inside that branch of a test of `condition`.
fn branch<'t>(term: &'t Term, condition: &Term, index: usize) -> &'t Term {
    term.operands(Operator::If).filter(|choice| choice[0] == *condition).map_or(term, |choice| &choice[index])
}
