//! K source to Theory, and program text to terms.

mod check;
mod compile;
mod declare;
pub mod definition;
mod escapes;
mod files;
#[cfg(test)]
mod fixture;
mod grammar;
pub mod index;
mod lint;
mod load;
mod lower;
mod outer;
mod parser;
mod program;
mod recovery;
mod sentence;
pub mod spelling;
pub mod written;

pub use compile::{Compilation, Compiled, Io, compile, compile_open, compile_spec, compile_terms};
pub use files::{EVM, STANDARD, built_in_with, canonical, outline_faults, read_text};
pub use load::{Backend, Input, Options, Parsed, RuleParser, parse_definition};
pub use lower::{Expansion, MODE, PROGRAM, Programs, StreamFaults, TEXT, TermFunction};
pub use recovery::Tolerance;
