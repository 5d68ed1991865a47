//! Proofs for a front end that builds its own first states, and says itself which final states are good.
//!
//! The claim is that every path from those states that ends does so in a state that the judge accepts.

use kcore::{Claim, ClaimKind, FileId, Fingerprint, RuleId, Span, SymbolId, Table};

use super::goal::{Demand, Goal, History};
use super::loops::Induction;
use super::search::Prover;
use super::{Loops, Observer, Outcome, Verdict};
use crate::rewrite::{Event, Halting, Rewriter, State, Successor};
use crate::term::Term;

pub trait Judge {
    /// Whether a state to which no rule applies is certainly good.
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool>;

    /// Whether most branches soon end well, so that it is quicker to follow one than to rule it out. The judge is then
    /// also shown states that no run reaches.
    fn is_hasty(&self) -> bool {
        false
    }

    /// Whether the point is to find a run that ends badly, which any one path may give.
    fn expects_refutation(&self) -> bool {
        false
    }

    /// A condition under which a state that was not accepted is good all the same.
    fn accepts_where(&mut self, _rewriter: &mut Rewriter, _state: &State) -> Option<Term> {
        None
    }

    /// The rule whose results [`Judge::summarise`] is to be asked about.
    fn summarised_rule(&self) -> Option<RuleId> {
        None
    }

    /// States to go on from in place of one that that rule has just given. Every path from it that ends must pass
    /// through one of them.
    fn summarise(&mut self, _rewriter: &mut Rewriter, _state: &State) -> Option<Vec<State>> {
        None
    }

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

impl Prover<'_> {
    /// Takes away the part of a final state that the judge accepts, and says whether that is all of it.
    pub(super) fn set_aside_accepted(&mut self, goal: &mut Goal) -> Halting<bool> {
        let (Demand::Arrive, Some(judge)) = (&goal.demand, &mut self.judge) else { return Ok(false) };
        self.rewriter.enter(&goal.state.path);
        if judge.accepts(&mut self.rewriter, &goal.state)? {
            return Ok(true);
        }
        let Some(condition) = judge.accepts_where(&mut self.rewriter, &goal.state) else { return Ok(false) };
        let is_all = self.rewriter.solver.entails(&goal.state.path, &condition);
        self.rewriter.restrict(&mut goal.state, &self.rewriter.algebra.not(&condition));
        Ok(is_all)
    }

    /// Whether the judge has other states to go on from, which are then opened.
    #[inline]
    pub(super) fn skip_ahead(&mut self, goal: &Goal) -> bool {
        let (Some(judge), Some(rule)) = (&mut self.judge, goal.history.just_applied()) else { return false };
        let is_asked = judge.summarised_rule() == Some(rule);
        let Some(states) = is_asked.then(|| judge.summarise(&mut self.rewriter, &goal.state)).flatten()
        else {
            return false;
        };
        let cases = states.into_iter().map(|state| Successor { event: Event::Case, state });
        self.open(&goal.history, cases.collect(), None);
        true
    }
}
