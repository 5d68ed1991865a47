//! Compiles a [`Theory`](kcore::Theory) to native code, and runs it.
//!
//! The folders are the pipeline: `plan` builds the decision trees and lays out the state, `translate` turns
//! trees into the `ir` while it inlines and fuses, `emit` writes LLVM, and `compile` drives them all.

mod compile;
mod emit;
mod error;
mod interpreter;
mod ir;
mod machine;
mod plan;
mod stage;
mod translate;

pub use error::Error;
pub use interpreter::{Interpreter, Start};
pub use kite_runtime::{Cause, CodeCache, Failure, Observation, Stop};
pub use machine::{CellSnapshot, Configurations, Expander, Machine, Matcher, Obstacle, Snapshot};
pub use stage::{Stage, check, emit};
