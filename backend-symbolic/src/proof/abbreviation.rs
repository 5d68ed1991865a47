//! Finds the calls that a claim makes, so that a report can show them in place of the larger terms that they give.

use kcore::Hook;

use super::search::Prover;
use crate::algebra::Substitution;
use crate::condition::PathCondition;
use crate::rewrite::State;

impl Prover<'_> {
    /// Terms, each with a call whose value it is in this state.
    pub(super) fn abbreviations(&mut self, state: &State) -> Substitution {
        let (claim, rewriter) = (self.claim, &mut self.rewriter);
        let (mut conjuncts, mut pending) = (Vec::new(), Vec::from_iter(&claim.requires));
        while let Some(condition) = pending.pop() {
            match condition {
                kcore::Term::Apply(symbol, parts)
                    if rewriter.signature().symbols[*symbol].hook() == Some(Hook::BoolAnd) =>
                {
                    pending.extend(parts)
                }
                _ => conjuncts.push(condition),
            }
        }
        let assumed_defined = rewriter.assumed_defined.clone();
        rewriter.abbreviations = Some(Substitution::default());
        // A term may have been built before the path condition came to simplify it, or after.
        for path in [&PathCondition::default(), &state.path] {
            let targets =
                claim.targets.iter().flat_map(|target| target.ensures.iter().chain([&target.right]));
            for side in conjuncts.iter().copied().chain([&claim.left]).chain(targets) {
                rewriter.enter(path);
                _ = rewriter.build(side, &state.values[..]);
            }
        }
        rewriter.assumed_defined = assumed_defined;
        rewriter.abbreviations.take().unwrap_or_default()
    }
}
