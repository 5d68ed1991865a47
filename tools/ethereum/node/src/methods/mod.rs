//! The methods of JSON-RPC. Each file has a table of those on one topic.

mod blocks;
mod debug;
mod fees;
mod identity;
mod logs;
mod messages;
mod parameters;
mod sending;
mod state;
mod testing;
pub mod views;

use alloy_eips::BlockId;
use serde::Serialize;
use serde_json::value::RawValue;

pub use parameters::Parameters;

use crate::Node;
use crate::error::{Error, Result};
use crate::history::Block;
use crate::workers::{Worker, Workers};

pub type Answer = Result<Box<RawValue>>;

pub fn answer(result: impl Serialize) -> Answer {
    serde_json::value::to_raw_value(&result).map_err(|error| Error::internal(error.to_string()))
}

/// A method, by what it needs.
#[derive(Clone, Copy)]
pub enum Method {
    /// It is answered at once, from the chain's data.
    Lookup(fn(&Node, Parameters) -> Answer),
    /// So is this, from the block that its first parameter names, unless that is the pending one.
    OfBlock(fn(&Block, Parameters) -> Answer),
    /// It needs the rules, or may take long.
    Read(fn(&mut Worker, Parameters) -> Answer),
    /// It changes the chain, or how that goes on.
    Write(fn(&mut Worker, Parameters) -> Answer),
}

type Table = &'static [(&'static str, Method)];

/// Each with its name.
pub fn all() -> impl Iterator<Item = (&'static str, Method)> {
    let tables = [
        blocks::METHODS,
        debug::METHODS,
        fees::METHODS,
        identity::METHODS,
        logs::METHODS,
        messages::METHODS,
        sending::METHODS,
        state::METHODS,
        testing::METHODS,
    ];
    let prefixed = ["evm", "anvil", "hardhat"].into_iter().flat_map(|prefix| {
        testing::UNDER_EACH_PREFIX
            .iter()
            .map(move |&(name, method)| (&*format!("{prefix}_{name}").leak(), method))
    });
    tables.into_iter().flatten().copied().chain(prefixed)
}

impl Method {
    pub async fn call(self, workers: &Workers, mut parameters: Parameters) -> Answer {
        match self {
            Method::Lookup(method) => method(&workers.node, parameters),
            Method::OfBlock(method) => {
                let id: BlockId = parameters.take()?;
                if id.is_pending() {
                    return workers
                        .read(Box::new(move |worker| method(&worker.pending_block()?, parameters)))
                        .await;
                }
                let version = workers.node.chain().version(id).cloned();
                version.map_or_else(|| answer(()), |version| method(&version.block, parameters))
            }
            Method::Read(method) => workers.read(Box::new(move |worker| method(worker, parameters))).await,
            Method::Write(method) => workers.write(Box::new(move |worker| method(worker, parameters))).await,
        }
    }
}
