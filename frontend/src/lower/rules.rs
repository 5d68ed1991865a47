//! The row of passes that each rule goes through.

use kcore::{Diagnostic, Query, Rule, RuleKind, SortId, SymbolKind};

use super::draft::{Draft, Head, Outcome, Role, Sides};
use super::finish::{Finisher, narrow_names};
use super::readers::Finished;
use super::{Lowering, alternatives};
use crate::check;

impl Lowering<'_> {
    /// One rule as written may be several in the theory, or none.
    pub(super) fn lower_rule(&mut self, mut rule: Draft) -> Outcome<Vec<Finished>> {
        let (mut parts, variables) = rule.parts_mut();
        parts.try_for_each(|part| self.expand_macros(part, variables))?;
        drop(parts);
        let alternatives =
            if rule.role == Role::Simplification { vec![rule] } else { alternatives::split(rule)? };

        let mut finished = Vec::new();
        for mut rule in alternatives {
            let Some(kind) = self.classify(&rule)? else { continue };
            let place = match kind {
                RuleKind::Step => self.cells[self.cells.top].sort,
                _ => self.sort_of(rule.body.redex(), &rule.variables),
            };
            match (kind, &rule.body.head) {
                (RuleKind::Step, _) => self.enclose_step(&mut rule.body, &rule.variables)?,
                (_, Head::WithCells) => self.enclose(&mut rule.body.children[1], &rule.variables),
                _ => {}
            }
            narrow_names(self, &mut rule);
            if kind != RuleKind::Simplification {
                self.resolve_fresh(&mut rule)?;
            }
            let (parts, variables) = rule.parts_mut();
            parts.for_each(|part| self.lift_lambdas(part, variables));
            self.keep_disjunctions(&mut rule);
            self.close_cells(&mut rule)?;

            let mut sides = Sides::of(&rule);
            self.arrange_cells(&mut sides, place)?;
            if kind != RuleKind::Simplification {
                self.resolve_list_updates(&mut sides);
                check::patterns(&self.signature, &sides, kind)?;
            }
            check::bindings(&self.signature, &sides, kind, self.backend)?;
            let reader = if kind == RuleKind::Step { self.connect_streams(&mut sides)? } else { None };
            for sides in [sides].iter().chain(&reader) {
                finished.push(self.finish(&rule, sides, kind, place)?);
            }
        }
        Ok(finished)
    }

    /// `None` for an equation of a builtin, which its hook replaces.
    fn classify(&mut self, rule: &Draft) -> Outcome<Option<RuleKind>> {
        let redex = rule.body.redex();
        let root = redex.symbol().map(|symbol| (symbol, self.signature.symbols[symbol].kind));
        Ok(Some(match (rule.role, root) {
            (Role::Simplification, Some((_, SymbolKind::Function { .. } | SymbolKind::Builtin(_)))) => {
                RuleKind::Simplification
            }
            (Role::Simplification, _) if matches!(rule.body.side(0).head, Head::Or | Head::As(_)) => {
                RuleKind::Simplification
            }
            (Role::Simplification, _) => {
                return Err(Diagnostic::error(
                    "a simplification rule must have a function or a connective at its root",
                )
                .at(redex.span));
            }
            (_, Some((symbol, SymbolKind::Builtin(_)))) => {
                return check::patterns(&self.signature, &Sides::of(rule), RuleKind::Equation(symbol))
                    .map(|()| None);
            }
            (_, Some((symbol, SymbolKind::Function { .. }))) => RuleKind::Equation(symbol),
            _ if rule.body.head == Head::WithCells => {
                return Err(Diagnostic::error("expected a function inside `[[ ]]`")
                    .at(redex.span)
                    .note("any other rule can name the cells that it needs beside `<k>`"));
            }
            (Role::Anywhere, Some((symbol, _))) => {
                self.signature.symbols[symbol].kind = SymbolKind::Anywhere;
                RuleKind::Equation(symbol)
            }
            (Role::Anywhere, None) => {
                return Err(
                    Diagnostic::error("an `anywhere` rule must have an operator at its root").at(redex.span)
                );
            }
            (Role::Plain, _) => RuleKind::Step,
        }))
    }

    fn finish(&self, rule: &Draft, sides: &Sides, kind: RuleKind, place: SortId) -> Outcome<Finished> {
        let mut finisher = Finisher::new(&self.signature, &sides.variables);
        let left = finisher.exact(&sides.left)?;
        let cells = sides.cells.as_ref().map(|cells| finisher.exact(cells)).transpose()?;
        let mut condition = |node: &Option<_>| node.as_ref().map(|node| finisher.exact(node)).transpose();
        let (requires, ensures) = (condition(&sides.requires)?, condition(&sides.ensures)?);
        let right = match kind {
            RuleKind::Simplification if place != SortId::K => finisher.exact(&sides.right)?,
            _ => finisher.term(&sides.right, place)?,
        };
        let (variables, label) = (finisher.variables, rule.label.clone());
        let rule = Rule {
            kind,
            left,
            requires,
            right,
            ensures,
            variables,
            priority: rule.priority,
            label,
            span: rule.span,
            hints: Default::default(),
        };
        Ok(Finished { rule, cells })
    }

    /// A pattern is lowered as a step that changes nothing.
    pub(super) fn lower_query(&mut self, pattern: Draft) -> Outcome<Query> {
        let span = pattern.span;
        let streams = std::mem::take(&mut self.streams);
        let lowered = self.lower_rule(pattern);
        self.streams = streams;
        let Ok([Finished { rule: Rule { kind: RuleKind::Step, left, requires, variables, .. }, .. }]) =
            <[_; 1]>::try_from(lowered?)
        else {
            return Err(Diagnostic::error("expected one pattern for the configuration, without `#Or`")
                .at(span)
                .note("name the cells to look at, as in `<k> Value:Int </k>`"));
        };
        let named = variables.iter().filter(|(_, variable)| !variable.name.starts_with(['_', '#']));
        Ok(Query { reported: named.map(|(id, _)| id).collect(), pattern: left, requires, variables })
    }
}
