//! The search for values that satisfy a path condition.
//!
//! Z3 sees many functions only in part, so its models can be wrong. Each is evaluated, and a wrong one teaches
//! the next query what the functions really give on its values. Small models are tried first: they are easier
//! to read and to replay, and there are few of them to rule out.

use dashu_int::IBig;
use kcore::{Domain, Hook, SortId, SymbolId, Value};

use super::candidate::Candidate;
use super::slice::Slice;
use super::{PathCondition, Solver};
use crate::algebra::Algebra;
use crate::smt::{Answer, Assertion, Assignment};
use crate::term::Term;

/// The value of a function on these arguments, if it has one that can be computed.
pub type Functions<'f> = &'f mut dyn FnMut(SymbolId, &[Value]) -> Option<Value>;

/// The bits of the greatest magnitude of a number, and the greatest size of a collection, in each stage.
const STAGES: [(Option<usize>, Option<usize>); 4] =
    [(Some(3), Some(4)), (Some(10), Some(64)), (Some(272), Some(256)), (None, None)];

/// How many wrong models a stage learns from.
const ROUNDS: usize = 10;

/// How many attempts with all of Z3's resources one stage may make.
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
            assignment.extend(self.search(&part, functions)?);
        }
        let inhabitants = self.algebra.inhabitants();
        let value =
            |variable: &Term| assignment.get(variable).cloned().or_else(|| inhabitants.of(variable.sort()));
        variables.iter().map(value).collect()
    }

    fn search(&mut self, part: &Slice, functions: Functions) -> Option<Assignment> {
        let algebra = &self.algebra.clone();
        let (mut known, mut tried) = (part.assertions(), None);
        for (magnitude, size) in STAGES {
            let limits =
                part.variables.iter().filter_map(|variable| limit(algebra, variable, magnitude, size));
            let small = algebra.all(limits);
            if tried.replace(small.clone()).as_ref() == Some(&small) {
                continue;
            }
            // What was learnt is about collections of the last model's sizes, so those are tried again first.
            let (mut sizes, limit) = (Term::TRUE, self.hard_attempts() + PATIENCE);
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
                if lessons.is_empty() || self.hard_attempts() >= limit {
                    break;
                }
                known.extend(lessons);
                sizes = candidate.sizes();
            }
        }
        None
    }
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
            let signed =
                algebra.plain().builtin(Hook::MintSvalue, SortId::INT, std::slice::from_ref(variable));
            within(&signed.term, IBig::ONE << magnitude?)
        }
        Domain::Float | Domain::Token => return None,
        _ => within(&algebra.plain().size(variable), size?.into()),
    })
}
