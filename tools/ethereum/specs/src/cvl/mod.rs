//! CVL, the Certora Verification Language.
//!
//! One pass checks types and writes the shared form, with every function inlined and once for each method that a rule
//! is about. What is wrong is an error. What is right but not supported leaves the properties that reach it unknown.

mod calls;
mod configuration;
mod dispatch;
mod expressions;
mod ghosts;
mod hooks;
mod internal;
mod invariants;
mod lexer;
mod links;
mod lowering;
mod messages;
mod methods;
mod opcodes;
mod operators;
mod properties;
mod results;
mod routing;
mod scenarios;
mod specification;
mod statements;
mod summaries;
mod sums;
mod syntax;

lalrpop_util::lalrpop_mod!(
    #[expect(clippy::ptr_arg, reason = "it is generated")]
    grammar,
    "/cvl/grammar.rs"
);

pub use self::configuration::{Configuration, Options};
pub use self::specification::Specification;
