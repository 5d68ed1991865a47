//! The meaning of a definition: an order-sorted signature, a configuration and rules.
//!
//! A theory is fully lowered. It has no macros, contexts, casts, lambdas, local rewrites, cell
//! ellipses, fresh variables or injections, and no parametric sorts or symbols.

mod claim;
mod configuration;
mod dump;
mod logic;
mod notation;
mod replay;
mod rule;
mod signature;
mod term;

use serde::{Deserialize, Serialize};

pub use claim::*;
pub use configuration::*;
pub use logic::*;
pub use notation::*;
pub use rule::*;
pub use signature::*;
pub use term::*;

use crate::{Lazy, Table};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Theory {
    pub signature: Signature,
    pub configuration: Configuration,
    /// In source order.
    pub rules: Lazy<Table<RuleId, Rule>>,
}

impl Theory {
    /// The sorts of the keys and of the values in a collection of this sort. The elements of a set or a list
    /// count as both.
    pub fn entry_sorts(&self, collection: SortId) -> (SortId, SortId) {
        let (cells, symbols) = (&self.configuration.cells, &self.signature.symbols);
        let Some(cell) = self.configuration.repeated_cell(collection) else {
            return (SortId::KITEM, SortId::KITEM);
        };
        let sort = symbols[cell.symbol].sort;
        match (self.signature.domain(collection), cell.children.first()) {
            (Some(Domain::Map), Some(&key)) => (symbols[cells[key].symbol].arguments[0], sort),
            _ => (sort, sort),
        }
    }
}
