//! Finds a formula to split on, when calls that cannot be evaluated stand in the way.

use kcore::SymbolKind;

use super::{Halting, Rewriter, State};
use crate::term::{Operator, Term};

/// How many calls are looked at.
const MOST_CALLS: usize = 32;

impl Rewriter<'_> {
    /// A formula that may go either way, and on which some call in `terms` waits. Splitting on a recursive
    /// function need never end, so those come last, and only if `recursive`.
    pub fn case<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
        recursive: bool,
    ) -> Halting<Option<Term>> {
        let mut calls = Vec::new();
        for term in terms {
            let start = calls.len();
            term.visit(|part| {
                if let Operator::Call(symbol) = part.operator() {
                    calls.push((symbol, part));
                }
                part.has_call()
            });
            calls[start..].reverse();
        }
        calls.retain(|(symbol, _)| {
            let is_anywhere = self.signature().symbols[*symbol].kind == SymbolKind::Anywhere;
            !self.rules.equations(*symbol).is_empty()
                && (recursive || is_anywhere || !self.rules.is_recursive(*symbol))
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
    pub fn may_hold_by_cases(&mut self, state: &State, splits: u32) -> Halting<bool> {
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
