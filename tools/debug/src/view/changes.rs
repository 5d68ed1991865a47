//! What a step changed: for each cell, the items, entries or value that went and those that came.

use std::collections::VecDeque;

use itertools::Itertools;
use kcore::{Domain, SortId, SymbolId};
use rustc_hash::FxHashSet;

use super::{MOST_LINES, View};
use crate::part::{Instance, Member, Part};
use crate::text::{Text, Tone};

/// How far into two sequences their common end is looked for.
const MOST_ITEMS: usize = 8;

struct Change {
    /// The cell's tag, after that of each repeated cell around it.
    label: String,
    gone: Vec<String>,
    come: Vec<String>,
}

impl View<'_> {
    /// Folded cells are left out.
    pub fn changes(&self, before: &Part, after: &Part) -> Text {
        let (mut changes, mut text) = (Vec::new(), Text::default());
        let [before, after] = [before, after].map(|top| Instance::top(self.speller.theory, top.clone()));
        self.compare("", &before, &after, &mut changes);
        let width = changes.iter().map(|change| change.label.chars().count()).max().unwrap_or(0);
        for Change { mut label, gone, come } in changes {
            for (tone, sign, lines) in [(Tone::Bad, '-', gone), (Tone::Good, '+', come)] {
                for line in lines {
                    let label = std::mem::take(&mut label);
                    text.line(0)
                        .add(Tone::Cell, format!("{label:width$} "))
                        .add(tone, format!("{sign} {line}"));
                }
            }
        }
        text
    }

    fn compare(&self, owners: &str, before: &Instance, after: &Instance, changes: &mut Vec<Change>) {
        let theory = self.speller.theory;
        if before.whole == after.whole || self.folded.contains(&before.cell) {
            return;
        }
        let label = format!("{owners}{}", self.speller.tag(after));
        let contents = [before, after].map(|instance| instance.content(theory));
        if contents.iter().any(Option::is_some) {
            let [old, new] = contents;
            let [gone, come] = match old.zip(new) {
                Some((old, new)) => self.difference(&old, &new),
                None => [before, after].map(|instance| self.whole_cell("", instance).unwrap_or_default().1),
            };
            return changes.push(Change { label, gone, come });
        }
        let owners = if after.key.is_some() { label + " " } else { owners.to_owned() };
        let (old, mut new) = (before.children(theory), VecDeque::from(after.children(theory)));
        let mut take = |is_wanted: &dyn Fn(&Instance) -> bool| {
            new.iter().position(is_wanted).and_then(|at| new.remove(at))
        };
        let changed = old.into_iter().filter(|child| take(&|other| other == child).is_none()).collect_vec();
        for child in changed {
            match take(&|other| (other.cell, &other.key) == (child.cell, &child.key)) {
                Some(other) => self.compare(&owners, &child, &other, changes),
                None => changes.extend(self.whole_cell(&owners, &child).map(|(label, gone)| Change {
                    label,
                    gone,
                    come: Vec::new(),
                })),
            }
        }
        let added = new.iter().filter_map(|child| self.whole_cell(&owners, child));
        changes.extend(added.map(|(label, come)| Change { label, gone: Vec::new(), come }));
    }

    /// The label and the lines of a cell that has been made or removed.
    fn whole_cell(&self, owners: &str, instance: &Instance) -> Option<(String, Vec<String>)> {
        let mut text = Text::default();
        self.cell(instance, 0, &mut text);
        // The label has the tag already.
        let tag = self.speller.tag(instance);
        let untagged = text.lines().iter().map(|line| line.to_string().trim_start_matches(&tag).to_owned());
        let lines = untagged
            .filter(|line| !line.is_empty())
            .map(|line| line.strip_prefix("  ").unwrap_or(line.trim_start()).to_owned())
            .collect();
        (!self.folded.contains(&instance.cell)).then(|| (format!("{owners}{tag}"), few(lines, 0)))
    }

    fn difference(&self, old: &Part, new: &Part) -> [Vec<String>; 2] {
        let signature = &self.speller.theory.signature;
        let sort = old.sort(signature);
        if sort == SortId::K {
            return self.fronts(old, new);
        }
        let members =
            old.members(signature).zip(new.members(signature)).filter(|_| sort == new.sort(signature));
        let Some((old, new)) = members else { return [old, new].map(|part| vec![self.spell(part)]) };
        let (mut old, mut new) = (&old[..], &new[..]);
        while old.first().is_some_and(|first| new.first() == Some(first)) {
            (old, new) = (&old[1..], &new[1..]);
        }
        while old.last().is_some_and(|last| new.last() == Some(last)) {
            (old, new) = (&old[..old.len() - 1], &new[..new.len() - 1]);
        }
        [(old, new), (new, old)].map(|(these, those)| {
            let is_unordered = signature.domain(sort) != Some(Domain::List);
            let kept: FxHashSet<&Member> = those.iter().filter(|_| is_unordered).collect();
            let changed = these.iter().filter(|member| !kept.contains(member)).cloned().collect_vec();
            let lines = self.members(&changed, sort);
            let unseen = changed.len() - lines.len();
            few(lines, unseen)
        })
    }

    /// The items before the end that two sequences share, which is written `…`.
    fn fronts(&self, old: &Part, new: &Part) -> [Vec<String>; 2] {
        let [olds, news] = [old, new].map(|sequence| sequence.tails().take(MOST_ITEMS).collect_vec());
        let pairs = (0..olds.len()).cartesian_product(0..news.len()).sorted_by_key(|(old, new)| old + new);
        let Some((gone, come)) = pairs.into_iter().find(|&(old, new)| olds[old] == news[new]) else {
            return [old, new].map(|sequence| vec![self.spell(sequence)]);
        };
        let rest = (olds[gone].head() != Some(SymbolId::EMPTY)).then_some("…".to_owned());
        [(old, gone), (new, come)].map(|(sequence, count)| {
            let items = sequence.items().take(count).map(|item| self.spell(&item));
            Vec::from_iter((count > 0).then(|| items.chain(rest.clone()).join(" ~> ")))
        })
    }
}

fn few(mut lines: Vec<String>, unseen: usize) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_LINES) + unseen;
    lines.truncate(MOST_LINES);
    lines.extend((more > 0).then(|| format!("… {more} more")));
    lines
}
