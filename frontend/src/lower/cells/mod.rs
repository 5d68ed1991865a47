//! The configuration, and the passes that turn the cells of a rule into whole constructor terms.

mod arrange;
mod bags;
mod dots;
mod initial;
mod parents;
mod tree;

pub use tree::Cells;
