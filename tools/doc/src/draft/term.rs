//! Typesets a parsed term.
//!
//! The parse says what each stretch of the source is, and the source supplies what a parse does not keep: the
//! author's brackets, spaces and line breaks. Between a term's subterms stand only its own words and brackets.

use std::ops::Range;

use itertools::Itertools;
use kite_frontend::definition::{Item, Key, Production, Role, Term, TermKind};

use super::catalogue::Catalogue;
use crate::corpus::Reading;
use crate::model::{Style, TargetId, Text, Token};

/// A term of fewer characters is set on one line, however it is written.
const SHORT: usize = 56;
const DEEPEST_INDENT: usize = 16;

const NOTATION: [(&str, &str); 6] =
    [("~>", "↷"), ("=>", "→"), ("...", "⋯"), (".KList", ".KList"), (".K", ".K"), (".Bag", ".Bag")];

/// The signs of builtins, by their hooks and terminals.
const BUILTIN_SIGNS: [(&str, &str, &str); 7] = [
    ("BOOL.and", "andBool", "∧"),
    ("BOOL.or", "orBool", "∨"),
    ("BOOL.not", "notBool", "¬"),
    ("BOOL.implies", "impliesBool", "⇒"),
    ("MAP.element", "|->", "↦"),
    ("MAP.update", "<-", "←"),
    ("MAP.remove", "<-", "←"),
];

/// The signs of operators that carry a sort's name, as `<=Int` does.
const SIGNS: [(&str, &str); 6] =
    [("<=", "≤"), (">=", "≥"), ("=/=", "≠"), ("==", "="), ("*", "×"), ("-", "−")];

/// What is shown of the rewrites in a term.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
    Both,
}

#[derive(Clone, Copy)]
pub struct Typesetter<'t> {
    pub catalogue: &'t Catalogue<'t>,
    pub reading: &'t Reading,
    /// The text that the spans are in, without comments.
    pub code: &'t str,
}

struct Pen<'t> {
    typesetter: Typesetter<'t>,
    text: Text,
    side: Side,
    is_changing: bool,
    /// The column that is the left margin, if line breaks are kept.
    margin: Option<usize>,
}

/// The words that may stand between the subterms of one term, each with how it is set.
type Words = Vec<(String, Text)>;

impl Typesetter<'_> {
    pub fn text(self, term: &Term, side: Side) -> Text {
        let shown = match (&term.kind, side) {
            (TermKind::Rewrite(left, _), Side::Before) => left,
            (TermKind::Rewrite(_, right), Side::After) => right,
            _ => term,
        };
        let (start, source) = (shown.span.start as usize, self.source(shown.span.range()));
        let is_short = source.split_whitespace().map(|word| word.len() + 1).sum::<usize>() < SHORT;
        let margin = (!is_short && source.contains('\n'))
            .then(|| self.code[..start].rsplit('\n').next().map_or(0, str::len));
        let mut pen = Pen { typesetter: self, text: Vec::new(), side, is_changing: false, margin };
        // Where all of a term changes, there is nothing to point out.
        pen.term(shown);
        pen.text
    }

    fn source(&self, range: Range<usize>) -> &str {
        self.code.get(range).unwrap_or_default()
    }

    fn production(&self, term: &Term) -> Option<&Production> {
        let TermKind::Apply { production, .. } = term.kind else { return None };
        Some(&self.reading.definition.productions[production])
    }

    /// Whether it is in the source, unlike the end of a list or a field that a record pattern leaves out.
    fn is_written(&self, term: &Term) -> bool {
        let source = self.source(term.span.range());
        match (&term.kind, self.production(term)) {
            (TermKind::Variable(variable), _) => source == variable.name,
            (_, Some(Production { role: Role::ListTerminator { .. }, .. })) => {
                source.starts_with(['.', '`']) && !source.contains(char::is_whitespace)
            }
            _ => true,
        }
    }

    /// Whether no operator around it could take a part of it.
    fn is_closed(&self, term: &Term) -> bool {
        match (&term.kind, self.production(term).map(|production| &production.items[..])) {
            (TermKind::Variable(_) | TermKind::Token(_) | TermKind::Cast(..), _) => true,
            (TermKind::Sequence(items), _) => items.is_empty(),
            (_, Some([Item::Terminal(_)] | [Item::Terminal(_), .., Item::Terminal(_)])) => true,
            _ => false,
        }
    }

    fn words(&self, term: &Term) -> Words {
        let (catalogue, reading) = (self.catalogue, self.reading);
        let word = |text: String, style, link| (text.clone(), vec![Token::new(text, style).to(link)]);
        match &term.kind {
            TermKind::Apply { production, .. } => terminals(
                &reading.definition.productions[*production],
                catalogue.production(reading, *production),
            ),
            TermKind::Cell { cell, .. } => {
                let (name, link) = (&reading.definition.cells[*cell].name, catalogue.cell(reading, *cell));
                [format!("<{name}>"), format!("</{name}>")].map(|tag| word(tag, Style::Cell, link)).into()
            }
            TermKind::Cast(..) => {
                let name = &reading.definition.sorts[term.sort].name;
                let written = self.source(term.span.range()).rsplit([':', '>']).next().unwrap_or_default();
                let link = catalogue.sort(written, reading).or(catalogue.sort(name, reading));
                let casts = [":", "::", ":>"].map(|sign| format!("{sign}{written}"));
                casts.map(|cast| word(cast, Style::Subscript, link)).into()
            }
            _ => Vec::new(),
        }
    }
}

fn terminals(production: &Production, target: Option<TargetId>) -> Words {
    let terminals = production.items.iter().filter_map(|item| match item {
        Item::Terminal(text) if !text.is_empty() => Some(text.as_str()),
        _ => None,
    });
    let is_punctuation = |text: &str| ["(", ")", ","].contains(&text);
    let is_all_punctuation = terminals.clone().all(is_punctuation);
    let set = |text: &str| match is_punctuation(text) && !is_all_punctuation {
        true => vec![Token::new(text, Style::Plain)],
        false => signed(production, text).into_iter().map(|token| token.to(target)).collect(),
    };
    let label = format!("`{}`", production.label);
    terminals
        .chain([&*label, &production.label])
        .filter(|text| !text.is_empty())
        .map(|text| (text.to_owned(), set(text)))
        .collect()
}

/// A terminal, with a mathematical sign in its place if it has one.
fn signed(production: &Production, terminal: &str) -> Text {
    let hook = production.attributes.argument(Key::Hook).unwrap_or_default();
    if let Some((.., sign)) =
        BUILTIN_SIGNS.iter().find(|(other, text, _)| (*other, *text) == (hook, terminal))
    {
        return vec![Token::new(*sign, Style::Sign)];
    }
    let (operator, sort) = terminal.split_at(terminal.find(char::is_alphanumeric).unwrap_or(0));
    let is_operator = !operator.is_empty() && operator.chars().all(|letter| "+-*/%^<>=&|~".contains(letter));
    if !is_operator || !sort.contains(char::is_uppercase) || !production.attributes.has(Key::Function) {
        return vec![Token::new(terminal, Style::Terminal)];
    }
    let sign = SIGNS.iter().find(|(text, _)| *text == operator).map_or(operator, |(_, sign)| sign);
    vec![Token::new(sign, Style::Sign), Token::new(sort, Style::Subscript)]
}

impl Pen<'_> {
    fn push(&mut self, token: Token) {
        let token = Token { changes: self.is_changing, ..token };
        match self.text.last_mut() {
            Some(last)
                if [last.style, token.style] == [Style::Plain; 2]
                    && (last.link, last.changes) == (token.link, token.changes) =>
            {
                last.text += &token.text;
            }
            _ => self.text.push(token),
        }
    }

    fn term(&mut self, term: &Term) {
        let typesetter = self.typesetter;
        let sort = || Some(typesetter.reading.definition.sorts[term.sort].name.clone());
        match (&term.kind, self.side) {
            (TermKind::Variable(variable), _) => {
                self.push(Token { hint: sort(), ..Token::new(&variable.name, Style::Variable) });
            }
            (TermKind::Token(text), _) if text.starts_with('$') => {
                self.push(Token::new(text, Style::Variable))
            }
            (TermKind::Token(text), _) => {
                self.push(Token {
                    hint: sort(),
                    link: typesetter.catalogue.token(typesetter.reading, text, term.sort),
                    ..Token::new(typesetter.source(term.span.range()), Style::Literal)
                });
            }
            (TermKind::Rewrite(shown, _), Side::Before) | (TermKind::Rewrite(_, shown), Side::After) => {
                let was_changing = std::mem::replace(&mut self.is_changing, true);
                self.term(shown);
                self.is_changing = was_changing;
            }
            (TermKind::Fun { .. }, side) => {
                self.side = Side::Both;
                self.compound(term);
                self.side = side;
            }
            _ => self.compound(term),
        }
    }

    fn compound(&mut self, term: &Term) {
        let (typesetter, Range { mut start, end }) = (self.typesetter, term.span.range());
        let words = typesetter.words(term);
        // The items of a collection have only space between them, so it is a wide one.
        let hook =
            typesetter.production(term).and_then(|production| production.attributes.argument(Key::Hook));
        let is_collection = matches!(hook, Some("MAP.concat" | "SET.concat" | "LIST.concat"));
        let space = if is_collection { "    " } else { " " };
        let subterms =
            term.subterms().into_iter().enumerate().filter(|(_, subterm)| typesetter.is_written(subterm));
        for (position, subterm) in subterms.sorted_by_key(|(_, subterm)| subterm.span.start) {
            let inner = subterm.span.range();
            if inner.start < start || inner.end > end {
                continue;
            }
            let outer = self.needless_brackets(term, position, subterm, start..end).unwrap_or(inner);
            self.gap(start..outer.start, &words, space);
            self.term(subterm);
            start = outer.end;
        }
        self.gap(start..end, &words, space);
    }

    /// The brackets around a rewrite, if the side that is shown can do without them.
    fn needless_brackets(
        &self,
        parent: &Term,
        position: usize,
        term: &Term,
        within: Range<usize>,
    ) -> Option<Range<usize>> {
        let shown = match (&term.kind, self.side) {
            (TermKind::Rewrite(shown, _), Side::Before) | (TermKind::Rewrite(_, shown), Side::After) => shown,
            _ => return None,
        };
        let typesetter = &self.typesetter;
        let before =
            typesetter.source(within.start..term.span.start as usize).trim_end().strip_suffix('(')?;
        let after = typesetter.source(term.span.end as usize..within.end).trim_start().strip_prefix(')')?;
        let is_parents = typesetter.production(parent).is_some_and(|production| {
            let mut arguments =
                production.items.iter().positions(|item| matches!(item, Item::Argument { .. }));
            let previous = arguments.nth(position).and_then(|at| production.items.get(at.checked_sub(1)?));
            let opens = matches!(previous, Some(Item::Terminal(text)) if text.ends_with('('));
            opens && !before.trim_end().ends_with('(') || before.ends_with('`') || before == production.label
        });
        let can_stand = match parent.kind {
            TermKind::Sequence(_) | TermKind::Cell { .. } => true,
            TermKind::Apply { .. } => !is_parents && typesetter.is_closed(shown),
            _ => false,
        };
        can_stand.then(|| within.start + before.len()..within.end - after.len())
    }

    fn gap(&mut self, range: Range<usize>, words: &Words, space: &str) {
        let typesetter = self.typesetter;
        let mut rest = typesetter.source(range);
        while let Some(first) = rest.chars().next() {
            let own =
                words.iter().filter(|(word, _)| rest.starts_with(word)).max_by_key(|(word, _)| word.len());
            let length = if first.is_whitespace() {
                let written = &rest[..rest.len() - rest.trim_start().len()];
                self.space(written, space);
                written.len()
            } else if let Some((word, tokens)) = own {
                tokens.iter().for_each(|token| self.push(token.clone()));
                word.len()
            } else if let Some((word, sign)) = NOTATION.iter().find(|(word, _)| rest.starts_with(word)) {
                self.push(Token::new(*sign, if word == sign { Style::Terminal } else { Style::Sign }));
                word.len()
            } else if first.is_alphanumeric() || first == '#' {
                let after = rest[first.len_utf8()..].trim_start_matches(char::is_alphanumeric);
                let length = rest.len() - after.len();
                self.push(Token::new(&rest[..length], Style::Notation));
                length
            } else {
                self.push(Token::new(first, Style::Plain));
                first.len_utf8()
            };
            rest = &rest[length..];
        }
    }

    fn space(&mut self, written: &str, space: &str) {
        let indent = self
            .margin
            .zip(written.rsplit_once('\n'))
            .map(|(margin, (_, line))| line.len().saturating_sub(margin));
        let text =
            indent.map_or(space.to_owned(), |indent| format!("\n{}", " ".repeat(indent.min(DEEPEST_INDENT))));
        self.push(Token::new(text, Style::Plain));
    }
}
