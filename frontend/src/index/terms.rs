//! Indexes parsed terms. A term keeps no tokens, so its own are found in the text between its subterms.

use itertools::Itertools;
use kcore::Span;
use rustc_hash::FxHashSet;

use super::origins::{Origin, origin, spelling};
use super::{Entity, Indexer, inside, is_naming, lexemes};
use crate::definition::{Cell, Content, Definition, Item, Production, Role, Term, TermKind};

impl<'i> Indexer<'i> {
    /// Gives the spans of the sentences and configurations that were parsed.
    pub(super) fn terms(&mut self) -> FxHashSet<Span> {
        let mut parsed = FxHashSet::default();
        let Some(definition) = self.definition else { return parsed };
        for (id, module) in definition.modules.iter() {
            self.module = &module.name;
            for sentence in &module.sentences {
                for term in sentence.parts() {
                    self.tree(definition, term, sentence.span);
                }
                parsed.insert(sentence.span);
            }
            for configuration in &module.configurations {
                let whole = configuration.span;
                let cells = definition
                    .cells
                    .values()
                    .filter(|cell| cell.module == id && cell.span.file == whole.file);
                let cells = cells.filter(|cell| whole.range().contains(&(cell.span.start as usize)));
                let contents = cells.filter_map(|cell| match &cell.content {
                    Content::Leaf { initial, .. } => Some(initial),
                    Content::Parent { .. } => None,
                });
                contents.chain(&configuration.ensures).for_each(|term| self.tree(definition, term, whole));
                parsed.insert(whole);
            }
        }
        parsed
    }

    fn tree(&mut self, definition: &'i Definition, root: &Term, sentence: Span) {
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            // The arguments that a record pattern leaves out are not in the text.
            let mut parts = term.subterms();
            parts.retain(|part| !matches!(&part.kind, TermKind::Variable(variable) if variable.name != self.text(part.span)));
            parts.sort_by_key(|part| part.span);
            let first = self.index.mentions.len();
            self.term(definition, term, &gaps(term.span, &parts), sentence);
            self.index.mentions[first..].iter_mut().for_each(|mention| mention.sort = Some(term.sort));
            pending.extend(parts.into_iter().rev());
        }
    }

    fn term(&mut self, definition: &'i Definition, term: &Term, gaps: &[Span], sentence: Span) {
        let (span, last) = (term.span, gaps[gaps.len() - 1]);
        match &term.kind {
            TermKind::Variable(variable) => {
                let scope = if variable.is_anonymous() { span } else { sentence };
                self.declare(span, span, Entity::Variable(scope, variable.name.clone()), 0);
            }
            TermKind::Token(text) if self.text(span) != text => {
                self.sort_within(span, &definition.sorts[term.sort].name)
            }
            TermKind::Token(text) => {
                let spelled =
                    self.terminals.get(text.as_str()).and_then(|_| spelling(definition, text, term.sort));
                self.mention(
                    span,
                    spelled.map_or(Entity::Literal, |id| Entity::Symbol(definition.productions[id].span)),
                );
            }
            TermKind::Cast(..) => {
                let text = self.text(last);
                for word in
                    lexemes::words_and_strings(text).filter(|word| text[..word.start].ends_with([':', '>']))
                {
                    self.sort(inside(last, word));
                }
            }
            TermKind::Cell { cell, .. } => {
                let name = &definition.cells[*cell].name;
                for (part, (gap, opening)) in [(gaps[0], "<"), (last, "</")].into_iter().enumerate() {
                    if let Some(tag) = self.find(gap, &format!("{opening}{name}>")) {
                        let span = inside(tag, opening.len()..opening.len() + name.len());
                        self.mention(span, Entity::Cell(name.clone())).part = part;
                    }
                }
            }
            TermKind::Apply { production, .. } => {
                self.application(definition, &definition.productions[*production], gaps);
            }
            _ => {}
        }
    }

    fn application(&mut self, definition: &Definition, production: &Production, gaps: &[Span]) {
        let terminals = production.items.iter().enumerate().filter_map(|(position, item)| match item {
            Item::Terminal(text) => Some((position, text.as_str())),
            _ => None,
        });
        let (first, opening) = (terminals.clone().next(), self.text(gaps[0]));
        let applied = opening.trim_start_matches('`').strip_prefix(production.label.as_str());
        if first != Some((0, production.label.as_str()))
            && applied.is_some_and(|rest| rest.trim_start_matches('`').trim_start().starts_with('('))
        {
            let start = usize::from(opening.starts_with('`'));
            self.mention(
                inside(gaps[0], start..start + production.label.len()),
                Entity::Tag(production.label.clone()),
            );
            return;
        }
        // The end of a list of one element is implied, and has the span of that element.
        if matches!(production.role, Role::ListTerminator { .. }) && first != Some((0, opening)) {
            return;
        }
        let (mut gap, mut rest) = (0, gaps[0]);
        for (part, text) in
            terminals.clone().filter(|(_, text)| is_naming(text, terminals.clone().map(|(_, text)| text)))
        {
            let mut places = [rest].into_iter().chain(gaps[gap + 1..].iter().copied()).zip(gap..);
            let Some((span, found)) = places.find_map(|(place, gap)| Some((self.find(place, text)?, gap)))
            else {
                break;
            };
            self.terminal(definition, production, span, part);
            (gap, rest) = (found, Span { start: span.end, ..gaps[found] });
        }
        if self.text(gaps[0]).contains("...") && production.is_prefix() {
            self.fields(production, gaps);
        }
    }

    fn terminal(&mut self, definition: &Definition, production: &Production, span: Span, part: usize) {
        let (text, cell) = (self.text(span), |cell: &Cell| Entity::Cell(cell.name.clone()));
        let entity = match (origin(production), production.role) {
            (Origin::Sort(sort), _) => return self.sort_within(span, &definition.sorts[sort].name),
            (_, Role::ListTerminator { .. }) => {
                return self.sort_within(span, &definition.sorts[production.sort].name);
            }
            (_, Role::Field { .. }) => Entity::Field(production.span, text.to_owned()),
            (_, Role::CellNotInFragment(absent)) => cell(&definition.cells[absent]),
            (Origin::Declaration(whole), Role::Operator | Role::ListCons { .. }) => Entity::Symbol(whole),
            (Origin::Declaration(whole), _) => {
                definition.cells.values().find(|cell| cell.span == whole).map_or(Entity::Symbol(whole), cell)
            }
        };
        self.mention(span, entity).part = part;
    }

    /// As in `isExp`, `.Exps` and `#token("x", "Id")`.
    fn sort_within(&mut self, span: Span, sort: &str) {
        let name = sort.split('{').next().unwrap_or(sort);
        if let Some(at) = self.text(span).rfind(name) {
            self.sort(inside(span, at..at + name.len()));
        }
    }

    /// The names in a record pattern.
    fn fields(&mut self, production: &Production, gaps: &[Span]) {
        let names = production.items.iter().filter_map(|item| match item {
            Item::Argument { name, .. } => name.as_ref(),
            _ => None,
        });
        for (name, &gap) in names.cartesian_product(gaps) {
            let text = self.text(gap);
            let is_field = |word: &std::ops::Range<usize>| {
                text[word.clone()] == **name && text[word.end..].trim_start().starts_with(':')
            };
            if let Some(word) = lexemes::words_and_strings(text).find(is_field) {
                self.mention(inside(gap, word), Entity::Field(production.span, name.clone()));
            }
        }
    }
}

/// What is left of `whole` before, between and after `parts`, which are in order.
fn gaps(whole: Span, parts: &[&Term]) -> Vec<Span> {
    let starts = [whole.start].into_iter().chain(parts.iter().map(|part| part.span.end));
    let ends = parts.iter().map(|part| part.span.start).chain([whole.end]);
    starts.zip(ends).map(|(start, end)| Span { file: whole.file, start, end: end.max(start) }).collect()
}
