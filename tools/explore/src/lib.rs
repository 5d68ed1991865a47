//! Explores the states that a program can reach, under all nondeterminism. It knows no language.
//!
//! A [`System`] gives the successors of states, from [`Compiled`] code on all cores or from the [`Symbolic`]
//! backend. [`search`] lists the states that match a pattern, and [`ltl`] checks temporal formulas. Both go
//! breadth first, in an order that does not depend on the number of threads, so a trace is a shortest one.

mod cells;
mod compiled;
mod graph;
pub mod ltl;
mod pool;
mod search;
mod space;
mod symbolic;
mod system;
mod trace;

pub use compiled::Compiled;
pub use graph::{Graph, MOST_DRAWN};
pub use search::{Findings, Scope, Wanted, search};
pub use space::{Counts, Ending, Limits, Watcher};
pub use symbolic::Symbolic;
pub use system::System;
pub use trace::{Change, Step};
