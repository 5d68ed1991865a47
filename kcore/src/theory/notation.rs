//! How a symbol is written in the user's syntax, and what decides the brackets around it.

use serde::{Deserialize, Serialize};

use super::SortId;
use crate::id;

id!(
    /// A label that priority and associativity declarations relate. The instances of a parametric
    /// production share one.
    pub Operator
);

/// One element of a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    Terminal,
    Argument,
    /// An item that K keeps as a sequence of one, and so prints with `~> .K`, as in a freezer.
    Frozen,
}

/// One instruction of a `format`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Piece {
    Text(String),
    Argument(usize),
    Newline,
    Indent,
    Dedent,
}

/// The operators that the grammar does not allow directly below one. Each list is sorted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Precedence {
    pub operator: Option<Operator>,
    /// Those of a lower priority.
    pub looser: Vec<Operator>,
    /// Those that cannot be the first item: the right-associative and the non-associative.
    pub not_first: Vec<Operator>,
    /// Those that cannot be the last item: the left-associative and the non-associative.
    pub not_last: Vec<Operator>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notation {
    pub items: Vec<Item>,
    pub layout: Vec<Piece>,
    pub precedence: Precedence,
    /// Marked `assoc`: it nests in itself with no brackets and no further indentation.
    pub associative: bool,
}

/// A production that only groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bracket {
    pub sort: SortId,
    pub argument: SortId,
    pub layout: Vec<Piece>,
}

impl Notation {
    /// `name ( a , b )`, or just `name` if there are no arguments.
    pub fn prefix(name: &str, arity: usize) -> Notation {
        match arity {
            0 => Notation { items: vec![Item::Terminal], layout: vec![text(name)], ..Notation::default() },
            _ => Notation::call(name, arity, Item::Argument),
        }
    }

    /// `name ( a ~> .K , b ~> .K )`, for arguments that are items.
    pub fn freezer(name: &str, arity: usize) -> Notation {
        Notation::call(name, arity, Item::Frozen)
    }

    /// `a operator b`, for an associative operator.
    pub fn infix(operator: &str) -> Notation {
        Notation {
            items: vec![Item::Argument, Item::Terminal, Item::Argument],
            layout: vec![Piece::Argument(0), text(&format!(" {operator} ")), Piece::Argument(1)],
            associative: true,
            ..Notation::default()
        }
    }

    /// `<name>` and `</name>` around the arguments, each on an indented line.
    pub fn cell(name: &str, arity: usize) -> Notation {
        let mut items = vec![Item::Argument; arity + 2];
        (items[0], items[arity + 1]) = (Item::Terminal, Item::Terminal);
        Notation { items, layout: Piece::cell(name, 0..arity), ..Notation::default() }
    }

    fn call(name: &str, arity: usize, argument: Item) -> Notation {
        let (mut items, mut layout) = (vec![Item::Terminal], vec![text(&format!("{name} ( "))]);
        for index in 0..arity {
            items.extend([argument, Item::Terminal]);
            layout.extend([Piece::Argument(index), text(if index + 1 < arity { " , " } else { " " })]);
        }
        layout.push(text(")"));
        Notation { items, layout, ..Notation::default() }
    }
}

impl Piece {
    /// The layout of a cell that shows the given arguments.
    pub fn cell(name: &str, shown: impl IntoIterator<Item = usize>) -> Vec<Piece> {
        let mut layout = vec![text(&format!("<{name}>")), Piece::Indent];
        layout.extend(shown.into_iter().flat_map(|index| [Piece::Newline, Piece::Argument(index)]));
        layout.extend([Piece::Dedent, Piece::Newline, text(&format!("</{name}>"))]);
        layout
    }
}

fn text(text: &str) -> Piece {
    Piece::Text(text.to_owned())
}
