//! A `total` function that has arguments which none of its equations takes.

use kcore::{Diagnostic, RuleId, RuleKind, Smt, SymbolId, SymbolKind};

use super::Linter;
use crate::condition::PathCondition;
use crate::term::Term;

impl Linter<'_> {
    pub(super) fn missing_case(&mut self, id: SymbolId, rules: &[RuleId]) -> Option<Diagnostic> {
        let symbol = &self.theory.signature.symbols[id];
        if symbol.kind != (SymbolKind::Function { total: true })
            || symbol.hints.uninterpreted
            || matches!(symbol.hints.smt, Some(Smt::Interpreted(_)))
            || self.reads_cells(id)
        {
            return None;
        }
        let variables: Vec<Term> =
            symbol.arguments.iter().map(|&sort| self.rewriter.algebra.fresh("X", sort)).collect();
        let mut uncovered = PathCondition::default();
        // The last rule is often the one that takes all.
        for &rule in rules.iter().rev() {
            let (ways, _) = self.guards(rule, &variables, &PathCondition::default())?;
            uncovered.assume(&self.rewriter.algebra, &self.none_of(&ways));
            if uncovered.is_false() {
                return None;
            }
        }
        let arguments = self.example(&uncovered, &variables)?;
        rules.iter().all(|&rule| matches!(self.ground_match(rule, &arguments), Some(None))).then_some(())?;
        // A lemma may define a function beyond its equations.
        let has_lemma = self.theory.rules.values().any(|lemma| match (lemma.kind, &lemma.left) {
            (RuleKind::Simplification, kcore::Term::Apply(root, patterns)) if *root == id => patterns
                .iter()
                .zip(&arguments)
                .all(|(pattern, argument)| self.rewriter.may_match(pattern, argument, &[])),
            _ => false,
        });
        (!has_lemma).then_some(())?;
        let call = self.show_call(id, &arguments, rules)?;
        let warning = Diagnostic::warning("this function is `total`, but a case is missing");
        let warning = warning.label(symbol.span?, format!("no rule matches `{call}`"));
        Some(
            warning
                .note("add a rule for it, or an `[owise]` one, or remove `total`: proofs take it on trust"),
        )
    }
}
