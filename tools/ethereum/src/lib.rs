//! Ethereum's wire formats, and the tools that run on the EVM definition.
//!
//! No rule of the protocol is here. An [`Evm`] writes a request into the definition's cells, lets the rules
//! run, and reads the answer back.

mod evm;
mod fixture;
mod fork;
mod json;
mod state;
mod state_test;
pub mod suite;
mod terms;
mod trace;
mod transaction;

pub use alloy_primitives::{Address, B256, Bytes, U256};
pub use evm::{Engine, Evm, Outcome, Receipt, Request, Scene};
pub use fork::Fork;
pub use json::Quantity;
pub use state::{Account, Accounts, Difference, Log};
pub use trace::TRACE_MODULE;
pub use transaction::{Access, Authorization, Block, Transaction};
