//! A formula that depends only on a few small numbers, as a look-up in a table does, is tried on all their values.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::SortId;

use super::Assignment;
use super::formulation::scalar;
use super::problem::Problem;
use crate::algebra::{Algebra, Bounds, Substitution};
use crate::term::Term;

/// The most combinations of values that are tried for one formula.
const MOST_CASES: usize = 1 << 10;

/// A term, with the least of its values and their number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Small<'t> {
    term: &'t Term,
    least: IBig,
    count: usize,
}

/// Whether the last formula, which is the largest, is false in every case.
pub(super) fn refute(algebra: &Algebra, problem: &Problem) -> bool {
    let Some(formula) = problem.formulas.last() else { return false };
    let Some(smalls) = inputs(algebra, problem, formula) else { return false };
    let variables =
        smalls.iter().enumerate().map(|(index, it)| Term::variable(&format!("#case{index}"), it.term.sort()));
    let variables = variables.collect_vec();
    let names: Substitution = smalls.iter().map(|small| small.term.clone()).zip(variables.clone()).collect();
    let formula = algebra.plain().substitute(formula, &names);
    smalls.iter().map(|small| 0..small.count).multi_cartesian_product().all(|steps| {
        let values = variables.iter().zip(&smalls).zip(steps).filter_map(|((variable, small), step)| {
            Some((variable.clone(), scalar(algebra, variable.sort(), &small.least + step)?))
        });
        let values: Assignment = values.collect();
        algebra.evaluate(&formula, &mut |term, _| values.get(term).cloned()) == Some(false.into())
    })
}

/// The innermost small terms through which alone a formula depends on its variables.
fn inputs<'t>(algebra: &Algebra, problem: &Problem, formula: &'t Term) -> Option<Vec<Small<'t>>> {
    formula.fold(
        |term| term.is_ground().then(|| Some(Vec::new())),
        |term, members| {
            let inner: Option<Vec<_>> = members.iter_mut().map(Option::take).collect();
            let inner = inner
                .filter(|_| term.as_variable().is_none())
                .map(|it| it.into_iter().flatten().unique().collect_vec());
            let is_few = |smalls: &Vec<Small>| {
                smalls.iter().map(|it| it.count).fold(1, usize::saturating_mul) <= MOST_CASES
            };
            inner.filter(is_few).or_else(|| Some(vec![small(algebra, problem, term)?]).filter(is_few))
        },
    )
}

fn small<'t>(algebra: &Algebra, problem: &Problem, term: &'t Term) -> Option<Small<'t>> {
    let Bounds { least, greatest } = match term.sort() {
        SortId::BOOL => Bounds::new(IBig::ZERO, IBig::ONE),
        SortId::INT => problem.condition.interval(algebra, term),
        _ => problem.condition.interval(algebra, &algebra.plain().unsigned(term)),
    };
    let count = usize::try_from(greatest? - least.as_ref()? + IBig::ONE).ok()?;
    Some(Small { term, least: least?, count })
}
