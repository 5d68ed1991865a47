//! A proof that is part of the way through, as plain data.

use kcore::{RuleId, SymbolId};
use serde::{Deserialize, Serialize};

use super::goal::{Demand, Goal, History};
use super::search::Prover;
use super::{Counts, Graph, Used};
use crate::algebra::Archive;
use crate::rewrite::{Obligation, State};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub graph: Graph,
    pub counts: Counts,
    used: Used,
    goals: Vec<SavedGoal>,
    /// For each goal in turn: its term, its values, its conjuncts, and the terms of its obligation.
    terms: Archive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedGoal {
    history: History,
    conjuncts: usize,
    demand: SavedDemand,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum SavedDemand {
    Reach,
    Arrive,
    Exclude { symbol: SymbolId, arguments: usize, rule: RuleId },
}

impl Prover<'_> {
    /// `None` once a branch has failed or while a choice or a hypothesis may have to be undone.
    pub(super) fn checkpoint(&self, current: &Goal) -> Option<Checkpoint> {
        if self.failure.is_some() || !self.choices.is_empty() || self.induction.is_under_way() {
            return None;
        }
        let (mut terms, mut goals) = (Vec::new(), Vec::new());
        for Goal { state, demand, history, .. } in self.deferred.iter().chain(&self.agenda).chain([current]) {
            let conjuncts = state.path.conjuncts();
            terms.extend([&state.term].into_iter().chain(&*state.values).chain(&conjuncts).cloned());
            let demand = match demand {
                Demand::Reach => SavedDemand::Reach,
                Demand::Arrive => SavedDemand::Arrive,
                Demand::Exclude(Obligation { condition, symbol, arguments, rule }) => {
                    terms.extend([condition].into_iter().chain(arguments).cloned());
                    SavedDemand::Exclude { symbol: *symbol, arguments: arguments.len(), rule: *rule }
                }
            };
            goals.push(SavedGoal { history: history.clone(), conjuncts: conjuncts.len(), demand });
        }
        let terms = self.rewriter.algebra.save(&terms);
        Some(Checkpoint { graph: self.graph.clone(), counts: self.counts(), used: self.used(), goals, terms })
    }

    /// `None`, with nothing changed, if the checkpoint is malformed.
    pub(super) fn resume(&mut self, checkpoint: &Checkpoint) -> Option<()> {
        let mut terms = self.rewriter.algebra.load(&checkpoint.terms)?.into_iter();
        let mut take = |count: usize| {
            Some(terms.by_ref().take(count).collect::<Vec<_>>()).filter(|taken| taken.len() == count)
        };
        let mut goals = Vec::new();
        for SavedGoal { history, conjuncts, demand } in &checkpoint.goals {
            let mut state = State::new(take(1)?.pop()?, take(self.claim.variables.len())?.into());
            take(*conjuncts)?.iter().for_each(|conjunct| self.rewriter.restrict(&mut state, conjunct));
            // States without conjuncts may still differ in their values.
            self.rewriter.restrict(&mut state, &true.into());
            let demand = match *demand {
                SavedDemand::Reach => Demand::Reach,
                SavedDemand::Arrive => Demand::Arrive,
                SavedDemand::Exclude { symbol, arguments, rule } => Demand::Exclude(Obligation {
                    condition: take(1)?.pop()?,
                    symbol,
                    arguments: take(arguments)?,
                    rule,
                }),
            };
            checkpoint.graph.ids().any(|segment| segment == history.segment).then_some(())?;
            goals.push(Goal::new(state, demand, history.clone()));
        }
        self.agenda = goals;
        (self.graph, self.counts) = (checkpoint.graph.clone(), checkpoint.counts);
        self.used = checkpoint.used.clone();
        Some(())
    }
}
