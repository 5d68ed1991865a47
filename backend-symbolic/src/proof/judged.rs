//! Proofs for a front end that builds its own first states, and says itself which final states are good.
//!
//! The claim is that every path from those states that ends does so in a state that the judge accepts.

use kcore::{Claim, ClaimKind, FileId, Fingerprint, Span, SymbolId, Table};

use super::goal::History;
use super::loops::Induction;
use super::search::Prover;
use super::{Loops, Observer, Outcome, Verdict};
use crate::rewrite::{Event, Halting, Rewriter, State, Successor};

pub trait Judge {
    /// Whether a state to which no rule applies is certainly good.
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool>;

    /// Whether a real run has been found that ends badly, given a state that was not accepted. That ends the proof.
    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool>;

    /// The same for a state that no run may reach, since it has come from too weak an invariant of a loop.
    fn refutes_near(&mut self, _rewriter: &mut Rewriter, _state: &State) -> Halting<bool> {
        Ok(false)
    }
}

/// What stands for the claim of such a proof: it has no variables and no targets.
pub fn judged_claim(name: &str) -> Claim {
    Claim {
        name: name.to_owned(),
        label: None,
        span: Span { file: FileId(0), start: 0, end: 0 },
        kind: ClaimKind::AllPath,
        circularity: false,
        trusted: false,
        depends: Vec::new(),
        left: kcore::Term::constant(SymbolId::EMPTY),
        requires: None,
        targets: Vec::new(),
        variables: Table::default(),
        existentials: Vec::new(),
        fingerprint: Fingerprint::default(),
    }
}

/// The states are made with `rewriter`, whose limits apply. With `loops`, the judge is also shown states that stand
/// for more than runs reach, and some from hypotheses that are then given up.
pub fn prove_from<'r>(
    rewriter: Rewriter<'r>,
    starts: Vec<State>,
    judge: &mut dyn Judge,
    loops: Option<&dyn Loops>,
    observer: &mut dyn Observer,
) -> Outcome {
    let claim = judged_claim("");
    let claims = Table::default();
    let mut prover = Prover::with(rewriter, &claims, &claim, observer);
    prover.judge = Some(judge);
    prover.induction = Induction::new(loops);
    let possible = starts.into_iter().filter(|state| prover.rewriter.may_hold(&state.path));
    let cases: Vec<_> = possible.map(|state| Successor { event: Event::Case, state }).collect();
    if cases.is_empty() {
        return prover.outcome(Verdict::Vacuous, None);
    }
    let history = History::new(prover.first_segment());
    prover.open(&history, cases, None);
    prover.search()
}
