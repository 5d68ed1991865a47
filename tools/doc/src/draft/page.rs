//! Writes the page of one file: its prose and formal parts in their order, with a title and numbered sections.

use std::ops::Range;

use itertools::Itertools;
use kcore::{FileId, Table};
use kite_frontend::written::ast::{self, BubbleKind, Declaration};

use super::Writer;
use super::catalogue::numbered;
use super::grammar::add_line;
use super::order::{Plan, Subject};
use super::outline::{Comment, Form, Outline, Part};
use super::prose::Formal;
use crate::corpus::Place;
use crate::excerpt::Excerpt;
use crate::model::{Block, Division, Inline, Kind, Page, PageId, Relation, Source, Style, TargetId, Token};

/// Deeper sections have no number.
const NUMBERED_DEPTH: usize = 2;

impl Writer<'_> {
    pub(super) fn write_page(&mut self, id: PageId, plan: &Plan, outlines: &Table<FileId, Outline>) -> Page {
        self.page = id;
        let (target, blocks) = match plan.subject {
            Subject::File(file) => {
                self.file = file;
                let mut blocks = self.file_blocks(&outlines[file]);
                let target = self.take_title(&mut blocks, plan);
                self.head_modules(&mut blocks);
                self.number_sections(&mut blocks, plan);
                (target, blocks)
            }
            subject => (self.catalogue.add(Kind::Page, subject.title(), id, &plan.stem), Vec::new()),
        };
        self.catalogue.targets[target].number = plan.number.clone();
        Page { stem: plan.stem.clone(), division: plan.division, target, blocks }
    }

    fn file_blocks(&mut self, outline: &Outline) -> Vec<Block> {
        self.exhibits.start_page();
        self.footnotes = 0;
        if !self.corpus.files[self.file].is_literate() {
            return self.formal(outline, &outline.parts);
        }
        let text = &self.corpus.sources[self.file].text;
        let body = text.trim_start_matches('\u{feff}');
        let mut formal = Formal { outline, pending: &outline.parts };
        let mut blocks =
            self.prose(&Excerpt::new(self.file, body, text.len() - body.len()), Some(&mut formal));
        blocks.extend(self.formal(outline, formal.pending));
        blocks
    }

    pub(super) fn formal(&mut self, outline: &Outline, parts: &[Part]) -> Vec<Block> {
        let mut blocks = Vec::new();
        for part in parts {
            match &part.form {
                Form::Comment(text) if is_code(&text.text) => {
                    blocks.push(Block::Code(self.source(&part.range).text))
                }
                // A line of dashes in a comment lays out the source, and not the page.
                Form::Comment(text) => {
                    blocks.extend(
                        self.prose(text, None).into_iter().filter(|block| !matches!(block, Block::Divider)),
                    );
                }
                Form::Requires(name) => {
                    let here = &self.corpus.files[self.file];
                    let file =
                        self.corpus.file_at(&here.beside(name)).filter(|_| here.division == Division::Front);
                    if let Some(page) = file.and_then(|file| self.unlisted.remove(&file)) {
                        join(&mut blocks, Block::Contents(vec![page]));
                    }
                }
                Form::Module(module) => blocks.extend(self.module(module, part)),
                Form::Production(production) => {
                    let line =
                        self.alternative(production, part, matches!(blocks.last(), Some(Block::Grammar(_))));
                    match blocks.last_mut() {
                        Some(Block::Grammar(lines)) => add_line(lines, line),
                        _ => blocks.push(Block::Grammar(vec![line])),
                    }
                }
                Form::Declaration(Declaration::Bubble(bubble)) => {
                    let block = match bubble.kind {
                        BubbleKind::Configuration => self.configuration(outline, part),
                        BubbleKind::Sentence(_) => self.rule(outline, part, bubble),
                    };
                    join(&mut blocks, block.unwrap_or_else(|| Block::Code(self.source(&part.range).text)));
                }
                Form::Declaration(declaration) => {
                    join(&mut blocks, Block::Grammar(self.declaration(declaration, part)));
                }
            }
        }
        blocks
    }

    fn module(&mut self, module: &ast::Module, part: &Part) -> Option<Block> {
        let target = self.catalogue.at(self.place(part))?;
        let import = |import: &ast::Import| {
            let imported = self.catalogue.named_of_kind(&import.name.text, Kind::Module);
            self.catalogue.record(imported, Relation::Imported, target);
            vec![Token::new(&import.name.text, Style::Plain).to(imported)]
        };
        let imports = module.imports.iter().map(import).collect();
        let attributes = module.attributes.iter().map(|attribute| &attribute.key).join(", ");
        Some(Block::Module { target, attributes, imports, notes: self.notes(&part.notes) })
    }

    pub(super) fn place(&self, part: &Part) -> Place {
        Place { file: self.file, start: part.range.start as u32 }
    }

    pub(super) fn notes<'n>(&mut self, comments: impl IntoIterator<Item = &'n Comment>) -> Vec<Inline> {
        let notes: Vec<_> = comments.into_iter().map(|comment| self.note(&comment.text)).collect();
        notes.join(&Inline::Text(" ".to_owned()))
    }

    /// The text of a part, moved to the left margin. Its place names no folder,
    /// so that the document is the same on any machine.
    pub(super) fn source(&self, range: &Range<usize>) -> Source {
        let file = &self.corpus.files[self.file];
        let margin = range.start - file.line_start(range.start);
        let lines = file.code[range.clone()].lines().enumerate().map(|(number, line)| {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            line[if number == 0 { 0 } else { indent.min(margin) }..].trim_end()
        });
        let name = file.address.file_name().unwrap_or_default().display();
        Source {
            place: format!("{name}:{}", file.line(range.start)),
            text: lines.dedup_by(|a, b| a.is_empty() && b.is_empty()).join("\n"),
        }
    }

    /// A first heading of the first level is the title. Otherwise a module or the file gives one.
    fn take_title(&mut self, blocks: &mut Vec<Block>, plan: &Plan) -> TargetId {
        let first = blocks.iter().position(|block| matches!(block, Block::Heading { .. }));
        if let Some(position) = first
            && let Block::Heading { depth: 1, target, .. } = blocks[position]
        {
            blocks.remove(position);
            self.catalogue.targets[target].kind = Kind::Page;
            return target;
        }
        let definition = self.corpus.definition();
        let title = match plan.division {
            Division::Front => definition.modules[definition.main_module].name.clone(),
            _ => self.corpus.files[self.file].address.file_name().unwrap_or_default().display().to_string(),
        };
        self.catalogue.add(Kind::Page, &title, self.page, &plan.stem)
    }

    /// Where a `.k` file has several modules and no sections, each module is one.
    fn head_modules(&mut self, blocks: &mut Vec<Block>) {
        let modules = blocks.iter().filter(|block| matches!(block, Block::Module { .. })).count();
        let has_sections = blocks.iter().any(|block| matches!(block, Block::Heading { .. }));
        if modules < 2 || has_sections || self.corpus.files[self.file].is_literate() {
            return;
        }
        for block in std::mem::take(blocks) {
            if let Block::Module { target, .. } = block {
                let name = self.catalogue.targets[target].name.clone();
                blocks.push(self.heading(2, vec![Inline::Text(name)]));
            }
            blocks.push(block);
        }
    }

    /// Turns the levels of headings into depths that skip none.
    fn number_sections(&mut self, blocks: &mut [Block], plan: &Plan) {
        let has_chapters = self.catalogue.divisions.values().any(|&division| division == Division::Chapter);
        let is_preface = plan.division == Division::Front && has_chapters;
        let mut open: Vec<(usize, usize)> = Vec::new();
        for block in blocks {
            let Block::Heading { depth, target, .. } = block else { continue };
            let outer = open.iter().take_while(|(level, _)| level < depth).count();
            let count = open.get(outer).map_or(1, |(_, count)| count + 1);
            open.truncate(outer);
            open.push((*depth, count));
            *depth = open.len();
            let target = &mut self.catalogue.targets[*target];
            if !is_preface && open.len() <= NUMBERED_DEPTH && !has_own_number(&target.name) {
                let numbers = open.iter().map(|(_, count)| Some(*count));
                target.number = numbers.fold(plan.number.clone(), |prefix, count| numbered(&prefix, count));
            }
        }
    }
}

/// Adds to the last block if the two should line up: lists of chapters, grammars, and rules without cells.
fn join(blocks: &mut Vec<Block>, block: Block) {
    match (blocks.last_mut(), block) {
        (Some(Block::Contents(all)), Block::Contents(more)) => all.extend(more),
        (Some(Block::Grammar(all)), Block::Grammar(more)) => all.extend(more),
        (Some(Block::Rules(all)), Block::Rules(more)) if !all[0].has_cells() && !more[0].has_cells() => {
            all.extend(more)
        }
        (_, block) => blocks.push(block),
    }
}

/// Whether a comment holds a sentence that has been switched off.
fn is_code(comment: &str) -> bool {
    let starts = |keyword: &str| comment.trim_start().starts_with(keyword);
    (starts("rule ") || starts("claim ")) && comment.contains("=>")
        || starts("syntax ") && comment.contains("::=")
}

fn has_own_number(title: &str) -> bool {
    let word = title.split(' ').next().unwrap_or_default();
    word.contains('.') && word.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
}
