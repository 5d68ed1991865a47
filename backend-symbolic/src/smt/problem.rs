//! The arithmetic of a query, by itself.
//!
//! Whatever is not arithmetic, such as an entry of a map, becomes a variable. Each formula is then simplified by the
//! bounds that the smaller ones give. A model of the query gives one of its problem, so `unsat` carries over.

use itertools::Itertools;
use kcore::{Hook, SortId};
use rustc_hash::FxHashMap;

use super::is_scalar;
use crate::algebra::{Algebra, Bounds};
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

pub(super) struct Problem {
    pub formulas: Vec<Term>,
    /// The same formulas, for the bounds that they give.
    pub condition: PathCondition,
    /// Each variable, with the term of the query that it stands for.
    pub unknowns: Vec<(Term, Term)>,
}

impl Problem {
    pub fn new(algebra: &Algebra, formulas: &[&Term]) -> Problem {
        let mut unknowns = Vec::new();
        let whole = purified(algebra, &algebra.all(formulas.iter().copied().cloned()), &mut unknowns);
        let mut condition = PathCondition::default();
        for (variable, term) in unknowns.iter().filter(|(variable, _)| variable.sort() == SortId::INT) {
            condition.assume(algebra, &within(algebra, variable, algebra.bounds(term)));
        }
        for formula in whole.conjuncts().iter().sorted_by_key(|formula| formula.size()) {
            if !condition.is_false() {
                let simpler = simplified(algebra, &condition, formula);
                condition.assume(algebra, &simpler);
            }
        }
        Problem { formulas: condition.conjuncts(), condition, unknowns }
    }

    pub fn variables(&self) -> Vec<Term> {
        self.unknowns.iter().map(|(variable, _)| variable.clone()).collect()
    }
}

/// That a number has these bounds.
pub(super) fn within(algebra: &Algebra, number: &Term, bounds: Bounds) -> Term {
    let lower = bounds.least.map(|least| algebra.at_most(&Term::int(least), number));
    algebra.all(lower.into_iter().chain(bounds.greatest.map(|it| algebra.at_most(number, &Term::int(it)))))
}

fn is_arithmetic(algebra: &Algebra, term: &Term) -> bool {
    use Hook::*;
    let is_known = match term.operator() {
        Operator::Not
        | Operator::And
        | Operator::If
        | Operator::Sum
        | Operator::Product
        | Operator::AtMost => true,
        Operator::Equal => term.arguments().iter().map(Term::sort).all_equal(),
        Operator::Builtin(hook) => {
            matches!(
                hook,
                IntTdiv | IntTmod | IntEdiv | IntEmod | IntAbs | IntMin | IntMax | IntLog2 | IntPow
            ) || matches!(hook, IntAnd | IntOr | IntXor | IntShl | IntShr)
                || matches!(hook, MintUvalue | MintInteger | MintShl | MintLshr | MintAshr | MintPow)
        }
        _ => false,
    };
    is_known && term.arguments().iter().all(|argument| is_scalar(algebra.signature(), argument.sort()))
}

fn purified(algebra: &Algebra, formula: &Term, unknowns: &mut Vec<(Term, Term)>) -> Term {
    let mut names = FxHashMap::default();
    formula.visit(|term| {
        let is_inner = is_arithmetic(algebra, term);
        if !is_inner && !term.is_ground() {
            // No variable of a definition has such a name.
            let name = || Term::variable(&format!("#unknown{}", unknowns.len()), term.sort());
            let variable = if term.as_variable().is_some() { term.clone() } else { name() };
            unknowns.push((variable.clone(), term.clone()));
            names.insert(term.clone(), variable);
        }
        is_inner
    });
    algebra.plain().substitute(formula, &names)
}

/// The formula, built again with all that `condition` knows.
fn simplified(algebra: &Algebra, condition: &PathCondition, formula: &Term) -> Term {
    let oracle = condition.oracle(algebra);
    formula.fold(
        |term| term.is_ground().then(|| term.clone()),
        |term, members| {
            let term = algebra.under(&oracle).rebuild(term, members);
            let value = match term.sort() {
                SortId::BOOL => condition.quick(algebra, &term).map(Term::from),
                SortId::INT => {
                    let Bounds { least, greatest } = condition.interval(algebra, &term);
                    least.filter(|least| Some(least) == greatest.as_ref()).map(Term::int)
                }
                _ => None,
            };
            value.unwrap_or(term)
        },
    )
}
