//! Indexes text that has no parse, by the spelling of its words.

use kcore::Span;
use rustc_hash::FxHashSet;

use super::{Entity, Indexer, inside, lexemes};
use crate::outer::Entry;
use crate::outer::ast::{Bubble, Declaration};
use crate::written::Written;

/// The most signs before a word that are tried as the start of a terminal, as in `=/=Int`.
const SIGN_LIMIT: usize = 4;

impl<'i> Indexer<'i> {
    pub(super) fn guesses(&mut self, written: &'i Written, parsed: &FxHashSet<Span>) {
        let first = self.index.mentions.len();
        for entry in written.entries.values().flatten() {
            let Entry::Module(module) = entry else { continue };
            self.module = &module.name.text;
            let mut rest = Span {
                start: module.imports.last().map_or(module.name.span, |last| last.name.span).end,
                ..module.span
            };
            for declaration in &module.declarations {
                let span = match declaration {
                    Declaration::Associativity { tags, .. } => tags[0].span.to(tags[tags.len() - 1].span),
                    Declaration::Bubble(Bubble { span, .. })
                    | Declaration::Sort { span, .. }
                    | Declaration::Synonym { span, .. }
                    | Declaration::Productions { span, .. }
                    | Declaration::Priority { span, .. }
                    | Declaration::Lexical { span, .. } => *span,
                };
                self.dropped(Span { end: span.start, ..rest });
                rest.start = span.end;
            }
            self.dropped(rest);
            module
                .bubbles()
                .filter(|bubble| !parsed.contains(&bubble.span))
                .for_each(|bubble| self.sentence(bubble));
        }
        self.index.mentions[first..].iter_mut().for_each(|mention| mention.is_guess = true);
    }

    fn is_declared(&self, entity: Entity) -> Option<Entity> {
        self.index.declarations.contains_key(&entity).then_some(entity)
    }

    /// Between declarations is whatever the outer parser had to drop.
    fn dropped(&mut self, span: Span) {
        for word in lexemes::words_and_strings(self.text(span)).map(|word| inside(span, word)) {
            if let Some(sort) = self.is_declared(Entity::Sort(self.text(word).to_owned())) {
                self.mention(word, sort);
            }
        }
    }

    fn sentence(&mut self, bubble: &Bubble) {
        let (body, text) = (bubble.text_span, self.text(bubble.text_span));
        for range in lexemes::words_and_strings(text) {
            let (before, word, span) =
                (&text[..range.start], &text[range.clone()], inside(body, range.clone()));
            let rest = &text[range.start..];
            let tag =
                rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '-').unwrap_or(rest.len());
            let is_tag = (before.ends_with('<') || before.ends_with("</")) && rest[tag..].starts_with('>');
            let with_signs =
                (0..=SIGN_LIMIT.min(range.start)).rev().map(|signs| range.start - signs..range.end);
            let terminal =
                with_signs.filter(|_| !["requires", "ensures"].contains(&word)).find_map(|range| {
                    Some((inside(body, range.clone()), *self.terminals.get(text.get(range)?)?))
                });
            let sort = match before.ends_with([':', '.']) || before.ends_with(":>") {
                true => Some((span, word)),
                false => word.strip_prefix("is").map(|sort| (Span { start: span.start + 2, ..span }, sort)),
            };
            let sort =
                sort.and_then(|(span, name)| Some((span, self.is_declared(Entity::Sort(name.to_owned()))?)));
            if let Some(cell) = self.is_declared(Entity::Cell(rest[..tag].to_owned())).filter(|_| is_tag) {
                self.mention(inside(span, 0..tag), cell).part = usize::from(before.ends_with('/'));
            } else if let Some((span, sort)) = sort {
                self.mention(span, sort);
            } else if let Some((span, (production, part))) = terminal {
                self.mention(span, Entity::Symbol(production)).part = part;
            } else if word.trim_start_matches('_').starts_with(|first: char| first.is_ascii_uppercase()) {
                let span =
                    Span { start: span.start - u32::from(before.ends_with(['!', '?', '@', '$'])), ..span };
                self.declare(span, span, Entity::Variable(bubble.span, self.text(span).to_owned()), 0);
            }
        }
    }
}
