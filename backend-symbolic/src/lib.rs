//! The symbolic backend: terms with variables, their algebra, and proofs by rewriting them.

pub mod algebra;
pub mod condition;
mod smt;
pub mod term;
