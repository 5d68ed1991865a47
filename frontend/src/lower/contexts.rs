//! Contexts: each becomes a rule that heats its hole to the front of `<k>`, and one that cools it back.

use itertools::Itertools;
use kcore::{Diagnostic, SortId, Span, SymbolId, SymbolKind};

use super::Lowering;
use super::draft::{Draft, Head, Node, Outcome};

pub const HOLE: &str = "HOLE";

impl Lowering<'_> {
    /// The predicate that says which terms need no more heating.
    pub(super) fn result_predicate(&mut self, result: Option<&str>, span: Span) -> Outcome<SymbolId> {
        let result = result.unwrap_or("KResult");
        let declared = self.named(&format!("is{result}"));
        declared.or_else(|| Some(self.predicate(self.sort_named(result)?, span))).ok_or_else(|| {
            // With a predicate in place, no other context repeats the error.
            let kind = SymbolKind::Function { total: true };
            self.generate(format!("is{result}"), kind, vec![SortId::K], SortId::BOOL, span);
            Diagnostic::error(format!("evaluation order needs the sort `{result}`, which is not declared"))
                .at(span)
                .note(format!("say which terms are results, as in `syntax {result} ::= Int | Bool`"))
                .note(format!("or declare `syntax Bool ::= is{result}(K) [function, symbol(is{result})]`"))
        })
    }

    /// The heating rule and the cooling rule of `context`.
    pub(super) fn heat_and_cool(&mut self, context: Draft, is_result: SymbolId) -> Outcome<[Draft; 2]> {
        let span = context.span;
        let (mut heat, mut cool) = (context.clone(), Draft { requires: None, ..context });
        let redex = self.computation(&mut heat.body).clone();
        let is_hole = |node: &Node| node.as_variable().is_some_and(|id| heat.variables[id].name == HOLE);
        let hole = redex.nodes().find(|node| is_hole(node)).cloned().ok_or_else(|| missing_hole(span))?;
        let heated =
            redex.nodes().find(|node| node.head == Head::Rewrite).map_or(&hole, |to| &to.children[1]);

        let cooled = redex.left();
        let kept = cooled.nodes().filter(|node| !is_hole(node)).filter_map(Node::as_variable).unique();
        let kept: Vec<_> = kept.sorted_by_key(|&variable| &heat.variables[variable].name).collect();
        let sorts = kept.iter().map(|&variable| heat.variables[variable].sort).collect();
        let position = cooled.nodes().filter(|node| node.as_variable().is_some()).position(is_hole);
        let label = cooled.symbol().map_or("", |symbol| &self.signature.symbols[symbol].name);
        let name = format!("#freezer{label}{}_", position.unwrap_or_default());
        let freezer = self.generate_numbered(&name, SymbolKind::Constructor, sorts, SortId::KITEM, span);
        self.print_as_freezer(freezer);

        let kept: Vec<_> = kept.into_iter().map(|variable| Node::variable(variable, span)).collect();
        let frozen = Node::new(Head::Sequence, [heated.clone(), Node::apply(freezer, kept, span)], span);
        *self.computation(&mut heat.body) = Node::rewrite(cooled.clone(), frozen.clone());
        *self.computation(&mut cool.body) = Node::rewrite(frozen, cooled);
        self.require_result(&mut heat, is_result, false)?;
        self.require_result(&mut cool, is_result, true)?;
        heat.label = heat.label.map(|label| label + "-heat");
        cool.label = cool.label.map(|label| label + "-cool");
        Ok([heat, cool])
    }

    /// Lets `rule` apply only if its `HOLE` is a result, or only if it is not.
    pub(super) fn require_result(&mut self, rule: &mut Draft, is_result: SymbolId, wanted: bool) -> Outcome {
        let span = rule.span;
        let hole = rule.variables.iter().find(|(_, variable)| variable.name == HOLE);
        let (hole, _) = hole.ok_or_else(|| missing_hole(span))?;
        let mut test = Node::apply(is_result, [Node::variable(hole, span)], span);
        if !wanted {
            test = self.not(test);
        }
        self.require(rule, test);
        Ok(())
    }

    /// The content of the `<k>` cell in `body`, or all of `body` if it has none.
    fn computation<'n>(&self, body: &'n mut Node) -> &'n mut Node {
        let is_main = |node: &Node| matches!(node.head, Head::Cell(cell, _) if Some(cell) == self.cells.main);
        if is_main(body) {
            return &mut body.children[0];
        }
        match body.children.iter().position(|child| child.nodes().any(is_main)) {
            Some(index) => self.computation(&mut body.children[index]),
            None => body,
        }
    }
}

fn missing_hole(span: Span) -> Diagnostic {
    Diagnostic::error("there is no `HOLE` to evaluate here")
        .at(span)
        .note("write `HOLE` where the term that goes first is, as in `context foo(HOLE, _)`")
}
