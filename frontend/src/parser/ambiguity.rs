//! The message for a text that has more than one parse: each reading, and the declaration that would choose it.

use itertools::Itertools;
use kcore::{Diagnostic, Span};
use serde::{Deserialize, Serialize};

use super::Forest;
use crate::declare::priority_tag;
use crate::definition::{Definition, Item, Key, Production, ProductionId, Role};

const READING_LIMIT: usize = 4;
/// An operand with more characters than this is shown by its ends.
const OPERAND_LIMIT: usize = 60;

/// What the advice needs to know of a production.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    span: Span,
    /// What `syntax priority` calls it, if it starts or ends with an operand.
    tag: Option<String>,
    /// What tells it from a rival that reads the same.
    description: String,
    is_preferred: bool,
    /// Whether it can be given attributes, as a generated one cannot.
    is_written: bool,
}

pub struct Reading {
    /// `None` for K's own notation.
    pub root: Option<Declared>,
    /// The place of each operand, and the productions that can be its root.
    pub operands: Vec<(Span, Vec<Declared>)>,
}

impl Declared {
    pub fn of(definition: &Definition, id: ProductionId) -> Option<Declared> {
        let production = &definition.productions[id];
        let edges = [production.items.first(), production.items.last()];
        let is_open = edges.iter().any(|item| matches!(item, Some(Item::Argument { .. })));
        (production.role != Role::Notation).then(|| Declared {
            span: production.span,
            tag: priority_tag(definition, production).filter(|_| is_open),
            description: describe(definition, production),
            is_preferred: production.attributes.has(Key::Prefer),
            is_written: matches!(production.role, Role::Operator | Role::Token | Role::ListCons { .. }),
        })
    }
}

fn describe(definition: &Definition, production: &Production) -> String {
    let sort = |sort| definition.sorts[sort].name.clone();
    let mut items = production.items.iter().map(|item| match item {
        Item::Terminal(text) => format!("{text:?}"),
        Item::Regex(regex) => format!("r{:?}", regex.written),
        Item::Argument { sort: argument, .. } => sort(*argument),
    });
    let shape = format!("`{} ::= {}`", sort(production.sort), items.join(" "));
    match production.role {
        Role::Field { .. } => format!("{shape}, the function that a named argument declares"),
        _ => shape,
    }
}

impl Reading {
    /// Whether `other` can be the root of the operand that lies at `edge`.
    fn has(&self, other: &Declared, edge: impl Fn(Span) -> bool) -> bool {
        self.operands.iter().any(|(span, roots)| edge(*span) && roots.contains(other))
    }
}

impl Forest<'_> {
    /// The error for the text at `whole`.
    pub fn ambiguity(&self, whole: Span, readings: impl Iterator<Item = Reading>) -> Diagnostic {
        let mut error = Diagnostic::error("ambiguous syntax").label(whole, "this has more than one reading");
        let readings = readings.take(READING_LIMIT).collect_vec();
        let shown = readings.iter().map(|reading| self.bracketed(whole, reading)).collect_vec();
        let look_alike = !shown.iter().all_unique();
        for (number, reading) in readings.iter().enumerate() {
            let mut note = format!("reading {}: {}", number + 1, shown[number]);
            if let Some(root) = reading.root.as_ref().filter(|_| look_alike) {
                note += &format!(", as {}", root.description);
            }
            let rivals = readings.iter().filter(|rival| !std::ptr::eq(*rival, reading)).collect_vec();
            note.extend(
                settlement(whole, reading, &rivals).map(|advice| format!("\n  to choose it, {advice}")),
            );
            error = error.note(note);
        }
        let roots =
            (1..).zip(&readings).filter_map(|(number, reading)| Some((reading.root.as_ref()?.span, number)));
        for (span, numbers) in roots.into_group_map().into_iter().sorted() {
            error = match numbers.len() == readings.len() {
                true => error.label(span, "every reading uses this production"),
                false => {
                    error.label(span, format!("the production of reading {}", numbers.iter().join(" and ")))
                }
            };
        }
        match look_alike {
            true => {
                error.note("in a rule, a sort annotation such as `X:Sort` or `{...}::Sort` can choose one")
            }
            false => error.note("brackets choose one in this place alone"),
        }
    }

    fn bracketed(&self, whole: Span, reading: &Reading) -> String {
        let operands = reading.operands.iter().map(|&(span, _)| span);
        let (mut shown, mut rest) = (String::new(), whole);
        for operand in operands.filter(|operand| operand.start < operand.end && *operand != whole).sorted() {
            shown += &abbreviate(self.text(Span { end: operand.start, ..rest }));
            let text = abbreviate(self.text(operand));
            let is_atom = text.chars().all(|next| next.is_alphanumeric() || "_:".contains(next));
            shown += &if is_atom || is_enclosed(&text) { text } else { format!("({text})") };
            rest.start = operand.end;
        }
        shown + &abbreviate(self.text(rest))
    }
}

/// A declaration that rules out all the rivals of `reading`, and not it.
fn settlement(whole: Span, reading: &Reading, rivals: &[&Reading]) -> Option<String> {
    let root = reading.root.as_ref()?;
    let first = |span: Span| span.start == whole.start && span != whole;
    let last = |span: Span| span.end == whole.end && span != whole;
    if rivals.iter().all(|rival| rival.root.as_ref() == Some(root)) {
        let is_only_here = |edge: &dyn Fn(Span) -> bool| {
            !reading.has(root, edge) && rivals.iter().all(|rival| rival.has(root, edge))
        };
        let grouping = is_only_here(&last).then_some("left").or(is_only_here(&first).then_some("right"))?;
        return Some(format!("mark the production `[{grouping}]`"));
    }
    let tighter = rivals.iter().map(|rival| {
        let other = rival.root.as_ref().filter(|other| other.tag != root.tag)?;
        other.tag.as_deref().filter(|_| rival.has(root, first) || rival.has(root, last))
    });
    match (tighter.collect::<Option<Vec<_>>>(), &root.tag) {
        (Some(tighter), Some(tag)) => {
            Some(format!("declare `syntax priority {} > {tag}`", tighter.iter().unique().join(" ")))
        }
        _ => {
            let gives_way = |rival: &&Reading| {
                rival.root.as_ref().is_none_or(|other| !other.is_preferred && other != root)
            };
            (root.is_written && !root.is_preferred && rivals.iter().all(gives_way))
                .then(|| "mark its production `[prefer]`".into())
        }
    }
}

/// Whether the first character is a parenthesis that the last one closes.
fn is_enclosed(text: &str) -> bool {
    let mut depth = 0;
    let closes = |next: char| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        depth == 0
    };
    text.starts_with('(') && text.find(closes) == Some(text.len() - 1)
}

fn abbreviate(text: &str) -> String {
    let mut flat: Vec<char> =
        text.chars().map(|next| if next.is_whitespace() { ' ' } else { next }).collect();
    flat.dedup_by(|second, first| (*first, *second) == (' ', ' '));
    if flat.len() > OPERAND_LIMIT {
        flat.splice(OPERAND_LIMIT / 2..flat.len() - OPERAND_LIMIT / 2, ['…']);
    }
    flat.into_iter().collect()
}
