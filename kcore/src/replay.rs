//! How a prover has an interpreter run a candidate counterexample, without depending on it.

use crate::{Diagnostic, SortId, Value};

/// An interpreter of the theory being proved, in a sealed world.
pub trait Replay {
    /// Takes at most `depth` steps from `configuration`. An `Err` means that the interpreter could not try.
    fn run(&mut self, configuration: &Value, depth: u64) -> Result<Replayed, Diagnostic>;

    /// Evaluates the calls in a term of this sort. `None` if one of them has no value.
    fn evaluate(&mut self, term: &Value, sort: SortId) -> Result<Option<Value>, Diagnostic>;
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
