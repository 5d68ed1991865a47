//! The message for a token that no parse can take: what could have come in its place.

use std::cmp::Reverse;

use itertools::Itertools;
use kcore::{Diagnostic, Id, Span};

use super::chart::{self, Item};
use super::scanner::{Input, Scanner, Terminal, Token, TokenKind};
use super::tables::{RuleId, SlotId, Start, Symbol, Tables, WantId};
use crate::spelling::alternatives;

const SUGGESTION_LIMIT: usize = 8;
/// More operators than this are summed up.
const OPERATOR_LIMIT: usize = 3;
const QUOTE_LIMIT: usize = 40;

/// The ways in which a text can go on.
struct Continuations<'p> {
    scanner: &'p Scanner,
    tables: &'p Tables,
    /// The constructs that have begun, the innermost first.
    unfinished: Vec<Item>,
    /// The operators that would take what has been read as their first operand.
    operators: Vec<Item>,
}

pub fn describe(
    scanner: &Scanner,
    tables: &Tables,
    start: Start,
    input: &Input,
    position: usize,
) -> Diagnostic {
    let span = |position: usize| match input.tokens[position].kind {
        TokenKind::UNKNOWN => input.word_at(position),
        _ => input.span(position..position + 1),
    };
    let text = |position: usize| input.text(span(position));
    let found = match input.tokens[position].kind {
        TokenKind::END => "end of input".to_owned(),
        TokenKind::UNKNOWN if text(position).chars().count() == 1 => {
            format!("character {}", quote(text(position)))
        }
        _ => quote(text(position)),
    };
    let after = position.checked_sub(1).map_or(String::new(), |last| format!(" after {}", quote(text(last))));
    let next = Continuations::new(scanner, tables, start, &input.tokens[..position]);
    let mut error = Diagnostic::error(format!("unexpected {found}{after}"));
    error = error.label(span(position), next.expectation());
    let ends_something = matches!(text(position), "" | "...") || is_closer(text(position));
    if let Some(origin) = next.unclosed().filter(|_| ends_something) {
        let state = if text(origin).starts_with(char::is_alphabetic) { "finished" } else { "closed" };
        error = error.label(span(origin), format!("this is not {state}"));
    }
    error.notes.extend(next.beginnings());
    error
}

/// The terminals with which a construct that has begun in `text` can go on.
pub fn awaited<'p>(
    scanner: &'p Scanner,
    tables: &'p Tables,
    start: Start,
    text: &str,
    span: Span,
) -> Vec<&'p str> {
    let tokens = scanner.scan(text, span).tokens;
    let next = Continuations::new(scanner, tables, start, &tokens[..tokens.len() - 1]);
    let terminals = |items: &[Item]| items.iter().filter_map(|item| next.terminal(item.slot)).collect_vec();
    let separators = terminals(&next.operators).into_iter().filter(|text| matches!(*text, "," | ";"));
    terminals(&next.unfinished).into_iter().chain(separators).unique().collect()
}

/// The start of `text`, fit to go in a message.
pub fn quote(text: &str) -> String {
    let escape = |next: char| if next.is_control() { next.escape_debug().to_string() } else { next.into() };
    format!("`{}`", text.chars().take(QUOTE_LIMIT).map(escape).join(""))
}

fn is_closer(terminal: &str) -> bool {
    matches!(terminal, ")" | "]" | "}") || terminal.starts_with("</")
}

impl<'p> Continuations<'p> {
    fn new(scanner: &'p Scanner, tables: &'p Tables, start: Start, tokens: &[Token]) -> Self {
        let rule = |item: &Item| &tables.rules[tables.slots[item.slot].rule];
        let extends = |item: &Item| {
            item.slot == rule(item).first.next()
                && matches!(tables.slots[rule(item).first].next, Symbol::Want(_))
                && !matches!(tables.slots[item.slot].next, Symbol::Token(TokenKind::END))
        };
        let mut items = chart::continuations(tables, start, tokens);
        items.sort_by_key(|item| (Reverse(item.origin), item.slot));
        let (mut operators, unfinished): (Vec<_>, Vec<_>) = items.into_iter().partition(extends);
        operators.retain(|item| !rule(item).obscure);
        let mut all = Continuations { scanner, tables, unfinished, operators };
        // A brace may also open a cast or an equality of matching logic, which is seldom what is meant.
        let is_far_fetched = |item: &&Item| {
            rule(item).obscure && all.terminal(item.slot).is_some_and(|text| text.starts_with([':', '#']))
        };
        let likely = all.unfinished.iter().filter(|item| !is_far_fetched(item)).copied().collect_vec();
        if !likely.is_empty() {
            all.unfinished = likely;
        }
        all
    }

    fn terminal(&self, slot: SlotId) -> Option<&'p str> {
        let Symbol::Token(kind) = self.tables.slots[slot].next else { return None };
        let Terminal::Literal(text) = &self.scanner.terminals[kind] else { return None };
        Some(text)
    }

    fn name(&self, slot: SlotId) -> Option<String> {
        match self.tables.slots[slot].next {
            Symbol::Want(want) => Some(self.tables.wants[want].name.clone()),
            Symbol::Token(kind) => Some(match &self.scanner.terminals[kind] {
                Terminal::Literal(text) => format!("`{text}`"),
                Terminal::Pattern { name, .. } => name.clone(),
                Terminal::Reserved => "the end".to_owned(),
            }),
            Symbol::End => None,
        }
    }

    /// What would finish a construct, before the operators that would extend one.
    fn expectation(&self) -> String {
        let names =
            |items: &[Item]| items.iter().filter_map(|item| self.name(item.slot)).unique().collect_vec();
        let (mut expected, mut operators) = (names(&self.unfinished), names(&self.operators));
        operators.retain(|name| !expected.contains(name));
        if operators.len() > OPERATOR_LIMIT {
            let terminals = operators.iter().rev().filter(|name| name.starts_with('`'));
            let shortest = terminals.min_by_key(|name| (name.contains(['[', '(', ',']), name.len()));
            operators = vec![shortest.map_or("a term".into(), |name| format!("an operator such as {name}"))];
        }
        expected.extend(operators);
        match expected.is_empty() {
            true => "nothing in the grammar can stand here".to_owned(),
            false => format!("expected {}", alternatives(expected, SUGGESTION_LIMIT)),
        }
    }

    /// The first token of the innermost construct that waits for its closing bracket.
    fn unclosed(&self) -> Option<usize> {
        let item = self.unfinished.iter().find(|item| self.terminal(item.slot).is_some_and(is_closer))?;
        let first = self.tables.rules[self.tables.slots[item.slot].rule].first;
        self.terminal(first).map(|_| item.origin as usize)
    }

    /// The terminals that an awaited sort can start with.
    fn beginnings(&self) -> Option<String> {
        let mut wants = self.unfinished.iter().filter_map(|item| match self.tables.slots[item.slot].next {
            Symbol::Want(want) => Some(want),
            _ => None,
        });
        // Only a sort's own name starts with a capital: "a term" can start with almost anything.
        let is_sort = |&want: &WantId| self.tables.wants[want].name.starts_with(char::is_uppercase);
        let want = wants.find(is_sort)?;
        let rules =
            self.tables.prediction(want).rules.ones().map(|rule| &self.tables.rules[RuleId::new(rule)]);
        let firsts = rules.filter(|rule| !rule.obscure).map(|rule| rule.first);
        let tokens = firsts.filter(|&slot| matches!(self.tables.slots[slot].next, Symbol::Token(_)));
        let names = tokens
            .sorted_by_key(|&slot| self.terminal(slot).map(str::len))
            .filter_map(|slot| self.name(slot));
        let (names, sort) = (names.unique().collect_vec(), &self.tables.wants[want].name);
        (!names.is_empty() && !names.contains(sort))
            .then(|| format!("{sort} can start with {}", alternatives(names, SUGGESTION_LIMIT + 2)))
    }
}
