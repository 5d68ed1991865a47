//! Methods that read the accounts at some block, directly or by a call.

use alloy_eips::BlockId;
use alloy_primitives::{Address, B256, U64, U256};
use serde_json::json;

use super::Method::Read;
use super::{Answer, Parameters, Table, answer};
use crate::Purpose;
use crate::error::{Error, Result};
use crate::simulation::Question;
use crate::workers::Worker;

pub const METHODS: Table = &[
    ("eth_getBalance", Read(balance)),
    ("eth_getTransactionCount", Read(nonce)),
    ("eth_getCode", Read(code)),
    ("eth_getStorageAt", Read(slot)),
    ("eth_getAccountInfo", Read(account)),
    ("eth_call", Read(call)),
    ("eth_estimateGas", Read(estimate)),
    ("eth_createAccessList", Read(access_list)),
];

fn balance(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let address = parameters.take()?;
    answer(worker.ledger(parameters.block()?)?.balance(address))
}

fn nonce(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (address, id) = (parameters.take()?, parameters.block()?);
    answer(U64::from(if id.is_pending() {
        worker.free_nonce(address)?
    } else {
        worker.ledger(id)?.nonce(address)
    }))
}

fn code(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let address = parameters.take()?;
    answer(worker.ledger(parameters.block()?)?.code(address))
}

fn slot(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (address, key): (Address, U256) = (parameters.take()?, parameters.take()?);
    answer(B256::from(worker.ledger(parameters.block()?)?.slot(address, key)))
}

fn account(worker: &mut Worker, mut parameters: Parameters) -> Answer {
    let (address, ledger) = (parameters.take()?, worker.ledger(parameters.block()?)?);
    let nonce = U64::from(ledger.nonce(address));
    answer(json!({ "balance": ledger.balance(address), "nonce": nonce, "code": ledger.code(address) }))
}

fn question(mut parameters: Parameters, usual: BlockId) -> Result<(Question, BlockId)> {
    let (request, id) = (parameters.take()?, parameters.take::<Option<_>>()?.unwrap_or(usual));
    Ok((Question { request, state: parameters.take()?, block: parameters.take()? }, id))
}

fn call(worker: &mut Worker, parameters: Parameters) -> Answer {
    let (question, id) = question(parameters, BlockId::latest())?;
    let call = worker.pose(question, id)?;
    let (inclusion, ledger) = worker.call(&call, Some(Purpose::Call))?;
    match inclusion.created {
        _ if !inclusion.receipt.is_success => Err(Error::halted(&inclusion.receipt)),
        Some(created) => answer(ledger.code(created)),
        None => answer(inclusion.receipt.output),
    }
}

fn estimate(worker: &mut Worker, parameters: Parameters) -> Answer {
    let (question, id) = question(parameters, BlockId::pending())?;
    let call = worker.pose(question, id)?;
    answer(U64::from(worker.estimate(call, Some(Purpose::Estimate))?))
}

fn access_list(worker: &mut Worker, parameters: Parameters) -> Answer {
    let (question, id) = question(parameters, BlockId::latest())?;
    worker.access_list(question, id)
}
