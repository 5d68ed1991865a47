//! Finds the polynomials that every known round of a loop leaves unchanged, by linear algebra on what the rounds add.
//!
//! They are sums of the loop's numbers, and of products of its count with terms that do not change. So they cover
//! progressions, their sums, and amounts that only move from one number to another.

use std::collections::BTreeMap;

use dashu_int::IBig;
use itertools::Itertools;

use super::hypothesis::Round;
use super::template::{Holes, Surroundings};
use crate::algebra::{Algebra, Substitution};
use crate::term::{Operator, Term};

/// The highest power of the count, and how many products with it are tried.
const HIGHEST_DEGREE: usize = 3;
const MOST_PRODUCTS: usize = 24;

/// A polynomial with what each round adds to it, by round and monomial.
struct Column {
    polynomial: Term,
    changes: BTreeMap<(usize, Term), IBig>,
}

/// What a round adds to a term, taking each optional entry to be there.
pub fn change(algebra: &Algebra, holes: &Holes, round: &Round, term: &Term) -> Term {
    let scope = algebra.plain();
    let present: Substitution =
        holes.optional.iter().map(|(presence, _)| (presence.clone(), Term::TRUE)).collect();
    let difference =
        algebra.subtract(&scope.substitute(term, &round.after), &scope.substitute(term, &round.before));
    scope.substitute(&difference, &present)
}

/// Each comes with a number that is in none of the others.
pub fn conserved(
    algebra: &Algebra,
    around: &Surroundings,
    holes: &Holes,
    rounds: &[Round],
) -> Vec<(Term, Term)> {
    let column = |polynomial: &Term| {
        let mut changes = BTreeMap::new();
        for (index, round) in rounds.iter().enumerate() {
            let change = change(algebra, holes, round, polynomial);
            let (constant, monomials) = change.summands();
            changes.extend(monomials.map(|(coefficient, monomial)| ((index, monomial.clone()), coefficient)));
            changes.extend((!constant.is_zero()).then(|| ((index, Term::int(1)), constant)));
        }
        Column { polynomial: polynomial.clone(), changes }
    };
    let numbers = holes.numbers.iter().map(|number| column(&number.variable)).collect_vec();
    let products = products(algebra, around, &numbers, rounds.len().saturating_sub(1));
    let (mut basis, mut found) = (Vec::<Column>::new(), Vec::new());
    for (index, column) in products.iter().map(column).chain(numbers).enumerate() {
        let number = column.polynomial.clone();
        match basis.iter().fold(column, |column, other| column.without(algebra, other)) {
            column if !column.changes.is_empty() => basis.push(column),
            column => found.extend((index >= products.len()).then_some((number, column.polynomial))),
        }
    }
    found
}

/// The products whose changes may cancel those of the numbers in the last round.
fn products(algebra: &Algebra, around: &Surroundings, numbers: &[Column], last: usize) -> Vec<Term> {
    let count = &around.count;
    let mut products = vec![count.clone()];
    for (_, monomial) in numbers.iter().flat_map(|it| it.changes.keys()).filter(|(round, _)| *round == last) {
        let factors = monomial.operands(Operator::Product).unwrap_or(std::slice::from_ref(monomial));
        let (counts, others): (Vec<_>, Vec<_>) = factors.iter().partition(|factor| *factor == count);
        if counts.len() < HIGHEST_DEGREE && others.iter().all(|factor| around.is_fixed(factor)) {
            let mut product = others.iter().fold(Term::int(1), |product, it| algebra.multiply(&product, it));
            for _ in 0..=counts.len() {
                product = algebra.multiply(&product, count);
                products.push(product.clone());
            }
        }
    }
    products.into_iter().unique().take(MOST_PRODUCTS).collect()
}

impl Column {
    /// A combination of the two that has nothing in the first row of `other`.
    fn without(self, algebra: &Algebra, other: &Column) -> Column {
        let Some((row, pivot)) = other.changes.first_key_value() else { return self };
        let Some(own) = self.changes.get(row).cloned() else { return self };
        let divisor = IBig::from(dashu_int::ops::Gcd::gcd(&own, pivot));
        let (factor, multiple) = (pivot / &divisor, own / &divisor);
        let mut changes = self.changes;
        changes.values_mut().for_each(|coefficient| *coefficient *= &factor);
        for (row, coefficient) in &other.changes {
            *changes.entry(row.clone()).or_default() -= coefficient * &multiple;
        }
        changes.retain(|_, coefficient| !coefficient.is_zero());
        let scaled = |factor: IBig, term| algebra.multiply(&Term::int(factor), term);
        let polynomial =
            algebra.subtract(&scaled(factor, &self.polynomial), &scaled(multiple, &other.polynomial));
        Column { polynomial, changes }
    }
}
