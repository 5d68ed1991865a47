//! Uses a claim in place of the steps that it stands for.

use kcore::{Claim, ClaimId, ClaimKind, RuleId};

use super::goal::Goal;
use super::search::Prover;
use crate::rewrite::{Event, Halting, State, Successor};
use crate::term::{Operator, Term};

/// What applying a claim leaves.
pub struct Cover {
    pub claim: ClaimId,
    /// The claim's right sides.
    pub covered: Vec<Successor>,
    /// The part of the state to which it does not apply.
    pub remainder: Vec<Successor>,
}

/// Whether a proof of `claim` can use `other`.
pub fn can_use(claim: &Claim, other: &Claim) -> bool {
    matches!(
        (claim.kind, other.kind),
        (ClaimKind::AllPath | ClaimKind::OnePath, ClaimKind::AllPath)
            | (ClaimKind::OnePath, ClaimKind::OnePath)
    )
}

impl Prover<'_> {
    /// Applies the first claim that applies to any part of the state.
    #[inline]
    pub(super) fn cover(&mut self, goal: &Goal) -> Halting<Option<Cover>> {
        if goal.history.steps == 0 {
            return Ok(None);
        }
        for index in 0..self.assumed.len() {
            let id = self.assumed[index];
            if self.rewriter.may_match(&self.claims[id].left, &goal.state.term, &[])
                && !goal.history.covers.contains(&id)
                && let Some(cover) = self.cover_by(id, &goal.state)?
                && !self.enters_frame(&goal.state, &cover.covered)
            {
                self.used.claims.insert(id);
                return Ok(Some(cover));
            }
        }
        Ok(None)
    }

    fn cover_by(&mut self, id: ClaimId, state: &State) -> Halting<Option<Cover>> {
        let (claim, rewriter) = (&self.claims[id], &mut self.rewriter);
        rewriter.enter(&state.path);
        let (side, unbound) = ((&claim.left, claim.requires.as_ref()), vec![None; claim.variables.len()]);
        let matches = rewriter.matches(side, &claim.variables, &unbound, &state.term)?.0;
        let mut best = None;
        for mut found in matches.into_iter().filter(|found| found.witnesses.is_empty()) {
            let implied = rewriter.implied_by_claim(claim, &found.values)?;
            found.condition = rewriter.algebra.and(&found.condition, &implied);
            match rewriter.decide(&found.condition) {
                Some(true) => {
                    best = Some((found.values, Term::TRUE));
                    break;
                }
                // Narrowing a state until a claim fits is no way to find a proof.
                None if best.is_none() && !asks_for_shape(&found.condition) => {
                    best = Some((found.values, found.condition));
                }
                _ => {}
            }
        }
        let Some((values, condition)) = best else { return Ok(None) };
        let (mut covered, mut remainder) = (Vec::new(), Vec::new());
        for target in &claim.targets {
            rewriter.enter(&state.path);
            rewriter.path.assume(&rewriter.algebra, &condition);
            let ensures = rewriter.condition(target.ensures.as_ref(), &values)?;
            let (term, domain) = rewriter.with_domain(|this| this.build(&target.right, &values[..]))?;
            let known = rewriter.algebra.all([condition.clone(), ensures, domain]);
            let event = Event::Applied { rule: RuleId::NONE, guard: condition.clone() };
            rewriter.case_of(&State { term, ..state.clone() }, &known, event, &mut covered)?;
        }
        if !condition.is_true() {
            rewriter.case_of(state, &rewriter.algebra.not(&condition), Event::Case, &mut remainder)?;
        }
        Ok(Some(Cover { claim: id, covered, remainder }))
    }
}

/// Whether a condition is about the constructors of an unknown.
fn asks_for_shape(condition: &Term) -> bool {
    let mut found = false;
    condition.visit(|part| {
        found |= matches!(part.operator(), Operator::HasHead(_) | Operator::Field(..));
        !part.is_ground()
    });
    found
}
