//! A one-path proof takes one of the rules that apply, and comes back for another if that fails.

use super::goal::{Goal, History};
use super::search::Prover;
use crate::rewrite::{Event, Halting, Successor};

/// Other rules that could have been taken.
pub struct Choice {
    /// How long the agenda was. The choice stands once it is that short again.
    pub agenda: usize,
    /// Each is enough to close the goal that they come from.
    alternatives: Vec<(History, Vec<Successor>)>,
}

impl Prover<'_> {
    /// Takes one rule where it applies, and leaves the rest of the state for another step.
    pub(super) fn choose(&mut self, goal: &Goal, successors: Vec<Successor>) -> Halting<()> {
        let mut alternatives = Vec::new();
        let mut first = None;
        for successor in &successors {
            let Event::Applied { guard, .. } = &successor.event else { continue };
            self.rewriter.enter(&goal.state.path);
            let overlap = self.rewriter.algebra.and(first.get_or_insert(guard), guard);
            if self.rewriter.decide(&overlap) == Some(false) {
                continue;
            }
            let mut cases =
                vec![Successor { event: successor.event.clone(), state: successor.state.clone() }];
            self.rewriter.case_of(&goal.state, &self.rewriter.algebra.not(guard), Event::Case, &mut cases)?;
            alternatives.push((goal.history.clone(), cases));
        }
        let has_failing = successors.iter().any(Successor::is_undefined);
        if alternatives.len() < 2 || has_failing {
            self.open(&goal.history, successors, None);
        } else {
            alternatives.reverse();
            self.choices.push(Choice { agenda: self.agenda.len(), alternatives });
            self.backtrack();
        }
        Ok(())
    }

    /// Undoes the latest choice that has another alternative, if there is one.
    pub(super) fn backtrack(&mut self) -> bool {
        while let Some(choice) = self.choices.last_mut() {
            if let Some((history, successors)) = choice.alternatives.pop() {
                self.agenda.truncate(choice.agenda);
                self.open(&history, successors, None);
                return true;
            }
            self.choices.pop();
        }
        false
    }
}
