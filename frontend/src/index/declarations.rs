//! Indexes the outer syntax: modules, sorts, productions, cells, labels and attributes.

use kcore::Span;

use super::origins::{declared_sort, has};
use super::{Declared, Entity, Indexer, Symbol, SymbolKind, inside, is_naming, lexemes, origins};
use crate::definition::{Key, SentenceKind};
use crate::outer::Entry;
use crate::outer::ast::{self, Bubble, BubbleKind, Declaration, Item};
use crate::written::Written;

impl<'i> Indexer<'i> {
    pub(super) fn declarations(&mut self, written: &'i Written) {
        for (file, entries) in written.entries.iter() {
            let is_users = written.parsed.inputs.iter().any(|input| input.file == Some(file));
            for entry in entries {
                match entry {
                    Entry::Requires(name) => _ = self.mention(name.span, Entity::File(name.text.clone())),
                    Entry::Module(module) => self.module(module, is_users),
                }
            }
        }
    }

    fn module(&mut self, module: &'i ast::Module, is_users: bool) {
        self.module = &module.name.text;
        self.declare(module.name.span, module.span, Entity::Module(module.name.text.clone()), 0);
        self.attributes(&module.attributes, module.span);
        for import in &module.imports {
            self.mention(import.name.span, Entity::Module(import.name.text.clone()));
        }
        for declaration in &module.declarations {
            match declaration {
                Declaration::Sort { parameters, sort, attributes, span } => {
                    self.declared_sort(declaration, parameters, sort, *span, is_users);
                    self.attributes(attributes, *span);
                }
                Declaration::Synonym { name, sort, span } => {
                    self.declared_sort(declaration, &[], name, *span, is_users);
                    self.written_sort(&[], sort);
                }
                Declaration::Productions { parameters, sort, blocks, span } => {
                    self.declared_sort(declaration, parameters, sort, *span, is_users);
                    for production in blocks.iter().flat_map(|block| &block.productions) {
                        self.production(parameters, sort, production);
                    }
                }
                Declaration::Priority { levels, .. } => levels.iter().for_each(|level| self.tags(level)),
                Declaration::Associativity { tags, .. } => self.tags(tags),
                Declaration::Lexical { .. } => {}
                Declaration::Bubble(bubble) => self.bubble(bubble),
            }
        }
    }

    fn tags(&mut self, tags: &[ast::Name]) {
        for tag in tags {
            self.mention(tag.span, Entity::Tag(tag.text.clone()));
        }
    }

    fn declared_sort(
        &mut self,
        declaration: &Declaration,
        parameters: &[ast::Name],
        sort: &ast::Sort,
        whole: Span,
        is_users: bool,
    ) {
        self.written_sort(parameters, sort);
        let Some((_, strength)) = declared_sort(declaration) else { return };
        if self.strengths.get(&sort.name).is_none_or(|best| (strength, is_users) < *best) {
            self.strengths.insert(sort.name.clone(), (strength, is_users));
            let (name, module) = (inside(sort.span, 0..sort.name.len()), self.module.to_owned());
            self.index
                .declarations
                .insert(Entity::Sort(sort.name.clone()), Declared { name, whole, module, part: 0 });
        }
    }

    fn written_sort(&mut self, parameters: &[ast::Name], sort: &ast::Sort) {
        if parameters.iter().all(|parameter| parameter.text != sort.name) {
            self.sort(inside(sort.span, 0..sort.name.len()));
        }
    }

    fn production(&mut self, parameters: &[ast::Name], sort: &ast::Sort, production: &'i ast::Production) {
        let whole = production.span;
        let mut from = whole;
        for item in &production.items {
            let (Item::Argument { sort, .. } | Item::List { element: sort, .. }) = item else { continue };
            self.written_sort(parameters, sort);
            if let Item::Argument { name: Some(name), .. } = item
                && let Some(at) = self.text(Span { end: sort.span.start, ..from }).rfind(name.as_str())
            {
                self.declare(inside(from, at..at + name.len()), whole, Entity::Field(whole, name.clone()), 0);
            }
            from.start = sort.span.end;
        }
        self.attributes(&production.attributes, whole);

        let mut terminals = self.written_terminals(production);
        let all: Vec<&str> = terminals.iter().map(|&(_, text, _)| text).collect();
        terminals.retain(|(_, text, _)| is_naming(text, all.iter().copied()));
        for &(part, text, span) in &terminals {
            self.declare(span, whole, Entity::Symbol(whole), part);
            self.terminals.insert(text, (whole, part));
        }
        let is = |key: Key| has(&production.attributes, key.name());
        let kind = match is(Key::Function) {
            _ if Key::MACROS.into_iter().any(is) => SymbolKind::Macro,
            true => SymbolKind::Function,
            false => SymbolKind::Constructor,
        };
        let terminals = terminals.into_iter().map(|(_, text, _)| text.to_owned()).collect();
        let attributes = production
            .attributes
            .first()
            .and_then(|first| self.text(Span { end: first.span.start, ..whole }).rfind('['));
        let items = attributes.map_or(whole, |start| inside(whole, 0..start));
        self.index.symbols.insert(whole, Symbol { sort: origins::sort_name(sort), kind, items, terminals });
    }

    /// The position, text and place of each terminal that is written out. Those of `name(A, B)` are just `name`.
    fn written_terminals(&self, production: &'i ast::Production) -> Vec<(usize, &'i str, Span)> {
        let (whole, text) = (production.span, self.text(production.span));
        if let Some(Item::Terminal(name)) = production.items.first().filter(|_| !text.starts_with('"')) {
            return vec![(0, name, inside(whole, 0..name.len()))];
        }
        let strings = lexemes::words_and_strings(text)
            .filter(|range| range.len() > 1 && text[range.clone()].starts_with('"'));
        let quoted =
            production.items.iter().enumerate().filter(|(_, item)| !matches!(item, Item::Argument { .. }));
        let terminals = quoted.zip(strings).filter_map(|((position, item), range)| {
            let span = inside(whole, range.start + 1..range.end - 1);
            match item {
                Item::Terminal(text) => Some((position, text.as_str(), span)),
                Item::List { separator, .. } => Some((1, separator.as_str(), span)),
                _ => None,
            }
        });
        terminals.collect()
    }

    fn bubble(&mut self, bubble: &Bubble) {
        self.attributes(&bubble.attributes, bubble.span);
        let head = Span { end: bubble.text_span.start, ..bubble.span };
        if let Some(label) = &bubble.label
            && let Some(at) = self.text(head).rfind(label.as_str())
        {
            let is_alias = bubble.kind == BubbleKind::Sentence(SentenceKind::ContextAlias);
            let full = if is_alias { label.clone() } else { format!("{}.{label}", self.module) };
            self.declare(inside(head, at..at + label.len()), bubble.span, Entity::Label(full), 0);
        }
        if bubble.kind == BubbleKind::Configuration {
            self.cells(bubble.text_span);
        }
    }

    /// Tags are read without the grammar, so that cells are known while a configuration is being typed.
    fn cells(&mut self, body: Span) {
        let (text, mut open) = (self.text(body), Vec::<Span>::new());
        let is_imported = self.definition.is_none_or(|definition| {
            definition
                .imported(definition.roots())
                .iter()
                .any(|&id| definition.modules[id].name == self.module)
        });
        for word in lexemes::words_and_strings(text) {
            let (before, rest) = text.split_at(word.start);
            let length =
                rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '-').unwrap_or(rest.len());
            let (span, after) = (inside(body, word.start..word.start + length), rest[length..].trim_start());
            let cell = Entity::Cell(rest[..length].to_owned());
            if length > 0 && before.ends_with('<') {
                match after.starts_with("/>") {
                    true => _ = self.mention(span, cell),
                    false => open.push(span),
                }
            } else if before.ends_with("</")
                && let Some(depth) = open.iter().rposition(|&name| self.text(name) == &rest[..length])
            {
                let end = body
                    .end
                    .min(span.end + u32::from(after.starts_with('>') && rest[length..].starts_with('>')));
                let name = open[depth];
                open.truncate(depth);
                // A configuration that nothing imports, as the default one often is, may have the same names.
                if is_imported {
                    self.index.declarations.shift_remove(&cell);
                }
                self.declare(name, Span { start: name.start - 1, end, ..name }, cell.clone(), 0);
                self.mention(span, cell).part = 1;
            }
        }
    }

    /// `owner` is the declaration that has them.
    fn attributes(&mut self, attributes: &[ast::Attribute], owner: Span) {
        for attribute in attributes {
            let key = inside(attribute.span, 0..attribute.key.len());
            self.mention(key, Entity::Attribute(attribute.key.clone()));
            let (mut rest, key) = (Span { start: key.end, ..attribute.span }, Key::named(&attribute.key));
            let is_one_name = matches!(key, Some(Key::Symbol | Key::Klabel | Key::TerminatorSymbol));
            let names = attribute.argument.split(|next| !is_one_name && ",;".contains(next)).map(str::trim);
            for name in names.filter(|name| !name.is_empty()) {
                let Some((key, span)) = key.zip(self.find(rest, name)) else { break };
                self.attribute_argument(key, span, owner);
                rest.start = span.end;
            }
        }
    }

    fn attribute_argument(&mut self, key: Key, span: Span, owner: Span) {
        let name = self.text(span).to_owned();
        match key {
            Key::Group | Key::Symbol | Key::Klabel | Key::TerminatorSymbol => {
                self.declare(span, owner, Entity::Tag(name), 0);
            }
            Key::Unit | Key::Element => _ = self.mention(span, Entity::Tag(name)),
            Key::Result | Key::Hybrid => _ = self.sort(span),
            Key::Concrete | Key::Symbolic | Key::UnboundVariables => {
                self.mention(span, Entity::Variable(owner, name));
            }
            Key::Label => _ = self.declare(span, owner, Entity::Label(name), 0),
            Key::Strict | Key::Seqstrict if name.starts_with(char::is_alphabetic) && name != "all" => {
                self.mention(span, Entity::Label(name));
            }
            Key::Depends => match name.split_once('.') {
                Some((module, _)) => {
                    self.mention(inside(span, 0..module.len()), Entity::Module(module.to_owned()));
                    self.mention(inside(span, module.len() + 1..name.len()), Entity::Label(name));
                }
                None => _ = self.mention(span, Entity::Label(format!("{}.{name}", self.module))),
            },
            _ => {}
        }
    }
}
