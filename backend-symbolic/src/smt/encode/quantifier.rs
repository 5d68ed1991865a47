//! Binders: the quantifiers of claims, lemmas, and the axioms that define collections.

use std::mem;

use itertools::Itertools;
use kcore::{Logic, SymbolId};
use z3::Pattern;
use z3::ast::{Ast, Bool, Dynamic, quantifier_const};

use super::{Encoder, Frame, references};
use crate::smt::universe::Kind;
use crate::term::{Operator, Term};

/// A larger call is no pattern.
const PATTERN_SIZE: u32 = 64;

/// A formula under a binder.
struct Scope {
    variables: Vec<Dynamic>,
    /// That the variables stand for values of their sorts.
    guard: Bool,
    /// What holds for all such values.
    facts: Vec<Bool>,
}

impl Scope {
    fn for_all(&self, patterns: &[Pattern], body: &Bool) -> Bool {
        let body = self.guard.implies(Bool::and(&self.facts) & body);
        for_all(1, &references(&self.variables), patterns, &body)
    }
}

/// Each instance adds `weight` to the age of the terms that it brings up, and Z3 leaves old terms alone. So any
/// weight but 0, which the crate's own `forall_const` gives, ends a chain of instances.
fn for_all(weight: u32, variables: &[&dyn Ast], patterns: &[Pattern], body: &Bool) -> Bool {
    quantifier_const(true, weight, "axiom", "witness", variables, &patterns.iter().collect_vec(), &[], body)
}

impl Encoder<'_> {
    /// States `body` for all values of `variable`, to be instantiated wherever one of `triggers` occurs.
    pub(super) fn axiom(&mut self, variable: &dyn Ast, triggers: &[Dynamic], body: &Bool) {
        self.weighted_axiom(1, variable, triggers, body);
    }

    pub(super) fn weighted_axiom(
        &mut self,
        weight: u32,
        variable: &dyn Ast,
        triggers: &[Dynamic],
        body: &Bool,
    ) {
        let patterns = triggers.iter().map(|trigger| Pattern::new(&[trigger])).collect_vec();
        self.traits.instantiated = true;
        self.fact(for_all(weight, &[variable], &patterns, body));
    }

    pub(super) fn quantifier(&mut self, logic: Logic, variable: &Term, body: &Term) -> Bool {
        self.traits.quantified = true;
        let (scope, body) = self.bind(std::slice::from_ref(variable), |encoder| encoder.truth(body));
        if !scope.facts.is_empty() {
            self.fact(scope.for_all(&[], &Bool::from_bool(true)));
        }
        match logic {
            Logic::Forall => for_all(1, &references(&scope.variables), &[], &scope.guard.implies(body)),
            _ => !for_all(1, &references(&scope.variables), &[], &!(&scope.guard & body)),
        }
    }

    pub(super) fn never(&mut self, variables: &[Term], formula: &Term) -> Bool {
        self.traits.quantified = true;
        let (scope, body) = self.bind(variables, |encoder| encoder.truth(formula));
        scope.for_all(&[], &!body)
    }

    pub(super) fn lemma(&mut self, variables: &[Term], left: &Term, formula: &Term) -> Bool {
        let variables = variables
            .iter()
            .filter(|variable| formula.contains(variable) || left.contains(variable))
            .cloned()
            .collect_vec();
        let triggers = self.triggers(&variables, formula);
        let (scope, (body, patterns)) = self.bind(&variables, |encoder| {
            let pattern = |calls: &Vec<&Term>| {
                Pattern::new(&references(&calls.iter().map(|call| encoder.encode(call)).collect_vec()))
            };
            let patterns = triggers.iter().map(pattern).collect_vec();
            (encoder.has_value(left).implies(encoder.truth(formula) & encoder.has_value(formula)), patterns)
        });
        scope.for_all(&patterns, &body)
    }

    /// Each call that has all the variables, or else all calls together. Without any, Z3 chooses.
    fn triggers<'t>(&self, variables: &[Term], formula: &'t Term) -> Vec<Vec<&'t Term>> {
        let mut calls = Vec::new();
        formula.visit(|term| {
            let is_trigger =
                matches!(term.operator(), Operator::Call(_)) && term.has_variable() && self.is_pattern(term);
            calls.extend(is_trigger.then_some(term));
            term.has_call()
        });
        let covers = |calls: &Vec<&Term>| {
            variables.iter().all(|variable| calls.iter().any(|call| call.contains(variable)))
        };
        let mut triggers = calls.iter().map(|call| vec![*call]).filter(covers).collect_vec();
        if triggers.is_empty() && !calls.is_empty() && covers(&calls) {
            triggers.push(calls);
        }
        triggers
    }

    /// Whether its expression is free of connectives, which Z3 refuses in a pattern, and of arithmetic.
    fn is_pattern(&self, term: &Term) -> bool {
        let is_function = |symbol: SymbolId| self.signature.symbols[symbol].hints.logic.is_none();
        let is_plain = match term.operator() {
            Operator::Variable | Operator::Literal | Operator::Constructor(_) => true,
            Operator::Call(symbol) => is_function(symbol),
            _ => term.is_ground(),
        };
        is_plain
            && term.size() <= PATTERN_SIZE
            && term.arguments().iter().all(|argument| self.is_pattern(argument))
    }

    fn bind<T>(&mut self, variables: &[Term], inside: impl FnOnce(&mut Self) -> T) -> (Scope, T) {
        self.traits.instantiated = true;
        let own = variables.iter().unique().map(|variable| {
            (variable.clone(), self.universe.variable(variable, Kind::of(self.signature, variable.sort())))
        });
        let own = own.collect_vec();
        let guards = own.iter().filter_map(|(variable, constant)| self.is_of_sort(constant, variable.sort()));
        let guard = Bool::and(&guards.collect_vec());
        let bound = [&self.frame.bound[..], &own].concat();
        let frame = Frame { known: bound.iter().cloned().collect(), bound, facts: Vec::new() };
        self.enclosing.push(mem::replace(&mut self.frame, frame));
        let result = inside(self);
        let facts = mem::replace(&mut self.frame, self.enclosing.pop().unwrap_or_default()).facts;
        (Scope { variables: own.into_iter().map(|(_, constant)| constant).collect(), guard, facts }, result)
    }

    /// Encodes what has no bound variable outside all binders, where its facts need no instance.
    pub(super) fn outermost<T>(&mut self, encode: impl FnOnce(&mut Self) -> T) -> T {
        let mut enclosing = mem::take(&mut self.enclosing);
        mem::swap(&mut self.frame, &mut enclosing[0]);
        let result = encode(self);
        mem::swap(&mut self.frame, &mut enclosing[0]);
        self.enclosing = enclosing;
        result
    }
}
