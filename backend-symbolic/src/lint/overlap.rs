//! Two equations of one priority that give different values for the same arguments.

use kcore::{Diagnostic, RuleId, RuleKind, SymbolId, print};

use super::{Instance, Linter};
use crate::condition::{PathCondition, Satisfiability};
use crate::term::Term;

impl Linter<'_> {
    /// The first of `rivals` that disagrees with `rule`.
    pub(super) fn disagreement(&mut self, rule: RuleId, rivals: &[RuleId]) -> Option<Diagnostic> {
        let (theory, own) = (self.theory, &self.theory.rules[rule]);
        let RuleKind::Equation(symbol) = own.kind else { return None };
        let (before, peers) =
            rivals.split_at(rivals.partition_point(|&rival| theory.rules[rival].priority < own.priority));
        if peers.is_empty() || self.reads_cells(symbol) {
            return None;
        }
        let mut instance = self.instance(rule)?;
        for &earlier in before {
            let (ways, _) = self.guards(earlier, &instance.subjects, &instance.condition)?;
            instance.condition = self.and(&instance.condition, &self.none_of(&ways));
        }
        let is_wanted = self.is_wanted;
        peers.iter().filter(|&&peer| is_wanted(theory.rules[peer].span)).find_map(|&peer| {
            let arguments = self.shared_arguments(rule, &instance, peer)?;
            before
                .iter()
                .all(|&earlier| matches!(self.ground_match(earlier, &arguments), Some(None)))
                .then_some(())?;
            self.confirm(symbol, [rule, peer], &arguments)
        })
    }

    /// Arguments that both seem to take, and on which their right sides seem to differ.
    fn shared_arguments(&mut self, rule: RuleId, instance: &Instance, peer: RuleId) -> Option<Vec<Term>> {
        let (own, algebra) = (&self.theory.rules[rule], self.rewriter.algebra.clone());
        let (ways, _) = self.guards(peer, &instance.subjects, &instance.condition)?;
        let mut values = ways.iter().find_map(|way| {
            let both = self.and(&instance.condition, &way.guard);
            (self.satisfiable(&both) == Satisfiability::Sat).then_some(())?;
            let differ = self.evaluate(&both, |rewriter| {
                let (equal, domain) = rewriter.with_domain(|this| {
                    let mine = this.build(&own.right, &instance.values[..])?;
                    Ok(algebra.equal(&mine, &this.build(&way.right, &way.values[..])?))
                })?;
                Ok(algebra.and(&domain, &algebra.not(&equal)))
            });
            // A name for a part of the pattern gets its value from that part.
            let variables = instance.values.iter().map(|value| match value.as_variable() {
                Some(_) => value.clone(),
                None => algebra.fresh("_", kcore::SortId::INT),
            });
            self.example(&self.and(&both, &differ.unwrap_or(Term::TRUE)), &variables.collect::<Vec<_>>())
        })?;
        self.evaluate(&PathCondition::default(), |rewriter| rewriter.subjects(own, &mut values))
    }

    fn confirm(&mut self, symbol: SymbolId, rules: [RuleId; 2], arguments: &[Term]) -> Option<Diagnostic> {
        let [later, first] = rules.map(|rule| {
            let way = self.ground_match(rule, arguments)??;
            let (value, domain) = self.evaluate(&PathCondition::default(), |rewriter| {
                rewriter.with_domain(|this| this.build(&way.right, &way.values[..]))
            })?;
            value.to_value().filter(|_| domain.is_true())
        });
        let (later, first) = later.zip(first).filter(|(later, first)| later != first)?;
        let call = self.show_call(symbol, arguments, &rules)?;
        let gives = |value| format!("this one gives `{}`", print::brief(&self.theory.signature, value));
        let [span, other] = rules.map(|rule| self.theory.rules[rule].span);
        let warning = Diagnostic::warning(format!("two rules overlap, and disagree on `{call}`"));
        let warning = warning.label(span, gives(&later)).label(other, gives(&first));
        Some(
            warning
                .note("K may take either: part them with `requires`, or mark the more general one `[owise]`"),
        )
    }
}
