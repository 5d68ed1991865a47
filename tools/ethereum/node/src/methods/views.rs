//! Blocks, transactions, receipts and logs in the forms that clients are given.

use alloy_consensus::transaction::Recovered;
use alloy_consensus::{Receipt, ReceiptEnvelope, ReceiptWithBloom, Transaction as _};
use alloy_primitives::U256;
use alloy_rpc_types_eth::{self as rpc, BlockTransactions, Filter};

use crate::history::{Block, Envelope, Signed};

pub type Transaction = rpc::Transaction<Envelope>;

pub fn header(block: &Block) -> rpc::Header {
    rpc::Header {
        hash: block.header.hash(),
        inner: block.header.inner().clone(),
        total_difficulty: Some(block.total_difficulty),
        size: Some(U256::from(block.size)),
    }
}

pub fn block(block: &Block, transactions: BlockTransactions<Transaction>) -> rpc::Block<Transaction> {
    let withdrawals = block.header.withdrawals_root.map(|_| Default::default());
    rpc::Block { header: header(block), uncles: Vec::new(), transactions, withdrawals }
}

pub fn pending(signed: &Signed) -> Transaction {
    let envelope = signed.envelope();
    Transaction {
        effective_gas_price: Some(envelope.max_fee_per_gas()),
        inner: Recovered::new_unchecked(envelope, signed.sender),
        block_hash: None,
        block_number: None,
        block_timestamp: None,
        transaction_index: None,
    }
}

pub fn transaction(block: &Block, index: usize) -> Transaction {
    let mined = &block.transactions[index];
    Transaction {
        effective_gas_price: Some(mined.gas_price),
        block_hash: Some(block.header.hash()),
        block_number: Some(block.header.number),
        block_timestamp: Some(block.header.timestamp),
        transaction_index: Some(index as u64),
        ..pending(&mined.signed)
    }
}

pub fn receipt(block: &Block, index: usize) -> rpc::TransactionReceipt {
    let (mined, envelope) = (&block.transactions[index], block.transactions[index].signed.envelope());
    let logs = (0..mined.logs.len()).map(|position| log(block, index, position)).collect();
    let receipt = Receipt { status: mined.status, cumulative_gas_used: mined.cumulative_gas_used, logs };
    let logs_bloom = match block.transactions.len() {
        1 => block.header.logs_bloom,
        _ => alloy_primitives::logs_bloom(&mined.logs),
    };
    let has_blobs = mined.blob_gas_used > 0;
    rpc::TransactionReceipt {
        inner: ReceiptEnvelope::from_typed(envelope.tx_type(), ReceiptWithBloom { receipt, logs_bloom }),
        transaction_hash: mined.signed.hash,
        transaction_index: Some(index as u64),
        block_hash: Some(block.header.hash()),
        block_number: Some(block.header.number),
        gas_used: mined.gas_used,
        effective_gas_price: mined.gas_price,
        blob_gas_used: has_blobs.then_some(mined.blob_gas_used),
        blob_gas_price: has_blobs.then_some(mined.blob_price),
        from: mined.signed.sender,
        to: envelope.to(),
        contract_address: mined.created,
    }
}

/// Those of a block's logs whose address and topics a filter accepts.
pub fn logs(block: &Block, filter: &Filter) -> impl Iterator<Item = rpc::Log> {
    block.transactions.iter().enumerate().flat_map(move |(index, mined)| {
        let accepted = mined.logs.iter().enumerate().filter(|(_, log)| filter.matches(log));
        accepted.map(move |(position, _)| log(block, index, position))
    })
}

fn log(block: &Block, index: usize, position: usize) -> rpc::Log {
    let mined = &block.transactions[index];
    rpc::Log {
        inner: mined.logs[position].clone(),
        block_hash: Some(block.header.hash()),
        block_number: Some(block.header.number),
        block_timestamp: Some(block.header.timestamp),
        transaction_hash: Some(mined.signed.hash),
        transaction_index: Some(index as u64),
        log_index: Some(mined.first_log + position as u64),
        removed: false,
    }
}
