//! What a user chooses when starting a node.

use std::path::PathBuf;
use std::time::Duration;

use alloy_primitives::{Address, U256};
use kite_ethereum::Accounts;

use crate::{Key, Order};

/// The file that a node's definition must be loaded with.
pub const WAIVERS_MODULE: &str = "evm/node/waivers.md";
/// With this one too, code may have any size.
pub const LARGE_CODE_MODULE: &str = "evm/node/large-code.md";

pub struct Settings {
    /// The accounts that the node signs for, with the wei that each has in a new chain.
    pub keys: Vec<(Key, U256)>,
    /// A new chain's other accounts.
    pub prestate: Accounts,
    pub impersonated: Vec<Address>,
    pub impersonates_all: bool,
    /// These two are a saved chain's own, if not given.
    pub chain_id: Option<u64>,
    pub fork: Option<String>,
    /// By default the chain's id.
    pub network_id: Option<u64>,
    /// That of a new chain's first block, or else the present.
    pub timestamp: Option<u64>,
    /// That of a new chain's first two blocks.
    pub base_fee: Option<u64>,
    /// The price to suggest, as long as it covers the base fee.
    pub gas_price: Option<u128>,
    pub gas_limit: u64,
    pub coinbase: Address,
    pub mining: Mining,
    pub order: Order,
    /// Where the chain is kept.
    pub state: Option<PathBuf>,
}

/// When blocks are made, besides on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mining {
    /// Whether a transaction is mined before its sender gets an answer.
    pub is_instant: bool,
    pub interval: Option<Duration>,
}
