//! Makes a transaction of the fields that a client has given.

use alloy_consensus::{EthereumTypedTransaction, TxEip4844, TxType};
use alloy_primitives::TxKind;
use alloy_rpc_types_eth::TransactionRequest;

use crate::error::{Error, Result};
use crate::node::Prices;

pub type Unsigned = EthereumTypedTransaction<TxEip4844>;

/// What stands for a field that is not given.
pub struct Defaults {
    pub chain_id: u64,
    pub nonce: u64,
    pub gas: u64,
    pub prices: Prices,
}

/// The oldest type that has all its fields. One without a price offers a tip, if the fork has those.
fn kind(request: &TransactionRequest, prices: &Prices) -> TxType {
    match (request.minimal_tx_type(), request.transaction_type) {
        (TxType::Legacy, Some(0)) => TxType::Legacy,
        (TxType::Legacy | TxType::Eip2930, Some(0 | 1)) => TxType::Eip2930,
        (TxType::Legacy | TxType::Eip2930, _) if request.gas_price.is_none() && prices.base_fee.is_some() => {
            TxType::Eip1559
        }
        (kind, _) => kind,
    }
}

pub fn complete(mut request: TransactionRequest, defaults: &Defaults) -> Result<Unsigned> {
    let Defaults { chain_id, nonce, gas, prices } = defaults;
    let kind = kind(&request, prices);
    request.input.unique_input().map_err(|error| Error::invalid(error.to_string()))?;
    request.chain_id.get_or_insert(*chain_id);
    request.nonce.get_or_insert(*nonce);
    request.gas.get_or_insert(*gas);
    request.to.get_or_insert(TxKind::Create);
    let cap = request.max_fee_per_gas.or(request.gas_price);
    let tip = *request.max_priority_fee_per_gas.get_or_insert(prices.tip.min(cap.unwrap_or(u128::MAX)));
    request.max_fee_per_gas = cap.or(Some(tip.saturating_add(prices.base_fee.unwrap_or(0).into())));
    request.gas_price.get_or_insert(prices.gas_price);
    request.max_fee_per_blob_gas.get_or_insert(prices.blob_price);
    request.populate_blob_hashes();
    let built = match kind {
        TxType::Legacy => request.build_legacy().map(Unsigned::from),
        TxType::Eip2930 => request.build_2930().map(Unsigned::from),
        TxType::Eip1559 => request.build_1559().map(Unsigned::from),
        TxType::Eip4844 => request.build_4844_without_sidecar().map(Unsigned::from),
        TxType::Eip7702 => request.build_7702().map(Unsigned::from),
    };
    built.map_err(|error| Error::invalid(error.to_string()))
}
