//! What every other part of Kite shares: the [`Theory`] that a definition means, the values that it
//! computes with, its builtins, and how terms are matched and printed.

pub mod builtin;
mod diagnostic;
mod ids;
pub mod json;
mod lazy;
pub mod matching;
pub mod place;
pub mod print;
pub mod replay;
mod source;
mod theory;
pub mod value;

pub use builtin::Hook;
pub use diagnostic::{Diagnostic, Label, Severity};
pub use ids::{Id, Table};
pub use lazy::Lazy;
pub use source::{FileId, SourceFile, Sources, Span};
pub use theory::*;
pub use value::Value;
