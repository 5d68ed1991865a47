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

use crate::Table;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Theory {
    pub signature: Signature,
    pub configuration: Configuration,
    /// In source order.
    pub rules: Table<RuleId, Rule>,
}
