//! What `kite run` shares with the executables that `kite compile` writes. It links neither LLVM nor Z3.
//!
//! A [`Language`] reads [`Source`]s and prints values, and what goes wrong is a [`Report`]. An [`Executable`] is
//! a language with its native code, as it is attached to a copy of `kite-runner`.

pub mod cells;
mod executable;
mod language;
mod report;
mod source;

pub use executable::{Executable, STAMP};
pub use language::{Language, flush};
pub use report::Report;
pub use source::Source;
