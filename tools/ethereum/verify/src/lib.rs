//! Proofs about contracts, on their bytecode.
//!
//! A test becomes a claim for the general prover: from the state that `setUp` leaves, no call of the test ends in
//! a failure. What a call does, cheatcodes included, is up to the definition.

mod abi;
mod annotations;
mod arguments;
mod assumption;
mod cheatcodes;
mod deployment;
mod emit;
mod finding;
mod fixture;
mod guide;
mod judge;
mod lengths;
mod loops;
mod names;
mod preimages;
mod properties;
mod replay;
mod report;
mod seek;
mod stateful;
mod suite;
mod verifier;
mod witness;
mod words;

pub use alloy_primitives::Bytes;
pub use annotations::Annotations;
pub use assumption::Assumption;
pub use emit::{Case, TestFile};
pub use finding::{Finding, Verdict};
pub use guide::BytecodeGuide;
pub use loops::SummaryUse;
pub use properties::{GasCost, PROPERTY_MODULE, Specified};
pub use replay::Replayer;
pub use report::{Input, Line, LineKind, Place, StorageChange, Violation};
pub use seek::{Occasion, seek};
pub use stateful::{Behaviour, MONITOR_MODULE, Monitored, Step, Summary};
pub use suite::{Kind, Test, assertions, has_code, tests};
pub use verifier::{Attempt, Gas, Memory, Settings, Verifier};
pub use witness::{Choice, Chosen, Witness};
