//! Reads a `table` block: clauses that make the rows, and then the columns.

use kcore::{Diagnostic, Span};

use super::{TermId, Texts};
use crate::excerpt::Excerpt;

pub struct Layout {
    pub rows: Vec<Clause>,
    pub columns: Vec<Column>,
}

pub enum Clause {
    For(String, Domain),
    Let(String, TermId),
    Where(TermId),
}

pub enum Domain {
    /// Its constants.
    Sort(String, Span),
    Range(i64, i64),
    /// A lone list or set stands for its items.
    Terms(Vec<TermId>),
}

pub struct Column {
    pub heading: Heading,
    pub term: TermId,
    /// If there are any, the cell lists the term's value for each way to meet them.
    pub clauses: Vec<Clause>,
    pub marks: Vec<Mark>,
}

pub enum Heading {
    Title(String),
    /// One column for each value of the variable.
    Across(String, Domain),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// Only the first of the values.
    First,
    /// Numbers in hexadecimal.
    Hex,
    /// A value is left out where the row above has the same.
    Group,
    /// In place of a value, the rules that match it by name.
    Rules,
}

struct Reader<'r> {
    block: &'r Excerpt,
    texts: &'r mut Texts,
}

pub(super) fn parse(block: &Excerpt, texts: &mut Texts) -> Result<Layout, Diagnostic> {
    let (mut reader, mut layout) =
        (Reader { block, texts }, Layout { rows: Vec::new(), columns: Vec::new() });
    for whole in block.text.lines().filter(|line| !line.trim().is_empty()) {
        let line = whole.trim();
        let mark =
            [("first", Mark::First), ("hex", Mark::Hex), ("group", Mark::Group), ("rules", Mark::Rules)]
                .into_iter()
                .find(|(name, _)| *name == line);
        match (layout.columns.last_mut().filter(|_| whole.starts_with([' ', '\t'])), mark) {
            (Some(column), Some((_, mark))) => column.marks.push(mark),
            (Some(column), None) => {
                let expected =
                    "expected `for`, `let`, `where`, `first`, `hex`, `group` or `rules` under a column";
                column.clauses.push(reader.clause(line)?.ok_or_else(|| reader.error(expected, line))?);
            }
            (None, _) => match reader.clause(line)? {
                Some(clause) => layout.rows.push(clause),
                None => layout.columns.push(reader.column(line)?),
            },
        }
    }
    Ok(layout)
}

impl Reader<'_> {
    fn error(&self, message: &str, at: &str) -> Diagnostic {
        Diagnostic::error(message).at(self.block.span_of(at))
    }

    fn clause(&mut self, line: &str) -> Result<Option<Clause>, Diagnostic> {
        Ok(Some(match line.split_once(' ') {
            Some(("for", rest)) => self.ranging(rest).map(|(name, domain)| Clause::For(name, domain))?,
            Some(("let", rest)) => {
                let (name, term) =
                    rest.split_once(" = ").ok_or_else(|| self.error("expected `let NAME = TERM`", line))?;
                Clause::Let(name.trim().to_owned(), self.texts.add(self.block, term))
            }
            Some(("where", term)) => Clause::Where(self.texts.add(self.block, term)),
            _ => return Ok(None),
        }))
    }

    fn column(&mut self, line: &str) -> Result<Column, Diagnostic> {
        let expected = "expected `for`, `let`, `where`, `across` or a column such as `Square: N *Int N`";
        let (title, term) = line.split_once(": ").ok_or_else(|| self.error(expected, line))?;
        let heading = match title.strip_prefix("across ") {
            Some(rest) => self.ranging(rest).map(|(name, domain)| Heading::Across(name, domain))?,
            None => Heading::Title(title.trim().to_owned()),
        };
        Ok(Column { heading, term: self.texts.add(self.block, term), clauses: Vec::new(), marks: Vec::new() })
    }

    /// `NAME in DOMAIN`
    fn ranging(&mut self, text: &str) -> Result<(String, Domain), Diagnostic> {
        let (name, domain) = text
            .split_once(" in ")
            .ok_or_else(|| self.error("expected a variable, `in` and its values", text))?;
        let domain = domain.trim();
        let range = domain
            .split_once("..")
            .and_then(|(low, high)| Some((low.trim().parse().ok()?, high.trim().parse().ok()?)));
        let is_name = domain.starts_with(char::is_uppercase) && domain.chars().all(char::is_alphanumeric);
        let domain = match range {
            Some((low, high)) => Domain::Range(low, high),
            None if is_name => Domain::Sort(domain.to_owned(), self.block.span_of(domain)),
            None => Domain::Terms(domain.split("; ").map(|term| self.texts.add(self.block, term)).collect()),
        };
        Ok((name.trim().to_owned(), domain))
    }
}
