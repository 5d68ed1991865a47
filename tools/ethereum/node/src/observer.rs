//! Where coverage and monitors watch what clients run.

use alloy_primitives::B256;
use kcore::Value;
use kite_ethereum::{Draft, Receipt, Transaction};

/// Why a transaction is run. The runs that a node makes for its own ends are not observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// With its hash.
    Mining(B256),
    Call,
    /// Only the first run, with the most gas. A client sends no transaction that fails here.
    Estimate,
}

pub struct Execution<'e> {
    pub purpose: Purpose,
    pub transaction: &'e Transaction,
    /// The block and the accounts that it started from.
    pub before: &'e Draft,
    pub after: &'e Draft,
    /// `None` if it was rejected.
    pub receipt: Option<&'e Receipt>,
}

/// Each thread that runs transactions has its own.
pub trait Observer {
    /// A term that a rule has passed to `#trace`.
    fn event(&mut self, event: &Value);

    /// Follows the events of one transaction, before its client gets an answer.
    fn conclude(&mut self, execution: &Execution);
}
