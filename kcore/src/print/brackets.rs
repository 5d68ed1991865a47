//! Where the grammar needs brackets. The test is local, and is the one that K's printer makes: a term is
//! bracketed if priorities forbid it as its parent's argument, or if the operator next to it in the text
//! could take one of its arguments away.

use std::ptr;

use crate::{Item, Operator, Piece, Signature, SortId, Symbol};

/// The place of a term in its parent.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub parent: &'a Symbol,
    argument: usize,
    /// The nearest ancestors with something written before the term, and after it.
    before: Option<&'a Symbol>,
    after: Option<&'a Symbol>,
}

impl<'a> Place<'a> {
    /// The place of an argument of `parent`, which stands at `outer` unless brackets or nothing surround it.
    pub fn new(parent: &'a Symbol, argument: usize, outer: Option<Place<'a>>) -> Place<'a> {
        let position = position(parent, argument);
        let before = if position == 0 { outer.and_then(|outer| outer.before) } else { Some(parent) };
        let after =
            if is_last(parent, position) { outer.and_then(|outer| outer.after) } else { Some(parent) };
        Place { parent, argument, before, after }
    }

    /// Whether `symbol` here only continues a chain of one associative symbol.
    pub fn continues(&self, symbol: &Symbol) -> bool {
        symbol.notation.associative && ptr::eq(symbol, self.parent)
    }

    pub fn needs_brackets(&self, signature: &Signature, symbol: &Symbol) -> bool {
        let (items, position) = (&self.parent.notation.items, position(self.parent, self.argument));
        let enclosed = position > 0
            && items.get(position - 1) == Some(&Item::Terminal)
            && items.get(position + 1) == Some(&Item::Terminal);
        if enclosed || self.continues(symbol) {
            return false;
        }
        if is_forbidden(signature, self.parent, self.argument, symbol) {
            return true;
        }
        if symbol.notation.items.len() == 1 {
            return false;
        }
        // Otherwise a builtin that follows a collection would seem to apply to its last element.
        if symbol.notation.associative && position == 0 && self.parent.hook().is_some() {
            return true;
        }
        let fits = |argument, neighbour| !is_forbidden(signature, symbol, argument, neighbour);
        let last = symbol.arguments.len().saturating_sub(1);
        (ends_open(symbol) && self.after.is_some_and(|after| starts_open(after) && fits(last, after)))
            || (starts_open(symbol) && self.before.is_some_and(|before| ends_open(before) && fits(0, before)))
    }

    /// The layout of a bracket production that can hold a term of `sort` here.
    pub fn bracket(&self, signature: &'a Signature, sort: SortId) -> Option<&'a [Piece]> {
        let wanted = *self.parent.arguments.get(self.argument)?;
        let mut brackets = signature.brackets.iter();
        let found =
            brackets.find(|b| signature.is_subsort(b.sort, wanted) && signature.is_subsort(sort, b.argument));
        found.map(|bracket| &bracket.layout[..])
    }
}

/// Whether sorts, priorities or associativity keep `child` from being this argument of `parent`.
fn is_forbidden(signature: &Signature, parent: &Symbol, argument: usize, child: &Symbol) -> bool {
    let (precedence, position) = (&parent.notation.precedence, position(parent, argument));
    let operator = child.notation.precedence.operator;
    let among =
        |operators: &[Operator]| operator.is_some_and(|child| operators.binary_search(&child).is_ok());
    parent.arguments.get(argument).is_some_and(|&wanted| !signature.is_subsort(child.sort, wanted))
        || among(&precedence.looser)
        || (position == 0 && among(&precedence.not_first))
        || (is_last(parent, position) && among(&precedence.not_last))
}

/// Where an argument is among the items of its symbol.
fn position(symbol: &Symbol, argument: usize) -> usize {
    let items = &symbol.notation.items;
    (0..items.len()).filter(|&at| items[at] != Item::Terminal).nth(argument).unwrap_or(items.len())
}

fn is_last(symbol: &Symbol, position: usize) -> bool {
    position + 1 == symbol.notation.items.len()
}

fn starts_open(symbol: &Symbol) -> bool {
    symbol.notation.items.first().is_some_and(|&item| item != Item::Terminal)
}

fn ends_open(symbol: &Symbol) -> bool {
    symbol.notation.items.last().is_some_and(|&item| item != Item::Terminal)
}
