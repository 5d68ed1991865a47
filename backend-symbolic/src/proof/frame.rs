//! Keeps the search out of a claim's frame: the `...` that stands for whatever is to be done afterwards.
//!
//! A state that has come to its frame and is not in the target could go on in every way that the rules allow,
//! and for ever. Demanding that it be in the target already can only lose proofs, and says where they fail.

use kcore::{Id, SymbolId, VariableId};

use super::search::Prover;
use crate::rewrite::{Event, State, Successor};
use crate::term::Term;

impl Prover<'_> {
    /// Whether these moves from `state` depend on what is in a frame, when there is no more to do before it.
    pub(super) fn enters_frame(&self, state: &State, moves: &[Successor]) -> bool {
        let frames = self.frames.iter().map(|frame| &state.values[frame.index()]);
        frames.filter(|frame| frame.as_variable().is_some()).any(|frame| {
            let looks = |next: &Successor| matches!(&next.event, Event::Applied { guard, .. } if guard.contains(frame));
            moves.iter().any(looks)
                && (self.fills_cell(&state.term, frame) || self.is_near_target(&state.term, &self.bindings(state)))
        })
    }

    fn fills_cell(&self, term: &Term, frame: &Term) -> bool {
        let mut cells = self.rewriter.rules.theory.configuration.cells.values();
        term == frame
            || cells.any(|cell| term.head() == Some(cell.symbol))
                && term.arguments().iter().any(|content| self.fills_cell(content, frame))
    }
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
