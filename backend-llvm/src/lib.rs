//! Compiles a [`Theory`](kcore::Theory) to native code, for an [`Interpreter`] to run.
//!
//! The folders are the pipeline: `plan` builds the decision trees and lays out the state, `translate` turns
//! trees into the `ir` while it inlines and fuses, `emit` writes LLVM, and `compile` drives them all.

mod compile;
mod compiler;
mod emit;
mod ir;
mod plan;
mod rehearsal;
mod shutdown;
mod specialiser;
mod stage;
mod translate;

pub use compiler::Compiler;
pub use kite_runtime::{
    Cause, CellSnapshot, CodeCache, Configurations, Error, Expander, Failure, Interpreter, Machine, Matcher,
    Observation, Obstacle, Snapshot, Specialising, Start, Stop,
};
pub use stage::{Stage, check, emit};
