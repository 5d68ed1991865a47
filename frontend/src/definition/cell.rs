//! The cells that `configuration` sentences declare.

use kcore::{Span, id};
use serde::{Deserialize, Serialize};

use super::{Attributes, ModuleId, ProductionId, SortId, Term};

id!(pub CellId);

impl CellId {
    /// `<generatedCounter>`, a leaf that starts at `0`.
    pub const COUNTER: CellId = CellId(0);
}

/// One `configuration` sentence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Configuration {
    /// Its outermost cells.
    pub cells: Vec<CellId>,
    pub ensures: Option<Term>,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    pub name: String,
    /// `XCell`
    pub sort: SortId,
    /// It takes a leaf's content, or one argument for each child: the child's collection if it repeats.
    pub production: ProductionId,
    pub initializer: ProductionId,
    pub content: Content,
    pub multiplicity: Multiplicity,
    /// Whether the first state has one of it. Always so for [`Multiplicity::One`].
    pub initially_present: bool,
    /// `None` for the top cell, and for the outermost cell of a configuration that is not part of that.
    pub parent: Option<CellId>,
    /// What is written in its tag, such as `stream` and `exit`. `<k>` has `maincell`.
    pub attributes: Attributes,
    pub module: ModuleId,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    Leaf {
        sort: SortId,
        initial: Term,
    },
    /// Cells written `<name/>` are among the children.
    Parent {
        children: Vec<CellId>,
        /// The constructor of `XCellFragment`, with one argument for each child.
        fragment: ProductionId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Multiplicity {
    One,
    Optional { absent: ProductionId },
    Many(Collection),
}

/// The collection that holds a repeated cell, whose sort is a subsort of the collection's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collection {
    pub kind: CollectionKind,
    pub sort: SortId,
    pub unit: ProductionId,
    pub element: ProductionId,
    pub concatenation: ProductionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CollectionKind {
    Map,
    Set,
    List,
    Bag,
}

impl Cell {
    pub fn children(&self) -> &[CellId] {
        match &self.content {
            Content::Leaf { .. } => &[],
            Content::Parent { children, .. } => children,
        }
    }

    /// The sort of what stands between its tags in a rule.
    pub fn content_sort(&self) -> SortId {
        match self.content {
            Content::Leaf { sort, .. } => sort,
            Content::Parent { .. } => SortId::BAG,
        }
    }

    /// The sort of the argument that holds this cell in its parent.
    pub fn sort_in_parent(&self) -> SortId {
        match self.multiplicity {
            Multiplicity::Many(collection) => collection.sort,
            _ => self.sort,
        }
    }
}
