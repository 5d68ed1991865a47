//! Matching sums and comparisons, by solving for the pattern's variables.

use dashu_int::IBig;

use super::{Goal, Search, Ways, only_if};
use crate::algebra::Substitution;
use crate::algebra::polynomial::Polynomial;
use crate::term::{Operator, Term};

/// That two polynomials are equal.
#[derive(Clone)]
pub(super) struct Balance {
    pub pattern: Polynomial,
    pub subject: Polynomial,
    /// In the sides of a comparison, a variable may be any term.
    pub is_comparison: bool,
}

/// The polynomial that a comparison says is at most 0.
pub(super) fn excess(comparison: &Term) -> Option<Polynomial> {
    let (atom, is_positive) = comparison.polarity();
    let [sum, limit] = atom.operands(Operator::AtMost)? else { return None };
    let mut excess =
        if is_positive { Polynomial::difference(sum, limit) } else { Polynomial::difference(limit, sum) };
    excess.constant += u8::from(!is_positive);
    Some(excess)
}

/// Whether each summand of `part` is in `whole`, with the same sign and at least as large.
fn includes(whole: &Polynomial, part: &Polynomial) -> bool {
    let covers = |available: &IBig, needed: &IBig| (available - needed) * needed >= IBig::ZERO;
    let has = |(monomial, needed): &(Term, IBig)| {
        whole.monomials.iter().any(|(other, available)| other == monomial && covers(available, needed))
    };
    covers(&whole.constant, &part.constant) && part.monomials.iter().all(has)
}

impl Search<'_> {
    /// What is known is subtracted, applications meet monomials, and the last variable takes the rest.
    pub(super) fn balance(&self, balance: Balance, bound: &Substitution) -> Ways {
        let Balance { mut pattern, mut subject, is_comparison } = balance;
        let mut known =
            Polynomial { constant: std::mem::take(&mut pattern.constant), ..Polynomial::default() };
        pattern.monomials.retain(|(monomial, coefficient)| {
            let is_known = self.is_bound(monomial, bound);
            if is_known {
                known.add(coefficient, &self.scope.substitute(monomial, bound));
            }
            !is_known
        });
        // `f(N + 1)` is to match `f(X + 3)` but not `f(X)`, where the lemma would apply for ever.
        if !is_comparison && !includes(&subject, &known) {
            return Vec::new();
        }
        subject.add(&IBig::NEG_ONE, &self.scope.sum(known));
        if pattern.monomials.is_empty() {
            return only_if(subject.monomials.is_empty() && subject.constant.is_zero());
        }
        let first = pattern.monomials.iter().position(|(monomial, _)| monomial.as_variable().is_none());
        let (monomial, coefficient) = pattern.monomials.remove(first.unwrap_or(0));
        let subtracts =
            subject.constant < IBig::ZERO || subject.monomials.iter().any(|(_, own)| *own < IBig::ZERO);
        if !is_comparison && coefficient < IBig::ZERO && !subtracts {
            return Vec::new();
        }
        if pattern.monomials.is_empty() {
            let value = subject.divided_exactly(&coefficient).map(|value| self.scope.sum(value));
            let value = value.filter(|value| is_comparison || value.as_small_int() != Some(0));
            return value.map(|value| vec![Goal::Match(monomial, value)]).into_iter().collect();
        }
        let summands =
            subject.monomials.iter().map(|(monomial, coefficient)| self.scope.scale(coefficient, monomial));
        let constant =
            (is_comparison || !subject.constant.is_zero()).then(|| Term::int(subject.constant.clone()));
        let mut shares: Vec<Term> = summands.chain(constant).collect();
        let is_alike =
            |share: &&Term| share.summands().1.next().is_none_or(|(own, _)| own * &coefficient > IBig::ZERO);
        let alike =
            self.scope.total(shares.iter().filter(is_alike).filter(|share| !share.is_ground()).cloned());
        if first.is_none() && !alike.is_ground() && !shares.contains(&alike) {
            shares.push(alike);
        }
        shares.sort_by_key(|share| !is_alike(&share));
        let way = |share: &Term| {
            let value = self.scope.sum(Polynomial::of(share).divided_exactly(&coefficient)?);
            let mut subject = subject.clone();
            subject.add(&IBig::NEG_ONE, share);
            Some(vec![
                Goal::Balance(Box::new(Balance { pattern: pattern.clone(), subject, is_comparison })),
                Goal::Match(monomial.clone(), value),
            ])
        };
        shares.iter().filter_map(way).collect()
    }
}
