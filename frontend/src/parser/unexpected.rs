//! The message for a token that no parse can take.

use itertools::Itertools;
use kcore::Diagnostic;

use super::chart;
use super::scanner::{Input, Scanner, Terminal, TokenKind};
use super::tables::{SlotId, Start, Symbol, Tables};

const SUGGESTION_LIMIT: usize = 8;
const QUOTE_LIMIT: usize = 40;

pub fn describe(
    scanner: &Scanner,
    tables: &Tables,
    start: Start,
    input: &Input,
    position: usize,
) -> Diagnostic {
    let quote = |position: usize| quote(input.text(input.span(position..position + 1)));
    let found = match input.tokens[position].kind {
        TokenKind::END => "end of input".to_owned(),
        TokenKind::UNKNOWN => format!("character {}", quote(position)),
        _ => quote(position),
    };
    let after =
        position.checked_sub(1).map_or(String::new(), |previous| format!(" after {}", quote(previous)));
    let slots = chart::continuations(tables, start, &input.tokens[..position]);
    let error = Diagnostic::error(format!("unexpected {found}{after}"));
    error.label(input.span(position..position + 1), expectation(scanner, tables, slots))
}

/// The start of `text`, fit to go in a message.
pub fn quote(text: &str) -> String {
    let escape = |next: char| if next.is_control() { next.escape_debug().to_string() } else { next.into() };
    format!("`{}`", text.chars().take(QUOTE_LIMIT).map(escape).join(""))
}

/// Names what `slots` wait for: what would finish a construct before the operators that would extend one.
fn expectation(scanner: &Scanner, tables: &Tables, mut slots: Vec<SlotId>) -> String {
    let rule = |slot: SlotId| &tables.rules[tables.slots[slot].rule];
    let extends = |slot: SlotId| {
        slot == rule(slot).first.next() && matches!(tables.slots[rule(slot).first].next, Symbol::Want(_))
    };
    slots.retain(|&slot| !(rule(slot).obscure && extends(slot)));
    let is_end = |slot: SlotId| matches!(tables.slots[slot].next, Symbol::Token(TokenKind::END));
    slots.sort_by_key(|&slot| (extends(slot) && !is_end(slot), std::cmp::Reverse(slot)));
    let name = |slot: SlotId| match tables.slots[slot].next {
        Symbol::Want(want) => Some(tables.wants[want].name.clone()),
        Symbol::Token(kind) => Some(match &scanner.terminals[kind] {
            Terminal::Literal(text) => format!("`{text}`"),
            Terminal::Pattern { name, .. } => name.clone(),
            Terminal::Reserved => "the end".to_owned(),
        }),
        Symbol::End => None,
    };
    let mut names: Vec<String> = slots.into_iter().filter_map(name).unique().collect();
    if names.len() > SUGGESTION_LIMIT {
        let others = names.split_off(SUGGESTION_LIMIT - 1).len();
        names.push(format!("one of {others} others"));
    }
    match names.as_slice() {
        [] => "nothing in the grammar can stand here".to_owned(),
        [only] => format!("expected {only}"),
        [first @ .., last] => format!("expected {} or {last}", first.join(", ")),
    }
}
