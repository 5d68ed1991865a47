//! The row of passes that each rule goes through.

use itertools::Itertools;
use kcore::{Diagnostic, Query, Rule, RuleKind, SortId, SymbolKind};

use super::draft::{Draft, Head, Outcome, Role, Sides};
use super::finish::{Finisher, narrow_names};
use super::hints::rule_hints;
use super::readers::Finished;
use super::{Lowering, alternatives};
use crate::{Backend, check};

impl Lowering<'_> {
    /// One rule as written may be several in the theory, or none.
    pub(super) fn lower_rule(&mut self, mut rule: Draft) -> Outcome<Vec<Finished>> {
        self.expand(&mut rule)?;
        let mut finished = Vec::new();
        for (mut rule, kind) in self.cases(rule)? {
            let place = self.enclose_rule(&mut rule, kind)?;
            let mut sides = self.take_apart(&mut rule, place)?;
            if kind != RuleKind::Simplification {
                self.resolve_list_updates(&mut sides);
                check::patterns(&self.signature, &sides, kind)?;
                self.check_bags(&sides, kind)?;
            }
            check::bindings(&self.signature, &sides, kind, self.backend)?;
            let reader = if kind == RuleKind::Step { self.connect_streams(&mut sides)? } else { None };
            for sides in [sides].iter().chain(&reader) {
                finished.push(self.finish(&rule, sides, kind, place)?);
            }
        }
        // A lemma that only turns a connective into its operator on `Bool` has nothing left to say.
        finished
            .retain(|Finished { rule, .. }| rule.kind != RuleKind::Simplification || rule.left != rule.right);
        Ok(finished)
    }

    pub(super) fn expand(&self, rule: &mut Draft) -> Outcome {
        let (mut parts, variables) = rule.parts_mut();
        parts.try_for_each(|part| self.expand_macros(part, variables))
    }

    /// The rules that `rule` stands for. For a prover, they are free of connectives.
    fn cases(&mut self, rule: Draft) -> Outcome<Vec<(Draft, RuleKind)>> {
        let proves = self.backend == Backend::Symbolic;
        let alternatives = match rule.role {
            Role::Simplification if !proves => vec![rule],
            Role::Simplification => {
                let commuted = self.commuted(&rule)?;
                let split = |lemma: Draft| match self.is_predicate(&lemma.body.left()) {
                    true => Ok(vec![lemma]),
                    false => alternatives::split(lemma),
                };
                [rule].into_iter().chain(commuted).map(split).flatten_ok().try_collect()?
            }
            _ => alternatives::split(rule)?,
        };
        let mut cases = Vec::new();
        for mut rule in alternatives {
            if proves {
                self.constrain_left(&mut rule)?;
            }
            match self.classify(&rule)? {
                None => {}
                Some(kind) if !proves => cases.push((rule, kind)),
                Some(RuleKind::Step) => {
                    cases.extend(self.split_right(rule)?.into_iter().map(|step| (step, RuleKind::Step)));
                }
                Some(kind) => {
                    self.merge_right(&mut rule)?;
                    cases.push((rule, kind));
                }
            }
        }
        Ok(cases)
    }

    /// Puts the top cell around the cells of `rule`, and draws its fresh values. Returns the sort of its sides.
    pub(super) fn enclose_rule(&mut self, rule: &mut Draft, kind: RuleKind) -> Outcome<SortId> {
        let place = match kind {
            RuleKind::Step => self.cells[self.cells.top].sort,
            _ => self.sort_of(rule.body.redex(), &rule.variables),
        };
        match (kind, &rule.body.head) {
            (RuleKind::Step, _) => self.enclose_step(&mut rule.body, &rule.variables)?,
            (_, Head::WithCells) => self.enclose(&mut rule.body.children[1], &rule.variables),
            _ => {}
        }
        narrow_names(self, rule);
        if kind != RuleKind::Simplification {
            self.resolve_fresh(rule)?;
        }
        Ok(place)
    }

    /// The two whole sides of an enclosed rule, without lambdas, and with constructors for cells.
    pub(super) fn take_apart(&mut self, rule: &mut Draft, place: SortId) -> Outcome<Sides> {
        let (parts, variables) = rule.parts_mut();
        parts.for_each(|part| self.lift_lambdas(part, variables));
        match self.backend {
            Backend::Concrete => self.keep_disjunctions(rule),
            Backend::Symbolic => self.forbid_connectives(rule.nodes())?,
        }
        self.close_cells(rule)?;
        let mut sides = Sides::of(rule);
        self.arrange_cells(&mut sides, place)?;
        Ok(sides)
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

    pub(super) fn finish(
        &self,
        rule: &Draft,
        sides: &Sides,
        kind: RuleKind,
        place: SortId,
    ) -> Outcome<Finished> {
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
        let hints = rule_hints(rule, &left, &variables)?;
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
            hints,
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
        let reported = named.map(|(id, _)| id).collect();
        Ok(Query { reported, pattern: left, requires, variables, inputs: Vec::new() })
    }
}
