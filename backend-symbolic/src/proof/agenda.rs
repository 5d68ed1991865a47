//! The goals that are open, and the order in which they are taken.

use std::mem;

use kcore::{ClaimId, ClaimKind};

use super::goal::{Demand, Goal, History};
use super::search::Prover;
use super::{End, News, Origin, Segment};
use crate::rewrite::{Event, State, Successor};

/// A path gives the others their turn after so many splits, so that a loop does not hide a failure.
const SPLITS_PER_TURN: u32 = 32;
/// How many states are remembered, for branches to merge in.
const MOST_VISITED: usize = 1 << 18;

impl Prover<'_> {
    pub(super) fn next_goal(&mut self) -> Option<Goal> {
        while self.choices.last().is_some_and(|choice| self.agenda.len() <= choice.agenda) {
            self.choices.pop();
        }
        if self.agenda.is_empty() {
            self.agenda = mem::take(&mut self.deferred);
        }
        self.agenda.pop()
    }

    /// Puts successors on the agenda, where those that end are taken first. If `cover` made them, it and no
    /// rule is what they applied.
    pub(super) fn open(&mut self, parent: &History, mut successors: Vec<Successor>, cover: Option<ClaimId>) {
        let is_split = successors.len() > 1;
        let is_alternative = self.choices.last().is_some_and(|choice| choice.agenda == self.agenda.len());
        let is_conditional = successors.iter().any(|successor| match &successor.event {
            Event::Applied { guard, .. } => !guard.is_true(),
            _ => true,
        });
        self.graph[parent.segment].end = if successors.is_empty() { End::Empty } else { End::Split };
        self.counts.branches += successors.len().saturating_sub(1) as u64;
        successors.sort_by_key(|successor| matches!(successor.event, Event::Applied { .. } | Event::Case));
        for Successor { event, state } in successors.into_iter().rev() {
            let mut history = parent.clone();
            history.depth += u32::from(is_split && is_conditional);
            let (origin, demand) = match (event, cover) {
                (Event::Applied { .. }, Some(claim)) => (Origin::Cover(claim), Demand::Reach),
                (Event::Applied { rule, .. }, None) => (Origin::Rule(rule), Demand::Reach),
                (Event::Case, _) => (Origin::Case, Demand::Reach),
                (Event::Stuck, _) => (Origin::Case, Demand::Arrive),
                (Event::Undefined(obligation), _) => (Origin::Case, Demand::Exclude(obligation)),
            };
            match origin {
                Origin::Rule(rule) => {
                    history.record(rule);
                    self.counts.steps += 1;
                }
                _ => history.cases += 1,
            }
            let is_merged = history.may_merge && matches!(origin, Origin::Rule(_)) && !self.visit(&state);
            let end = if is_merged { End::Empty } else { End::Open };
            if is_split || is_alternative || cover.is_some() {
                history.segment =
                    self.graph.push(Segment { parent: Some(parent.segment), origin, steps: 0, end });
            }
            self.observer.hear(News::Reached(history.segment, origin, &state));
            self.graph[history.segment].end = end;
            self.graph[history.segment].steps += u64::from(matches!(origin, Origin::Rule(_)));
            let yields = history.depth > parent.depth && history.depth.is_multiple_of(SPLITS_PER_TURN);
            let goal = Goal::new(state, demand, history);
            if is_merged {
                continue;
            } else if yields && matches!(origin, Origin::Rule(_)) && self.claim.kind == ClaimKind::AllPath {
                self.deferred.push(goal);
            } else {
                self.agenda.push(goal);
            }
        }
    }

    /// Opens cases of a goal, of which the same is demanded.
    pub(super) fn open_cases(&mut self, goal: &Goal, cases: Vec<Successor>) {
        let start = self.agenda.len();
        self.open(&goal.history, cases, None);
        for opened in
            self.agenda.iter_mut().skip(start).filter(|opened| matches!(opened.demand, Demand::Reach))
        {
            opened.demand = goal.demand.clone();
            opened.whole.clone_from(&goal.whole);
        }
    }

    pub(super) fn close(&mut self, goal: &Goal, end: End) {
        self.graph[goal.history.segment].end = end;
    }

    /// Remembers a state that a step has just produced, and says whether it is new.
    pub(super) fn visit(&mut self, state: &State) -> bool {
        if self.visited.len() >= MOST_VISITED {
            self.visited.clear();
        }
        self.visited.insert((state.term.clone(), state.version))
    }
}
