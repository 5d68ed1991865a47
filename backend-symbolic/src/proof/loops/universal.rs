//! Conditions about every round so far: that each has passed some test, or has written some value.
//!
//! Such a condition mentions a variable that no state does, and of which nothing else is known. So a round that keeps
//! it does so for every value of that variable, and any of them may be put in its place later.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Hook, SortId};

use super::candidate::{Candidate, Passed, Wording};
use super::guard::news;
use super::hypothesis::{Round, edges};
use super::inference::Inference;
use super::refine::Setback;
use super::site::Site;
use crate::algebra::Algebra;
use crate::rewrite::{Rewriter, State};
use crate::term::{Operator, Term};

/// The rounds that are always put in, since a later loop is unrolled so far.
const FIRST_ROUNDS: i64 = 3;
const MOST_INSTANCES: usize = 16;

/// The conditions of one hypothesis that mention `any_round`.
pub struct Universals {
    pub entry: State,
    pub any_round: Term,
    pub formulas: Vec<Term>,
}

impl Universals {
    /// What they say of the rounds whose reads and writes the path condition of a later state is about.
    pub fn instances(&self, rewriter: &mut Rewriter, state: &State) -> Term {
        if self.formulas.is_empty() {
            return Term::TRUE;
        }
        let algebra = rewriter.algebra.clone();
        let mut site = Site::new(rewriter, &self.entry, state);
        let known =
            reads(state.path.conjuncts().iter().filter(|conjunct| !conjunct.contains(&self.any_round)));
        let mut instances = Vec::new();
        for formula in self.formulas.iter().map(|formula| site.narrowed(formula)).collect_vec() {
            let patterns =
                reads([&formula]).into_iter().filter(|read| read.contains(&self.any_round)).collect_vec();
            let pairs = known.iter().rev().cartesian_product(&patterns);
            let rounds = pairs.filter_map(|(read, pattern)| solve(&algebra, &self.any_round, pattern, read));
            for round in (0..FIRST_ROUNDS).map(Term::int).chain(rounds).unique().take(MOST_INSTANCES) {
                instances
                    .push(site.instance(&formula, &[(self.any_round.clone(), round)].into_iter().collect()));
            }
        }
        algebra.all(instances)
    }
}

fn reads<'t>(formulas: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let mut reads = Vec::new();
    for formula in formulas {
        formula.visit(|term| {
            if let Operator::Builtin(Hook::BytesSubstr | Hook::BytesGet | Hook::MapLookup | Hook::ListGet) =
                term.operator()
            {
                reads.push(term.clone());
            }
            term.has_variable()
        });
    }
    reads
}

/// A value of `variable` for which `pattern` may be `term`, going by the first place that it stands in.
fn solve(algebra: &Algebra, variable: &Term, pattern: &Term, term: &Term) -> Option<Term> {
    let (mut pattern, mut term) = (pattern, term);
    loop {
        if let Some((factor, _)) = pattern.summands().1.find(|(_, monomial)| *monomial == variable) {
            let multiple = algebra.multiply(&Term::int(factor.clone()), variable);
            let scaled = algebra.subtract(term, &algebra.subtract(pattern, &multiple));
            let quotient = algebra.plain().builtin(Hook::IntEdiv, SortId::INT, &[scaled, Term::int(factor)]);
            return Some(quotient.term);
        }
        let mut pairs =
            pattern.arguments().iter().zip(term.arguments()).skip_while(|(one, other)| one == other);
        (pattern.operator() == term.operator()).then_some(())?;
        (pattern, term) =
            pairs.next().filter(|(one, other)| one.sort() == other.sort() && one.contains(variable))?;
    }
}

impl Inference {
    pub fn universals(&self, rewriter: &mut Rewriter, setback: &Setback) -> Vec<Candidate> {
        let (algebra, holes, count) =
            (rewriter.algebra.clone(), &setback.hypothesis.holes, &self.around.count);
        let mut formulas = Vec::new();
        for index in self.latest..self.arrivals.len() {
            let (mut site, round) = self.round(rewriter, holes, index);
            if round.before[count] != *count {
                continue;
            }
            let mut tests = news(&setback.start.path, &site.path);
            tests.retain(|test| self.is_of_round(test) && !reads([test]).is_empty());
            let writes =
                holes.variables.iter().flat_map(|hole| self.writes(&mut site, &round, hole)).collect_vec();
            let branch = algebra.all(tests.iter().cloned());
            formulas.extend(
                writes.iter().map(|write| algebra.implies(&branch, write)).chain(tests).chain(writes.clone()),
            );
        }
        let any = &self.any_round;
        let formula = algebra.and(&algebra.at_most(&Term::int(0), any), &algebra.less(any, count));
        let passed = Passed { formula, index: any.clone(), next: count.clone() };
        let (mut entry, renaming) = (
            Site::new(rewriter, &self.entry, &self.entry),
            [(count.clone(), any.clone())].into_iter().collect(),
        );
        let general = formulas.iter().unique().map(|formula| algebra.plain().substitute(formula, &renaming));
        general
            .filter_map(|formula| {
                Some(Candidate::new(&mut entry, formula, Wording::Formula)?.once(passed.clone()))
            })
            .collect()
    }

    /// Whether the count is all that tells a term in one round from that in another.
    fn is_of_round(&self, term: &Term) -> bool {
        term.variables()
            .iter()
            .all(|it| *it == self.around.count || *it != self.any_round && self.around.outer.contains(it))
    }

    /// That a hole which is a byte string or a map holds what the round has written, at a place that moves.
    fn writes(&self, site: &mut Site, round: &Round, hole: &Term) -> Vec<Term> {
        let (algebra, Some(after)) = (site.algebra(), round.after.get(hole)) else { return Vec::new() };
        let (scope, moves) =
            (algebra.plain(), |place: &Term| place.contains(&self.around.count) && self.is_of_round(place));
        if let Some(entries) = after.operands(Operator::Union).map_or(after, |parts| &parts[0]).as_entries() {
            let written = entries.iter().filter(|(key, value)| moves(key) && self.is_of_round(value));
            let holds = |(key, value)| {
                algebra.and(&scope.has_key(hole, key), &algebra.equal(&scope.lookup(hole, key), value))
            };
            return written.map(holds).collect();
        }
        let Some((sort, size)) = site.word().filter(|_| hole.sort() == SortId::BYTES) else {
            return Vec::new();
        };
        let holds = |start: Term| {
            let end = algebra.add(&start, &Term::int(IBig::from(size)));
            let written = site.slice(after, &start, &end).filter(|written| self.is_of_round(written))?;
            let own = scope.builtin(Hook::BytesSubstr, SortId::BYTES, &[hole.clone(), start, end]).term;
            let [own, written] = [own, written].map(|bytes| site.apply(Hook::MintBytes2MInt, sort, &[bytes]));
            Some(site.apply(Hook::MintEq, SortId::BOOL, &[own, written]))
        };
        edges(&algebra, after).into_iter().filter(moves).unique().filter_map(holds).collect()
    }
}
