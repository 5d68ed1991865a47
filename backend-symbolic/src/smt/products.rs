//! What linear arithmetic has to be told about monomials.
//!
//! If `p >= 0` and `q >= 0`, then `p q >= 0`. Multiplied out, that is linear in the monomials. Such products of the
//! comparisons in a problem give monotonicity, cancellation and the laws of rounding (Handelman, 1988). Only those
//! that bring in no new monomial are stated.

use dashu_int::ops::BitTest;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::algebra::Algebra;
use crate::term::{Operator, Term};

/// How many comparisons are multiplied with one another.
const MOST_COMPARISONS: usize = 300;
/// Of the terms that one is multiplied by, so many are compared with one another.
const MOST_ORDERED: usize = 6;
/// Comparisons with a constant of more bits than this come last.
const MODEST: usize = 62;

/// Where `premise` holds, `number` is not negative.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Comparison {
    premise: Term,
    number: Term,
}

/// True formulas about the monomials of `formulas`, which are [`Polynomials`](super::polynomials::Polynomials).
/// They hold wherever those do.
pub(super) fn facts(algebra: &Algebra, formulas: &[Term], most: usize) -> Vec<Term> {
    let whole = algebra.all(formulas.iter().cloned());
    let splits = splits(algebra, &whole);
    let known: FxHashSet<&(Term, Term)> = splits.iter().collect();
    let factors: FxHashSet<&Term> = splits.iter().map(|(factor, _)| factor).collect();
    let monomials = |number: &Term| number.summands().1.map(|(_, it)| it.clone()).collect_vec();
    let comparisons = comparisons(algebra, &whole).into_iter().chain(orderings(algebra, &splits)).unique();
    let comparisons = (comparisons.map(|comparison| (monomials(&comparison.number), comparison)))
        .filter(|(monomials, _)| !monomials.is_empty() && monomials.iter().all(|it| factors.contains(it)))
        .take(MOST_COMPARISONS)
        .collect_vec();
    // The bounds of a word are seldom the point, and their products are huge.
    let comparisons = comparisons
        .into_iter()
        .sorted_by_key(|(_, it)| it.number.summands().0.bit_len() > MODEST)
        .collect_vec();
    let pairs = (0..comparisons.len()).flat_map(|later| (0..=later).map(move |earlier| (earlier, later)));
    let products = pairs.filter_map(|(earlier, later)| {
        let [(left, one), (right, other)] = [&comparisons[earlier], &comparisons[later]];
        let is_known = |(a, b): (&Term, &Term)| known.contains(&(a.clone(), b.clone()));
        left.iter().cartesian_product(right).all(is_known).then(|| {
            let product = algebra.multiply(&one.number, &other.number);
            algebra.implies(
                &algebra.and(&one.premise, &other.premise),
                &algebra.at_most(&Term::int(0), &product),
            )
        })
    });
    products.filter(|fact| !fact.is_true()).unique().take(most).collect()
}

pub(super) fn products(formula: &Term) -> Vec<&Term> {
    let mut products = Vec::new();
    formula.visit(|term| {
        products.extend((term.operator() == Operator::Product).then_some(term));
        true
    });
    products
}

/// Each way to write a monomial as a variable times the rest, in both orders.
fn splits(algebra: &Algebra, formula: &Term) -> Vec<(Term, Term)> {
    let of_product = |product: &Term| {
        let factors = product.arguments();
        let split = |index: usize| {
            let others = factors[..index].iter().chain(&factors[index + 1..]);
            let rest = others.fold(Term::int(1), |rest, factor| algebra.multiply(&rest, factor));
            [(factors[index].clone(), rest.clone()), (rest, factors[index].clone())]
        };
        (0..factors.len()).flat_map(split).collect_vec()
    };
    products(formula).into_iter().flat_map(of_product).unique().collect()
}

/// Those that the formula asserts outright, and then both sides of every other.
fn comparisons(algebra: &Algebra, formula: &Term) -> Vec<Comparison> {
    let asserted: FxHashSet<&Term> = formula.conjuncts().iter().collect();
    let mut atoms = formula.conjuncts().iter().map(|conjunct| conjunct.polarity().0).collect_vec();
    formula.visit(|term| {
        atoms.push(term);
        term.sort() == kcore::SortId::BOOL
    });
    let sides = atoms.into_iter().unique().flat_map(|atom| sides(algebra, atom));
    let possible = sides.filter(|side| !asserted.contains(&algebra.not(&side.premise)));
    possible
        .map(
            |side| {
                if asserted.contains(&side.premise) {
                    Comparison { premise: Term::TRUE, ..side }
                } else {
                    side
                }
            },
        )
        .collect()
}

/// What holds where an atom is true, and where it is false.
fn sides(algebra: &Algebra, atom: &Term) -> Vec<Comparison> {
    let (left, right) = match (atom.operator(), atom.arguments()) {
        (Operator::AtMost | Operator::Equal, [left, right]) if right.as_int().is_some() => (left, right),
        _ => return Vec::new(),
    };
    let at_most = |left, right| Comparison { premise: atom.clone(), number: algebra.subtract(right, left) };
    match atom.operator() {
        Operator::AtMost => vec![at_most(left, right), less(algebra, right, left)],
        _ => vec![
            at_most(left, right),
            at_most(right, left),
            less(algebra, left, right),
            less(algebra, right, left),
        ],
    }
}

fn less(algebra: &Algebra, left: &Term, right: &Term) -> Comparison {
    let number = algebra.subtract(&algebra.subtract(right, left), &Term::int(1));
    Comparison { premise: algebra.less(left, right), number }
}

/// The sign of each factor, and the order of those that are multiplied by the same one.
fn orderings(algebra: &Algebra, splits: &[(Term, Term)]) -> Vec<Comparison> {
    let mut partners = FxHashMap::<&Term, Vec<&Term>>::default();
    let (zero, mut atoms) = (Term::int(0), Vec::new());
    for (factor, partner) in splits {
        let others = partners.entry(factor).or_default();
        let rivals = others.iter().copied().take(MOST_ORDERED).chain([&zero]);
        atoms.extend(rivals.map(|other| algebra.equal(partner, other)));
        others.push(partner);
    }
    atoms.iter().flat_map(|atom| sides(algebra, atom)).collect()
}
