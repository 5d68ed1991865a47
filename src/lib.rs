//! Kite reads a language's definition, written in K, and runs that language's programs as native code.
//!
//! Load a [`Definition`], give it a program as a [`Source`], and get a [`Run`] whose cells you can read:
//!
//! ```
//! use kite::{Cache, Definition, Options, Source, Value, World};
//!
//! let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
//! let program = Source::new("squares.imp", "print(3 * 3); print(4 * 4);");
//! let mut run = imp.start([("PGM", program)], World::sealed())?;
//! run.finish()?;
//!
//! let printed = run.cell("printed")?;
//! assert_eq!(imp.pretty(&printed), "ListItem ( 9 )\nListItem ( 16 )");
//! assert_eq!(printed.as_list().get(1), Some(&Value::from(16)));
//! # Ok::<(), kite::Report>(())
//! ```
//!
//! Nothing here prints, exits or panics on bad input. An error is a [`Report`], which shows the source:
//!
//! ```
//! # use kite::{Cache, Definition, Options, Source};
//! # let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
//! let report = imp.parse(Source::new("typo.imp", "x = 1 + ;"), None).unwrap_err();
//! assert!(report.to_string().contains("typo.imp:1:9"));
//! # Ok::<(), kite::Report>(())
//! ```
//!
//! [`prove`] proves claims about a definition, and a [`SymbolicRun`] follows every path from unknown input.
//! [`doc`](mod@doc) makes a readable specification of one, and [`search`] explores all that a program can do.
//! [`project`] reads a `kite.toml`, and [`suite`] runs a project's tests.
//!
//! A definition can be shared between threads. A run and its values belong to the thread that made them.

#![warn(missing_docs)]

pub mod background;
mod cache;
pub mod coverage;
pub mod debug;
mod definition;
pub mod doc;
mod junit;
mod lint;
mod load;
pub mod lsp;
mod profile;
pub mod project;
pub mod prove;
mod replacement;
mod run;
pub mod search;
pub mod shard;
mod standalone;
pub mod suite;
mod symbolic;
pub mod verdicts;
pub mod verify;
mod watcher;
mod workers;

pub use cache::Cache;
pub use definition::Definition;
pub use kcore::builtin::World;
pub use kcore::print::Format;
pub use kcore::value::View;
pub use kcore::{Diagnostic, RuleId, Theory, Value};
pub use kite_debug::{Account, Explanation, Miss, Question};
pub use kite_frontend::{Backend, EVM, MODE, Options, PROGRAM, TEXT};
pub use kite_llvm::{Specialising, Stage, Stop};
pub use kite_run::{Report, Source};
pub use profile::{Cost, Measure, Origin, Profile};
pub use replacement::Replacement;
pub use run::Run;
pub use symbolic::{Branches, SymbolicRun};

/// Whether one of the standard modules has this name.
pub fn is_standard_module(name: &str) -> bool {
    kite_frontend::built_in_with(name) == Some(kite_frontend::STANDARD)
}

/// Runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
