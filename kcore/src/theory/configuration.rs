//! The tree of cells, and how the first state is made.

use serde::{Deserialize, Serialize};

use super::{SortId, SymbolId};
use crate::{Table, id};

id!(pub CellId);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Configuration {
    pub cells: Table<CellId, Cell>,
    /// The root, `<generatedTop>`. Both sides of every step rule have its sort.
    pub top: CellId,
    /// The leaf that holds the counter behind fresh values. It is never printed.
    pub counter: CellId,
    /// The leaf that holds the computation, which is usually `<k>`.
    pub main: Option<CellId>,
    /// The leaf whose integer is the exit status of a run.
    pub exit: Option<CellId>,
    /// The function that makes the first state. It takes one argument for each of `variables`.
    pub initializer: SymbolId,
    pub variables: Vec<ConfigurationVariable>,
}

/// A `$NAME` in the declaration of a cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfigurationVariable {
    /// Without the `$`.
    pub name: String,
    pub sort: SortId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    pub name: String,
    /// The cell's constructor. A leaf's takes its content; any other's takes one argument for each child.
    pub symbol: SymbolId,
    /// Empty for a leaf.
    pub children: Vec<CellId>,
    pub multiplicity: Multiplicity,
}

/// How a cell stands in its parent's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Multiplicity {
    /// The argument is the cell.
    One,
    /// The argument is the cell, or the constant `absent`.
    Optional { absent: SymbolId },
    /// The argument is a map, set or list of the sort `collection`, whose elements are the cells. A map's
    /// key is the *content* of the cell's first child.
    Many { collection: SortId },
}

impl Configuration {
    /// The cell that holds `child`, and which of its arguments does.
    pub fn parent(&self, child: CellId) -> Option<(CellId, usize)> {
        let mut cells = self.cells.iter();
        cells.find_map(|(id, cell)| Some((id, cell.children.iter().position(|&other| other == child)?)))
    }

    /// The repeated cell whose instances a collection of this sort holds.
    pub fn repeated_cell(&self, collection: SortId) -> Option<&Cell> {
        self.cells.values().find(|cell| cell.multiplicity == Multiplicity::Many { collection })
    }
}
