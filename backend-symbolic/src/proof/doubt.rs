//! The end of a proof that has taken some calls to have values. A function that is shown to be total is no longer
//! listed, and a call that fails as soon as it is unfolded refutes the claim.

use super::goal::{Demand, Goal};
use super::search::Prover;
use crate::rewrite::{Doubt, Halting, MOST_DOUBTS, Obligation, is_total};

impl Prover<'_> {
    /// Keeps the calls that stayed while this goal was pursued.
    pub(super) fn keep_doubts(&mut self, goal: &Goal) {
        for doubt in self.rewriter.doubts.drain(..) {
            let is_new = |(_, other): &(Goal, Doubt)| {
                (other.symbol, &other.arguments) != (doubt.symbol, &doubt.arguments)
            };
            if self.doubts.len() < MOST_DOUBTS && self.doubts.iter().all(is_new) {
                self.doubts.push((goal.clone(), doubt));
            }
        }
    }

    pub(super) fn drop_total_functions(&mut self) {
        let (rules, limits) = (self.rewriter.rules, self.rewriter.remaining_limits());
        for assumed in [&mut self.rewriter.assumed_defined, &mut self.used.assumed_defined] {
            assumed.retain(|&symbol| !is_total(rules, symbol, &limits));
        }
    }

    /// Looks for a run in which one of the calls has no value.
    pub(super) fn test_doubts(&mut self) -> Halting<()> {
        let assumed_defined = self.rewriter.assumed_defined.clone();
        for (mut goal, doubt) in std::mem::take(&mut self.doubts) {
            if self.failure.is_some() || !assumed_defined.contains(&doubt.symbol) {
                continue;
            }
            self.rewriter.enter(&doubt.path);
            let condition = self.rewriter.domain_of_unfolding(doubt.symbol, &doubt.arguments);
            self.rewriter.assumed_defined.clone_from(&assumed_defined);
            let Some(condition) = condition.ok().filter(|condition| !self.rewriter.entails(condition)) else {
                continue;
            };
            goal.state.path = doubt.path;
            self.rewriter.restrict(&mut goal.state, &self.rewriter.algebra.not(&condition));
            goal.demand = Demand::Exclude(Obligation {
                condition,
                symbol: doubt.symbol,
                arguments: doubt.arguments,
                rule: doubt.rule,
            });
            if let Some(witness) = self.counterexample(&goal)? {
                self.fail(&goal, Some(witness))?;
            }
        }
        Ok(())
    }
}
