//! K source to Theory, and program text to terms.

pub mod definition;
mod load;
pub mod notation;
mod program;

pub use load::{Backend, Input, Options, Parsed, parse_definition, parse_pattern};
pub use program::{Program, ProgramNode, ProgramParser};
