//! A rule that never applies, because its condition cannot hold or other rules take all that it matches.

use std::collections::BTreeMap;

use kcore::{Diagnostic, RuleId, RuleKind, Theory};

use super::Linter;
use crate::condition::Satisfiability;

/// How many of the rules that go first are pointed at.
const SHOWN: usize = 3;

impl Linter<'_> {
    pub(super) fn unreachable(&mut self, rule: RuleId, rivals: &[RuleId]) -> Option<Diagnostic> {
        let (theory, own) = (self.theory, &self.theory.rules[rule]);
        if own.requires.is_none() && rivals.is_empty() {
            return None;
        }
        let instance = self.instance(rule)?;
        let (mut left_over, mut takers) = (instance.condition.clone(), Vec::new());
        for &rival in rivals {
            // A prover passes over a rule that waits for its `concrete` or `symbolic` attribute.
            let hints = &theory.rules[rival].hints;
            if left_over.is_false() || !hints.concrete.is_empty() || !hints.symbolic.is_empty() {
                continue;
            }
            if let Some((ways, _)) = self.guards(rival, &instance.subjects, &instance.condition)
                && ways.iter().any(|way| !self.and(&instance.condition, &way.coverage).is_false())
            {
                left_over = self.and(&left_over, &self.none_of(&ways));
                takers.push(&theory.rules[rival]);
            }
        }
        // A single comparison that cannot hold has been seen not to.
        let is_plain = !left_over.is_false() && left_over.conjuncts().len() < 2;
        if is_plain || self.satisfiable(&left_over) != Satisfiability::Unsat {
            return None;
        }
        let warning = Diagnostic::warning("this rule can never apply");
        if self.satisfiable(&instance.condition) == Satisfiability::Unsat {
            return Some(warning.label(own.span, "its condition is false for all that it matches"));
        }
        let warning = warning.label(own.span, "other rules take all that it matches");
        let warning = takers
            .iter()
            .take(SHOWN)
            .fold(warning, |warning, taker| warning.label(taker.span, "this goes first"));
        let is_tied = own.kind != RuleKind::Step && takers.iter().any(|taker| taker.priority == own.priority);
        Some(warning.note(match is_tied {
            true => {
                "of rules of one priority Kite tries the first: remove this one, or mark the other `[owise]`"
            }
            false => "remove it, or give it a smaller `priority`",
        }))
    }
}

/// A sentence may have become several rules. It is reported once, and only if none of them applies.
pub fn of_whole_sentences(theory: &Theory, findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut sentences = BTreeMap::new();
    for finding in findings {
        sentences.entry(finding.labels[0].span).or_insert((finding, 0)).1 += 1;
    }
    for rule in theory.rules.values() {
        sentences.entry(rule.span).and_modify(|(_, count): &mut (_, isize)| *count -= 1);
    }
    sentences.into_values().filter(|(_, count)| *count == 0).map(|(finding, _)| finding).collect()
}
