//! Gets past calls that cannot be evaluated: by telling the solver what their equations say, or by finding
//! a formula to split on.

use kcore::{SymbolId, SymbolKind};
use rustc_hash::FxHashSet;

use super::lemma::is_ready;
use super::walk::Candidate;
use super::{Halting, Rewriter, State};
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// How many calls are looked at.
const MOST_CALLS: usize = 32;

impl Rewriter<'_> {
    /// The state's path condition, with what the equations say of the calls in it and in `question`. A
    /// recursive function is unfolded once, if it is total. `None` if they say nothing.
    pub(crate) fn with_definitions(
        &mut self,
        state: &State,
        question: &Term,
    ) -> Halting<Option<PathCondition>> {
        self.enter(&state.path);
        let sources = state.unsettled.iter().chain([question]).filter(|source| source.has_call());
        let mut pending: Vec<(Term, bool)> = sources.map(|source| (source.clone(), true)).collect();
        let (mut defined, mut definitions) = (FxHashSet::default(), Vec::new());
        while let Some((source, is_given)) = pending.pop() {
            for (symbol, call) in self.calls_of(&source) {
                // The equation of a call that never ends can be a contradiction, and a run may not make the call.
                let ends = self.signature().symbols[symbol].kind == SymbolKind::Function { total: true };
                let is_wanted = (is_given && ends) || !self.rules.is_recursive(symbol);
                if is_wanted && defined.len() < MOST_CALLS && defined.insert(call.clone()) {
                    let definition = self.with_domain(|this| this.definition(symbol, call))?.0;
                    pending.insert(0, (definition.clone(), false));
                    definitions.push(definition);
                }
            }
        }
        let (definitions, mut path) = (self.algebra.all(definitions), state.path.clone());
        path.assume(&self.algebra, &definitions);
        Ok((!definitions.is_true()).then_some(path))
    }

    /// That a call has the value of whichever equation a run takes, as far as that can be said.
    fn definition(&mut self, symbol: SymbolId, call: &Term) -> Halting<Term> {
        let mut found = self.every_equation(symbol, call.arguments())?;
        // The sort is stable, so the matches of one equation stay in the order of a run.
        found.candidates.sort_by_key(|candidate| candidate.action.rank);
        let (mut remainder, mut cases) = (Term::TRUE, Vec::new());
        for Candidate { action, guard, values, is_arbitrary, .. } in &found.candidates {
            if *is_arbitrary || !action.unbound.is_empty() || action.has_ensures {
                break;
            }
            if is_ready(&self.rules.theory.rules[action.rule].hints, values) {
                let taken = self.algebra.and(&remainder, guard);
                let build = |this: &mut Self| this.build(&action.right, &values[..]);
                let (value, domain) = self.with_domain(|this| this.supposing(&taken, build))?;
                let premise = self.algebra.and(&taken, &domain);
                cases.push(self.algebra.implies(&premise, &self.algebra.equal(call, &value)));
            }
            remainder = self.algebra.and(&remainder, &self.algebra.not(guard));
        }
        Ok(self.algebra.all(cases))
    }

    /// That some equation matches a call, if its function is defined by equations.
    pub(super) fn has_equation(&mut self, call: &Term) -> Halting<Term> {
        let Operator::Call(symbol) = call.operator() else { return Ok(Term::TRUE) };
        if self.signature().symbols[symbol].hints.uninterpreted || self.rules.equations(symbol).is_empty() {
            return Ok(Term::TRUE);
        }
        let found = self.every_equation(symbol, call.arguments())?;
        Ok(self.algebra.any(found.candidates.into_iter().map(|candidate| candidate.coverage)))
    }

    /// The calls in `term` of symbols that have equations, innermost first. Those below a quantifier are
    /// left out.
    fn calls_of<'t>(&self, term: &'t Term) -> Vec<(SymbolId, &'t Term)> {
        let mut calls = Vec::new();
        term.visit(|part| match part.operator() {
            Operator::Call(symbol) => {
                calls.extend((!self.rules.equations(symbol).is_empty()).then_some((symbol, part)));
                self.signature().symbols[symbol].hints.logic.is_none()
            }
            _ => part.has_call(),
        });
        calls.reverse();
        calls
    }

    /// A formula that may go either way, and on which some call in `terms` waits. Splitting on a recursive
    /// function need never end, so those come last, and only if `recursive`.
    pub(crate) fn case<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
        recursive: bool,
    ) -> Halting<Option<Term>> {
        let mut calls: Vec<_> = terms.into_iter().flat_map(|term| self.calls_of(term)).collect();
        calls.retain(|(symbol, _)| {
            let is_anywhere = self.signature().symbols[*symbol].kind == SymbolKind::Anywhere;
            recursive || is_anywhere || !self.rules.is_recursive(*symbol)
        });
        calls.sort_by_key(|(symbol, _)| self.rules.is_recursive(*symbol));
        for (symbol, call) in calls.into_iter().take(MOST_CALLS) {
            if let Some(formula) = self.obstacle(symbol, call.arguments())?
                && self.decide(&formula).is_none()
            {
                return Ok(Some(formula));
            }
        }
        Ok(None)
    }

    /// False only if no state satisfies the path condition, going by up to `splits` cases of its calls.
    pub(crate) fn may_hold_by_cases(&mut self, state: &State, splits: u32) -> Halting<bool> {
        self.enter(&state.path);
        if !self.may_hold(&state.path) {
            return Ok(false);
        }
        let Some(splits) = splits.checked_sub(1) else { return Ok(true) };
        let Some(formula) = self.case(&state.unsettled, true)? else { return Ok(true) };
        for case in self.split(state, &formula)? {
            if self.may_hold_by_cases(&case.state, splits)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
