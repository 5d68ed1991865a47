//! act, in which a contract is a constructor and one behaviour for each function.
//!
//! A transition is worked out on the variables that the specification declares, with no storage and no code. That is
//! all that its cases, postconditions and invariants need. The claims about bytecode then lay those variables out in
//! storage, make the call, and compare. What is wrong or not supported is an error, unless only bytecode cannot have it.

mod bytecode;
mod consistency;
mod expressions;
mod layout;
mod lexer;
mod planner;
mod shape;
mod specification;
mod state;
mod syntax;
mod transitions;

lalrpop_util::lalrpop_mod!(grammar, "/act/grammar.rs");

use kcore::{Diagnostic, Span};

pub use self::planner::Scope;
pub use self::specification::Specification;

type Checked<T> = Result<T, Diagnostic>;

fn error<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(message).at(span))
}
