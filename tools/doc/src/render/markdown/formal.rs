//! Formal text in Markdown: lines in columns, inside a `<pre>` so that they can hold links.

use itertools::Itertools;

use super::super::markup::Markup;
use super::{Markdown, escaped, fenced};
use crate::model::{Alternative, Cell, Content, Rule, Style, TargetId, Token, plain, spelling};

/// A column grows to fit its text only up to this many characters.
const WIDEST_COLUMN: usize = 44;

struct Sheet<'s> {
    markdown: &'s Markdown<'s>,
    out: Markup,
    column: usize,
}

fn width<'t>(texts: impl Iterator<Item = &'t [Token]>) -> usize {
    let widths = texts.map(|text| spelling(text).chars().count());
    widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
}

impl Sheet<'_> {
    /// Its later lines start below its first.
    fn tokens(&mut self, text: &[Token]) {
        let margin = self.column;
        for token in text {
            let address = token.link.map(|target| self.markdown.address(target));
            let tags = [
                address.as_ref().map(|_| "a"),
                matches!(token.style, Style::Variable | Style::Sort).then_some("i"),
                (token.changes && token.style != Style::Plain).then_some("b"),
            ];
            let href = [("href", address.as_deref().unwrap_or_default())];
            tags.iter().flatten().for_each(|&tag| self.out.open(tag, if tag == "a" { &href } else { &[] }));
            for (number, line) in token.text.split('\n').enumerate() {
                if number > 0 {
                    self.end_line();
                    self.move_to(margin);
                }
                self.text(line);
            }
            tags.iter().flatten().rev().for_each(|tag| self.out.close(tag));
        }
    }

    fn text(&mut self, text: &str) {
        self.out.text(text);
        self.column += text.chars().count();
    }

    fn move_to(&mut self, column: usize) {
        self.text(&" ".repeat(column.saturating_sub(self.column)));
    }

    fn remarks<'r>(&mut self, remarks: impl IntoIterator<Item = &'r str>) {
        let remarks = remarks.into_iter().filter(|remark| !remark.is_empty()).join("; ");
        if !remarks.is_empty() {
            self.text(&format!("   — {remarks}"));
        }
    }

    fn anchor(&mut self, target: TargetId) {
        self.out.0 += &self.markdown.anchor(target);
    }

    fn end_line(&mut self) {
        self.out.0.truncate(self.out.0.trim_end_matches(' ').len());
        self.out.raw("\n");
        self.column = 0;
    }

    fn rule(&mut self, rule: &Rule, [names, before, sign]: [usize; 3]) {
        self.anchor(rule.target);
        self.text(&format!("({})", self.markdown.document.targets[rule.target].number));
        let (notes, badge) = (plain(&rule.notes), rule.badge.as_ref().map(|badge| badge.text.as_str()));
        let mut remarks = Some([rule.label.as_deref(), Some(&*rule.remark), badge, Some(&*notes)]);
        for row in &rule.rows {
            self.move_to(names + 2 * row.depth);
            self.tokens(row.cell.as_slice());
            self.move_to(before);
            self.tokens(&row.before);
            if let Some(after) = &row.after {
                if row.is_stacked || self.column >= sign {
                    self.end_line();
                }
                self.move_to(if row.is_stacked { before + 2 } else { sign });
                self.text(&format!("{} ", rule.sign));
                self.tokens(after);
            }
            self.remarks(remarks.take().into_iter().flatten().flatten());
            self.end_line();
        }
        for (word, condition) in &rule.conditions {
            self.move_to(if rule.has_cells() { names } else { sign + 2 });
            self.text(&format!("{word} "));
            self.tokens(condition);
            self.end_line();
        }
    }
}

impl Markdown<'_> {
    fn sheet(&self, write: impl FnOnce(&mut Sheet)) -> String {
        let mut sheet = Sheet { markdown: self, out: Markup::default(), column: 0 };
        write(&mut sheet);
        format!("<pre>\n{}\n</pre>", sheet.out.0.trim_end())
    }

    pub fn panel(&self, text: &[Token]) -> String {
        self.sheet(|sheet| sheet.tokens(text))
    }

    pub fn grammar(&self, lines: &[Alternative]) -> String {
        let signs = width(lines.iter().map(|line| &line.left[..])) + 1;
        let remarks = signs + 4 + width(lines.iter().map(|line| &line.right[..]));
        self.sheet(|sheet| {
            for line in lines {
                line.declares.iter().for_each(|&target| sheet.anchor(target));
                sheet.tokens(&line.left);
                sheet.move_to(signs);
                sheet.text(&format!("{:>3} ", line.sign));
                sheet.tokens(&line.right);
                for (target, text) in &line.others {
                    sheet.text(" | ");
                    sheet.anchor(*target);
                    sheet.tokens(text);
                }
                sheet.move_to(remarks);
                sheet.remarks([&*line.precedence, &line.attributes, &plain(&line.notes)]);
                sheet.end_line();
            }
        })
    }

    pub fn rules(&self, rules: &[Rule]) -> String {
        let rows = || rules.iter().flat_map(|rule| &rule.rows);
        let names =
            3 + rules.iter().map(|rule| self.document.targets[rule.target].number.len()).max().unwrap_or(0);
        let name_widths = rows().filter_map(|row| Some(2 * row.depth + row.cell.as_ref()?.text.len() + 2));
        let before = names + name_widths.max().unwrap_or(0);
        let sign = before
            + 1
            + width(rows().filter(|row| row.after.is_some() && !row.is_stacked).map(|row| &row.before[..]));
        let typeset =
            self.sheet(|sheet| rules.iter().for_each(|rule| sheet.rule(rule, [names, before, sign])));
        let source = fenced("k", &rules.iter().map(|rule| &rule.source.text).join("\n"));
        format!("{typeset}\n<details><summary>source</summary>\n\n{source}\n\n</details>")
    }

    pub fn cells(&self, cells: &[Cell]) -> String {
        let item = |cell: &Cell| {
            let name = &self.document.targets[cell.target].name;
            let formal = |text: &[Token]| self.inline(&crate::model::Inline::Formal(text.to_vec()));
            let (holds, children) = match &cell.content {
                Content::Elsewhere => return format!("- {}", self.link(cell.target, name)),
                Content::Leaf { sort, initial } => (
                    format!("{}, starts as {}", formal(std::slice::from_ref(sort)), formal(initial)),
                    String::new(),
                ),
                Content::Cells(children) => {
                    (String::new(), super::prefixed("\n  ", "  ", &self.cells(children)))
                }
            };
            let about = [holds, escaped(&cell.remark), self.inlines(&cell.notes)];
            let about = about.iter().filter(|part| !part.is_empty()).join("; ");
            format!("- {}**{}** {about}", self.anchor(cell.target), escaped(name)).trim_end().to_owned()
                + &children
        };
        cells.iter().map(item).join("\n")
    }
}
