//! Linear temporal logic: formulas, a model checker for all runs, and a monitor for one.
//!
//! A run is an endless sequence of states; one that ends stays in its final state for ever. The checker and the
//! monitor read a formula through the same automaton.

mod automaton;
mod check;
mod components;
mod formula;
mod monitor;
mod parse;
mod product;
mod run;

pub use check::{Checked, Counterexample, Sequel, Verdict, check};
pub use formula::{Formula, Letter};
pub use monitor::Monitor;
pub use run::{Monitored, monitor};
