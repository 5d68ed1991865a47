//! The search for values that satisfy a path condition.
//!
//! Z3 sees many functions only in part, so its models can be wrong. Each is evaluated, and a wrong one teaches
//! the next query what the functions really give on its values. Small models are tried first: they are easier
//! to read and to replay, and there are few of them to rule out.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Domain, Hook, SortId, SymbolId, Value};

use super::candidate::Candidate;
use super::slice::Slice;
use super::{PathCondition, Satisfiability, Solver};
use crate::algebra::Algebra;
use crate::smt::{Answer, Assertion, Assignment, is_scalar};
use crate::term::Term;

/// The value of a function on these arguments, if it has one that can be computed.
pub type Functions<'f> = &'f mut dyn FnMut(SymbolId, &[Value]) -> Option<Value>;

/// The bits of the greatest magnitude of a number, and the greatest size of a collection, in each stage.
const STAGES: [(Option<usize>, Option<usize>); 4] =
    [(Some(3), Some(4)), (Some(10), Some(64)), (Some(272), Some(256)), (None, None)];

/// How many wrong models a stage learns from.
const ROUNDS: usize = 10;

/// How many queries of one stage may be left unsettled.
const PATIENCE: usize = 2;

impl Solver {
    /// Values for `variables` that seem to satisfy `condition`: evaluation shows none of its conjuncts false.
    pub fn model(
        &mut self,
        condition: &PathCondition,
        variables: &[Term],
        functions: Functions,
    ) -> Option<Vec<Value>> {
        if condition.is_false() {
            return None;
        }
        let mut assignment = Assignment::default();
        for part in self.independent_parts(condition) {
            // A race that has found the condition satisfiable leaves hints, so the brief round mostly suffices.
            let round = std::mem::take(&mut self.round);
            let brief = self.search_with_digests(part.clone(), functions);
            self.round = round;
            assignment.extend(brief.or_else(|| {
                let is_worth_racing = round > 0 && self.satisfiable(condition) == Satisfiability::Sat;
                is_worth_racing.then(|| self.search_with_digests(part, functions))?
            })?);
        }
        let inhabitants = self.algebra.inhabitants();
        let value =
            |variable: &Term| assignment.get(variable).cloned().or_else(|| inhabitants.of(variable.sort()));
        variables.iter().map(value).collect()
    }

    /// No solver can aim at a real digest. So the inputs of hashes are chosen first, from the inside out, and the
    /// rest is solved for with their digests in place.
    fn search_with_digests(&mut self, mut part: Slice, functions: Functions) -> Option<Assignment> {
        let algebra = &self.algebra.clone();
        loop {
            let hashes = algebra.innermost_hashes(&part.constraints);
            if hashes.is_empty() {
                return self.search(&part, functions);
            }
            let inputs = hashes.iter().flat_map(Term::variables).unique();
            let inputs =
                inputs.filter(|variable| is_scalar(algebra.signature(), variable.sort())).collect_vec();
            let mut stages = smallness(algebra, &part.variables);
            stages.splice(1..1, smallness(algebra, &inputs).into_iter().take(1));
            let assignment = stages.into_iter().find_map(|small| {
                match self
                    .check(&[part.assertions(), vec![Assertion::Holds(small)]].concat(), &part.variables)
                {
                    Answer::Sat(assignment) => Some(assignment),
                    Answer::Unsat | Answer::Unknown => None,
                }
            })?;
            part.constraints =
                Candidate { algebra, part: &part, assignment, functions }.with_digests(&hashes)?;
        }
    }

    fn search(&mut self, part: &Slice, functions: Functions) -> Option<Assignment> {
        let algebra = &self.algebra.clone();
        let mut known = part.assertions();
        for small in smallness(algebra, &part.variables) {
            // What was learnt is about collections of the last model's sizes, so those are tried again first.
            let (mut sizes, limit) = (Term::TRUE, self.unsettled() + PATIENCE);
            for round in 0..ROUNDS {
                let query =
                    [&known[..], &[&small, &sizes].map(|wish| Assertion::Holds(wish.clone()))].concat();
                let assignment = match self.check(&query, &part.variables) {
                    Answer::Sat(assignment) => assignment,
                    Answer::Unsat if !std::mem::replace(&mut sizes, Term::TRUE).is_true() => continue,
                    _ => break,
                };
                let mut candidate = Candidate { algebra, part, assignment, functions };
                if candidate.truth() != Some(false) || round == 0 && candidate.repair() {
                    candidate.simplify();
                    return Some(candidate.assignment);
                }
                let mut lessons = candidate.lessons();
                lessons.retain(|lesson| !known.contains(lesson));
                if lessons.is_empty() || self.unsettled() >= limit {
                    break;
                }
                known.extend(lessons);
                sizes = candidate.sizes();
            }
        }
        None
    }
}

/// For each stage that differs from the last, that the variables are small.
fn smallness(algebra: &Algebra, variables: &[Term]) -> Vec<Term> {
    let stages = STAGES.into_iter().map(|(magnitude, size)| {
        algebra.all(variables.iter().filter_map(|variable| limit(algebra, variable, magnitude, size)))
    });
    stages.dedup().collect()
}

/// That a variable is small.
fn limit(algebra: &Algebra, variable: &Term, magnitude: Option<usize>, size: Option<usize>) -> Option<Term> {
    let within = |number: &Term, limit: IBig| {
        let [least, greatest] = [-&limit, limit].map(Term::int);
        algebra.and(&algebra.at_most(&least, number), &algebra.at_most(number, &greatest))
    };
    Some(match algebra.signature().domain(variable.sort())? {
        Domain::Int => within(variable, IBig::ONE << magnitude?),
        Domain::MInt { .. } => {
            // A word just below its modulus is seldom meant as a negative number, so those come last.
            let hook = if magnitude == STAGES[0].0 { Hook::MintUvalue } else { Hook::MintSvalue };
            let number = algebra.plain().builtin(hook, SortId::INT, std::slice::from_ref(variable));
            within(&number.term, IBig::ONE << magnitude?)
        }
        Domain::Float | Domain::Token => return None,
        _ => within(&algebra.plain().size(variable), size?.into()),
    })
}
