//! Ethereum's wire formats, and the tools that run on the EVM definition.
//!
//! No rule of the protocol is here. An [`Evm`] writes a request into the definition's cells, lets the rules
//! run, and reads the answer back.

mod chain;
mod evm;
mod fork;
mod history;
mod json;
mod ledger;
mod state;
pub mod suite;
pub mod terms;
mod trace;
mod transaction;
mod trie;

pub use alloy_consensus::Header;
pub use alloy_primitives::{Address, B256, Bytes, U256};
pub use chain::{Built, Chain, Draft, Fees, Inclusion, Judged, Proposal, Schedule, Tip, system_contracts};
pub use evm::{Engine, Evm, Outcome, Receipt, Request, Scene};
pub use fork::Fork;
pub use history::{Action, Call, HISTORY_MODULE, Historian, History, Trail};
pub use json::Quantity;
pub use ledger::{Amendment, Changes, Ledger};
pub use state::{Account, Accounts, Difference, Log};
pub use trace::{Step, Steps, TRACE_MODULE};
pub use transaction::{Access, Authorization, Block, Transaction};
