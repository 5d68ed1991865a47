//! Productions, and the declarations that say how they nest.

use kcore::{Span, id};
use serde::{Deserialize, Serialize};

use super::{Attributes, CellId, ModuleId, SortId};

id!(pub ProductionId);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Production {
    pub role: Role,
    /// K's label: the `symbol`, or else one such as `_+__IMP_AExp_AExp_AExp`. Empty for a subsort or token.
    pub label: String,
    /// How many sort parameters it has, as in `syntax {Sort} ...`.
    pub parameters: usize,
    pub sort: SortId,
    pub items: Vec<Item>,
    pub attributes: Attributes,
    pub module: ModuleId,
    /// For a generated production, what it was generated from.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Item {
    /// It may be empty, as the separator of a list often is.
    Terminal(String),
    Regex(Regex),
    Argument {
        sort: SortId,
        name: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Regex {
    /// In K's dialect.
    pub written: String,
    /// In the dialect of `regex-automata`, with names expanded. It identifies the token.
    pub pattern: String,
}

/// What a production is for. From `Predicate` on they are generated, and come without rules: their
/// meaning is for lowering to give. They do have the `function`, `total` and `hook` attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// An ordinary constructor, function or macro.
    Operator,
    /// No term applies it.
    Subsort,
    /// No term applies it.
    Bracket,
    /// What it matches is a [`TermKind::Token`](super::TermKind::Token) of its sort.
    Token,
    /// Part of K's own notation, such as `=>`. No term applies it: each has a `TermKind` of its own.
    Notation,
    /// `Element "separator" List`, from `List{...}` or `NeList{...}`.
    ListCons { terminator: ProductionId, non_empty: bool },
    /// `".List"`
    ListTerminator { cons: ProductionId },
    /// `isSort(K)`
    Predicate(SortId),
    /// `project:Sort(K)`
    Projection(SortId),
    /// `name(Sort)`, which gives the named argument at this position.
    Field { record: ProductionId, position: usize },
    /// `<cell> ... </cell>`. Terms use [`TermKind::Cell`](super::TermKind::Cell), even for a label application.
    Cell(CellId),
    /// `initXCell`, or `initXCell(Map)` if the cell needs configuration variables. The map's keys are
    /// `KConfigVar` tokens, with their `$`. A repeated cell's initializer has the collection's sort.
    CellInitializer(CellId),
    /// `<cell>-fragment ... </cell>-fragment`
    CellFragment(CellId),
    /// `noXCell`, which stands in a fragment for a child that it lacks.
    CellNotInFragment(CellId),
    /// `.XCell`, for a cell of multiplicity `?`.
    CellAbsent(CellId),
    /// `.XCellMap`
    CellsUnit(CellId),
    /// `XCellMapItem(KeyCell, XCell)`, `XCellSetItem(XCell)` and so on.
    CellsElement(CellId),
    /// `XCellMap XCellMap`
    CellsConcatenation(CellId),
    /// `KeyCell in_keys(XCellMap)`
    CellsHaveKey(CellId),
    /// `XCellMapKey(XCell)`
    CellKey(CellId),
    /// `getExitCode(GeneratedTopCell)`
    ExitCode(CellId),
}

impl Production {
    /// The sorts of its arguments.
    pub fn arguments(&self) -> impl Iterator<Item = SortId> {
        self.items.iter().filter_map(|item| match item {
            Item::Argument { sort, .. } => Some(*sort),
            _ => None,
        })
    }

    /// The text of each terminal that has any.
    pub(crate) fn terminals(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.items.iter().filter_map(|item| match item {
            Item::Terminal(text) if !text.is_empty() => Some(text.as_str()),
            _ => None,
        })
    }

    /// The terminal by which it is best recognised.
    pub(crate) fn keyword(&self) -> Option<&str> {
        self.terminals().rev().max_by_key(|text| text.len())
    }

    /// Whether it has the shape `name(A, B, ...)`.
    pub fn is_prefix(&self) -> bool {
        let is = |item: &Item, text: &str| matches!(item, Item::Terminal(terminal) if terminal == text);
        let Some(open) = self.items.iter().position(|item| is(item, "(")) else { return false };
        let [inside @ .., close] = &self.items[open + 1..] else { return false };
        let alternates = |(position, item): (usize, &Item)| match position % 2 {
            0 => matches!(item, Item::Argument { .. }),
            _ => is(item, ",") && position + 1 < inside.len(),
        };
        self.items[..open].iter().all(|item| matches!(item, Item::Terminal(_)))
            && is(close, ")")
            && inside.iter().enumerate().all(alternates)
    }
}

/// `syntax lexical Name = r"..."`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lexical {
    pub name: String,
    pub regex: String,
    pub span: Span,
}

/// `syntax priority a b > c`, or the blocks of one `syntax` sentence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Priority {
    /// The tightest first.
    pub levels: Vec<Vec<ProductionId>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    Left,
    Right,
    NonAssociative,
}

/// `syntax left a b`, a `left:` block or a `left` attribute, and the like.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Associativity {
    pub grouping: Grouping,
    pub productions: Vec<ProductionId>,
}
