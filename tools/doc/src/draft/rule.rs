//! Typesets a rule or a claim as a table: a row for each cell, with what it holds before and after.

use itertools::Itertools;
use kite_frontend::definition::{Definition, Key, Sentence, SentenceKind, Term, TermKind};
use kite_frontend::written::ast::{self, BubbleKind};

use super::Writer;
use super::grammar::shown_attributes;
use super::outline::{Outline, Part};
use super::term::{Side, Typesetter};
use super::uses::{is_equation, rewrites};
use crate::Verdict;
use crate::model::{Badge, Block, Row, Rule, Style, Text, Token, Tone, spelling};

/// A rule without a label is named by this many characters of its left side.
const NAME_LENGTH: usize = 44;

/// The hooks of the operators that need brackets beside an "and".
const LOOSER_THAN_AND: [&str; 4] = ["BOOL.or", "BOOL.orElse", "BOOL.xor", "BOOL.implies"];

/// What a rule does with the cells in a part of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Removed,
    Added,
}

struct Rows<'r> {
    typesetter: Typesetter<'r>,
    rows: Vec<Row>,
}

impl Writer<'_> {
    pub(super) fn rule(&mut self, outline: &Outline, part: &Part, bubble: &ast::Bubble) -> Option<Block> {
        let target = self.catalogue.at(self.place(part))?;
        let label = Some(self.catalogue.targets[target].name.clone()).filter(|label| !label.is_empty());
        let (badge, source) = (self.badge(part, bubble), self.source(&part.range));
        let kind = match bubble.kind {
            BubbleKind::Sentence(SentenceKind::Claim) => Some("claim"),
            BubbleKind::Sentence(SentenceKind::Context) => Some("context"),
            BubbleKind::Sentence(SentenceKind::ContextAlias) => Some("context alias"),
            BubbleKind::Sentence(SentenceKind::Rule) | BubbleKind::Configuration => None,
        };
        let attributes = shown_attributes(&bubble.attributes)
            .map(|text| if text == "owise" { "otherwise".into() } else { text });
        let remark = kind.map(str::to_owned).into_iter().chain(attributes).join(", ");
        let notes = self.notes(&part.notes);
        let mut rule = Rule {
            target,
            remark,
            label,
            sign: "→",
            rows: Vec::new(),
            conditions: Vec::new(),
            notes,
            badge,
            source,
        };

        match self.catalogue.sentences.get(&self.place(part)) {
            Some(&(reading, sentence)) => {
                self.record_uses(reading, sentence, target);
                fill(
                    &mut rule,
                    Typesetter { catalogue: &self.catalogue, reading, code: &outline.code },
                    sentence,
                );
            }
            // Nothing imports its module, and it does not parse by itself.
            None => {
                let before = vec![Token::new(self.source(&bubble.text_span.range()).text, Style::Terminal)];
                rule.rows.push(Row::new(0, None, before, None));
            }
        }
        self.catalogue.targets[target].name = rule.label.clone().unwrap_or_else(|| name(&rule.rows));
        self.badges.extend(rule.badge.clone().map(|badge| (target, badge)));
        Some(Block::Rules(vec![rule]))
    }

    fn badge(&self, part: &Part, bubble: &ast::Bubble) -> Option<Badge> {
        let (tone, text) = if bubble.kind == BubbleKind::Sentence(SentenceKind::Claim) {
            match self.corpus.verdicts.get(&self.place(part)) {
                _ if bubble.attributes.iter().any(|attribute| attribute.key == "trusted") => {
                    (Tone::Doubtful, "taken on trust".to_owned())
                }
                Some(Verdict::Proved(trust)) if trust.is_empty() => (Tone::Good, "proved".to_owned()),
                Some(Verdict::Proved(trust)) => (Tone::Good, format!("proved, given {}", trust.join(", "))),
                Some(Verdict::Unproved) => (Tone::Bad, "not proved".to_owned()),
                None => return None,
            }
        } else {
            let file = &self.corpus.files[self.file];
            match self
                .corpus
                .coverage
                .as_ref()?
                .count(file, file.line(part.range.start)..=file.line(part.range.end))?
            {
                0 => (Tone::Bad, "not reached".to_owned()),
                1 => (Tone::Good, "reached once".to_owned()),
                count => (Tone::Good, format!("reached {count} times")),
            }
        };
        Some(Badge { tone, text })
    }
}

fn fill(rule: &mut Rule, typesetter: Typesetter, sentence: &Sentence) {
    let definition = &typesetter.reading.definition;
    let mut rows = Rows { typesetter, rows: Vec::new() };
    rows.add(&sentence.body, 0, Fate::Kept);
    rule.rows = rows.rows;
    rule.sign = if is_equation(definition, sentence) { "=" } else { "→" };
    for (word, clause) in [("if", &sentence.requires), ("ensures", &sentence.ensures)] {
        let words = [word].into_iter().chain(std::iter::repeat("and"));
        let conjuncts = clause.iter().flat_map(|clause| conjuncts(definition, clause)).collect_vec();
        let texts = conjuncts.iter().map(|conjunct| {
            let text = typesetter.text(conjunct, Side::Both);
            let is_loose = conjuncts.len() > 1 && LOOSER_THAN_AND.contains(&hook(definition, conjunct));
            let [open, close] = ["(", ")"].map(|bracket| is_loose.then(|| Token::new(bracket, Style::Plain)));
            open.into_iter().chain(text).chain(close).collect()
        });
        rule.conditions.extend(words.zip(texts));
    }
}

fn hook<'d>(definition: &'d Definition, term: &Term) -> &'d str {
    let TermKind::Apply { production, .. } = term.kind else { return "" };
    definition.productions[production].attributes.argument(Key::Hook).unwrap_or_default()
}

fn conjuncts<'t>(definition: &Definition, condition: &'t Term) -> Vec<&'t Term> {
    let (mut conjuncts, mut pending) = (Vec::new(), vec![condition]);
    while let Some(term) = pending.pop() {
        match hook(definition, term) {
            "BOOL.and" => pending.extend(term.subterms().into_iter().rev()),
            _ => conjuncts.push(term),
        }
    }
    conjuncts
}

fn name(rows: &[Row]) -> String {
    let mut sides = rows.iter().flat_map(|row| [Some(&row.before), row.after.as_ref()]).flatten();
    let text = sides.find(|text| !text.is_empty()).map_or(String::new(), |text| {
        spelling(&text.iter().filter(|token| token.style != Style::Subscript).cloned().collect_vec())
    });
    let mut name = text.trim_end_matches('⋯').split_whitespace().join(" ");
    if let Some((end, _)) = name.char_indices().nth(NAME_LENGTH) {
        name.replace_range(end.., "…");
    }
    name
}

fn holds_cells(term: &Term) -> bool {
    match &term.kind {
        TermKind::Cell { .. } => true,
        TermKind::Cells(cells) => cells.iter().any(holds_cells),
        TermKind::Rewrite(left, right) => holds_cells(left) || holds_cells(right),
        _ => false,
    }
}

impl Rows<'_> {
    fn add(&mut self, term: &Term, depth: usize, fate: Fate) {
        match &term.kind {
            TermKind::WithConfiguration { function, cells } => {
                self.add(function, depth, fate);
                self.add(cells, depth, fate);
            }
            TermKind::Cells(cells) if depth > 0 || !self.rows.is_empty() || holds_cells(term) => {
                cells.iter().for_each(|cell| self.add(cell, depth, fate));
            }
            TermKind::Rewrite(left, right) if holds_cells(term) => {
                let is_nothing =
                    |side: &Term| matches!(&side.kind, TermKind::Cells(cells) if cells.is_empty());
                for (side, fate) in [(left, Fate::Removed), (right, Fate::Added)] {
                    if !is_nothing(side) {
                        self.add(side, depth, fate);
                    }
                }
            }
            &TermKind::Cell { cell, dots_before, ref content, dots_after } => {
                let Typesetter { catalogue, reading, .. } = self.typesetter;
                let declared = &reading.definition.cells[cell];
                let name = Some(Token::new(&declared.name, Style::Cell).to(catalogue.cell(reading, cell)));
                if declared.children().is_empty() || !holds_cells(content) {
                    return self.leaf(name, content, [dots_before, dots_after], depth, fate);
                }
                let remark = |text: &str| vec![Token::new(text, Style::Notation)];
                let (before, after) = match fate {
                    Fate::Kept => (Vec::new(), None),
                    Fate::Removed => (Vec::new(), Some(remark("removed"))),
                    Fate::Added => (Vec::new(), Some(remark("added"))),
                };
                self.rows.push(Row::new(depth, name, before, after));
                self.add(content, depth + 1, fate);
            }
            _ => self.leaf(None, term, [false; 2], depth, fate),
        }
    }

    fn leaf(&mut self, cell: Option<Token>, term: &Term, dots: [bool; 2], depth: usize, fate: Fate) {
        let side = |side: Side| -> Text {
            let [before, after] = [("⋯\u{a0}", dots[0]), ("\u{a0}⋯", dots[1])]
                .map(|(text, is_there)| is_there.then(|| Token::new(text, Style::Notation)));
            before.into_iter().chain(self.typesetter.text(term, side)).chain(after).collect()
        };
        let (before, after) = match fate {
            Fate::Kept => (side(Side::Before), rewrites(term).then(|| side(Side::After))),
            Fate::Removed => (side(Side::Both), Some(vec![Token::new("removed", Style::Notation)])),
            Fate::Added => (Vec::new(), Some(side(Side::Both))),
        };
        self.rows.push(Row::new(depth, cell, before, after));
    }
}
