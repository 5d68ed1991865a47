//! Finds the uses, in rules that a run can reach, of what Kite has no way to evaluate.

use kcore::{Diagnostic, Rule, RuleKind, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::readers::{each_symbol, terms};

impl Lowering<'_> {
    /// One error for each such symbol, at a rule that uses it.
    pub(super) fn obstacles(&self, rules: &[Rule]) -> Vec<Diagnostic> {
        let mut equations: FxHashMap<SymbolId, Vec<&Rule>> = FxHashMap::default();
        let mut reached = Vec::new();
        for rule in rules {
            match rule.kind {
                RuleKind::Equation(symbol) if self.signature.symbols[symbol].kind != SymbolKind::Anywhere => {
                    equations.entry(symbol).or_default().push(rule);
                }
                RuleKind::Equation(_) | RuleKind::Step => reached.push(rule),
                RuleKind::Simplification => {}
            }
        }
        let mut lacking = self.lacking.clone();
        lacking.retain(|symbol, _| !equations.contains_key(symbol));
        reached.extend(equations.remove(&self.cells.initializer).unwrap_or_default());

        let mut obstacles = Vec::new();
        while let Some(rule) = reached.pop() {
            for term in terms(rule) {
                each_symbol(term, |symbol| {
                    reached.extend(equations.remove(&symbol).unwrap_or_default());
                    obstacles.extend(lacking.remove(&symbol).map(|error| error.at(rule.span)));
                });
            }
        }
        obstacles.sort_by_key(|obstacle| obstacle.labels[0].span);
        obstacles
    }
}
