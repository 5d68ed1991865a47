//! What compilers of contracts write: artifacts, ABIs, storage layouts and source maps.
//!
//! Opening a [`Project`] reads only the ABIs. Everything else is read when it is first asked for.

mod artifact;
mod bytecode;
mod contract;
pub mod coverage;
mod foundry;
mod frameworks;
mod json;
mod layout;
mod link;
mod old_layout;
mod project;
mod slots;
mod solc;
mod source;
mod source_map;
mod stack;
mod standard_json;
mod truffle;

pub use artifact::{Immutable, Section};
pub use contract::Contract;
pub use layout::{Encoding, StorageLayout, StorageType, Variable};
pub use link::Library;
pub use project::Project;
pub use slots::{Access, Field, SlotNames};
pub use solc::Solc;
pub use source::{Location, SourceFile};
pub use source_map::{Instruction, Jump, SourceMap, SourceRange};
pub use stack::SourceStack;
