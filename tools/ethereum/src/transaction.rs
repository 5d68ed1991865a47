//! A transaction whose sender is known, and the block around it.

use alloy_primitives::{Address, B256, Bytes, U256};
use serde::Deserialize;

use crate::Quantity;

/// A field that its type lacks is empty, and a single gas price stands as both fees.
#[derive(Clone, Debug, Default)]
pub struct Transaction {
    /// The number of its type, as in EIP-2718.
    pub kind: u8,
    /// The chain that it is signed for, or 0 for none.
    pub chain_id: Quantity,
    pub sender: Address,
    pub nonce: Quantity,
    /// `None` creates a contract.
    pub to: Option<Address>,
    pub value: Quantity,
    pub data: Bytes,
    pub gas_limit: Quantity,
    pub max_fee: Quantity,
    pub max_tip: Quantity,
    pub access_list: Vec<Access>,
    pub max_blob_fee: Quantity,
    pub blob_hashes: Vec<B256>,
    pub authorizations: Vec<Authorization>,
}

impl Transaction {
    pub fn of(transaction: &impl alloy_consensus::Transaction, sender: Address) -> Transaction {
        let fee = |fee: u128| Quantity(fee.into());
        let accesses = transaction.access_list().into_iter().flat_map(|list| &list.0);
        let accesses = accesses.map(|access| Access {
            address: access.address,
            storage_keys: access.storage_keys.iter().map(|&key| key.into()).collect(),
        });
        let authorizations =
            transaction.authorization_list().unwrap_or_default().iter().map(|signed| Authorization {
                chain_id: signed.chain_id.into(),
                address: signed.address,
                nonce: signed.nonce.into(),
                parity: u64::from(signed.y_parity()).into(),
                r: signed.r(),
                s: signed.s(),
            });
        Transaction {
            kind: transaction.ty(),
            chain_id: transaction.chain_id().unwrap_or_default().into(),
            sender,
            nonce: transaction.nonce().into(),
            to: transaction.to(),
            value: transaction.value().into(),
            data: transaction.input().clone(),
            gas_limit: transaction.gas_limit().into(),
            max_fee: fee(transaction.max_fee_per_gas()),
            max_tip: fee(transaction.priority_fee_or_price()),
            access_list: accesses.collect(),
            max_blob_fee: fee(transaction.max_fee_per_blob_gas().unwrap_or_default()),
            blob_hashes: transaction.blob_versioned_hashes().unwrap_or_default().to_vec(),
            authorizations: authorizations.collect(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    pub address: Address,
    pub storage_keys: Vec<U256>,
}

#[derive(Clone, Debug)]
pub struct Authorization {
    pub chain_id: Quantity,
    pub address: Address,
    pub nonce: Quantity,
    pub parity: Quantity,
    pub r: U256,
    pub s: U256,
}

/// What code can learn of its block. The definition ignores a field that the fork lacks.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub chain_id: Quantity,
    pub number: Quantity,
    pub timestamp: Quantity,
    pub coinbase: Address,
    pub gas_limit: Quantity,
    pub base_fee: Quantity,
    pub excess_blob_gas: Quantity,
    pub difficulty: Quantity,
    pub prev_randao: U256,
    /// The hashes of the blocks before it, the latest first.
    pub ancestors: Vec<B256>,
}
