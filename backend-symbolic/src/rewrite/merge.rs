//! Evaluates a call whose equation the path condition does not decide, as one conditional term. A function that only
//! works out a number then forks no proof, and the solver sees all of it.

use kcore::{SymbolId, SymbolKind};

use super::build::Terms;
use super::lemma::is_ready;
use super::walk::{Candidate, Found, Search};
use super::{Halting, Rewriter};
use crate::algebra::modest_choice;
use crate::smt::is_scalar;
use crate::term::Term;

#[derive(Clone, Copy)]
pub enum Merge<'t> {
    /// The argument at this index is a choice between structures, and the call moves into its branches.
    Branches(usize, &'t [Term; 3]),
    /// The equations become the cases of a conditional term.
    Equations,
}

impl Rewriter<'_> {
    /// `None` if the call is better left as it is: it may recurse, or lemmas are waiting for it.
    pub(super) fn way_to_merge<'t>(&self, id: SymbolId, arguments: &'t [Term]) -> Option<Merge<'t>> {
        let (signature, rules) = (self.signature(), self.rules);
        let symbol = &signature.symbols[id];
        let is_left =
            symbol.kind == SymbolKind::Anywhere || symbol.hints.smt.is_some() || symbol.hints.injective;
        if is_left || self.is_run() || rules.is_recursive(id) || rules.may_choose(id) || rules.is_in_lemma(id)
        {
            return None;
        }
        let choice = |(index, argument): (usize, &'t Term)| {
            Some(Merge::Branches(
                index,
                modest_choice(argument).filter(|_| !is_scalar(signature, argument.sort()))?,
            ))
        };
        let gives_scalar =
            symbol.kind == SymbolKind::Function { total: true } && is_scalar(signature, symbol.sort);
        arguments.iter().enumerate().find_map(choice).or(gives_scalar.then_some(Merge::Equations))
    }

    /// `None` if the equations turn out not to suit.
    pub(super) fn merged(&mut self, id: SymbolId, arguments: &[Term], way: Merge) -> Halting<Option<Term>> {
        if let Merge::Branches(index, choice) = way {
            return self.in_each_branch(id, arguments, index, choice).map(Some);
        }
        let rules = self.rules;
        let mut found = Found::hasty(true);
        self.walk(rules.program(id)?, arguments, Search::Every, &mut found)?;
        // The sort is stable, so the matches of one equation stay in the order of a run.
        found.candidates.sort_by_key(|candidate| candidate.action.rank);
        let is_plain = |Candidate { action, values, is_arbitrary, .. }: &Candidate| {
            !is_arbitrary
                && action.unbound.is_empty()
                && !action.has_ensures
                && is_ready(&rules.theory.rules[action.rule].hints, values)
        };
        let covered = self.algebra.any(found.candidates.iter().map(|candidate| candidate.guard.clone()));
        if !found.candidates.iter().all(is_plain) || !self.entails(&covered) {
            return Ok(None);
        }
        self.keep_obligations(&mut found, u32::MAX);
        found.candidates.split_first().map(|(first, later)| self.first_match(first, later)).transpose()
    }

    /// The call on each branch of one argument.
    fn in_each_branch(
        &mut self,
        symbol: SymbolId,
        arguments: &[Term],
        index: usize,
        [condition, then, otherwise]: &[Term; 3],
    ) -> Halting<Term> {
        self.choice(condition, |this, truth| {
            let mut arguments = Terms::from(arguments);
            arguments[index] = if truth { then } else { otherwise }.clone();
            this.call(symbol, &arguments)
        })
    }

    /// The value of the first of these equations that matches, where one does.
    fn first_match(&mut self, first: &Candidate, later: &[Candidate]) -> Halting<Term> {
        let apply = |this: &mut Self| {
            this.rule = first.action.rule;
            this.build(&first.action.right, &first.values[..])
        };
        match later.split_first() {
            Some((next, rest)) => {
                self.choice(
                    &first.guard,
                    |this, truth| if truth { apply(this) } else { this.first_match(next, rest) },
                )
            }
            None => apply(self),
        }
    }
}
