//! Ground arguments that show a finding, and what an equation does with them.

use kcore::matching::{Heads, top_sort};
use kcore::value::View;
use kcore::{RuleId, SymbolId, Value, print};

use super::Linter;
use crate::condition::{PathCondition, Satisfiability};
use crate::rewrite::{Guarded, SMALL, size_operand};
use crate::term::{Operator, Term};

impl Linter<'_> {
    /// Values for `variables` that seem to satisfy `condition`.
    pub(super) fn example(&mut self, condition: &PathCondition, variables: &[Term]) -> Option<Vec<Term>> {
        let condition = self.and(condition, &self.plausible(condition, variables));
        (self.satisfiable(&condition) == Satisfiability::Sat).then_some(())?;
        let Linter { rewriter, solver, .. } = self;
        rewriter.enter(&PathCondition::default());
        rewriter.allow_calls(super::CALLS);
        let values = solver
            .model(&condition, variables, &mut |symbol, values| rewriter.value_of_call(symbol, values))?;
        let normal =
            |value| self.evaluate(&PathCondition::default(), |rewriter| rewriter.evaluate_value(value));
        values.iter().map(normal).collect()
    }

    /// That no part of the variables that `condition` looks at is a macro, which no run ever sees, and that
    /// no builtin in it has a huge result.
    fn plausible(&self, condition: &PathCondition, variables: &[Term]) -> Term {
        let (signature, algebra) = (&self.theory.signature, &self.rewriter.algebra);
        let macros = signature.symbols.iter().filter(|(_, symbol)| symbol.hints.is_macro && symbol.is_head());
        let macros = Heads::new(signature, macros.map(|(id, _)| id));
        let (mut parts, mut sizes) = (variables.to_vec(), Vec::new());
        let conjuncts = condition.conjuncts();
        for conjunct in &conjuncts {
            conjunct.visit(|part| {
                parts.extend(matches!(part.operator(), Operator::Field(..)).then(|| part.clone()));
                if let Operator::Builtin(hook) = part.operator() {
                    sizes.extend(size_operand(hook).and_then(|position| part.arguments().get(position)));
                }
                true
            });
        }
        let are_small = sizes.into_iter().map(|size| algebra.at_most(size, &Term::int(SMALL)));
        algebra.all(parts.iter().map(|part| algebra.not(&algebra.has_heads(part, &macros))).chain(are_small))
    }

    /// The first way in which `rule` matches ground `subjects`, or `Some(None)` if it certainly does not.
    pub(super) fn ground_match(&mut self, rule: RuleId, subjects: &[Term]) -> Option<Option<Guarded>> {
        let (ways, domain) = self.guards(rule, subjects, &PathCondition::default())?;
        (domain.is_true() && ways.iter().all(|way| way.guard.is_true())).then(|| ways.into_iter().next())
    }

    /// A call as the user would write it. `None` if it is no fair example: it holds a macro, or a token of a
    /// sort whose tokens the rules list, and which may have no others.
    pub(super) fn show_call(&self, symbol: SymbolId, arguments: &[Term], rules: &[RuleId]) -> Option<String> {
        let signature = &self.theory.signature;
        let mut listed = Vec::new();
        for &rule in rules {
            self.theory.rules[rule].left.walk(&mut |part| {
                if let kcore::Term::Literal(kcore::Literal::Token { head, .. }) = part {
                    listed.push((*head, part.clone()));
                }
            });
        }
        let values: Vec<Value> = arguments.iter().map(Term::to_value).collect::<Option<_>>()?;
        let mut pending = values.clone();
        while let Some(value) = pending.pop() {
            match value.view(signature) {
                View::Apply(head, _) if signature.symbols[head].hints.is_macro => return None,
                View::Apply(_, fields) => pending.extend_from_slice(fields),
                View::Token(_) if listed.iter().any(|(head, _)| *head == value.head()) => {
                    let token = kcore::Term::Literal(value.to_literal(signature)?);
                    listed.iter().find(|(_, known)| *known == token)?;
                }
                _ => {}
            }
        }
        Some(print::brief(signature, &Value::node(symbol, values)))
    }

    /// Whether a function has the configuration as a hidden argument, and so no example that is short.
    pub(super) fn reads_cells(&self, symbol: SymbolId) -> bool {
        self.theory.signature.symbols[symbol].arguments.last() == Some(&top_sort(self.theory))
    }
}
