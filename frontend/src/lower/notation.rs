//! From productions to the [`Notation`] that prints their terms: `format`, priorities and brackets.

use kcore::{Bracket, Notation, Operator, Piece, Precedence};

use crate::definition::{Definition, Edge, Item, Key, Production, ProductionId, Role, Scope, SortId};
use crate::escapes::split_format;

/// How the terms of a production print, given the priorities in `scope`.
pub fn notation(definition: &Definition, scope: &Scope, id: ProductionId) -> Notation {
    let production = &definition.productions[id];
    let item = |item: &Item| match item {
        Item::Argument { .. } => kcore::Item::Argument,
        Item::Terminal(_) | Item::Regex(_) => kcore::Item::Terminal,
    };
    let precedence = Precedence {
        operator: Some(Operator(id.0)),
        looser: operators(scope.priorities.below(id)),
        not_first: operators(scope.ungrouped(id, Edge::Left).iter().copied()),
        not_last: operators(scope.ungrouped(id, Edge::Right).iter().copied()),
    };
    Notation {
        items: production.items.iter().map(item).collect(),
        layout: layout(definition, production),
        precedence,
        associative: production.attributes.has(Key::Assoc)
            || matches!(production.role, Role::CellsConcatenation(_)),
    }
}

/// The bracket productions in `scope`, for those sorts that `sort_id` finds in the theory.
pub fn brackets(
    definition: &Definition,
    scope: &Scope,
    sort_id: impl Fn(SortId) -> Option<kcore::SortId>,
) -> Vec<Bracket> {
    (scope.productions.iter().map(|&id| &definition.productions[id]))
        .filter(|production| production.role == Role::Bracket && production.parameters == 0)
        .filter_map(|production| {
            let (sort, argument) = (sort_id(production.sort)?, sort_id(production.arguments().next()?)?);
            Some(Bracket { sort, argument, layout: layout(definition, production) })
        })
        .collect()
}

fn operators(productions: impl Iterator<Item = ProductionId>) -> Vec<Operator> {
    let mut operators: Vec<_> = productions.map(|id| Operator(id.0)).collect();
    operators.sort_unstable();
    operators.dedup();
    operators
}

fn layout(definition: &Definition, production: &Production) -> Vec<Piece> {
    let arity = production.arguments().count();
    let pieces = match (production.attributes.argument(Key::Format), production.role) {
        (Some(format), _) => formatted(production, format),
        (None, Role::Cell(cell)) => Piece::cell(&definition.cells[cell].name, 0..arity),
        (None, Role::CellsElement(_)) => vec![Piece::Argument(arity.saturating_sub(1))],
        (None, _) => spaced(production),
    };
    let mut layout: Vec<Piece> = Vec::new();
    for piece in pieces {
        match (layout.last_mut(), piece) {
            (Some(Piece::Text(text)), Piece::Text(more)) => *text += &more,
            (_, piece) => layout.push(piece),
        }
    }
    layout
}

/// The items with a space between each two. A call whose arguments all have names prints as a record.
fn spaced(production: &Production) -> Vec<Piece> {
    let is_record = production.is_prefix()
        && production.arguments().next().is_some()
        && !production.items.iter().any(|item| matches!(item, Item::Argument { name: None, .. }));
    let mut pieces = Vec::new();
    for (position, item) in production.items.iter().enumerate() {
        if position > 0 {
            pieces.push(Piece::Text(" ".into()));
        }
        match item {
            Item::Terminal(text) if is_record && text == "(" => pieces.push(Piece::Text("(...".into())),
            Item::Argument { name: Some(name), .. } if is_record => {
                pieces.push(Piece::Text(format!("{name}: ")));
                pieces.extend(piece(production, position));
            }
            _ => pieces.extend(piece(production, position)),
        }
    }
    pieces
}

/// Follows a `format`: `%1` is the first item, `%n` a new line, `%i` and `%d` indent and dedent, `%c` and
/// `%r` would set and reset a colour, and any other character after `%` stands for itself.
fn formatted(production: &Production, format: &str) -> Vec<Piece> {
    let (mut pieces, mut rest) = (Vec::new(), format);
    while let Some((text, code, after)) = split_format(rest) {
        rest = after;
        pieces.extend((!text.is_empty()).then(|| Piece::Text(text.into())));
        pieces.extend(match (code, code.parse::<usize>()) {
            (_, Ok(number)) => number.checked_sub(1).and_then(|position| piece(production, position)),
            ("n", _) => Some(Piece::Newline),
            ("i", _) => Some(Piece::Indent),
            ("d", _) => Some(Piece::Dedent),
            ("c" | "r", _) => None,
            _ => Some(Piece::Text(code.into())),
        });
    }
    pieces.extend((!rest.is_empty()).then(|| Piece::Text(rest.into())));
    pieces
}

/// What prints the item at `position`. A regular expression has no spelling.
fn piece(production: &Production, position: usize) -> Option<Piece> {
    match production.items.get(position)? {
        Item::Terminal(text) => Some(Piece::Text(text.clone())),
        Item::Regex(_) => None,
        Item::Argument { .. } => {
            let before = production.items[..position].iter();
            Some(Piece::Argument(before.filter(|item| matches!(item, Item::Argument { .. })).count()))
        }
    }
}
