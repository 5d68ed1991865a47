//! What the debugger needs of a run or of a proof's path: a line of numbered states to move along.

use kcore::{Diagnostic, Query};
use kite_llvm::Observation;
use kite_symbolic::proof::Origin;

use crate::part::Part;

pub type Outcome<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// At least one step was taken.
    Paused,
    /// There is no further state.
    Ended,
}

pub trait Execution {
    /// How many steps lead to the present state.
    fn position(&self) -> u64;

    /// Goes to `step` or to a state before it, from which that is not far if it has been reached before.
    fn approach(&mut self, step: u64) -> Outcome<()>;

    /// Takes at most this many steps, and not so many that an interruption would wait long. It records their rules,
    /// and pauses after any that is one of the observation's breakpoints.
    fn advance(&mut self, most: u64, observation: &mut Observation) -> Outcome<Progress>;

    /// Whether the present state is known to be the last. To find out would take a step, which may never end.
    fn is_at_end(&self) -> bool;

    /// What the latest advance ended with.
    fn last_move(&self) -> Origin;

    fn configuration(&mut self) -> Outcome<Part>;

    /// The ways in which the present state certainly matches.
    fn answers(&mut self, query: &Query) -> Outcome<Vec<Vec<Part>>>;
}
