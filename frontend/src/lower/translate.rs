//! From a parsed sentence to a [`Draft`]: symbols are instantiated, tokens are read, casts go, and each
//! `_` becomes a variable of its own.

use kcore::{Diagnostic, Rule, SortId, Span, SymbolId, SymbolKind, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::draft::{Dots, Draft, Head, Node, Outcome, Role, Variables, declare};
use super::{Lowering, literals};
use crate::definition::{self, Attributes, Cast, Connective, Key, ProductionId, Sentence, Term, TermKind};

/// Where a term stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Built,
    Matched,
    /// Matched, with more of a sequence after it.
    Followed,
    /// In the declaration of a cell, where `$NAME` is a variable.
    Initial,
}

pub struct Translator<'t, 'd> {
    lowering: &'t mut Lowering<'d>,
    names: FxHashMap<&'t str, VariableId>,
    pub variables: Variables,
}

impl Lowering<'_> {
    pub(super) fn translate(&mut self, sentence: &Sentence) -> Outcome<Draft> {
        let attributes = &sentence.attributes;
        let mut translator = Translator::new(self);
        let body = translator.node(&sentence.body, Position::Followed)?;
        let requires =
            sentence.requires.as_ref().map(|term| translator.node(term, Position::Built)).transpose()?;
        let ensures =
            sentence.ensures.as_ref().map(|term| translator.node(term, Position::Built)).transpose()?;
        let role = match (attributes.has(Key::Simplification), attributes.has(Key::Anywhere)) {
            (true, _) => Role::Simplification,
            (_, true) => Role::Anywhere,
            _ => Role::Plain,
        };
        Ok(Draft {
            body,
            requires,
            ensures,
            variables: translator.variables,
            role,
            priority: priority(attributes)?.unwrap_or(Rule::DEFAULT_PRIORITY),
            label: sentence.label.clone(),
            attributes: attributes.clone(),
            span: sentence.span,
        })
    }

    /// A connective of matching logic is a function without equations, until the passes for a prover remove it.
    pub(super) fn connective(
        &mut self,
        connective: Connective,
        arguments: Vec<SortId>,
        sort: SortId,
        span: Span,
    ) -> SymbolId {
        let key = (connective, arguments.clone(), sort);
        if let Some(&symbol) = self.connectives.get(&key) {
            return symbol;
        }
        let name = format!("#{connective:?}");
        let symbol = self.generate(&name, SymbolKind::Function { total: false }, arguments, sort, span);
        // A run can reach `#Bottom`: it has no value, just as a call that no equation matches.
        if connective != Connective::Bottom {
            self.lacking.insert(symbol, Diagnostic::error(format!("Kite cannot run `{name}` here")));
        }
        self.signature.symbols[symbol].span = None;
        if matches!(connective, Connective::Exists | Connective::Forall) {
            self.signature.symbols[symbol].binder = true;
        }
        self.connectives.insert(key, symbol);
        self.connective_symbols.insert(symbol, connective);
        symbol
    }
}

/// The priority that `attributes` give, if they give one.
pub fn priority(attributes: &Attributes) -> Outcome<Option<u32>> {
    let given = attributes.get(Key::Priority).or(attributes.get(Key::Simplification));
    let Some(given) = given.filter(|attribute| !attribute.argument.is_empty()) else {
        return Ok(attributes.has(Key::Owise).then_some(Rule::OWISE_PRIORITY));
    };
    given.argument.trim().parse().map(Some).map_err(|_| {
        Diagnostic::error(format!("expected a number as the priority, found `{}`", given.argument))
            .at(given.span)
            .note("smaller numbers go first: the default is 50, and `owise` is 200")
    })
}

impl<'t, 'd> Translator<'t, 'd> {
    pub fn new(lowering: &'t mut Lowering<'d>) -> Self {
        Translator { lowering, names: FxHashMap::default(), variables: Variables::default() }
    }

    pub fn node(&mut self, term: &'t Term, position: Position) -> Outcome<Node> {
        let span = term.span;
        let inside = if position == Position::Followed { Position::Matched } else { position };
        let built = if position == Position::Initial { position } else { Position::Built };
        let before_more = if inside == Position::Matched { Position::Followed } else { position };
        let (head, children) = match &term.kind {
            TermKind::Variable(variable) => (self.variable(variable, term.sort, position), Vec::new()),
            TermKind::Token(text) => (self.token(text, term, SortId::K, position)?, Vec::new()),
            TermKind::Apply { production, parameters, arguments } => {
                return self.application(*production, parameters, arguments, inside, span);
            }
            TermKind::Sequence(items) => {
                let place = |index| if index + 1 < items.len() { before_more } else { position };
                let items = items.iter().enumerate().map(|(index, item)| self.node(item, place(index)));
                (Head::Sequence, items.collect::<Outcome<_>>()?)
            }
            TermKind::Rewrite(left, right) => {
                (Head::Rewrite, vec![self.node(left, position)?, self.node(right, built)?])
            }
            TermKind::As(pattern, name) => {
                let (pattern, name) = (self.node(pattern, position)?, self.node(name, Position::Built)?);
                let variable = name
                    .as_variable()
                    .ok_or_else(|| Diagnostic::error("expected a variable after `#as`").at(name.span))?;
                (Head::As(variable), vec![pattern])
            }
            TermKind::Cast(cast, inner) => return self.cast(*cast, term, inner, inside),
            TermKind::Let { pattern, argument, body } => {
                let function = self.binding(pattern, |inner| {
                    Ok(Node::rewrite(inner.node(pattern, Position::Matched)?, inner.node(body, built)?))
                })?;
                (Head::Lambda, vec![function, self.node(argument, built)?])
            }
            TermKind::Fun { function, argument } => {
                let function = self.binding(function, |inner| inner.node(function, Position::Matched))?;
                (Head::Lambda, vec![function, self.node(argument, built)?])
            }
            TermKind::Matches { negated, pattern, subject } => {
                let pattern = self.binding(pattern, |inner| inner.node(pattern, Position::Matched))?;
                let test = Node::new(Head::Matches, [pattern, self.node(subject, built)?], span);
                return Ok(if *negated { self.lowering.not(test) } else { test });
            }
            TermKind::Cell { cell, dots_before, content, dots_after } => {
                let cell = self.lowering.cells.id(*cell);
                let content = self.node(content, if *dots_after { before_more } else { inside })?;
                (Head::Cell(cell, Dots { before: *dots_before, after: *dots_after }), vec![content])
            }
            TermKind::Cells(cells) => (Head::Bag, self.nodes(cells, inside)?),
            TermKind::WithConfiguration { function, cells } => {
                (Head::WithCells, vec![self.node(function, inside)?, self.node(cells, inside)?])
            }
            TermKind::Logic(connective, operands) => {
                return self.logic(*connective, term, operands, position);
            }
        };
        Ok(Node::new(head, children, span))
    }

    fn nodes(&mut self, terms: &'t [Term], position: Position) -> Outcome<Vec<Node>> {
        terms.iter().map(|term| self.node(term, position)).collect()
    }

    /// Translates a lambda, in which the variables of `pattern` hide any others of their names.
    fn binding(
        &mut self,
        pattern: &'t Term,
        inside: impl FnOnce(&mut Self) -> Outcome<Node>,
    ) -> Outcome<Node> {
        let (mut hidden, mut waiting) = (Vec::new(), vec![pattern]);
        while let Some(term) = waiting.pop() {
            match &term.kind {
                TermKind::Variable(variable) => {
                    hidden.push((variable.name.as_str(), self.names.remove(variable.name.as_str())))
                }
                TermKind::Rewrite(left, _) => waiting.push(left),
                _ => waiting.extend(term.subterms()),
            }
        }
        let lambda = inside(self);
        for (name, outer) in hidden.into_iter().rev() {
            self.names.remove(name);
            self.names.extend(outer.map(|outer| (name, outer)));
        }
        lambda
    }

    /// A variable that is not declared to be a sequence matches one item if more follows it.
    fn variable(
        &mut self,
        variable: &'t definition::Variable,
        sort: definition::SortId,
        position: Position,
    ) -> Head {
        let sort = self.lowering.sort(sort);
        if variable.is_anonymous() {
            self.names.remove(variable.name.as_str());
        }
        let id = self.named(&variable.name, sort);
        if position == Position::Followed && sort == SortId::K {
            self.variables[id].sort = SortId::KITEM;
        }
        Head::Variable(id)
    }

    fn named(&mut self, name: &'t str, sort: SortId) -> VariableId {
        *self
            .names
            .entry(name)
            .or_insert_with(|| self.variables.push(Variable { name: name.to_owned(), sort }))
    }

    /// A configuration variable takes the sort of its `place`.
    fn token(&mut self, text: &'t str, term: &Term, place: SortId, position: Position) -> Outcome<Head> {
        if position == Position::Initial && term.sort == definition::SortId::CONFIGURATION_VARIABLE {
            return Ok(Head::Variable(self.named(text, place)));
        }
        let sort = self.lowering.sort(term.sort);
        self.lowering.head_of(sort);
        literals::read(&self.lowering.signature, sort, text)
            .map_err(|message| Diagnostic::error(message).at(term.span))
    }

    /// `term` in a place of the sort `place`.
    fn argument(&mut self, term: &'t Term, place: definition::SortId, position: Position) -> Outcome<Node> {
        match &term.kind {
            TermKind::Token(text) if self.lowering.holds_terms(place) => {
                let place = self.lowering.sort(place);
                Ok(Node::new(self.token(text, term, place, position)?, [], term.span))
            }
            _ => self.node(term, position),
        }
    }

    fn application(
        &mut self,
        production: ProductionId,
        parameters: &[definition::SortId],
        arguments: &'t [Term],
        position: Position,
        span: Span,
    ) -> Outcome<Node> {
        let definition = self.lowering.definition;
        let declared = &definition.productions[production];
        let places = arguments.iter().zip(declared.arguments());
        let arguments: Vec<_> =
            places.map(|(term, place)| self.argument(term, place, position)).collect::<Outcome<_>>()?;

        // A choice between items is an item, and needs no sequence around it.
        let is_item = |node| self.lowering.sort_of(node, &self.variables) != SortId::K;
        let chooses = declared.attributes.argument(Key::Hook) == Some(kcore::Hook::KequalIte.name());
        let parameters = match parameters {
            [definition::SortId::K] if chooses && arguments.iter().all(is_item) => {
                &[definition::SortId::KITEM]
            }
            _ => parameters,
        };
        Ok(Node::apply(self.lowering.symbol(production, parameters, span), arguments, span))
    }

    /// Only a projection is left to run: the sorts of variables already say what the others test.
    fn cast(&mut self, cast: Cast, term: &'t Term, inner: &'t Term, position: Position) -> Outcome<Node> {
        let (node, sort) = (self.argument(inner, term.sort, position)?, self.lowering.sort(term.sort));
        if cast != Cast::Projection
            || self.lowering.signature.fits(self.lowering.sort_of(&node, &self.variables), sort)
        {
            return Ok(node);
        }
        Ok(Node::apply(self.lowering.projection(sort, term.span), [node], term.span))
    }

    fn logic(
        &mut self,
        connective: Connective,
        term: &Term,
        operands: &'t [Term],
        position: Position,
    ) -> Outcome<Node> {
        let (mut operands, sort) = (self.nodes(operands, position)?, self.lowering.sort(term.sort));
        let matched = matches!(position, Position::Matched | Position::Followed);
        let name =
            operands.iter().enumerate().rev().find_map(|(index, node)| Some((index, node.as_variable()?)));
        Ok(match (connective, name) {
            (Connective::Top, _) if matched => declare(&mut self.variables, "_", sort, term.span),
            (Connective::Or, _) => Node::new(Head::Or, operands, term.span),
            (Connective::And, Some((index, name))) if matched => {
                operands.remove(index);
                Node::new(Head::As(name), operands, term.span)
            }
            _ => {
                let sorts =
                    operands.iter().map(|node| self.lowering.sort_of(node, &self.variables)).collect();
                Node::apply(self.lowering.connective(connective, sorts, sort, term.span), operands, term.span)
            }
        })
    }
}
