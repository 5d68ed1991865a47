//! One symbolic step. The branches that it gives cover every state that the symbolic one stands for.

use std::{mem, slice};

use kcore::{Diagnostic, Id, RuleId, SymbolId};

use super::walk::{Candidate, Found, Search};
use super::{Halting, Obligation, Purpose, Rewriter, State};
use crate::term::Term;

pub enum Step {
    /// This rule, and no other, applied to all of the state, which is now its result.
    Moved(RuleId),
    Branched(Vec<Successor>),
}

pub struct Successor {
    pub event: Event,
    pub state: State,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// The rule applies where `guard` holds, and gives the state.
    Applied { rule: RuleId, guard: Term },
    /// No step is taken: the state is one case of the old one.
    Case,
    /// No rule applies to the state.
    Stuck,
    /// The obligation fails in the state.
    Undefined(Obligation),
}

impl Successor {
    pub fn is_undefined(&self) -> bool {
        matches!(self.event, Event::Undefined(_))
    }
}

impl Rewriter<'_> {
    /// If it branches or halts, `state` is as it was. With `may_split`, a guard that waits for a call makes
    /// it split by the cases of that call in place of stepping.
    pub(crate) fn step(&mut self, state: &mut State, may_split: bool) -> Halting<Step> {
        self.tick()?;
        self.check_growth(&state.term)?;
        self.enter(&state.path);
        let search = if self.takes_first() { Search::First } else { Search::Every };
        let mut found = Found::default();
        self.walk(&self.rules.steps, slice::from_ref(&state.term), search, &mut found)?;
        self.keep_obligations(&mut found, u32::MAX);
        let mut successors = Vec::new();
        if let ([only], []) = (&found.candidates[..], &self.obligations[..])
            && only.guard.is_true()
            && !only.action.has_ensures
        {
            self.rule = only.action.rule;
            let term = self.build(&only.action.right, &only.values[..])?;
            if self.obligations.is_empty() {
                state.term = term;
                return Ok(Step::Moved(only.action.rule));
            }
            let event = Event::Applied { rule: only.action.rule, guard: Term::TRUE };
            self.settle(event, State { term, ..state.clone() }, &mut successors);
            return Ok(Step::Branched(successors));
        }
        let obligations = mem::take(&mut self.obligations);
        let guards = found.candidates.iter().map(|candidate| &candidate.guard);
        if may_split && let Some(formula) = self.case(guards, false)? {
            return self.split(state, &formula).map(Step::Branched);
        }
        self.obligations = obligations;
        let mut state = state.clone();
        if self.discharge(&mut state, &mut successors) {
            self.branch(state, found.candidates.into_vec(), &mut successors)?;
        }
        Ok(Step::Branched(successors))
    }

    fn takes_first(&self) -> bool {
        matches!(self.purpose, Purpose::Run(_))
    }

    /// Applies the candidates rank by rank, each rank to what the earlier ones leave.
    fn branch(
        &mut self,
        state: State,
        mut candidates: Vec<Candidate>,
        out: &mut Vec<Successor>,
    ) -> Halting<()> {
        let takes_first = self.takes_first();
        if !takes_first {
            candidates.sort_by_key(|candidate| candidate.action.rank);
        }
        let (mut remainder, mut dead_ends) = (Term::TRUE, Vec::new());
        for rank in candidates.chunk_by(|a, b| !takes_first && a.action.rank == b.action.rank) {
            let mut leads_on = Vec::new();
            for candidate in rank {
                let mut guard = self.algebra.and(&remainder, &candidate.guard);
                if self.needs_successor {
                    guard = self.with_successor(&state, candidate, &guard)?;
                    leads_on.push(guard.clone());
                }
                self.enter(&state.path);
                if (remainder.is_true() && !self.needs_successor) || !self.excludes(&guard) {
                    self.apply_candidate(&state, candidate, guard, out)?;
                }
            }
            if self.needs_successor && rank.iter().any(|candidate| candidate.action.has_ensures) {
                let applies = self.algebra.any(rank.iter().map(|candidate| candidate.guard.clone()));
                let ends = self.algebra.not(&self.algebra.any(leads_on));
                dead_ends.push(self.algebra.all([remainder.clone(), applies, ends]));
            }
            let failures = rank.iter().map(|candidate| self.algebra.not(&candidate.coverage));
            remainder = self.algebra.all(failures.chain([remainder]));
            if remainder.is_false() {
                break;
            }
        }
        let stuck = self.algebra.any(dead_ends.into_iter().chain([remainder]));
        if stuck.is_false() { Ok(()) } else { self.case_of(&state, &stuck, Event::Stuck, out) }
    }

    /// A part of `guard` in which what the rule ensures is certain to be possible.
    fn with_successor(&mut self, state: &State, candidate: &Candidate, guard: &Term) -> Halting<Term> {
        let rule = &self.rules.theory.rules[candidate.action.rule];
        self.enter(&state.path);
        self.path.assume(&self.algebra, guard);
        let ensures = self.condition(rule.ensures.as_ref(), &candidate.values)?;
        let chosen =
            rule.hints.existentials.iter().map(|variable| candidate.values[variable.index()].clone());
        let chosen: Vec<Term> = chosen.filter(|unknown| ensures.contains(unknown)).collect();
        Ok(match &chosen[..] {
            [] => self.algebra.and(guard, &ensures),
            _ if self.solver.entails_some(&self.path, &chosen, &ensures) => guard.clone(),
            _ => Term::FALSE,
        })
    }

    fn apply_candidate(
        &mut self,
        state: &State,
        candidate: &Candidate,
        guard: Term,
        out: &mut Vec<Successor>,
    ) -> Halting<()> {
        let rule = candidate.action.rule;
        self.rule = rule;
        self.path.assume(&self.algebra, &guard);
        let ensures = self.ensures(candidate)?;
        self.path.assume(&self.algebra, &ensures);
        if !ensures.is_true() && !self.follows_both() && !self.may_hold(&self.path.clone()) {
            return Ok(());
        }
        let term = self.build(&candidate.action.right, &candidate.values[..])?;
        let mut next = State { term, ..state.clone() };
        let condition = self.algebra.and(&guard, &ensures);
        match self.purpose {
            _ if condition.is_true() => {}
            Purpose::Search(_) => self.assume_and_name(&mut next, &condition, candidate)?,
            _ => self.assume(&mut next, &condition)?,
        }
        self.settle(Event::Applied { rule, guard }, next, out);
        Ok(())
    }

    /// Where a step's result is kept. An `ensures` that has no value rules out a choice of `?X`; without
    /// one, the state is kept for the obligation to fail in.
    fn ensures(&mut self, candidate: &Candidate) -> Halting<Term> {
        let rule = &self.rules.theory.rules[candidate.action.rule];
        let Some(ensures) = rule.ensures.as_ref().filter(|_| rule.hints.existentials.is_empty()) else {
            return self.condition(rule.ensures.as_ref(), &candidate.values);
        };
        let start = self.obligations.len();
        let formula = self.build(ensures, &candidate.values[..])?;
        let domain = self.algebra.all(self.obligations[start..].iter().map(|it| it.condition.clone()));
        Ok(self.algebra.implies(&domain, &formula))
    }

    /// The state where `formula` holds, and where it does not.
    pub(crate) fn split(&mut self, state: &State, formula: &Term) -> Halting<Vec<Successor>> {
        let mut cases = Vec::new();
        self.case_of(state, formula, Event::Case, &mut cases)?;
        self.case_of(state, &self.algebra.not(formula), Event::Case, &mut cases)?;
        Ok(cases)
    }

    /// Adds the state where `formula` holds, unless it cannot.
    pub(crate) fn case_of(
        &mut self,
        state: &State,
        formula: &Term,
        event: Event,
        out: &mut Vec<Successor>,
    ) -> Halting<()> {
        self.enter(&state.path);
        let mut case = state.clone();
        if !formula.is_true() {
            if self.excludes(formula) {
                return Ok(());
            }
            self.assume(&mut case, formula)?;
        }
        self.settle(event, case, out);
        Ok(())
    }

    /// Adds a state that has just been built, less the parts of it in which an obligation fails.
    pub(crate) fn settle(&mut self, event: Event, mut state: State, out: &mut Vec<Successor>) {
        if !state.path.is_false() && self.discharge(&mut state, out) {
            out.push(Successor { event, state });
        }
    }

    /// Restricts `state` to where the obligations hold, and says whether any of it may be left.
    fn discharge(&mut self, state: &mut State, out: &mut Vec<Successor>) -> bool {
        for obligation in mem::take(&mut self.obligations) {
            let condition = obligation.condition.clone();
            self.path.clone_from(&state.path);
            if self.entails(&condition) {
                continue;
            }
            if !self.assume_defined {
                let mut failing = state.clone();
                self.restrict(&mut failing, &self.algebra.not(&condition));
                out.push(Successor { event: Event::Undefined(obligation), state: failing });
            }
            self.restrict(state, &condition);
            if !self.may_hold(&state.path) {
                return false;
            }
        }
        true
    }

    /// Says that the call of an obligation has no value.
    pub(crate) fn undefined(&self, obligation: &Obligation) -> Diagnostic {
        let Obligation { symbol, arguments, rule, .. } = obligation;
        let (call, declared) = (self.show_call(*symbol, arguments), &self.signature().symbols[*symbol]);
        let values: Option<Vec<_>> = arguments.iter().map(Term::to_value).collect();
        let reason = declared
            .hook()
            .zip(values)
            .and_then(|(hook, mut values)| self.algebra.run_hook(hook, declared.sort, &mut values).err());
        let message = match (declared.hook(), reason) {
            (None, _) => format!("no rule matches `{call}`"),
            (Some(_), Some(reason)) => format!("`{call}` has no value: {reason}"),
            (Some(_), None) => format!("`{call}` has no value"),
        };
        self.blame_on(*rule, Diagnostic::error(message))
    }

    pub(super) fn show_call(&self, symbol: SymbolId, arguments: &[Term]) -> String {
        let export = self.algebra.export(arguments);
        kcore::print::term(&export.signature, &kcore::Term::Apply(symbol, export.terms), &export.variables)
    }

    /// Points at the rule being applied.
    pub(super) fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.blame_on(self.rule, diagnostic)
    }

    fn blame_on(&self, rule: RuleId, diagnostic: Diagnostic) -> Diagnostic {
        if rule == RuleId::NONE {
            return diagnostic;
        }
        diagnostic.label(self.rules.theory.rules[rule].span, "while applying this rule")
    }
}
