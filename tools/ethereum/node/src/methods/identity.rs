//! Methods that say what the node is.

use alloy_primitives::{Address, Bytes, U64, keccak256};
use serde_json::json;

use super::Method::Lookup;
use super::{Answer, Parameters, Table, answer};
use crate::Node;

/// Hardhat's helpers use the test methods only on a node whose version starts like one that they know.
const CLIENT: &str = concat!("anvil-compatible/kite/v", env!("CARGO_PKG_VERSION"));

pub const METHODS: Table = &[
    ("web3_clientVersion", Lookup(|_, _| answer(CLIENT))),
    ("web3_sha3", Lookup(|_, mut parameters| answer(keccak256(parameters.take::<Bytes>()?)))),
    ("net_version", Lookup(|node, _| answer(node.network_id.to_string()))),
    ("net_listening", Lookup(|_, _| answer(true))),
    ("net_peerCount", Lookup(|_, _| answer(U64::ZERO))),
    ("eth_chainId", Lookup(|node, _| answer(U64::from(node.chain_id)))),
    ("eth_syncing", Lookup(|_, _| answer(false))),
    ("eth_mining", Lookup(|node, _| answer(node.mining.borrow().is_instant))),
    ("eth_hashrate", Lookup(|_, _| answer(U64::ZERO))),
    ("eth_coinbase", Lookup(|node, _| answer(node.controls().next.coinbase))),
    ("eth_accounts", Lookup(accounts)),
    ("eth_requestAccounts", Lookup(accounts)),
    ("personal_listAccounts", Lookup(accounts)),
];

fn accounts(node: &Node, _: Parameters) -> Answer {
    let mut accounts: Vec<Address> = node.keys.iter().map(|key| key.address).collect();
    accounts.extend(node.controls().impersonated.iter().filter(|&&address| node.key(address).is_err()));
    answer(accounts)
}

pub fn metadata(node: &Node, _: Parameters) -> Answer {
    let (latest, first) = (node.latest(), node.version(0.into())?);
    answer(json!({
        "clientVersion": CLIENT,
        "chainId": node.chain_id,
        "instanceId": keccak256([&first.block.header.hash()[..], &node.controls().resets.to_be_bytes()].concat()),
        "latestBlockNumber": latest.header.number,
        "latestBlockHash": latest.header.hash(),
    }))
}
