//! Methods that search for logs, and that poll filters.

use std::sync::Arc;

use alloy_eips::BlockNumberOrTag;
use alloy_primitives::B256;
use alloy_rpc_types_eth::{Filter, FilterBlockOption};

use super::Method::{Lookup, Read, Write};
use super::{Answer, Parameters, Table, answer, views};
use crate::Node;
use crate::error::{Error, Result};
use crate::feeds::Interest;
use crate::history::Block;
use crate::workers::Worker;

const MOST_BLOCKS: u64 = 1_000_000;
const MOST_LOGS: usize = 200_000;

pub const METHODS: Table = &[
    ("eth_getLogs", Read(logs)),
    ("eth_newFilter", Lookup(log_filter)),
    ("eth_newBlockFilter", Lookup(|node, _| install(node, Interest::Blocks, None))),
    ("eth_newPendingTransactionFilter", Lookup(|node, _| install(node, Interest::Pending(Vec::new()), None))),
    (
        "eth_uninstallFilter",
        Lookup(|node, mut parameters| answer(node.feeds().uninstall(parameters.take()?))),
    ),
    ("eth_getFilterLogs", Read(filter_logs)),
    // The chain must not be rewound between finding what is new and noting that.
    ("eth_getFilterChanges", Write(changes)),
];

/// The numbers of a filter's first and last blocks.
fn range(node: &Node, filter: &Filter) -> Result<(u64, u64)> {
    match filter.block_option {
        FilterBlockOption::AtBlockHash(hash) => {
            node.version(hash.into()).map(|at| [at.block.header.number; 2].into())
        }
        FilterBlockOption::Range { from_block, to_block } => {
            let chain = node.chain();
            Ok([from_block, to_block].map(|tag| chain.number(tag.unwrap_or(BlockNumberOrTag::Latest))).into())
        }
    }
}

fn logs(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let filter: Filter = parameters.take()?;
    if filter.get_to_block() > Some(worker.node.chain().height()) {
        return Err(Error::invalid("block range extends beyond current head block"));
    }
    search(worker.node, &filter)
}

fn search(node: &Node, filter: &Filter) -> Answer {
    let (first, last) = range(node, filter)?;
    if first > last && filter.get_to_block().is_some() {
        return Err(Error::invalid("invalid block range: `fromBlock` is after `toBlock`"));
    }
    if last.min(node.chain().height()).saturating_sub(first) >= MOST_BLOCKS {
        return Err(Error::over_limit(format!("query exceeds max block range {MOST_BLOCKS}")));
    }
    let blocks = node.chain().blocks(first, last);
    logs_in(&blocks, filter)
}

fn logs_in(blocks: &[Arc<Block>], filter: &Filter) -> Answer {
    let logs: Vec<_> =
        blocks.iter().flat_map(|block| views::logs(block, filter)).take(MOST_LOGS + 1).collect();
    if logs.len() > MOST_LOGS {
        return Err(Error::over_limit(format!("query returned more than {MOST_LOGS} results")));
    }
    answer(logs)
}

fn install(node: &Node, interest: Interest, first: Option<u64>) -> Answer {
    let next = first.unwrap_or_else(|| node.chain().height() + 1);
    answer(node.feeds().install(interest, next)?)
}

/// One whose first block is a number, or the earliest, starts with the logs that it has missed.
fn log_filter(node: &Node, mut parameters: Parameters) -> Answer {
    let filter: Filter = parameters.take()?;
    let first = match filter.block_option.get_from_block() {
        Some(BlockNumberOrTag::Number(_) | BlockNumberOrTag::Earliest) => Some(range(node, &filter)?.0),
        _ => None,
    };
    install(node, Interest::Logs(Arc::new(filter)), first)
}

fn filter_logs(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let interest = worker.node.feeds().filter(parameters.take()?)?.interest.clone();
    let Interest::Logs(filter) = interest else { return Err(Error::refused("this is no filter of logs")) };
    search(worker.node, &filter)
}

fn changes(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (node, id) = (worker.node, parameters.take()?);
    let height = node.chain().height();
    let (first, filter) = {
        let mut feeds = node.feeds();
        let poll = feeds.filter(id)?;
        let first = std::mem::replace(&mut poll.next_block, height + 1);
        match &mut poll.interest {
            Interest::Pending(hashes) => return answer(std::mem::take(hashes)),
            Interest::Blocks => (first, None),
            Interest::Logs(filter) => (first, Some(filter.clone())),
        }
    };
    let Some(filter) = filter else {
        return answer(
            node.chain().blocks(first, height).iter().map(|block| block.header.hash()).collect::<Vec<B256>>(),
        );
    };
    let (first, last) = (first.max(filter.get_from_block().unwrap_or(0)), range(node, &filter)?.1);
    let blocks = node.chain().blocks(first, last);
    logs_in(&blocks, &filter)
}
