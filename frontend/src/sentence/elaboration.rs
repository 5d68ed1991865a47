//! Makes a [`Term`] of the selected reading: parameters get their sorts, a lone element where a list is
//! wanted becomes a list of one, and K's notation becomes the kinds of term that it stands for.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::SentenceParser;
use super::choices::{Choices, Head, Place};
use super::inference::Model;
use super::selection::Tree;
use crate::definition::{Cast, Content, Form, ProductionId, Role, SortId, Term, TermKind, Variable};
use crate::grammar::fixed_sort;

struct Elaborator<'e> {
    parser: &'e SentenceParser<'e>,
    choices: &'e Choices,
    model: &'e Model,
}

pub fn elaborate(
    parser: &SentenceParser,
    choices: &Choices,
    model: &Model,
    tree: &Tree,
) -> Result<Term, Diagnostic> {
    Elaborator { parser, choices, model }.term(tree, Place::ANY)
}

impl Elaborator<'_> {
    fn term(&self, tree: &Tree, place: Place) -> Result<Term, Diagnostic> {
        let alternative = tree.alternative;
        let places = alternative.operands.iter().map(|operand| operand.within(place));
        let mut operands: Vec<Term> = tree
            .operands
            .iter()
            .zip(places.clone())
            .map(|(operand, place)| self.term(operand, place))
            .try_collect()?;
        let (span, sort) = (alternative.span, alternative.sort.unwrap_or(place.sort()));
        let mut only = || self.complete(operands.remove(0), alternative.operands[0].within(place).sort());
        let (kind, sort) = match &alternative.head {
            Head::Variable(variable) => {
                return Ok(self.variable(&self.choices.variables[*variable], self.model[*variable], span));
            }
            Head::Apply(production, parameters) => {
                return self.apply(*production, parameters, operands, sort, span);
            }
            Head::Bracket if alternative.sort.is_none() => return Ok(operands.remove(0)),
            Head::Bracket => return only(),
            Head::Token(text, sort) => (TermKind::Token(text.clone()), *sort),
            Head::Cast(cast) => match only()? {
                inner @ Term { kind: TermKind::Cast(Cast::Semantic, _), .. } if inner.sort == sort => {
                    (inner.kind, sort)
                }
                inner => (TermKind::Cast(*cast, Box::new(inner)), sort),
            },
            &Head::Cell { cell, dots_before, dots_after } => {
                (TermKind::Cell { cell, dots_before, content: Box::new(only()?), dots_after }, sort)
            }
        };
        Ok(Term { kind, sort, span })
    }

    /// `$PGM` is sorted like a variable, but is a token.
    fn variable(&self, name: &str, sort: SortId, span: Span) -> Term {
        let kind = if name.starts_with('$') {
            let token =
                Term { kind: TermKind::Token(name.to_owned()), sort: SortId::CONFIGURATION_VARIABLE, span };
            TermKind::Cast(Cast::Semantic, Box::new(token))
        } else {
            TermKind::Variable(Variable { name: name.to_owned() })
        };
        Term { kind, sort, span }
    }

    /// `bound` is the production's sort, or that of its place if it has none of its own.
    fn apply(
        &self,
        id: ProductionId,
        parameters: &[SortId],
        operands: Vec<Term>,
        bound: SortId,
        span: Span,
    ) -> Result<Term, Diagnostic> {
        let definition = self.parser.definition;
        let id = self.parser.grammar.scope.least_constant(definition, id);
        let production = &definition.productions[id];
        let solve = |&parameter: &SortId| {
            let uses = production.arguments().zip(&operands).filter(|(sort, _)| *sort == parameter);
            let sorts = uses.map(|(_, operand)| operand.sort).collect_vec();
            let wanted = if parameter == production.sort { bound } else { SortId::K };
            let is_open = definition.sorts.parameter(parameter).is_some();
            if is_open { self.parser.lattice.join(&sorts, wanted) } else { parameter }
        };
        let parameters = parameters.iter().map(solve).collect_vec();
        let instance = |sort| fixed_sort(definition, sort, &parameters).unwrap_or(SortId::K);
        let arguments = operands.into_iter().zip(production.arguments());
        let arguments =
            arguments.map(|(operand, sort)| self.complete(operand, instance(sort))).try_collect()?;
        let sort = instance(production.sort);
        let sort = if production.form() == Some(Form::WithConfiguration) { SortId::K } else { sort };
        Ok(Term { kind: self.kind(id, parameters, arguments, span), sort, span })
    }

    fn kind(
        &self,
        production: ProductionId,
        parameters: Vec<SortId>,
        mut arguments: Vec<Term>,
        span: Span,
    ) -> TermKind {
        let definition = self.parser.definition;
        let mut next = || Box::new(arguments.remove(0));
        match (definition.productions[production].role, definition.productions[production].form()) {
            (_, Some(Form::Rewrite)) => TermKind::Rewrite(next(), next()),
            (_, Some(Form::As)) => TermKind::As(next(), next()),
            (_, Some(Form::Let)) => TermKind::Let { pattern: next(), argument: next(), body: next() },
            (_, Some(Form::Lambda)) => TermKind::Let { pattern: next(), body: next(), argument: next() },
            (_, Some(Form::Fun)) => TermKind::Fun { function: next(), argument: next() },
            (_, Some(Form::Matches { negated })) => {
                TermKind::Matches { negated, pattern: next(), subject: next() }
            }
            (_, Some(Form::WithConfiguration)) => {
                TermKind::WithConfiguration { function: next(), cells: next() }
            }
            (_, Some(Form::Logic(connective))) => TermKind::Logic(connective, arguments),
            (_, Some(Form::Sequence | Form::EmptySequence)) => {
                TermKind::Sequence(flatten(arguments, |kind| match kind {
                    TermKind::Sequence(items) => Some(items),
                    _ => None,
                }))
            }
            (_, Some(Form::Cells)) => TermKind::Cells(flatten(arguments, |kind| match kind {
                TermKind::Cells(cells) => Some(cells),
                _ => None,
            })),
            (Role::Cell(cell), _) => {
                let content = match definition.cells[cell].content {
                    Content::Leaf { .. } => next(),
                    Content::Parent { .. } => {
                        Box::new(Term { kind: TermKind::Cells(arguments), sort: SortId::BAG, span })
                    }
                };
                TermKind::Cell { cell, dots_before: false, content, dots_after: false }
            }
            _ => TermKind::Apply { production, parameters, arguments },
        }
    }

    /// `term`, or the least list of it alone that can stand where `wanted` is.
    fn complete(&self, term: Term, wanted: SortId) -> Result<Term, Diagnostic> {
        let SentenceParser { definition, grammar, lattice, .. } = self.parser;
        let sort_of = |cons: ProductionId| definition.productions[cons].sort;
        let is_list = |sort| grammar.lists.iter().any(|&(cons, _)| sort_of(cons) == sort);
        if lattice.exact.is_at_most(term.sort, wanted) && (!is_list(wanted) || is_list(term.sort)) {
            return Ok(term);
        }
        let below =
            grammar.lists.iter().filter(|&&(cons, _)| lattice.exact.is_at_most(sort_of(cons), wanted));
        let holders = below.clone().filter(|&&(_, element)| lattice.written.is_at_most(term.sort, element));
        let least = |lists: Vec<(ProductionId, SortId)>| {
            let sort = lattice.least(&lists.iter().map(|&(cons, _)| sort_of(cons)).collect_vec())?;
            lists.into_iter().find(|&(cons, _)| sort_of(cons) == sort)
        };
        let Some((cons, element)) = least(holders.clone().copied().collect()) else {
            let lists = holders.map(|&(cons, _)| &definition.sorts[sort_of(cons)].name).join("` or `");
            let error = Diagnostic::error(format!("this could be a list of sort `{lists}`")).at(term.span);
            return if lists.is_empty() {
                Ok(term)
            } else {
                Err(error.note("write the terminator of the one you mean"))
            };
        };
        let smaller = below.filter(|&&(other, _)| lattice.exact.is_at_most(sort_of(other), sort_of(cons)));
        let ending = least(smaller.copied().collect()).map_or(cons, |(smallest, _)| smallest);
        let Role::ListCons { terminator, .. } = definition.productions[ending].role else { return Ok(term) };
        let span = term.span;
        let apply = |production, arguments| {
            let kind = TermKind::Apply { production, parameters: Vec::new(), arguments };
            Term { kind, sort: sort_of(production), span }
        };
        let is_nested =
            !lattice.exact.is_at_most(term.sort, element) && !lattice.written.is_less(element, element);
        let head = if is_nested { self.complete(term, element)? } else { term };
        Ok(apply(cons, vec![head, apply(terminator, Vec::new())]))
    }
}

/// `terms`, with the parts of any that `parts` can open in its place.
fn flatten(terms: Vec<Term>, parts: impl Fn(&mut TermKind) -> Option<&mut Vec<Term>>) -> Vec<Term> {
    let mut flat = Vec::new();
    for mut term in terms {
        match parts(&mut term.kind) {
            Some(parts) if flat.is_empty() => flat = std::mem::take(parts),
            Some(parts) => flat.append(parts),
            None => flat.push(term),
        }
    }
    flat
}
