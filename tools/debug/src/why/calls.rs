//! The calls that a state gives rise to, which are what an equation can be asked about.

use std::collections::VecDeque;

use itertools::Itertools;
use kcore::{Rule, RuleKind, SymbolId, SymbolKind, Term as Pattern, Theory};
use kite_symbolic::rewrite::Probe;
use kite_symbolic::term::{Operator, Term};

use super::fit::{Fit, Fitter};

/// How many calls are followed into their equations.
const MOST_FOLLOWED: usize = 256;

/// The calls that stand in `state`, those that the rules which match it make, and those that their equations make in
/// turn, the nearest first. Each is its function over its evaluated arguments, as if that were a constructor.
pub fn made_in(probe: &mut Probe, state: &Term) -> Vec<Term> {
    let (theory, mut waiting) = (probe.theory(), VecDeque::new());
    state.visit(|term| {
        if let Operator::Call(symbol) | Operator::Constructor(symbol) = term.operator()
            && has_equations(theory, symbol)
        {
            waiting.push_back(probe.algebra().construct(symbol, term.arguments()));
        }
        true
    });
    waiting.extend(made_by(probe, RuleKind::Step, state));
    let mut calls = Vec::new();
    while let Some(call) = waiting.pop_front().filter(|_| calls.len() < MOST_FOLLOWED) {
        if let Some(function) = call.head().filter(|_| !calls.contains(&call)) {
            waiting.extend(made_by(probe, RuleKind::Equation(function), &call));
            calls.push(call);
        }
    }
    calls
}

fn has_equations(theory: &Theory, symbol: SymbolId) -> bool {
    matches!(theory.signature.symbols[symbol].kind, SymbolKind::Function { .. } | SymbolKind::Anywhere)
}

/// The calls in the conditions of the rules of this kind whose left sides match `subject`, and on the right of those
/// that apply.
fn made_by(probe: &mut Probe, kind: RuleKind, subject: &Term) -> Vec<Term> {
    let (theory, mut fitter) = (probe.theory(), Fitter { probe, aim: None });
    let rules = theory.rules.values().filter(|rule| rule.kind == kind);
    let is_matched = |fit: &Fit| fit.findings.iter().all(|it| !it.is_certain || it.fault.is_of_evaluation());
    let fits = rules.filter_map(|rule| fitter.nearest(rule, subject)).filter(is_matched).collect_vec();
    let best = fits.iter().filter(|fit| fit.findings.is_empty()).map(|fit| fit.rule.priority).min();
    let mut calls = Vec::new();
    for fit in fits.iter().filter(|fit| best.is_none_or(|best| fit.rule.priority <= best)) {
        let Rule { requires, right, .. } = fit.rule;
        for side in requires.iter().chain(fit.findings.is_empty().then_some(right)) {
            side.walk(&mut |term| {
                if let Pattern::Apply(symbol, arguments) = term
                    && has_equations(theory, *symbol)
                    && fit.is_closed(term)
                {
                    let values: Option<Vec<_>> =
                        arguments.iter().map(|it| probe.evaluate(it, &fit.bindings)).collect();
                    calls.extend(values.map(|values| probe.algebra().construct(*symbol, &values)));
                }
            });
        }
    }
    calls
}
