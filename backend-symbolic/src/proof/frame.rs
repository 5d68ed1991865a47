//! Keeps the search out of a claim's frame: the `...` that stands for whatever is to be done afterwards.
//!
//! A state that has come to its frame and is not in the target could go on in every way that the rules allow,
//! and for ever. Demanding that it be in the target already can only lose proofs, and says where they fail.

use kcore::{Id, SymbolId, VariableId};

use super::search::Prover;
use crate::condition::PathCondition;
use crate::rewrite::{State, Successor};
use crate::term::Term;

impl Prover<'_> {
    /// Whether these moves from `state` depend on what is in a frame, when there is no more to do before it.
    pub(super) fn enters_frame(&self, state: &State, moves: &[Successor]) -> bool {
        self.unknown_frames(state).iter().any(|frame| {
            (self.fills_cell(&state.term, frame) || self.is_near_target(&state.term, &self.bindings(state)))
                && moves.iter().any(|next| learns_of(frame, state, &next.state))
        })
    }

    /// The state's path condition with nothing in its frames, if it allows that: a counterexample reads best so.
    pub(super) fn without_frames(&mut self, state: &State) -> PathCondition {
        let (mut path, algebra) = (state.path.clone(), &self.rewriter.algebra);
        for frame in self.unknown_frames(state) {
            path.assume(algebra, &algebra.equal(&frame, &Term::EMPTY));
        }
        if self.rewriter.may_hold(&path) { path } else { state.path.clone() }
    }

    fn unknown_frames(&self, state: &State) -> Vec<Term> {
        let frames = self.frames.iter().map(|frame| &state.values[frame.index()]);
        frames.filter(|frame| frame.as_variable().is_some()).cloned().collect()
    }

    fn fills_cell(&self, term: &Term, frame: &Term) -> bool {
        let mut cells = self.rewriter.rules.theory.configuration.cells.values();
        term == frame
            || cells.any(|cell| term.head() == Some(cell.symbol))
                && term.arguments().iter().any(|content| self.fills_cell(content, frame))
    }
}

/// Whether `after` knows more of `frame` than `before` does: its value, or a new condition on it.
fn learns_of(frame: &Term, before: &State, after: &State) -> bool {
    let known = before.path.conjuncts();
    !after.values.contains(frame)
        || after.path.conjuncts().iter().any(|conjunct| conjunct.contains(frame) && !known.contains(conjunct))
}

/// The variables that end a sequence on the left of a claim, and that every target keeps.
pub fn frames(claim: &kcore::Claim) -> Vec<VariableId> {
    let mut frames = Vec::new();
    claim.left.walk(&mut |term| {
        if let kcore::Term::Apply(SymbolId::THEN, parts) = term
            && let [_, kcore::Term::Variable(rest)] = parts[..]
            && claim.targets.iter().all(|target| target.right.variables().contains(&rest))
        {
            frames.push(rest);
        }
    });
    frames
}
