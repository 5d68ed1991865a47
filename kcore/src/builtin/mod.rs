//! The builtin functions that `hook` attributes name. To add one, write a function in the file of its
//! sort and give it a row in `table.rs`.
//!
//! A function either succeeds or leaves its arguments as they were, so that an error can show them.

#[macro_use]
mod call;

mod boolean;
mod bytes;
mod crypto;
mod encoding;
mod float;
mod int;
mod io;
mod json;
mod list;
mod map;
mod mint;
mod random;
mod range_map;
mod set;
mod string;
mod substitution;
mod table;
mod term;
#[cfg(test)]
mod tests;
mod undefined;
mod world;

use call::Call;
pub use call::{Context, Function, Passing, Standalone};
pub use table::Hook;
pub use undefined::{BYTES_LIMIT, LIST_LIMIT, Undefined};
use undefined::{Outcome, require};
pub use world::{Supplies, World};
