//! The search for values that satisfy a path condition.
//!
//! Z3 sees many functions only in part, so its models can be wrong. Each is evaluated, and a wrong one teaches
//! the next query what the functions really give on its values. Small models are tried first: they are easier
//! to read and to replay, and there are few of them to rule out.

use dashu_int::IBig;
use kcore::{Domain, SortId, SymbolId, Value};

use super::slice::Slice;
use super::{Inhabitants, PathCondition, Solver};
use crate::algebra::Algebra;
use crate::smt::{Answer, Assertion, Assignment};
use crate::term::{Operator, Term};

/// The value of a function on these arguments, if it has one that can be computed.
pub type Functions<'f> = &'f mut dyn FnMut(SymbolId, &[Value]) -> Option<Value>;

/// The greatest magnitude of a number, and the greatest size of a collection, in each stage of the search.
const STAGES: [(Option<u32>, Option<u32>); 4] =
    [(Some(8), Some(4)), (Some(1024), Some(64)), (None, Some(64)), (None, None)];

/// How many wrong models a stage learns from.
const ROUNDS: usize = 12;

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
        let inhabitants = Inhabitants::new(self.algebra.signature());
        let value =
            |variable: &Term| assignment.get(variable).cloned().or_else(|| inhabitants.of(variable.sort()));
        variables.iter().map(value).collect()
    }

    fn search(&mut self, part: &Slice, functions: Functions) -> Option<Assignment> {
        let algebra = &self.algebra.clone();
        let mut known = part.assertions();
        let (mut tried, mut gave_up) = (None, 0);
        for (magnitude, size) in STAGES {
            let limits =
                part.variables.iter().filter_map(|variable| limit(algebra, variable, magnitude, size));
            let small = algebra.all(limits);
            if tried.replace(small.clone()).as_ref() == Some(&small) || gave_up > 1 && !small.is_true() {
                continue;
            }
            for _ in 0..ROUNDS {
                let query = [&known[..], &[Assertion::Holds(small.clone())]].concat();
                let assignment = match self.check(&query, &part.variables) {
                    Answer::Sat(assignment) => assignment,
                    Answer::Unsat => break,
                    Answer::Unknown => {
                        gave_up += 1;
                        break;
                    }
                };
                let mut candidate = Candidate { algebra, assignment: &assignment, functions };
                if !part.constraints.iter().any(|constraint| candidate.refutes(constraint)) {
                    return Some(assignment);
                }
                let mut lessons = candidate.lessons(&part.constraints);
                lessons.retain(|lesson| !known.contains(lesson));
                if lessons.is_empty() {
                    break;
                }
                known.extend(lessons);
            }
        }
        None
    }
}

/// That a variable is small.
fn limit(algebra: &Algebra, variable: &Term, magnitude: Option<u32>, size: Option<u32>) -> Option<Term> {
    let within = |number: &Term, limit: u32| {
        let [least, greatest] = [-IBig::from(limit), limit.into()].map(Term::int);
        algebra.and(&algebra.at_most(&least, number), &algebra.at_most(number, &greatest))
    };
    Some(match algebra.signature().domain(variable.sort())? {
        Domain::Int => within(variable, magnitude?),
        Domain::MInt { .. } => {
            let signed =
                algebra.plain().builtin(kcore::Hook::MintSvalue, SortId::INT, std::slice::from_ref(variable));
            within(&signed.term, magnitude?)
        }
        Domain::Float | Domain::Token => return None,
        _ => within(&algebra.plain().size(variable), size?),
    })
}

/// An assignment, under the real meaning of every function.
struct Candidate<'c> {
    algebra: &'c Algebra,
    assignment: &'c Assignment,
    functions: Functions<'c>,
}

impl Candidate<'_> {
    fn evaluate(&mut self, term: &Term) -> Option<Value> {
        let signature = self.algebra.signature();
        self.algebra.evaluate(term, &mut |term, arguments| match term.operator() {
            Operator::Call(symbol) if signature.symbols[symbol].hints.logic.is_some() => None,
            Operator::Call(symbol) => (self.functions)(symbol, arguments),
            Operator::Returns(symbol) => (self.functions)(symbol, arguments).map(|_| true.into()),
            _ => self.assignment.get(term).cloned(),
        })
    }

    fn refutes(&mut self, formula: &Term) -> bool {
        self.evaluate(formula) == Some(false.into())
    }

    /// True statements that rule this assignment out, or make the solver look at all of it.
    fn lessons(&mut self, constraints: &[Term]) -> Vec<Assertion> {
        let mut lessons = Vec::new();
        self.algebra.all(constraints.iter().cloned()).visit(|term| {
            let is_application = matches!(term.operator(), Operator::Builtin(_) | Operator::Call(_));
            if (is_application || term.as_variable().is_some())
                && let Some(value) = self.evaluate(term)
            {
                let value = self.algebra.value(&value);
                if is_application {
                    lessons.extend(self.instance(term, &value).map(Assertion::Holds));
                }
                lessons.extend(Assertion::unfolding(self.algebra, term, &value));
            }
            !term.is_ground()
        });
        lessons
    }

    /// That an application has this value wherever its arguments have the values that they have here.
    fn instance(&mut self, application: &Term, value: &Term) -> Option<Term> {
        let algebra = self.algebra;
        let pin = |argument| Some(algebra.equal(argument, &algebra.value(&self.evaluate(argument)?)));
        let premises: Vec<Term> = application.arguments().iter().map(pin).collect::<Option<_>>()?;
        Some(algebra.implies(&algebra.all(premises), &algebra.equal(application, value)))
    }
}
