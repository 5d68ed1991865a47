//! Matches the left side of a lemma against a normal form, modulo the laws that normalising applied to both.
//! The search only proposes: a substitution counts if it turns the pattern into the very subject.

use std::cell::Cell;

use dashu_int::IBig;
use kcore::{Domain, Hook, SortId};

use super::concatenation::parts;
use super::keyed::{entries, removal, split};
use super::polynomial::{Polynomial, factors};
use super::{Scope, Substitution};
use crate::term::{Operator, Term};

/// How many goals one search may take up.
const EFFORT: u32 = 2000;
/// A list pattern is tried only on a list with at most this many known items.
const MOST_ITEMS: usize = 256;

#[derive(Clone)]
enum Goal {
    Match(Term, Term),
    /// The two polynomials are equal. If they are the sides of a comparison, a variable may be any term.
    Balance {
        pattern: Polynomial,
        subject: Polynomial,
        is_comparison: bool,
    },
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

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

/// The polynomial that a comparison says is at most 0.
fn excess(comparison: &Term) -> Option<Polynomial> {
    let (atom, is_positive) = comparison.polarity();
    let [sum, limit] = atom.operands(Operator::AtMost)? else { return None };
    let mut excess =
        if is_positive { Polynomial::difference(sum, limit) } else { Polynomial::difference(limit, sum) };
    excess.constant += u8::from(!is_positive);
    Some(excess)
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
            Goal::Balance { pattern, subject, is_comparison } => {
                self.balance(pattern, subject, is_comparison, bound)
            }
            Goal::Share { operator, sort, patterns, subjects } => {
                self.share(operator, sort, &patterns, &subjects, bound)
            }
            Goal::Divide { sort, patterns, subjects } => self.divide(sort, &patterns, &subjects),
        }
    }

    fn by_root(&self, pattern: &Term, subject: &Term) -> Ways {
        let (operator, sort) = (pattern.operator(), pattern.sort());
        let balance =
            |pattern, subject, is_comparison| vec![Goal::Balance { pattern, subject, is_comparison }];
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
                    | Hook::SetIntersection
                    | Hook::MintAdd
                    | Hook::MintMul
                    | Hook::MintAnd
                    | Hook::MintOr
                    | Hook::MintXor,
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

    /// What is known is subtracted, applications meet monomials, and the last variable takes the rest.
    fn balance(
        &self,
        mut pattern: Polynomial,
        mut subject: Polynomial,
        is_comparison: bool,
        bound: &Substitution,
    ) -> Ways {
        pattern.monomials.retain(|(monomial, coefficient)| {
            let is_known = self.is_bound(monomial, bound);
            if is_known {
                subject.add(&-&*coefficient, &self.scope.substitute(monomial, bound));
            }
            !is_known
        });
        // `f(N + 1)` is to match `f(X + 3)` but not `f(X)`, where the lemma would apply for ever.
        let constant = std::mem::take(&mut pattern.constant);
        let left_over = &subject.constant - &constant;
        if !is_comparison && &left_over * &constant < IBig::ZERO {
            return Vec::new();
        }
        subject.constant = left_over;
        if pattern.monomials.is_empty() {
            return only_if(subject.monomials.is_empty() && subject.constant.is_zero());
        }
        let first = pattern.monomials.iter().position(|(monomial, _)| monomial.as_variable().is_none());
        let (monomial, coefficient) = pattern.monomials.remove(first.unwrap_or(0));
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
                Goal::Balance { pattern: pattern.clone(), subject, is_comparison },
                Goal::Match(monomial.clone(), value),
            ])
        };
        shares.iter().filter_map(way).collect()
    }

    /// The single entries and the other parts of a map or set.
    fn pieces(&self, collection: &Term) -> Vec<Term> {
        let singletons =
            entries(collection).map(|(key, value)| self.scope.singleton(collection.sort(), key, value));
        singletons.chain(split(collection).1.iter().cloned()).collect()
    }

    /// Each pattern but the last takes one operand, and the last takes all that are left.
    fn share(
        &self,
        operator: Operator,
        sort: SortId,
        patterns: &[Term],
        subjects: &[Term],
        bound: &Substitution,
    ) -> Ways {
        let is_absorbing = |pattern: &Term| {
            (pattern.as_variable().is_some() && !bound.contains_key(pattern), pattern.as_entries().is_none())
        };
        let Some((index, pattern)) =
            patterns.iter().enumerate().min_by_key(|(_, pattern)| is_absorbing(pattern))
        else {
            return only_if(subjects.is_empty());
        };
        if patterns.len() == 1 && pattern.as_entries().is_none() {
            let rest = match operator {
                Operator::Union => self.scope.union(sort, subjects),
                _ if subjects.is_empty() => return Vec::new(),
                Operator::And => self.scope.all(subjects.iter().cloned()),
                _ => subjects
                    .iter()
                    .fold(Term::int(1), |product, factor| self.scope.multiply(&product, factor)),
            };
            return vec![
                self.before_removal(pattern, &rest, bound).unwrap_or_else(|| pairwise([pattern], [&rest])),
            ];
        }
        let way = |(place, subject): (usize, &Term)| {
            let mut goals = vec![Goal::Share {
                operator,
                sort,
                patterns: without(patterns, index),
                subjects: without(subjects, place),
            }];
            goals.extend(match pattern.as_entries() {
                Some(_) => subject.as_entries().map(|_| pairwise(pattern.members(), subject.members()))?,
                None => pairwise([pattern], [subject]),
            });
            Some(goals)
        };
        subjects.iter().enumerate().take(EFFORT as usize).filter_map(way).collect()
    }

    /// For the rest of an update `M[K <- V]`: proposes as `M` the subject from which `K` is not removed.
    fn before_removal(&self, pattern: &Term, subject: &Term, bound: &Substitution) -> Option<Vec<Goal>> {
        let (base, keys) = removal(pattern).filter(|(_, keys)| self.is_bound(keys, bound))?;
        let keys = self.scope.substitute(keys, bound);
        let mut restored = self.scope.table(subject.sort(), split(subject).0.cloned().unwrap_or_default());
        for part in split(subject).1 {
            let part = match removal(part).and_then(|(base, removed)| Some((base, removed.as_entries()?))) {
                Some((base, removed)) => {
                    let others = removed.keys().filter(|key| entries(&keys).all(|(other, _)| other != *key));
                    self.scope.remove_all(base, &self.scope.set(keys.sort(), others))
                }
                None => part.clone(),
            };
            let is_joinable =
                self.scope.is_set(part.sort()) || self.scope.holds(self.scope.disjoint(&restored, &part));
            restored = is_joinable.then(|| self.scope.union(subject.sort(), [&restored, &part]))?;
        }
        Some(pairwise([base], [&restored]))
    }

    /// The parts of a concatenation, with each known item on its own.
    fn segments(&self, term: &Term) -> Option<Vec<Term>> {
        let mut segments = Vec::new();
        for part in parts(term) {
            match part.as_items() {
                Some(items) if items.len() > MOST_ITEMS => return None,
                Some(items) => {
                    segments.extend(items.iter().map(|item| self.scope.list(term.sort(), [item.clone()])))
                }
                None => segments.push(part.clone()),
            }
        }
        Some(segments)
    }

    /// A variable takes any run of parts, and anything else one. Only in a list can a run be empty.
    fn divide(&self, sort: SortId, patterns: &[Term], subjects: &[Term]) -> Ways {
        let Some((pattern, patterns)) = patterns.split_first() else { return only_if(subjects.is_empty()) };
        let shortest = usize::from(
            self.scope.domain(sort) != Some(Domain::List)
                || patterns.iter().any(|next| next.as_variable().is_some()),
        );
        let lengths = match pattern.as_variable() {
            Some(_) if patterns.is_empty() => subjects.len().max(shortest)..=subjects.len(),
            Some(_) => shortest..=subjects.len(),
            None => 1..=subjects.len().min(1),
        };
        let way = |length: usize| {
            let (taken, mut subjects) =
                (self.scope.concatenate(sort, &subjects[..length]), subjects[length..].to_vec());
            let own = match (pattern.as_items(), pattern.as_literal().zip(taken.as_literal())) {
                (Some(_), _) => taken.as_items().map(|_| pairwise(pattern.members(), taken.members()))?,
                (_, Some(_))
                    if self.scope.is_at_most(&self.scope.size(pattern), &self.scope.size(&taken)) =>
                {
                    let cut = self.scope.size(pattern);
                    subjects.splice(
                        ..0,
                        parts(&self.scope.slice(&taken, &cut, &self.scope.size(&taken))).iter().cloned(),
                    );
                    pairwise([pattern], [&self.scope.slice(&taken, &Term::int(0), &cut)])
                }
                _ => pairwise([pattern], [&taken]),
            };
            Some([vec![Goal::Divide { sort, patterns: patterns.to_vec(), subjects }], own].concat())
        };
        lengths.filter_map(way).collect()
    }
}
