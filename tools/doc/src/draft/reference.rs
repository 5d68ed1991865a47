//! The pages that no file has: proofs and coverage, the module graph, the notation and the index.

use itertools::Itertools;
use kcore::Table;
use rustc_hash::FxHashMap;

use super::order::{Plan, Subject};
use super::{Writer, graph};
use crate::excerpt::Excerpt;
use crate::model::{Alignment, Block, Destination, Grid, Inline, Kind, Page, PageId, Target, TargetId, Tone};

const NOTATION: &str = include_str!("../../assets/notation.md");

/// A definition with more modules has only their table.
const DRAWN_MODULES: usize = 200;

impl Subject {
    pub fn title(self) -> &'static str {
        match self {
            Subject::File(_) => "",
            Subject::Evidence => "Proofs and coverage",
            Subject::Modules => "Modules",
            Subject::Notation => "Notation",
            Subject::Index => "Index",
        }
    }
}

fn text(text: impl Into<String>) -> Vec<Inline> {
    vec![Inline::Text(text.into())]
}

fn table<const N: usize>(head: [(&str, Alignment); N], rows: Vec<[Vec<Inline>; N]>) -> Block {
    let (head, alignments) = head.into_iter().map(|(title, alignment)| (text(title), alignment)).unzip();
    Block::Table(Grid { alignments, head, rows: rows.into_iter().map(Vec::from).collect() })
}

impl Writer<'_> {
    pub(super) fn fill_reference(&mut self, plans: &Table<PageId, Plan>, pages: &mut Table<PageId, Page>) {
        for (id, plan) in plans.iter() {
            self.page = id;
            pages[id].blocks = match plan.subject {
                Subject::File(_) => continue,
                Subject::Evidence => self.proofs(pages).into_iter().chain(self.coverage(pages)).collect(),
                Subject::Modules => self.modules(pages),
                Subject::Notation => self.notation(),
                Subject::Index => self.index(),
            };
        }
    }

    fn link_to(&self, target: TargetId) -> Vec<Inline> {
        let title = self.catalogue.targets[target].title();
        let is_code = self.catalogue.targets[target].kind == Kind::Module;
        let content = if is_code { vec![Inline::Code(title)] } else { text(title) };
        vec![Inline::Link { to: Destination::Target(target), content }]
    }

    fn links_to(&self, targets: impl Iterator<Item = TargetId>) -> Vec<Inline> {
        targets.map(|target| self.link_to(target)).collect_vec().join(&Inline::Text(", ".to_owned()))
    }

    fn proofs(&mut self, pages: &Table<PageId, Page>) -> Vec<Block> {
        let claims =
            self.badges.iter().filter(|(target, _)| self.catalogue.targets[*target].kind == Kind::Claim);
        let proved = claims.clone().filter(|(_, badge)| badge.tone == Tone::Good).count();
        let row = |(claim, badge): &(TargetId, crate::model::Badge)| {
            [
                self.link_to(*claim),
                self.link_to(pages[self.catalogue.targets[*claim].page].target),
                text(&badge.text),
            ]
        };
        let rows = claims.map(row).collect_vec();
        if rows.is_empty() {
            return Vec::new();
        }
        let summary = format!(
            "Claims proved: {proved} of {}. A proof counts only if it was made from the definition as it stands here.",
            rows.len()
        );
        let head = ["Claim", "Stated in", "Verdict"].map(|title| (title, Alignment::Left));
        vec![self.heading(1, text("Proofs")), Block::Paragraph(text(summary)), table(head, rows)]
    }

    fn coverage(&mut self, pages: &Table<PageId, Page>) -> Vec<Block> {
        let Some(coverage) = &self.corpus.coverage else { return Vec::new() };
        let targets = &self.catalogue.targets;
        let rules =
            self.badges.iter().filter(|(target, _)| targets[*target].kind == Kind::Rule).collect_vec();
        if rules.is_empty() {
            self.diagnostics.push(coverage.warning_of_no_use());
        }
        let row = |rules: &[&(TargetId, crate::model::Badge)]| {
            let missed = rules.iter().filter(|(_, badge)| badge.tone == Tone::Bad).map(|(rule, _)| *rule);
            let reached = format!("{} of {}", rules.len() - missed.clone().count(), rules.len());
            [self.link_to(pages[targets[rules[0].0].page].target), text(reached), self.links_to(missed)]
        };
        let rows = rules
            .chunk_by(|first, second| targets[first.0].page == targets[second.0].page)
            .map(row)
            .collect();
        let reached = rules.iter().filter(|(_, badge)| badge.tone == Tone::Good).count();
        let summary = format!("Rules that the tests reach: {reached} of {}.", rules.len());
        let head =
            [("Chapter", Alignment::Left), ("Reached", Alignment::Right), ("Not reached", Alignment::Left)];
        vec![self.heading(1, text("Coverage")), Block::Paragraph(text(summary)), table(head, rows)]
    }

    fn modules(&self, pages: &Table<PageId, Page>) -> Vec<Block> {
        let (mut modules, mut positions, mut rows) = (Vec::new(), FxHashMap::default(), Vec::new());
        for reading in &self.corpus.readings {
            let target = |id| self.catalogue.at(reading.place(reading.definition.modules[id].span));
            for (id, module) in reading.definition.modules.iter() {
                let is_new =
                    |own: &TargetId| !self.catalogue.is_standard(*own) && !positions.contains_key(own);
                let Some(own) = target(id).filter(is_new) else { continue };
                let imported = module.imports.iter().filter_map(|import| target(import.module)).unique();
                let imports = imported.clone().filter_map(|import| positions.get(&import).copied()).collect();
                positions.insert(own, modules.len());
                modules.push(graph::Module { target: own, letters: module.name.len(), imports });
                let page = pages[self.catalogue.targets[own].page].target;
                rows.push((own, [self.link_to(own), self.link_to(page), self.links_to(imported)]));
            }
        }
        let caption = "Each module stands above those that it imports. The drawing leaves out the standard \
                       modules, and any import that others imply.";
        let drawing = (modules.len() <= DRAWN_MODULES)
            .then(|| [Block::Paragraph(text(caption)), Block::Graph(graph::layout(&modules))]);
        let head = ["Module", "Declared in", "Imports"].map(|title| (title, Alignment::Left));
        let rows = rows.into_iter().sorted_by_key(|(module, _)| *module).map(|(_, row)| row).collect();
        drawing.into_iter().flatten().chain([table(head, rows)]).collect()
    }

    fn notation(&mut self) -> Vec<Block> {
        let mut blocks = self.prose(&Excerpt::new(self.file, NOTATION, 0), None);
        unlink(&mut blocks);
        blocks
    }

    fn index(&mut self) -> Vec<Block> {
        let sections = [
            ("Sorts", Kind::Sort),
            ("Cells", Kind::Cell),
            ("Symbols", Kind::Symbol),
            ("Labelled rules", Kind::Rule),
            ("Labelled claims", Kind::Claim),
        ];
        let mut blocks = Vec::new();
        for (title, kind) in sections {
            let catalogue = &self.catalogue;
            let is_listed = |&(id, target): &(TargetId, &Target)| {
                target.kind == kind
                    && !catalogue.is_standard(id)
                    && catalogue.named(&target.name).contains(&id)
            };
            let key =
                |(_, target): &(TargetId, &Target)| target.name.trim_start_matches(['#', '.']).to_lowercase();
            let listed = catalogue.targets.iter().filter(is_listed).sorted_by_cached_key(key);
            let listed = listed.map(|(id, _)| id).collect_vec();
            if !listed.is_empty() {
                blocks.extend([self.heading(1, text(title)), Block::Index(listed)]);
            }
        }
        blocks
    }
}

/// The notation's samples are not about this definition, whatever they happen to name.
fn unlink(blocks: &mut [Block]) {
    for block in blocks {
        let Block::Table(grid) = block else { continue };
        for inline in grid.rows.iter_mut().flatten().flatten() {
            if let Inline::Link { content, .. } = inline {
                *inline = content.remove(0);
            }
        }
    }
}
