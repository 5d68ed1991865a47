//! A configuration as indented cells, with long contents cut short and folded cells closed.

mod changes;
pub mod source;

use itertools::Itertools;
use kcore::{CellId, Domain, SortId, SymbolId};
use rustc_hash::FxHashSet;

use crate::part::{Instance, Member, Part};
use crate::spelling::Speller;
use crate::text::{Text, Tone};

/// How many items, members or cells of a kind a brief view shows.
const MOST_LINES: usize = 10;
/// How many of a collection's members are sorted, to choose those.
const MOST_SORTED: usize = 1000;
/// A content of at most this many characters stays on the line of its tag.
const INLINE: usize = 72;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Whole,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub speller: &'a Speller<'a>,
    pub folded: &'a FxHashSet<CellId>,
    pub detail: Detail,
}

impl View<'_> {
    pub fn configuration(&self, top: &Part) -> Text {
        let (theory, mut text) = (self.speller.theory, Text::default());
        let top = Instance::top(theory, top.clone());
        match top.content(theory) {
            // The left side of a functional claim is no configuration.
            Some(term) => _ = text.line(0).add(Tone::Plain, self.spell(&term)),
            None => self.children(&top, 0, &mut text),
        }
        text
    }

    /// The cell itself is shown even if it is folded.
    pub fn cell(&self, instance: &Instance, level: usize, text: &mut Text) {
        let tag = text.line(level).add(Tone::Cell, self.speller.tag(instance));
        let Some(content) = instance.content(self.speller.theory) else {
            return self.children(instance, level + 1, text);
        };
        let (lines, more) = self.content(&content);
        let separator = if content.split().is_some() { " " } else { "  " };
        let joined = lines.join(separator);
        if !joined.contains('\n') && (lines.len() == 1 || (more == 0 && joined.chars().count() <= INLINE)) {
            tag.add(Tone::Plain, format!(" {joined}"));
        } else {
            lines
                .iter()
                .flat_map(|line| line.lines())
                .for_each(|line| _ = text.line(level + 1).add(Tone::Plain, line));
            add_more(text, level + 1, more);
        }
    }

    fn children(&self, parent: &Instance, level: usize, text: &mut Text) {
        for (cell, instances) in
            &parent.children(self.speller.theory).into_iter().chunk_by(|child| child.cell)
        {
            let instances = instances.collect_vec();
            let key = |instance: &&Instance| order(instance.key.iter().map(|key| self.spell(key)).join(""));
            for instance in instances
                .iter()
                .take(self.most(MOST_SORTED))
                .sorted_by_cached_key(key)
                .take(self.most(MOST_LINES))
            {
                if self.folded.contains(&cell) {
                    text.line(level).add(Tone::Cell, self.speller.tag(instance)).add(Tone::Faint, " …");
                } else {
                    self.cell(instance, level, text);
                }
            }
            add_more(text, level, instances.len().saturating_sub(self.most(MOST_LINES)));
        }
    }

    /// A line for each item or member that is shown, and how many are not.
    fn content(&self, content: &Part) -> (Vec<String>, usize) {
        let signature = &self.speller.theory.signature;
        let sort = content.sort(signature);
        let (mut lines, count) = if sort == SortId::K && content.split().is_some() {
            let end = content.tails().last().filter(|end| end.head() != Some(SymbolId::EMPTY));
            let count = content.items().count() + usize::from(end.is_some());
            let line =
                |(index, item)| format!("{}{}", if index == 0 { "" } else { "~> " }, self.spell(&item));
            (content.items().chain(end).take(self.most(MOST_LINES)).enumerate().map(line).collect(), count)
        } else if let Some(members) = content.members(signature).filter(|members| !members.is_empty()) {
            (self.members(&members, sort), members.len())
        } else {
            (vec![self.spell(content)], 1)
        };
        lines.truncate(self.most(MOST_LINES));
        let more = count - lines.len();
        (lines, more)
    }

    fn members(&self, members: &[Member], sort: SortId) -> Vec<String> {
        let is_list = self.speller.theory.signature.domain(sort) == Some(Domain::List);
        let spell = |member: &Member| match member {
            Member::Entry(key, value) => {
                let key = self.spell(key);
                (format!("{key} |-> {}", self.spell(value)), Some(order(key)))
            }
            Member::Element(element) => {
                let element = self.spell(element);
                (format!("{}({element})", if is_list { "ListItem" } else { "SetItem" }), Some(order(element)))
            }
            Member::Unknown(rest) => (self.spell(rest), None),
        };
        let mut lines = members.iter().take(self.most(MOST_SORTED)).map(spell).collect_vec();
        if !is_list {
            lines.sort_by(|(_, one), (_, other)| (one.is_none(), one).cmp(&(other.is_none(), other)));
        }
        lines.into_iter().map(|(line, _)| line).collect()
    }

    fn spell(&self, part: &Part) -> String {
        match self.detail {
            Detail::Brief => self.speller.brief(part),
            Detail::Whole => self.speller.whole(part),
        }
    }

    fn most(&self, when_brief: usize) -> usize {
        if self.detail == Detail::Brief { when_brief } else { usize::MAX }
    }
}

/// Numbers go by value, and other keys by their text.
fn order(key: String) -> (Option<i128>, String) {
    (key.parse().ok(), key)
}

fn add_more(text: &mut Text, level: usize, more: usize) {
    if more > 0 {
        text.line(level).add(Tone::Faint, format!("… {more} more"));
    }
}
