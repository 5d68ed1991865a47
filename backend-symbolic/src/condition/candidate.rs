//! An assignment that Z3 proposed, under the real meaning of every function: whether it is right, what a wrong
//! one teaches, and small changes that make it right or plainer.

use kcore::{Domain, Value};

use super::Functions;
use super::shrink::plainer;
use super::slice::Slice;
use crate::algebra::{Algebra, Substitution};
use crate::smt::{Assertion, Assignment, guess};
use crate::term::{Operator, Term};

/// How many plainer values are tried.
const SHRINKING: u32 = 200;
/// How many subterms the guesses that repair an assignment may evaluate.
const GUESSING: u32 = 10_000;

pub(super) struct Candidate<'c> {
    pub algebra: &'c Algebra,
    pub part: &'c Slice,
    pub assignment: Assignment,
    pub functions: Functions<'c>,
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

    /// That of all the constraints together. `None` if some cannot be evaluated, and none is false.
    pub fn truth(&mut self) -> Option<bool> {
        let mut truth = Some(true);
        for constraint in &self.part.constraints {
            match self.evaluate(constraint).and_then(|value| value.as_bool()) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => truth = None,
            }
        }
        truth
    }

    /// Gives each variable the plainest value of its sort, or else a plainer one than it has, where that will do.
    pub fn simplify(&mut self) {
        let (signature, variables) = (self.algebra.signature(), &self.part.variables);
        let (inhabitants, mut effort) = (self.algebra.inhabitants(), SHRINKING);
        for variable in variables {
            if let Some(plain) = inhabitants.of(variable.sort()) {
                self.adopts(variable, plain);
            }
        }
        let mut shrinks = |variable: &Term| {
            let values =
                self.assignment.get(variable).map(|value| plainer(signature, value, variable.sort()));
            values.into_iter().flatten().any(|value| {
                effort = effort.saturating_sub(1);
                effort > 0 && self.adopts(variable, value)
            })
        };
        while variables.iter().any(&mut shrinks) {}
    }

    /// Changes the value of a variable, if the constraints then hold.
    fn adopts(&mut self, variable: &Term, value: Value) -> bool {
        let before = self.assignment.insert(variable.clone(), value);
        let holds = self.truth() == Some(true);
        self.assignment.extend(before.filter(|_| !holds).map(|before| (variable.clone(), before)));
        holds
    }

    /// Whether a guess at other values made it right.
    pub fn repair(&mut self) -> bool {
        let constraints: Vec<&Term> = self.part.constraints.iter().collect();
        let guessed =
            guess(self.algebra, &constraints, &self.part.variables, self.assignment.clone(), GUESSING);
        guessed.map(|assignment| self.assignment = assignment).is_some()
    }

    /// The constraints, where each of these hashes has the input that it has here, and that input's real digest.
    pub fn with_digests(&mut self, hashes: &[Term]) -> Option<Vec<Term>> {
        let (algebra, scope) = (self.algebra, self.algebra.plain());
        let (mut digests, mut pins) = (Substitution::default(), Vec::new());
        for hash in hashes {
            let input = hash.arguments().first()?;
            // An input without a value lies in a branch that is not taken.
            let value = self.evaluate(input).map(|value| algebra.value(&value));
            pins.extend(value.as_ref().map(|value| algebra.equal(input, value)));
            digests.insert(
                hash.clone(),
                scope.rebuild(hash, &[value.unwrap_or_else(|| algebra.value(&Value::bytes(&[])))]),
            );
        }
        let constraints =
            self.part.constraints.iter().map(|constraint| scope.substitute(constraint, &digests));
        Some(constraints.chain(pins).collect())
    }

    /// That its strings, byte strings and lists have the sizes that they have here.
    pub fn sizes(&self) -> Term {
        let (algebra, scope) = (self.algebra, self.algebra.plain());
        let is_sequence = |variable: &&Term| {
            matches!(
                algebra.signature().domain(variable.sort()),
                Some(Domain::String | Domain::Bytes | Domain::List)
            )
        };
        algebra.all(self.part.variables.iter().filter(is_sequence).filter_map(|variable| {
            Some(
                algebra.equal(
                    &scope.size(variable),
                    &scope.size(&algebra.value(self.assignment.get(variable)?)),
                ),
            )
        }))
    }

    /// True statements that rule this assignment out, or make the solver look at all of it.
    pub fn lessons(&mut self) -> Vec<Assertion> {
        let mut lessons = Vec::new();
        self.algebra.all(self.part.constraints.iter().cloned()).visit(|term| {
            let is_application = matches!(term.operator(), Operator::Builtin(_) | Operator::Call(_));
            if (is_application || term.as_variable().is_some())
                && let Some(value) = self.evaluate(term).filter(is_modest)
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
        let pin = |argument| {
            Some(algebra.equal(argument, &algebra.value(&self.evaluate(argument).filter(is_modest)?)))
        };
        let premises: Vec<Term> = application.arguments().iter().map(pin).collect::<Option<_>>()?;
        Some(algebra.implies(&algebra.all(premises), &algebra.equal(application, value)))
    }
}

/// Z3 takes long to read a huge number, and cannot be stopped meanwhile.
fn is_modest(value: &Value) -> bool {
    value.as_int().is_none_or(|number| number.as_sign_words().1.len() <= 64)
}
