//! The symbolic backend: terms with variables, their algebra, and proofs by rewriting them.

pub mod algebra;
pub mod condition;
pub mod lemma_check;
pub mod lint;
pub mod proof;
pub mod rewrite;
mod smt;
pub mod term;
