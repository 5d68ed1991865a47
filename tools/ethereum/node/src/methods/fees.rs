//! Methods about the price of gas.

use alloy_eips::BlockNumberOrTag;
use alloy_primitives::U128;
use alloy_rpc_types_eth::FeeHistory;

use super::Method::{Lookup, Read};
use super::{Answer, Parameters, Table, answer};
use crate::error::Error;
use crate::history::Block;
use crate::workers::Worker;

/// A longer history is cut to its latest blocks, as the specification allows.
const MOST_BLOCKS: u64 = 1024;
const MOST_PERCENTILES: usize = 100;

pub const METHODS: Table = &[
    ("eth_gasPrice", Lookup(|node, _| answer(U128::from(node.prices().gas_price)))),
    ("eth_maxPriorityFeePerGas", Lookup(|node, _| answer(U128::from(node.prices().tip)))),
    ("eth_baseFee", Lookup(|node, _| answer(node.prices().base_fee.map(U128::from)))),
    ("eth_blobBaseFee", Lookup(|node, _| answer(U128::from(node.prices().blob_price)))),
    ("eth_feeHistory", Read(history)),
];

fn history(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (count, newest) = (parameters.number()?.min(MOST_BLOCKS), parameters.take::<BlockNumberOrTag>()?);
    let percentiles = parameters.take::<Option<Vec<f64>>>()?.unwrap_or_default();
    let is_in_range = |percentile: &f64| (0.0..=100.0).contains(percentile);
    if percentiles.len() > MOST_PERCENTILES
        || !percentiles.is_sorted()
        || !percentiles.iter().all(is_in_range)
    {
        return Err(Error::invalid(format!(
            "give at most {MOST_PERCENTILES} rising percentiles from 0 to 100"
        )));
    }
    let (node, newest) = (worker.node, worker.node.chain().number(newest));
    let last = node.version(newest.into())?.block.clone();
    let oldest = (newest + 1).saturating_sub(count);
    let before = node.version(oldest.saturating_sub(1).into())?.block.clone();
    let (blocks, following) = (node.chain().blocks(oldest, newest), node.version((newest + 1).into()));
    let next_base_fee = match following {
        Ok(following) => following.block.header.base_fee_per_gas,
        Err(_) => node.prices().base_fee,
    };
    let base_fees = blocks.iter().map(|block| block.header.base_fee_per_gas).chain([next_base_fee]);
    let blob_prices = [&before].into_iter().chain(&blocks).map(|block| block.next_blob_price);
    answer(FeeHistory {
        oldest_block: oldest,
        base_fee_per_gas: base_fees.map(|fee| fee.unwrap_or(0).into()).collect(),
        gas_used_ratio: blocks.iter().map(|block| fullness(block)).collect(),
        base_fee_per_blob_gas: blob_prices.filter(|_| last.header.excess_blob_gas.is_some()).collect(),
        blob_gas_used_ratio: Vec::new(),
        reward: (!percentiles.is_empty())
            .then(|| blocks.iter().map(|block| tips(block, &percentiles)).collect()),
    })
}

fn fullness(block: &Block) -> f64 {
    block.header.gas_used as f64 / block.header.gas_limit.max(1) as f64
}

/// The tip that was paid at each percentile of the block's gas.
fn tips(block: &Block, percentiles: &[f64]) -> Vec<u128> {
    let base_fee = block.header.base_fee_per_gas.unwrap_or(0).into();
    let paid =
        block.transactions.iter().map(|mined| (mined.gas_price.saturating_sub(base_fee), mined.gas_used));
    let mut paid: Vec<_> = paid.collect();
    paid.sort_unstable();
    let mut total = 0;
    for (_, gas) in &mut paid {
        total += *gas;
        *gas = total;
    }
    let tip = |percentile: &f64| {
        let threshold = (total as f64 * percentile / 100.0) as u64;
        paid.iter().find(|&&(_, gas)| gas >= threshold).or(paid.last()).map_or(0, |&(tip, _)| tip)
    };
    percentiles.iter().map(tip).collect()
}
