//! Proofs about contracts, on their bytecode.
//!
//! A test becomes a claim for the general prover: from the state that `setUp` leaves, no call of the test ends in
//! a failure. What a call does, cheatcodes included, is up to the definition.

mod abi;
mod arguments;
mod assumption;
mod deployment;
mod finding;
mod fixture;
mod judge;
mod loops;
mod names;
mod preimages;
mod replay;
mod suite;
mod verifier;
mod witness;

pub use assumption::Assumption;
pub use finding::{Finding, Verdict};
pub use replay::{Replayer, Violation};
pub use suite::{Kind, Test, tests};
pub use verifier::{Gas, Memory, Settings, Verifier};
pub use witness::{Choice, Chosen, Witness};
