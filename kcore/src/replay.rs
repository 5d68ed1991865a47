//! How a prover has an interpreter run a candidate counterexample, without depending on it.

use crate::{Diagnostic, Value};

/// An interpreter of the theory being proved, in a sealed world.
pub trait Replay {
    /// Takes at most `depth` steps from `configuration`. An `Err` means that the interpreter could not try.
    fn run(&mut self, configuration: &Value, depth: u64) -> Result<Replayed, Diagnostic>;
}

#[derive(Clone, Debug)]
pub enum Replayed {
    /// No rule applies to this configuration, which fewer than `depth` steps reached.
    Finished(Value),
    /// The configuration after `depth` steps.
    Paused(Value),
    /// A builtin or a function had no value.
    Failed(Diagnostic),
}
