//! The implication check: whether a state is an instance of one of the claim's right sides.

use kcore::Id;

use super::goal::Goal;
use super::search::Prover;
use crate::rewrite::{Bindings, Halting, Match, State};
use crate::term::Term;

/// How much of a state is in the target.
enum Inside {
    All,
    /// At least the part in which this holds.
    Where(Term),
    /// No part that could be told.
    Nothing,
}

impl Prover<'_> {
    /// The values of the claim's variables in this state. A target chooses the others.
    pub(super) fn bindings(&self, state: &State) -> Bindings {
        let mut bindings: Bindings = state.values.iter().cloned().map(Some).collect();
        self.claim.existentials.iter().for_each(|variable| bindings[variable.index()] = None);
        bindings
    }

    #[inline]
    pub(super) fn is_near_target(&self, term: &Term, bindings: &Bindings) -> bool {
        self.claim.targets.iter().any(|target| self.rewriter.may_match(&target.right, term, bindings))
    }

    /// The matches of every target, each with the target's index, and whether they are all.
    pub(super) fn target_matches(&mut self, state: &State) -> Halting<(Vec<(usize, Match)>, bool)> {
        self.rewriter.enter(&state.path);
        let (bindings, mut all, mut is_complete) = (self.bindings(state), Vec::new(), true);
        for (index, target) in self.claim.targets.iter().enumerate() {
            let side = (&target.right, target.ensures.as_ref());
            let (matches, complete) =
                self.rewriter.matches(side, &self.claim.variables, &bindings, &state.term)?;
            all.extend(matches.into_iter().map(|found| (index, found)));
            is_complete &= complete;
        }
        Ok((all, is_complete))
    }

    /// Takes away the part of the state that is in the target, and says whether that is all of it.
    pub(super) fn set_aside_arrived(&mut self, goal: &mut Goal) -> Halting<bool> {
        match self.inside(&goal.state)? {
            Inside::All => return Ok(true),
            Inside::Where(condition) => {
                goal.unshown =
                    self.nearest_match(&goal.state)?.map(|(.., unshown)| unshown).unwrap_or_default();
                self.rewriter.restrict(&mut goal.state, &self.rewriter.algebra.not(&condition));
            }
            Inside::Nothing => {}
        }
        Ok(false)
    }

    fn inside(&mut self, state: &State) -> Halting<Inside> {
        let matches = self.target_matches(state)?.0.into_iter().map(|(_, found)| found);
        let (closed, open): (Vec<_>, Vec<_>) = matches.partition(|found| found.witnesses.is_empty());
        let rewriter = &mut self.rewriter;
        let condition = rewriter.algebra.any(closed.into_iter().map(|found| found.condition));
        if !condition.is_false() && rewriter.entails(&condition) {
            return Ok(Inside::All);
        }
        let defined = if condition.is_false() && open.is_empty() {
            None
        } else {
            rewriter.with_definitions(state, &condition)?
        };
        if defined.as_ref().is_some_and(|path| rewriter.solver.entails(path, &condition)) {
            return Ok(Inside::All);
        }
        if !open.is_empty() {
            let witnesses: Vec<Term> =
                open.iter().flat_map(|found| found.witnesses.iter().cloned()).collect();
            let either = rewriter
                .algebra
                .any(open.into_iter().map(|found| found.condition).chain([condition.clone()]));
            if rewriter.solver.entails_some(defined.as_ref().unwrap_or(&state.path), &witnesses, &either) {
                return Ok(Inside::All);
            }
        }
        let is_excluded = rewriter.entails(&rewriter.algebra.not(&condition));
        Ok(if is_excluded { Inside::Nothing } else { Inside::Where(condition) })
    }

    /// The match that lacks least, with the conjuncts that it lacks.
    pub(super) fn nearest_match(&mut self, state: &State) -> Halting<Option<(usize, Match, Vec<Term>)>> {
        let matches = self.target_matches(state)?.0.into_iter().map(|(index, found)| {
            let conjuncts = found.condition.conjuncts().iter();
            let unshown: Vec<Term> =
                conjuncts.filter(|conjunct| !self.rewriter.entails(conjunct)).cloned().collect();
            (index, found, unshown)
        });
        Ok(matches.min_by_key(|(_, found, unshown)| (found.condition.is_false(), unshown.len())))
    }
}
