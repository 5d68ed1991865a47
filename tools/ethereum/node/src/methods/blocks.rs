//! Methods that find blocks, and their transactions and receipts.

use alloy_primitives::{B256, U64};
use alloy_rpc_types_eth::BlockTransactions;

use super::Method::{Lookup, OfBlock};
use super::{Answer, Parameters, Table, answer, views};
use crate::Node;
use crate::history::Block;

pub const METHODS: Table = &[
    ("eth_blockNumber", Lookup(|node, _| answer(U64::from(node.chain().height())))),
    ("eth_getBlockByNumber", OfBlock(block)),
    ("eth_getBlockByHash", OfBlock(block)),
    ("eth_getBlockTransactionCountByNumber", OfBlock(count)),
    ("eth_getBlockTransactionCountByHash", OfBlock(count)),
    ("eth_getUncleCountByBlockNumber", OfBlock(|_, _| answer(U64::ZERO))),
    ("eth_getUncleCountByBlockHash", OfBlock(|_, _| answer(U64::ZERO))),
    ("eth_getUncleByBlockNumberAndIndex", OfBlock(|_, _| answer(()))),
    ("eth_getUncleByBlockHashAndIndex", OfBlock(|_, _| answer(()))),
    ("eth_getTransactionByBlockNumberAndIndex", OfBlock(transaction_at)),
    ("eth_getTransactionByBlockHashAndIndex", OfBlock(transaction_at)),
    ("eth_getBlockReceipts", OfBlock(receipts)),
    ("eth_getTransactionByHash", Lookup(transaction)),
    ("eth_getTransactionReceipt", Lookup(receipt)),
    ("eth_getRawTransactionByHash", Lookup(raw_transaction)),
    ("debug_getRawTransaction", Lookup(raw_transaction)),
];

fn block(block: &Block, mut parameters: Parameters) -> Answer {
    let transactions = if parameters.take::<Option<bool>>()?.unwrap_or(false) {
        BlockTransactions::Full(
            (0..block.transactions.len()).map(|index| views::transaction(block, index)).collect(),
        )
    } else {
        BlockTransactions::Hashes(block.transactions.iter().map(|mined| mined.signed.hash).collect())
    };
    answer(views::block(block, transactions))
}

fn count(block: &Block, _: Parameters) -> Answer {
    answer(U64::from(block.transactions.len()))
}

fn transaction_at(block: &Block, mut parameters: Parameters) -> Answer {
    let index = parameters.number()? as usize;
    answer((index < block.transactions.len()).then(|| views::transaction(block, index)))
}

fn receipts(block: &Block, _: Parameters) -> Answer {
    answer((0..block.transactions.len()).map(|index| views::receipt(block, index)).collect::<Vec<_>>())
}

fn transaction(node: &Node, mut parameters: Parameters) -> Answer {
    let (hash, chain): (B256, _) = (parameters.take()?, node.chain());
    let mined = chain.place(hash).map(|(block, index)| views::transaction(&block, index));
    answer(mined.or_else(|| chain.pool.get(hash).map(|waiting| views::pending(&waiting.signed))))
}

fn raw_transaction(node: &Node, mut parameters: Parameters) -> Answer {
    let (hash, chain): (B256, _) = (parameters.take()?, node.chain());
    let mined = chain.place(hash).map(|(block, index)| block.transactions[index].signed.encoded().clone());
    answer(mined.or_else(|| chain.pool.get(hash).map(|waiting| waiting.signed.encoded().clone())))
}

fn receipt(node: &Node, mut parameters: Parameters) -> Answer {
    let place = node.chain().place(parameters.take()?);
    answer(place.map(|(block, index)| views::receipt(&block, index)))
}
