//! Matches the left side of a lemma against a normal form, modulo the laws that normalising applied to both.
//! The search only proposes: a substitution counts if it turns the pattern into the very subject.

mod parts;
mod sums;

use std::cell::Cell;

use dashu_int::IBig;
use kcore::{Hook, SortId};

use super::polynomial::{Polynomial, factors};
use super::{Scope, Substitution};
use crate::term::{Operator, Term};
use sums::{Balance, excess};

/// How many goals one search may take up.
const EFFORT: u32 = 2000;

#[derive(Clone)]
enum Goal {
    Match(Term, Term),
    Balance(Box<Balance>),
    /// The operands of a commutative and associative operator.
    Share {
        operator: Operator,
        sort: SortId,
        patterns: Vec<Term>,
        subjects: Vec<Term>,
    },
    /// The parts of a concatenation.
    Divide {
        sort: SortId,
        patterns: Vec<Term>,
        subjects: Vec<Term>,
    },
}

/// The operators that can stand at the root of what a pattern matches, below any negation.
pub fn matched_roots(pattern: &Term) -> impl Iterator<Item = Operator> + use<> {
    let own = pattern.polarity().0.operator();
    let with_literal = match own {
        Operator::Builtin(Hook::IntShr) => Some(Operator::Builtin(Hook::IntEdiv)),
        Operator::Builtin(Hook::IntAnd) => Some(Operator::Builtin(Hook::IntEmod)),
        Operator::Builtin(Hook::IntShl) | Operator::Product => Some(Operator::Sum),
        _ => None,
    };
    std::iter::once(own).chain(with_literal)
}

impl Scope<'_> {
    /// Values for all the variables of `pattern` that make it `subject`. It is for lemmas only: finding none
    /// does not show that there are none. The subject's variables are only terms, even if the names clash.
    pub fn matches(&self, pattern: &Term, subject: &Term) -> Vec<Substitution> {
        let (search, mut found) = (Search { scope: *self, effort: Cell::new(EFFORT) }, Vec::new());
        let mut open = vec![(vec![Goal::Match(pattern.clone(), subject.clone())], Substitution::default())];
        while let Some((mut goals, mut bound)) = open.pop().filter(|_| search.spend()) {
            // Structure binds variables without guessing, so it goes first.
            let next =
                goals.iter().rposition(|goal| matches!(goal, Goal::Match(..))).or(goals.len().checked_sub(1));
            match next.map(|index| goals.remove(index)) {
                Some(goal) => {
                    for more in search.reduce(goal, &mut bound).into_iter().rev() {
                        open.push(([&goals[..], &more].concat(), bound.clone()));
                    }
                }
                None if !found.contains(&bound)
                    && search.is_bound(pattern, &bound)
                    && self.substitute(pattern, &bound) == *subject =>
                {
                    found.push(bound)
                }
                None => {}
            }
        }
        found
    }
}

/// The ways to meet a goal, each of which is more goals.
type Ways = Vec<Vec<Goal>>;

fn only_if(condition: bool) -> Ways {
    if condition { vec![Vec::new()] } else { Vec::new() }
}

fn pairwise<'t>(
    patterns: impl IntoIterator<Item = &'t Term>,
    subjects: impl IntoIterator<Item = &'t Term>,
) -> Vec<Goal> {
    patterns
        .into_iter()
        .zip(subjects)
        .map(|(pattern, subject)| Goal::Match(pattern.clone(), subject.clone()))
        .collect()
}

struct Search<'a> {
    scope: Scope<'a>,
    effort: Cell<u32>,
}

impl Search<'_> {
    fn spend(&self) -> bool {
        self.effort.replace(self.effort.get().saturating_sub(1)) > 0
    }

    fn is_bound(&self, pattern: &Term, bound: &Substitution) -> bool {
        !pattern.has_variable() || pattern.variables().iter().all(|variable| bound.contains_key(variable))
    }

    fn reduce(&self, goal: Goal, bound: &mut Substitution) -> Ways {
        match goal {
            Goal::Match(pattern, subject) if pattern.as_variable().is_some() => {
                let fits = self.scope.signature().is_subsort(subject.sort(), pattern.sort());
                only_if(fits && *bound.entry(pattern).or_insert_with(|| subject.clone()) == subject)
            }
            Goal::Match(pattern, subject) if !pattern.has_variable() => only_if(pattern == subject),
            Goal::Match(pattern, subject) => self.by_root(&pattern, &subject),
            Goal::Balance(balance) => self.balance(*balance, bound),
            Goal::Share { operator, sort, patterns, subjects } => {
                self.share(operator, sort, &patterns, &subjects, bound)
            }
            Goal::Divide { sort, patterns, subjects } => self.divide(sort, &patterns, &subjects),
        }
    }

    fn by_root(&self, pattern: &Term, subject: &Term) -> Ways {
        let (operator, sort) = (pattern.operator(), pattern.sort());
        let balance = |pattern, subject, is_comparison| {
            vec![Goal::Balance(Box::new(Balance { pattern, subject, is_comparison }))]
        };
        let share =
            |operator, patterns, subjects| vec![vec![Goal::Share { operator, sort, patterns, subjects }]];
        if let Some((pattern, subject)) = excess(pattern).zip(excess(subject)) {
            return vec![balance(pattern, subject, true)];
        }
        let is_same_root =
            operator == subject.operator() && pattern.arguments().len() == subject.arguments().len();
        match (operator, pattern.arguments(), subject.arguments()) {
            (Operator::Cast, [inner], _) if !is_same_root => vec![pairwise([inner], [subject])],
            (Operator::Call(symbol) | Operator::Constructor(symbol), patterns, subjects)
                if self.scope.shape(subject).is_some_and(|lesser| self.scope.is_overload(lesser, symbol)) =>
            {
                vec![pairwise(patterns, subjects)]
            }
            (Operator::Equal | Operator::If | Operator::Call(_), ..) if !is_same_root => Vec::new(),
            (Operator::If, [test, then, otherwise], [condition, one, other]) => {
                let opposite = self.scope.not(condition);
                vec![
                    pairwise([test, then, otherwise], [condition, one, other]),
                    pairwise([test, then, otherwise], [&opposite, other, one]),
                ]
            }
            _ if sort != subject.sort() => Vec::new(),
            (Operator::Builtin(Hook::MintUvalue), [word], _) if !is_same_root => {
                vec![pairwise([word], [&self.scope.wrapped(word.sort(), subject)])]
            }
            (Operator::Builtin(hook), patterns, _) if !is_same_root => {
                let applications = self.scope.preimages(hook, subject);
                applications.iter().map(|arguments| pairwise(patterns, arguments)).collect()
            }
            (Operator::Sum, ..) if !subject.is_ground() => {
                vec![balance(Polynomial::of(pattern), Polynomial::of(subject), false)]
            }
            (Operator::Equal, [sum, value], [other_sum, other_value])
                if value.as_int().is_some() && other_value.as_int().is_some() =>
            {
                let subjects = [
                    Polynomial::difference(other_sum, other_value),
                    Polynomial::difference(other_value, other_sum),
                ];
                subjects.map(|subject| balance(Polynomial::difference(sum, value), subject, true)).into()
            }
            (Operator::Equal, [left, right], [one, other])
            | (
                Operator::Builtin(
                    Hook::IntMin
                    | Hook::IntMax
                    | Hook::IntAnd
                    | Hook::IntOr
                    | Hook::IntXor
                    | Hook::SetIntersection,
                ),
                [left, right],
                [one, other],
            ) if is_same_root => {
                let mut ways =
                    vec![pairwise([left, right], [one, other]), pairwise([left, right], [other, one])];
                if operator == Operator::Equal && one.operator() == Operator::Sum && other.as_int().is_some()
                {
                    let added = one.summands().1.filter(|(coefficient, _)| *coefficient > IBig::ZERO);
                    let added = self
                        .scope
                        .total(added.map(|(coefficient, monomial)| self.scope.scale(&coefficient, monomial)));
                    let rest = self.scope.subtract(&added, &self.scope.subtract(one, other));
                    ways.extend([
                        pairwise([left, right], [&added, &rest]),
                        pairwise([left, right], [&rest, &added]),
                    ]);
                }
                ways
            }
            (Operator::Product, patterns, _) => match &Polynomial::of(subject) {
                Polynomial { constant, monomials }
                    if let [(monomial, coefficient)] = &monomials[..]
                        && constant.is_zero() =>
                {
                    let multiple = (!coefficient.is_one()).then(|| Term::int(coefficient.clone()));
                    share(
                        operator,
                        patterns.to_vec(),
                        multiple.into_iter().chain(factors(monomial).iter().cloned()).collect(),
                    )
                }
                _ => Vec::new(),
            },
            (Operator::And, patterns, _) => share(operator, patterns.to_vec(), subject.conjuncts().to_vec()),
            (Operator::Entries(_) | Operator::Union, ..) => {
                share(Operator::Union, self.pieces(pattern), self.pieces(subject))
            }
            (Operator::Items(_) | Operator::Concat, ..) => {
                let goal = self.segments(pattern).zip(self.segments(subject));
                goal.map(|(patterns, subjects)| vec![Goal::Divide { sort, patterns, subjects }])
                    .into_iter()
                    .collect()
            }
            (_, patterns, subjects) if is_same_root => vec![pairwise(patterns, subjects)],
            _ => Vec::new(),
        }
    }
}
