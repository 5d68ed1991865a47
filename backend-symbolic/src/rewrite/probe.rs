//! The rewriter's single operations, for a tool that takes a state or a match apart. No verdict rests on them.

use std::time::{Duration, Instant};

use kcore::builtin::{Standalone, World};
use kcore::matching::Heads;
use kcore::{Query, SymbolId, Table, Theory, Variable, VariableId};

use super::{Lemmas, Limits, Part, Purpose, Rewriter, Rules, State, Step};
use crate::algebra::{Algebra, Selection};
use crate::term::Term;

/// How long calls may be evaluated for, in each state that is entered.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Probe<'r>(Rewriter<'r>);

impl<'r> Probe<'r> {
    /// It evaluates as a run does, in a sealed world.
    pub fn of_run(rules: &'r Rules<'r>) -> Probe<'r> {
        let context = Standalone { signature: &rules.theory.signature, world: World::sealed() };
        Probe::new(rules, Purpose::Run(context))
    }

    /// It evaluates and steps as a proof does.
    pub fn of_proof(rules: &'r Rules<'r>, assume_defined: bool) -> Probe<'r> {
        Probe(Rewriter { assume_defined, ..Probe::new(rules, Purpose::Proof).0 })
    }

    fn new(rules: &'r Rules<'r>, purpose: Purpose<'r>) -> Probe<'r> {
        let limits = Limits { time: None, memory: usize::MAX, ..Limits::default() };
        Probe(Rewriter::new(rules, purpose, Lemmas::All, &limits))
    }

    pub fn theory(&self) -> &'r Theory {
        self.0.rules.theory
    }

    pub fn algebra(&self) -> &Algebra {
        &self.0.algebra
    }

    /// What follows is worked out under this state's path condition.
    pub fn enter(&mut self, state: &State) {
        self.0.enter(&state.path);
        self.0.deadline = Instant::now().checked_add(PATIENCE);
    }

    /// A term of a rule, all of whose variables are bound. `None` if it has no value, or none was found in time.
    pub fn evaluate(&mut self, term: &kcore::Term, bindings: &[Option<Term>]) -> Option<Term> {
        let (value, domain) = self.0.with_domain(|this| this.build(term, bindings)).ok()?;
        (self.decide(&domain) != Some(false)).then_some(value)
    }

    /// `None` if it may go either way, or if the solver cannot tell.
    pub fn decide(&mut self, formula: &Term) -> Option<bool> {
        self.0.decide(formula)
    }

    /// When a pattern that applies this constructor matches the root of `subject`, and its arguments then.
    pub fn take_apart(&self, subject: &Term, constructor: SymbolId) -> (Term, Vec<Term>) {
        let symbol = &self.0.signature().symbols[constructor];
        let heads = Heads::new(self.0.signature(), symbol.overloads.iter().copied().chain([constructor]));
        let condition = self.0.algebra.has_heads(subject, &heads);
        let arity = if condition.is_false() { 0 } else { symbol.arguments.len() };
        (condition, (0..arity).map(|index| self.0.field(subject, &heads, index)).collect())
    }

    /// The elements and other parts that a pattern for a collection joins.
    pub fn parts<'p>(&self, pattern: &'p kcore::Term) -> Vec<Part<'p>> {
        self.0.parts(pattern)
    }

    /// The places where a map or set may have this key.
    pub fn select(&mut self, collection: &Term, key: &Term) -> Vec<Selection> {
        self.0.select(collection, key)
    }

    pub fn without(&self, collection: &Term, key: &Term) -> Term {
        self.0.without(collection, key)
    }

    /// Applies the one rule that applies to all of `state`, and says whether there is such a rule.
    pub fn step(&mut self, state: &mut State) -> bool {
        self.enter(state);
        matches!(self.0.step(state, false), Ok(Step::Moved(_)))
    }

    /// The distinct ways in which the state certainly matches, as the values of the reported variables.
    pub fn answers(&mut self, state: &State, query: &Query) -> Vec<Vec<Term>> {
        self.enter(state);
        self.0.answers(state, query).unwrap_or_default()
    }

    /// The state's conjuncts, after an equation for each of the claim's `variables` that has been narrowed.
    pub fn path_condition(&self, state: &State, variables: &Table<VariableId, Variable>) -> Vec<Term> {
        self.0.path_condition(state, variables)
    }
}
